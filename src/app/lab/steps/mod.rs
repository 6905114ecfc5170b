//! The controls, as four steps.

mod candidates;
mod data;
mod dates;
mod features;
mod formulas;
mod kinds;
mod leaks;
mod model;
mod runs;
mod target;
mod validation;

pub use runs::RunMenu;

use crate::app::fields::Locked;
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::classroom::{Access, STEPS};
use crate::experiment::{ModelPath, SplitPath};
use leptos::context::Provider;
use leptos::prelude::*;

#[component]
pub fn Steps() -> impl IntoView {
    let lab = Lab::get();
    let run = memo(move || lab.run());
    view! {
        <Step index=0>
            <data::DataStep />
        </Step>
        <Step index=1>
            <target::TargetControls />
            <features::Features />
        </Step>
        <runs::Runs />
        {move || {
            let run = run.get();
            view! {
                <Step index=2>
                    <validation::SplitControls path=SplitPath::Outer(run) />
                    <runs::SameSplit run />
                </Step>
                <Step index=3>
                    <model::ModelControls path=ModelPath::of_run(run) />
                </Step>
                {(lab.draft.brief().access(3) == Access::Open)
                    .then(|| view! { <leaks::Leaks run /> })}
            }
        }}
        <data::RecentWork />
    }
}

#[component]
fn Step(index: usize, children: Children) -> impl IntoView {
    let access = Lab::get().draft.brief().access(index);
    (access != Access::Hidden).then(|| {
        view! {
            <section class="step" aria-label=STEPS[index]>
                <h2>
                    <span class="number">{index + 1}</span>
                    {STEPS[index]}
                    {(access == Access::Locked)
                        .then(|| view! { <span class="badge">"Locked"</span> })}
                </h2>
                <fieldset class="stacked" disabled=access == Access::Locked>
                    <Provider value=Locked(access == Access::Locked)>{children()}</Provider>
                </fieldset>
            </section>
        }
    })
}
