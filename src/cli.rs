//! The replay command: files in, CSV out.

use crate::data::reading::{Reading, check_size};
use crate::data::source::{Data, FileChoices};
use crate::data::{History, import};
use crate::experiment::tables::Table;
use crate::experiment::{Experiment, Session, values_csv};
use crate::refusal::{Refusal, Result};
use crate::words::{listed, quoted};
use clap::Parser;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

/// Replays Hindsight experiments and reads data files, with the same numbers as the page.
#[derive(Parser)]
#[command(name = "hindsight", version)]
enum Command {
    /// Run an experiment and print one of its result tables as CSV.
    Replay {
        /// Its data files are looked for in the same folder.
        experiment: PathBuf,
        #[arg(long, value_enum, default_value = "scores")]
        table: Table,
    },
    /// Print a data file as it is understood: date, entity, column, value.
    Read {
        file: PathBuf,
        /// Only what had been released by the end of this date.
        #[arg(long, value_name = "DATE")]
        as_of: Option<String>,
    },
}

pub fn main() -> ExitCode {
    let mut notices = Vec::new();
    let outcome = match Command::parse() {
        Command::Replay { experiment, table } => replay(&experiment, table, &mut notices),
        Command::Read { file, as_of } => read(&file, as_of.as_deref(), &mut notices),
    };
    match outcome {
        Ok(csv) => {
            notices.iter().for_each(|notice| eprintln!("{notice}"));
            // A reader such as `head` may stop listening.
            let written = std::io::stdout()
                .write_all(&csv)
                .or_else(|error| if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) });
            if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(refusal) => {
            eprintln!("{}", with_settings(&refusal));
            ExitCode::from(2)
        }
    }
}

/// The page shows a refusal beside its setting and its fixes as buttons. Here they are spelled out.
fn with_settings(refusal: &Refusal) -> String {
    let ways = refusal
        .fixes
        .iter()
        .filter(|fix| fix.json != "null")
        .map(|fix| format!("{} to {}", fix.path, fix.json))
        .collect::<Vec<_>>();
    match (ways.is_empty(), refusal.path.as_str()) {
        (false, _) => format!("{refusal} (In an experiment, set {}.)", ways.join(" or ")),
        (true, "" | "/data") => refusal.to_string(),
        (true, path) => format!("{refusal} (At {path}.)"),
    }
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| Refusal::new(format!("Cannot open {}: {error}.", path.display()));
    check_size("The file", std::fs::metadata(path).map_err(unreadable)?.len())?;
    std::fs::read(path).map_err(unreadable)
}

fn load(data: &Data, folder: &Path, notices: &mut Vec<String>) -> Result<History> {
    let open = |index: usize| {
        data.example_at(index)
            .map_or_else(|| bytes_of(&folder.join(&data.files()[index].1.file)), |example| Ok(example.bytes.to_vec()))
    };
    let mut readings: Vec<Reading> = Vec::new();
    let history = import::load(data, open, &mut readings, &|_| ())?;
    notices.extend(
        readings
            .iter()
            .flat_map(|reading| reading.notices.iter().map(|notice| format!("{}: {}", reading.file, notice.text))),
    );
    Ok(history)
}

fn replay(path: &Path, table: Table, notices: &mut Vec<String>) -> Result<Vec<u8>> {
    let experiment = Experiment::from_bytes(&bytes_of(path)?)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let files = experiment.data.generate.is_none().then(|| load(&experiment.data, folder, notices)).transpose()?;
    let session = Session::open(experiment, files.map(Rc::new), None)?;
    for (index, run) in session.experiment.runs.iter().enumerate() {
        let (name, plan) = (quoted(&run.name), session.backtest(index)?.plan()?);
        notices.extend(plan.marks.iter().map(|mark| format!("Run {name}, {}: {}", mark.label, mark.cause)));
        if !plan.skipped.is_empty() {
            notices.push(format!(
                "Run {name} skips split {}, for want of a training row or a test row.",
                listed(plan.skipped.iter().map(|split| split + 1))
            ));
        }
    }
    session.table(table, &[])
}

fn read(path: &Path, as_of: Option<&str>, notices: &mut Vec<String>) -> Result<Vec<u8>> {
    let moment = |text| {
        import::end_of(text)
            .ok_or_else(|| Refusal::new(format!("--as-of {} is not a date. Write it as 2021-03-31.", quoted(text))))
    };
    let as_of = as_of.map(moment).transpose()?;
    let first = FileChoices { file: path.to_string_lossy().into(), ..FileChoices::default() };
    Ok(values_csv(&load(&Data { first, ..Data::default() }, Path::new(""), notices)?, as_of))
}
