use crate::app::host::assets::Program;
use crate::app::host::pool::{self, Order, Priority};
use crate::app::uploads::Files;
use crate::data::History;
use crate::experiment::Experiment;
use crate::refusal::Result;
use crate::worker::protocol::{PackedHistory, Request};
use crate::worker::tasks::Task;
use itertools::Itertools;
use std::rc::Rc;
use std::sync::Arc;

/// The workers, as seen by one experiment.
#[derive(Clone)]
pub struct Engine {
    pub experiment: Arc<Experiment>,
    pub files: Option<Arc<Files>>,
    text: Arc<str>,
    history: Option<(String, PackedHistory)>,
    /// Each worker has a copy of the data, so large data gets fewer.
    pub workers: usize,
}

impl Engine {
    /// Workers get only the columns in use.
    pub fn new(experiment: Arc<Experiment>, files: Option<Arc<Files>>) -> Result<Self> {
        const MOST_VALUES: u64 = 12_000_000;
        let mut history = None;
        let mut values = experiment.data.generate.as_ref().map_or(0, |world| world.size().values());
        if let Some(files) = &files {
            let (summary, all) = files.loaded.outcome.as_ref().map_err(Clone::clone)?;
            let names = || summary.columns.iter().map(|column| column.name.as_str());
            if let Some((index, name)) = experiment
                .columns()
                .find_position(|name| !name.ends_with('*') && summary.column(name).is_none())
            {
                let path = match index.cmp(&experiment.features.len()) {
                    std::cmp::Ordering::Less => format!("/features/{index}/column"),
                    std::cmp::Ordering::Equal => "/target/column".into(),
                    std::cmp::Ordering::Greater => "/study/column".into(),
                };
                return Err(History::lacks(name, names()).at(&path));
            }
            let used = names().positions(|name| experiment.uses(name)).collect_vec();
            values = used.iter().map(|&index| summary.columns[index].values as u64).sum();
            let columns = used.iter().map(|&index| all.columns[index].clone()).collect();
            history = Some((
                format!("{} {used:?}", files.id),
                PackedHistory { frame: all.frame.clone(), columns },
            ));
        }
        let workers = (MOST_VALUES / values.max(1)).clamp(1, pool::size() as u64) as usize;
        Ok(Self {
            workers,
            text: experiment.to_value().to_string().into(),
            experiment,
            files,
            history,
        })
    }

    /// The same with every column of the files, whether or not the experiment uses it.
    #[must_use]
    pub fn with_all_columns(&self) -> Self {
        let whole = |files: &Arc<Files>| {
            Some((format!("{} all", files.id), files.loaded.outcome.as_ref().ok()?.1.clone()))
        };
        Self { history: self.files.as_ref().and_then(whole), workers: 1, ..self.clone() }
    }

    fn send<T: Task>(
        &self,
        priority: Priority,
        task: &T,
        on_progress: Option<Rc<dyn Fn(f64)>>,
    ) -> impl Future<Output = Result<T::Output>> + use<T> {
        let request = Request::new(T::NAME, task, self.text.to_string());
        let order = Order {
            program: Program::Engine,
            priority,
            request,
            history: self.history.clone(),
            copies: self.workers,
            on_progress,
        };
        async { pool::submit(order).await?.output.unpack() }
    }

    pub fn ask<T: Task>(
        &self,
        priority: Priority,
        task: &T,
    ) -> impl Future<Output = Result<T::Output>> + use<T> {
        self.send(priority, task, None)
    }

    /// `on_progress` hears what the task reports while it runs.
    pub fn watch<T: Task>(
        &self,
        task: &T,
        on_progress: Rc<dyn Fn(f64)>,
    ) -> impl Future<Output = Result<T::Output>> + use<T> {
        self.send(Priority::Details, task, Some(on_progress))
    }

    pub fn detail<T: Task>(&self, task: &T) -> impl Future<Output = Result<T::Output>> + use<T> {
        self.ask(Priority::Details, task)
    }

    /// Whether both experiments have the same rows, so that a run's result in one holds in the
    /// other.
    pub fn has_same_rows(&self, other: &Self) -> bool {
        let own = &self.experiment;
        let theirs = &other.experiment;
        self.has_same_data(other) && own.target == theirs.target && own.features == theirs.features
    }

    pub fn has_same_data(&self, other: &Self) -> bool {
        let id = |engine: &Self| engine.files.as_ref().map(|files| files.id);
        id(self) == id(other)
            && self.experiment.seed == other.experiment.seed
            && self.experiment.data == other.experiment.data
    }
}
