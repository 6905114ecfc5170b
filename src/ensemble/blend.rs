use crate::model::{Context, Learner, Line, Lineup, Model};
use crate::refusal::Result;
use crate::sample::{FeatureRows, Train};
use std::collections::BTreeMap;
use std::ops::Range;

/// The plain average of its members.
///
/// Forecasts are added up in fixed groups. Workers can each take a group, and the total is the same
/// to the last bit.
pub struct Blend {
    members: Vec<Box<dyn Model>>,
    group: usize,
    divisor: f64,
}

impl Blend {
    pub fn group_size(members: usize) -> usize {
        members.div_ceil(32)
    }

    /// `learner` is one that has a lineup.
    pub fn fit(learner: &dyn Learner, train: &Train, context: Context) -> Result<Box<dyn Model>> {
        let lineup = learner.lineup(train, context)?.expect("every average has a lineup");
        Ok(Box::new(Self {
            divisor: lineup.count as f64,
            ..Self::sum_of(&lineup, 0..lineup.count)?
        }))
    }

    /// Forecasts the sum of some members, and not their mean.
    pub fn sum_of(lineup: &Lineup, members: Range<usize>) -> Result<Self> {
        let members = members.map(|index| (lineup.member)(index).fit()).collect::<Result<_>>()?;
        Ok(Self { members, group: Self::group_size(lineup.count), divisor: 1.0 })
    }
}

fn total(parts: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    let add = |mut sums: Vec<f64>, more: Vec<f64>| {
        sums.iter_mut().zip(more).for_each(|(sum, forecast)| *sum += forecast);
        sums
    };
    parts.reduce(add).unwrap_or_default()
}

impl Model for Blend {
    fn forecast(&self, rows: &FeatureRows) -> Vec<f64> {
        let groups = self
            .members
            .chunks(self.group)
            .map(|group| total(group.iter().map(|member| member.forecast(rows))));
        total(groups).into_iter().map(|sum| sum / self.divisor).collect()
    }

    /// An average of lines is a line. A member that dropped a column has a slope of 0 on it.
    fn line(&self) -> Option<Line> {
        let (mut intercept, mut slopes) = (0.0, BTreeMap::<usize, Option<f64>>::new());
        for member in &self.members {
            let line = member.line()?;
            intercept += line.intercept / self.divisor;
            for (column, slope) in line.slopes {
                let total = slopes.entry(column).or_default();
                *total = slope.map(|slope| total.unwrap_or(0.0) + slope / self.divisor).or(*total);
            }
        }
        Some(Line { intercept, slopes: slopes.into_iter().collect() })
    }

    fn converged(&self) -> Option<bool> {
        self.members.iter().filter_map(|member| member.converged()).min()
    }

    fn members(&self) -> &[Box<dyn Model>] {
        &self.members
    }
}
