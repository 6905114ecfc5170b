//! Carries an experiment over to other data, changing as little of it as it can.

use crate::data::summary::Summary;
use crate::experiment::{Experiment, ModelSpec};
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::split::suggest::Room;

/// Moves `current` to the data of `start`. Whatever still is as it `began` was not the user's, and
/// gives way to the new start. A target and features carry over only between generated worlds,
/// whose columns mean the same.
pub fn onto_start(
    current: &Experiment,
    began: Option<&Experiment>,
    start: &Experiment,
) -> Result<Experiment> {
    fn own_or<T: Clone + PartialEq>(own: &T, began: Option<&T>, start: &T) -> T {
        if began == Some(own) { start.clone() } else { own.clone() }
    }
    let mut new = start.clone();
    if current.data.generate.is_some() && start.data.generate.is_some() {
        const PERIODS: &str = "/data/generate/periods";
        let periods = |of: &Experiment| of.to_value().pointer(PERIODS).cloned().unwrap_or_default();
        let kept = own_or(&periods(current), began.map(periods).as_ref(), &periods(start));
        // A panel has no room for as many periods as one series has.
        new = new.edited([(PERIODS, kept)]).unwrap_or(new);
        new.target = own_or(&current.target, began.map(|began| &began.target), &start.target);
        new.features =
            own_or(&current.features, began.map(|began| &began.features), &start.features);
    }
    new.runs = own_or(&current.runs, began.map(|began| &began.runs), &start.runs);
    new.metric = own_or(&current.metric, began.map(|began| &began.metric), &start.metric);
    new.trade = current.trade;
    new.coverage = current.coverage;
    new.study.clone_from(&current.study);
    // This drops a study that the new data cannot have.
    new.changed(|_| ())
}

/// What an experiment was meant to be on some data, and what that data had room for.
#[derive(Clone)]
pub struct Concession {
    pub wanted: Experiment,
    pub got: Experiment,
}

impl Concession {
    /// Gives back to `current` what was given up, wherever the user has not changed it since.
    pub fn undone(&self, current: &Experiment) -> Experiment {
        let Self { wanted, got } = self;
        let mut new = current.clone();
        if (&new.target, &new.features) == (&got.target, &got.features) {
            new.target = wanted.target.clone();
            new.features.clone_from(&wanted.features);
        }
        for run in &mut new.runs {
            let mut pairs = wanted.runs.iter().zip(&got.runs);
            let Some((wanted, got)) = pairs.find(|(own, _)| own.name == run.name) else { continue };
            if run.split == got.split {
                run.split = wanted.split.clone();
            }
            if run.model == got.model {
                run.model = wanted.model.clone();
            }
        }
        new.changed(|_| ()).unwrap_or_else(|_| current.clone())
    }
}

/// Takes the columns of the `file`th file out of `experiment`. A later file's column that only had
/// a longer name to tell it from one of those gets its new name. The summaries are from `before`
/// and `after`.
pub fn without_file(
    experiment: &Experiment,
    file: usize,
    before: &Summary,
    after: &Summary,
) -> Result<Experiment> {
    let new_name = |name: &String| {
        let Some(old) = before.column(name).map(|column| &column.origin) else {
            return Some(name.clone());
        };
        let place = (old.file != file).then(|| old.file - usize::from(old.file > file))?;
        let mut columns = after.columns.iter();
        Some(
            columns
                .find(|new| new.origin.file == place && new.origin.heading == old.heading)?
                .name
                .clone(),
        )
    };
    let fewer =
        experiment.changed(|new| new.features.retain(|own| new_name(&own.column).is_some()))?;
    fewer.changed(|new| {
        for feature in &mut new.features {
            feature.column = new_name(&feature.column).unwrap_or_default();
        }
        new.target.column = new_name(&new.target.column).unwrap_or_default();
        let data = &mut new.data;
        data.join.remove(file - 1);
        data.published_after = data
            .published_after
            .iter()
            .filter_map(|(name, &late)| Some((new_name(name)?, late)))
            .collect();
        data.convert =
            data.convert.iter().filter_map(|(name, &how)| Some((new_name(name)?, how))).collect();
    })
}

/// Gives up the one part of `wanted` that its data `refused`, and takes that of `fallback` if
/// something must stand there. `None` if nothing more can be given up.
pub fn giving_way(
    wanted: &Experiment,
    fallback: &Experiment,
    refused: &Refusal,
) -> Option<Experiment> {
    let mut keys = refused.path.split('/').skip(1);
    let part = keys.next()?;
    let feature = keys.next().and_then(|index| index.parse::<usize>().ok());
    let changed = wanted.changed(|new| match (part, feature) {
        ("study", _) => new.study = None,
        ("features", Some(index)) if index < new.features.len() && new.features.len() > 1 => {
            new.features.remove(index);
        }
        ("target", _) if new.target != fallback.target => new.target = fallback.target.clone(),
        _ => new.features.clone_from(&fallback.features),
    });
    changed.ok().filter(|changed| changed != wanted)
}

/// Makes the session's runs fit its rows. Only a window that is too long is resized, and only a
/// feature that is gone leaves a model's list.
pub fn fitted(session: &Session) -> Experiment {
    let recipe = session.recipe();
    let names: Vec<&str> = recipe.features.iter().map(|feature| feature.name()).collect();
    let room = Room {
        periods: session.prepared.span.len(),
        overlap: recipe.reach.overlap(),
        is_signed_panel: false,
    };
    let mut experiment = Experiment::clone(&session.experiment);
    for run in &mut experiment.runs {
        if run
            .splits(recipe.calendar(), session.prepared.span.clone(), room.overlap, session.seed())
            .is_err()
        {
            run.split = room.fitting(&run.split);
        }
        fit_model(
            &mut run.model,
            Room { periods: run.split.least_training(room.periods), ..room },
            &names,
        );
    }
    experiment
}

fn fit_model(model: &mut ModelSpec, room: Room, features: &[&str]) {
    if let Some(names) = model.features.as_mut().filter(|names| !names.is_empty()) {
        names.retain(|name| features.contains(&name.as_str()));
        model.features.take_if(|names| names.is_empty());
    }
    if let Some(split) = model.parts_mut().split {
        *split = room.fitting(split);
    }
    for member in model.parts_mut().members() {
        fit_model(member, room, features);
    }
}
