//! An experiment that moves to other data keeps what the user made.

use crate::support::*;
use hindsight::data::source::Data;
use hindsight::data::summary::Summary;
use hindsight::experiment::{Experiment, Family, Run, compose, starts};
use hindsight::propose::carry;
use hindsight::split::suggest::Room;
use serde_json::json;

fn pinned() -> Experiment {
    let model = json!({ "kind": "ridge", "features": ["ret sum 250"] });
    let run = json!({ "name": "B", "split": anchored(700, 5), "model": model });
    starts::opening().edited([("/runs/1", run)]).unwrap()
}

#[test]
fn an_untouched_start_gives_way_whole_and_pinned_runs_stay() {
    let panel = starts::start("panel", 7).unwrap();
    let began = starts::opening();
    assert_eq!(carry::onto_start(&began, Some(&began), &panel).unwrap(), panel);
    let moved = carry::onto_start(&pinned(), Some(&began), &panel).unwrap();
    assert_eq!((&moved.runs, &moved.features), (&pinned().runs, &panel.features));
}

#[test]
fn pinned_runs_are_made_to_fit_every_world_and_example() {
    let worlds = hindsight::data::simulate::World::KINDS.iter().map(|kind| kind.name);
    for name in worlds.chain(hindsight::data::examples::EXAMPLES.iter().map(|own| own.name)) {
        let start = starts::start(name, 7).unwrap();
        let wanted = carry::onto_start(&pinned(), Some(&starts::opening()), &start).unwrap();
        let session = open(wanted.clone(), b"").unwrap();
        let fitted = carry::fitted(&session);
        assert!(matches!(fitted.runs[1].model.family, Family::Ridge(_)));
        let fits = |run| session.backtest(run).is_ok_and(|backtest| backtest.splits.count() > 0);
        assert!(!fits(0) || fitted.runs[0].split == wanted.runs[0].split, "{name}");
        open(fitted, b"").unwrap().plans().unwrap_or_else(|refusal| panic!("{name}: {refusal}"));
    }
}

#[test]
fn only_the_feature_that_is_refused_gives_way() {
    let start = starts::opening();
    let wanted = start.edited([("/features/1/column", json!("x1"))]).unwrap();
    let refusal = open(wanted.clone(), b"").err().unwrap();
    let less = carry::giving_way(&wanted, &start, &refusal).unwrap();
    assert_eq!(less.features, [0, 2, 3].map(|index| start.features[index].clone()));
    assert_eq!(carry::giving_way(&start, &start, &refusal.at("/data")), None);
}

#[test]
fn a_feature_never_slides_onto_another_files_column_of_the_same_name() {
    let files = [("y", 1.0), ("x", 2.0), ("x", 3.0)].map(|(name, value)| {
        (1..=9).fold(format!("date,{name}\n"), |csv, month| {
            format!("{csv}2020-0{month}-01,{}\n", value * f64::from(month))
        })
    });
    let summary = |data: &Data, places: &[usize]| {
        let files: Vec<_> = places.iter().map(|&place| files[place].as_bytes()).collect();
        Summary::of(&load(data, &files).unwrap().0)
    };
    let data = json!({ "join": [{ "file": "b.csv" }, { "file": "c.csv" }], "published_after": { "x": 1, "x c": 2 } });
    let all =
        experiment(with(as_is(&["x", "x c"], holdout(2), json!({ "kind": "ols" })), "data", data))
            .unwrap();
    let fewer = Data { join: all.data.join[1..].into(), ..all.data.clone() };
    let left =
        carry::without_file(&all, 1, &summary(&all.data, &[0, 1, 2]), &summary(&fewer, &[0, 2]))
            .unwrap();
    assert_eq!(
        json!(left.features.iter().map(|own| &own.column).collect::<Vec<_>>()),
        json!(["x"])
    );
    assert_eq!(json!(left.data.published_after), json!({ "x": 2 }));
    assert_eq!(left.data.join, fewer.join);
}

#[test]
fn comparing_ensembles_twice_adds_nothing_and_replaces_nothing() {
    let room = Room { periods: 300, overlap: 19, is_signed_panel: false };
    let own = Run { name: "stack".into(), ..pinned().runs[1].clone() };
    let mut runs = vec![own.clone()];
    for _ in 0..2 {
        compose::add_runs(&mut runs, compose::all_ensembles(&own, room));
        assert_eq!((runs.len(), &runs[0]), (7, &own));
    }
    assert!(runs.iter().any(|run| run.name == "stack 2"));
}

#[test]
fn what_other_data_had_no_room_for_comes_back_unless_the_user_has_changed_it() {
    let wanted = pinned();
    let got = wanted.edited([("/runs/0/split/train", json!(9)), ("/runs/1/split/train", json!(9))]);
    let concession = carry::Concession { wanted, got: got.unwrap() };
    assert_eq!(concession.undone(&concession.got), pinned());
    let own = [("/runs/1/split/train", json!(12))];
    assert_eq!(
        concession.undone(&concession.got.edited(own.clone()).unwrap()),
        pinned().edited(own).unwrap()
    );
}

#[test]
fn a_length_that_the_user_set_carries_to_another_world() {
    let began = starts::opening();
    let long = began.edited([("/data/generate/periods", json!(3000))]).unwrap();
    let moved = carry::onto_start(&long, Some(&began), &starts::start("linear", 7).unwrap());
    assert_eq!(moved.unwrap().to_value()["data"]["generate"]["periods"], 3000);
}
