//! What a file seems to hold, and the settings that check it as that.

use super::{Holds, Settings};
use crate::data::nature::{Kind, names};
use crate::data::summary::{Profile, Summary};
use crate::words::{fits_pattern, mentions, words};
use itertools::Itertools;

pub const USUAL_RULES: usize = 1000;

fn is_forecast(column: &Profile) -> bool {
    let name = &column.name;
    mentions(
        name,
        "pred preds predicted prediction predictions forecast forecasts fcst yhat hat ypred",
    )
}

fn is_outcome(column: &Profile) -> bool {
    let name = &column.name;
    !is_forecast(column)
        && mentions(name, "true ytrue truth actual actuals observed realized realised outcome")
}

fn is_named_a_position(column: &Profile) -> bool {
    mentions(
        &column.name,
        "position positions pos signal signals weight weights exposure holding holdings",
    ) && !names::suggests_a_return(&column.name)
}

fn is_strategy(column: &Profile) -> bool {
    mentions(
        &column.name,
        "strategy strategies strat backtest equity pnl portfolio algo system fund",
    ) && !mentions(&column.name, "premium")
}

fn is_benchmark(column: &Profile) -> bool {
    let name = words(&column.name).join(" ");
    mentions(&name, "benchmark bench bm market mkt spy spx bh bnh buyhold")
        || (mentions(
            &name,
            "msci nifty sensex ftse dax cac stoxx nikkei topix nasdaq qqq russell djia",
        ) && !is_strategy(column))
        || ["buy and hold", "buy hold", "sp 500", "s p 500"]
            .iter()
            .any(|words| name.contains(words))
        || name == "index"
}

fn is_interest(column: &Profile) -> bool {
    matches!(
        &*words(&column.name).concat(),
        "rf" | "riskfree" | "riskfreerate" | "tbill" | "tbills"
    )
}

/// What backtesting tools write beside a strategy's returns.
fn is_bookkeeping(column: &Profile) -> bool {
    let name = words(&column.name).join(" ");
    let is_statistic = |word: &str| {
        [
            "alpha",
            "beta",
            "sharpe",
            "sortino",
            "volatility",
            "cash",
            "peak",
            "trade",
            "contracts",
            "quantity",
        ]
        .contains(&word)
    };
    is_statistic(name.strip_prefix("algo ").unwrap_or(&name))
        || mentions(&name, "drawdown dd turnover leverage count days ending starting used runup")
        || (mentions(&name, "cost costs fee fees commission slippage")
            && !mentions(&name, "net after before"))
        || name.starts_with("run up")
}

/// What the file plainly holds, if it is a backtest.
pub fn plainly(summary: &Summary) -> Option<Holds> {
    const MANY: usize = 20;
    let count = |test: &dyn Fn(&Profile) -> bool| {
        summary.columns.iter().filter(|column| test(column)).count()
    };
    let all = summary.columns.len();
    let signs = count(&|column| column.kind == Kind::Sign);
    let has_y =
        count(&|column| mentions(&column.name, "y target label") && !is_forecast(column)) > 0;
    let has_market = count(&|column| column.like_a_return && column.kind != Kind::Sign) > 0;
    match () {
        () if all > 1
            && (count(&is_outcome) == 1
                || count(&|column| column.origin.is_lead) > 0
                || (count(&is_forecast) > 0 && (has_y || all == 2))) =>
        {
            Some(Holds::Forecasts)
        }
        () if has_market
            && (count(&is_named_a_position) > 0 || (signs >= 2 && signs + 2 >= all)) =>
        {
            Some(Holds::Positions)
        }
        () if count(&is_strategy) > 0
            || count(&|column| mentions(&column.name, "benchmark")) > 0 =>
        {
            Some(Holds::Returns)
        }
        () if all >= MANY && count(&|column| column.like_a_return) * 10 >= all * 8 => {
            Some(Holds::Returns)
        }
        () => None,
    }
}

/// What to check the file as. A lone market price has no strategy in it, so rules are tried.
pub fn likeliest(summary: &Summary) -> Holds {
    let has_bar = summary.columns.iter().any(|column| column.origin.bar.is_some());
    let is_price = matches!(&summary.columns[..], [only] if only.is_level() && mentions(&only.name, "close price"));
    plainly(summary).unwrap_or(if has_bar || is_price { Holds::Rules } else { Holds::Returns })
}

/// The names of `chosen`, or one pattern if that says the same.
pub fn patterns(summary: &Summary, chosen: &[&str], reference: Option<&String>) -> Vec<String> {
    const FEW: usize = 4;
    let first = chosen.first().copied().unwrap_or_default();
    let ends = first.char_indices().map(|(end, _)| end).rev();
    let start = ends
        .map(|end| &first[..end])
        .find(|start| chosen.iter().all(|name| name.starts_with(start)))
        .unwrap_or_default();
    let matching = summary
        .columns
        .iter()
        .filter(|column| column.name.starts_with(start) && Some(&column.name) != reference);
    if chosen.len() > FEW && matching.count() == chosen.len() {
        vec![format!("{start}*")]
    } else {
        chosen.iter().map(|&name| name.into()).collect()
    }
}

/// Those that pass the first of the `tests` that any passes.
fn first_found<'a>(
    columns: &[&'a Profile],
    tests: &[&dyn Fn(&Profile) -> bool],
) -> Vec<&'a Profile> {
    let passing = tests
        .iter()
        .map(|test| columns.iter().copied().filter(|column| test(column)).collect_vec());
    passing.into_iter().find(|found| !found.is_empty()).unwrap_or_else(|| columns.to_vec())
}

fn is_position(column: &Profile) -> bool {
    is_named_a_position(column) || column.kind == Kind::Sign
}

/// Without the counters.
fn measured(summary: &Summary) -> Vec<&Profile> {
    let is_count = |column: &Profile| {
        column.origin.is_lead
            || (column.kind == Kind::Clock && !is_strategy(column))
            || matches!(&words(&column.name)[..], [word] if mentions(word, "fold split horizon step volume trades id"))
    };
    first_found(&summary.columns.iter().collect_vec(), &[&|column| !is_count(column)])
}

/// The settings that check the file as what it `holds`.
pub fn settings(summary: &Summary, holds: Holds) -> Settings {
    let all = measured(summary);
    let reference = match holds {
        Holds::Returns => {
            let named = all
                .iter()
                .copied()
                .filter(|column| is_benchmark(column) && all.len() > 1)
                .collect_vec();
            let beside_strategies = all.iter().copied().filter(|column| {
                all.iter().any(|own| is_strategy(own))
                    && !is_strategy(column)
                    && names::is_a_markets(&column.name)
            });
            let is_close = |column: &Profile| {
                names::is_a_markets(&column.name) && names::suggests_a_price(&column.name)
            };
            let has_record = all.iter().any(|own| !names::is_a_markets(&own.name));
            let closes = all.iter().copied().filter(|column| has_record && is_close(column));
            let others = all.iter().copied().filter(|own| {
                !is_strategy(own)
                    && !is_bookkeeping(own)
                    && !is_position(own)
                    && own.like_a_return
                    && !is_interest(own)
            });
            // Beside a lone strategy, a lone other series is most likely what it traded.
            let lone = others
                .exactly_one()
                .ok()
                .filter(|_| all.iter().filter(|own| is_strategy(own)).count() == 1);
            named
                .into_iter()
                .chain(beside_strategies.sorted_by_key(|column| column.preferences()))
                .chain(closes)
                .chain(lone)
                .next()
        }
        Holds::Forecasts => first_found(
            &all,
            &[
                &is_outcome,
                &|column| mentions(&column.name, "y target label") && !is_forecast(column),
                &|column| !is_forecast(column),
            ],
        )
        .first()
        .copied(),
        _ => {
            let assets =
                first_found(&all, &[&|column| !is_position(column) && !is_strategy(column)]);
            assets.into_iter().min_by_key(|column| (!column.like_a_return, column.preferences()))
        }
    };
    against(summary, holds, reference.map(|column| column.name.clone()))
}

/// The same with this benchmark, asset or outcome.
pub fn against(summary: &Summary, holds: Holds, reference: Option<String>) -> Settings {
    let others =
        first_found(&measured(summary), &[&|column| Some(&column.name) != reference.as_ref()]);
    let is_bound = |column: &Profile| {
        mentions(&column.name, "lower upper lo hi error errors residual resid std sd")
    };
    let chosen = match holds {
        Holds::Returns => {
            let is_record = |column: &Profile| {
                !is_position(column)
                    && !is_benchmark(column)
                    && !is_bookkeeping(column)
                    && !is_interest(column)
            };
            let is_quote = |column: &Profile| {
                names::is_a_markets(&column.name) || mentions(&column.name, "price")
            };
            // A backtester's log has the one strategy in many forms.
            let is_log = others.iter().filter(|column| is_bookkeeping(column)).count() > 3;
            let records = first_found(
                &others,
                &[
                    &|column| is_log && words(&column.name) == ["returns"],
                    &|column| is_record(column) && !is_quote(column),
                    &is_record,
                ],
            );
            // A small file often has its strategy twice: as returns, and as their running total.
            first_found(&records, &[&|column| !column.is_level() || records.len() > 4])
        }
        Holds::Positions => {
            // A rule that is nearly always flat or long passes for a constant.
            let is_held = |column: &Profile| {
                is_position(column) || matches!(column.kind, Kind::Constant | Kind::Code)
            };
            first_found(&others, &[&is_held, &|column| !is_strategy(column)])
        }
        _ => first_found(
            &others,
            &[&|column| !is_bound(column) && is_forecast(column), &|column| !is_bound(column)],
        ),
    };
    let listed = patterns(
        summary,
        &chosen.iter().map(|column| column.name.as_str()).collect_vec(),
        reference.as_ref(),
    );
    let usual = Settings::default();
    match holds {
        Holds::Returns => {
            let is_free = |column: &&&Profile| is_interest(column) && !chosen.contains(column);
            let risk_free = others.iter().find(is_free).map(|column| column.name.clone());
            Settings { returns: listed, benchmark: reference, risk_free, ..usual }
        }
        Holds::Positions => Settings { positions: listed, asset: reference, ..usual },
        Holds::Forecasts => Settings { forecasts: listed, actual: reference, ..usual },
        Holds::Rules | Holds::Runs => {
            Settings { rules: Some(USUAL_RULES), asset: reference, ..usual }
        }
    }
}

/// Sets the columns against another `reference`, which then leaves their list.
pub fn set_against(
    summary: &Summary,
    holds: Holds,
    settings: &mut Settings,
    reference: Option<String>,
) {
    let is_kept = |name: &&str| {
        let is_reference =
            [settings.reference(), reference.as_ref()].into_iter().flatten().any(|own| own == name);
        !is_reference && settings.listed().iter().any(|pattern| fits_pattern(name, pattern))
    };
    let kept =
        summary.columns.iter().map(|column| column.name.as_str()).filter(is_kept).collect_vec();
    let new = against(summary, holds, reference.clone());
    settings.list(if kept.is_empty() {
        new.listed().to_vec()
    } else {
        patterns(summary, &kept, reference.as_ref())
    });
    settings.risk_free.take_if(|name| Some(&*name) == reference.as_ref());
    (settings.benchmark, settings.asset, settings.actual) = (new.benchmark, new.asset, new.actual);
}
