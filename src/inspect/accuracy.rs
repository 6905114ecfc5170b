//! The tests of accuracy between an experiment's runs.

use crate::experiment::{Family, ModelSpec};
use crate::run::Session;
use crate::sample::Forecasts;
use crate::score::accuracy::{Comparison, Draws, Errors, confidence_set};
use itertools::Itertools;

/// What a run is set against where it has no other.
const TRAINING_MEAN: &str = "training mean";

/// Whether `model` can do all that `smaller` can, and more.
fn contains(session: &Session, model: &ModelSpec, smaller: &ModelSpec) -> bool {
    let is_regression = |own: &ModelSpec| {
        matches!(own.family, Family::Ols(_) | Family::Ridge(_) | Family::ElasticNet(_))
    };
    let all =
        || session.recipe().features.iter().map(|feature| feature.name().to_owned()).collect_vec();
    let [own, theirs] = [model, smaller].map(|own| own.features.clone().unwrap_or_else(all));
    match smaller.family {
        Family::Mean(_) => model.family.reads_features(),
        _ => {
            is_regression(model)
                && is_regression(smaller)
                && theirs.len() < own.len()
                && theirs.iter().all(|name| own.contains(name))
        }
    }
}

/// Each run against its training mean, or a quantity's strongest baseline, and against each earlier
/// run. `tested` has their forecasts.
pub fn accuracy_tests(session: &Session, tested: &[&Forecasts]) -> Vec<Comparison> {
    let runs = &session.experiment.runs;
    let horizon = session.scoring().horizon;
    let errors = runs
        .iter()
        .zip(tested)
        .map(|(run, own)| Errors::new(&run.name, own, &own.predicted))
        .collect_vec();
    let mut rows = Vec::new();
    for (index, own) in errors.iter().enumerate() {
        let model = &runs[index].model;
        if session.scoring().is_quantity {
            let who = session.scoring().strongest_baseline(tested[index]);
            let predicted = who.forecasts(tested[index]);
            let baseline = Errors::new(&who.label().to_lowercase(), tested[index], &predicted);
            rows.push(own.diebold_mariano(&baseline, horizon));
        } else if !matches!(model.family, Family::Mean(_))
            && session.experiment.run_named(TRAINING_MEAN).is_err()
        {
            let mean = Errors::new(TRAINING_MEAN, tested[index], &tested[index].baseline);
            rows.push(own.diebold_mariano(&mean, horizon));
            rows.extend(model.family.reads_features().then(|| own.clark_west(&mean, horizon)));
        }
        for (run, other) in runs.iter().zip(&errors).take(index) {
            rows.push(own.diebold_mariano(other, horizon));
            rows.extend(
                contains(session, model, &run.model).then(|| own.clark_west(other, horizon)),
            );
        }
    }
    if horizon == 1 {
        let draws = Draws {
            block: None,
            resamples: Draws::USUAL_RESAMPLES,
            seed: session.seed().named("tests"),
        };
        rows.extend(confidence_set(&errors.iter().collect_vec(), draws));
    }
    rows
}
