//! The lab's views by name, for lessons, slides, the report and embedding.

use crate::ensemble::Structure;
use crate::experiment::{Experiment, Family, Run, Study};
use crate::sample::Form;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    Headline,
    Timeline,
    Inspector,
    Claims,
    Forecasts,
    Profit,
    Hits,
    Horizons,
    Intervals,
    CumulativeGain,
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
    // These four show an audit, which only a lesson can set beside an experiment.
    Tries,
    BestByLuck,
    Halves,
    Checks,
    // The rest are single charts or tables out of those above. See [`View::whole`].
    ScoreTable,
    Paths,
    PathAhead,
    HorizonErrors,
    Slopes,
    MemberBlocks,
    MemberDraws,
    Blocks,
    Histogram,
    Autocorrelation,
    Schemes,
    Votes,
    Seen,
    Fan,
    MemberCount,
    Weights,
    Gain,
    Residuals,
    RoundErrors,
    Winners,
    ValidationScores,
}

/// What the chart of claims can show beside them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Truth,
    Luck,
    Interval,
    Baselines,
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

    pub fn is_of_audit(self) -> bool {
        matches!(self, Self::Tries | Self::BestByLuck | Self::Halves | Self::Checks)
    }

    /// The view that it is a part of, or else itself.
    #[must_use]
    pub fn whole(self) -> Self {
        use View::*;
        match self {
            ScoreTable | Paths => Scores,
            PathAhead | HorizonErrors => Horizons,
            Slopes => Coefficients,
            MemberBlocks | MemberDraws => Resamples,
            Blocks | Histogram | Autocorrelation | Schemes => Bootstrap,
            Votes | Seen | Fan | MemberCount => Members,
            Weights | Gain => MemberErrors,
            Residuals | RoundErrors => Rounds,
            Winners | ValidationScores => Choices,
            whole => whole,
        }
    }

    /// Whether it has anything to show of `run`.
    pub fn suits(self, experiment: &Experiment, run: &Run) -> bool {
        let family = run.model.outermost();
        match (self, self.whole()) {
            (Self::Votes | Self::Seen, _) => {
                matches!(family, Family::Bagging(_) | Family::FoldEnsemble(_))
            }
            (_, Self::Horizons) => {
                experiment.target.is_quantity() && experiment.target.form != Form::AsIs
            }
            (Self::Intervals, _) => experiment.coverage().is_some(),
            (Self::Paths, _) => matches!(run.split, crate::split::Splitter::Combinatorial(_)),
            (Self::Weights, _) => {
                matches!(family, Family::Stack(stack) if stack.combiner.is_none())
            }
            (_, Self::Resamples) => run.model.any_bagging().is_some(),
            (_, Self::Bootstrap) => matches!(experiment.study, Some(Study::Bootstrap(_))),
            (_, Self::BiasVariance) => matches!(experiment.study, Some(Study::BiasVariance(_))),
            (_, whole @ (Self::Members | Self::MemberErrors | Self::Rounds)) => {
                Self::of_ensemble(family) == Some(whole)
            }
            (_, Self::Choices | Self::Method) => run.model.select().is_some(),
            _ => true,
        }
    }

    /// The slides that tell the story of `run`, in order. Each has one chart or table.
    pub fn slides(experiment: &Experiment, run: &Run) -> Vec<Slide> {
        SLIDES.iter().filter(|slide| slide.view.suits(experiment, run)).copied().collect()
    }

    /// The same story in whole views, for a report.
    pub fn tour(experiment: &Experiment, run: &Run) -> Vec<Self> {
        let mut views: Vec<_> =
            Self::slides(experiment, run).iter().map(|slide| slide.view.whole()).collect();
        views.dedup();
        views
    }
}

/// A view with the words that stand beside it.
#[derive(Clone, Copy, PartialEq)]
pub struct Slide {
    pub view: View,
    pub title: &'static str,
    pub text: &'static str,
}

const fn slide(view: View, title: &'static str, text: &'static str) -> Slide {
    Slide { view, title, text }
}

const SLIDES: &[Slide] = &[
    slide(
        View::Timeline,
        "Who sees what",
        "Each bar is one split. A model learns from the blue dates, and is scored on the orange \
         ones.",
    ),
    slide(
        View::Inspector,
        "Do the labels overlap?",
        "Where a training label covers the same days as a test label, the model has seen part of \
         the answer.",
    ),
    slide(
        View::Claims,
        "What the backtest claims",
        "A claim inside the grey band is one that a model with no skill could easily have made.",
    ),
    slide(
        View::Forecasts,
        "Forecast and outcome",
        "A model with skill would move with the outcomes.",
    ),
    slide(View::Profit, "As a trade", "The profit from betting on each forecast, added up."),
    slide(
        View::PathAhead,
        "The path ahead",
        "From one date, each step is forecast without seeing the one before.",
    ),
    slide(
        View::HorizonErrors,
        "Further ahead",
        "The further a forecast looks, the more it misses by.",
    ),
    slide(
        View::Intervals,
        "Did the intervals hold?",
        "An interval claims to hold a share of the outcomes. That claim can be counted.",
    ),
    slide(
        View::MemberBlocks,
        "One resample",
        "Each block is lifted out of the training window, and laid after the one before.",
    ),
    slide(
        View::MemberDraws,
        "Every member's draw",
        "Each member misses other dates. Those are its out-of-bag rows.",
    ),
    slide(
        View::Blocks,
        "One resample",
        "Each block is lifted out of the series, and laid after the one before.",
    ),
    slide(
        View::Histogram,
        "Many resamples",
        "How much the statistic varies between resamples says how sure it is.",
    ),
    slide(
        View::Schemes,
        "Four ways to resample",
        "A scheme that loses the series' memory gives too narrow an interval.",
    ),
    slide(View::Fan, "The members", "The ensemble forecasts the average of its members."),
    slide(
        View::Votes,
        "Who may vote",
        "A member that trained on a row, or next to it, cannot test it fairly.",
    ),
    slide(
        View::Weights,
        "The stack's weights",
        "How far the stack trusts each model, from split to split.",
    ),
    slide(
        View::Gain,
        "What they gain together",
        "Models can only correct each other where their errors differ.",
    ),
    slide(
        View::Residuals,
        "One round of boosting",
        "Each round fits what the rounds before it left.",
    ),
    slide(
        View::RoundErrors,
        "When to stop",
        "The error on unseen rows says when more rounds only learn noise.",
    ),
    slide(
        View::BiasVariance,
        "Bias and variance",
        "No model can remove the noise. Averaging removes variance.",
    ),
    slide(
        View::Winners,
        "The choice at each date",
        "At each date the candidate that has validated best is used.",
    ),
    slide(
        View::Method,
        "The method and its candidates",
        "Only the first row could have been had at the time.",
    ),
    slide(
        View::ScoreTable,
        "All the scores",
        "Each stands beside its interval, and beside what luck gives.",
    ),
];
