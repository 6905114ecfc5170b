use crate::ensemble::Structure;
use crate::experiment::{Experiment, Family, Run, Study};
use serde::Deserialize;

/// The lab's views, by the names that lessons use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    Headline,
    Timeline,
    Inspector,
    Claims,
    Forecasts,
    Profit,
    Hits,
    Scores,
    Coefficients,
    Resamples,
    Bootstrap,
    Members,
    Losses,
    #[serde(rename = "company")]
    MemberErrors,
    Rounds,
    BiasVariance,
    TimeMachine,
    Revisions,
    Choices,
    Method,
    Hindsight,
    Nested,
}

impl View {
    /// The one that takes this kind of ensemble apart.
    pub fn of_ensemble(family: &Family) -> Option<Self> {
        Some(match family.structure()? {
            Structure::Copies => Self::Members,
            Structure::Listed => Self::MemberErrors,
            Structure::Rounds => Self::Rounds,
        })
    }

    /// Whether it has anything to show of `run`.
    pub fn suits(self, experiment: &Experiment, run: &Run) -> bool {
        match self {
            Self::Resamples => run.model.any_bagging().is_some(),
            Self::Bootstrap => matches!(experiment.study, Some(Study::Bootstrap(_))),
            Self::BiasVariance => matches!(experiment.study, Some(Study::BiasVariance(_))),
            Self::Members | Self::MemberErrors | Self::Rounds => {
                Self::of_ensemble(run.model.outermost()) == Some(self)
            }
            Self::Choices | Self::Method => run.model.select().is_some(),
            _ => true,
        }
    }

    /// Those that tell the story of `run`, in order, for a presentation or a report.
    pub fn tour(experiment: &Experiment, run: &Run) -> Vec<Self> {
        use View::*;
        let all = [
            Timeline,
            Inspector,
            Claims,
            Forecasts,
            Profit,
            Resamples,
            Bootstrap,
            Members,
            MemberErrors,
            Rounds,
            BiasVariance,
            Choices,
            Method,
            Scores,
        ];
        all.into_iter().filter(|view| view.suits(experiment, run)).collect()
    }
}
