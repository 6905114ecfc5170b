//! The one way in which a result reaches the screen.

use crate::app::client::Standing;
use crate::app::host::failure;
use leptos::context::Provider;
use leptos::prelude::*;

#[derive(Clone, Copy)]
struct Enclosing(Signal<bool>);

/// Whether every [`ResultView`] around this place is current. A button that acts on a result, such
/// as by saving it, waits for that.
pub fn is_current() -> Signal<bool> {
    use_context::<Enclosing>().map_or(Signal::stored(true), |enclosing| enclosing.0)
}

/// Shows its children at full strength only while they are current, and says why if they failed.
#[component]
pub fn ResultView(#[prop(into)] of: Signal<Standing>, children: Children) -> impl IntoView {
    let outside = is_current();
    let inside = Enclosing(Signal::derive(move || outside.get() && of.read().is_current()));
    let problem = move || {
        let Standing::Failed(refusal) = of.get() else { return None };
        // The bar at the top has announced that one, and offers to try again.
        let role = (failure::latest().as_ref() != Some(&refusal)).then_some("alert");
        Some(view! {
            <div class="problem" role=role>
                {format!("This could not be computed. {refusal}")}
            </div>
        })
    };
    let state = move || match *of.read() {
        Standing::Current => "current",
        Standing::InProgress => "in-progress",
        Standing::OutOfDate => "out-of-date",
        Standing::Failed(_) => "failed",
    };
    view! {
        {problem}
        <div class="result" class:stale=move || !of.read().is_current() data-standing=state>
            <Provider value=inside>{children()}</Provider>
        </div>
    }
}
