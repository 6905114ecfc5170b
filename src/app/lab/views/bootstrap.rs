//! The bootstrap on its own: one resample, then thousands, under each of the four schemes.

use super::blocks::{BlockFlight, Drawn};
use super::panel::Panel;
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot, Stamp};
use crate::app::client::resampling::{Resampling, SchemeResult};
use crate::app::controls::{DataTable, EnumSelect, Select, TableRows, choices_of};
use crate::app::fields::{Problem, SettingSlider, column_choices};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::course::View;
use crate::experiment::{BootstrapStudy, Study};
use crate::format::{self, number};
use crate::resample::statistic::Statistic;
use crate::resample::{BLOCK, Scheme};
use crate::stats::{Interval, defined};
use crate::words::counted;
use crate::worker::tasks::DrawOne;
use leptos::context::Provider;
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;

pub fn start(lab: Lab) {
    lab.set_study(Some(Study::Bootstrap(BootstrapStudy {
        column: lab.draft.peek().target.column.clone(),
        statistic: Statistic::default(),
        scheme: Scheme::default(),
        block: None,
        resamples: 1,
    })));
}

fn histogram(
    study: &BootstrapStudy,
    result: &SchemeResult,
    shown: usize,
    truth: Option<f64>,
) -> Plot {
    const BINS: usize = 48;
    let draws = &result.draws[..shown.min(result.draws.len())];
    let observed = result.outline.as_ref().and_then(|outline| outline.observed);
    // The bins are set by all the draws, so that they hold still while the picture builds.
    let extent = crate::app::charts::axis::Extent::of(
        result.draws.iter().copied().chain(observed).chain(truth),
        0.04,
    );
    let mut counts = [0.0; BINS];
    for draw in draws.iter().copied().filter_map(defined) {
        counts[((extent.share(draw) * BINS as f64) as usize).min(BINS - 1)] += 1.0;
    }
    let width = (extent.at(1.0) - extent.at(0.0)) / BINS as f64;
    let interval = Interval::percentile(draws);
    let mut layers = vec![
        Layer::columns(Ink::Test, interval.map(|interval| [interval.lower, interval.upper]))
            .named("95% interval"),
        Layer::bars(
            Ink::Train,
            0.9 * width,
            counts
                .iter()
                .zip(0..)
                .map(|(&count, bin)| [extent.at(0.0) + (f64::from(bin) + 0.5) * width, count]),
        )
        .named("Resamples"),
    ];
    layers.extend(
        observed.map(|value| Layer::vertical(Ink::Text, value).sized(2.0).named("In the data")),
    );
    layers.extend(
        truth.map(|value| Layer::vertical(Ink::Validate, value).sized(2.0).dashed().named("Truth")),
    );
    let found = interval.map_or("Draw more to see an interval.".into(), |_| {
        format!("The middle 95% run from {}.", format::interval(interval, number))
    });
    let title = format!("The statistic in {}", counted(draws.len(), "resample"));
    let summary = format!("In the data it is {}. {found}", number(observed));
    let x = Axis::numbers(format!("{} of {}", study.statistic.label(), study.column))
        .between(extent.at(0.0), extent.at(1.0));
    Plot::new(title, summary, x, Axis::counts("Resamples"), layers)
}

fn memory(results: &[SchemeResult]) -> Option<Plot> {
    let line = |ink, values: &[f64]| {
        Layer::line(ink, values.iter().zip(1..).map(|(&value, lag)| [f64::from(lag), value]))
    };
    let own = &results.iter().find_map(|result| result.outline.as_ref())?.autocorrelations;
    let mut layers =
        vec![Layer::horizontal(Ink::Muted, 0.0), line(Ink::Text, own).sized(2.5).named("The data")];
    for (index, (scheme, result)) in Scheme::ALL.iter().zip(results).enumerate() {
        let kept = result.outline.as_ref().map(|outline| {
            line(Ink::Series(index), &outline.kept_autocorrelations).named(scheme.kind().label)
        });
        layers.extend(kept.map(|layer| if index % 2 == 0 { layer.dashed() } else { layer }));
    }
    let summary = "Averaged over resamples. What a scheme loses here, its interval leaves out.";
    Some(Plot::new(
        "The autocorrelation that each scheme keeps",
        summary,
        Axis::counts("Lag"),
        Axis::numbers("Autocorrelation"),
        layers,
    ))
}

fn schemes(study: &BootstrapStudy, results: &[SchemeResult], is_generated: bool) -> TableRows {
    let row = |(scheme, result): (&Scheme, &SchemeResult)| {
        let outline = result.outline.as_ref();
        let interval = Interval::percentile(&result.draws);
        let automatic =
            if study.block.is_none() && *scheme != Scheme::Iid { "\nestimated" } else { "" };
        let first = |all: &[f64]| {
            all.first().map_or(format::BLANK.into(), |&value| format::fixed(value, 2))
        };
        vec![
            scheme.kind().label.into(),
            outline.map_or(format::BLANK.into(), |outline| format!("{}{automatic}", outline.block)),
            format::interval(interval, number),
            number(interval.map(|interval| interval.upper - interval.lower)),
            outline.map_or(format::BLANK.into(), |outline| {
                format!(
                    "{} of {}",
                    first(&outline.kept_autocorrelations),
                    first(&outline.autocorrelations)
                )
            }),
            result.coverage.map_or(format::BLANK.into(), |coverage| format::percent(coverage, 0)),
        ]
    };
    let header = [
        "Scheme",
        "Block",
        "95% interval",
        "Width",
        "Autocorrelation kept",
        if is_generated { "Real coverage" } else { "" },
    ];
    TableRows::new(&header, Scheme::ALL.iter().zip(results).map(row))
        .marking(Some(study.scheme as usize))
}

#[component]
pub fn BootstrapLab() -> impl IntoView {
    let lab = Lab::get();
    let draft = lab.draft;
    let Resampling { study, schemes: results, truth, standing } = lab.resampling;
    let edited = memo(move || match &draft.get().study {
        Some(Study::Bootstrap(study)) => Some(study.clone()),
        _ => None,
    });
    let update = move |change: &dyn Fn(&mut BootstrapStudy)| {
        draft.update(|experiment| {
            if let Some(Study::Bootstrap(study)) = &mut experiment.study {
                change(study);
            }
        });
    };
    let resamples = move || edited.get().map_or(1, |study| study.resamples);
    let available = memo(move || {
        study.get().map_or(0, |study| results.read()[study.scheme as usize].draws.len())
    });
    let revealed = RwSignal::new(usize::MAX);
    let still = leptos_use::use_media_query("(prefers-reduced-motion: reduce)");
    let shown =
        memo(
            move || if still.get() { available.get() } else { revealed.get().min(available.get()) },
        );
    let reveal = move || {
        revealed.maybe_update(|count| {
            (*count < available.get_untracked()).then(|| *count += 1 + *count / 6).is_some()
        })
    };
    let timer = set_interval_with_handle(reveal, Duration::from_millis(40));
    on_cleanup(move || timer.into_iter().for_each(|timer| timer.clear()));
    let draw = move |more: usize| {
        revealed.set(resamples());
        update(&|study| study.resamples += more);
    };
    let last = lab.results.follow(move || {
        let outcome = lab.results.outcome.get()?;
        let Some(Study::Bootstrap(study)) = outcome.experiment().study.clone() else { return None };
        let one = outcome.engine.detail(&DrawOne {});
        Some(async move { Ok((study, one.await?)) })
    });
    let one = memo(move || {
        let (study, one) = &*last.get()?;
        let statistic = format::lower_first(study.statistic.label());
        let title =
            format!("Resample {}: its {statistic} is {}", study.resamples, number(one.statistic));
        let origin = |position| format!("position {}", position + 1);
        Some(Arc::new(Drawn::new(title, one.series.clone(), one.blocks.clone(), origin)))
    });
    let is_generated = move || draft.get().data.generate.is_some();
    let draws = Signal::derive(move || {
        let study = study.get()?;
        let truth = truth.get().filter(|_| !lab.truth_hidden.get());
        Some(histogram(&study, &results.read()[study.scheme as usize], shown.get(), truth))
    });
    let table =
        Signal::derive(move || Some(schemes(&study.get()?, &*results.read(), is_generated())));
    let coverage = format!(
        "Real coverage is how often a scheme's 95% interval held the true value, in {} fresh \
         worlds.",
        BootstrapStudy::WORLDS
    );
    view! {
        <Panel of=&[View::Blocks]>
            <div class="actions">
                <Panel>
                    <EnumSelect
                        label="Statistic"
                        choices=choices_of(Statistic::ALL, Statistic::label)
                        value=Signal::derive(move || {
                            edited.get().map(|study| study.statistic).unwrap_or_default()
                        })
                        on_change=move |statistic| update(&|study| study.statistic = statistic)
                    />
                    <Select
                        label="Of column"
                        choices=column_choices()
                        value=Signal::derive(move || {
                            edited.get().map(|study| study.column).unwrap_or_default()
                        })
                        on_change=move |column: String| update(
                            &|study| study.column.clone_from(&column),
                        )
                    />
                    <EnumSelect
                        label="Scheme"
                        choices=choices_of(Scheme::ALL, |scheme| scheme.kind().label)
                        value=Signal::derive(move || {
                            edited.get().map(|study| study.scheme).unwrap_or_default()
                        })
                        on_change=move |scheme| update(&|study| study.scheme = scheme)
                    />
                </Panel>
                <button on:click=move |_| draw(1)>"Draw one"</button>
                <button class="primary" on:click=move |_| draw(2000)>
                    "Draw 2,000"
                </button>
                <button
                    hidden=move || resamples() == 1
                    on:click=move |_| update(&|study| study.resamples = 1)
                >
                    "Start again"
                </button>
            </div>
        </Panel>
        <Panel>
            <div class="narrow">
                <SettingSlider of="/study" setting=BLOCK reset="Estimate it" />
            </div>
        </Panel>
        <Problem at="/study/resamples" />
        // A column has no leaks, so its pictures carry no run's marks.
        <Provider value=Stamp(Signal::stored(String::new()))>
            <Panel of=&[View::Blocks]>
                <ResultView of=last.standing>
                    <BlockFlight drawn=one />
                </ResultView>
            </Panel>
            <ResultView of=standing>
                <div class="pair">
                    <Panel of=&[View::Histogram]>
                        <Chart plot=draws />
                    </Panel>
                    <Panel of=&[View::Autocorrelation]>
                        <Chart plot=Signal::derive(move || memory(&*results.read())) />
                    </Panel>
                </div>
                <Panel of=&[View::Schemes]>
                    <DataTable label="The four schemes" rows=table />
                </Panel>
            </ResultView>
        </Provider>
        <Panel of=&[View::Schemes]>
            <p class="note" hidden=move || !is_generated()>
                {coverage}
            </p>
        </Panel>
    }
}
