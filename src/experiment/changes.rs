//! What an action did beyond what was asked of it.

use super::spec::Experiment;
use crate::format::lower_first;
use crate::words::listed;
use itertools::Itertools;

/// A part of an experiment that an action may be meant to change.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Target,
    Features,
    Runs,
    Study,
}

impl Part {
    pub const ALL: &[Self] = &[Self::Target, Self::Features, Self::Runs, Self::Study];
}

/// Says in a sentence how `new` differs from `old`, apart from its data and the parts that were
/// `asked` for.
pub fn side_effects(old: &Experiment, new: &Experiment, asked: &[Part]) -> Option<String> {
    let mut effects = Vec::new();
    if !asked.contains(&Part::Target) && old.target != new.target {
        effects.push(format!("changed the target to {}", super::describe::target(new)));
    }
    if !asked.contains(&Part::Features) && old.features != new.features {
        let beyond = |own: &Experiment, other: &Experiment| {
            let features = own.features.iter().filter(|feature| !other.features.contains(feature));
            features.map(|feature| feature.name().to_owned()).collect_vec()
        };
        for (verb, names) in [("left out", beyond(old, new)), ("added", beyond(new, old))] {
            if !names.is_empty() {
                effects.push(format!("{verb} {}", listed(names)));
            }
        }
    }
    if !asked.contains(&Part::Runs) {
        effects.extend(of_runs(old, new));
    }
    if let Some(study) = old.study.as_ref().filter(|_| !asked.contains(&Part::Study))
        && new.study.as_ref().is_none_or(|next| next.kind() != study.kind())
    {
        effects.push(format!("ended the study “{}”", lower_first(study.kind().label)));
    }
    let last = effects.pop()?;
    let earlier = if effects.is_empty() { String::new() } else { effects.join(", ") + " and " };
    Some(format!("This also {earlier}{last}."))
}

fn of_runs(old: &Experiment, new: &Experiment) -> Vec<String> {
    let mut changed = Vec::new();
    for run in &old.runs {
        let Some(next) = new.runs.iter().find(|next| next.name == run.name) else {
            changed.push(("removed", &run.name));
            continue;
        };
        if next.split != run.split {
            changed.push(("changed the windows of", &run.name));
        }
        if next.model != run.model {
            changed.push(("changed the model of", &run.name));
        }
    }
    let phrase = |verb: &str| {
        let names =
            changed.iter().filter(|(own, _)| *own == verb).map(|(_, name)| name).collect_vec();
        format!("{verb} {} {}", if names.len() > 1 { "runs" } else { "run" }, listed(names))
    };
    changed.iter().map(|(verb, _)| *verb).unique().map(phrase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::{Study, starts};
    use serde_json::{Value, json};

    #[test]
    fn only_what_was_not_asked_for_is_named() {
        let old =
            Experiment { study: Some(Study::Worlds(Default::default())), ..starts::opening() };
        let changes = [
            ("/features/3", Value::Null),
            ("/runs/0/split/train", json!(50)),
            ("/study", Value::Null),
        ];
        let new = old.edited(changes).unwrap();
        assert_eq!(
            side_effects(&old, &new, &[]).unwrap(),
            "This also left out ret sum 250, changed the windows of run A and ended the study \
             “many worlds”."
        );
        assert_eq!(side_effects(&old, &new, &[Part::Features, Part::Runs, Part::Study]), None);
    }
}
