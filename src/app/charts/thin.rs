//! Far more points than pixels, cut down to those that show.

use super::plot::Point;
use itertools::Itertools;

/// More than any screen has pixel columns.
pub const MOST_POINTS: usize = 4000;

/// The lowest and highest of each run of neighbours, which draws the same picture as all `count` of
/// them.
pub fn thinned(points: impl Iterator<Item = Point>, count: usize, most: usize) -> Vec<Point> {
    let run = (2 * count).div_ceil(most.max(2));
    if run <= 2 {
        return points.collect();
    }
    let mut runs = vec![[[f64::NAN; 2]; 2]; count.div_ceil(run)];
    let mut index = 0;
    let mut left = run;
    for point in points {
        stretch(&mut runs[index], point);
        (index, left) = if left == 1 { (index + 1, run) } else { (index, left - 1) };
    }
    in_order(runs)
}

/// Widens the lowest and highest points so far to hold `point`.
pub fn stretch([low, high]: &mut [Point; 2], point: Point) {
    if low[1].is_nan() || point[1] < low[1] {
        *low = point;
    }
    if high[1].is_nan() || point[1] > high[1] {
        *high = point;
    }
}

pub fn in_order(extremes: Vec<[Point; 2]>) -> Vec<Point> {
    extremes
        .into_iter()
        .flat_map(|[low, high]| if low[0] <= high[0] { [low, high] } else { [high, low] })
        .collect()
}

pub fn drawable(points: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let all = points.into_iter().collect_vec();
    thinned(all.iter().copied(), all.len(), MOST_POINTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_lone_spike_and_the_order() {
        let points = (0..1000).map(|x| [f64::from(x), if x == 617 { 9.0 } else { 0.0 }]);
        let kept = thinned(points, 1000, 50);
        assert!(kept.len() <= 50 && kept.contains(&[617.0, 9.0]));
        assert!(kept.is_sorted_by(|a, b| a[0] <= b[0]));
    }
}
