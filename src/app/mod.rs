//! The page. Controls edit one experiment, workers turn it into results, and views draw those.
//!
//! | Module | Job |
//! |---|---|
//! | `host` | The browser: workers, assets, storage, downloads |
//! | `state` | The address, the experiment, its results and what is in focus |
//! | `charts`, `controls`, `header`, `notice` | Parts that know nothing of any one view |
//! | `classroom` | Links for a class, homework and marking |
//! | `lab` | The steps on the left and the views on the right |
//! | `lessons` | The front page, the course and the teaching guide, drawn with the lab's views |

mod charts;
mod classroom;
mod client;
mod controls;
mod header;
mod host;
mod intake;
mod lab;
mod lessons;
mod memo;
mod notice;
mod state;
mod uploads;

use leptos::prelude::*;
use state::route::{Place, Route};
use std::pin::pin;

pub fn main() {
    wasm_bindgen_futures::spawn_local(async {
        // A worker that starts now is ready by the time that the page is built. A slow download is not waited for.
        const PATIENCE_MS: u64 = 100;
        futures::future::select(pin!(host::pool::start_one()), pin!(host::sleep(PATIENCE_MS))).await;
        mount();
    });
}

fn mount() {
    leptos::mount::mount_to_body(|| {
        uploads::Library::provide();
        let (route, talk) = (Route::provide(), state::Talk::provide());
        let page = move || {
            talk.on.set(false);
            window().scroll_to_with_x_and_y(0.0, 0.0);
            match route.place.get() {
                Place::Front => view! { <lessons::FrontPage /> }.into_any(),
                Place::Lessons => view! { <lessons::Contents /> }.into_any(),
                Place::Lesson(slug) => view! { <lessons::Lesson slug /> }.into_any(),
                Place::Teaching => view! { <lessons::Guide /> }.into_any(),
                Place::Lab { .. } => view! { <lab::LabPage /> }.into_any(),
            }
        };
        view! { <notice::Notice /><div class:presenting=talk.on>{page}</div> }
    });
}
