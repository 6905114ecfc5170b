//! Lets a slide or a lesson show one chart or table out of a view that has several.

use crate::course::{Comparison, View};
use leptos::prelude::*;

/// The view that was asked for by name.
#[derive(Clone, Copy)]
pub(super) struct Asked(pub View);

/// What a lesson's step has taught, and so what its chart of claims may show.
#[derive(Clone, Copy)]
pub struct Taught(pub &'static [Comparison]);

/// Its children belong to the parts that it is `of`, and to the whole view.
#[component]
pub fn Panel(#[prop(optional)] of: &'static [View], children: Children) -> impl IntoView {
    let is_wanted =
        use_context::<Asked>().is_none_or(|Asked(view)| view.whole() == view || of.contains(&view));
    is_wanted.then(children)
}
