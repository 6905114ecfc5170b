//! A grid of moving-average and momentum rules, to try on any price.

use super::columns::{self, Form, Shared};
use super::ledger::{Background, Ledger};
use super::positions::{self, Market, asset_returns};
use super::{Audit, Settings};
use crate::data::History;
use crate::data::simulate::World;
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::stats::{Shape, defined, mean};
use crate::words::{counted, quoted};
use itertools::Itertools;
use std::rc::Rc;

/// Each is long when it holds, and else short.
#[derive(Clone, Copy)]
enum Rule {
    /// The mean of the last `fast` prices is above that of the last `slow`.
    Crossover { fast: usize, slow: usize },
    /// The price is above what it was so many periods ago.
    Momentum(usize),
}

impl Rule {
    fn name(self) -> String {
        match self {
            Self::Crossover { fast, slow } => format!("ma_{fast}_{slow}"),
            Self::Momentum(periods) => format!("momentum_{periods}"),
        }
    }

    /// Up to `count` rules, spread evenly over those that look back at most `reach` periods.
    fn grid(count: usize, reach: usize) -> Vec<Self> {
        let spread = |all: Vec<Self>, wanted: usize| {
            let wanted = wanted.min(all.len());
            (0..wanted).map(|place| all[(2 * place + 1) * all.len() / (2 * wanted)]).collect_vec()
        };
        let momenta = spread((1..=reach).map(Self::Momentum).collect(), count / 5);
        let pairs = (2..=reach)
            .flat_map(|slow| (1..=slow / 2).map(move |fast| Self::Crossover { fast, slow }));
        [spread(pairs.collect(), count - momenta.len()), momenta].concat()
    }
}

/// Each entity's prices, on the rows that have one.
struct Prices {
    /// The rows, their prices, and the sum of the prices before each.
    entities: Vec<(Vec<usize>, Vec<f64>, Vec<f64>)>,
    rows: usize,
    /// No rule has a position until so many periods have passed.
    reach: usize,
}

fn totals(values: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    values.scan(0.0, |total, value| {
        *total += value;
        Some(*total)
    })
}

impl Prices {
    /// Returns are summed to make a price.
    fn of(history: &History, settings: &Settings) -> Result<Self> {
        const LONGEST: usize = 250;
        let (returns, form) = asset_returns(history, settings)?;
        let quotes = &history.column(settings.asset.as_deref().unwrap_or_default())?.values;
        let entity = |entity| {
            let rows =
                history.frame.rows(entity).filter(|&row| !quotes[row].is_nan()).collect_vec();
            let prices = match form {
                Form::Curve | Form::Total => rows.iter().map(|&row| quotes[row]).collect_vec(),
                Form::Returns | Form::Gross | Form::Compounded => {
                    totals(rows.iter().map(|&row| returns[row])).collect()
                }
            };
            let sums = [0.0].into_iter().chain(totals(prices.iter().copied())).collect();
            (rows, prices, sums)
        };
        let entities = (0..history.frame.entities.len()).map(entity).collect_vec();
        let length = entities.iter().map(|own| own.0.len()).max().unwrap_or(0);
        Ok(Self { entities, rows: quotes.len(), reach: (length / 5).min(LONGEST) })
    }

    #[inline(never)]
    fn positions(&self, rule: Rule) -> Vec<f64> {
        let mut positions = vec![f64::NAN; self.rows];
        for (rows, prices, sums) in &self.entities {
            for (place, &row) in rows.iter().enumerate().skip(self.reach) {
                let sum = |periods: usize| sums[place + 1] - sums[place + 1 - periods];
                let holds = match rule {
                    Rule::Crossover { fast, slow } => {
                        sum(fast) * slow as f64 > sum(slow) * fast as f64
                    }
                    Rule::Momentum(periods) => prices[place] > prices[place - periods],
                };
                positions[row] = if holds { 1.0 } else { -1.0 };
            }
        }
        positions
    }
}

/// The Sharpe ratio of the rule's edge over many unrelated draws of the world.
fn truth(world: &World, audit: &Audit, rule: Rule) -> Result<Option<f64>> {
    const VALUES: u64 = 1_000_000;
    let settings = &audit.settings;
    let draws = (VALUES / world.size().values()).clamp(1, 400) as usize;
    let draw = |number| {
        let history = world.draw(Seed::new(audit.seed), number);
        let positions = Prices::of(&history, settings)?.positions(rule);
        let held = positions.iter().map(|position| position.is_finite()).collect_vec();
        let quotes = &history.column(settings.asset.as_deref().unwrap_or_default())?.values;
        let market = Market::new(
            &history.frame,
            quotes,
            &asset_returns(&history, settings)?.0,
            &held,
            settings.lag(),
        );
        Ok((market, positions))
    };
    let fresh: Vec<_> = (1..=draws).map(draw).collect::<Result<_>>()?;
    // One draw's own mean position knows that draw's trend, and would bias the truth.
    let usual =
        mean(&fresh.iter().flat_map(|own| &own.1).copied().filter_map(defined).collect_vec());
    let edges = fresh.iter().flat_map(|(market, positions)| {
        market.trade(positions, settings.lag(), settings.cost, usual).edges
    });
    Ok(defined(Shape::of(&edges.collect_vec()).sharpe()))
}

pub fn ledger<'a>(history: &History, audit: &'a Audit) -> Result<Ledger<'a>> {
    const SHORTEST: usize = 4;
    let settings = &audit.settings;
    let prices = Prices::of(history, settings)?;
    let asset = settings.asset.as_deref().unwrap_or_default();
    if prices.reach < SHORTEST {
        return Err(Refusal::new(format!(
            "{} is too short for any rule. It needs {} periods.",
            quoted(asset),
            5 * SHORTEST
        ))
        .at("/asset"));
    }
    let wanted = settings.rules.unwrap_or(1);
    let rules = Rc::new(Rule::grid(wanted, prices.reach));
    columns::check_size(rules.len(), prices.rows)?;
    let mut shared = Shared::new(prices.rows);
    shared.with(asset, &prices.positions(rules[0]));
    let mut notes = vec![format!(
        "Each rule is long or short, by a crossing of two moving averages or by momentum. They \
         look back up to {}, and start after that.",
        counted(prices.reach, history.frame.calendar.frequency().noun())
    )];
    notes.extend(
        (rules.len() < wanted).then(|| {
            format!("So short a series has room for only {}.", counted(rules.len(), "rule"))
        }),
    );
    let names = rules.iter().map(|rule| rule.name()).collect();
    let own = rules.clone();
    let mut ledger = positions::traded(
        history,
        settings,
        shared,
        names,
        move |index| prices.positions(own[index]),
        "rule",
    )?;
    ledger.notes.extend(notes);
    let of_positions = ledger.background;
    ledger.background = Box::new(move |place| Background {
        true_sharpe: audit
            .data
            .generate
            .as_ref()
            .and_then(|world| truth(world, audit, rules[place]).ok()?),
        ..of_positions(place)
    });
    Ok(ledger)
}
