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
use crate::experiment::settings::{self, Placed};
use crate::experiment::{FOREST, Family, ModelPath, ModelSpec, SplitPath, compose};
use crate::model::{Ridge, Tree};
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
        <Layers path=path.clone() />
        <div class="row">
            <Select
                label="Wrap it in an ensemble"
                acts=true
                bare=true
                choices
                value="+ Ensemble…".to_owned()
                on_change=move |kind: String| lab.wrap(&own, &kind)
            />
            <Tune path />
        </div>
    }
    .into_any()
}

/// Turns the model into a choice, at each date, among several values of one of its settings.
#[component]
fn Tune(path: ModelPath) -> impl IntoView {
    let lab = Lab::get();
    let pointer = path.pointer();
    let path = StoredValue::new(path);
    let tunable = memo(move || {
        let experiment = lab.draft.get();
        let chooses =
            experiment.model(&path.read_value()).is_none_or(|model| model.select().is_some());
        let mut all = settings::numeric(&experiment.to_value()).unwrap_or_default();
        all.retain(|placed| {
            !chooses
                && placed.path.starts_with(&format!("{pointer}/"))
                && !placed.path.contains("/split/")
        });
        all
    });
    let label =
        |placed: &Placed| format!("{}: {}", placed.owner, placed.setting.label.to_lowercase());
    let choices = Signal::derive(move || {
        tunable.read().iter().map(|placed| (placed.path.clone(), label(placed))).collect_vec()
    });
    let tune = move |chosen: String| {
        let path = path.get_value();
        let placed = tunable.get_untracked().into_iter().find(|placed| placed.path == chosen);
        let Some((placed, model)) = placed.zip(lab.draft.peek().model(&path).cloned()) else {
            return;
        };
        match compose::tuned(
            &model,
            &chosen[path.pointer().len()..],
            &placed.setting,
            untrack(|| lab.training_room()),
        ) {
            Ok(tuned) => lab.draft.update_model(&path, |model| *model = tuned),
            Err(refusal) => lab.draft.refusal.set(Some(refusal)),
        }
    };
    view! {
        <Show when=move || !tunable.read().is_empty()>
            <Select
                label="Tune a setting"
                acts=true
                bare=true
                choices
                value="Tune a setting…".to_owned()
                on_change=tune
            />
        </Show>
    }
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
    let own = StoredValue::new(path.clone());
    // A forest is chosen, and given up, together with the bagging around its tree.
    let bag = move || {
        own.read_value().parent().filter(|parent| {
            draft.model(parent).is_some_and(|model| matches!(model.family, Family::Bagging(_)))
        })
    };
    let is_forest =
        memo(move || bag().and_then(|bag| draft.model(&bag)).is_some_and(|bag| bag.is_forest()));
    let change = move |name: String| {
        let (family, whole) = match Family::usual(&name) {
            Some(family) => (family, is_forest.get_untracked()),
            None => (compose::forest(), true),
        };
        let path = untrack(bag).filter(|_| whole).unwrap_or(own.get_value());
        draft.update_model(&path, |model| model.family = family);
    };
    let mut choices = kind_choices(standalone_kinds());
    let after_tree =
        choices.iter().position(|(name, _)| name == Tree::KIND.name).map_or(0, |tree| tree + 1);
    choices.insert(after_tree, (FOREST.into(), FOREST.into()));
    let value = Signal::derive(move || if is_forest.get() { FOREST } else { kind.name }.to_owned());
    let pointer = path.pointer();
    view! {
        <Select label="Model" bare=true choices value on_change=change />
        {own_controls(&path)}
        <KindSettings path=pointer kind>
            <p class="note">{kind.help}</p>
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
