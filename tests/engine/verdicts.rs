//! Ordinary files in which nothing can be predicted must never be called skill, whatever their
//! names and layouts.

use crate::invented::*;
use crate::support::*;
use hindsight::judge::Finding::{self, *};

use hindsight::export::Table;
use hindsight::judge::{self};
use hindsight::score::Forecaster;
use itertools::{Itertools, izip};
use rand::RngExt;
use serde_json::json;

/// Luck itself goes beyond its band one time in forty, so one world in five may differ.
#[track_caller]
fn assert_found(findings: &[Finding], open: impl Fn(&mut Dice) -> Upload) {
    let verdicts = (1..=5).map(|seed| open(&mut Dice::new(seed)).verdict()).collect_vec();
    assert!(
        verdicts.iter().filter(|verdict| !findings.contains(&verdict.finding)).count() <= 1,
        "{verdicts:#?}"
    );
}

#[track_caller]
fn assert_no_skill(open: impl Fn(&mut Dice) -> Upload) {
    assert_found(&[Luck, Behind], open);
}

#[track_caller]
fn targeting(upload: Upload, target: &str) -> Upload {
    assert_eq!(upload.target(), target);
    upload
}

/// The open, high, low and close of each five steps.
fn bars(dice: &mut Dice, count: usize) -> [Vec<String>; 4] {
    let path = prices(&dice.noise(5 * count));
    let parts: [fn(&[f64]) -> f64; 4] = [
        |bar| bar[0],
        |bar| bar.iter().copied().fold(0.0, f64::max),
        |bar| bar.iter().copied().fold(f64::MAX, f64::min),
        |bar| bar[4],
    ];
    parts.map(|part| cells(&path.chunks(5).map(part).collect_vec()))
}

#[test]
fn the_close_of_a_bar_is_the_target_in_any_language_and_order() {
    for (header, order, close) in [
        ("Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie", [0, 1, 2, 3], "Zamkniecie"),
        ("Fecha,Máximo,Apertura,Último,Mínimo", [1, 0, 3, 2], "Último"),
        ("<DATE>,<O>,<H>,<L>,<C>", [0, 1, 2, 3], "<C>"),
        ("", [0, 1, 2, 3], "column 5"),
    ] {
        assert_no_skill(|dice| {
            let bars = bars(dice, 900);
            let dates = days(900, 5);
            let [a, b, c, d] = order.map(|part| &bars[part][..]);
            let upload = targeting(
                Upload::of(&[csv(header, &[&dates, a, b, c, d])]),
                &format!("{close} log-change 1"),
            );
            assert!(upload.experiment.features.iter().all(|feature| feature.column == close));
            upload
        });
    }
}

/// The market moves in the period in which the figure of `late` periods before comes out.
fn moved_by(news: &[f64], dice: &mut Dice, late: usize) -> Vec<f64> {
    izip!(0_usize.., dice.noise(news.len()))
        .map(|(at, own)| own + 0.8 * news[at.saturating_sub(late)])
        .collect()
}

#[test]
fn a_monthly_figure_waits_for_its_release_whatever_words_its_name_has() {
    for name in ["NFP_CHG", "Export volume", "House price change", "Tax returns", "Ventas"] {
        assert_no_skill(|dice| {
            let news = dice.noise(500);
            let market = csv("month,Rendite", &[&months(500), &cells(&moved_by(&news, dice, 1))]);
            let upload =
                Upload::of(&[market, csv(&format!("DATE,{name}"), &[&months(500), &cells(&news)])]);
            assert_eq!(json!(upload.experiment.data.published_after), json!({ name: 1 }));
            targeting(upload, "Rendite sum 1")
        });
    }
}

#[test]
fn a_quarterly_figure_in_a_monthly_file_waits_whether_blank_or_filled_down() {
    for fills_down in [false, true] {
        assert_no_skill(|dice| {
            let quarters = dice.noise(240).into_iter().flat_map(|figure| [figure; 3]).collect_vec();
            let column = izip!(0.., &quarters)
                .map(|(at, &figure)| if fills_down || at % 3 == 0 { figure } else { f64::NAN })
                .collect_vec();
            let file = csv(
                "date,BIP,ret",
                &[&months(720), &cells(&column), &cells(&moved_by(&quarters, dice, 3))],
            );
            targeting(Upload::of(&[file]), "ret sum 1").using(&["BIP"])
        });
    }
}

#[test]
fn a_weekly_figure_waits_as_a_column_and_as_a_panel() {
    assert_no_skill(|dice| {
        let news = dice.noise(300);
        let daily = news.iter().flat_map(|&figure| [figure; 5]).collect_vec();
        let fridays = days(1500, 5).into_iter().skip(4).step_by(5).collect_vec();
        let market =
            csv("Date,Kurs", &[&days(1500, 5), &cells(&prices(&moved_by(&daily, dice, 5)))]);
        Upload::of(&[market, csv("week,inventories", &[&fridays, &cells(&news)])])
            .using(&["inventories"])
    });
    let sundays = days(700, 7).into_iter().skip(6).step_by(7).collect_vec();
    let searches = csv(
        "week,DE,US",
        &[&sundays, &cells(&Dice::new(1).noise(100)), &cells(&Dice::new(2).noise(100))],
    );
    let daily = csv("date,px", &[&days(500, 5), &cells(&prices(&Dice::new(3).noise(500)))]);
    let choices = json!({ "join": [{ "file": "b.csv", "panel": true }] });
    let history = read_with(&[daily.as_bytes(), searches.as_bytes()], choices).unwrap().0;
    // The week of Sunday the 12th may run to Saturday the 18th.
    assert!(
        lines(&history)
            .iter()
            .find(|line| line.contains(",value,"))
            .unwrap()
            .starts_with("2014-01-20,DE")
    );
}

#[test]
fn slower_bars_do_not_give_away_the_faster_ones() {
    let joined = |dice: &mut Dice, stamps: Vec<String>, first: usize, each: usize| {
        let close = cells(&prices(&dice.noise(stamps.len())));
        let slow = [(&stamps, first), (&close, first + each - 1)]
            .map(|(all, from)| all[from..].iter().step_by(each).cloned().collect_vec());
        Upload::of(&[csv("time,Last", &[&stamps, &close]), csv("time,Slow", &[&slow[0], &slow[1]])])
            .using(&["Last", "Slow"])
    };
    for (a_week, first, each) in [(5, 0, 5), (5, 2, 5), (7, 6, 7), (7, 0, 14)] {
        assert_no_skill(|dice| {
            joined(dice, days(2000, a_week), first, each).edited("/data/published_after", json!({}))
        });
    }
    for (minutes, each) in [(5, 6), (60, 4)] {
        assert_no_skill(|dice| joined(dice, times(2000, minutes, ""), 0, each));
    }
}

#[test]
fn one_price_in_two_time_zones_does_not_predict_itself() {
    // A file with no zone may be on either clock.
    for (own, other) in [("+09:00", "Z"), ("+09:00", ""), ("", "-09:00")] {
        assert_no_skill(|dice| {
            let close = cells(&prices(&dice.noise(1500)));
            let files = [
                csv("time,Tokyo", &[&times(1509, 60, own)[9..], &close]),
                csv("time,London", &[&times(1500, 60, other), &close]),
            ];
            Upload::of(&files).using(&["Tokyo", "London"])
        });
    }
}

#[test]
fn a_rising_index_is_luck_by_every_score() {
    for metric in ["hit_ratio", "sharpe", "r2", "uncentred_correlation", "mae"] {
        assert_found(&[Luck], |dice| {
            let returns = dice.noise(700).iter().map(|own| 4.0 * (own + 0.25)).collect_vec();
            Upload::of(&[csv("Date,Indeks", &[&months(700), &cells(&prices(&returns))])])
                .edited("/metric", json!(metric))
        });
    }
}

#[test]
fn a_column_from_the_future_is_left_out_and_is_suspect_if_added() {
    type Ahead = fn(&[f64]) -> f64;
    let kinds: [(usize, Ahead); 5] = [
        (1, |path| path[1]),
        (30, |path| path[30]),
        (5, |path| path[5] / path[0] - 1.0),
        (60, |path| path[60] - path[0]),
        (3, |path| f64::from(path[3] > path[0])),
    ];
    for (distance, ahead) in kinds {
        let close = prices(&Dice::new(distance as u32).noise(1300));
        let column = close.windows(distance + 1).map(ahead).collect_vec();
        let upload = Upload::of(&[csv(
            "Date,Extra,Close",
            &[&days(1300, 5), &cells(&column), &cells(&close)],
        )]);
        assert!(!targeting(upload.clone(), "Close log-change 1").experiment.uses("Extra"));
        assert_mentions(&upload.notes, &["Left out “Extra”"]);
        assert_ne!(upload.using(&["Close", "Extra"]).verdict().finding, Skill);
        let target = hindsight::propose::target(upload.summary.column("Extra").unwrap());
        assert_eq!((json!(target.form), target.horizon), (json!("as-is"), Some(distance)));
    }
}

fn forward_sums(returns: &[f64], periods: usize) -> Vec<String> {
    cells(&returns[1..].windows(periods).map(|window| window.iter().sum()).collect_vec())
}

#[test]
fn forward_returns_with_no_price_beside_them_are_purged_for_their_length() {
    assert_no_skill(|dice| {
        let returns = dice.noise(1500);
        let score = cells(&dice.slow(1500, 0.9));
        let file = csv(
            "date,m1,q1,score",
            &[&days(1500, 5), &forward_sums(&returns, 21), &forward_sums(&returns, 63), &score],
        );
        let upload = targeting(Upload::of(&[file]), "m1 as-is 21");
        let short = upload.using(&["score"]).edited("/target/horizon", json!(5));
        assert_eq!(short.verdict().finding, Leak);
        assert_eq!(
            short.session().backtest(0).unwrap().marks()[0].fix.as_ref().unwrap().value(),
            21
        );
        upload
    });
    assert_no_skill(|dice| {
        let returns = dice.noise(1500);
        Upload::of(&[csv(
            "date,fwd_20,r1",
            &[&days(1500, 5), &forward_sums(&returns, 20), &forward_sums(&returns, 1)],
        )])
    });
}

#[test]
fn a_sum_of_the_past_is_a_feature_and_no_outcome() {
    let returns = Dice::new(1).noise(600);
    let past = [vec![String::new(); 12], forward_sums(&returns, 12)].concat();
    let upload = targeting(
        Upload::of(&[csv("date,trend,r", &[&months(600), &past, &cells(&returns)])]),
        "r sum 1",
    );
    assert!(
        upload.feature_names().contains(&"trend")
            && upload.experiment.data.published_after.is_empty()
    );
}

#[test]
fn labels_of_two_values_are_down_and_up_and_last_as_long_as_their_end_dates_say() {
    for (ends, words) in
        [("barrier_hit", ["0", "1"]), ("known_at", ["Down", "Up"]), ("exit", ["FALSE", "TRUE"])]
    {
        assert_no_skill(|dice| {
            let returns = dice.noise(1600);
            let dates = days(1600, 5);
            let lengths = (0..1500).map(|_| dice.0.random_range(1..=25_usize)).collect_vec();
            let rose = |(at, length): (usize, &usize)| {
                returns[at + 1..=at + length].iter().sum::<f64>() > 0.0
            };
            let labels = lengths
                .iter()
                .enumerate()
                .map(|event| words[usize::from(rose(event))].to_owned())
                .collect_vec();
            let last = lengths
                .iter()
                .enumerate()
                .map(|(at, length)| dates[at + length].clone())
                .collect_vec();
            let file = csv(
                &format!("day,osc,bin,{ends}"),
                &[&dates, &cells(&dice.slow(1500, 0.9)), &labels, &last],
            );
            let upload = targeting(Upload::of(&[file]), "bin as-is 25");
            assert_eq!(
                forecasts(&upload.session(), 0)
                    .actual
                    .iter()
                    .map(|&label| label as i8)
                    .sorted()
                    .dedup()
                    .collect_vec(),
                [-1, 1]
            );
            upload
        });
    }
}

#[test]
fn overlapping_labels_without_end_dates_are_not_forecast_from_each_other() {
    assert_no_skill(|dice| {
        let signs = dice
            .noise(2000)
            .windows(15)
            .map(|window| u8::from(window.iter().sum::<f64>() > 0.0).to_string())
            .collect_vec();
        Upload::of(&[csv(
            "date,label,osc",
            &[&days(2000, 5), &signs, &cells(&dice.slow(2000, 0.9))],
        )])
    });
}

#[test]
fn a_leak_that_shows_only_in_its_strength_is_suspect_until_the_user_vouches_for_it() {
    let mut dice = Dice::new(1);
    let returns = dice.noise(1201);
    let mood = izip!(dice.noise(1200), &returns[1..]).map(|(own, later)| own + later).collect_vec();
    // The same leak, hidden in the level of another price.
    for column in [mood.clone(), prices(&mood)] {
        let upload = Upload::of(&[csv(
            "Date,Close,mood",
            &[&days(1200, 5), &cells(&prices(&returns)), &cells(&column)],
        )]);
        assert!(!upload.experiment.uses("mood"));
        assert_mentions(&upload.notes, &["“mood” as too good to be true", "correlation of 0."]);
    }
    let added = Upload::of(&[csv(
        "Date,Close,mood",
        &[&days(1200, 5), &cells(&prices(&returns)), &cells(&mood)],
    )])
    .using(&["mood"]);
    let verdict = added.verdict();
    let [later, vouched] =
        [0, 1].map(|fix| added.edited(&verdict.fixes[fix].path, verdict.fixes[fix].value()));
    assert_eq!(
        [verdict.finding, later.verdict().finding, vouched.verdict().finding],
        [Suspect, Luck, Skill]
    );
    let later_score = &later.verdict().sentence["This backtest calls ".len()..][..3];
    assert_mentions(
        &verdict.sentence,
        &["“mood”", &format!("1 day later, the score is {later_score}")],
    );
}

#[test]
fn a_column_that_knows_a_longer_move_is_left_out_and_must_wait_for_all_of_it() {
    let returns = Dice::new(2).noise(1530);
    let close = prices(&returns);
    let classes = returns[1..]
        .windows(10)
        .map(|window| (window.iter().sum::<f64>() / 2.0).trunc().clamp(-1.0, 1.0))
        .collect_vec();
    let centred = (0..1500_usize)
        .map(|day| {
            close[day.saturating_sub(10)..=day + 10].iter().sum::<f64>() / (day.min(10) + 11) as f64
        })
        .collect_vec();
    for column in [&classes, &centred] {
        let upload = Upload::of(&[csv(
            "Date,Close,extra",
            &[&days(1500, 5), &cells(&close), &cells(column)],
        )]);
        assert!(!targeting(upload, "Close log-change 1").experiment.uses("extra"));
    }
    let added =
        Upload::of(&[csv("Date,Close,extra", &[&days(1500, 5), &cells(&close), &cells(&classes)])])
            .using(&["extra"]);
    assert_eq!(
        (added.verdict().finding, added.verdict().fixes[0].label.as_str()),
        (Suspect, "Use it 10 days later")
    );
    let alone = Upload::of(&[csv("date,target", &[&days(1500, 5), &cells(&classes)])]);
    assert!(alone.experiment.target.horizon >= Some(9), "{}", alone.target());
}

#[test]
fn the_latest_quote_is_the_target_of_an_incomplete_bar_and_of_two_bars() {
    let [open, high, low, close] = bars(&mut Dice::new(1), 900);
    let dates = days(900, 5);
    targeting(
        Upload::of(&[csv("Datum,Högst,Lägst,Slutkurs", &[&dates, &high, &low, &close])]),
        "Slutkurs log-change 1",
    );
    targeting(
        Upload::of(&[csv("Date,Ouverture,Clôture", &[&dates, &open, &close])]),
        "Clôture log-change 1",
    );
    let [a, b, c, d] = [&open, &high, &low, &close]
        .map(|bid| cells(&bid.iter().map(|cell| cell.parse::<f64>().unwrap() + 0.2).collect_vec()));
    let both = csv(
        "Date,BidO,BidH,BidL,BidC,AskO,AskH,AskL,AskC",
        &[&dates, &open, &high, &low, &close, &a, &b, &c, &d],
    );
    assert!(Upload::of(&[both]).experiment.target.column.ends_with('C'));
}

#[test]
fn a_few_bad_prices_are_named_and_leave_it_a_price() {
    assert_no_skill(|dice| {
        let mut close = prices(&dice.noise(1500));
        for day in (100..1500).step_by(180) {
            close[day] = 0.0;
        }
        let upload = targeting(
            Upload::of(&[csv("Date,Close", &[&days(1500, 5), &cells(&close)])]),
            "Close change 1",
        );
        assert_mentions(&upload.notes, &["leaps and comes straight back on 26 May 2014"]);
        upload
    });
}

#[test]
fn monthly_averages_of_a_price_do_not_pass_for_its_returns() {
    assert_no_skill(|dice| {
        let averages = prices(&dice.noise(20 * 700))
            .chunks(20)
            .map(|month| month.iter().sum::<f64>() / 20.0)
            .collect_vec();
        let upload = Upload::of(&[csv("DATE,WTI", &[&months(700), &cells(&averages)])]);
        assert_eq!(upload.experiment.data.delay_of("WTI"), 1);
        upload
    });
}

#[test]
fn counts_are_not_differenced_and_clocks_and_codes_are_not_forecast() {
    assert_no_skill(|dice| {
        let number =
            |of: &dyn Fn(usize) -> usize| (0..700).map(|row| of(row).to_string()).collect_vec();
        let visits = dice.noise(700).iter().map(|own| (300.0 + 12.0 * own).round()).collect_vec();
        let year = cells(&(0..700).map(|day| 2014.0 + f64::from(day) / 365.0).collect_vec());
        let columns = [
            number(&|row| 1000 + row),
            days(700, 7),
            year,
            number(&|row| row % 7),
            number(&|row| row / 30 % 12),
            number(&|row| usize::from(row % 7 < 5)),
            cells(&visits),
        ];
        let upload = Upload::of(&[csv(
            "lfd,date,zeitpunkt,wt,mnth,arbeitstag,besuche",
            &columns.each_ref().map(Vec::as_slice),
        )]);
        assert!(!upload.experiment.uses("lfd") && !upload.experiment.uses("zeitpunkt"));
        targeting(upload, "besuche level 1")
    });
}

#[test]
fn a_level_that_shares_a_trend_with_growth_is_kept() {
    let mut dice = Dice::new(1);
    let growth = izip!(0.., dice.noise(600))
        .map(|(month, own)| own + 1.4 - f64::from(month) / 420.0)
        .collect_vec();
    let people = prices(&dice.noise(600).iter().map(|own| 0.1 + 0.1 * own).collect_vec());
    let upload = Upload::of(&[csv(
        "date,spending,people",
        &[&months(600), &cells(&prices(&growth)), &cells(&people)],
    )]);
    assert!(upload.experiment.uses("people"), "{}", upload.notes);
}

#[test]
fn a_real_signal_keeps_its_feature_and_is_found() {
    assert_found(&[Skill], |dice| {
        let signal = dice.slow(4000, 0.9);
        let returns = izip!(0_usize.., dice.noise(4000))
            .map(|(at, own)| own + 0.2 * signal[at.saturating_sub(1)])
            .collect_vec();
        Upload::of(&[csv(
            "Date,Cours,basis",
            &[&days(4000, 5), &cells(&prices(&returns)), &cells(&signal)],
        )])
    });
}

#[test]
fn a_slower_column_as_the_target_is_marked_until_the_data_is_at_its_frequency() {
    let mut dice = Dice::new(1);
    let monthly = days(2100, 7).into_iter().filter(|day| day.ends_with("-01")).collect_vec();
    let files = [
        csv("date,px", &[&days(1500, 5), &cells(&prices(&dice.noise(1500)))]),
        csv("date,jobs", &[&monthly, &cells(&dice.noise(100))]),
    ];
    let upload = targeting(Upload::of(&files), "px log-change 1")
        .using(&["jobs"])
        .edited("/target", json!({ "column": "jobs", "form": "level" }));
    assert_eq!(upload.verdict().finding, Leak);
    let fix = upload.session().backtest(0).unwrap().marks().remove(0).fix.unwrap();
    let monthly = upload.edited(&fix.path, fix.value()).edited("/runs/0/split", holdout(10));
    assert!(monthly.session().backtest(0).unwrap().marks().is_empty());
}

#[test]
fn the_table_gives_the_first_finding_that_applies() {
    let run = |split, kind: &str| json!({ "split": split, "model": { "kind": kind } });
    let runs = json!([
        run(json!({ "kind": "shuffled", "folds": 5 }), "knn"),
        run(holdout(100), "ols"),
        run(anchored(300, 50), "ols")
    ]);
    let rows = table(&session(walk(runs), "").unwrap(), Table::Verdict);
    assert_eq!(rows.iter().map(|row| &row["finding"]).collect_vec(), ["leak", "too-few", "luck"]);
    assert!(
        rows[0]["sentence"].contains("leaks")
            && rows.iter().all(|row| !row["sentence"].contains("better than luck"))
    );

    // Stale labels still know the slow spell, but less well than the latest one does.
    let world = json!({ "kind": "ar", "phi": 0.99, "periods": 3000 });
    let spec =
        with(next_return(world, json!([run(anchored(100, 20), "last")])), "features", json!([]));
    let session = session(with(spec, "metric", "hit_ratio"), "").unwrap();
    let verdict =
        judge::verdict(&session.backtest(0).unwrap(), &forecasts(&session, 0), None).unwrap();
    assert_eq!((verdict.finding, verdict.rival), (Behind, Some(Forecaster::NoChange)));
}
