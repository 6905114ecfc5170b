//! Why each ensemble works, drawn from its members.

mod losses;
mod member_errors;
mod members;
mod rounds;
mod variance;

pub use losses::Losses;
pub use member_errors::MemberErrors;
pub use members::Members;
pub use rounds::Rounds;
pub use variance::BiasAndVariance;

use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::course::View;
use crate::experiment::{Family, Study, compose};
use crate::setting::Kind;
use leptos::prelude::*;

#[component]
pub fn Ensemble() -> impl IntoView {
    let lab = Lab::get();
    let structure = memo(move || View::of_ensemble(lab.shown()?.run().model.outermost()));
    let selects = memo(move || {
        lab.shown().is_some_and(|shown| matches!(shown.run().model.outermost(), Family::Select(_)))
    });
    let compare = move |_| {
        let runs = compose::all_ensembles(&lab.draft.peek().runs[lab.run()], lab.training_room());
        lab.draft.update(|experiment| compose::add_runs(&mut experiment.runs, runs));
    };
    let decomposes = move || matches!(lab.draft.get().study, Some(Study::BiasVariance(_)));
    let offers = move || {
        let offer = move |kind: &'static Kind| {
            let wrap = move |_| lab.wrap(&lab.model_path(), kind.name);
            view! { <button on:click=wrap>{kind.label}</button> }
        };
        let kinds = compose::combining().map(|ensemble| ensemble.kind);
        view! {
            <div class="actions">
                <span class="note">"This model stands alone. Make it a member of:"</span>
                {kinds.map(offer).collect_view()}
            </div>
        }
    };
    view! {
        <div class="actions">
            <button title="Adds runs with this model alone and in each ensemble" on:click=compare>
                "Compare all ensembles"
            </button>
            <button
                hidden=move || lab.draft.get().data.generate.is_none() || lab.draft.brief().homework
                aria-pressed=move || decomposes().to_string()
                on:click=move |_| {
                    lab.set_study((!decomposes()).then(|| Study::BiasVariance(Default::default())))
                }
            >
                {move || {
                    if decomposes() {
                        "Hide bias and variance"
                    } else {
                        "Split the error into bias and variance"
                    }
                }}
            </button>
        </div>
        <BiasAndVariance />
        <Losses />
        {move || match structure.get() {
            Some(View::Members) => view! { <Members /> }.into_any(),
            Some(View::MemberErrors) => view! { <MemberErrors /> }.into_any(),
            Some(View::Rounds) => view! { <Rounds /> }.into_any(),
            _ if selects.get() => {
                view! { <p class="note">"Its candidates and choices are under Point in time."</p> }
                    .into_any()
            }
            _ => offers().into_any(),
        }}
    }
}
