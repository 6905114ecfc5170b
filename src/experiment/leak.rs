//! The wrong things that a run can do on purpose, and the marks that they earn it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leak {
    ScreenOnAll,
    ScaleOnAll,
    CentredMean,
    PurgeOneSide,
    RevisedData,
    SelectOnTest,
    StackInSample,
}

impl Leak {
    pub const ALL: [Self; 7] = [
        Self::ScreenOnAll,
        Self::ScaleOnAll,
        Self::CentredMean,
        Self::PurgeOneSide,
        Self::RevisedData,
        Self::SelectOnTest,
        Self::StackInSample,
    ];

    pub fn label(self) -> &'static str {
        self.words().0
    }

    pub fn help(self) -> &'static str {
        self.words().1
    }

    /// What an experiment must have for this leak to change anything.
    pub fn needs(self) -> &'static str {
        match self {
            Self::ScreenOnAll => {
                "It takes a model with feature screening, and more features than it keeps."
            }
            Self::ScaleOnAll => {
                "It takes a model that depends on scale, such as ridge or nearest neighbours."
            }
            Self::CentredMean => "It takes a feature that is a mean, sum or gap over a window.",
            Self::PurgeOneSide => {
                "It takes a k-fold or combinatorial split, and labels that overlap."
            }
            Self::SelectOnTest => {
                "It takes a model that chooses among candidates, and a test that changes the \
                 winner."
            }
            Self::StackInSample => "It takes a stack.",
            Self::RevisedData => "It takes data with vintages, and a split that walks forward.",
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ScreenOnAll => {
                ("Screen on all rows", "Features are chosen with the test rows in view.")
            }
            Self::ScaleOnAll => {
                ("Scale on all rows", "Features are standardised with the test rows in view.")
            }
            Self::CentredMean => (
                "Centred windows",
                "Rolling means and sums are centred, so half of each window lies in the future.",
            ),
            Self::PurgeOneSide => {
                ("Purge one side only", "The training rows just after a test block are kept.")
            }
            Self::SelectOnTest => {
                ("Select on the test", "The period that is tested also helps to choose the model.")
            }
            Self::StackInSample => (
                "Stack in sample",
                "A stack weighs its models by how well they fit the rows that they trained on.",
            ),
            Self::RevisedData => {
                ("Revised data", "Today's figures stand in for those that were known at the time.")
            }
        }
    }
}
