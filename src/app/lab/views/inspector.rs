//! One test row, and what it shares with the training rows around it.

use super::edges;
use crate::app::charts::{Anchor, Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::DateSlider;
use crate::app::fields::FixButton;
use crate::app::memo::memo_unless;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::inspect::Layout;
use crate::refusal::Fix;
use crate::split::overlap::Overlap;
use crate::split::{Role, Split};
use crate::time::{Period, Periods};
use crate::words::counted;
use itertools::Itertools;
use leptos::prelude::*;
use std::sync::Arc;

struct Inspection {
    layout: Arc<Layout>,
    index: usize,
    split: Split,
    row: Period,
    overlap: Overlap,
    /// The training periods that overlap any test row of the split.
    sharing: Periods,
    /// The purge that would clear those, or else the embargo that would clear the later rows.
    fix: Option<Fix>,
}

impl Inspection {
    /// From the controls and not from the result, so that it follows the purge as that is dragged.
    fn of(lab: Lab) -> Option<Self> {
        let experiment = lab.draft.get();
        let layout = lab.results.layout.get()?;
        let number = lab.run();
        let run = &experiment.runs[number];
        let splits = layout.splits(&experiment, number)?;
        let index = lab.split_among(splits.count());
        let split = splits.get(index);
        let reach = layout.reach;
        // Unless one was chosen, the row at the boundary is the telling one.
        let block = split.test.stretches().get(split.test.stretches().len() / 2)?;
        let sharing = split.sharing(reach);
        let shares = |row: Period| !Overlap::at(&split, row, reach).sharing.is_empty();
        let has_later_rows = split.train.hull().end > block.end;
        let boundary = if has_later_rows && (shares(block.end - 1) || !shares(block.start)) {
            block.end - 1
        } else {
            block.start
        };
        let row = lab
            .focus
            .period
            .get()
            .filter(|&period| split.test.contains(period))
            .unwrap_or(boundary);
        let overlap = Overlap::at(&split, row, reach);
        let embargo = run.split.embargo() + overlap.embargo_short_by;
        let has_embargo = run.split.has_embargo() && overlap.embargo_short_by > 0;
        let path = |key: &str| format!("/runs/{number}/split/{key}");
        let fix = if run.split.short_purge(reach.overlap()).is_some() {
            Some(Fix::new(
                format!("A purge of {} would clear them", reach.overlap()),
                path("purge"),
                (),
            ))
        } else {
            (has_embargo && sharing.is_empty()).then(|| {
                Fix::new(
                    format!("An embargo of {embargo} would clear them"),
                    path("embargo"),
                    embargo,
                )
            })
        };
        Some(Self { layout, index, split, row, overlap, sharing, fix })
    }

    fn rows_in(&self, periods: &Periods) -> usize {
        periods.iter().map(|period| self.layout.rows_by_period[period] as usize).sum()
    }

    fn title(&self) -> String {
        match (self.rows_in(&self.overlap.sharing), self.rows_in(&self.overlap.unpublished)) {
            (0, 0) if self.sharing.is_empty() => {
                "No training label overlaps this test row's".into()
            }
            (0, 0) => format!(
                "This test row is clear, but {} overlap others",
                counted(self.rows_in(&self.sharing), "training label")
            ),
            (0, late) => format!("{} had not been published yet", counted(late, "training label")),
            (1, _) => "1 training label overlaps this test row's".into(),
            (count, _) => format!("{} overlap this test row's", counted(count, "training label")),
        }
    }

    /// A few training periods from each group, in order of time.
    fn neighbours(&self) -> Vec<Period> {
        let some = |periods: &Periods, most: usize| {
            let all = periods.iter().collect_vec();
            (0..most.min(all.len()))
                .map(|pick| all[pick * (all.len() - 1) / (most.min(all.len()) - 1).max(1)])
                .collect_vec()
        };
        let Overlap { sharing, unpublished, remembering, .. } = &self.overlap;
        let clean = self.split.train.without(sharing).without(unpublished).without(remembering);
        let step = self.layout.reach.horizon.div_ceil(8);
        let each = if sharing.is_empty() && remembering.is_empty() { 6 } else { 3 };
        // At the far end of a long block, the rows before it would only shrink the picture.
        let far = if remembering.is_empty() {
            0
        } else {
            self.row.saturating_sub(4 * self.layout.reach.horizon + 10)
        };
        let before = clean
            .without(&[0..far, self.row..usize::MAX].into_iter().collect())
            .iter()
            .rev()
            .step_by(step)
            .take(each)
            .collect_vec();
        let after = clean.without(&(0..self.row).into()).iter().step_by(step).take(2).collect_vec();
        [
            before,
            some(unpublished, 3),
            some(sharing, 8),
            some(&remembering.without(sharing), 4),
            after,
        ]
        .concat()
        .into_iter()
        .sorted()
        .collect()
    }

    fn plot(&self) -> Plot {
        let reach = self.layout.reach;
        let row = self.row as f64;
        let neighbours = self.neighbours();
        let horizon = reach.horizon as f64;
        let calendar = &self.layout.calendar;
        let level = |index: usize| -(index as f64) - 1.0;
        let bottom = level(neighbours.len()) - 0.6;
        let placed = || {
            neighbours
                .iter()
                .enumerate()
                .map(|(index, &period)| (period, period as f64, level(index)))
        };
        let bar = |from: f64, to: f64, y: f64| [[from, y], [to, y]];
        let shared = placed()
            .filter(|(period, ..)| self.overlap.sharing.contains(*period))
            .map(|(_, at, y)| bar(at.max(row), at.min(row) + horizon, y));
        let late = placed()
            .filter(|(period, ..)| self.overlap.unpublished.contains(*period))
            .map(|(_, at, y)| bar(at + horizon, at + horizon + reach.delay as f64, y));
        let memory = reach.memory.unwrap_or(0) as f64 + 1.0;
        let left = neighbours.first().map_or(row, |&first| row.min(first as f64)) - 1.0;
        let right = neighbours.last().map_or(row, |&last| row.max(last as f64)) + horizon + 1.0;
        let recalled = placed()
            .filter(|(period, ..)| self.overlap.remembering.contains(*period))
            .map(|(_, at, y)| bar((at - memory).max(row), at, y));
        let strip = |role: Role| {
            let inside =
                edges(self.split.periods(role)).filter(|ends| ends[1] > left && ends[0] < right);
            Layer::boxes(
                role.into(),
                inside.map(|[from, to]| [[from, 0.2], [to, 1.1]]).collect_vec(),
            )
        };
        let mut layers = Role::ALL.map(strip).to_vec();
        let notes = placed().map(|(period, ..)| {
            format!(
                "Training row {}: its label ends {}",
                calendar.spoken(period),
                calendar.spoken(period + reach.horizon)
            )
        });
        let has_room = row - left > right - row - horizon;
        layers.extend([
            Layer::vertical(Ink::Muted, row).dashed(),
            Layer::segments(Ink::Train, placed().map(|(_, at, y)| bar(at, at + horizon, y)))
                .sized(3.5)
                .faded(0.55)
                .named("Training label"),
            Layer::segments(Ink::Leak, shared).sized(5.0).named("In both labels"),
            Layer::segments(Ink::Leak, late).sized(2.5).named("Not yet published"),
            Layer::segments(Ink::Validate, recalled)
                .dashed()
                .named("Features that look back at it"),
            Layer::dots(Ink::Train, placed().map(|(_, at, y)| [at, y])).sized(2.6).noted(notes),
            Layer::segments(Ink::Test, [bar(row, row + horizon, bottom)])
                .sized(6.0)
                .named("Test label"),
            Layer::dots(Ink::Test, [[row, bottom]]).sized(4.0).noted([format!(
                "Test row {}: its label ends {}",
                calendar.spoken(self.row),
                calendar.spoken(self.overlap.label.end - 1)
            )]),
            if has_room {
                Layer::text(Ink::Muted, Anchor::End, [row, bottom], "test row   ")
            } else {
                Layer::text(Ink::Muted, Anchor::Start, [row + horizon, bottom], "  test row")
            },
        ]);
        let summary = format!(
            "Split {}. A dot is a decision, and its bar the label, which covers {}. Not every row \
             is drawn.",
            self.index + 1,
            counted(reach.horizon, calendar.frequency().noun())
        );
        Plot::new(
            self.title(),
            summary,
            Axis::dates(&self.layout).between(left, right),
            Axis::hidden().between(bottom - 0.9, 1.1),
            layers,
        )
        .tall(170.0)
    }
}

#[component]
pub fn Inspector() -> impl IntoView {
    let lab = Lab::get();
    let inspection = memo_unless(Box::new(move || Inspection::of(lab).map(Arc::new)), |_, _| false);
    let position = Signal::derive(move || {
        inspection
            .get()
            .map_or(0, |seen| seen.split.test.without(&(seen.row..usize::MAX).into()).len())
    });
    let choose = move |position: usize| {
        lab.focus
            .period
            .set(inspection.get_untracked().and_then(|seen| seen.split.test.iter().nth(position)))
    };
    let later = move || {
        let seen = inspection.get()?;
        let text = match (seen.rows_in(&seen.sharing), seen.rows_in(&seen.overlap.remembering)) {
            (0, 0) => return None,
            (0, later) => {
                format!(
                    "The feature windows of {} reach back into this label. ",
                    counted(later, "later training row")
                )
            }
            (sharing, _) => format!(
                "In the whole split, the test labels share periods with {}. ",
                counted(sharing, "training label")
            ),
        };
        let fix = seen.fix.clone().map(|fix| view! { <FixButton fix /> });
        Some(view! { <p class="note">{text} {fix}</p> })
    };
    let count = Signal::derive(move || inspection.get().map_or(1, |seen| seen.split.test.len()));
    let date =
        Signal::derive(move || inspection.get().map(|seen| seen.layout.calendar.spoken(seen.row)));
    view! {
        <section
            class="card"
            aria-label="Leak inspector"
            hidden=move || inspection.read().is_none()
        >
            <ResultView of=Signal::derive(move || lab.results.layout_standing(&lab.draft.get()))>
                <Chart plot=Signal::derive(move || inspection.get().map(|seen| seen.plot())) />
                <DateSlider label="Test row" index=position count date on_change=choose />
                {later}
            </ResultView>
        </section>
    }
}
