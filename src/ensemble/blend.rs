use crate::model::{Line, Model};
use crate::sample::Rows;
use std::collections::BTreeMap;

/// The plain average of its members.
pub struct Blend(pub Vec<Box<dyn Model>>);

impl Model for Blend {
    fn forecast(&self, rows: &Rows) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for member in &self.0 {
            sums.iter_mut().zip(member.forecast(rows)).for_each(|(sum, forecast)| *sum += forecast);
        }
        sums.into_iter().map(|sum| sum / self.0.len() as f64).collect()
    }

    /// An average of lines is a line. A member that dropped a column has a slope of 0 on it.
    fn line(&self) -> Option<Line> {
        let share = 1.0 / self.0.len() as f64;
        let (mut intercept, mut slopes) = (0.0, BTreeMap::<usize, Option<f64>>::new());
        for member in &self.0 {
            let line = member.line()?;
            intercept += share * line.intercept;
            for (column, slope) in line.slopes {
                let total = slopes.entry(column).or_default();
                *total = slope.map(|slope| total.unwrap_or(0.0) + share * slope).or(*total);
            }
        }
        Some(Line { intercept, slopes: slopes.into_iter().collect() })
    }

    fn converged(&self) -> Option<bool> {
        self.0.iter().filter_map(|member| member.converged()).min()
    }
}
