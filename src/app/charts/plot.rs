//! What a chart shows, apart from how large it is and where it is drawn.

use super::Axis;
use super::thin::{MOST_POINTS, drawable};
use itertools::Itertools;

pub type Point = [f64; 2];

/// A colour by its role. The values live in the style sheet.
#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Train,
    Test,
    Purge,
    Embargo,
    Leak,
    Validate,
    /// For series that have no role.
    Series(usize),
}

impl Ink {
    pub fn variable(self) -> String {
        let name = match self {
            Self::Text => "text",
            Self::Muted => "muted",
            Self::Grid => "line",
            Self::Train => "train",
            Self::Test => "test",
            Self::Purge | Self::Embargo => "purge",
            Self::Leak => "leak",
            Self::Validate => "validate",
            Self::Series(index) => return format!("--series-{}", index % 6),
        };
        format!("--{name}")
    }
}

impl From<crate::split::Role> for Ink {
    fn from(role: crate::split::Role) -> Self {
        [Self::Train, Self::Purge, Self::Embargo, Self::Test][role as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Line,
    Dots,
    Rings,
    /// From zero, this many units of x wide.
    Bars(f64),
    /// Each two points are a segment's ends.
    Segments,
    /// Each two points are a box's corners.
    Boxes,
    /// The layer's notes, at its points.
    Text(Anchor),
}

/// An infinite coordinate reaches to the edge of the plot. A NaN is a gap.
#[derive(Clone)]
pub struct Layer {
    pub shape: Shape,
    pub ink: Ink,
    pub points: Vec<Point>,
    /// A layer with a name is in the legend.
    pub name: String,
    /// What hovering says of each point, in place of its coordinates.
    pub notes: Vec<String>,
    /// What choosing each point hands to the chart's `on_pick`.
    pub picks: Vec<usize>,
    /// A line's width or a dot's radius.
    pub size: f64,
    pub opacity: f64,
    pub dashed: bool,
    /// How many pixels above its points a text stands.
    pub rise: f64,
    /// Whether a text is left out where it would cover an earlier one.
    pub is_optional: bool,
}

impl Layer {
    fn new(shape: Shape, ink: Ink, size: f64, points: Vec<Point>) -> Self {
        Self {
            shape,
            ink,
            points,
            name: String::new(),
            notes: Vec::new(),
            picks: Vec::new(),
            size,
            opacity: 1.0,
            dashed: false,
            rise: 0.0,
            is_optional: false,
        }
    }

    pub fn line(ink: Ink, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Shape::Line, ink, 1.5, drawable(points))
    }

    /// One of several lines, with a dot on each point while they are few. Each point has what
    /// choosing it picks.
    pub fn series(index: usize, name: &str, points: Vec<(usize, Point)>) -> [Self; 2] {
        let ink = Ink::Series(index);
        let step = points.len().div_ceil(MOST_POINTS / 2).max(1);
        let (picks, points): (Vec<_>, Vec<_>) = points.into_iter().step_by(step).unzip();
        let dots =
            Self::dots(ink, points.iter().copied().filter(|_| points.len() <= 40)).sized(2.5);
        [
            Self { dashed: index % 2 == 1, ..Self::line(ink, points).named(name).picking(picks) },
            dots,
        ]
    }

    pub fn dots(ink: Ink, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Shape::Dots, ink, 3.0, points.into_iter().collect())
    }

    pub fn rings(ink: Ink, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Shape::Rings, ink, 3.5, points.into_iter().collect())
    }

    pub fn bars(ink: Ink, width: f64, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Shape::Bars(width), ink, 1.0, drawable(points))
    }

    pub fn segments(ink: Ink, ends: impl IntoIterator<Item = [Point; 2]>) -> Self {
        Self::new(Shape::Segments, ink, 1.5, ends.into_iter().flatten().collect())
    }

    pub fn boxes(ink: Ink, corners: impl IntoIterator<Item = [Point; 2]>) -> Self {
        Self::new(Shape::Boxes, ink, 1.0, corners.into_iter().flatten().collect())
    }

    pub fn text(ink: Ink, anchor: Anchor, at: Point, text: impl Into<String>) -> Self {
        Self::new(Shape::Text(anchor), ink, 1.0, vec![at]).noted([text.into()])
    }

    pub fn horizontal(ink: Ink, y: f64) -> Self {
        Self::segments(ink, [[[f64::NEG_INFINITY, y], [f64::INFINITY, y]]]).sized(1.0)
    }

    pub fn vertical(ink: Ink, x: f64) -> Self {
        Self::segments(ink, [[[x, f64::NEG_INFINITY], [x, f64::INFINITY]]]).sized(1.0)
    }

    /// Shades each stretch of x from top to bottom.
    pub fn columns(ink: Ink, stretches: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self::boxes(
            ink,
            stretches
                .into_iter()
                .map(|[from, to]| [[from, f64::NEG_INFINITY], [to, f64::INFINITY]]),
        )
        .faded(0.16)
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn noted(self, notes: impl IntoIterator<Item = String>) -> Self {
        Self { notes: notes.into_iter().collect(), ..self }
    }

    pub fn picking(self, picks: impl IntoIterator<Item = usize>) -> Self {
        Self { picks: picks.into_iter().collect(), ..self }
    }

    /// Choosing a point hands over its x, which is a period or a count.
    pub fn picking_x(self) -> Self {
        let picks = self.points.iter().map(|point| point[0] as usize).collect_vec();
        self.picking(picks)
    }

    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub fn raised(self, rise: f64) -> Self {
        Self { rise, ..self }
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Whether its points are values to read, and not decoration.
    pub fn holds_values(&self) -> bool {
        matches!(self.shape, Shape::Line | Shape::Dots | Shape::Rings | Shape::Bars(_))
            && !(self.name.is_empty() && self.notes.is_empty())
    }
}

#[derive(Clone)]
pub struct Plot {
    pub title: String,
    /// Says what the chart shows, to every reader.
    pub summary: String,
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// What the pointer can do here. It is left out on paper.
    pub hint: &'static str,
    /// In pixels, where it has no pane to fill.
    pub height: f64,
    /// The least height at which it can be read.
    pub least_height: f64,
    /// `false` if its marks have labels of their own.
    pub has_legend: bool,
}

impl Plot {
    pub fn new(
        title: impl Into<String>,
        summary: impl Into<String>,
        x: Axis,
        y: Axis,
        layers: Vec<Layer>,
    ) -> Self {
        Self {
            title: title.into(),
            summary: summary.into(),
            x,
            y,
            layers,
            hint: "",
            height: 190.0,
            least_height: 110.0,
            has_legend: true,
        }
    }

    pub fn tall(self, height: f64) -> Self {
        Self { height, ..self }
    }

    pub fn hinting(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// Every readable point, as its layer and its place there.
    pub fn values(&self) -> impl Iterator<Item = (&Layer, usize)> {
        let layers = self.layers.iter().filter(|layer| layer.holds_values());
        layers.flat_map(|layer| {
            layer
                .points
                .iter()
                .positions(|point| point.iter().all(|value| value.is_finite()))
                .map(move |index| (layer, index))
        })
    }

    /// Says what a point stands for. On a hidden axis its place is only where it is drawn.
    pub fn read(&self, layer: &Layer, index: usize) -> String {
        if let Some(note) = layer.notes.get(index) {
            return note.clone();
        }
        let [x, y] = layer.points[index];
        let shown = [(&self.y, y), (&self.x, x)].into_iter().filter(|(axis, _)| !axis.is_hidden());
        format!("{}: {}", layer.name, shown.map(|(axis, value)| axis.spoken(value)).join(" at "))
    }
}
