//! The snippet that puts one view into slides or a course page.

use super::handout::SiteAddress;
use crate::app::controls::Select;
use crate::app::header::CopyLink;
use crate::app::host::{self, site};
use crate::app::memo::memo;
use crate::app::state::{Lab, address};
use crate::course::View;
use crate::experiment::{describe, link, settings};
use crate::words::{escaped, key_of};
use itertools::Itertools;
use leptos::prelude::*;

#[component]
pub fn Snippet(
    #[prop(into)] fragment: Signal<String>,
    #[prop(into)] title: Signal<String>,
) -> impl IntoView {
    let html = memo(move || {
        let [source, title] =
            [site::link_to(&fragment.read()), title.get()].map(|text| escaped(&text));
        format!(
            r#"<iframe src="{source}" title="{title}" width="100%" height="560" style="border:0"></iframe>"#
        )
    });
    view! {
        <textarea rows="3" readonly aria-label="Embed code" prop:value=html></textarea>
        <div class="actions">
            <CopyLink link=html label="Copy the code" />
            <a href=fragment target="_blank">
                "Preview"
            </a>
        </div>
        <SiteAddress />
    }
}

#[component]
pub fn EmbedLab(close: Callback<()>) -> impl IntoView {
    let lab = Lab::get();
    let view = RwSignal::new(key_of(&View::Claims));
    let control = RwSignal::new("/target/horizon".to_owned());
    let views = memo(move || {
        let slides = View::slides(&lab.draft.get(), &lab.draft.get().runs[lab.run()]);
        slides.iter().map(|slide| (key_of(&slide.view), slide.title.to_owned())).collect_vec()
    });
    let controls = memo(move || {
        let experiment = lab.draft.get();
        let all = settings::numeric(&experiment.to_value()).unwrap_or_default();
        let named =
            all.iter().map(|placed| (placed.path.clone(), describe::setting(&experiment, placed)));
        [(String::new(), "None".to_owned())].into_iter().chain(named).collect_vec()
    });
    let fragment = Signal::derive(move || {
        format!(
            "#/embed?view={}&control={}&e={}{}",
            view.get(),
            control.get(),
            link::encode(&lab.draft.get()),
            address::focus(lab)
        )
    });
    let title = Signal::derive(move || {
        views.get().into_iter().find(|(key, _)| *key == view.get()).unwrap_or_default().1
    });
    let uses_uploads =
        move || lab.draft.get().data.files().iter().any(|(_, choices)| !choices.file.is_empty());
    view! {
        <section class="card review" aria-label="Embed" node_ref=host::shown_section()>
            <header>
                <h2>"Embed a view"</h2>
                <button on:click=move |_| close.run(())>"Close"</button>
            </header>
            <div class="actions">
                <Select label="View" choices=views value=view on_change=move |key| view.set(key) />
                <Select
                    label="Control"
                    choices=controls
                    value=control
                    on_change=move |path| control.set(path)
                />
            </div>
            <Snippet fragment title />
            <p class="note" hidden=move || !uses_uploads()>
                "The code never holds your data, so the frame will ask each reader for the file."
            </p>
        </section>
    }
}
