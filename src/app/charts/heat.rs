use super::plot::{Ink, Layer, Point};
use itertools::Itertools;

/// Unit squares around their points, darker with strengths from −1 to 1, in one ink for each sign.
pub fn heat(
    cells: Vec<(Point, f64, String)>,
    size: [f64; 2],
    [negative, positive]: [(Ink, &str); 2],
) -> Vec<Layer> {
    const SHADES: f64 = 6.0;
    let shade = |strength: f64| (strength.clamp(-1.0, 1.0) * SHADES).round() as i8;
    let square = |&[x, y]: &Point| {
        [[x - size[0] / 2.0, y - size[1] / 2.0], [x + size[0] / 2.0, y + size[1] / 2.0]]
    };
    let layer = |level: i8| {
        let (ink, name) = if level < 0 { negative } else { positive };
        let own = cells.iter().filter(|cell| shade(cell.1) == level).map(|cell| square(&cell.0));
        if level == 0 {
            Layer::boxes(Ink::Grid, own)
        } else {
            Layer::boxes(ink, own).faded(f64::from(level.abs()) / SHADES).named(name)
        }
    };
    let mut layers = (-6..=6_i8).sorted_by_key(|level| -level.abs()).map(layer).collect_vec();
    let (points, notes): (Vec<_>, Vec<_>) =
        cells.into_iter().map(|(point, _, note)| (point, note)).unzip();
    layers.push(Layer::dots(Ink::Text, points).faded(0.0).noted(notes).picking_x());
    layers
}
