//! The tables of studies.

use super::sheet::{Row, Sheet, row};
use super::source::{RunRows, Source, codes};
use crate::experiment::{BootstrapStudy, Study};
use crate::refusal::Result;
use crate::resample::Scheme;
use crate::run::Session;
use crate::score::Metric;
use crate::stats::{Interval, ends};
use crate::study::{self, Decomposition};
use crate::words::key_of;
use itertools::Itertools;

row! {
    #[derive(Clone, Default)]
    struct TrialRow {
        run: String,
        seed: usize,
        setting: Option<String>,
        setting_value: Option<f64>,
        metric: Option<Metric>,
        value: Option<f64>,
        truth: Option<f64>,
        validated: Option<f64>,
        luck_lower: Option<f64>,
        luck_upper: Option<f64>,
        marks: String,
        refusal: String,
    }
}

/// A variant that is refused has one row, with the reason.
pub fn trials(session: &Session) -> Sheet {
    let mut sheet = Sheet::new(TrialRow::COLUMNS);
    for variant in study::variants(&session.experiment) {
        let (setting, setting_value) = variant.change.clone().unzip();
        let of_variant =
            TrialRow { seed: variant.seed as usize, setting, setting_value, ..TrialRow::default() };
        let claims = study::trial(session, &variant).unwrap_or_else(|refusal| {
            sheet.push(&TrialRow { refusal: refusal.message, ..of_variant.clone() });
            Vec::new()
        });
        for (claim, metric) in claims.iter().cartesian_product(Metric::ALL) {
            let run = &session.experiment.runs[claim.run];
            let (luck_lower, luck_upper) = ends(claim.luck.get(metric));
            sheet.push(&TrialRow {
                run: run.name.clone(),
                metric: Some(metric),
                value: claim.claimed.get(metric),
                truth: claim.truth.get(metric),
                validated: claim
                    .validated
                    .filter(|_| run.model.select().is_some_and(|select| select.metric == metric)),
                luck_lower,
                luck_upper,
                marks: codes(&claim.marks),
                ..of_variant.clone()
            });
        }
    }
    sheet
}

row! {
    struct BootstrapRow {
        column: String,
        statistic: String,
        scheme: String,
        block: usize,
        observed: Option<f64>,
        lower: Option<f64>,
        upper: Option<f64>,
        autocorrelation: Option<f64>,
        kept_autocorrelation: Option<f64>,
        truth: Option<f64>,
        coverage: Option<f64>,
    }
}

pub fn bootstraps(session: &Session) -> Result<Sheet> {
    let mut sheet = Sheet::new(BootstrapRow::COLUMNS);
    let Some(Study::Bootstrap(settings)) = &session.experiment.study else { return Ok(sheet) };
    let truth = study::true_statistic(session, settings)?;
    for scheme in Scheme::ALL {
        let resampling = study::resampling(session, settings, scheme)?;
        let outline = resampling.outline();
        let (lower, upper) = ends(Interval::percentile(&resampling.draws(0..settings.resamples)));
        let covered = truth
            .map(|truth| {
                study::covered(session, settings, scheme, truth, 0..BootstrapStudy::WORLDS)
            })
            .transpose()?;
        sheet.push(&BootstrapRow {
            column: settings.column.clone(),
            statistic: key_of(&settings.statistic),
            scheme: key_of(&scheme),
            block: outline.block,
            observed: outline.observed,
            lower,
            upper,
            autocorrelation: outline.autocorrelations.first().copied(),
            kept_autocorrelation: outline.kept_autocorrelations.first().copied(),
            truth,
            coverage: covered.map(|covered| covered as f64 / BootstrapStudy::WORLDS as f64),
        });
    }
    Ok(sheet)
}

row! {
    struct BiasVarianceRow {
        squared_bias: f64,
        variance: f64,
        noise: f64,
    }
}

pub fn bias_variance(run: &Source, rows: &mut RunRows<BiasVarianceRow>) -> Result<()> {
    let Some(Study::BiasVariance(settings)) = &run.session().experiment.study else {
        return Ok(());
    };
    if let Some(Decomposition { bias, variance, noise }) =
        study::decomposition(&run.backtest, settings)?
    {
        rows.push(BiasVarianceRow { squared_bias: bias, variance, noise });
    }
    Ok(())
}

row! {
    struct DrawRow<'a> {
        scheme: &'a str,
        resample: usize,
        value: f64,
    }
}

/// Lists a bootstrap study's statistic in every resample.
pub fn draws(session: &Session) -> Result<Sheet> {
    let mut sheet = Sheet::new(DrawRow::COLUMNS);
    let Some(Study::Bootstrap(settings)) = &session.experiment.study else { return Ok(sheet) };
    for scheme in Scheme::ALL {
        let draws = study::resampling(session, settings, scheme)?.draws(0..settings.resamples);
        for (resample, value) in (1..).zip(draws) {
            sheet.push(&DrawRow { scheme: scheme.kind().name, resample, value });
        }
    }
    Ok(sheet)
}
