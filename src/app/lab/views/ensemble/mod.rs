//! Why each ensemble works, drawn from its members.

mod company;
mod losses;
mod members;
mod rounds;
mod variance;

pub use company::Company;
pub use losses::Losses;
pub use members::Members;
pub use rounds::Rounds;
pub use variance::BiasAndVariance;

use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::course::View;
use crate::experiment::study::Study;
use crate::experiment::{Family, compose};
use leptos::prelude::*;
use serde_json::{Value, json};

#[component]
pub fn Ensemble() -> impl IntoView {
    let lab = Lab::get();
    let kind = memo(move || lab.shown().map_or("", |shown| shown.run().model.outermost().kind().name));
    let compare = move |_| {
        let runs = compose::all_ensembles(&lab.draft.peek().runs[lab.run()], lab.room(&lab.model_path()));
        lab.focus.run.set(0);
        lab.draft.set("/runs", runs);
    };
    let decomposes = move || matches!(lab.draft.get().study, Some(Study::BiasVariance(_)));
    let offers = move || {
        let offer = move |kind: &'static crate::setting::Kind| view! { <button on:click=move |_| lab.wrap(&lab.model_path(), kind.name)>{kind.label}</button> };
        let kinds = Family::KINDS
            .iter()
            .copied()
            .filter(|kind| Family::is_ensemble(kind.name) && !["screen", "select"].contains(&kind.name));
        view! { <div class="actions"><span class="note">"This model stands alone. Make it a member of:"</span>{kinds.map(offer).collect_view()}</div> }
    };
    view! {
        <div class="actions">
            <button title="Replaces the runs with this model alone and in each ensemble" on:click=compare>"Compare all ensembles"</button>
            <button
                hidden=move || lab.draft.get().data.generate.is_none() || lab.draft.brief().homework
                aria-pressed=move || decomposes().to_string()
                on:click=move |_| lab.draft.set("/study", if decomposes() { Value::Null } else { json!({ "kind": "bias-variance" }) })
            >
                {move || if decomposes() { "Hide bias and variance" } else { "Split the error into bias and variance" }}
            </button>
        </div>
        <BiasAndVariance />
        <Losses />
        {move || match View::of_ensemble(kind.get()) {
            Some(View::Members) => view! { <Members /> }.into_any(),
            Some(View::Company) => view! { <Company /> }.into_any(),
            Some(View::Rounds) => view! { <Rounds /> }.into_any(),
            _ if kind.get() == "select" => view! { <p class="note">"Its candidates and choices are under Point in time."</p> }.into_any(),
            _ => offers().into_any(),
        }}
    }
}
