//! A refusal appears once, in the slot nearest to its cause.

use crate::app::host::failure;
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::result_view;
use crate::app::state::Lab;
use crate::refusal::{Fix, Refusal};
use crate::run::Mark;
use leptos::prelude::*;

/// The slots on the page, as `(id, path)`.
#[derive(Clone, Copy)]
pub struct Problems {
    slots: RwSignal<Vec<(u32, String)>>,
    counter: StoredValue<u32>,
    pub current: Signal<Option<Refusal>>,
}

impl Problems {
    pub fn provide(lab: Lab) {
        let any = move || lab.draft.refusal.get().or_else(|| lab.results.refusal.get());
        let current =
            memo(move || any().filter(|refusal| failure::latest().as_ref() != Some(refusal)));
        provide_context(Self {
            slots: RwSignal::default(),
            counter: StoredValue::default(),
            current,
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn slot_for(self, refusal: &Refusal) -> Option<u32> {
        let covers = |(_, path): &&(u32, String)| {
            refusal
                .path
                .strip_prefix(path.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.slots
            .read()
            .iter()
            .filter(covers)
            .max_by_key(|(_, path)| path.len())
            .map(|(id, _)| *id)
    }
}

/// Whether the step around a control is locked.
#[derive(Clone, Copy)]
pub struct Locked(pub bool);

/// Shows the refusal of any setting at or under `at` that has no nearer slot.
#[component]
pub fn Problem(#[prop(into)] at: String) -> impl IntoView {
    let problems = Problems::get();
    *problems.counter.write_value() += 1;
    let id = problems.counter.get_value();
    // Its buttons would be disabled with the step, so the message goes to the top of the page.
    if use_context::<Locked>().is_none_or(|locked| !locked.0) {
        problems.slots.write().push((id, at));
    }
    let intake = Intake::get();
    on_cleanup(move || problems.slots.update(|slots| slots.retain(|(other, _)| *other != id)));
    let own = memo(move || {
        problems.current.get().filter(|refusal| problems.slot_for(refusal) == Some(id))
    });
    let alert = NodeRef::<leptos::html::Div>::new();
    // A message inside a folded section would go unseen.
    Effect::new(move |_| {
        let mut inside: web_sys::Element = alert.get()?.into();
        while let Some(folded) =
            inside.parent_element().and_then(|parent| parent.closest("details").ok().flatten())
        {
            let _ = folded.set_attribute("open", "");
            inside = folded;
        }
        Some(())
    });
    move || {
        let Refusal { message, fixes, path } = own.get()?;
        let open = path.ends_with("/file").then(|| {
            view! {
                <button class="link" on:click=move |_| intake.choose_files(false)>
                    "Open the file…"
                </button>
            }
        });
        let fixes = fixes.into_iter().map(|fix| view! { <FixButton fix /> }).collect_view();
        Some(view! {
            <div class="problem" role="alert" node_ref=alert>
                <span>{message}</span>
                {open}
                {fixes}
            </div>
        })
    }
}

/// A fix belongs to the result that offered it, so it waits while that is not current.
#[component]
pub fn FixButton(fix: Fix) -> impl IntoView {
    let draft = Lab::get().draft;
    let label = fix.label.clone();
    let intake = Intake::get();
    let apply = move |_| match serde_json::from_value(fix.value()) {
        // Other dates may need other windows.
        Ok(frequency) if fix.path == "/data/frequency" => intake.work_at(frequency),
        _ => draft.apply(&fix),
    };
    let is_current = result_view::is_current();
    view! {
        <button class="link fix" disabled=move || !is_current.get() on:click=apply>
            {label}
        </button>
    }
}

/// Says why a run has this mark, and offers the way out.
#[component]
pub fn MarkCause(mark: Mark) -> impl IntoView {
    let class = if mark.leaks { "warning" } else { "note" };
    let fix = mark.fix.map(|fix| view! { <FixButton fix /> });
    view! { <p class=class>{mark.cause} " " {fix}</p> }
}
