//! The series, with every split beneath it on one time axis. It needs no worker, so it follows a
//! drag at once.

mod handles;
mod picture;

use crate::app::charts::axis::Extent;
use crate::app::charts::{Axis, Drawing, Ink, Key, LEFT, RIGHT, SaveButtons};
use crate::app::client::Standing;
use crate::app::controls::Stepper;
use crate::app::host::pointer_in;
use crate::app::memo::{memo, memo_unless};
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::experiment::{Experiment, Run};
use crate::inspect::Layout;
use crate::split::{Role, Split, Splits};
use leptos::html::Div;
use leptos::prelude::*;
use std::sync::Arc;

/// A run's splits laid over the data.
struct Scene {
    layout: Arc<Layout>,
    run: Run,
    index: usize,
    splits: Splits,
    experiment: Arc<Experiment>,
}

/// Periods to pixels.
#[derive(Clone, Copy, PartialEq)]
struct Ruler {
    extent: Extent,
    width: f64,
    /// The height of the series above the splits.
    series: f64,
}

impl Ruler {
    fn length(self) -> f64 {
        (self.width - LEFT - RIGHT).max(1.0)
    }

    fn x(self, period: f64) -> f64 {
        LEFT + self.extent.share(period) * self.length()
    }

    fn period(self, x: f64) -> f64 {
        self.extent.at((x - LEFT) / self.length())
    }
}

impl Scene {
    /// What the controls say, or the last good result where that does not fit the data.
    fn of(lab: Lab) -> Option<Self> {
        let scene = |layout: Arc<Layout>, experiment: Arc<Experiment>, index: usize| {
            Some(Self {
                splits: layout.splits(&experiment, index)?,
                run: experiment.runs[index].clone(),
                layout,
                index,
                experiment,
            })
        };
        scene(lab.results.layout.get()?, lab.draft.get(), lab.run()).or_else(|| {
            lab.shown().and_then(|shown| {
                scene(shown.layout().clone(), shown.engine().experiment.clone(), shown.index)
            })
        })
    }

    fn dates(&self, split: &Split) -> String {
        let dates = |role: Role| {
            let periods = split.periods(role);
            let calendar = &self.layout.calendar;
            let count = crate::words::counted(periods.len(), calendar.frequency().noun());
            let hull = periods.hull();
            let when = if periods.len() == 1 {
                format!(", {}", calendar.spoken(hull.start))
            } else if periods.stretches().len() == 1 {
                format!(", {} to {}", calendar.spoken(hull.start), calendar.spoken(hull.end - 1))
            } else {
                String::new()
            };
            format!("{count}{when}")
        };
        format!("Trains on {}. Tests on {}.", dates(Role::Train), dates(Role::Test))
    }
}

#[component]
pub fn Timeline() -> impl IntoView {
    let lab = Lab::get();
    let holder = NodeRef::<Div>::new();
    let size = leptos_use::use_element_size(holder);
    let scene = memo_unless(Box::new(move || Scene::of(lab).map(Arc::new)), |_, _| false);
    let layout =
        memo_unless(Box::new(move || scene.get().map(|scene| scene.layout.clone())), |old, new| {
            old.as_ref().map(Arc::as_ptr) == new.as_ref().map(Arc::as_ptr)
        });
    let usual =
        memo(move || scene.get().map(|scene| picture::SplitRows::of(&scene)).unwrap_or_default());
    let rows = memo(move || usual.get().filling(size.height.get()));
    let ruler = memo(move || {
        Some(Ruler {
            extent: whole_axis(&layout.get()?).extent(std::iter::empty()),
            series: rows.read().series,
            width: Some(size.width.get()).filter(|&width| width > 0.0)?,
        })
    });
    let count = memo(move || scene.get().map_or(1, |scene| scene.splits.count()));
    let chosen = memo(move || lab.split_among(count.get()));
    let split =
        memo(move || scene.get().map(|scene| scene.splits.get(chosen.get())).unwrap_or_default());
    let hovered = RwSignal::new(None::<usize>);

    let pointer = move |event: &web_sys::MouseEvent| {
        let [x, y] = pointer_in(&*holder.get_untracked()?, event);
        let last = layout.get_untracked()?.calendar.len() - 1;
        Some(((ruler.get_untracked()?.period(x).round() as usize).min(last), y))
    };
    let choose = move |event: web_sys::MouseEvent| {
        let (period, y) = pointer(&event)?;
        let scene = scene.get_untracked()?;
        let index = rows
            .get_untracked()
            .split_at(y)
            .unwrap_or_else(|| scene.splits.testing(period, chosen.get_untracked()));
        lab.focus.split.set(Some(index));
        lab.focus.period.set(Some(period));
        Some(())
    };
    let caption = move || {
        let scene = scene.get()?;
        let Some(period) = hovered.get() else { return Some(scene.dates(&split.read())) };
        let role = Role::ALL
            .into_iter()
            .find(|&role| split.read().periods(role).contains(period))
            .map_or("not used", Role::name);
        let value = scene
            .layout
            .paths()
            .next()
            .filter(|_| scene.layout.entities.len() == 1)
            .and_then(|path| path.get(period));
        let value = value.map(|&value| {
            format!(" {} is {}.", scene.layout.path_name, crate::format::number(value))
        });
        Some(format!(
            "{}: {role} in this split.{}",
            scene.layout.calendar.spoken(period),
            value.unwrap_or_default()
        ))
    };
    let reuse = move || {
        let reuse =
            lab.shown().filter(|_| lab.results.standing.read().is_current())?.result().scored.reuse;
        Some(format!(
            "Fitted {}, and reused {}.",
            crate::words::counted(reuse.fitted as usize, "model"),
            crate::words::grouped(reuse.reused as usize)
        ))
    };
    let standing = memo(move || match scene.get() {
        Some(scene) if Arc::ptr_eq(&scene.experiment, &lab.draft.get()) => {
            lab.results.layout_standing(&scene.experiment)
        }
        _ => Standing::OutOfDate,
    });
    let key = move |role: Role| {
        let look = if matches!(role, Role::Purge | Role::Embargo) { role.name() } else { "box" };
        let applies = move || look == "box" || !split.read().periods(role).is_empty();
        view! {
            <Show when=applies>
                <Key ink=role.into() look name=crate::format::upper_first(role.name()) />
            </Show>
        }
    };
    view! {
        <section
            class="card timeline"
            aria-label="Who sees what"
            hidden=move || scene.read().is_none()
        >
            <header>
                <h2>
                    "Who sees what"
                    {move || {
                        scene
                            .get()
                            .filter(|scene| scene.experiment.runs.len() > 1)
                            .map(|scene| format!(" in run {}", scene.run.label()))
                    }}
                </h2>
                <div class="legend">
                    {Role::ALL.map(key)}<Show when=move || rows.read().has_inner()>
                        <Key ink=Ink::Validate look="box" name="Validate" />
                    </Show>
                    <span
                        class="note hint"
                        hidden=move || {
                            scene
                                .get()
                                .is_none_or(|scene| scene.run.split.kind().name == "shuffled")
                        }
                    >
                        "Drag an edge to resize"
                    </span>
                </div>
                <Stepper
                    noun="split"
                    index=chosen
                    count
                    on_change=move |index| lab.focus.choose_split(index)
                />
            </header>
            <ResultView of=standing>
                <div
                    class="stage"
                    node_ref=holder
                    style=move || {
                        format!(
                            "--height:{}px;--least:{}px",
                            usual.read().height(),
                            usual.read().least_height(),
                        )
                    }
                >
                    <svg
                        role="img"
                        aria-label=move || {
                            scene
                                .get()
                                .map(|scene| {
                                    format!(
                                        "The series and its splits. Split {}: {}",
                                        chosen.get() + 1,
                                        scene.dates(&split.read()),
                                    )
                                })
                        }
                        on:click=move |event| choose(event).unwrap_or(())
                        on:pointermove=move |event| {
                            hovered.set(pointer(&event).map(|(period, _)| period))
                        }
                        on:pointerleave=move |_| hovered.set(None)
                    >
                        <picture::Patterns />
                        {move || Some(picture::shading(&split.read(), ruler.get()?))}
                        {move || Some(picture::series(&layout.get()?, ruler.get()?))}
                        {move || Some(picture::breaks(&*scene.get()?, ruler.get()?))}
                        {move || Some(rows.read().draw(&*scene.get()?, chosen.get(), ruler.get()?))}
                        {move || Some(
                            picture::axis(&layout.get()?, ruler.get()?, rows.read().bottom()),
                        )}
                    </svg>
                    <handles::Handles scene ruler split chosen holder />
                </div>
                <div class="actions spread caption">
                    <p class="note">{caption}</p>
                    <div class="legend">
                        <p class="help rebuilds">{reuse}</p>
                        <SaveButtons draw=Callback::new(move |()| Drawing::of_element(
                            &holder.get_untracked()?.first_element_child()?,
                        )) />
                    </div>
                </div>
            </ResultView>
        </section>
    }
}

fn whole_axis(layout: &Arc<Layout>) -> Axis {
    Axis::dates_in(layout, 0..layout.calendar.len())
}
