//! Strategies that come as positions in an asset. In a panel, a column is one portfolio, with its
//! capital split evenly among the entities.

use super::Settings;
use super::columns::{self, Form, Shared};
use super::ledger::{Background, Ledger, Timing};
use crate::data::nature::names;
use crate::data::{Frame, History};
use crate::refusal::Result;
use crate::stats::{Shape, defined};
use crate::time::Period;
use crate::words::{mentions, quoted};
use itertools::Itertools;
use std::ops::Range;

/// Whether each of a column's returns belongs to the row after its own.
fn looks_ahead(name: &str, form: Form) -> bool {
    form == Form::Returns && (names::suggests_the_future(name) || mentions(name, "fwd forward"))
}

/// The asset's return on each row of the frame, with a price's in percent.
pub fn asset_returns(history: &History, settings: &Settings) -> Result<(Vec<f64>, Form)> {
    let frame = &history.frame;
    let column =
        columns::required(history, settings.asset.as_ref(), "asset", "the asset that is traded")?;
    let longest =
        frame.fullest_series(&column.values).iter().map(|&row| column.values[row]).collect_vec();
    let form = Form::of(&column.name, &longest, settings.curves);
    let mut returns = vec![f64::NAN; frame.row_count()];
    for entity in 0..frame.entities.len() {
        // Over a holiday, the next return is from the last price.
        let rows = frame.rows(entity).filter(|&row| !column.values[row].is_nan()).collect_vec();
        let own = form.returns(&rows.iter().map(|&row| column.values[row]).collect_vec(), 100.0);
        let earned_on = rows.into_iter().skip(usize::from(looks_ahead(&column.name, form)));
        earned_on.zip(own).for_each(|(row, value)| returns[row] = value);
    }
    Ok((returns, form))
}

/// One return that a position can earn.
struct Cell {
    /// Its place among the entity's rows that have a price or a return.
    place: usize,
    date: usize,
    value: f64,
}

/// The returns that are open to every strategy.
pub struct Market {
    /// For each entity: its rows on which the asset trades, and which of the cells are its own.
    entities: Vec<(Vec<usize>, Range<usize>)>,
    cells: Vec<Cell>,
    /// Each entity's share of the capital on each date.
    shares: Vec<f64>,
    pub periods: Vec<Period>,
}

/// What one strategy did on each date.
pub struct Traded {
    pub returns: Vec<f64>,
    pub edges: Vec<f64>,
    pub turnover: f64,
}

impl Market {
    /// Of the `returns` whose row `lag` trading rows earlier is `held` by every strategy. `quotes`
    /// is the asset's column.
    pub fn new(frame: &Frame, quotes: &[f64], returns: &[f64], held: &[bool], lag: usize) -> Self {
        let mut entities = Vec::new();
        let mut cells = Vec::new();
        for entity in 0..frame.entities.len() {
            let first = frame.rows(entity).find(|&row| !quotes[row].is_nan()).unwrap_or(0);
            // A position may be taken just before the first return.
            let rows = frame
                .rows(entity)
                .filter(|&row| row < first || !quotes[row].is_nan())
                .collect_vec();
            let start = cells.len();
            let earns =
                |&place: &usize| held[rows[place - lag]] && returns[rows[place]].is_finite();
            let cell = |place: usize| Cell {
                place,
                date: frame.period(rows[place]),
                value: returns[rows[place]],
            };
            cells.extend((lag..rows.len()).filter(earns).map(cell));
            entities.push((rows, start..cells.len()));
        }
        let periods = cells.iter().map(|cell| cell.date).sorted_unstable().dedup().collect_vec();
        let mut counts = vec![0.0; periods.len()];
        for cell in &mut cells {
            cell.date = periods.partition_point(|&period| period < cell.date);
            counts[cell.date] += 1.0;
        }
        Self { entities, cells, shares: counts.into_iter().map(f64::recip).collect(), periods }
    }

    /// Each entity's cells, with the position that earns each. Where there is none, it is flat.
    fn held<'a>(
        &'a self,
        positions: &'a [f64],
        lag: usize,
    ) -> impl Iterator<Item = (&'a [Cell], Vec<f64>)> {
        self.entities.iter().map(move |(rows, cells)| {
            let cells = &self.cells[cells.clone()];
            let position = |cell: &Cell| {
                cell.place.checked_sub(lag).and_then(|place| defined(positions[rows[place]]))
            };
            (cells, cells.iter().map(|cell| position(cell).unwrap_or(0.0)).collect())
        })
    }

    /// The edge is what is left beside holding each entity at its mean position, or at `usual`.
    #[inline(never)]
    pub fn trade(&self, positions: &[f64], lag: usize, cost: f64, usual: Option<f64>) -> Traded {
        let dates = self.periods.len();
        let mut traded =
            Traded { returns: vec![0.0; dates], edges: vec![0.0; dates], turnover: 0.0 };
        for (cells, held) in self.held(positions, lag) {
            let usual = usual.unwrap_or_else(|| held.iter().sum::<f64>() / held.len() as f64);
            let mut before = 0.0;
            for (cell, position) in cells.iter().zip(held) {
                let share = self.shares[cell.date];
                let change = (position - std::mem::replace(&mut before, position)).abs();
                let earned = position * cell.value - cost * change;
                traded.returns[cell.date] += share * earned;
                traded.edges[cell.date] += share * (earned - usual * cell.value);
                traded.turnover += share * change;
            }
        }
        Traded { turnover: traded.turnover / dates as f64, ..traded }
    }

    fn timing(&self, positions: &[f64], lag: usize, cost: f64) -> Timing {
        let sharpe = |lag| Shape::of(&self.trade(positions, lag, cost, None).edges).sharpe();
        let mut calls = Vec::new();
        for (cells, held) in self.held(positions, lag) {
            let moves = held
                .windows(2)
                .zip(cells.iter().skip(1))
                .map(|(pair, cell)| (pair[1] - pair[0]) * cell.value);
            calls.extend(moves.filter(|&gain| gain != 0.0).map(|gain| gain > 0.0));
        }
        Timing {
            lag,
            same_period_sharpe: defined(sharpe(0)),
            delayed_sharpe: sharpe(lag + 1),
            trades: calls.len(),
            trades_right: calls.into_iter().filter(|&right| right).count(),
        }
    }

    /// Returns that are plus, minus or none of the benchmark's give their positions away.
    pub fn timing_of_returns(returns: &[f64], benchmark: &[f64]) -> Option<Timing> {
        let ratios = returns.iter().zip(benchmark).map(|(own, theirs)| own / theirs).collect_vec();
        let is_whole = |ratio: &&f64| (*ratio - ratio.round()).abs() < 0.02 && ratio.abs() < 1.5;
        (ratios.iter().filter(is_whole).count() * 3 > ratios.len() * 2).then_some(())?;
        let positions = ratios.iter().map(|ratio| ratio.round().clamp(-1.0, 1.0)).collect_vec();
        let market = Self::new(
            &Frame::numbered(1, ratios.len()),
            benchmark,
            benchmark,
            &vec![true; ratios.len()],
            0,
        );
        // The user has chosen no leak: these positions are only found on the rows that they earn.
        Some(Timing { lag: 1, same_period_sharpe: None, ..market.timing(&positions, 0, 0.0) })
    }

    pub fn background(&self, positions: &[f64], settings: &Settings) -> Background {
        let free = self.trade(positions, settings.lag(), 0.0, None);
        Background {
            timing: Some(self.timing(positions, settings.lag(), settings.cost)),
            break_even_cost: defined(Shape::of(&free.edges).mean / free.turnover),
            ..Background::default()
        }
    }
}

/// Trades each of the named strategies, whose positions are given for every row of the frame.
/// `shared` knows on which rows they all have one.
pub fn traded<'a>(
    history: &History,
    settings: &'a Settings,
    mut shared: Shared,
    names: Vec<String>,
    positions: impl Fn(usize) -> Vec<f64> + 'a,
    noun: &'static str,
) -> Result<Ledger<'a>> {
    let frame = &history.frame;
    let (returns, form) = asset_returns(history, settings)?;
    let asset = history.column(settings.asset.as_deref().unwrap_or_default())?;
    let market = Market::new(frame, &asset.values, &returns, &shared.places, settings.lag());
    shared.with(&asset.name, &asset.values);
    let (calendar, dropped) =
        shared.settle(&frame.calendar, &market.periods, frame.entities.len())?;
    let mut ledger = Ledger::new(calendar, names.len(), noun, Some("holding the asset".into()));
    ledger.notes.extend(
        form.note(&[&asset.name])
            .filter(|_| settings.rules.is_none())
            .into_iter()
            .chain(dropped.filter(|_| settings.rules.is_none())),
    );
    ledger.notes.extend(
        looks_ahead(&asset.name, form)
            .then(|| format!("By its name, {} holds the next row's return.", quoted(&asset.name))),
    );
    for (index, name) in names.into_iter().enumerate() {
        let traded = market.trade(&positions(index), settings.lag(), settings.cost, None);
        ledger.add(name, &traded.returns, &traded.edges, Some(traded.turnover));
    }
    ledger.background = Box::new(move |place| market.background(&positions(place), settings));
    Ok(ledger)
}

pub fn ledger<'a>(history: &'a History, settings: &'a Settings) -> Result<Ledger<'a>> {
    let chosen = columns::matching(history, &settings.positions, settings.asset.as_ref())
        .map_err(|refusal| refusal.at("/positions"))?;
    columns::check_size(chosen.len(), history.frame.row_count())?;
    let mut shared = Shared::new(history.frame.row_count());
    chosen.iter().for_each(|column| shared.with(&column.name, &column.values));
    let names = chosen.iter().map(|column| column.name.clone()).collect();
    traded(history, settings, shared, names, move |index| chosen[index].values.clone(), "strategy")
}
