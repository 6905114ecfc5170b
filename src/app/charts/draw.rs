//! A plot on a plotters backend.

use super::axis::Extent;
use super::lettering::{Fitted, Lettering};
use super::plot::{Anchor, Ink, Layer, Plot, Point, Shape};
use super::{LEFT, RIGHT};
use itertools::Itertools;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::cell::RefCell;

const ROW_SPACING: f64 = 34.0;

/// Where a plot's values fall, in CSS pixels.
#[derive(Clone, Copy)]
pub struct Frame {
    x: Extent,
    y: Extent,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Frame {
    pub fn of(plot: &Plot, [width, height]: [f64; 2]) -> Self {
        let reach = |layer: &Layer, axis: usize| match layer.shape {
            Shape::Bars(width) => layer
                .points
                .iter()
                .flat_map(|point| {
                    if axis == 0 {
                        [point[0] - width / 2.0, point[0] + width / 2.0]
                    } else {
                        [0.0, point[1]]
                    }
                })
                .collect_vec(),
            _ => layer
                .points
                .iter()
                .filter(|point| !point[1 - axis].is_nan())
                .map(|point| point[axis])
                .collect(),
        };
        let values = |axis| plot.layers.iter().flat_map(move |layer| reach(layer, axis));
        let y = plot.y.extent(values(1));
        let top = 8.0;
        let below = if plot.x.label.is_empty() { 22.0 } else { 38.0 };
        let bottom = height - if plot.x.is_hidden() { 4.0 } else { below };
        let letters = plot
            .y
            .ticks(y, bottom - top, ROW_SPACING)
            .iter()
            .map(|(_, label)| label.chars().count())
            .max();
        let labels =
            7.7 * letters.unwrap_or(0) as f64 + if plot.y.label.is_empty() { 8.0 } else { 21.0 };
        let left = if plot.y.is_hidden() { 4.0 } else { labels.max(LEFT) };
        Self { x: plot.x.extent(values(0)), y, left, right: width - RIGHT, top, bottom }
    }

    pub fn place(&self, [x, y]: Point) -> Point {
        let share = |extent: Extent, value| extent.share(extent.clamp(value));
        [
            self.left + share(self.x, x) * (self.right - self.left),
            self.bottom - share(self.y, y) * (self.bottom - self.top),
        ]
    }
}

pub struct Painter<'a, B: DrawingBackend> {
    pub area: DrawingArea<B, Shift>,
    pub frame: Frame,
    /// Backend pixels to one CSS pixel.
    pub scale: f64,
    pub colour: &'a dyn Fn(Ink) -> RGBColor,
    pub lettering: Lettering,
    /// The two ends and the height of each label so far.
    pub written: RefCell<Vec<[f64; 3]>>,
}

type Painted<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl<B: DrawingBackend> Painter<'_, B> {
    fn pixel(&self, [x, y]: Point) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    fn stroke(&self, ink: Ink, opacity: f64, width: f64) -> ShapeStyle {
        (self.colour)(ink).mix(opacity).stroke_width((width * self.scale).round() as u32)
    }

    fn path(
        &self,
        points: impl Iterator<Item = Point>,
        style: ShapeStyle,
        dashed: bool,
    ) -> Painted<B> {
        let pixels = points.map(|point| self.pixel(point)).collect_vec();
        let dash = (4.0 * self.scale) as i32;
        if dashed {
            self.area.draw(&DashedPathElement::new(pixels, dash, dash * 3 / 4, style))
        } else {
            self.area.draw(&PathElement::new(pixels, style))
        }
    }

    fn text(&self, text: &str, at: Point, ink: Ink, anchor: Anchor, turned: bool) -> Painted<B> {
        let room =
            if turned { self.frame.top + self.frame.bottom } else { self.frame.right + RIGHT };
        let Fitted { text, size, width } = self.lettering.fit(text, room);
        let width = if turned { 0.0 } else { width };
        let (position, before) = match anchor {
            Anchor::Start => (HPos::Left, 0.0),
            Anchor::Middle => (HPos::Center, width / 2.0),
            Anchor::End => (HPos::Right, width),
        };
        let x = at[0]
            .min(self.frame.right + RIGHT - width + before)
            .max(if anchor == Anchor::End { 0.0 } else { before });
        let font = FontDesc::new(
            self.lettering.family.as_str().into(),
            size * self.scale,
            FontStyle::Normal,
        );
        let font = if turned { font.transform(FontTransform::Rotate270) } else { font };
        // An SVG would drop the spaces that set a label off from its mark.
        self.area.draw_text(
            &text.replace(' ', "\u{a0}"),
            &font.color(&(self.colour)(ink)).pos(Pos::new(position, VPos::Center)),
            self.pixel([x, at[1]]),
        )
    }

    pub fn paint(&self, plot: &Plot) -> Painted<B> {
        let Frame { x, y, left, right, top, bottom } = self.frame;
        let grid = self.stroke(Ink::Grid, 1.0, 1.0);
        for (value, label) in plot.y.ticks(y, bottom - top, ROW_SPACING) {
            let height = self.frame.place([0.0, value])[1];
            self.path([[left, height], [right, height]].into_iter(), grid, false)?;
            self.text(&label, [left - 6.0, height], Ink::Muted, Anchor::End, false)?;
        }
        for (value, label) in plot.x.ticks(x, right - left, 70.0) {
            let across = self.frame.place([value, 0.0])[0];
            self.path(
                [[across, bottom], [across, bottom + 4.0]].into_iter(),
                self.stroke(Ink::Muted, 0.6, 1.0),
                false,
            )?;
            self.text(&label, [across, bottom + 13.0], Ink::Muted, Anchor::Middle, false)?;
        }
        self.text(
            &plot.x.label,
            [left.midpoint(right), bottom + 30.0],
            Ink::Muted,
            Anchor::Middle,
            false,
        )?;
        self.text(&plot.y.label, [7.0, top.midpoint(bottom)], Ink::Muted, Anchor::Middle, true)?;
        plot.layers.iter().try_for_each(|layer| self.layer(layer))
    }

    fn layer(&self, layer: &Layer) -> Painted<B> {
        let style = self.stroke(layer.ink, layer.opacity, layer.size);
        let is_present = |point: &Point| !point[0].is_nan() && !point[1].is_nan();
        let place = |point: &Point| self.frame.place(*point);
        let mut points = layer.points.iter().filter(|point| is_present(point));
        let mut pairs = layer.points.chunks_exact(2).filter(|pair| pair.iter().all(is_present));
        let radius = (layer.size * self.scale).round() as i32;
        match layer.shape {
            Shape::Line => {
                layer.points.split(|point| !is_present(point)).try_for_each(|run| match run {
                    [alone] => self.area.draw(&Circle::new(
                        self.pixel(place(alone)),
                        radius,
                        style.filled(),
                    )),
                    _ => self.path(run.iter().map(place), style, layer.dashed),
                })
            }
            Shape::Dots => points.try_for_each(|point| {
                self.area.draw(&Circle::new(self.pixel(place(point)), radius, style.filled()))
            }),
            Shape::Rings => {
                let outline = self.stroke(layer.ink, layer.opacity, (layer.size / 3.0).max(1.0));
                points.try_for_each(|point| {
                    self.area.draw(&Circle::new(self.pixel(place(point)), radius, outline))
                })
            }
            Shape::Bars(width) => points.try_for_each(|&[x, y]| {
                self.fill(place(&[x - width / 2.0, 0.0]), place(&[x + width / 2.0, y]), layer)
            }),
            Shape::Segments => {
                pairs.try_for_each(|ends| self.path(ends.iter().map(place), style, layer.dashed))
            }
            Shape::Boxes => pairs
                .try_for_each(|corners| self.fill(place(&corners[0]), place(&corners[1]), layer)),
            Shape::Text(anchor) => points
                .zip(&layer.notes)
                .try_for_each(|(point, text)| self.label(text, place(point), layer, anchor)),
        }
    }

    /// Writes a layer's text, unless it is optional and its place is taken.
    fn label(&self, text: &str, [x, y]: Point, layer: &Layer, anchor: Anchor) -> Painted<B> {
        const LINE: f64 = 12.0;
        let y = (y - layer.rise).max(LINE / 2.0);
        let width = self.lettering.fit(text, self.frame.right + RIGHT).width;
        let before = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => width / 2.0,
            Anchor::End => width,
        };
        let left = (x - before).min(self.frame.right + RIGHT - width).max(0.0);
        let covers = |&[from, to, line]: &[f64; 3]| {
            from < left + width && left < to && (line - y).abs() < LINE
        };
        if layer.is_optional && self.written.borrow().iter().any(covers) {
            return Ok(());
        }
        self.written.borrow_mut().push([left, left + width, y]);
        self.text(text, [left, y], layer.ink, Anchor::Start, false)
    }

    /// A purge is hatched and an embargo dotted, as everywhere.
    fn fill(&self, a: Point, b: Point, layer: &Layer) -> Painted<B> {
        const PITCH: usize = 6;
        let left = a[0].min(b[0]);
        let top = a[1].min(b[1]);
        let bottom = a[1].max(b[1]);
        let right = a[0].max(b[0]).max(left + 0.5);
        let style = self.stroke(layer.ink, layer.opacity, 1.5);
        let steps = |from: f64, to: f64| {
            (0..(to - from).max(0.0) as usize)
                .step_by(PITCH)
                .map(move |step| from + step as f64 + 2.0)
        };
        match layer.ink {
            Ink::Purge => steps(left, right + bottom - top).try_for_each(|start| {
                let end = start - (bottom - top);
                self.path(
                    [
                        [start.min(right), top + (start - right).max(0.0)],
                        [end.max(left), bottom - (left - end).max(0.0)],
                    ]
                    .into_iter(),
                    style,
                    false,
                )
            }),
            Ink::Embargo => steps(left, right)
                .flat_map(|x| steps(top, bottom).map(move |y| [x, y]))
                .try_for_each(|dot| {
                    self.area.draw(&Circle::new(self.pixel(dot), self.scale as i32, style.filled()))
                }),
            _ => self.area.draw(&Rectangle::new(
                [self.pixel([left, top]), self.pixel([right, bottom])],
                style.filled(),
            )),
        }
    }
}
