//! The page. Controls edit one experiment, workers turn it into results, and views draw those.
//!
//! As in the crate's own table, each module uses only those listed before it.
//!
//! | Module | Job |
//! |---|---|
//! | `memo`, `host` | Cached values; the browser's workers, assets, storage and downloads |
//! | `uploads` | The user's files, and what they were read as |
//! | `client` | Asking the workers, and knowing whether an answer is current |
//! | `result_view` | Showing a result as current, in progress, out of date or failed |
//! | `presentation`, `charts`, `controls` | Parts that know nothing of the lab |
//! | `state` | The address, the experiment and what is in focus |
//! | `dropzone`, `file_reading` | The ways in for a file, and how it was read |
//! | `intake` | From an opened file to an experiment |
//! | `fields`, `header`, `notice`, `work_list` | Parts that several pages share |
//! | `classroom` | Links for a class, homework and marking |
//! | `audit` | Check a backtest: its steps and its findings |
//! | `lab` | The steps on the left and the views on the right |
//! | `lessons` | The front page, the course and the teaching guide |

mod audit;
mod charts;
mod classroom;
mod client;
mod controls;
mod dropzone;
mod fields;
mod file_reading;
mod header;
mod host;
mod intake;
mod lab;
mod lessons;
mod memo;
mod notice;
mod presentation;
mod result_view;
mod state;
mod uploads;
mod work_list;

use leptos::prelude::*;
use state::route::{Place, Route};
use std::pin::pin;

pub fn main() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(async {
        // A worker that starts now is ready by the time that the page is built. A slow download is
        // not waited for.
        const PATIENCE_MS: u64 = 100;
        futures::future::select(pin!(host::pool::start_one()), pin!(host::sleep(PATIENCE_MS)))
            .await;
        mount();
    });
}

fn mount() {
    leptos::mount::mount_to_body(|| {
        host::gesture::listen();
        uploads::Library::provide();
        dropzone::Dropped::provide();
        let route = Route::provide();
        let presentation = presentation::Presentation::provide();
        let page = move || {
            let place = route.place.get();
            // A class can go on from one lesson to the next.
            if !matches!(place, Place::Lesson(_)) {
                presentation.on.set(false);
            }
            window().scroll_to_with_x_and_y(0.0, 0.0);
            match place {
                Place::Embed(fragment) => view! { <lessons::Embedded fragment /> }.into_any(),
                Place::Front => view! { <lessons::FrontPage /> }.into_any(),
                Place::Lessons => view! { <lessons::Contents /> }.into_any(),
                Place::Lesson(slug) => view! { <lessons::Lesson slug /> }.into_any(),
                Place::Teaching => view! { <lessons::Guide /> }.into_any(),
                Place::Check => view! { <audit::CheckPage /> }.into_any(),
                Place::Lab { .. } => view! { <lab::LabPage /> }.into_any(),
            }
        };
        view! {
            <notice::Notice />
            <dropzone::Dropzone />
            <div
                class:presenting=presentation.on
                style=move || format!("--scale:{}", presentation.scale.get())
            >
                {page}
            </div>
        }
    });
}
