use super::draw::{Frame, Painter};
use super::lettering::Lettering;
use super::picture::{Drawing, SaveButtons, style_of};
use super::plot::{Ink, Layer, Plot, Point, Shape};
use crate::app::client::work::Job;
use crate::app::host::{self, pointer_in};
use crate::app::memo::{memo, memo_unless};
use crate::app::presentation::Presentation;
use itertools::Itertools;
use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use leptos_use::{
    use_device_pixel_ratio, use_element_size, use_intersection_observer, use_media_query,
};
use plotters::prelude::{DrawingBackend, IntoDrawingArea, RGBColor, SVGBackend};
use plotters_canvas::CanvasBackend;
use std::sync::Arc;
use web_sys::{Element, HtmlCanvasElement, MouseEvent};

const REST_MS: u64 = 90;

fn paint(canvas: &HtmlCanvasElement, plot: &Plot, size: [f64; 2], pixel_ratio: f64) -> Option<()> {
    // Plotters rounds to whole pixels, so finer ones than the screen's keep lines smooth.
    let scale = if pixel_ratio < 1.5 { 2.0 * pixel_ratio } else { pixel_ratio };
    canvas.set_width((size[0] * scale) as u32);
    canvas.set_height((size[1] * scale) as u32);
    paint_on(CanvasBackend::with_canvas_object(canvas.clone())?, canvas, plot, size, scale)
}

/// In the colours and font of `element`.
fn paint_on(
    backend: impl DrawingBackend,
    element: &Element,
    plot: &Plot,
    size: [f64; 2],
    scale: f64,
) -> Option<()> {
    let read = |ink: Ink| {
        let hex = style_of(element, &ink.variable());
        let [_, red, green, blue] = u32::from_str_radix(hex.trim().trim_start_matches('#'), 16)
            .unwrap_or(0x80_8080)
            .to_be_bytes();
        (ink, RGBColor(red, green, blue))
    };
    let inks = plot
        .layers
        .iter()
        .map(|layer| layer.ink)
        .chain([Ink::Muted, Ink::Grid])
        .unique_by(|ink| ink.variable())
        .map(read)
        .collect_vec();
    let colour = |ink: Ink| {
        inks.iter().find(|(known, _)| *known == ink).copied().unwrap_or_else(|| read(ink)).1
    };
    let lettering = Lettering::new(&style_of(element, "font-family"))?;
    Painter {
        area: backend.into_drawing_area(),
        frame: Frame::of(plot, size),
        scale,
        colour: &colour,
        lettering,
        written: Default::default(),
    }
    .paint(plot)
    .ok()
}

fn drawing(element: &Element, plot: &Plot, size: [f64; 2]) -> Option<Drawing> {
    const SCALE: f64 = 4.0;
    let mut svg = String::new();
    paint_on(
        SVGBackend::with_string(&mut svg, size.map(|length| (length * SCALE) as u32).into()),
        element,
        plot,
        size,
        SCALE,
    )?;
    Some(Drawing { svg: format!(r#"<g transform="scale({})">{svg}</g>"#, 1.0 / SCALE), size })
}

#[derive(Clone, PartialEq)]
struct Hovered {
    at: Point,
    text: String,
    pick: Option<usize>,
}

fn nearest(plot: &Plot, size: [f64; 2], event: &MouseEvent) -> Option<Hovered> {
    const REACH: f64 = 40.0;
    let frame = Frame::of(plot, size);
    let pointer = pointer_in(&event_target(event), event);
    let distance = |&(layer, index): &(&Layer, usize)| {
        let [x, y] = frame.place(layer.points[index]);
        // Along a line or among bars, it is the date under the pointer that is meant.
        (x - pointer[0]).hypot(
            (y - pointer[1])
                * if matches!(layer.shape, Shape::Line | Shape::Bars(_)) { 0.1 } else { 1.0 },
        )
    };
    let (layer, index) = plot
        .values()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .filter(|value| distance(value) < REACH)?;
    Some(Hovered {
        at: frame.place(layer.points[index]),
        text: plot.read(layer, index),
        pick: layer.picks.get(index).copied(),
    })
}

/// Whether any of it is on the screen. Measuring would force a layout, so that is done only until
/// it has been observed.
fn in_view(holder: NodeRef<Div>) -> impl Fn() -> bool {
    let observed = StoredValue::new(None);
    use_intersection_observer(holder, move |entries, _| {
        let shown = entries.last().filter(|entry| entry.bounding_client_rect().height() > 0.0);
        observed.set_value(shown.map(|entry| entry.is_intersecting()));
    });
    let measured = move || {
        Some(
            holder.get_untracked()?.get_bounding_client_rect().top()
                < window().inner_height().ok()?.as_f64()?,
        )
    };
    move || observed.get_value().or_else(measured).unwrap_or(true)
}

#[component]
pub fn Chart(
    #[prop(into)] plot: Signal<Option<Plot>>,
    #[prop(into, optional)] on_pick: Option<Callback<usize>>,
    /// Further buttons under it.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let plot = memo_unless(Box::new(move || plot.get().map(Arc::new)), |_, _| false);
    let holder = NodeRef::<Div>::new();
    let canvas = NodeRef::<Canvas>::new();
    let measured = use_element_size(holder);
    let pixel_ratio = use_device_pixel_ratio();
    let dark = use_media_query("(prefers-color-scheme: dark)");
    let presentation = Presentation::get();
    let size = memo(move || [measured.width.get(), measured.height.get()]);
    let width = memo(move || size.get()[0]);
    let hovered = RwSignal::new(None::<Hovered>);
    let listing = RwSignal::new(false);
    let is_in_view = in_view(holder);
    Job::following(move || {
        dark.track();
        hovered.set(None);
        let plot = plot.get()?;
        let canvas = canvas.get()?;
        let size = Some(size.get()).filter(|size| size[0] > 0.0 && size[1] > 0.0)?;
        let pixel_ratio = pixel_ratio.get() * presentation.scale.get();
        let paint = move || paint(&canvas, &plot, size, pixel_ratio).unwrap_or(());
        if is_in_view() {
            paint();
            return None;
        }
        // Charts out of sight wait until a drag rests, and then take a task each.
        Some(async move {
            host::sleep(REST_MS).await;
            paint();
        })
    });
    let under =
        move |event: &MouseEvent| nearest(&*plot.get_untracked()?, size.get_untracked(), event);
    let pick = move |pick: Option<usize>| {
        on_pick.zip(pick).into_iter().for_each(|(on_pick, pick)| on_pick.run(pick))
    };
    let text = move |part: fn(&Plot) -> &String| {
        move || plot.read().as_ref().map(|plot| part(plot).clone())
    };
    let heights = move || {
        plot.get().map(|plot| format!("--height:{}px;--least:{}px", plot.height, plot.least_height))
    };
    let hint = move || plot.get().map(|plot| plot.hint);
    let legend = move || {
        let plot = plot.get().filter(|plot| plot.has_legend)?;
        let key = |layer: &Layer| {
            let name = layer.name.clone();
            view! { <Key ink=layer.ink look=look(layer) opacity=layer.opacity name /> }
        };
        let named = plot
            .layers
            .iter()
            .filter(|layer| !layer.name.is_empty() && !layer.points.is_empty())
            .unique_by(|layer| &layer.name);
        Some(named.take(12).map(key).collect_view())
    };
    let tip = move || {
        let Hovered { at: [x, y], text, .. } = hovered.get()?;
        let side = if x > width.get() / 2.0 {
            format!("right:{}px", width.get() - x + 8.0)
        } else {
            format!("left:{}px", x + 8.0)
        };
        Some(view! {
            <span class="spot" style=format!("left:{x}px;top:{y}px")></span>
            <span class="tip" style=format!("{side};top:{y}px")>
                {text}
            </span>
        })
    };
    let values = move || {
        const MOST: usize = 200;
        let plot = plot.get().filter(|_| listing.get())?;
        let step = plot.values().count().div_ceil(MOST).max(1);
        let row = |(layer, index): (&Layer, usize)| {
            let target = layer.picks.get(index).copied().filter(|_| on_pick.is_some());
            let open = target.map(|_| {
                view! {
                    <td>
                        <button class="link" on:click=move |_| pick(target)>
                            "Choose"
                        </button>
                    </td>
                }
            });
            view! {
                <tr>
                    <td>{plot.read(layer, index)}</td>
                    {open}
                </tr>
            }
        };
        let caption = if step > 1 {
            format!("One in {step} of the chart's values")
        } else {
            "The chart's values".into()
        };
        let rows = plot.values().step_by(step).map(row).collect_view();
        Some(view! {
            <div class="scroll values" tabindex="0">
                <table>
                    <caption>{caption}</caption>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        })
    };
    view! {
        <figure class="chart" hidden=move || plot.read().is_none()>
            <figcaption>
                <h3>{text(|plot| &plot.title)}</h3>
                <p class="note">{text(|plot| &plot.summary)}" "<span class="hint">{hint}</span></p>
            </figcaption>
            <div class="plot" node_ref=holder style=heights>
                <canvas
                    node_ref=canvas
                    role="img"
                    aria-label=text(|plot| &plot.title)
                    class:pickable=move || {
                        on_pick.is_some()
                            && hovered.read().as_ref().is_some_and(|hovered| hovered.pick.is_some())
                    }
                    on:pointermove=move |event| hovered.set(under(&event))
                    on:pointerleave=move |_| hovered.set(None)
                    on:click=move |event| pick(under(&event).and_then(|hovered| hovered.pick))
                ></canvas>
                {tip}
            </div>
            <div class="legend">
                {legend}
                <span class="tools">
                    {children.map(|children| children())}
                    <SaveButtons draw=Callback::new(move |()| drawing(
                        &*canvas.get_untracked()?,
                        &*plot.get_untracked()?,
                        size.get_untracked(),
                    )) />
                    <button
                        class="link quiet"
                        hidden=move || {
                            plot.read().as_ref().is_none_or(|plot| plot.values().next().is_none())
                        }
                        aria-expanded=move || listing.get().to_string()
                        on:click=move |_| listing.set(!listing.get())
                    >
                        "Table"
                    </button>
                </span>
            </div>
            {values}
        </figure>
    }
}

fn look(layer: &Layer) -> &'static str {
    match (layer.shape, layer.ink) {
        (_, Ink::Purge) => "purge",
        (_, Ink::Embargo) => "embargo",
        (Shape::Segments, _) if layer.size > 8.0 => "box",
        (Shape::Line | Shape::Segments, _) if layer.dashed => "dashes",
        (Shape::Line | Shape::Segments, _) => "line",
        (Shape::Dots, _) => "dot",
        (Shape::Rings, _) => "ring",
        _ => "box",
    }
}

/// One entry of a legend.
#[component]
pub fn Key(
    ink: Ink,
    look: &'static str,
    #[prop(default = 1.0)] opacity: f64,
    #[prop(into)] name: String,
) -> impl IntoView {
    view! {
        <span class="key">
            <i
                class=look
                style=format!("--ink:var({});opacity:{}", ink.variable(), opacity.max(0.25))
            ></i>
            {name}
        </span>
    }
}
