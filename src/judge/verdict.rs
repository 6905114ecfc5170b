//! Judges a run: whether its score is a leak, luck, too good to be true, behind a baseline, or
//! skill.

use super::suspect::{Suspect, suspects_of_run};
use crate::format::{self, lower_first, rounded};
use crate::random::Seed;
use crate::refusal::{Fix, Result};
use crate::run::Backtest;
use crate::sample::Forecasts;
use crate::score::{DateSums, Forecaster, Metric, Paired};
use crate::stats::Interval;
use crate::words::{counted, isolated, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// In the order in which they are tried. The first that applies is the finding.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    Leak,
    TooFew,
    Luck,
    Suspect,
    Behind,
    Skill,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub finding: Finding,
    pub metric: Metric,
    /// The baseline that a run is behind, or a quantity's strongest.
    pub rival: Option<Forecaster>,
    pub sentence: String,
    /// The finding in a few words that can follow "That is".
    pub phrase: String,
    /// The ways to settle a suspicion.
    pub fixes: Vec<Fix>,
}

/// Where a score lies against what luck gives.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unknown,
    Worse,
    Within,
    Beyond,
}

/// The best of the baselines.
#[derive(Clone, Copy)]
struct Rival {
    who: Forecaster,
    score: f64,
}

/// Forecasts that are up for a verdict, wherever they were made.
pub struct Case<'a> {
    /// What a sentence calls them.
    pub subject: String,
    pub forecasts: &'a Forecasts,
    pub date_sums: DateSums,
    pub metric: Metric,
    pub seed: Seed,
    pub leaks: bool,
}

/// Why a score is too good to be true, and the ways to settle that.
pub type Suspicion = (String, Vec<Fix>);

/// Judges the run's `forecasts` by `metric`, or by the experiment's own.
pub fn verdict(
    backtest: &Backtest,
    forecasts: &Forecasts,
    metric: Option<Metric>,
) -> Result<Verdict> {
    let session = backtest.session;
    let metric = session.scoring().or_lead(metric.or(session.experiment.metric));
    let case = Case {
        subject: subject((session.experiment.runs.len() > 1).then_some(&backtest.run.name)),
        forecasts,
        date_sums: backtest.date_sums(forecasts),
        metric,
        seed: session.seed(),
        leaks: backtest.marks().iter().any(|mark| mark.leaks),
    };
    let suspicion = |suspect: &Suspect| {
        let wait = counted(suspect.lead, session.recipe().calendar().frequency().noun());
        (doubt(backtest, suspect, metric, &wait), suspect.fixes(&wait))
    };
    judge(&case, || Ok(suspects_of_run(backtest)?.first().map(suspicion)))
}

/// `suspicion` is asked only about a score that is beyond luck.
pub fn judge(
    case: &Case,
    suspicion: impl FnOnce() -> Result<Option<Suspicion>>,
) -> Result<Verdict> {
    let metric = case.metric;
    let score = case.date_sums.scores().get(metric);
    let rival = case.rival();
    let standing = case.standing(rival);
    let unbeaten =
        rival.filter(|rival| score.is_some_and(|score| !metric.beats(score, rival.score)));
    let claim = claim(&case.subject, metric, score);
    let verdict = |finding, phrase: &str, ending: String| Verdict {
        finding,
        metric,
        rival: None,
        sentence: format!("{claim}{ending}."),
        phrase: phrase.into(),
        fixes: Vec::new(),
    };
    let phrase = match standing {
        Standing::Unknown => "too thinly tested to tell from luck",
        Standing::Worse => "short of what luck usually gives",
        Standing::Within => "within what luck gives",
        Standing::Beyond => "better than luck explains",
    };

    let against = rival.zip(score).filter(|_| case.date_sums.scoring().is_quantity);
    if case.leaks {
        let phrase =
            if standing == Standing::Beyond { "beyond luck, but the test leaks" } else { phrase };
        return Ok(verdict(
            Finding::Leak,
            phrase,
            ", but it leaks, so that is no evidence of skill".into(),
        ));
    }
    if standing == Standing::Unknown {
        let beside = against
            .map(|(rival, score)| format!(", {}", rival.compared(metric, score)))
            .unwrap_or_default();
        return Ok(verdict(
            Finding::TooFew,
            phrase,
            format!("{beside}, on too few independent labels to tell it from luck"),
        ));
    }
    if let Some((rival, score)) = against.filter(|_| standing != Standing::Beyond) {
        let (finding, phrase) = match standing {
            Standing::Worse => (Finding::Behind, "worse than the strongest baseline"),
            _ if unbeaten.is_some() => (Finding::Luck, "no better than the strongest baseline"),
            _ => (Finding::Luck, "a lead over the strongest baseline that luck can explain"),
        };
        let ending = format!(", {}. That is {phrase}", rival.compared(metric, score));
        return Ok(Verdict { rival: Some(rival.who), ..verdict(finding, phrase, ending) });
    }
    if standing != Standing::Beyond {
        // A score that looks good needs a word on why it is not.
        let looks_good = score.is_some_and(|score| match metric {
            Metric::R2 | Metric::R2NoChange => score > 0.02,
            _ => metric.is_share() && score >= 0.55,
        });
        let reason =
            unbeaten.filter(|_| looks_good).map(|rival| format!(": {}", rival.described(metric)));
        let ending = score.map(|_| format!(", {phrase}{}", reason.unwrap_or_default()));
        return Ok(verdict(Finding::Luck, phrase, ending.unwrap_or_default()));
    }
    if let Some((doubt, fixes)) = suspicion()? {
        let ending = format!(", which is too good to be true: {doubt}");
        return Ok(Verdict { fixes, ..verdict(Finding::Suspect, "too good to be true", ending) });
    }
    Ok(match unbeaten {
        Some(rival) => {
            let phrase = format!("beyond luck, but no better than {}", rival.who.name());
            let ending = match reference(metric) {
                Some(_) => format!(
                    ". Its forecasts know something, but {} does at least as well",
                    rival.who.name()
                ),
                None => format!(", but {}", rival.described(metric)),
            };
            Verdict { rival: Some(rival.who), ..verdict(Finding::Behind, &phrase, ending) }
        }
        None => match against {
            Some((rival, score)) => {
                let ending = format!(
                    ", {}, the strongest baseline. That is {phrase}",
                    rival.compared(metric, score)
                );
                Verdict { rival: Some(rival.who), ..verdict(Finding::Skill, phrase, ending) }
            }
            None => verdict(Finding::Skill, phrase, format!(", {phrase}")),
        },
    })
}

/// Names the column, and gives the score with that column later by this `wait`.
fn doubt(backtest: &Backtest, suspect: &Suspect, metric: Metric, wait: &str) -> String {
    let score_later = || {
        let later = backtest.session.varied(suspect.delayed(&backtest.session.experiment)).ok()?;
        let forecasts = later.backtest(backtest.index).ok()?.test_all(false).ok()?.claimed;
        DateSums::new(&forecasts, later.scoring()).scores().get(metric)
    };

    let later = score_later()
        .map(|score| format!(". With it {wait} later, the score is {}", rounded(metric, score)));
    format!("{} {}{}", quoted(&suspect.column), suspect.reason, later.unwrap_or_default())
}

impl Case<'_> {
    fn baseline(&self, who: Forecaster) -> DateSums {
        DateSums::of_rows(self.forecasts, 0..self.forecasts.len(), who, self.date_sums.scoring())
    }

    fn rival(&self) -> Option<Rival> {
        let metric = self.metric;
        let scored = |who| Some(Rival { who, score: self.baseline(who).scores().get(metric)? });
        let rivals = self.date_sums.scoring().baselines(metric).filter_map(scored);
        rivals.reduce(|best, next| if metric.beats(next.score, best.score) { next } else { best })
    }

    fn standing(&self, rival: Option<Rival>) -> Standing {
        let Self { date_sums, metric, .. } = self;
        if !date_sums.is_long_enough() {
            return Standing::Unknown;
        }
        let Some(score) = date_sums.scores().get(*metric) else { return Standing::Within };
        // A score with no band is beyond luck if all of its lead over the rival is above zero.
        let band = date_sums.luck().get(*metric).or_else(|| {
            let lead = self.lead_over(rival)?;
            Some(Interval { lower: score - lead.upper, upper: score - lead.lower })
        });
        match band {
            Some(band) if metric.is_beyond(score, band) => Standing::Beyond,
            Some(band) if metric.beats(band.lower, score) && metric.beats(band.upper, score) => {
                Standing::Worse
            }
            _ => Standing::Within,
        }
    }

    /// The interval of a score's difference from the rival's.
    fn lead_over(&self, rival: Option<Rival>) -> Option<Interval> {
        let metric = self.metric;
        let seed = self.seed.named("intervals");
        // Pooling gives the training mean a negative correlation, and beating that would be no
        // feat.
        match rival.filter(|rival| metric != Metric::Correlation || rival.score > 0.0) {
            Some(rival) => {
                let dates = self.forecasts.period.iter().unique().count();
                Paired::of([&self.date_sums, &self.baseline(rival.who)], dates, seed)
                    .interval
                    .get(metric)
            }
            None => self
                .date_sums
                .uncertainty(seed)
                .interval
                .get(metric)
                .filter(|_| metric == Metric::Correlation),
        }
    }
}

/// The forecast that an R² is measured against.
fn reference(metric: Metric) -> Option<Forecaster> {
    match metric {
        Metric::R2 => Some(Forecaster::TrainingMean),
        Metric::R2NoChange => Some(Forecaster::NoChange),
        _ => None,
    }
}

impl Rival {
    /// Sets a run's `score` beside its own.
    fn compared(self, metric: Metric, score: f64) -> String {
        if !metric.beats(score, self.score) && !metric.beats(self.score, score) {
            format!("the same as {}", self.who.name())
        } else if metric.lower_is_better() && self.score > 0.0 {
            format!("{} than {}", format::error_gain(1.0 - score / self.score), self.who.name())
        } else {
            format!("where {}", self.described(metric))
        }
    }

    fn described(self, metric: Metric) -> String {
        match reference(metric) {
            Some(_) => format!("{} has {}", self.who.name(), format::error_gain(self.score)),
            None => format!("{} scores {}", self.who.name(), rounded(metric, self.score)),
        }
    }
}

/// What a sentence calls a run. `run` is its name, if it is one of several.
pub fn subject(run: Option<&String>) -> String {
    run.map_or("This backtest".into(), |name| format!("Run {}", isolated(name)))
}

/// What the `subject` scores, as the start of a sentence.
pub fn claim(subject: &str, metric: Metric, score: Option<f64>) -> String {
    let Some(score) = score else {
        if metric == Metric::Mape {
            return format!("{subject} cannot be scored in percent, since some outcomes are zero");
        }
        return format!("{subject} has no {}", lower_first(metric.label()));
    };
    match reference(metric).map(Forecaster::name) {
        Some(rival) if score <= -1.0 => {
            format!(
                "{subject} has {} times the squared error of {rival}",
                format::number(1.0 - score)
            )
        }
        Some(rival) => {
            format!("{subject} has {} squared error than {rival}", format::error_gain(score))
        }
        None if metric == Metric::Mae => {
            format!("{subject} misses by {} on average", rounded(metric, score))
        }
        None if metric == Metric::HitRatio => {
            format!("{subject} calls {} of moves", rounded(metric, score))
        }
        None => format!(
            "{subject} scores {} on {}",
            rounded(metric, score),
            lower_first(metric.label())
        ),
    }
}
