//! A row for each run, along the score's axis.

use super::super::warnings;
use crate::app::charts::axis::Extent;
use crate::app::charts::{Anchor, Axis, Ink, Layer, Plot};
use crate::app::client::Evidence;
use crate::app::client::trials::Tried;
use crate::app::state::Shown;
use crate::course::Comparison;
use crate::ensemble::select::Choice;
use crate::format::{self, lower_first, upper_first};
use crate::run::Mark;
use crate::score::{Metric, Scores};
use crate::stats::{Interval, median, quantiles};
use crate::study::Claim;
use itertools::Itertools;

pub fn ink(marks: &[Mark]) -> Ink {
    if marks.iter().any(|mark| mark.leaks) { Ink::Leak } else { Ink::Train }
}

pub fn claim_name(ink: Ink) -> &'static str {
    if ink == Ink::Leak { "Claim that leaks" } else { "Claim" }
}

/// The run's name, and the band of luck behind its row. The last row's band has its label under it.
fn backdrop(shown: &Shown, run: usize, luck: Option<Interval>) -> Vec<Layer> {
    let y = -(run as f64);
    let result = &shown.outcome.runs[run];
    let own = &shown.outcome.experiment().runs[run].name;
    let is_new = |words: &&str| {
        !own.eq_ignore_ascii_case(words)
            && !own.eq_ignore_ascii_case(&words.replace('-', ""))
            && result.plan.marks.iter().all(|mark| !mark.label.eq_ignore_ascii_case(words))
    };
    let description = result.description.split(", ").filter(is_new).join(", ");
    let name = match (shown.outcome.runs.len(), description.is_empty()) {
        (1, _) => upper_first(&description),
        (_, true) => own.clone(),
        _ => format!("{own}: {description}"),
    };
    let ink = if ink(&result.plan.marks) == Ink::Leak { Ink::Leak } else { Ink::Text };
    let mut layers = vec![
        Layer::boxes(Ink::Muted, luck.map(|band| [[band.lower, y - 0.48], [band.upper, y + 0.3]]))
            .faded(0.14),
        Layer::text(
            ink,
            Anchor::Start,
            [f64::NEG_INFINITY, y + 0.3],
            name + &warnings(&result.plan.marks),
        )
        .raised(8.0),
    ];
    if let Some(band) = luck.filter(|_| run + 1 == shown.outcome.runs.len()) {
        let middle = band.lower.midpoint(band.upper);
        layers.push(
            Layer::text(Ink::Muted, Anchor::Middle, [middle, y - 0.48], "what luck gives")
                .raised(-8.0),
        );
    }
    layers
}

/// A label beside the mark of a `score`.
struct Caption {
    text: String,
    score: f64,
    y: f64,
}

impl Caption {
    fn of(name: &str, metric: Metric, score: f64, y: f64) -> Self {
        Self { text: format!("{name} {}", format::score(metric, score)), score, y }
    }
}

/// Where the winners of a `select` validated, if they were chosen by the score on show.
fn validated(shown: &Shown, run: usize, score: Option<f64>) -> Option<f64> {
    let select = shown.outcome.experiment().runs[run].model.select()?;
    score.filter(|_| select.metric == shown.metric())
}

/// Puts each caption on the side of its marks that has more room. A row needs so many `pixels`.
fn plot(
    shown: &Shown,
    summary: String,
    mut layers: Vec<Layer>,
    captions: Vec<Caption>,
    pixels: f64,
) -> Plot {
    let all = Extent::of(layers.iter().flat_map(|layer| &layer.points).map(|point| point[0]), 0.0);
    for Caption { text, score, y } in captions {
        layers.push(if all.share(score) > 0.5 {
            Layer::text(Ink::Text, Anchor::End, [score, y], text + "   ")
        } else {
            Layer::text(Ink::Text, Anchor::Start, [score, y], format!("   {text}"))
        });
    }
    let metric = shown.metric();
    if matches!(metric, Metric::R2 | Metric::R2NoChange) {
        layers.insert(0, Layer::vertical(Ink::Muted, 0.0).sized(1.0).faded(0.5));
    }
    let count = shown.outcome.runs.len() as f64;
    let rival = match (shown.tells_truth(), shown.layout().scoring.is_quantity) {
        (true, _) => "the truth",
        (_, true) => "the baselines",
        _ => "luck",
    };
    let title = format!("Claimed {}, beside {rival}", lower_first(metric.label()));
    let y = Axis::hidden().between(0.5 - count - 16.0 / pixels, 0.5);
    let least_height = 62.0 + pixels * count;
    let plot = Plot::new(title, summary, Axis::score(metric), y, layers);
    Plot { has_legend: false, least_height, ..plot.tall(least_height.max(180.0)) }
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

/// Each run's claim, with those of the other marks that are wanted `beside` it.
pub fn runs(shown: &Shown, all: &[Evidence], beside: &[Comparison]) -> Plot {
    let metric = shown.metric();
    let wants = |comparison| beside.contains(&comparison);
    let mut layers = Vec::new();
    let mut captions = Vec::new();
    let lines_of = |run: usize| {
        let scored = &shown.outcome.runs[run].scored;
        let baseline =
            |scores: &Scores| scores.get(metric).filter(|_| wants(Comparison::Baselines));
        let truth = all.get(run).and_then(|evidence| shown.truth(&evidence.truth));
        let lines = [
            ("truth", Ink::Text, truth.filter(|_| wants(Comparison::Truth))),
            (
                "winners validated at",
                Ink::Series(0),
                validated(shown, run, Choice::validated(&scored.choices)),
            ),
            ("always long", Ink::Test, baseline(&scored.card.always_long)),
        ];
        let naive = scored.card.contenders().into_iter().map(|who| {
            (lower_first(who.label()), Ink::Validate, baseline(&scored.card.baseline(who)))
        });
        let lines = lines.into_iter().map(|(name, ink, score)| (name.to_owned(), ink, score));
        lines.chain(naive).filter_map(|(name, ink, score)| Some((name, ink, score?))).collect_vec()
    };
    // A row has its name, the claim's label and the claim, and under those a line for each other
    // mark.
    let lines =
        (0..shown.outcome.runs.len()).map(|run| lines_of(run).len()).max().unwrap_or(0).max(1);
    let pixels = 56.0 + 15.0 * lines as f64;
    for (run, result) in shown.outcome.runs.iter().enumerate() {
        let bottom = -(run as f64) - 0.48;
        let level = |line: usize| bottom + (9.0 + 15.0 * (lines - line) as f64) / pixels;
        let uncertainty = all.get(run).map(|evidence| &evidence.uncertainty);
        let luck =
            uncertainty.and_then(|all| all.luck.get(metric)).filter(|_| wants(Comparison::Luck));
        let interval = uncertainty
            .and_then(|all| all.interval.get(metric))
            .filter(|_| wants(Comparison::Interval));
        let note = |what: &str, score: f64| {
            let name = shown.outcome.experiment().runs[run].label();
            [format!("{} of run {name}: {}", upper_first(what), format::score(metric, score))]
        };
        let ink = ink(&result.plan.marks);
        layers.extend(backdrop(shown, run, luck));
        layers.push(
            Layer::segments(
                ink,
                interval.map(|ends| [[ends.lower, level(0)], [ends.upper, level(0)]]),
            )
            .sized(2.5)
            .faded(0.6),
        );
        if let Some(claim) = result.scored.card.model.get(metric) {
            layers
                .push(Layer::dots(ink, [[claim, level(0)]]).sized(6.0).noted(note("claim", claim)));
            let text = format!("claims {}", format::score(metric, claim));
            layers
                .push(Layer::text(Ink::Text, Anchor::Middle, [claim, level(0)], text).raised(14.0));
        }
        for (line, (name, ink, score)) in (1..).zip(lines_of(run)) {
            let at = [[score, level(line)]];
            let mark = if ink == Ink::Text {
                Layer::rings(ink, at).sized(5.5)
            } else {
                Layer::dots(ink, at).sized(4.0)
            };
            layers.push(mark.noted(note(&name, score)));
            captions.push(Caption::of(&name, metric, score, level(line)));
        }
    }
    let line = if wants(Comparison::Interval) {
        " The line through a claim is its 95% interval."
    } else {
        ""
    };
    plot(shown, format!("{}{line}", truth_note(shown)), layers, captions, pixels)
}

/// One run's result in one world.
struct World<'a> {
    /// Its place among the finished trials.
    trial: usize,
    seed: u32,
    score: f64,
    claim: &'a Claim,
}

pub fn worlds(shown: &Shown, tried: &Tried, beside: &[Comparison]) -> Plot {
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
        let dot = |world: &World| [world.score, y - 0.02 + 0.18 * scatter(world.seed)];
        let claims = worlds.iter().map(|world| world.score).collect_vec();
        let truths = worlds
            .iter()
            .filter_map(|&World { seed, claim, .. }| {
                Some([shown.truth(&claim.truth)?, y - 0.27 + 0.08 * scatter(seed)])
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
                .map(|(lower, upper)| Interval { lower, upper })
                .filter(|_| beside.contains(&Comparison::Luck)),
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
        if let Some(truth) = truth {
            let text = format!("typical truth {}", format::score(metric, truth));
            layers.extend([
                Layer::segments(Ink::Text, [[[truth, y - 0.33], [truth, y - 0.21]]]).sized(2.5),
                Layer::text(Ink::Text, Anchor::Middle, [truth, y - 0.33], text).raised(-7.0),
            ]);
        }
        let typical =
            median(&worlds.iter().filter_map(|world| world.claim.validated).collect_vec());
        if let Some(score) = validated(shown, run, typical) {
            let caption = Caption::of("winners validated at", metric, score, y - 0.16);
            layers.push(
                Layer::dots(Ink::Series(0), [[score, caption.y]])
                    .sized(5.0)
                    .noted([upper_first(&caption.text)]),
            );
            captions.push(caption);
        }
        layers.push(Layer::segments(ink, [[[middle, y - 0.13], [middle, y + 0.09]]]).sized(3.0));
        let text = format!("typically claims {}", format::score(metric, middle));
        layers.push(Layer::text(Ink::Text, Anchor::Middle, [middle, y + 0.09], text).raised(8.0));
        if run == shown.index {
            let [low, middle, high] = [low, middle, high].map(|value| format::score(metric, value));
            let truth = told(truth);
            let beyond =
                bands.iter().filter(|(band, value)| metric.is_beyond(*value, *band)).count();
            let judged = match ink {
                Ink::Leak => "It leaks, so none of them is evidence of skill".into(),
                _ if shown.layout().scoring.is_quantity => {
                    "Open a world to set it against the baselines".into()
                }
                _ => format!(
                    "In {beyond} of them it is beyond that world's own band of luck (a typical \
                     band is drawn), though a baseline may still do better"
                ),
            };
            summary = format!(
                "Over {} worlds, run {} typically claims {middle} (four in five: {low} to \
                 {high}), and the truth is {truth}. {judged}.",
                worlds.len(),
                shown.run().label()
            );
        }
    }
    plot(shown, summary, layers, captions, 84.0)
        .hinting("The orange ring is this world. Choose another to open it.")
}
