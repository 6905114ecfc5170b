//! Everything that the course's files name exists, and every experiment that a student can reach in
//! them runs.

use crate::support::*;
use hindsight::audit::{self, Audit, Settings};
use hindsight::course::{
    Block, COURSE, Figure, Page, Piece, Quantity, Statistic, Step, View, pieces,
};
use hindsight::experiment::{Experiment, Study, settings};
use hindsight::refusal::{Refusal, Result};
use itertools::Itertools;
use serde_json::json;

fn ensure(holds: bool, problem: impl std::fmt::Debug) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::new(format!("{problem:?}"))) }
}

fn check_quantity(quantity: &Quantity, experiment: &Experiment) -> Result<()> {
    let has_worlds = matches!(experiment.study, Some(Study::Worlds(_)));
    let suits = match quantity {
        Quantity::Score(statistic, run, _) => {
            let selects = experiment.runs[experiment.run_named(run)?].model.select().is_some();
            (has_worlds || !statistic.is_over_worlds())
                && (selects
                    || !matches!(statistic, Statistic::Validated | Statistic::TypicalValidated))
        }
        Quantity::Ahead { runs, .. } => {
            has_worlds && runs.iter().all(|run| experiment.run_named(run).is_ok())
        }
        Quantity::Worlds => has_worlds,
        Quantity::Held(run) => experiment.run_named(run).is_ok() && experiment.coverage().is_some(),
        // Those are checked against the findings.
        Quantity::Audit(_) => true,
        Quantity::Coverage(_) => matches!(experiment.study, Some(Study::Bootstrap(_))),
        Quantity::Setting(path) => settings::find(&experiment.to_value(), path).is_ok(),
    };
    ensure(suits && (experiment.data.generate.is_some() || !quantity.is_truth()), quantity)
}

fn check_figure(figure: &Figure, experiment: &Experiment) -> Result<()> {
    match figure {
        Figure::Number(quantity) => check_quantity(quantity, experiment),
        Figure::Against(first, second) => {
            check_quantity(first, experiment).and(check_quantity(second, experiment))
        }
        Figure::Luck(run, _) => experiment.run_named(run).map(drop),
    }
}

fn check_step(page: &Page, step: &Step) -> Result<()> {
    let setup = step.setup().ok_or_else(|| Refusal::new("its step block must come first"))?;
    let (start, run) = page.start(setup)?;
    let mut reachable = vec![start.clone()];
    let mut audits = Vec::new();
    let mut figures = Vec::new();
    let mut views = setup.views.clone();
    for block in &step.blocks[1..] {
        match block {
            Block::Text(html) => {
                figures.extend(pieces(html)?.into_iter().filter_map(|piece| {
                    if let Piece::Figure(own) = piece { Some(own) } else { None }
                }))
            }
            Block::Guess(guess) => {
                ensure(
                    matches!(guess.figure, Figure::Number(_)) && guess.from < guess.to,
                    &guess.ask,
                )?;
                figures.push(guess.figure.clone());
                views.extend(&guess.meanwhile);
            }
            Block::Slider(slider) if slider.setting.starts_with("/audit/") => {
                let setting = Settings::number_at(&slider.setting)
                    .ok_or_else(|| Refusal::new(&slider.setting))?;
                let audit = Audit::beside(&start, setup.audit.clone().unwrap_or_default());
                for end in [
                    slider.least.unwrap_or(setting.least),
                    slider.most.unwrap_or(setting.usual_most),
                ] {
                    audits.push(audit.edited(&slider.setting, setting.json(end))?);
                }
            }
            Block::Slider(slider) => {
                let setting = settings::find(&start.to_value(), &slider.setting)?.setting;
                for end in [
                    slider.least.unwrap_or(setting.least),
                    slider.most.unwrap_or(setting.usual_most),
                ] {
                    reachable.push(start.edited(slider.changes(&setting.json(end)))?);
                }
            }
            Block::Options(options) => {
                ensure(
                    options
                        .options
                        .iter()
                        .map(|option| option.set.keys().collect_vec())
                        .all_equal(),
                    "unlike options",
                )?;
                ensure(
                    start.edited(options.options[0].set.clone())? == start,
                    "the first option is not the start",
                )?;
                for option in &options.options {
                    reachable.push(start.edited(option.set.clone())?);
                }
            }
            Block::Check(check) => {
                ensure(check.answers.iter().filter(|answer| answer.right).count() == 1, &check.ask)?
            }
            Block::Step(_) | Block::Assignment(_) => ensure(false, "a block is out of place")?,
        }
    }
    let of_audit = |figure: &Figure| {
        if let Figure::Number(Quantity::Audit(own)) = figure { Some(*own) } else { None }
    };
    let needs_audit = views.iter().any(|view| view.is_of_audit())
        || figures.iter().any(|own| of_audit(own).is_some());
    ensure(needs_audit == setup.audit.is_some(), "an audit and its views belong together")?;
    audits.extend(
        setup.audit.iter().flat_map(|own| {
            reachable.iter().map(|experiment| Audit::beside(experiment, own.clone()))
        }),
    );
    for audit in audits {
        let findings = audit::check(&audit, None, Default::default())?;
        figures
            .iter()
            .filter_map(of_audit)
            .try_for_each(|figure| ensure(findings.figure(figure).is_some(), figure))?;
    }
    for experiment in reachable {
        figures.iter().try_for_each(|figure| check_figure(figure, &experiment))?;
        views
            .iter()
            .try_for_each(|view| ensure(view.suits(&experiment, &experiment.runs[run]), view))?;
        let session = open(experiment, b"")?;
        (0..session.experiment.runs.len())
            .try_for_each(|run| session.backtest(run)?.plan().map(drop))?;
    }
    Ok(())
}

#[test]
fn every_step_and_every_position_of_its_controls_is_sound() {
    let steps = COURSE
        .lessons
        .iter()
        .chain([&COURSE.front])
        .flat_map(|page| page.steps.iter().map(move |step| (page, step)));
    let faults = steps.filter_map(|(page, step)| {
        Some(format!("{}, {}: {}", page.slug, step.title, check_step(page, step).err()?))
    });
    assert_eq!(faults.collect_vec(), [""; 0]);
}

#[test]
fn each_lesson_has_a_guess_a_control_and_a_check() {
    assert_eq!(
        COURSE.lessons.iter().map(|lesson| &lesson.slug).take(16).join(" "),
        "shuffling purging walk-forward windows peeking bootstrap committee bagging stacking \
         boosting winners-curse vintages rules paths last-year intervals"
    );
    for lesson in &COURSE.lessons {
        let has =
            |test: fn(&Block) -> bool| lesson.steps.iter().flat_map(|step| &step.blocks).any(test);
        assert!(has(|block| matches!(block, Block::Guess(_))), "{}", lesson.slug);
        assert!(
            has(|block| matches!(block, Block::Slider(_) | Block::Options(_))),
            "{}",
            lesson.slug
        );
        assert!(has(|block| matches!(block, Block::Check(_))), "{}", lesson.slug);
    }
}

#[test]
fn a_wrong_name_is_caught() {
    for figure in ["clam A", "claim", "claim A sharp", "coverage blocks", "claim A vs", "ahead A"] {
        assert!(Figure::try_from(figure.to_owned()).is_err(), "{figure}");
    }
    assert!(serde_json::from_value::<View>(json!("time-line")).is_err());
    let walk = COURSE.lessons[0].experiment("walk").unwrap();
    for figure in
        ["claim Nobody", "typical Shuffled", "validated Forward", "setting /target/horizont"]
    {
        assert!(
            check_figure(&Figure::try_from(figure.to_owned()).unwrap(), &walk).is_err(),
            "{figure}"
        );
    }
}

#[test]
fn the_guide_has_three_assignments_that_run() {
    let blocks = COURSE.guide.steps.iter().flat_map(|step| &step.blocks);
    let assignments = blocks
        .filter_map(|block| if let Block::Assignment(own) = block { Some(own) } else { None });
    let rows = |own| forecasts(&open(COURSE.guide.assigned(own).unwrap(), b"").unwrap(), 0).len();
    assert_eq!(assignments.map(|own| rows(own)).filter(|&rows| rows > 100).count(), 3);
}
