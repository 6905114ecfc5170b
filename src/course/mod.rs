//! The lessons, the front page and the teaching guide: text plus experiments, compiled from
//! `course/` by `build.rs`.

mod block;
mod figure;
mod view;

pub use block::{Answer, Assignment, Block, Check, Guess, Options, Setup, Slider};
pub use figure::{Figure, Piece, Quantity, Statistic, pieces};
pub use view::{Comparison, Slide, View};

use crate::experiment::{Experiment, starts};
use crate::refusal::{Refusal, Result};
use serde::Deserialize;
use serde_json::Value;
use std::sync::LazyLock;

#[derive(Deserialize)]
pub struct Course {
    pub lessons: Vec<Page>,
    pub front: Page,
    pub guide: Page,
}

#[derive(Deserialize)]
pub struct Page {
    pub slug: String,
    pub title: String,
    /// HTML.
    pub summary: String,
    experiments: Value,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub static COURSE: LazyLock<Course> = LazyLock::new(|| {
    crate::json::read(include_bytes!(concat!(env!("OUT_DIR"), "/course.json")))
        .expect("a block in course/ is wrong")
});

impl Course {
    /// With its place in the course.
    pub fn lesson(&self, slug: &str) -> Option<(usize, &Page)> {
        self.lessons.iter().enumerate().find(|(_, lesson)| lesson.slug == slug)
    }
}

impl Page {
    /// One of the page's own, or as `SLUG/NAME` a lesson's.
    pub fn experiment(&self, name: &str) -> Result<Experiment> {
        let found = match name.split_once('/') {
            Some((slug, name)) => {
                COURSE.lesson(slug).and_then(|(_, lesson)| lesson.experiments.get(name))
            }
            None => self.experiments.get(name),
        };
        Experiment::from_value(
            found.ok_or_else(|| Refusal::new(format!("There is no experiment {name}.")))?.clone(),
        )
    }

    pub fn assigned(&self, assignment: &Assignment) -> Result<Experiment> {
        assignment
            .experiment
            .as_ref()
            .map_or_else(|| Ok(starts::mystery()), |name| self.experiment(name))
    }

    /// The experiment that a step starts from, and the run in focus.
    pub fn start(&self, setup: &Setup) -> Result<(Experiment, usize)> {
        let experiment = self.experiment(&setup.experiment)?.edited(setup.set.clone())?;
        let run = setup.run.as_ref().map_or(Ok(0), |name| experiment.run_named(name))?;
        Ok((experiment, run))
    }
}

impl Step {
    pub fn setup(&self) -> Option<&Setup> {
        if let Some(Block::Step(setup)) = self.blocks.first() { Some(setup) } else { None }
    }

    /// With its place among the blocks.
    pub fn guess(&self) -> Option<(usize, &Guess)> {
        self.blocks.iter().enumerate().find_map(|(place, block)| {
            if let Block::Guess(guess) = block { Some((place, guess)) } else { None }
        })
    }
}
