//! Files in which it is known what can be predicted, and what the app makes of them when they are
//! opened.

use crate::support::*;
use hindsight::data::source::{Data, FileChoices};
use hindsight::data::summary::Summary;
use hindsight::experiment::{Checked, Experiment};
use hindsight::judge::{self, Verdict};
use hindsight::propose;
use hindsight::random::{Seed, Stream};
use hindsight::run::Session;
use hindsight::time::{DAY, Frequency, Moment};
use itertools::Itertools;
use rand::RngExt;
use serde_json::{Value, json};
use std::rc::Rc;

pub struct Dice(pub Stream);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(Seed::new(seed).named("tests").stream())
    }

    pub fn noise(&mut self, count: usize) -> Vec<f64> {
        (&mut self.0).sample_iter(rand_distr::StandardNormal).take(count).collect()
    }

    /// AR(1) with variance 1.
    pub fn slow(&mut self, count: usize, memory: f64) -> Vec<f64> {
        let mut values = self.noise(count);
        for at in 1..count {
            values[at] = memory * values[at - 1] + (1.0 - memory * memory).sqrt() * values[at];
        }
        values
    }
}

pub fn prices(percents: &[f64]) -> Vec<f64> {
    let mut price = 50.0;
    percents
        .iter()
        .map(|percent| {
            price *= (percent / 100.0).exp();
            price
        })
        .collect()
}

/// From Monday 6 January 2014, with so many days `a_week`.
pub fn days(count: usize, a_week: usize) -> Vec<String> {
    (0..count)
        .map(|day| {
            Frequency::Daily.iso(Moment((16_076 + day / a_week * 7 + day % a_week) as i64 * DAY))
        })
        .collect()
}

pub fn months(count: usize) -> Vec<String> {
    (0..count)
        .map(|month| Frequency::Daily.iso(Moment::of_month(1965 * 12 + month as i64)))
        .collect()
}

/// From 6 January 2014, each with this `suffix`.
pub fn times(count: usize, minutes: i64, suffix: &str) -> Vec<String> {
    (0..count as i64)
        .map(|bar| Frequency::Intraday.iso(Moment(16_076 * DAY + bar * minutes * 60_000)) + suffix)
        .collect()
}

pub fn cells(values: &[f64]) -> Vec<String> {
    values
        .iter()
        .map(|value| if value.is_nan() { String::new() } else { format!("{value:.4}") })
        .collect()
}

/// As long as its shortest column.
pub fn csv(header: &str, columns: &[&[String]]) -> String {
    let rows = (0..columns.iter().map(|column| column.len()).min().unwrap())
        .map(|row| columns.iter().map(|column| &column[row]).join(","));
    Some(header.to_owned()).filter(|header| !header.is_empty()).into_iter().chain(rows).join("\n")
}

/// Files, with the experiment that is proposed for them.
#[derive(Clone)]
pub struct Upload {
    pub files: Vec<String>,
    pub summary: Summary,
    pub experiment: Experiment,
    /// The reader's and the proposal's.
    pub notes: String,
}

fn open_files(experiment: Experiment, files: &[String]) -> Session {
    let history =
        load(&experiment.data, &files.iter().map(String::as_bytes).collect_vec()).unwrap().0;
    Session::open(Checked::new(experiment).unwrap(), Some(Rc::new(history)), None).unwrap()
}

impl Upload {
    pub fn of(files: &[impl AsRef<str>]) -> Self {
        let files = files.iter().map(|file| file.as_ref().to_owned()).collect_vec();
        let data = Data::of_files(
            (0..files.len())
                .map(|index| if index == 0 { "data.csv".into() } else { format!("{index}.csv") })
                .map(FileChoices::named),
        );
        let (history, readings) =
            load(&data, &files.iter().map(String::as_bytes).collect_vec()).unwrap();
        let summary = Summary::of(&history);
        let draft = propose::draft(data, &summary, 1);
        let proposal = propose::vetted(&open_files(draft.experiment, &files)).unwrap();
        let notices =
            readings.into_iter().flat_map(|reading| reading.notices).map(|notice| notice.text);
        let notes = notices.chain(draft.notes).chain(proposal.notes).join(" ");
        Self { files, summary, experiment: proposal.experiment, notes }
    }

    pub fn edited(&self, path: &str, value: Value) -> Self {
        Self { experiment: self.experiment.edited([(path, value)]).unwrap(), ..self.clone() }
    }

    /// With these columns, each as it stands, for the only features.
    pub fn using(&self, columns: &[&str]) -> Self {
        let features = serde_json::from_value(
            columns.iter().map(|column| json!({ "column": column })).collect(),
        )
        .unwrap();
        Self { experiment: Experiment { features, ..self.experiment.clone() }, ..self.clone() }
    }

    pub fn session(&self) -> Session {
        open_files(self.experiment.clone(), &self.files)
    }

    pub fn verdict(&self) -> Verdict {
        let session = self.session();
        judge::verdict(&session.backtest(0).unwrap(), &forecasts(&session, 0), None).unwrap()
    }

    /// Such as `Close log-change 1`.
    pub fn target(&self) -> String {
        let target = json!(self.experiment.target);
        format!(
            "{} {} {}",
            self.experiment.target.column,
            target["form"].as_str().unwrap(),
            target["horizon"]
        )
    }

    pub fn feature_names(&self) -> Vec<&str> {
        self.experiment.features.iter().map(|feature| feature.name()).collect()
    }
}
