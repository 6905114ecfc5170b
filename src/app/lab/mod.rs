//! The lab: four steps on the left, and the views of the result on the right.

mod dropzone;
mod header;
mod steps;
mod views;

use crate::app::controls::{Problem, Problems};
use crate::app::state::intake::Intake;
use crate::app::state::library::Library;
use crate::app::state::{Lab, address, work};
use crate::experiment::starts;
use leptos::prelude::*;

#[component]
pub fn LabPage() -> impl IntoView {
    Library::provide();
    let linked = address::current();
    let lab = Lab::provide(linked.clone().unwrap_or_else(|_| starts::opening()));
    lab.draft.refusal.set(linked.err());
    address::keep_in_step(lab.draft);
    Problems::provide(lab);
    let intake = Intake::provide(lab);
    let started = RwSignal::new(false);
    Effect::new(move || request_animation_frame(move || started.set(true)));
    view! {
        <header::Header />
        <main class="lab" aria-busy=move || (work::is_busy() || !started.get()).to_string()>
            <section class="results" aria-label="Results">
                <views::Headline />
                <Problem at="" />
                <Show when=move || intake.reviewing.get()><views::Review /></Show>
                <views::Timeline />
                <div class="pair">
                    <views::Inspector />
                    <views::Claims />
                </div>
                <views::Tabs />
            </section>
            <section class="steps" id="settings" aria-label="Settings">
                <steps::Steps />
            </section>
            <dropzone::Dropzone />
        </main>
    }
}
