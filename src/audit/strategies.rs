//! The verdict on the best of a ledger's strategies.

use super::accidents::{self, Report};
use super::ledger::{Background, Ledger};
use super::luck::{Luck, Resampler};
use super::{Audit, Check, Curves, Details, Figure, Findings, Strategies, halves};
use crate::format;
use crate::judge::Finding;
use crate::refusal::{Refusal, Result};
use crate::resample::{Bootstrap, Scheme, cautious_block};
use crate::score::accuracy::Draws;
use crate::score::deflated::{Search, spread_of};
use crate::stats::Shape;
use crate::time::Frequency;
use crate::words::{counted, grouped, isolated, listed, quoted};
use itertools::Itertools;
use ndarray::{Array2, Axis, s};

const LEVEL: f64 = 0.05;
const FEWEST_PERIODS: usize = 24;
const FEWEST_BLOCKS: usize = 4;

/// The search's test on one matrix of edges.
struct Tested {
    best: usize,
    block: usize,
    luck: Luck,
    /// With more tries than columns.
    search_p: Option<f64>,
}

impl Tested {
    fn new(
        edges: &Array2<f64>,
        shapes: &[Shape],
        more_tries: Option<usize>,
        draws: Draws,
        widening: f64,
    ) -> Result<Self> {
        let best =
            shapes.iter().position_min_by(|a, b| b.sharpe().total_cmp(&a.sharpe())).unwrap_or(0);
        let by_date = || edges.sum_axis(Axis(0)).to_vec();
        let block = draws.block.unwrap_or_else(|| cautious_block(&by_date()));
        let resampler = Resampler::new(edges, block, draws, widening)?;
        let search_p =
            more_tries.map(|tries| resampler.chance_among(&edges.row(best).to_vec(), tries));
        Ok(Self { best, block, luck: resampler.luck(edges, shapes), search_p })
    }

    fn p_value(&self) -> f64 {
        self.search_p.unwrap_or(self.luck.widened_p)
    }
}

/// Whether the search passes on sums that are long enough to outlast this `memory`. Some memory is
/// left in them, so the level is halved.
fn passes_on_sums(
    ledger: &Ledger,
    block: usize,
    memory: f64,
    more_tries: Option<usize>,
    draws: Draws,
) -> Result<bool> {
    const FEWEST_SUMS: usize = 8;
    let edges = &ledger.edges;
    let length = block.max((9.0 * memory / (1.0 - memory * memory)).ceil() as usize).max(2);
    let count = edges.ncols() / length;
    if count < FEWEST_SUMS {
        return Ok(false);
    }
    let first = edges.ncols() % length;
    let sums = Array2::from_shape_fn((edges.nrows(), count), |(row, part)| {
        edges.slice(s![row, first + part * length..first + (part + 1) * length]).sum()
    });
    let shapes = sums.rows().into_iter().map(|row| Shape::of(&row.to_vec())).collect_vec();
    Ok(Tested::new(&sums, &shapes, more_tries, Draws { block: Some(2), ..draws }, ledger.widening)?
        .p_value()
        <= LEVEL / 2.0)
}

/// Names the strategies that have no edge to test, and refuses if that is all of them.
fn constants(ledger: &Ledger) -> Result<Option<String>> {
    let names = ledger
        .all
        .iter()
        .filter(|own| own.edge_sharpe.is_none())
        .map(|own| quoted(&own.name))
        .collect_vec();
    let why = ledger.against.as_ref().map_or("never changes".into(), |against| {
        format!("is constant, or does no more than {against} at a fixed size")
    });
    match (names.len(), ledger.tested.len()) {
        (0, 1..) => Ok(None),
        (_, 1..) => {
            Ok(Some(format!("Left out of the tests, since each {why}: {}.", listed(names))))
        }
        _ => Err(Refusal::new(format!(
            "There is nothing to test, since each column {why}: {}. Choose other columns.",
            listed(names)
        ))),
    }
}

fn search_checks(tested: &Tested, search: Search, ledger: &Ledger, report: &mut Report) {
    let p = |value: f64| {
        format!(
            "p {}",
            if value < 0.001 {
                "< 0.001".into()
            } else {
                format!("= {}", format::p_value(Some(value)))
            }
        )
    };
    report.figure(Figure::SpaP, tested.luck.spa_p);
    report.figure(Figure::LuckP, tested.p_value());
    report.figure(Figure::RealityCheckP, tested.luck.reality_check_p);
    let hurdle = report.figure(Figure::Hurdle, search.hurdle() * ledger.yearly);
    let (note, method) = match tested.search_p {
        Some(_) => (
            "Student's t, corrected for the tries",
            "The tries that are not in the file are taken to be independent. The best one's mean \
             edge is divided by its bootstrap standard error, and p is the chance that one of so \
             many tries would reach that with no skill."
                .into(),
        ),
        None => (
            "Superior predictive ability",
            format!(
                "Hansen's test. Every strategy's edge is removed, and {} histories are drawn in \
                 blocks of about {} dates, the same for all. Their Sharpe ratios are widened a \
                 little, since a bootstrap understates luck. p is the share in which the best \
                 Sharpe ratio is at least yours. It passes at 0.05 or less, and decides the \
                 verdict.",
                grouped(tested.luck.best.len()),
                tested.block
            ),
        ),
    };
    report.checks.push(Check::new(
        "luck",
        "Beats luck, counting every try",
        tested.p_value() <= LEVEL,
        p(tested.p_value()),
        note,
        method,
    ));
    report.checks.push(Check::new(
        "reality-check",
        "The largest mean gain beats luck too",
        tested.luck.reality_check_p <= LEVEL,
        p(tested.luck.reality_check_p),
        "Reality Check",
        "White's test, on the same histories. It compares mean edges and not Sharpe ratios, so \
         one wild strategy can drown a steady one. It counts only the columns in the file.",
    ));
    let confidence = report.figure(Figure::DeflatedSharpe, search.deflated());
    report.checks.push(Check::new(
        "deflated-sharpe",
        "Confidence that the best has any skill",
        search.deflated().map(|confidence| confidence >= 1.0 - LEVEL),
        confidence,
        "Deflated Sharpe ratio",
        format!(
            "The best of {} with no skill would reach a Sharpe ratio of {hurdle}. This is the \
             confidence that the true ratio is above that, allowing for skewness and fat tails, \
             after Bailey and López de Prado. It passes at 95%.",
            counted(search.trials, "independent trial")
        ),
    ));
}

fn record_check(search: Search, ledger: &Ledger, report: &mut Report) {
    let Some(needed) = search.labels_needed(LEVEL) else { return };
    report.figure(Figure::PeriodsNeeded, needed);
    let length = |periods: f64| match ledger.calendar.frequency() {
        Frequency::Undated => counted(periods.ceil() as usize, "period"),
        _ => format!("{} years", format::number(periods / ledger.yearly.powi(2))),
    };
    report.checks.push(Check::new(
        "record",
        "The record is long enough",
        needed <= search.independent_labels,
        length(needed),
        format!("What it would need. It has {}", length(search.independent_labels)),
        "How long the best would have to keep its present Sharpe ratio to pass at 5%, if all the \
         tries were independent. Tries that are alike need less.",
    ));
}

fn headline(finding: Finding, ledger: &Ledger, tried: usize) -> String {
    let noun = ledger.noun;
    let subject =
        if ledger.all.len() > 1 { format!("Your best {noun}") } else { format!("Your {noun}") };
    match (finding, tried) {
        (Finding::Leak, _) => {
            format!("{subject} looks ahead, so its record is no evidence of skill.")
        }
        (Finding::TooFew, _) => format!("{subject} has too short a record to tell it from luck."),
        (Finding::Suspect, _) => format!("{subject} is too good to be true."),
        (Finding::Skill, _) if ledger.against.is_none() => format!(
            "{subject} gains more than luck explains, but has not been set against a benchmark."
        ),
        (Finding::Skill, 1) => format!(
            "{subject} does better than luck explains, if it is the only one that you tried."
        ),
        (Finding::Skill, _) => format!(
            "{subject} does better than luck explains, even as the best of {}.",
            grouped(tried)
        ),
        (_, 1) => format!("{subject} does no better than luck."),
        _ => format!("{subject} is no better than the best of {} lucky ones.", grouped(tried)),
    }
}

pub fn judge(mut ledger: Ledger, audit: &Audit) -> Result<Findings> {
    ledger.notes.extend(constants(&ledger)?);
    let (periods, draws, yearly) = (ledger.calendar.len(), audit.draws(), ledger.yearly);
    Bootstrap { kind: Scheme::Stationary, block: draws.block }.check(periods)?;
    let shapes = ledger.tested.iter().map(|&(_, shape)| shape).collect_vec();
    let more_tries = audit.settings.tried.filter(|&tried| tried > ledger.all.len());
    let tried = more_tries.unwrap_or(shapes.len());
    let tested = Tested::new(&ledger.edges, &shapes, more_tries, draws, ledger.widening)?;
    let (place, shape) = ledger.tested[tested.best];
    let edge = ledger.edge(tested.best);
    let background = (ledger.background)(place);
    let least_variance = if more_tries.is_some() { 1.0 / periods as f64 } else { 0.0 };
    let variance =
        spread_of(&shapes.iter().map(|shape| shape.sharpe()).collect_vec()).max(least_variance);
    let search = Search { trials: tried, variance, ..Search::alone(shape, periods) };

    let mut report = Report::default();
    for (figure, count) in
        [(Figure::Tried, tried), (Figure::Periods, periods), (Figure::Block, tested.block)]
    {
        report.figure(figure, count as f64);
    }
    let sharpe = report.figure(Figure::EdgeSharpe, shape.sharpe() * yearly);
    report.figure(Figure::ProbabilisticSharpe, ledger.all[place].probabilistic_sharpe);
    report.figure(Figure::TrueSharpe, background.true_sharpe.map(|truth| truth * yearly));
    search_checks(&tested, search, &ledger, &mut report);
    let halves = halves::of(&ledger.edges);
    if let Some(halves) = &halves {
        let value = report.figure(Figure::OverfittingProbability, halves.probability);
        let method = "The dates are cut into 16 blocks, which make 12,870 halves. The best \
                      strategy of each half is ranked on the other half. With no skill it falls \
                      below the median half of the time. It passes under 20%. Strategies that are \
                      all equally good fail it too.";
        report.checks.push(Check::new(
            "overfitting",
            "The winner stays in the top half",
            halves.probability < 0.2,
            format!("{value} fall"),
            "Probability of backtest overfitting",
            method,
        ));
    }
    let mistimed = background
        .timing
        .as_ref()
        .and_then(|timing| accidents::timing(timing, yearly, &mut report));
    let memory = accidents::smoothing(edge, yearly, &mut report);
    let riskless = accidents::never_loses(edge);
    let concentrated = accidents::concentration(&ledger, edge, &mut report);
    accidents::cost(&background, audit.settings.cost, &mut report);
    record_check(search, &ledger, &mut report);

    let Background { timing, verdict, .. } = background;
    let of_lab = |finding| {
        verdict
            .as_ref()
            .filter(|verdict| verdict.finding == finding)
            .map(|verdict| verdict.sentence.clone())
    };
    let leak = mistimed
        .clone()
        .filter(|_| timing.is_some_and(|timing| timing.lag == 0))
        .or(of_lab(Finding::Leak));
    let memory = memory.into_iter().chain(shared_memory(&ledger)).reduce(f64::max);
    let (finding, why) = match () {
        () if leak.is_some() => (Finding::Leak, leak),
        () if periods < FEWEST_PERIODS || periods < FEWEST_BLOCKS * tested.block => {
            (Finding::TooFew, Some(format!("It has {}.", counted(periods, "period"))))
        }
        () if tested.p_value() > LEVEL || shape.mean <= 0.0 => (Finding::Luck, None),
        () if mistimed.is_some() || riskless.is_some() => (Finding::Suspect, mistimed.or(riskless)),
        () if of_lab(Finding::Suspect).is_some() => (Finding::Suspect, of_lab(Finding::Suspect)),
        () if verdict.as_ref().is_some_and(|verdict| verdict.finding != Finding::Skill) => (
            Finding::Luck,
            verdict.map(|verdict| {
                format!("The lab, which knows how it was validated, says: {}", verdict.sentence)
            }),
        ),
        () => match memory {
            Some(memory) if !passes_on_sums(&ledger, tested.block, memory, more_tries, draws)? => (
                Finding::Suspect,
                Some(
                    "Its returns look smoothed, and on sums over whole blocks luck can explain it."
                        .into(),
                ),
            ),
            _ => (Finding::Skill, concentrated.map(|gain| format!("But {gain}"))),
        },
    };

    let name = isolated(&ledger.all[place].name).into_owned();
    let claim = match &ledger.against {
        Some(against) => {
            format!("The edge of {name} over {against} has a Sharpe ratio of {sharpe}.")
        }
        None => format!("{name} has a Sharpe ratio of {sharpe}."),
    };
    let rivals =
        if tried > 1 { format!("the best of {}", grouped(tried)) } else { "one try".into() };
    let by_luck = format!(
        "With no skill, {rivals} does as well {} of the time.",
        format::chance(tested.p_value())
    );
    let caveat = ledger
        .against
        .is_none()
        .then(|| "With no benchmark, merely holding a rising market would pass too.".into());
    let by_luck = matches!(finding, Finding::Luck | Finding::Skill).then_some(by_luck);
    let mut notes = std::mem::take(&mut ledger.notes);
    notes.extend(
        (ledger.calendar.frequency() == Frequency::Undated)
            .then(|| "There are no dates, so Sharpe ratios are per period.".into()),
    );
    let label = ledger
        .against
        .as_ref()
        .map_or("Cumulative return".into(), |against| format!("Cumulative gain over {against}"));
    Ok(Findings {
        finding,
        headline: headline(finding, &ledger, tried),
        detail: [Some(claim), by_luck, why, caveat].into_iter().flatten().join(" "),
        best: ledger.all[place].name.clone(),
        tried,
        notes,
        checks: report.checks,
        curves: Curves::new(ledger.calendar.clone(), label, shapes.len(), tested.best, |row| {
            ledger.edge(row)
        }),
        details: Details::Strategies(Strategies {
            figures: report.figures,
            by_luck: tested.luck.best.iter().map(|sharpe| sharpe * yearly).collect(),
            halves: halves
                .iter()
                .flat_map(|halves| &halves.sample)
                .map(|(sharpes, fell)| (sharpes.map(|sharpe| sharpe * yearly), *fell))
                .collect(),
            all: ledger.all,
        }),
    })
}

/// The strategies' mean autocorrelation, if that is plainly positive. A short record can hide it in
/// any one of them.
fn shared_memory(ledger: &Ledger) -> Option<f64> {
    const MOST_STUDIED: usize = 50;
    let rows = (0..ledger.edges.nrows()).step_by(ledger.edges.nrows().div_ceil(MOST_STUDIED));
    let memories =
        rows.flat_map(|row| crate::stats::autocorrelations(ledger.edge(row), 1)).collect_vec();
    crate::stats::mean(&memories).filter(|&memory| memory > 0.15)
}
