//! Strategies side by side, on the same dates.

use super::Strategy;
use crate::judge::Verdict;
use crate::score::deflated::Search;
use crate::score::running;
use crate::stats::{Shape, defined};
use crate::time::Calendar;
use ndarray::{Array2, aview1};

pub struct Ledger<'a> {
    pub calendar: Calendar,
    /// Turns the Sharpe ratio of a period into that of a year.
    pub yearly: f64,
    pub all: Vec<Strategy>,
    /// A row for each strategy whose edge is not constant, and a column for each date.
    pub edges: Array2<f64>,
    /// For each of those rows: its place among `all`, and the shape of its edge.
    pub tested: Vec<(usize, Shape)>,
    /// What an edge is measured against, to follow "beats". `None` for nothing.
    pub against: Option<String>,
    /// How much less sure a mean edge is for resting on an estimated slope.
    pub widening: f64,
    /// What one of them is called.
    pub noun: &'static str,
    pub notes: Vec<String>,
    /// Tells more of the strategy at a place among `all`. Only the best is asked about.
    pub background: Box<dyn Fn(usize) -> Background + 'a>,
}

/// What is known of a strategy beside its returns. Sharpe ratios are of edges, and per period.
#[derive(Default)]
pub struct Background {
    pub timing: Option<Timing>,
    pub break_even_cost: Option<f64>,
    pub true_sharpe: Option<f64>,
    /// The lab's own, of a run.
    pub verdict: Option<Verdict>,
}

/// How positions lie in time against the returns that they earn.
pub struct Timing {
    pub lag: usize,
    /// If a position earned the return of its own row.
    pub same_period_sharpe: Option<f64>,
    /// With one more period of delay.
    pub delayed_sharpe: f64,
    pub trades: usize,
    /// How many of those were made in the direction of the first return that they earned.
    pub trades_right: usize,
}

impl<'a> Ledger<'a> {
    /// With room for `count` strategies.
    pub fn new(
        calendar: Calendar,
        count: usize,
        noun: &'static str,
        against: Option<String>,
    ) -> Self {
        let mut edges = Array2::zeros((0, calendar.len()));
        // Without the room it only grows more slowly.
        let _ = edges.reserve_rows(count);
        let background = Box::new(|_| Background::default());
        let yearly = calendar.periods_per_year().unwrap_or(1.0).sqrt();
        Self {
            calendar,
            yearly,
            all: Vec::new(),
            edges,
            tested: Vec::new(),
            against,
            widening: 1.0,
            noun,
            notes: Vec::new(),
            background,
        }
    }

    #[inline(never)]
    pub fn add(&mut self, name: String, returns: &[f64], edge: &[f64], turnover: Option<f64>) {
        let yearly = self.yearly;
        let own = Shape::of(returns);
        let shape = if std::ptr::eq(returns, edge) { own } else { Shape::of(edge) };
        let varies = |shape: Shape| shape.sd > 1e-9 * shape.mean.abs();
        // Rounding in a file leaves a levered benchmark a trace of an edge, and a first purchase
        // leaves buy and hold one.
        let is_tested = varies(shape)
            && shape.sd > 0.005 * own.sd
            && edge[1..].iter().any(|later| (later - edge[1]).abs() > 1e-9 * own.sd);
        if is_tested {
            self.tested.push((self.all.len(), shape));
            self.edges.push_row(aview1(edge)).expect("every edge has the ledger's dates");
        }
        self.all.push(Strategy {
            name,
            sharpe: defined(own.sharpe() * yearly).filter(|_| varies(own)),
            worst_drawdown: running(returns).fold(0.0, |worst, (_, drawdown)| {
                if -drawdown > worst { -drawdown } else { worst }
            }),
            turnover,
            edge_sharpe: is_tested.then(|| shape.sharpe() * yearly),
            probabilistic_sharpe: is_tested
                .then(|| Search::alone(shape, edge.len()).deflated())
                .flatten(),
        });
    }

    pub fn edge(&self, row: usize) -> &[f64] {
        self.edges.row(row).to_slice().expect("rows are stored whole")
    }
}
