//! Forecasts that come with their outcomes. Every row is scored like a run's test row.

use super::columns::{self, Shared};
use super::{Audit, Curves, Details, Findings, Forecasters, Scored, forecast_checks};
use crate::data::History;
use crate::judge::{self, Case, Finding, Verdict};
use crate::random::Seed;
use crate::refusal::{Refusal, Result};
use crate::run::Scorecard;
use crate::sample::Forecasts;
use crate::score::accuracy::{Errors, confidence_set};
use crate::score::{DateSums, Forecaster, Scoring};
use crate::stats::defined;
use crate::time::Calendar;
use crate::words::{counted, grouped, listed, quoted};
use itertools::Itertools;

const MOST_FORECASTS: usize = 200;

/// Forecasts of the same outcomes.
pub struct Contest {
    pub all: Vec<(String, Forecasts)>,
    /// The one that the forecasts' periods count in.
    pub calendar: Calendar,
    pub scoring: Scoring,
    pub notes: Vec<String>,
}

/// The outcomes on the `rows` that have every forecast, with the baselines that were known a
/// `horizon` earlier, or at each row's cutoff if there are `leads`.
fn outcomes(
    history: &History,
    actual: &[f64],
    rows: &[usize],
    horizon: usize,
    leads: Option<&[f64]>,
) -> Forecasts {
    let frame = &history.frame;
    let mut known = vec![(0.0, 0.0); frame.calendar.len()];
    for (row, value) in actual.iter().enumerate().filter(|(_, value)| value.is_finite()) {
        let own = &mut known[frame.period(row)];
        *own = (own.0 + value, own.1 + 1.0);
    }
    (1..known.len()).for_each(|period| {
        known[period] =
            (known[period].0 + known[period - 1].0, known[period].1 + known[period - 1].1)
    });
    let mut forecasts = Forecasts::default();
    for &row in rows {
        let entity = frame.entity(row);
        let lead =
            leads.map_or(Some(horizon), |leads| defined(leads[row]).map(|lead| lead as usize));
        let then = lead.and_then(|lead| frame.period(row).checked_sub(lead));
        let is_known =
            |&earlier: &usize| Some(frame.period(earlier)) <= then && actual[earlier].is_finite();
        // An outcome from before the cutoff is older than what the forecast knew, and so too easy
        // to beat.
        let last = then
            .and_then(|_| (frame.rows(entity).start..row).rev().find(is_known))
            .filter(|&last| leads.is_none() || Some(frame.period(last)) == then);
        forecasts.split.push(0);
        forecasts.period.push(frame.period(row) as u32);
        forecasts.entity.push(entity as u32);
        forecasts.actual.push(actual[row]);
        forecasts.baseline.push(then.map_or(f64::NAN, |then| known[then].0 / known[then].1));
        forecasts.unchanged.push(last.map_or(f64::NAN, |last| actual[last]));
    }
    forecasts
}

pub fn check(history: &History, audit: &Audit) -> Result<Findings> {
    let (frame, settings) = (&history.frame, &audit.settings);
    let actual = columns::required(history, settings.actual.as_ref(), "actual", "what happened")?;
    let chosen = columns::matching(history, &settings.forecasts, settings.actual.as_ref())
        .map_err(|refusal| refusal.at("/forecasts"))?;
    if chosen.len() > MOST_FORECASTS {
        let message = format!(
            "There are {} forecasts, and the limit is {MOST_FORECASTS}. Choose fewer.",
            grouped(chosen.len())
        );
        return Err(Refusal::new(message).at("/forecasts"));
    }
    columns::check_size(5 * chosen.len(), frame.row_count())?;
    let mut shared = Shared::new(frame.row_count());
    [actual].iter().chain(&chosen).for_each(|column| shared.with(&column.name, &column.values));
    let rows = shared
        .places
        .iter()
        .positions(|&place| place)
        .sorted_by_key(|&row| frame.period(row))
        .collect_vec();
    let periods = rows.iter().map(|&row| frame.period(row)).dedup().collect_vec();
    let (calendar, dropped) = shared.settle(&frame.calendar, &periods, 0)?;
    let leads = history
        .columns
        .iter()
        .find(|column| column.origin.is_lead)
        .map(|column| &column.values[..]);
    let longest = leads.into_iter().flatten().fold(1.0, |longest, &lead| lead.max(longest));
    let horizon = settings.horizon.unwrap_or(1).max(longest as usize);
    let outcomes = outcomes(history, &actual.values, &rows, horizon, leads);
    if leads.is_some() && outcomes.unchanged.iter().all(|last| last.is_nan()) {
        let message = "The file has no outcome on any cutoff, so the forecasts cannot be set \
                       against no change. Add the rows of those dates, or use cutoffs that are \
                       one horizon apart.";
        return Err(Refusal::new(message).at("/actual"));
    }
    let at_cutoff = leads.map(|_| "Each baseline knows what was known at its row's cutoff.".into());
    if outcomes.actual.iter().all_equal() {
        return Err(Refusal::new(format!(
            "{} never changes, so there is nothing to forecast. Choose the column of what \
             happened.",
            quoted(&actual.name)
        ))
        .at("/actual"));
    }
    let with_forecasts = |column: &&crate::data::Column| {
        let predicted = rows.iter().map(|&row| column.values[row]).collect_vec();
        // Before any outcome is known there is no baseline, and so nothing to gain or lose.
        let baseline = outcomes
            .baseline
            .iter()
            .zip(&predicted)
            .map(|(&mean, &own)| defined(mean).unwrap_or(own))
            .collect();
        (column.name.clone(), Forecasts { predicted, baseline, ..outcomes.clone() })
    };
    let contest = Contest {
        all: chosen.iter().map(with_forecasts).collect(),
        calendar: frame.calendar.clone(),
        scoring: Scoring::of(&outcomes.actual, &outcomes.unchanged, &calendar, horizon),
        notes: dropped.into_iter().chain(at_cutoff).collect(),
    };
    judge(contest, audit, |_| Ok(None))
}

/// The errors of the baseline with the least squared error.
fn closest_baseline(forecasts: &Forecasts, scoring: Scoring) -> Errors {
    let who = scoring.strongest_baseline(forecasts);
    Errors::new(&untrained(who.name()), forecasts, &who.forecasts(forecasts))
}

/// Nothing is trained here, so the mean is that of the outcomes known by then.
fn untrained(text: &str) -> String {
    text.replace(Forecaster::TrainingMean.name(), "the mean so far")
}

/// The mean of the first few outcomes is so poor that any sensible constant beats it.
fn beats_the_final_mean(case: &Case, tried: usize) -> Result<bool> {
    let mean = crate::stats::mean(&case.forecasts.actual).unwrap_or(0.0);
    let forecasts =
        &Forecasts { baseline: vec![mean; case.forecasts.len()], ..case.forecasts.clone() };
    let date_sums = DateSums::new(forecasts, case.date_sums.scoring()).best_of(tried);
    let case = Case { subject: String::new(), forecasts, date_sums, ..*case };
    Ok(matches!(judge::judge(&case, || Ok(None))?.finding, Finding::Skill | Finding::Behind))
}

/// `of_lab` gives the lab's own verdict on the forecasts at a place, if they are a run's.
pub fn judge(
    contest: Contest,
    audit: &Audit,
    of_lab: impl FnOnce(usize) -> Result<Option<Verdict>>,
) -> Result<Findings> {
    const LATEST: usize = 200;
    let Contest { all, calendar, scoring, mut notes } = contest;
    let (metric, seed) = (scoring.lead(), Seed::new(audit.seed));
    let scored = |(name, forecasts): &(String, Forecasts)| Scored {
        name: name.clone(),
        card: Scorecard::of(forecasts, scoring),
        uncertainty: DateSums::new(forecasts, scoring).uncertainty(seed.named("intervals")),
    };
    let scored = all.iter().map(scored).collect_vec();
    let merit = |own: &Scored| {
        own.card.model.get(metric).map_or(f64::NEG_INFINITY, |score| metric.merit(score))
    };
    let best = scored.iter().position_min_by(|a, b| merit(b).total_cmp(&merit(a))).unwrap_or(0);
    let (name, forecasts) = &all[best];
    let tried = audit.settings.tried.unwrap_or(0).max(all.len());
    let (copy, doubt) = forecast_checks::copy(forecasts, scoring);
    let of_lab = of_lab(best)?;
    let doubt = doubt.or(of_lab
        .as_ref()
        .filter(|own| own.finding == Finding::Suspect)
        .map(|_| "the lab says why".into()));
    let case = Case {
        subject: if tried > 1 {
            format!("{}, the best of {},", quoted(name), grouped(tried))
        } else {
            quoted(name)
        },
        forecasts,
        date_sums: DateSums::new(forecasts, scoring).best_of(tried),
        metric,
        seed,
        leaks: of_lab.is_some_and(|own| own.finding == Finding::Leak),
    };
    let mut verdict = judge::judge(&case, || Ok(doubt.map(|doubt| (doubt, Vec::new()))))?;
    if verdict.finding == Finding::Skill && !beats_the_final_mean(&case, tried)? {
        let claim = judge::claim(&case.subject, metric, case.date_sums.scores().get(metric));
        verdict.finding = Finding::Luck;
        verdict.sentence = format!("{claim}, but knowing the average outcome explains that.");
    }

    let errors = all.iter().map(|(name, own)| Errors::new(name, own, &own.predicted)).collect_vec();
    let pairs = errors
        .iter()
        .enumerate()
        .flat_map(|(index, own)| errors[..index].iter().map(move |other| (own, other)));
    let mut tests =
        pairs.map(|(own, other)| own.diebold_mariano(other, scoring.horizon)).collect_vec();
    if scoring.horizon == 1 {
        tests.extend(confidence_set(&errors.iter().collect_vec(), audit.draws()));
    }
    let baseline = closest_baseline(forecasts, scoring);
    let accuracy =
        forecast_checks::accuracy(&errors[best].diebold_mariano(&baseline, scoring.horizon), tried);
    let echo = forecast_checks::echo(forecasts);
    let echoes = all
        .iter()
        .filter(|(other, own)| other != name && forecast_checks::echo(own).passed == Some(false));
    let echoes = listed(echoes.map(|(name, _)| quoted(name)));
    notes.extend((!echoes.is_empty()).then(|| {
        format!("Among the others, these are little more than the last known outcome: {echoes}.")
    }));
    let dates =
        errors[best].gains(&baseline).into_iter().map(|(period, _)| period as usize).collect_vec();
    let detail = format!(
        "{} on {}, scored as they are.{}",
        counted(forecasts.len(), "forecast"),
        counted(dates.len(), "date"),
        if echo.passed == Some(false) {
            " They are little more than the last known outcome."
        } else {
            ""
        }
    );
    let gains = |index: usize| {
        let own = errors[index].gains(&baseline);
        let on = |period: &usize| {
            own.binary_search_by_key(&(*period as u32), |gain| gain.0)
                .map_or(0.0, |place| own[place].1)
        };
        dates.iter().map(on).collect_vec()
    };
    let label = format!("Squared error saved against {}", baseline.name);
    let last_entity = forecasts.entity.last();
    let latest = (0..forecasts.len())
        .rev()
        .filter(|&row| forecasts.entity.get(row) == last_entity)
        .take(LATEST);
    let place = |row: usize| {
        dates.partition_point(|&period| period < forecasts.period[row] as usize) as f64
    };
    let latest = latest
        .map(|row| [place(row), forecasts.actual[row], forecasts.predicted[row]])
        .collect_vec();
    Ok(Findings {
        finding: verdict.finding,
        headline: untrained(&verdict.sentence),
        detail,
        best: name.clone(),
        tried,
        notes,
        checks: [forecast_checks::luck(&verdict, &scored[best], tried), accuracy]
            .into_iter()
            .chain(forecast_checks::confidence_set(&tests))
            .chain([echo, copy])
            .collect(),
        curves: Curves::new(calendar.keeping(dates.iter().copied()), label, all.len(), best, gains),
        details: Details::Forecasts(Forecasters {
            metric,
            all: scored,
            tests,
            latest: latest.into_iter().rev().collect(),
        }),
    })
}
