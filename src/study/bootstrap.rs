//! The bootstrap on its own: an interval for one statistic of one column.

use crate::data::History;
use crate::experiment::{BootstrapStudy, Study};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::resample::statistic::{Resampled, Statistic};
use crate::resample::{Block, Bootstrap, Sampler, Scheme, positions};
use crate::run::Session;
use crate::stats::{Interval, autocorrelations, defined, mean};
use crate::words::{counted, quoted};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Range;

impl BootstrapStudy {
    fn series(&self, history: &History) -> Result<Vec<f64>> {
        const FEWEST: usize = 4;
        let values =
            history.latest().values(&self.column).map_err(|refusal| refusal.at("/study/column"))?;
        let series =
            history.frame.mean_by_period(&values).into_iter().filter_map(defined).collect_vec();
        if series.len() < FEWEST {
            let message = format!(
                "{} has {}, and a bootstrap needs at least {FEWEST}.",
                quoted(&self.column),
                counted(series.len(), "value")
            );
            return Err(Refusal::new(message).at("/study/column"));
        }
        Ok(series)
    }

    fn over(&self, history: &History, scheme: Scheme, seed: Seed) -> Result<Resampling> {
        let series = self.series(history)?;
        let bootstrap =
            Bootstrap { kind: scheme, block: self.block.filter(|_| scheme != Scheme::Iid) };
        bootstrap.check(series.len()).map_err(|refusal| refusal.at("/study"))?;
        let sampler = bootstrap.sampler(series.len(), || series.clone());
        Ok(Resampling {
            ready: Resampled::new(&series),
            series,
            sampler,
            statistic: self.statistic,
            seed: seed.named("resamples"),
        })
    }
}

/// One series under one scheme.
pub struct Resampling {
    series: Vec<f64>,
    ready: Resampled,
    sampler: Sampler,
    statistic: Statistic,
    seed: Seed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub block: usize,
    pub observed: Option<f64>,
    /// Of the series, from lag 1.
    pub autocorrelations: Vec<f64>,
    /// The same, averaged over resamples.
    pub kept_autocorrelations: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OneDraw {
    #[serde(with = "crate::bulk")]
    pub series: Vec<f64>,
    pub blocks: Vec<Block>,
    pub statistic: Option<f64>,
}

impl Resampling {
    fn blocks(&self, index: usize) -> impl Iterator<Item = Block> {
        self.sampler.draw(self.seed.child(index).stream())
    }

    /// A rough estimate.
    pub fn seconds(&self, resamples: usize) -> f64 {
        6e-9 * resamples as f64 * (10.0 + self.series.len() as f64 / self.sampler.block() as f64)
    }

    /// NaN where a resample leaves the statistic undefined.
    pub fn draws(&self, resamples: Range<usize>) -> Vec<f64> {
        resamples
            .map(|index| self.ready.of(self.statistic, self.blocks(index)).unwrap_or(f64::NAN))
            .collect()
    }

    pub fn one(self, index: usize) -> OneDraw {
        OneDraw {
            blocks: self.blocks(index).collect(),
            statistic: self.ready.of(self.statistic, self.blocks(index)),
            series: self.series,
        }
    }

    pub fn outline(&self) -> Outline {
        let lags = BootstrapStudy::LAGS.min(self.series.len() / 2);
        let of_resample = |index| {
            autocorrelations(
                &positions(self.blocks(index), self.series.len())
                    .map(|at| self.series[at])
                    .collect_vec(),
                lags,
            )
        };
        let resampled =
            (0..(500_000 / self.series.len()).clamp(1, 200)).map(of_resample).collect_vec();
        let kept =
            |lag| mean(&resampled.iter().filter_map(|all| all.get(lag).copied()).collect_vec());
        Outline {
            block: self.sampler.block(),
            observed: self.ready.observed(self.statistic),
            autocorrelations: autocorrelations(&self.series, lags),
            kept_autocorrelations: (0..lags).map_while(kept).collect(),
        }
    }
}

pub fn bootstrap_study(session: &Session) -> Result<&BootstrapStudy> {
    match &session.experiment.study {
        Some(Study::Bootstrap(study)) => Ok(study),
        _ => Err(Refusal::new("The experiment has no bootstrap study.")),
    }
}

pub fn last_draw(session: &Session) -> Result<OneDraw> {
    let study = bootstrap_study(session)?;
    Ok(resampling(session, study, study.scheme)?.one(study.resamples - 1))
}

pub fn resampling(session: &Session, study: &BootstrapStudy, scheme: Scheme) -> Result<Resampling> {
    study.over(session.history(), scheme, session.seed())
}

/// The process's own statistic, from many fresh draws laid end to end. `None` for real data.
pub fn true_statistic(session: &Session, study: &BootstrapStudy) -> Result<Option<f64>> {
    const PERIODS: usize = 400_000;
    const MOST_VALUES: u64 = 8_000_000;
    let Some(world) = &session.experiment.data.generate else { return Ok(None) };
    let draws = PERIODS
        .div_ceil(world.size().periods)
        .min((MOST_VALUES / world.size().values()) as usize)
        .max(1);
    let series =
        (1..=draws).map(|draw| study.series(&session.drawn(world, BootstrapStudy::WORLDS + draw)?));
    let mut series = series.flatten_ok().collect::<Result<Vec<_>>>()?;
    // The mean is known exactly, but for a price, which has none.
    if study.column != "price" {
        let mean = if study.column == "ret" { world.drift() } else { 0.0 };
        if study.statistic == Statistic::Mean {
            return Ok(Some(mean));
        }
        series = crate::stats::centred(&series).into_iter().map(|value| value + mean).collect();
    }
    Ok(Resampled::new(&series).observed(study.statistic))
}

/// In how many of these fresh `worlds` the scheme's 95% interval holds `truth`.
pub fn covered(
    session: &Session,
    study: &BootstrapStudy,
    scheme: Scheme,
    truth: f64,
    worlds: Range<usize>,
) -> Result<usize> {
    const RESAMPLES: usize = 400;
    let Some(world) = &session.experiment.data.generate else { return Ok(0) };
    let covers = |draw: usize| {
        let resampling =
            study.over(&session.drawn(world, draw + 1)?, scheme, session.seed().child(draw))?;
        Ok(usize::from(
            Interval::percentile(&resampling.draws(0..RESAMPLES))
                .is_some_and(|interval| interval.contains(truth)),
        ))
    };
    worlds.map(covers).sum()
}
