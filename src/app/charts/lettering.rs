//! Makes a chart's text fit its room.

use crate::words::shortened;
use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

const USUAL_SIZE: f64 = 12.0;
const LEAST_SIZE: f64 = 10.5;

thread_local! {
    static BRUSH: Option<CanvasRenderingContext2d> = {
        let canvas = document().create_element("canvas").ok().map(JsCast::unchecked_into::<HtmlCanvasElement>);
        canvas.and_then(|canvas| canvas.get_context("2d").ok()?).map(JsCast::unchecked_into)
    };
}

pub struct Lettering {
    pub family: String,
    brush: CanvasRenderingContext2d,
}

pub struct Fitted {
    pub text: String,
    pub size: f64,
    pub width: f64,
}

impl Lettering {
    pub fn new(family: &str) -> Option<Self> {
        let (family, brush) = (family.replace('"', ""), BRUSH.with(Clone::clone)?);
        brush.set_font(&format!("{USUAL_SIZE}px {family}"));
        Some(Self { family, brush })
    }

    fn shrunk(&self, text: String, room: f64) -> Fitted {
        let per_size =
            self.brush.measure_text(&text).map_or(0.0, |metrics| metrics.width()) / USUAL_SIZE;
        let size = (room / per_size).clamp(LEAST_SIZE, USUAL_SIZE);
        Fitted { text, size, width: per_size * size }
    }

    /// It gets smaller, and then shorter. A run's marks, which follow its name, are the last to go.
    pub fn fit(&self, text: &str, room: f64) -> Fitted {
        const NAME_LETTERS: usize = 9;
        const MOST_LETTERS: usize = 300;
        let (name, marks) = text.split_at(
            [" ⚠", " ·"].iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len()),
        );
        let mut letters = name.chars().count().min(MOST_LETTERS);
        let mut all_letters = MOST_LETTERS;
        loop {
            let fitted = self
                .shrunk(shortened(&(shortened(name, letters) + marks), all_letters), room.max(1.0));
            if fitted.width <= room + 0.5 || all_letters == 0 || fitted.text.is_empty() {
                return fitted;
            }
            if letters > NAME_LETTERS {
                letters -= 1;
            } else {
                all_letters = all_letters.min(fitted.text.chars().count()) - 1;
            }
        }
    }
}
