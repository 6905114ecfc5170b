//! The tables of a run's forecasts and what they score.

use super::sheet::{Row, Sheet, row};
use super::source::{RunRows, Source};
use crate::refusal::{Refusal, Result};
use crate::run::Scorecard;
use crate::sample::Forecasts;
use crate::score::accuracy::Comparison;
use crate::score::{DateSums, Forecaster, Metric, Paired, Scores, Uncertainty};
use crate::stats::{defined, ends};
use crate::words::key_of;
use crate::{inspect, judge};
use itertools::Itertools;

row! {
    struct VerdictRow {
        finding: String,
        metric: Metric,
        rival: Option<String>,
        sentence: String,
    }
}

pub fn verdict(run: &Source, rows: &mut RunRows<VerdictRow>) -> Result<()> {
    let judge::Verdict { finding, metric, rival, sentence, .. } =
        judge::verdict(&run.backtest, &run.tested(false)?.claimed, None)?;
    rows.push(VerdictRow {
        finding: key_of(&finding),
        metric,
        rival: rival.as_ref().map(key_of),
        sentence,
    });
    Ok(())
}

row! {
    #[derive(Default)]
    struct ScoreRow {
        metric: String,
        value: Option<f64>,
        lower: Option<f64>,
        upper: Option<f64>,
        luck_lower: Option<f64>,
        luck_upper: Option<f64>,
        training_mean: Option<f64>,
        always_long: Option<f64>,
        truth: Option<f64>,
        no_change: Option<f64>,
        seasonal_naive: Option<f64>,
        drift: Option<f64>,
    }
}

pub fn scores(run: &Source, rows: &mut RunRows<ScoreRow>) -> Result<()> {
    let tested = run.tested(true)?;
    let card = run.session().scorecard(&tested.claimed);
    let uncertainty = run.backtest.uncertainty(&tested.claimed);
    let truth = DateSums::new(&tested.fresh, run.session().scoring()).scores();
    score_rows(&card, &uncertainty, &truth).for_each(|row| rows.push(row));
    if run.session().experiment.coverage().is_some() {
        rows.push(ScoreRow {
            metric: "coverage".into(),
            value: card.coverage,
            ..ScoreRow::default()
        });
    }
    Ok(())
}

pub fn score_rows(
    card: &Scorecard,
    uncertainty: &Uncertainty,
    truth: &Scores,
) -> impl Iterator<Item = ScoreRow> {
    Metric::ALL.into_iter().map(|metric| {
        let (lower, upper) = ends(uncertainty.interval.get(metric));
        let (luck_lower, luck_upper) = ends(uncertainty.luck.get(metric));
        let naive = |who| card.baseline(who).get(metric);
        ScoreRow {
            metric: key_of(&metric),
            no_change: naive(Forecaster::NoChange),
            seasonal_naive: naive(Forecaster::SeasonalNaive),
            drift: naive(Forecaster::Drift),
            value: card.model.get(metric),
            lower,
            upper,
            luck_lower,
            luck_upper,
            training_mean: card.training_mean.get(metric),
            always_long: card.always_long.get(metric),
            truth: truth.get(metric),
        }
    })
}

row! {
    struct TestRow<'a> {
        run: &'a str,
        against: &'a str,
        test: String,
        statistic: Option<f64>,
        p_value: Option<f64>,
        marks: String,
    }
}

/// `marks` gives those of a run, by its name.
pub fn tests<'a>(all: &[Comparison], marks: impl Fn(&str) -> &'a str) -> Sheet {
    let mut sheet = Sheet::new(TestRow::COLUMNS);
    for Comparison { run, against, test, statistic, p_value } in all {
        let marks = [run, against]
            .into_iter()
            .flat_map(|name| marks(name).split_whitespace())
            .unique()
            .join(" ");
        sheet.push(&TestRow {
            run,
            against,
            test: key_of(test),
            statistic: *statistic,
            p_value: *p_value,
            marks,
        });
    }
    sheet
}

row! {
    struct PredictionRow {
        split: usize,
        date: String,
        entity: String,
        predicted: f64,
        actual: f64,
        lower: Option<f64>,
        upper: Option<f64>,
    }
}

pub fn predictions(run: &Source, rows: &mut RunRows<PredictionRow>) -> Result<()> {
    let forecasts = &run.tested(false)?.claimed;
    for (row, reach) in run.session().reaches(forecasts).into_iter().enumerate() {
        let (date, entity) = run.date_and_entity(forecasts, row);
        let split = forecasts.split[row] as usize + 1;
        rows.push(PredictionRow {
            split,
            date,
            entity,
            predicted: forecasts.predicted[row],
            actual: forecasts.actual[row],
            lower: defined(forecasts.predicted[row] - reach),
            upper: defined(forecasts.predicted[row] + reach),
        });
    }
    Ok(())
}

row! {
    struct TodayRow {
        date: String,
        entity: String,
        predicted: f64,
        candidate: Option<usize>,
        lower: Option<f64>,
        upper: Option<f64>,
    }
}

pub fn today(run: &Source, rows: &mut RunRows<TodayRow>) -> Result<()> {
    let open = match run.session().experiment.coverage() {
        Some(_) => run.backtest.today(&run.tested(false)?.claimed)?,
        None => run.backtest.today(&Forecasts::default())?,
    };
    let candidate = open.choice.as_ref().map(|choice| choice.chosen + 1);
    for (row, &predicted) in open.forecasts.predicted.iter().enumerate() {
        let (date, entity) = run.date_and_entity(&open.forecasts, row);
        let (lower, upper) = ends(open.interval(row));
        rows.push(TodayRow { date, entity, predicted, candidate, lower, upper });
    }
    Ok(())
}

row! {
    struct TradeRow {
        dates: usize,
        profit: Option<f64>,
        costs: f64,
        turnover: f64,
        worst_drawdown: f64,
        sharpe: Option<f64>,
    }
}

pub fn trade(run: &Source, rows: &mut RunRows<TradeRow>) -> Result<()> {
    if run.session().scoring().is_quantity {
        return Err(Refusal::new("A quantity is not traded, so it has no such table."));
    }
    let forecasts = &run.tested(false)?.claimed;
    let account = run.session().account(forecasts, 0..forecasts.len(), Forecaster::Model);
    rows.push(TradeRow {
        dates: account.dates,
        profit: account.profit(),
        costs: account.costs,
        turnover: account.turnover,
        worst_drawdown: account.worst_drawdown,
        sharpe: account.sharpe(run.session().scoring()),
    });
    Ok(())
}

row! {
    struct SubperiodRow {
        first: String,
        last: String,
        rows: usize,
        metric: Metric,
        value: Option<f64>,
        against: String,
        against_value: Option<f64>,
    }
}

pub fn subperiods(run: &Source, rows: &mut RunRows<SubperiodRow>) -> Result<()> {
    let gain = inspect::gain(run.session(), &run.tested(false)?.claimed, None);
    for (own, metric) in gain.subperiods.iter().cartesian_product(Metric::ALL) {
        rows.push(SubperiodRow {
            first: run.date(own.periods.start),
            last: run.date(own.periods.end - 1),
            rows: own.rows,
            metric,
            value: own.scores.get(metric),
            against: key_of(&gain.against),
            against_value: own.baseline.get(metric),
        });
    }
    Ok(())
}

row! {
    struct PathRow {
        path: usize,
        metric: Metric,
        value: Option<f64>,
    }
}

pub fn paths(run: &Source, rows: &mut RunRows<PathRow>) -> Result<()> {
    for (number, path) in (1..).zip(inspect::paths(&run.backtest, &run.tested(false)?.claimed)) {
        for metric in Metric::ALL {
            rows.push(PathRow { path: number, metric, value: path.scores.get(metric) });
        }
    }
    Ok(())
}

row! {
    struct ComparisonRow {
        against: String,
        metric: Metric,
        shared_periods: usize,
        value: Option<f64>,
        against_value: Option<f64>,
        difference: Option<f64>,
        lower: Option<f64>,
        upper: Option<f64>,
        against_marks: String,
    }
}

/// Sets `run` against every earlier one of `all`, and against its honest twins. `tested` has the
/// forecasts of all.
pub fn comparisons(
    run: &Source,
    all: &[Source],
    tested: &[&Forecasts],
    rows: &mut RunRows<ComparisonRow>,
) -> Result<()> {
    let index = run.backtest.index;
    let mut compare = |against: String, against_marks: String, paired: Paired| {
        for metric in Metric::ALL {
            let [value, against_value] = paired.scores.map(|scores| scores.get(metric));
            let (lower, upper) = ends(paired.interval.get(metric));
            rows.push(ComparisonRow {
                against: against.clone(),
                metric,
                shared_periods: paired.shared_periods,
                value,
                against_value,
                difference: paired.difference(metric),
                lower,
                upper,
                against_marks: against_marks.clone(),
            });
        }
    };
    for (other, theirs) in all.iter().zip(tested).take(index) {
        compare(
            other.backtest.run.name.clone(),
            other.marks.clone(),
            run.session().paired([tested[index], theirs]),
        );
    }
    for &leak in &run.backtest.run.leaks {
        let code = key_of(&leak);
        let remaining = run.marks.split(' ').filter(|&mark| mark != code).join(" ");
        let paired = inspect::cost_of(run.session(), leak, index, tested[index])?;
        compare(format!("{} without {code}", run.backtest.run.name), remaining, paired);
    }
    Ok(())
}
