use super::Period;
use smallvec::SmallVec;
use std::ops::Range;

/// A set of periods, held as unbroken stretches in order.
///
/// ```
/// use hindsight::time::Periods;
///
/// let test = Periods::from(4..6);
/// let purged = Periods::from(0..10).without(&test.widened(1, 1, 10));
/// assert_eq!(purged.stretches(), [0..3, 7..10]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Periods(SmallVec<[Range<Period>; 2]>);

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
        self.0
            .iter()
            .map(|stretch| stretch.start.saturating_sub(before)..(stretch.end + after).min(end))
            .collect()
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let mut left = Self::default();
        for stretch in &self.0 {
            let first = other.0.partition_point(|cut| cut.end <= stretch.start);
            let mut start = stretch.start;
            for cut in other.0[first..].iter().take_while(|cut| cut.start < stretch.end) {
                left.push(start..cut.start);
                start = cut.end;
            }
            left.push(start..stretch.end);
        }
        left
    }

    #[must_use]
    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    /// Adds a stretch that starts no earlier than the last. It may be empty, touch or overlap.
    fn push(&mut self, stretch: Range<Period>) {
        match self.0.last_mut() {
            _ if stretch.is_empty() => {}
            Some(last) if stretch.start <= last.end => last.end = last.end.max(stretch.end),
            _ => self.0.push(stretch),
        }
    }

    /// The members at `positions`, counting this set's periods as if they were consecutive.
    #[must_use]
    pub fn at(&self, positions: &Self) -> Self {
        let mut chosen = Self::default();
        let mut stretch = 0;
        let mut passed = 0;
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
        chosen
    }
}

impl From<Range<Period>> for Periods {
    fn from(stretch: Range<Period>) -> Self {
        [stretch].into_iter().collect()
    }
}

/// From stretches in the order of their starts.
impl FromIterator<Range<Period>> for Periods {
    fn from_iter<I: IntoIterator<Item = Range<Period>>>(stretches: I) -> Self {
        let mut merged = Self::default();
        stretches.into_iter().for_each(|stretch| merged.push(stretch));
        merged
    }
}

/// From periods in order.
impl FromIterator<Period> for Periods {
    fn from_iter<I: IntoIterator<Item = Period>>(periods: I) -> Self {
        periods.into_iter().map(|period| period..period + 1).collect()
    }
}
