//! The members of a committee, a bag or a fold ensemble.

use super::super::panel::Panel;
use super::super::{EntitySelect, ask_about, edges};
use crate::app::charts::{Axis, Chart, Ink, Layer, Plot};
use crate::app::controls::{DataTable, Stepper, TableRows};
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::{Lab, Shown};
use crate::course::View;
use crate::format::{self, number};
use crate::inspect;
use crate::inspect::Unseen;
use crate::stats::mean;
use crate::time::{Period, Periods};
use crate::words::{counted, listed};
use crate::worker::tasks::InspectMembers;
use itertools::Itertools;
use leptos::prelude::*;

fn fan(shown: &Shown, members: &inspect::Members, chosen: usize, entity: usize) -> Plot {
    let tested = &members.tested;
    let own =
        Some(entity as u32).filter(|own| tested.entity.contains(own)).unwrap_or(tested.entity[0]);
    let rows = tested.entity.iter().positions(|&other| other == own).take(80).collect_vec();
    let line = |ink, values: &[f64]| {
        Layer::line(ink, rows.iter().map(|&row| [tested.period[row].into(), values[row]]))
    };
    let member = |(index, forecasts): (usize, &crate::bulk::Numbers)| {
        line(Ink::Train, &forecasts.0).sized(1.0).faded(0.5).named("Members").picking(vec![
            index;
            rows.len(
            )
        ])
    };
    let mut layers = members.forecasts.iter().enumerate().map(member).collect_vec();
    layers.extend(members.forecasts.get(chosen).map(|forecasts| {
        line(Ink::Text, &forecasts.0).dashed().named(format!("Member {}", chosen + 1))
    }));
    layers.push(line(Ink::Test, &tested.predicted).sized(3.0).named("Their average"));
    let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| f64::from(tested.period[row]));
    let entities = &shown.layout().entities;
    let whose =
        if entities.len() > 1 { format!(" for {}", entities[own as usize]) } else { String::new() };
    let lesson = if members.forecasts.iter().map(|forecasts| &forecasts.0).all_equal() {
        "They all forecast the same, so averaging them gains nothing."
    } else {
        "Where they disagree, their errors partly cancel."
    };
    let summary = format!(
        "{} of {}, on the first test rows{whose} in this split. {lesson}",
        members.forecasts.len(),
        counted(members.count, "member")
    );
    Plot::new(
        "The members' forecasts around their average",
        summary,
        Axis::dates(shown.layout()).between(first - 0.5, last + 0.5),
        Axis::numbers("Forecast"),
        layers,
    )
}

fn by_count(shown: &Shown, members: &inspect::Members) -> Plot {
    let points = (1..=members.count)
        .map(|size| [size as f64, members.errors.of_subsets(size, members.count)])
        .collect_vec();
    let on = if shown.outcome.experiment().data.generate.is_some() {
        "fresh data"
    } else {
        "this split's test rows"
    };
    let summary = format!(
        "On {on}, averaged over all subsets: {} for one member and {} for all {}.",
        number(points[0][1]),
        number(members.errors.ensemble),
        members.count
    );
    let dots = Layer::dots(Ink::Train, points.iter().copied().filter(|_| members.count <= 40));
    Plot::new(
        "Error against the number of members",
        summary,
        Axis::counts("Members"),
        Axis::numbers("Mean squared error"),
        vec![Layer::line(Ink::Train, points).named("Error"), dots],
    )
}

fn seen(
    shown: &Shown,
    members: &inspect::Members,
    train: &Periods,
    chosen: usize,
    row: Period,
) -> Plot {
    // More periods than this could not be told apart.
    const MOST_PERIODS: usize = 1500;
    let first = train.hull().start.max(
        row.saturating_sub(MOST_PERIODS / 2).min(train.hull().end.saturating_sub(MOST_PERIODS)),
    );
    let beyond = train.without(&(first..first + MOST_PERIODS).into());
    let train = &train.without(&beyond);
    let sets = members
        .seen
        .iter()
        .map(|stretches| stretches.iter().cloned().collect::<Periods>().without(&beyond))
        .collect_vec();
    let bars = |member: usize| {
        edges(&sets[member])
            .map(move |[from, to]| [[from, -(member as f64) - 0.4], [to, -(member as f64) + 0.4]])
    };
    let strangers = sets.iter().positions(|own| !own.contains(row)).collect_vec();
    let date = shown.layout().calendar.spoken(row);
    let spots = (0..sets.len())
        .cartesian_product(train.iter().step_by(train.len().div_ceil(120)).collect_vec())
        .collect_vec();
    let note = |&(member, period): &(usize, Period)| {
        format!(
            "Member {} {} {}",
            member + 1,
            if sets[member].contains(period) { "trained on" } else { "has not seen" },
            shown.layout().calendar.spoken(period)
        )
    };
    let layers = vec![
        Layer::boxes(Ink::Train, (0..sets.len()).flat_map(bars)).faded(0.4).named("Trained on"),
        Layer::boxes(Ink::Series(0), bars(chosen.min(sets.len() - 1)))
            .named(format!("Member {}", chosen + 1)),
        Layer::vertical(Ink::Text, row as f64).dashed(),
        Layer::dots(Ink::Test, strangers.iter().map(|&member| [row as f64, -(member as f64)]))
            .sized(3.5)
            .named(format!("Has not seen {date}")),
        Layer::dots(
            Ink::Text,
            spots.iter().map(|&(member, period)| [period as f64, -(member as f64)]),
        )
        .faded(0.0)
        .noted(spots.iter().map(note))
        .picking(spots.iter().map(|&(member, period)| period * inspect::MOST_DRAWN + member)),
    ];
    let who = if strangers.is_empty() {
        "Every member shown has seen".into()
    } else {
        format!(
            "{} {} did not see",
            if strangers.len() > 1 { "Members" } else { "Member" },
            listed(strangers.iter().map(|member| member + 1))
        )
    };
    let hull = train.hull();
    let names = (1..=sets.len()).map(|member| member.to_string()).collect();
    let x = Axis::dates_in(shown.layout(), hull);
    Plot::new(
        if sets.len() < members.count {
            format!("What each member trained on: the first {} of {}", sets.len(), members.count)
        } else {
            "What each member trained on".into()
        },
        format!("{who} {date}."),
        x,
        Axis::names("Member", names),
        layers,
    )
    .hinting("Choose any spot for another member and row.")
    .tall(60.0 + 8.0 * sets.len().max(14) as f64)
}

fn is_bagged(shown: &Shown) -> bool {
    shown.run().model.bagging().is_some()
}

fn votes(shown: &Shown, unseen: &Unseen) -> TableRows {
    let metric = shown.metric();
    let word = if is_bagged(shown) { "bag" } else { "fold" };
    let names = [
        "⚠ Members that trained on the row\nA false score: they can remember the answer."
            .to_owned(),
        format!(
            "{}Out of {word}, plain\nMembers that did not train on the row, but may have on its \
             neighbours.",
            if shown.layout().reach.overlap() > 0 { "⚠ " } else { "" }
        ),
        format!("Out of {word}, purged\nMembers that saw nothing within the purge of the row."),
    ];
    let row = |(name, vote): (String, &inspect::Vote)| {
        let voters = &vote.voters.0;
        let covered =
            voters.iter().filter(|&&count| count > 0.0).count() as f64 / voters.len() as f64;
        vec![
            name,
            format::score(metric, vote.scores.get(metric)),
            format::fixed(mean(voters).unwrap_or(0.0), 1),
            format::percent(covered, 0),
        ]
    };
    let plain = |name: &str, score: f64| {
        vec![name.into(), format::score(metric, score), String::new(), String::new()]
    };
    let others = [
        (
            "The backtest\nAll of this run's test rows.",
            shown.result().scored.card.model.get(metric),
        ),
        ("The truth\nThis split's ensemble on fresh data.", shown.truth(&unseen.truth)),
    ];
    let others = others.into_iter().filter_map(|(name, score)| Some(plain(name, score?)));
    TableRows::new(
        &["Scored by", metric.label(), "Voters per row", "Rows with a voter"],
        names
            .into_iter()
            .zip([&unseen.in_sample, &unseen.plain, &unseen.purged])
            .map(row)
            .chain(others),
    )
}

fn voters(shown: &Shown, unseen: &Unseen, train: &Periods) -> Plot {
    let line = |ink, vote: &inspect::Vote| {
        Layer::line(
            ink,
            train.iter().zip(&vote.voters.0).map(|(period, &count)| [period as f64, count]),
        )
    };
    let layers = vec![
        Layer::horizontal(Ink::Muted, 0.0),
        line(Ink::Muted, &unseen.plain).sized(1.0).named("Plain"),
        line(Ink::Validate, &unseen.purged).sized(2.0).named("Purged"),
    ];
    let is_silent = unseen.purged.voters.0.iter().all(|&count| count == 0.0);
    let summary = if is_silent {
        "Once purged, no member may vote on any row. Longer blocks would leave some."
    } else if unseen.purged.voters.0 == unseen.plain.voters.0 {
        "No labels overlap, so purging changes nothing."
    } else {
        "Purging takes the vote from members that trained near a row."
    };
    let x = Axis::dates_in(shown.layout(), train.hull());
    Plot::new("How many members may vote", summary, x, Axis::counts("Members"), layers).tall(150.0)
}

fn about(members: &inspect::Members) -> String {
    let drawn = members.forecasts.len();
    let count = members.count;
    let some = if drawn < count {
        format!(" The first {drawn} of its {count} members are drawn.")
    } else {
        String::new()
    };
    format!("The ensemble of split {}.{some}", members.split + 1)
}

#[component]
pub fn Members() -> impl IntoView {
    let lab = Lab::get();
    let found = ask_about(lab, move |shown| {
        Some(InspectMembers { run: shown.index, split: lab.split(shown) })
    });
    let count = memo(move || {
        found.get().and_then(|found| Some(found.value.as_ref()?.forecasts.len())).unwrap_or(1)
    });
    let chosen = memo(move || lab.focus.member.get().min(count.get() - 1));
    let row = RwSignal::new(None::<Period>);
    let plot = move |draw: &dyn Fn(&Shown, &inspect::Members, &Periods) -> Option<Plot>| {
        let found = found.get()?;
        let members = found.value.as_ref()?;
        draw(&found.shown, members, &found.shown.splits()?.get(members.split).train)
    };
    let seen_plot = Signal::derive(move || {
        plot(&|shown, members, train| {
            let row = row
                .get()
                .filter(|&row| train.contains(row))
                .or(train.iter().nth(train.len() / 2))?;
            members.unseen.is_some().then(|| seen(shown, members, train, chosen.get(), row))
        })
    });
    let pick_spot = move |spot: usize| {
        lab.focus.member.set(spot % inspect::MOST_DRAWN);
        row.set(Some(spot / inspect::MOST_DRAWN));
    };
    let choose = move |member| lab.focus.member.set(member);
    let about = move || {
        found
            .get()
            .map(|found| found.value.as_ref().map_or("This split was skipped.".into(), about))
    };
    let table = Signal::derive(move || {
        let found = found.get()?;
        Some(votes(&found.shown, found.value.as_ref()?.unseen.as_ref()?))
    });
    let fan = Signal::derive(move || {
        plot(&|shown, members, _| Some(fan(shown, members, chosen.get(), lab.focus.entity.get())))
    });
    let by_count = Signal::derive(move || {
        plot(&|shown, members, _| (!shown.truth_hidden).then(|| by_count(shown, members)))
    });
    let voters = Signal::derive(move || {
        plot(&|shown, members, train| Some(voters(shown, members.unseen.as_ref()?, train)))
    });
    view! {
        <ResultView of=found.standing>
            <Panel>
                <div class="actions spread">
                    <span class="note">{about}</span>
                    <Stepper noun="member" index=chosen count on_change=choose />
                </div>
            </Panel>
            <Panel of=&[View::Votes]>
                <DataTable label="Scores on the training rows" rows=table />
            </Panel>
            <Panel of=&[View::Seen]>
                <Chart plot=seen_plot on_pick=Callback::new(pick_spot) />
            </Panel>
            <Panel of=&[View::Fan]>
                <EntitySelect />
            </Panel>
            <div class="pair">
                <Panel of=&[View::Fan]>
                    <Chart plot=fan on_pick=Callback::new(choose) />
                </Panel>
                <Panel of=&[View::MemberCount]>
                    <Chart plot=by_count />
                </Panel>
            </div>
            <Panel>
                <Chart plot=voters />
            </Panel>
        </ResultView>
    }
}
