//! Step 4: a model, and the ensembles around it. It reads from the inside out, as it is built.

use super::candidates::Listed;
use super::kinds::{KindSettings, kind_choices, standalone_kinds};
use super::validation::SplitControls;
use crate::app::controls::{EnumSelect, Segmented, Select, Switch, choices_of};
use crate::app::fields::{Problem, SettingSlider};
use crate::app::memo::memo;
use crate::app::state::Lab;
use crate::ensemble::Slot;
use crate::ensemble::select::{self, Rule};
use crate::experiment::{Family, ModelPath, ModelSpec, SplitPath};
use crate::model::Ridge;
use crate::resample::{BLOCK, Bootstrap, Scheme};
use crate::score::Metric;
use crate::setting::Kind;
use itertools::Itertools;
use leptos::prelude::*;

#[component]
pub fn ModelControls(path: ModelPath) -> AnyView {
    let lab = Lab::get();
    let own = path.clone();
    let choices = kind_choices(Family::ENSEMBLES.iter().map(|ensemble| ensemble.kind));
    view! {
        <Layers path />
        <Select
            label="Wrap it in an ensemble"
            acts=true
            bare=true
            choices
            value="+ Wrap it in an ensemble…".to_owned()
            on_change=move |kind: String| lab.wrap(&own, &kind)
        />
    }
    .into_any()
}

/// Its controls are made again only when the kind changes, so a slider survives its own drag.
#[component]
fn Layers(path: ModelPath) -> AnyView {
    let draft = Lab::get().draft;
    let path = StoredValue::new(path);
    let shape = memo(move || {
        let model = draft.model(&path.read_value())?;
        let parts = model.parts();
        let first = parts.models.map(|_| Slot::Listed(0)).or(parts.model.map(|_| Slot::Model));
        Some((model.family.kind(), first))
    });
    let layer = move |(kind, first): (&'static Kind, Option<Slot>)| match first {
        Some(first) => view! { <Ensemble path=path.get_value() kind first /> }.into_any(),
        None => view! { <Single path=path.get_value() kind /> }.into_any(),
    };
    (move || shape.get().map(layer)).into_any()
}

/// The controls that a kind has beyond its sliders and menus.
fn own_controls(path: &ModelPath) -> Option<AnyView> {
    let path = path.clone();
    Some(match Lab::get().draft.peek().model(&path)?.family {
        Family::Network(_) => view! { <HiddenLayers path /> }.into_any(),
        Family::Bagging(_) => view! { <BootstrapControls path /> }.into_any(),
        Family::Stack(_) => view! { <StackControls path /> }.into_any(),
        Family::Select(_) => view! { <SelectControls path /> }.into_any(),
        _ => return None,
    })
}

#[component]
fn Single(path: ModelPath, kind: &'static Kind) -> impl IntoView {
    let draft = Lab::get().draft;
    let own = path.clone();
    let change = move |name: String| {
        if let Some(family) = Family::usual(&name) {
            draft.update_model(&own, |model| model.family = family);
        }
    };
    let pointer = path.pointer();
    view! {
        <Select
            label="Model"
            bare=true
            choices=kind_choices(standalone_kinds())
            value=kind.name.to_owned()
            on_change=change
        />
        <p class="note">{kind.help}</p>
        {own_controls(&path)}
        <KindSettings path=pointer kind>
            <FeatureSubset path />
        </KindSettings>
    }
}

/// `first` is the slot of the model that is left when the ensemble is removed.
#[component]
fn Ensemble(path: ModelPath, kind: &'static Kind, first: Slot) -> impl IntoView {
    let draft = Lab::get().draft;
    let own = path.clone();
    let unwrap = move |_| {
        if let Some(inner) = draft.peek().model(&own.child(first)) {
            draft.update_model(&own, |model| *model = inner.clone());
        }
    };
    let inner = (first == Slot::Model).then(|| view! { <Layers path=path.child(first) /> });
    view! {
        {inner}
        <div class="nested" role="group" aria-label=kind.label>
            <h3>
                {kind.label}
                <button
                    class="remove"
                    aria-label=format!("Remove {}", kind.label.to_lowercase())
                    on:click=unwrap
                >
                    "×"
                </button>
            </h3>
            <p class="note">{kind.help}</p>
            {(first != Slot::Model).then(|| view! { <Listed path=path.clone() /> })}
            <KindSettings path=path.pointer() kind without=&["depth", "min_leaf"] />
            {own_controls(&path)}
        </div>
    }
}

#[component]
fn HiddenLayers(path: ModelPath) -> impl IntoView {
    let draft = Lab::get().draft;
    let path = StoredValue::new(path);
    let text = move || match draft.model(&path.read_value()).map(|model| model.family) {
        Some(Family::Network(network)) => network.layers.iter().join(", "),
        _ => String::new(),
    };
    let enter = move |event| {
        let text = event_target_value(&event);
        let units = text
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|word| word.parse().ok());
        draft.update_model(&path.get_value(), |model| {
            if let Family::Network(network) = &mut model.family {
                network.layers = units.collect();
            }
        });
    };
    view! {
        <label class="field">
            <span>"Layers"</span>
            <input type="text" prop:value=text on:change=enter />
        </label>
        <p class="help">"The units in each hidden layer, such as 32, 16."</p>
        <Problem at=path.read_value().pointer() + "/layers" />
    }
}

#[component]
fn BootstrapControls(path: ModelPath) -> impl IntoView {
    let draft = Lab::get().draft;
    let pointer = StoredValue::new(path.pointer() + "/bootstrap");
    let path = StoredValue::new(path);
    let scheme = memo(move || {
        let model = draft.model(&path.read_value());
        model.and_then(|model| Some(model.bagging()?.bootstrap.kind)).unwrap_or_default()
    });
    let change = move |kind: Scheme| {
        draft.update_model(&path.get_value(), |model| {
            if let Family::Bagging(bagging) = &mut model.family {
                let block = bagging.bootstrap.block.filter(|_| kind != Scheme::Iid);
                bagging.bootstrap = Bootstrap { kind, block };
            }
        });
    };
    view! {
        <EnumSelect
            label="Bootstrap"
            bare=true
            choices=choices_of(Scheme::ALL, |scheme| scheme.kind().label)
            value=scheme
            on_change=change
        />
        <Show when=move || scheme.get() != Scheme::Iid>
            <SettingSlider of=pointer.get_value() setting=BLOCK reset="Estimate it" />
        </Show>
        <Problem at=pointer.get_value() />
    }
}

#[component]
fn InnerSplit(path: ModelPath) -> impl IntoView {
    view! {
        <details>
            <summary>"Inner splits"</summary>
            <div class="stacked">
                <SplitControls path=SplitPath::Inner(path) />
            </div>
        </details>
    }
}

#[component]
fn StackControls(path: ModelPath) -> impl IntoView {
    let draft = Lab::get().draft;
    let combiner = StoredValue::new(path.child(Slot::Combiner));
    let is_own = memo(move || draft.get().model(&combiner.read_value()).is_some());
    let own = path.clone();
    let switch = move |on: bool| {
        draft.update_model(&own, |model| {
            if let Family::Stack(stack) = &mut model.family {
                stack.combiner = on.then(|| Box::new(Family::Ridge(Ridge::default()).into()));
            }
        });
    };
    view! {
        <InnerSplit path />
        <Switch label="Combine them with another model" on=is_own on_change=switch />
        <Show when=move || is_own.get()>
            <Layers path=combiner.get_value() />
        </Show>
    }
}

#[component]
fn SelectControls(path: ModelPath) -> impl IntoView {
    const RULES: [(Rule, &str); 2] = [
        (Rule::Revalidate, "Validates afresh on the history as it is known at each date."),
        (
            Rule::Record,
            "Goes by the forecasts that each candidate really made, against first releases.",
        ),
    ];
    let lab = Lab::get();
    let path = StoredValue::new(path);
    let chosen = memo(move || {
        let model = lab.draft.model(&path.read_value());
        model
            .and_then(|model| model.select().map(|select| (select.metric, select.rule)))
            .unwrap_or((Metric::Rmse, Rule::Revalidate))
    });
    let rule = memo(move || usize::from(chosen.get().1 == Rule::Record));
    let update = move |change: &dyn Fn(&mut select::Select<ModelSpec>)| {
        lab.draft.update_model(&path.get_value(), |model| {
            if let Family::Select(select) = &mut model.family {
                change(select);
            }
        });
    };
    let set_rule = move |index: usize| {
        let room = untrack(|| lab.training_room());
        update(&|select| {
            select.rule = RULES[index].0;
            if select.rule == Rule::Revalidate {
                select.split.get_or_insert_with(|| room.inner_walk(1));
            }
        });
    };
    let metrics = Signal::derive(move || {
        let scoring = lab.results.layout.get().map(|layout| layout.scoring);
        let is_offered = |&metric: &Metric| {
            scoring.is_none_or(|scoring| scoring.defines(metric)) || metric == chosen.get().0
        };
        choices_of(Metric::ALL.into_iter().filter(is_offered), Metric::label)
    });
    view! {
        <EnumSelect
            label="Best by"
            choices=metrics
            value=Signal::derive(move || chosen.get().0)
            on_change=move |metric| update(&|select| select.metric = metric)
        />
        <Segmented
            label="Rule"
            choices=&["Revalidate", "Track record"]
            value=rule
            on_change=set_rule
        />
        <p class="help">{move || RULES[rule.get()].1}</p>
        <Show when=move || rule.get() == 0>
            <InnerSplit path=path.get_value() />
        </Show>
    }
}

/// Chooses which of the experiment's features this model may use.
#[component]
fn FeatureSubset(path: ModelPath) -> impl IntoView {
    const MOST_LISTED: usize = 40;
    let lab = Lab::get();
    let is_combiner = path.slots.contains(&Slot::Combiner);
    let path = StoredValue::new(path);
    let names = memo(move || {
        let rows = lab.results.layout.get();
        rows.iter()
            .flat_map(|layout| &layout.features)
            .map(|feature| feature.name().to_owned())
            .collect_vec()
    });
    let listed = memo(move || lab.draft.model(&path.read_value())?.features);
    let uses = move |name: &String| listed.get().is_none_or(|listed| listed.contains(name));
    let switch = move |name: String| {
        let name = StoredValue::new(name);
        let toggle = move |on: bool| {
            let all = names.get_untracked();
            let is_used = |other: &&String| {
                if **other == *name.read_value() { on } else { untrack(|| uses(other)) }
            };
            let used = all.iter().filter(is_used).cloned().collect_vec();
            lab.draft.update_model(&path.get_value(), |model| {
                model.features = (used != all).then_some(used)
            });
        };
        view! {
            <Switch
                label=name.get_value()
                on=Signal::derive(move || uses(&name.read_value()))
                on_change=toggle
            />
        }
    };
    view! {
        <fieldset hidden=is_combiner>
            <legend class="help">"Features that this model uses"</legend>
            {move || names.get().into_iter().take(MOST_LISTED).map(switch).collect_view()}
        </fieldset>
    }
}
