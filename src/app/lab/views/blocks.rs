//! A resample in the making: each block lifts out of the series, and lands after the one before.

use crate::app::charts::axis::Extent;
use crate::app::charts::{Anchor, Axis, Chart, Ink, Layer, Plot};
use crate::app::host::now;
use crate::app::presentation::Fitted;
use crate::resample::{Block, positions};
use crate::words::counted;
use itertools::Itertools;
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;

/// How far the original lies above the resample. Each is 1 tall.
const LIFT: f64 = 1.6;
/// The blocks that fly in colours of their own. Any others are laid down together.
const MOST_FLYING: usize = 40;

#[derive(PartialEq)]
pub struct Drawn {
    pub title: String,
    pub series: Vec<f64>,
    pub blocks: Vec<Block>,
    /// Where each of the flying blocks came from, in words.
    origins: Vec<String>,
}

impl Drawn {
    pub fn new(
        title: String,
        series: Vec<f64>,
        blocks: Vec<Block>,
        origin: impl Fn(usize) -> String,
    ) -> Self {
        let origins = blocks.iter().take(MOST_FLYING).map(|block| origin(block.start)).collect();
        Self { title, series, blocks, origins }
    }

    fn flying(&self) -> usize {
        self.blocks.len().min(MOST_FLYING)
    }
}

/// The layers of the `index`th block, which lands at `place` and has flown this `share` of its way.
fn flight(drawn: &Drawn, heights: &[f64], index: usize, place: usize, share: f64) -> Vec<Layer> {
    let block = drawn.blocks[index];
    let ink = Ink::Series(index);
    let eased = share * share * (3.0 - 2.0 * share);
    let mut layers = Vec::new();
    // A block that wraps round the end is two pieces.
    let first = block.length.min(heights.len() - block.start);
    for (from, to, length) in
        [(block.start, place, first), (0, place + first, block.length - first)]
    {
        if length == 0 {
            continue;
        }
        let x = from as f64 + eased * (to as f64 - from as f64);
        let y = LIFT * (1.0 - eased);
        let points = |x: f64, y: f64| {
            (0..length).map(move |step| [x + 1.0 + step as f64, y + heights[from + step]])
        };
        let frame = |x: f64, y: f64| {
            Layer::boxes(ink, [[[x + 0.5, y], [x + 0.5 + length as f64, y + 1.0]]]).faded(0.13)
        };
        let middle = (length + 1) as f64 / 2.0;
        let thread = [[from as f64 + middle, LIFT], [x + middle, (y + 1.0).min(LIFT)]];
        layers.extend([
            frame(from as f64, LIFT),
            Layer::line(ink, points(from as f64, LIFT)),
            Layer::segments(ink, [thread]).sized(1.0).faded(0.55),
            frame(x, y),
            Layer::line(ink, points(x, y)).sized(2.0),
        ]);
    }
    let note = format!(
        "Block {}: {} from {}",
        index + 1,
        counted(block.length, "period"),
        drawn.origins[index]
    );
    layers.push(
        Layer::dots(ink, [[place as f64 + 1.0, heights[block.start]]]).faded(0.0).noted([note]),
    );
    layers
}

/// The picture after `flown` blocks.
fn plot(drawn: &Drawn, flown: f64) -> Plot {
    let count = drawn.series.len();
    let extent = Extent::of(drawn.series.iter().copied(), 0.03);
    let heights = drawn.series.iter().map(|&value| extent.share(value)).collect_vec();
    let original = heights.iter().zip(1..).map(|(height, place)| [f64::from(place), LIFT + height]);
    let mut layers = vec![Layer::line(Ink::Muted, original).sized(1.0)];
    let mut place = 0;
    for index in (0..drawn.flying()).take_while(|&index| flown > index as f64) {
        layers.extend(flight(drawn, &heights, index, place, (flown - index as f64).min(1.0)));
        place += drawn.blocks[index].length;
    }
    if flown >= drawn.flying() as f64 {
        let rest =
            positions(drawn.blocks[drawn.flying()..].iter().copied(), count).zip(place + 1..);
        layers.push(
            Layer::line(Ink::Train, rest.map(|(from, place)| [place as f64, heights[from]]))
                .sized(1.0),
        );
    }
    for (text, y, rise) in [("The original", LIFT + 1.0, 8.0), ("The resample", 0.0, -8.0)] {
        layers
            .push(Layer::text(Ink::Text, Anchor::Start, [f64::NEG_INFINITY, y], text).raised(rise));
    }
    let mut summary = String::from(if drawn.blocks.len() < count {
        "Order survives inside a block, and breaks at each seam."
    } else {
        "Drawn one period at a time, nothing of the order survives."
    });
    if drawn.blocks.len() > MOST_FLYING {
        summary += &format!(" The first {MOST_FLYING} draws are traced.");
    }
    let x = Axis::counts("").between(0.5, count as f64 + 0.5);
    Plot {
        has_legend: false,
        least_height: 130.0,
        ..Plot::new(&drawn.title, summary, x, Axis::hidden().between(-0.25, LIFT + 1.15), layers)
            .tall(250.0)
    }
}

/// It plays when another resample is drawn, and in a lesson or on a slide at once.
#[component]
pub fn BlockFlight(drawn: Signal<Option<Arc<Drawn>>>) -> impl IntoView {
    const BLOCK_MS: f64 = 700.0;
    const LONGEST_MS: f64 = 5000.0;
    let flown = RwSignal::new(f64::INFINITY);
    let started = RwSignal::new(None::<f64>);
    let still = leptos_use::use_media_query("(prefers-reduced-motion: reduce)");
    let play = move || started.set((!still.get_untracked()).then(now));
    let at_once = Fitted::here();
    Effect::new(move |had_one: Option<bool>| {
        let has_one = drawn.read().is_some();
        if has_one && (at_once || had_one == Some(true)) {
            play();
        }
        has_one
    });
    Effect::new(move |_| {
        let start = started.get()?;
        let count = drawn.get_untracked()?.flying() as f64;
        flown.set(0.0);
        let advance = move || {
            let blocks = (now() - start) / BLOCK_MS.min(LONGEST_MS / count);
            flown.set(if blocks < count { blocks } else { f64::INFINITY });
            if blocks >= count {
                started.set(None);
            }
        };
        let timer = set_interval_with_handle(advance, Duration::from_millis(33)).ok()?;
        on_cleanup(move || timer.clear());
        Some(())
    });
    view! {
        <Chart plot=Signal::derive(move || Some(plot(&*drawn.get()?, flown.get())))>
            <button class="link quiet" hidden=still on:click=move |_| play()>
                "Watch it"
            </button>
        </Chart>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_starts_on_its_origin_and_lands_in_its_place() {
        let blocks = vec![Block { start: 3, length: 2 }, Block { start: 1, length: 2 }];
        let drawn = Drawn::new(String::new(), vec![0.0, 0.1, 0.2, 0.3], blocks, |_| String::new());
        let moving = |index, place, share| {
            let layers = flight(&drawn, &drawn.series, index, place, share);
            layers
                .into_iter()
                .filter(|layer| layer.size == 2.0)
                .flat_map(|layer| layer.points)
                .collect_vec()
        };
        assert_eq!(moving(0, 0, 0.0), [[4.0, LIFT + 0.3], [1.0, LIFT]]);
        assert_eq!(moving(0, 0, 1.0), [[1.0, 0.3], [2.0, 0.0]]);
        assert_eq!(moving(1, 2, 1.0), [[3.0, 0.1], [4.0, 0.2]]);
    }
}
