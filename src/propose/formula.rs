//! A regression from a formula such as `ret ~ carry + value`, as R reads it.

use crate::data::summary::Summary;
use crate::ensemble::Slot;
use crate::experiment::{Experiment, Family, ModelPath, ModelSpec, compose};
use crate::model::Ols;
use crate::refusal::{Refusal, Result};
use crate::sample::{Feature, Transform};
use crate::words::{listed, quoted};
use itertools::Itertools;

/// The features that a formula names, and the columns that must become features for it.
#[derive(Debug, PartialEq)]
pub struct Formula {
    pub names: Vec<String>,
    pub added: Vec<Feature>,
    pub intercept: bool,
}

impl Formula {
    /// A column stands as it is, once it is published. `.` is every feature, `- x` takes one out,
    /// and `0` or `- 1` drops the intercept. `features` are the experiment's, with patterns
    /// spelled out.
    pub fn parse(
        text: &str,
        experiment: &Experiment,
        features: &[Feature],
        summary: &Summary,
    ) -> Result<Self> {
        let target = &experiment.target.column;
        let Some((left, right)) = text.split_once('~') else {
            return Err(Refusal::new(format!(
                "{} has no “~”. Write it like this: {target} ~ a + b.",
                quoted(text)
            )));
        };
        let left = left.trim().trim_matches('`');
        if !left.is_empty() && left != target {
            let message = format!(
                "The formula forecasts {}, but the target is {}.",
                quoted(left),
                quoted(target)
            );
            return Err(Refusal::new(message));
        }
        let columns = summary.columns.iter().map(|column| column.name.as_str());
        let known = features.iter().map(Feature::name).chain(columns).collect_vec();
        let mut formula = Self { names: Vec::new(), added: Vec::new(), intercept: true };
        for (is_added, term) in terms(right, &known) {
            let names = match term {
                "." => features.iter().map(|feature| feature.name().to_owned()).collect(),
                "0" | "1" if !known.contains(&term) => {
                    formula.intercept = is_added == (term == "1");
                    continue;
                }
                _ => vec![formula.name_of(term, is_added, experiment, features, summary)?],
            };
            formula.names.retain(|name| !names.contains(name));
            formula.names.extend(names.into_iter().filter(|_| is_added));
        }
        formula.added.retain(|feature| formula.names.iter().any(|name| name == feature.name()));
        Ok(formula)
    }

    fn name_of(
        &mut self,
        term: &str,
        is_added: bool,
        experiment: &Experiment,
        features: &[Feature],
        summary: &Summary,
    ) -> Result<String> {
        let named = features.iter().find(|feature| feature.name() == term);
        let Some(column) = summary.column(term).filter(|_| is_added || named.is_none()) else {
            return named.map(|_| term.to_owned()).ok_or_else(|| {
                let names = listed(features.iter().map(Feature::name));
                Refusal::new(format!(
                    "{} is neither a feature nor a column. The features are: {names}.",
                    quoted(term)
                ))
            });
        };
        let mut plain =
            Feature::new(term, Transform::Level, 1, super::least_lag(column, &experiment.data));
        let is_plain = |own: &&Feature| {
            own.column == term
                && own.transform == Transform::Level
                && own.across.is_none()
                && own.lag <= plain.lag
        };
        if let Some(existing) = features.iter().chain(&self.added).find(is_plain) {
            return Ok(existing.name().to_owned());
        }
        if features.iter().any(|feature| feature.name() == plain.name()) {
            plain.name = Some(format!("{term} level"));
        }
        self.added.push(plain.clone());
        Ok(plain.name().to_owned())
    }

    /// Lists this regression in the ensemble at `path`. Every other model keeps its `features`.
    pub fn add_to(self, experiment: &mut Experiment, path: &ModelPath, features: &[Feature]) {
        let [old, new] = [features, &self.added]
            .map(|all| all.iter().map(|feature| feature.name().to_owned()).collect_vec());
        for (index, run) in experiment.runs.iter_mut().enumerate().filter(|_| !new.is_empty()) {
            shield(&mut run.model, (index == path.run).then_some(&path.slots), &old, &new);
        }
        let regression = ModelSpec {
            family: Family::Ols(Ols { intercept: self.intercept }),
            features: Some(self.names),
        };
        if let Some(ensemble) = experiment.model_mut(path) {
            compose::add_listed(ensemble, vec![regression]);
        }
        experiment.features.extend(self.added);
    }
}

/// Each term, and whether it is added. A `known` name may hold a plus or a minus, as `Mkt-RF` does.
fn terms<'a>(text: &'a str, known: &[&str]) -> Vec<(bool, &'a str)> {
    const SIGNS: [char; 3] = ['+', '-', '−'];
    let mut terms = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let is_added = !rest.starts_with(&SIGNS[1..]);
        rest = rest.strip_prefix(SIGNS).unwrap_or(rest).trim_start();
        let ends_term =
            |after: &str| after.trim().is_empty() || after.trim_start().starts_with(SIGNS);
        let name = known
            .iter()
            .filter(|name| rest.strip_prefix(**name).is_some_and(ends_term))
            .map(|name| name.len())
            .max();
        let in_ticks = rest.strip_prefix('`').and_then(|inner| inner.find('`')).map(|end| end + 2);
        let (term, after) =
            rest.split_at(in_ticks.or(name).or(rest.find(SIGNS)).unwrap_or(rest.len()));
        terms.push((is_added, term.trim().trim_matches('`')));
        rest = after.trim_start();
    }
    terms
}

/// Lets the `new` features through to the model that `slots` lead to, and holds all others to the
/// `old` ones.
fn shield(model: &mut ModelSpec, slots: Option<&[Slot]>, old: &[String], new: &[String]) {
    let Some(slots) = slots else {
        if model.family.reads_features() {
            model.features.get_or_insert_with(|| old.to_vec());
        }
        return;
    };
    let visible = model.features.clone().unwrap_or_else(|| old.to_vec());
    if let Some(own) = &mut model.features {
        own.extend_from_slice(new);
    }
    for (slot, child) in model.parts_mut().children().filter(|(slot, _)| *slot != Slot::Combiner) {
        shield(child, slots.strip_prefix(&[slot]), &visible, new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_name_may_hold_a_minus() {
        assert_eq!(
            terms("Mkt-RF + `a b` - x", &["Mkt-RF"]),
            [(true, "Mkt-RF"), (true, "a b"), (false, "x")]
        );
        assert_eq!(terms("Mkt-RF", &[]), [(true, "Mkt"), (false, "RF")]);
    }
}
