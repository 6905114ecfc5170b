//! Saving a chart as a picture that stands on its own, with its title, marks and legend.

use super::Ink;
use crate::app::host::{self, busy};
use crate::app::result_view;
use crate::words::escaped;
use itertools::Itertools;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, Element, HtmlCanvasElement, HtmlImageElement,
};

/// What goes after the title of every saved picture: the leaks of the run that it shows.
#[derive(Clone, Copy)]
pub struct Stamp(pub Signal<String>);

pub struct Drawing {
    pub svg: String,
    pub size: [f64; 2],
}

pub(super) fn style_of(element: &Element, property: &str) -> String {
    let style = window().get_computed_style(element).ok().flatten();
    style.and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
}

fn all(root: &Element, selector: &str) -> Vec<Element> {
    let nodes = root.query_selector_all(selector).into_iter();
    nodes
        .flat_map(|nodes| {
            (0..nodes.length()).filter_map(move |index| nodes.get(index)?.dyn_into().ok())
        })
        .collect()
}

impl Drawing {
    /// A copy of an SVG element that no longer needs the page's style sheet.
    pub fn of_element(svg: &Element) -> Option<Self> {
        const LOOKS: &str = "fill stroke stroke-width stroke-dasharray stroke-linejoin opacity \
                             font-size font-weight text-anchor dominant-baseline paint-order";
        let copy: Element = svg.clone_node_with_deep(true).ok()?.unchecked_into();
        for (original, twin) in all(svg, "*").iter().zip(all(&copy, "*")) {
            twin.remove_attribute("style").ok()?;
            LOOKS
                .split(' ')
                .try_for_each(|look| twin.set_attribute(look, &style_of(original, look)))
                .ok()?;
        }
        let size = [svg.client_width(), svg.client_height()].map(f64::from);
        Some(Self {
            svg: web_sys::XmlSerializer::new().ok()?.serialize_to_string(&copy).ok()?,
            size,
        })
    }

    /// Under `title`, and over the keys that `figure` shows.
    fn framed(self, title: &str, figure: &Element) -> Self {
        const MARGIN: f64 = 16.0;
        let colour = |ink: Ink| style_of(figure, &ink.variable());
        let letters = |text: &str| text.chars().count() as f64;
        let width = self.size[0].max(8.0 * letters(title));
        let mut x = 0.0;
        let mut y = self.size[1] + 48.0;
        let key = |key: &Element| {
            let name = key.text_content()?;
            let mark = key.first_element_child()?;
            let length = 32.0 + 6.6 * letters(&name);
            (x, y) = if x + length > width { (length, y + 18.0) } else { (x + length, y) };
            let ink = style_of(&mark, "--ink");
            let opacity = style_of(&mark, "opacity");
            let shape = match mark.class_name().as_str() {
                "dot" => r#"<circle cx="7" cy="-4" r="5""#,
                "ring" => r#"<circle cx="7" cy="-4" r="4" fill="none" stroke-width="1.5""#,
                "line" => r#"<path d="M0 -4h14" stroke-width="3""#,
                "dashes" => r#"<path d="M0 -4h14" stroke-width="3" stroke-dasharray="4 2""#,
                _ => r#"<path d="M0 -9h14v10h-14z""#,
            };
            Some(format!(
                r#"<g transform="translate({} {y})"><g fill="{ink}" stroke="{ink}" opacity="{opacity}">{shape}/></g><text x="19">{}</text></g>"#,
                x - length,
                escaped(&name)
            ))
        };
        let legend = all(figure, ".key").iter().filter_map(key).join("");
        let size @ [width, height] = [width + 2.0 * MARGIN, y + MARGIN];
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="Inter, sans-serif" font-size="12">
<rect width="100%" height="100%" fill="{}"/><g transform="translate({MARGIN} 0)" fill="{}">
<text y="24" font-size="14" font-weight="bold">{}</text><g transform="translate(0 34)">{}</g>{legend}</g></svg>"#,
            style_of(figure, "--card"),
            colour(Ink::Text),
            escaped(title),
            self.svg
        );
        // XML has no way to write these.
        Self {
            svg: svg.replace(
                |letter: char| letter.is_control() || ('\u{fffe}'..='\u{ffff}').contains(&letter),
                " ",
            ),
            size,
        }
    }

    fn blob(&self) -> Result<Blob, JsValue> {
        let kind = BlobPropertyBag::new();
        kind.set_type("image/svg+xml");
        Blob::new_with_str_sequence_and_options(
            &js_sys::Array::of1(&self.svg.as_str().into()),
            &kind,
        )
    }

    async fn png(&self) -> Result<Blob, JsValue> {
        const SHARPNESS: f64 = 2.0;
        let image = HtmlImageElement::new()?;
        let url = web_sys::Url::create_object_url_with_blob(&self.blob()?)?;
        image.set_src(&url);
        JsFuture::from(image.decode()).await?;
        let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
        let [width, height] = self.size.map(|length| length * SHARPNESS);
        canvas.set_width(width as u32);
        canvas.set_height(height as u32);
        let brush: CanvasRenderingContext2d =
            canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
        brush.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
        web_sys::Url::revoke_object_url(&url)?;
        Ok(JsFuture::from(js_sys::Promise::new(&mut |done, _| drop(canvas.to_blob(&done))))
            .await?
            .unchecked_into())
    }
}

/// It goes inside the figure or card whose heading and keys it saves.
#[component]
pub fn SaveButtons(draw: Callback<(), Option<Drawing>>) -> impl IntoView {
    let stamp = expect_context::<Stamp>().0;
    let is_current = result_view::is_current();
    let save = move |event: leptos::ev::MouseEvent, ending: &'static str| {
        let figure = event_target::<Element>(&event).closest("figure, .card").ok()??;
        let title = figure.query_selector("h2, h3").ok()??.text_content()?;
        let drawing = draw.run(())?.framed(&format!("{title}{}", stamp.get_untracked()), &figure);
        busy::spawn(async move {
            let file = if ending == "png" { drawing.png().await } else { drawing.blob() };
            if let Ok(file) = &file {
                host::download(
                    &format!("{}.{ending}", crate::words::words(&title).join("-")),
                    file,
                );
            }
        });
        Some(())
    };
    ["png", "svg"].map(|ending| {
        let name = ending.to_uppercase();
        view! {
            <button
                class="link quiet"
                disabled=move || !is_current.get()
                aria-label=format!("Save as {name}")
                on:click=move |event| save(event, ending).unwrap_or(())
            >
                {name.clone()}
            </button>
        }
    })
}
