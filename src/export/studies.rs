//! The tables that set runs, variants or schemes beside each other.

use super::sheet::Sheet;
use super::source::{Source, codes, ends};
use crate::experiment::{BootstrapStudy, Study};
use crate::refusal::Result;
use crate::resample::Scheme;
use crate::run::Session;
use crate::score::Metric;
use crate::stats::Interval;
use crate::words::key_of;
use crate::{inspect, study};
use itertools::Itertools;

/// Each run against every earlier one, and against its honest twins.
pub(super) fn comparisons(session: &Session, sources: &[Source]) -> Result<Sheet> {
    let mut sheet =
        Sheet::new("run,against,metric,shared_periods,value,against_value,difference,lower,upper,against_marks,marks");
    let tested: Vec<_> = sources.iter().map(|source| source.tested(false)).try_collect()?;
    for (index, source) in sources.iter().enumerate() {
        let (run, own) = (source.backtest.run, &tested[index].claimed);
        for (other, theirs) in sources.iter().zip(&tested).take(index) {
            source.comparison(
                &mut sheet,
                &other.backtest.run.name,
                &other.marks,
                &session.paired([own, &theirs.claimed]),
            );
        }
        for &leak in &run.leaks {
            let (code, paired) = (key_of(&leak), inspect::cost_of(session, leak, index, own)?);
            let remaining = source.marks.split(' ').filter(|&mark| mark != code).join(" ");
            source.comparison(&mut sheet, &format!("{} without {code}", run.name), &remaining, &paired);
        }
    }
    Ok(sheet)
}

/// A variant that is refused has one row, with the reason.
pub(super) fn trials(session: &Session) -> Result<Sheet> {
    let mut sheet =
        Sheet::new("run,seed,setting,setting_value,metric,value,truth,validated,luck_lower,luck_upper,marks,refusal");
    for variant in crate::study::variants(&session.experiment) {
        let (seed, (setting, value)) = (variant.seed as usize, variant.change.clone().unzip());
        let claims = study::trial(session, &variant).unwrap_or_else(|refusal| {
            sheet.row(&[&"", &seed, &setting, &value, &"", &"", &"", &"", &"", &"", &"", &refusal.message]);
            Vec::new()
        });
        for (claim, metric) in claims.iter().cartesian_product(Metric::ALL) {
            let (name, (lower, upper)) = (&session.experiment.runs[claim.run].name, ends(claim.luck.get(metric)));
            let (claimed, truth) = (claim.claimed.get(metric), claim.truth.get(metric));
            sheet.row(&[
                name,
                &seed,
                &setting,
                &value,
                &key_of(&metric),
                &claimed,
                &truth,
                &claim.validated.filter(|_| {
                    session.experiment.runs[claim.run].model.select().is_some_and(|select| select.metric == metric)
                }),
                &lower,
                &upper,
                &codes(&claim.marks),
                &"",
            ]);
        }
    }
    Ok(sheet)
}

pub(super) fn bootstraps(session: &Session) -> Result<Sheet> {
    let mut sheet = Sheet::new(
        "column,statistic,scheme,block,observed,lower,upper,autocorrelation,kept_autocorrelation,truth,coverage",
    );
    let Some(Study::Bootstrap(study)) = &session.experiment.study else { return Ok(sheet) };
    let truth = study::true_statistic(session, study)?;
    for scheme in Scheme::ALL {
        let resampling = study::resampling(session, study, scheme)?;
        let (outline, (lower, upper)) =
            (resampling.outline(), ends(Interval::percentile(&resampling.draws(0..study.resamples))));
        let covered =
            truth.map(|truth| study::covered(session, study, scheme, truth, 0..BootstrapStudy::WORLDS)).transpose()?;
        let coverage = covered.map(|covered| covered as f64 / BootstrapStudy::WORLDS as f64);
        let [own, kept] = [&outline.autocorrelations, &outline.kept_autocorrelations].map(|all| all.first().copied());
        sheet.row(&[
            &study.column,
            &key_of(&study.statistic),
            &key_of(&scheme),
            &outline.block,
            &outline.observed,
            &lower,
            &upper,
            &own,
            &kept,
            &truth,
            &coverage,
        ]);
    }
    Ok(sheet)
}
