use super::Period;
use std::ops::Range;

/// A set of periods, held as unbroken stretches in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Periods(Vec<Range<Period>>);

impl Periods {
    pub fn stretches(&self) -> &[Range<Period>] {
        &self.0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Period> + '_ {
        self.0.iter().flat_map(Range::clone)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, period: Period) -> bool {
        let next = self.0.partition_point(|stretch| stretch.end <= period);
        self.0.get(next).is_some_and(|stretch| stretch.start <= period)
    }

    /// From the first period to the last.
    pub fn hull(&self) -> Range<Period> {
        self.0.first().zip(self.0.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    /// Each stretch grown by `before` and `after` periods, stopping at `end`.
    #[must_use]
    pub fn widened(&self, before: usize, after: usize, end: Period) -> Self {
        self.0.iter().map(|stretch| stretch.start.saturating_sub(before)..(stretch.end + after).min(end)).collect()
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let cuts = |stretch: &Range<Period>| {
            let first = other.0.partition_point(|cut| cut.end <= stretch.start);
            &other.0[first..other.0.partition_point(|cut| cut.start < stretch.end)]
        };
        let pieces = self.0.iter().flat_map(|stretch| {
            let starts = [stretch.start].into_iter().chain(cuts(stretch).iter().map(|cut| cut.end));
            let ends = cuts(stretch).iter().map(|cut| cut.start).chain([stretch.end]);
            starts.zip(ends).map(|(start, end)| start..end)
        });
        pieces.collect()
    }

    /// The members at `positions`, counting this set's periods as if they were consecutive.
    #[must_use]
    pub fn at(&self, positions: &Self) -> Self {
        let mut chosen = Vec::new();
        let (mut stretch, mut passed) = (0, 0);
        for wanted in &positions.0 {
            while let Some(own) = self.0.get(stretch) {
                let from = wanted.start.saturating_sub(passed);
                chosen.push(own.start + from..own.start + (wanted.end - passed).min(own.len()));
                if wanted.end <= passed + own.len() {
                    break;
                }
                (stretch, passed) = (stretch + 1, passed + own.len());
            }
        }
        chosen.into_iter().collect()
    }
}

impl From<Range<Period>> for Periods {
    fn from(stretch: Range<Period>) -> Self {
        [stretch].into_iter().collect()
    }
}

/// From stretches in the order of their starts. They may be empty, touch or overlap.
impl FromIterator<Range<Period>> for Periods {
    fn from_iter<I: IntoIterator<Item = Range<Period>>>(stretches: I) -> Self {
        let mut merged: Vec<Range<Period>> = Vec::new();
        for stretch in stretches.into_iter().filter(|stretch| !stretch.is_empty()) {
            match merged.last_mut() {
                Some(last) if stretch.start <= last.end => last.end = last.end.max(stretch.end),
                _ => merged.push(stretch),
            }
        }
        Self(merged)
    }
}

/// From periods in order.
impl FromIterator<Period> for Periods {
    fn from_iter<I: IntoIterator<Item = Period>>(periods: I) -> Self {
        periods.into_iter().map(|period| period..period + 1).collect()
    }
}
