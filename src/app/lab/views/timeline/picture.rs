//! The timeline's SVG.

use super::super::edges;
use super::{Ruler, Scene, whole_axis};
use crate::app::charts::axis::Extent;
use crate::app::charts::thin::thinned;
use crate::app::charts::{Axis, Ink, LEFT};
use crate::inspect::Layout;
use crate::split::{Role, Split, Splitter};
use crate::time::Periods;
use itertools::Itertools;
use leptos::prelude::*;
use std::fmt::Write;
use std::sync::Arc;

const AXIS_HEIGHT: f64 = 22.0;
const PATH_HEIGHT: f64 = 17.0;
const INNER_HEIGHT: f64 = 8.0;
const MOST_INNER: usize = 9;
const MOST_PATHS: usize = 10;

#[component]
pub fn Patterns() -> impl IntoView {
    view! {
        <defs>
            <pattern
                id="hatch"
                width="5"
                height="5"
                patternUnits="userSpaceOnUse"
                patternTransform="rotate(45)"
            >
                <rect width="2" height="5" />
            </pattern>
            <pattern id="dots" width="5" height="5" patternUnits="userSpaceOnUse">
                <circle cx="2.5" cy="2.5" r="1.2" />
            </pattern>
        </defs>
    }
}

/// Rectangles over `periods`. Where stretches are finer than the pixels, each pixel shows the
/// period at its middle, which keeps the roles in proportion and draws a million as quickly as a
/// thousand.
fn bars(periods: &Periods, ruler: Ruler, top: f64, height: f64, into: &mut String) {
    const THINNEST: f64 = 1.5;
    let spans = if periods.stretches().len() as f64 > ruler.length() / 10.0 {
        let pixels = (0..ruler.length() as usize).map(|pixel| LEFT + pixel as f64);
        pixels
            .filter(|x| periods.contains(ruler.period(x + 0.5).round() as usize))
            .map(|x| [x, x + 1.0])
            .collect_vec()
    } else {
        let span =
            |ends: [f64; 2]| [ruler.x(ends[0]), ruler.x(ends[1]).max(ruler.x(ends[0]) + THINNEST)];
        edges(periods).map(span).collect()
    };
    for [left, right] in
        spans.into_iter().coalesce(|a, b| if b[0] <= a[1] { Ok([a[0], b[1]]) } else { Err((a, b)) })
    {
        let width = right - left;
        let _ = write!(into, "M{left:.1} {top:.1}h{width:.1}v{height:.1}h-{width:.1}z");
    }
}

fn roles<'a>(
    splits: impl Iterator<Item = (&'a Split, f64, f64)> + Clone,
    ruler: Ruler,
    class: &'static str,
) -> AnyView {
    let of_role = |role: Role| {
        let mut outline = String::new();
        for (split, top, height) in splits.clone() {
            bars(split.periods(role), ruler, top, height, &mut outline);
        }
        view! { <path class=role.name() d=outline /> }
    };
    view! { <g class=class>{Role::ALL.map(of_role)}</g> }.into_any()
}

fn label(text: String, x: f64, y: f64, class: &'static str) -> AnyView {
    view! {
        <text x=x y=y class=class>
            {text}
        </text>
    }
    .into_any()
}

pub fn shading(split: &Split, ruler: Ruler) -> AnyView {
    roles([(split, 0.0, ruler.series)].into_iter(), ruler, "wash")
}

pub fn series(layout: &Arc<Layout>, ruler: Ruler) -> AnyView {
    let points = |path: &[f64]| {
        thinned(
            path.iter().enumerate().map(|(period, &value)| [period as f64, value]),
            path.len(),
            2 * ruler.length() as usize,
        )
    };
    let paths = layout.paths().map(points).collect_vec();
    let extent = Extent::of(paths.iter().flatten().map(|point| point[1]), 0.08);
    let y = |value: f64| ruler.series * (1.0 - extent.share(value));
    let line = |(index, path): (usize, &Vec<[f64; 2]>)| {
        let mut outline = String::new();
        for run in path.split(|point| !point[1].is_finite()).filter(|run| !run.is_empty()) {
            let _ = write!(
                outline,
                "M{}h0",
                run.iter()
                    .map(|point| format!("{:.1} {:.1}", ruler.x(point[0]), y(point[1])))
                    .join("L")
            );
        }
        let ink = if paths.len() == 1 { Ink::Text } else { Ink::Series(index) };
        view! { <path class="series" d=outline style=format!("stroke:var({})", ink.variable()) /> }
    };
    let tick = |(value, text)| {
        view! {
            <path class="rule" d=format!("M{LEFT} {:.1}h{}", y(value), ruler.length()) />
            {label(text, LEFT - 6.0, y(value).max(7.0), "end")}
        }
    };
    let shown = if layout.entities.len() > paths.len() {
        format!(" ({} of {} entities)", paths.len(), layout.entities.len())
    } else {
        String::new()
    };
    view! {
        {Axis::numbers("").ticks(extent, ruler.series, 34.0).into_iter().map(tick).collect_view()}
        {paths.iter().enumerate().map(line).collect_view()}
        {label(format!("{}{shown}", layout.path_name), LEFT + 4.0, 9.0, "title")}
    }
    .into_any()
}

/// Where a generated world's rule changes.
pub fn breaks(scene: &Scene, ruler: Ruler) -> AnyView {
    let mark = |(index, period): (usize, usize)| {
        let x = ruler.x(period as f64);
        let words = if index == 0 { "the rule changes" } else { "it changes back" };
        view! {
            <path class="break" d=format!("M{x:.1} 0V{}", ruler.series) />
            {label(words.into(), x - 4.0, ruler.series - 9.0 - 14.0 * index as f64, "title end")}
        }
    };
    scene
        .experiment
        .data
        .generate
        .iter()
        .flat_map(|world| world.breaks())
        .enumerate()
        .map(mark)
        .collect_view()
        .into_any()
}

pub fn axis(layout: &Arc<Layout>, ruler: Ruler, top: f64) -> AnyView {
    let tick = |(period, text)| {
        view! {
            <path class="rule" d=format!("M{:.1} {top}v5", ruler.x(period)) />
            {label(text, ruler.x(period).min(ruler.width - 28.0), top + 14.0, "middle")}
        }
    };
    whole_axis(layout)
        .ticks(ruler.extent, ruler.length(), 70.0)
        .into_iter()
        .map(tick)
        .collect_view()
        .into_any()
}

/// The rows under the series. Of very many splits, evenly spaced ones stand for the rest.
#[derive(Clone, Default, PartialEq)]
pub struct SplitRows {
    /// The height of the series above them.
    pub series: f64,
    splits: usize,
    drawn: usize,
    pitch: f64,
    paths: usize,
    /// Rows for the splits inside the chosen one.
    inner: usize,
}

impl SplitRows {
    pub fn of(scene: &Scene) -> Self {
        const MOST_DRAWN: usize = 45;
        const ROOM: f64 = 150.0;
        let splits = scene.splits.count();
        let span = scene.layout.span.len();
        let paths = if let Splitter::Combinatorial(scheme) = &scene.run.split {
            scheme.paths(span).len().min(MOST_PATHS)
        } else {
            0
        };
        let inner = scene
            .run
            .inner_splitter()
            .map_or(0, |splitter| (splitter.rough_count(span) as usize).clamp(2, MOST_INNER));
        let drawn = splits.min(MOST_DRAWN);
        Self {
            series: 118.0,
            splits,
            drawn,
            pitch: (ROOM / drawn as f64).min(18.0).max(if drawn <= 15 { 13.0 } else { 0.0 }),
            paths,
            inner,
        }
    }

    pub fn height(&self) -> f64 {
        self.bottom() + AXIS_HEIGHT
    }

    /// The part of the height that can stretch: the series and the splits.
    fn flexible(&self) -> f64 {
        self.series + self.pitch * self.drawn as f64
    }

    pub fn least_height(&self) -> f64 {
        self.height() - self.flexible() + 90.0
    }

    /// Stretches or squeezes it to this `height`.
    pub fn filling(self, height: f64) -> Self {
        const THICKEST: f64 = 40.0;
        let room = height - (self.height() - self.flexible());
        if room <= 0.0 || self.drawn == 0 {
            return self;
        }
        let pitch = (self.pitch * room / self.flexible()).min(THICKEST);
        Self { pitch, series: room - pitch * self.drawn as f64, ..self }
    }

    fn top(&self) -> f64 {
        self.series + 12.0
    }

    pub fn has_inner(&self) -> bool {
        self.inner > 0
    }

    fn inner_top(&self) -> f64 {
        self.top() + self.pitch * self.drawn as f64 + if self.has_inner() { 22.0 } else { 0.0 }
    }

    fn paths_top(&self) -> f64 {
        self.inner_top() + INNER_HEIGHT * self.inner as f64 + if self.paths > 0 { 8.0 } else { 0.0 }
    }

    pub fn bottom(&self) -> f64 {
        self.paths_top() + PATH_HEIGHT * self.paths as f64
    }

    fn split_in(&self, row: usize) -> usize {
        row * (self.splits - 1) / (self.drawn - 1).max(1)
    }

    pub fn split_at(&self, y: f64) -> Option<usize> {
        Some(((y - self.top()) / self.pitch).floor())
            .filter(|row| (0.0..self.drawn as f64).contains(row))
            .map(|row| self.split_in(row as usize))
    }

    pub fn draw(&self, scene: &Scene, chosen: usize, ruler: Ruler) -> AnyView {
        let top = |row: f64| self.top() + row * self.pitch;
        let height = self.pitch * 0.76;
        let last = scene.splits.count() - 1;
        let splits = (0..self.drawn)
            .map(|row| (scene.splits.get(self.split_in(row).min(last)), top(row as f64)))
            .collect_vec();
        let middle =
            top(chosen as f64 * (self.drawn - 1) as f64 / last.max(1) as f64) + height / 2.0;
        let name = |split: usize| {
            if split < 999 { format!("Split {}", split + 1) } else { (split + 1).to_string() }
        };
        let is_clear = |&row: &usize| {
            let fits = self.pitch >= 12.99
                || row == 0
                || (row + 1 == self.drawn && self.pitch * row as f64 >= 13.0);
            fits && (top(row as f64) + height / 2.0 - middle).abs() > 12.0
        };
        let names = (0..self.drawn).filter(is_clear).map(|row| {
            label(name(self.split_in(row)), LEFT - 6.0, top(row as f64) + height / 2.0, "end")
        });
        view! {
            {roles(splits.iter().map(|(split, top)| (split, *top, height)), ruler, "others")}
            {roles(
                [
                    (
                        &scene.splits.get(chosen.min(last)),
                        middle - height.max(7.0) / 2.0,
                        height.max(7.0),
                    ),
                ]
                    .into_iter(),
                ruler,
                "chosen",
            )}
            {names.collect_view()}
            {(ruler.x(scene.layout.span.start as f64) - LEFT > 180.0)
                .then(|| label(
                    "features not yet complete".into(),
                    LEFT + 4.0,
                    top(0.0) + height / 2.0,
                    "",
                ))}
            {label(name(chosen), LEFT - 6.0, middle, "end strong")}
            {self.draw_inner(scene, chosen.min(last), ruler)}
            {self.draw_paths(scene, chosen, ruler)}
        }
        .into_any()
    }

    fn draw_inner(&self, scene: &Scene, chosen: usize, ruler: Ruler) -> Option<AnyView> {
        let inner =
            scene.layout.inner_splits(&scene.experiment, scene.index, &scene.splits.get(chosen))?;
        let count = inner.count().min(self.inner);
        let top = self.inner_top();
        let splits = (0..count)
            .map(|row| inner.get(row * (inner.count() - 1) / (count - 1).max(1)))
            .collect_vec();
        let some = if count < inner.count() { format!("{count} of the ") } else { "the ".into() };
        let title = format!(
            "Inside split {}: {some}{}",
            chosen + 1,
            crate::words::counted(inner.count(), "inner split")
        );
        let placed = splits
            .iter()
            .zip(0..)
            .map(|(split, row)| (split, top + INNER_HEIGHT * f64::from(row), INNER_HEIGHT - 2.0));
        Some(
            view! {
                {label(title, LEFT, top - 9.0, "")}
                {roles(placed, ruler, "inner")}
            }
            .into_any(),
        )
    }

    /// Each path's blocks, marked with the split that forecasts them.
    fn draw_paths(&self, scene: &Scene, chosen: usize, ruler: Ruler) -> Option<AnyView> {
        let (Splitter::Combinatorial(scheme), span) = (&scene.run.split, &scene.layout.span) else {
            return None;
        };
        let path = |(index, pieces): (usize, Vec<(usize, std::ops::Range<usize>)>)| {
            let top = self.paths_top() + PATH_HEIGHT * index as f64;
            let piece = |(split, block): (usize, std::ops::Range<usize>)| {
                let [left, right] =
                    [block.start, block.end].map(|end| ruler.x((span.start + end) as f64 - 0.5));
                let text = match right - left {
                    60.0.. => format!("split {}", split + 1),
                    18.0.. => (split + 1).to_string(),
                    _ => String::new(),
                };
                let outline = format!("M{left:.1} {top}H{:.1}v14H{left:.1}z", right - 1.5);
                view! {
                    <g class=if split == chosen { "chosen" } else { "others" }>
                        <path class="test" d=outline />
                    </g>
                    {label(text, left.midpoint(right), top + 7.0, "middle on-bar")}
                }
            };
            view! {
                {label(format!("Path {}", index + 1), LEFT - 6.0, top + 7.0, "end")}
                {pieces.into_iter().map(piece).collect_view()}
            }
        };
        Some(
            scheme
                .paths(span.len())
                .into_iter()
                .take(self.paths)
                .enumerate()
                .map(path)
                .collect_view()
                .into_any(),
        )
    }
}
