//! What was assumed of the user's file, before what was found. Each part opens its control.

use crate::app::host;
use crate::app::intake::Intake;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::propose::Proposal;
use crate::propose::question::{self, Topic};
use leptos::prelude::*;

fn open(intake: Intake, topic: &Topic) {
    let label = match topic {
        Topic::Target => "Forecast".into(),
        Topic::Features => "Features".into(),
        Topic::Model => "Model".into(),
        Topic::Delay(column) => {
            intake.reviewing.set(true);
            format!("When {column} is known")
        }
    };
    request_animation_frame(move || host::focus_control(&label));
}

#[component]
pub fn Question() -> impl IntoView {
    let lab = Lab::get();
    let intake = Intake::get();
    let asked = memo(move || {
        let shown = lab.shown()?;
        let experiment = shown.outcome.experiment();
        let files = shown.engine().files.as_ref()?;
        let (summary, _) = files.loaded.outcome.as_ref().ok()?;
        let is_users = experiment.data.example.is_none() || !experiment.data.join.is_empty();
        // They hold for as long as the proposal's own columns are in use.
        let holds = |proposal: &Proposal| {
            proposal.experiment.data.files() == experiment.data.files()
                && proposal.experiment.columns().eq(experiment.columns())
        };
        let notes =
            intake.proposed.get().filter(holds).map(|proposal| proposal.notes).unwrap_or_default();
        is_users.then(|| {
            (question::parts(experiment, shown.run(), &shown.layout().features, summary), notes)
        })
    });
    let part = move |(text, topic): (String, Option<Topic>)| match topic {
        Some(topic) => {
            let activate = move |event: leptos::ev::MouseEvent| {
                event.prevent_default();
                open(intake, &topic);
            };
            // A link wraps with its sentence, which a button does not.
            view! {
                <a href="#settings" on:click=activate>
                    {text}
                </a>
            }
            .into_any()
        }
        None => text.into_any(),
    };
    move || {
        let (parts, notes) = asked.get()?;
        Some(view! {
            <ResultView of=lab.results.standing>
                <div class="question" role="group" aria-label="The question">
                    <p>{parts.into_iter().map(part).collect_view()}</p>
                    <p class="note">
                        "The verdict is on that model, fitted here. It says nothing of a model that \
                         you made elsewhere. " {notes.join(" ")}
                    </p>
                </div>
            </ResultView>
        })
    }
}
