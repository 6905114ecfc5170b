//! A row for each run, along the score's axis.

use super::super::warnings;
use crate::app::charts::axis::Extent;
use crate::app::charts::{Anchor, Axis, Ink, Layer, Plot};
use crate::app::client::Evidence;
use crate::app::client::trials::Tried;
use crate::app::state::Shown;
use crate::ensemble::select::Choice;
use crate::format::{self, lower_first, upper_first};
use crate::run::Mark;
use crate::stats::{Interval, median, quantiles};
use crate::study::Claim;
use itertools::Itertools;

pub fn ink(marks: &[Mark]) -> Ink {
    if marks.iter().any(|mark| mark.leaks) { Ink::Leak } else { Ink::Train }
}

pub fn claim_name(ink: Ink) -> &'static str {
    if ink == Ink::Leak { "Claim that leaks" } else { "Claim" }
}

/// The run's name, and the band of luck behind its row.
fn backdrop(shown: &Shown, run: usize, luck: Option<Interval>) -> [Layer; 2] {
    let y = -(run as f64);
    let result = &shown.outcome.runs[run];
    let own = &shown.outcome.experiment().runs[run].name;
    let is_new = |words: &&str| {
        !own.eq_ignore_ascii_case(words)
            && result.plan.marks.iter().all(|mark| !mark.label.eq_ignore_ascii_case(words))
    };
    let description = result.description.split(", ").filter(is_new).join(", ");
    let name = match (shown.outcome.runs.len(), description.is_empty()) {
        (1, _) => upper_first(&description),
        (_, true) => own.clone(),
        _ => format!("{own}: {description}"),
    };
    let leaks = ink(&result.plan.marks) == Ink::Leak;
    [
        Layer::boxes(Ink::Muted, luck.map(|band| [[band.lower, y - 0.46], [band.upper, y + 0.26]]))
            .faded(0.14)
            .named("What luck gives"),
        Layer::text(
            if leaks { Ink::Leak } else { Ink::Text },
            Anchor::Start,
            [f64::NEG_INFINITY, y + 0.39],
            name + &warnings(&result.plan.marks),
        ),
    ]
}

/// Where the winners of a `select` validated, if they were chosen by the score on show.
fn validation(shown: &Shown, run: usize, score: Option<f64>) -> Layer {
    let select = shown.outcome.experiment().runs[run].model.select();
    let score = score.filter(|_| select.is_some_and(|select| select.metric == shown.metric()));
    Layer::dots(Ink::Series(0), score.map(|score| [score, -(run as f64) - 0.04]))
        .sized(6.0)
        .named("Winners' validation")
        .noted([format!("The winners validated at {}", format::score(shown.metric(), score))])
}

fn plot(shown: &Shown, summary: String, layers: Vec<Layer>) -> Plot {
    let metric = shown.metric();
    let count = shown.outcome.runs.len() as f64;
    let rival = if shown.tells_truth() { "the truth" } else { "luck" };
    let title = format!("Claimed {}, beside {rival}", lower_first(metric.label()));
    Plot::new(title, summary, Axis::score(metric), Axis::hidden().between(0.5 - count, 0.5), layers)
        .tall((46.0 + 74.0 * count).max(170.0))
}

/// Which truth is meant.
pub fn truth_note(shown: &Shown) -> &'static str {
    match &shown.outcome.experiment().data.generate {
        None => "Real data has no fresh sample, so its truth is unknown.",
        Some(_) if shown.truth_hidden => "The truth is hidden.",
        Some(world) if world.changes_over_time() => {
            "The rule changes, so the truth is each model's score on fresh data under the rule of \
             its own test dates."
        }
        Some(_) => {
            "The truth is the same fitted models' score on fresh data: their test dates, drawn \
             again."
        }
    }
}

pub fn runs(shown: &Shown, all: &[Evidence]) -> Plot {
    let metric = shown.metric();
    let mut layers = Vec::new();
    for (run, result) in shown.outcome.runs.iter().enumerate() {
        let y = -(run as f64);
        let card = &result.scored.card;
        let evidence = all.get(run);
        let ink = ink(&result.plan.marks);
        let claim = card.model.get(metric);
        let truth = evidence.and_then(|evidence| shown.truth(&evidence.truth));
        let interval = evidence.and_then(|evidence| evidence.uncertainty.interval.get(metric));
        let note = |what: &str, value: Option<f64>| {
            [format!(
                "{what} of run {}: {}",
                shown.outcome.experiment().runs[run].name,
                format::score(metric, value)
            )]
        };
        let at = |value: Option<f64>, y: f64| value.map(|value| [value, y]);
        let tick = |ink, value: Option<f64>, foot: f64| {
            Layer::segments(ink, value.map(|value| [[value, y + foot], [value, y + foot + 0.09]]))
                .sized(4.0)
        };
        layers.extend(backdrop(
            shown,
            run,
            evidence.and_then(|evidence| evidence.uncertainty.luck.get(metric)),
        ));
        layers.extend([
            tick(Ink::Test, card.always_long.get(metric), -0.41).named("Always long"),
            tick(Ink::Validate, card.training_mean.get(metric), -0.51).named("Training mean"),
            Layer::segments(
                ink,
                interval.map(|ends| [[ends.lower, y - 0.04], [ends.upper, y - 0.04]]),
            )
            .sized(2.5)
            .faded(0.6)
            .named("95% interval"),
            validation(shown, run, Choice::validated(&result.scored.choices)),
            Layer::dots(ink, at(claim, y - 0.04))
                .sized(6.0)
                .named(claim_name(ink))
                .noted(note("Claim", claim)),
            Layer::rings(Ink::Text, at(truth, y - 0.24))
                .sized(5.5)
                .named("Truth")
                .noted(note("Truth", truth)),
        ]);
        layers
            .extend(at(claim, y + 0.15).map(|at| {
                Layer::text(Ink::Text, Anchor::Middle, at, format::score(metric, claim))
            }));
        layers.extend(at(truth, y - 0.24).map(|at| {
            Layer::text(
                Ink::Text,
                Anchor::Start,
                at,
                format!("   {}", format::score(metric, truth)),
            )
        }));
    }
    plot(shown, truth_note(shown).into(), layers)
}

/// One run's result in one world.
struct World<'a> {
    /// Its place among the finished trials.
    trial: usize,
    seed: u32,
    score: f64,
    claim: &'a Claim,
}

pub fn worlds(shown: &Shown, tried: &Tried) -> Plot {
    let metric = shown.metric();
    let seed = shown.outcome.experiment().seed;
    let mut layers = Vec::new();
    let mut summary = String::new();
    let mut captions = Vec::new();
    for (run, result) in shown.outcome.runs.iter().enumerate() {
        let y = -(run as f64);
        let ink = ink(&result.plan.marks);
        let worlds = tried
            .claims(run)
            .filter_map(|(place, variant, claim)| {
                Some(World {
                    trial: place,
                    seed: variant.seed,
                    score: claim.claimed.get(metric)?,
                    claim,
                })
            })
            .collect_vec();
        // Spread evenly, and by the seed, so that a dot stays put while others arrive.
        let scatter = |seed: u32| (f64::from(seed) * 0.618_033_988_75).fract() - 0.5;
        let dot = |world: &World| [world.score, y - 0.07 + 0.24 * scatter(world.seed)];
        let claims = worlds.iter().map(|world| world.score).collect_vec();
        let truths = worlds
            .iter()
            .filter_map(|&World { seed, claim, .. }| {
                Some([shown.truth(&claim.truth)?, y - 0.34 + 0.1 * scatter(seed)])
            })
            .collect_vec();
        let bands = worlds
            .iter()
            .filter_map(|world| Some((world.claim.luck.get(metric)?, world.score)))
            .collect_vec();
        let typical = |end: fn(&Interval) -> f64| {
            median(&bands.iter().map(|(band, _)| end(band)).collect_vec())
        };
        layers.extend(backdrop(
            shown,
            run,
            typical(|band| band.lower)
                .zip(typical(|band| band.upper))
                .map(|(lower, upper)| Interval { lower, upper }),
        ));
        let told = |truth: Option<f64>| {
            if shown.truth_hidden { "hidden".into() } else { format::score(metric, truth) }
        };
        let note = |&World { seed, score: value, claim, .. }: &World| {
            format!(
                "Seed {seed} claims {}. Its truth is {}.",
                format::score(metric, value),
                told(shown.truth(&claim.truth))
            )
        };
        let truth_notes = truths
            .iter()
            .map(|point| format!("Truth: {}", format::score(metric, point[0])))
            .collect_vec();
        let truth_dots = truths.iter().map(|point| point[0]).collect_vec();
        let truth = median(&truth_dots);
        layers.extend([
            Layer::dots(ink, worlds.iter().map(dot))
                .faded(0.5)
                .named(claim_name(ink))
                .noted(worlds.iter().map(note))
                .picking(worlds.iter().map(|world| world.trial)),
            Layer::rings(Ink::Text, truths)
                .sized(2.4)
                .faded(0.55)
                .named("Truth")
                .noted(truth_notes),
            Layer::rings(Ink::Test, worlds.iter().filter(|world| world.seed == seed).map(dot))
                .sized(6.0)
                .named("This world")
                .noted(worlds.iter().filter(|world| world.seed == seed).map(note)),
        ]);
        let Some([low, middle, high]) = quantiles(&claims, [0.1, 0.5, 0.9]) else { continue };
        let ends = truth_dots.into_iter().minmax().into_option();
        captions.extend(truth.zip(ends).map(|(truth, ends)| {
            (format!("truth {}", format::score(metric, truth)), ends, y - 0.34)
        }));
        let validated =
            median(&worlds.iter().filter_map(|world| world.claim.validated).collect_vec());
        layers.push(validation(shown, run, validated));
        layers.push(Layer::segments(ink, [[[middle, y - 0.22], [middle, y + 0.08]]]).sized(3.0));
        layers.push(Layer::text(
            Ink::Text,
            Anchor::Middle,
            [middle, y + 0.18],
            format::score(metric, middle),
        ));
        if run == shown.index {
            let [low, middle, high] = [low, middle, high].map(|value| format::score(metric, value));
            let truth = told(truth);
            let beyond =
                bands.iter().filter(|(band, value)| metric.is_beyond(*value, *band)).count();
            let judged = match ink {
                Ink::Leak => "It leaks, so none of them is evidence of skill".into(),
                _ => format!(
                    "In {beyond} of them it is beyond luck, though a baseline may still do better"
                ),
            };
            summary = format!(
                "Over {} worlds, run {} typically claims {middle} (four in five: {low} to \
                 {high}), and the truth is {truth}. {judged}. Choose a dot to open its world.",
                worlds.len(),
                shown.run().name
            );
        }
    }
    // Each goes on the side of its dots that has more room.
    let all = Extent::of(layers.iter().flat_map(|layer| &layer.points).map(|point| point[0]), 0.0);
    layers.extend(captions.into_iter().map(|(text, (left, right), y)| {
        if all.share(left) > 1.0 - all.share(right) {
            Layer::text(Ink::Muted, Anchor::End, [left, y], text + "  ")
        } else {
            Layer::text(Ink::Muted, Anchor::Start, [right, y], format!("  {text}"))
        }
    }));
    plot(shown, summary, layers)
}
