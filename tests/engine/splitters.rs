use crate::support::*;
use hindsight::export::Table;
use hindsight::random::Seed;
use hindsight::refusal::Result;
use hindsight::split::overlap::{Overlap, Reach};
use hindsight::split::{Combinatorial, Role, Split, Splits, Splitter};
use hindsight::time::Periods;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

fn splits(splitter: &Value, periods: usize, overlap: usize) -> Result<Vec<Split>> {
    let splitter: Splitter = serde_json::from_value(splitter.clone()).unwrap();
    Ok(Splits::new(&splitter, (0..periods).into(), overlap, Seed::new(1))?.iter().collect())
}

fn list(periods: &Periods) -> Vec<usize> {
    periods.iter().collect()
}

/// As the splitters' docs draw them.
fn pictures(splitter: Value, periods: usize) -> Vec<String> {
    let letter = |split: &Split, period| {
        Role::ALL
            .iter()
            .position(|&role| split.periods(role).contains(period))
            .map_or('.', |role| ['#', '-', 'e', 'T'][role])
    };
    splits(&splitter, periods, 0)
        .unwrap()
        .iter()
        .map(|split| (0..periods).map(|period| letter(split, period)).collect())
        .collect()
}

#[test]
fn each_scheme_cuts_as_its_doc_draws() {
    let walk = json!({ "kind": "walk-forward", "train": 4, "purge": 1, "test": 2 });
    assert_eq!(pictures(json!({ "kind": "holdout", "test": 3, "purge": 2 }), 10), ["#####--TTT"]);
    assert_eq!(pictures(walk.clone(), 10), ["####-TT...", "..####-TT.", "....####-T"]);
    assert_eq!(
        pictures(with(walk, "anchored", true), 10),
        ["####-TT...", "######-TT.", "########-T"]
    );
    assert_eq!(
        pictures(json!({ "kind": "k-fold", "folds": 3, "purge": 1, "embargo": 1 }), 10),
        ["TTTT-e####", "###-TTT-e#", "######-TTT"]
    );
    assert_eq!(
        pictures(json!({ "kind": "combinatorial", "groups": 3, "test_groups": 2, "purge": 1 }), 9),
        ["TTTTTT-##", "TTT-#-TTT", "##-TTTTTT"]
    );
}

#[test]
fn purging_starts_at_the_right_end_of_each_label() {
    let both = splits(&json!({ "kind": "k-fold", "folds": 2 }), 10, 2).unwrap();
    assert_eq!((list(&both[1].train), list(&both[0].train)), (vec![0, 1, 2], vec![7, 8, 9]));
}

#[test]
fn training_between_two_test_blocks_survives() {
    let all = splits(
        &json!({ "kind": "combinatorial", "groups": 12, "test_groups": 2, "purge": 1 }),
        12,
        0,
    )
    .unwrap();
    assert_eq!(
        list(&all.iter().find(|split| list(&split.test) == [2, 9]).unwrap().train),
        [0, 4, 5, 6, 7, 11]
    );
}

#[test]
fn the_embargo_starts_after_the_purge() {
    let all =
        splits(&json!({ "kind": "k-fold", "folds": 6, "purge": 2, "embargo": 1 }), 12, 0).unwrap();
    assert_eq!(list(&all[2].train), [0, 1, 9, 10, 11]);
}

#[test]
fn no_remainder_and_no_last_window_is_lost() {
    let folds = splits(&json!({ "kind": "k-fold", "folds": 4 }), 11, 0).unwrap();
    assert_eq!(folds.iter().map(|split| split.test.len()).collect_vec(), [3, 3, 3, 2]);
    assert_eq!(
        splits(&json!({ "kind": "walk-forward", "train": 24, "test": 24 }), 168, 0).unwrap().len(),
        6
    );
}

#[test]
fn a_window_longer_than_the_data_is_refused_with_both_numbers() {
    let refusal = splits(&anchored(5, 1), 3, 0).unwrap_err();
    assert_mentions(&refusal.message, &["window of 5", "3 usable periods", "2 or less"]);
    assert_eq!(refusal.path, "/train");
}

#[test]
fn six_groups_tested_in_pairs_give_five_whole_paths() {
    let scheme = Combinatorial { groups: 6, test_groups: 2, purge: None, embargo: 0 };
    let all = splits(&json!(Splitter::Combinatorial(scheme.clone())), 60, 0).unwrap();
    let paths = scheme.paths(60);
    assert_eq!((all.len(), paths.len()), (15, 5));
    assert!(paths.iter().flatten().all_unique());
    for path in paths {
        assert_eq!(
            path.iter().flat_map(|(_, block)| block.clone()).collect_vec(),
            (0..60).collect_vec()
        );
        assert!(
            path.iter().all(|(split, block)| block
                .clone()
                .all(|period| all[*split].test.contains(period)))
        );
    }
}

#[test]
fn the_inspector_counts_shared_labels_and_finds_the_embargo() {
    let reach = Reach { horizon: 20, delay: 0, memory: Some(59) };
    let short = &splits(&with(anchored(300, 70), "purge", 5), 1000, 19).unwrap()[0];
    assert_eq!(list(&Overlap::at(short, 305, reach).sharing), (286..300).collect_vec());
    assert!(Overlap::at(short, 319, reach).sharing.is_empty());
    assert_eq!(
        Overlap::at(short, 305, Reach { horizon: 1, delay: 9, memory: None }).unpublished.len(),
        4
    );

    let fold = |embargo: usize| {
        splits(&json!({ "kind": "k-fold", "folds": 5, "embargo": embargo }), 1000, 19)
            .unwrap()
            .remove(0)
    };
    let found = Overlap::at(&fold(0), 199, reach);
    assert_eq!(
        (found.sharing.len(), found.remembering.hull(), found.embargo_short_by),
        (0, 219..279, 60)
    );
    assert_eq!(
        [59, 60].map(|embargo| Overlap::at(&fold(embargo), 199, reach).remembering.len()),
        [1, 0]
    );
}

fn any_splitter() -> impl Strategy<Value = Value> {
    prop_oneof![
        (1..30_usize).prop_map(holdout),
        (1..30_usize, 1..12_usize, any::<bool>()).prop_map(|(train, test, is_anchored)| with(anchored(train, test), "anchored", is_anchored)),
        (2..8, 0..5).prop_map(|(folds, embargo)| json!({ "kind": "k-fold", "folds": folds, "embargo": embargo })),
        (3..7, 1..3, 0..5).prop_map(|(groups, tested, embargo)| json!({ "kind": "combinatorial", "groups": groups, "test_groups": tested, "embargo": embargo })),
        (2..8).prop_map(|folds| json!({ "kind": "shuffled", "folds": folds })),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_splitter_keeps_the_contract(splitter in any_splitter(), periods in 45..90_usize, horizon in 1..8_usize, delay in 0..3_usize) {
        let scheme: Splitter = serde_json::from_value(splitter.clone()).unwrap();
        let all = splits(&splitter, periods, Reach { horizon, delay, memory: None }.overlap()).unwrap();
        for split in &all {
            let covered = Role::ALL.iter().flat_map(|&role| split.periods(role).iter()).collect_vec();
            prop_assert!(!split.test.is_empty() && covered.iter().all_unique() && covered.iter().all(|&period| period < periods));
            for (train, test) in split.train.iter().cartesian_product(list(&split.test)) {
                // The earlier label is complete and published by the time of the later decision.
                prop_assert!(splitter["kind"] == "shuffled" || train.min(test) + horizon + delay <= train.max(test));
                prop_assert!(scheme.trains_on_later_periods() || train < test);
            }
        }
        let tested = all.iter().flat_map(|split| split.test.iter()).counts();
        prop_assert!(tested.values().all_equal() && tested.contains_key(&(periods - 1)));
        prop_assert!(!scheme.trains_on_later_periods() || tested.len() == periods);
    }

    #[test]
    fn no_splitter_cuts_a_date_in_two(splitter in any_splitter(), holes in prop::collection::vec(0..10_usize, 120)) {
        let cells = ["a", "b", "c"].iter().cartesian_product(0..40).zip(holes).filter(|((_, period), hole)| *hole > 0 || period % 39 == 0).collect_vec();
        let csv: String = cells.iter().map(|((entity, period), hole)| format!("{period},{entity},{hole}\n")).collect();
        let session = session(as_is(&[], splitter, json!({ "kind": "mean" })), &format!("t,entity,y\n{csv}")).unwrap();
        let on_date = cells.iter().map(|((_, period), _)| period.to_string()).counts();
        let count = |kind| table(&session, kind).iter().map(|row| (row["split"].clone(), row["date"].clone())).counts();
        let trained = count(Table::Residuals);
        let tested = count(Table::Predictions);
        prop_assert!(trained.iter().chain(&tested).all(|((_, date), rows)| on_date[date] == *rows));
        prop_assert!(tested.keys().all(|key| !trained.contains_key(key)));
    }

    #[test]
    fn sets_of_periods_behave_as_sets(own in prop::collection::btree_set(0..40_usize, 0..30), other in prop::collection::btree_set(0..40_usize, 0..30)) {
        let [a, b]: [Periods; 2] = [&own, &other].map(|set| set.iter().copied().collect());
        prop_assert_eq!(list(&a.without(&b)), own.difference(&other).copied().collect_vec());
        prop_assert_eq!(list(&a.at(&b)), other.iter().filter_map(|&position| own.iter().nth(position).copied()).collect_vec());
    }
}
