//! The replay command: files in, CSV out.

mod audit;

use crate::audit::Audit;
use crate::classroom::gradebook::{self, Entry, Marked};
use crate::classroom::homework::HandIn;
use crate::data::reading::{Reading, check_size};
use crate::data::source::{Data, FileChoices};
use crate::data::summary::Summary;
use crate::data::{History, checksum, import};
use crate::experiment::{Checked, Experiment, starts};
use crate::export::script::{self, Language};
use crate::export::{self, Table, values_csv};
use crate::propose;
use crate::refusal::{Refusal, Result};
use crate::run::Session;
use crate::sample::formula;
use crate::words::{listed, quoted};
use clap::Parser;
use itertools::Itertools;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

/// Replays Hindsight experiments and reads data files, with the same numbers as the page.
#[derive(Parser)]
#[command(name = "hindsight", version)]
enum Command {
    /// Run an experiment and print one of its result tables as CSV, or mark homework.
    Replay {
        /// An experiment, whose data files are looked for in the same folder, or any number of
        /// homework files.
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Left out: the scores, or for homework the table for marking.
        #[arg(long, value_enum)]
        table: Option<Table>,
    },
    /// Print the experiment that the page opens for these data files, joined in this order.
    Propose {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Check a backtest that was made elsewhere, and print the verdict as CSV.
    Audit(audit::Arguments),
    /// Write a run as a script with its data.
    Script {
        experiment: PathBuf,
        #[arg(long, value_enum)]
        language: Language,
        /// The run's name. Left out, the first.
        #[arg(long)]
        run: Option<String>,
        #[arg(long, value_name = "FOLDER")]
        into: PathBuf,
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
        Command::Replay { files, table } => replay(&files, table, &mut notices),
        Command::Script { experiment, language, run, into } => {
            write_script(&experiment, language, run.as_deref(), &into, &mut notices)
                .map(|()| Vec::new())
        }
        Command::Audit(arguments) => audit::run(arguments, &mut notices),
        Command::Propose { files } => proposal(&files, &mut notices),
        Command::Read { file, as_of } => read(&file, as_of.as_deref(), &mut notices),
    };
    match outcome {
        Ok(csv) => {
            for notice in &notices {
                eprintln!("{notice}");
            }
            // A reader such as `head` may stop listening.
            let written = std::io::stdout().write_all(&csv).or_else(|error| {
                if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
            });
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
        if let Some(example) = data.example_at(index) {
            return Ok(example.bytes.to_vec());
        }
        let FileChoices { file, fingerprint, .. } = data.files()[index].1;
        let bytes = bytes_of(&folder.join(file))?;
        if fingerprint.as_ref().is_some_and(|wanted| *wanted != checksum::fingerprint(&bytes)) {
            notices.push(format!(
                "{file}: This is not the same file that the experiment was made with, so its \
                 numbers may differ."
            ));
        }
        Ok(bytes)
    };
    let mut readings: Vec<Reading> = Vec::new();
    let history =
        formula::derived(import::load(data, open, &mut readings, &|_| ())?, &data.derive)?;
    notices.extend(readings.iter().flat_map(notices_of));
    Ok(history)
}

fn notices_of(reading: &Reading) -> impl Iterator<Item = String> {
    reading.notices.iter().map(|notice| format!("{}: {}", reading.file, notice.text))
}

/// The files as they are first opened, joined in this order.
fn data_of(paths: &[PathBuf]) -> Result<Data> {
    let choices = |path: &PathBuf| {
        let fingerprint = Some(checksum::fingerprint(&bytes_of(path)?));
        Ok(FileChoices { fingerprint, ..FileChoices::named(path.to_string_lossy().into()) })
    };
    let data = Data::of_files(paths.iter().map(choices).collect::<Result<Vec<_>>>()?);
    data.check().map(|()| data)
}

fn proposal(paths: &[PathBuf], notices: &mut Vec<String>) -> Result<Vec<u8>> {
    let data = data_of(paths)?;
    let mut history = load(&data, Path::new(""), notices)?;
    let summary = Summary::of(&history);
    let draft = propose::draft(data, &summary, starts::opening().seed);
    if summary.converted().next().is_some() {
        history = load(&draft.experiment.data, Path::new(""), &mut Vec::new())?;
    }
    let proposal = propose::vetted(&Session::open(
        Checked::new(draft.experiment)?,
        Some(Rc::new(history)),
        None,
    )?)?;
    notices.extend(draft.notes.into_iter().chain(proposal.notes));
    Ok(format!("{:#}\n", proposal.experiment.to_value()).into_bytes())
}

fn open(path: &Path, notices: &mut Vec<String>) -> Result<Session> {
    let bytes = bytes_of(path)?;
    let experiment = HandIn::from_bytes(&bytes)
        .map_or_else(|| Experiment::from_bytes(&bytes), |file| Ok(file?.experiment))?;
    session_of(experiment, path.parent().unwrap_or(Path::new("")), notices)
}

fn session_of(experiment: Experiment, folder: &Path, notices: &mut Vec<String>) -> Result<Session> {
    let files = experiment
        .data
        .generate
        .is_none()
        .then(|| load(&experiment.data, folder, notices))
        .transpose()?;
    Session::open(Checked::new(experiment)?, files.map(Rc::new), None)
}

fn write_script(
    path: &Path,
    language: Language,
    run: Option<&str>,
    into: &Path,
    notices: &mut Vec<String>,
) -> Result<()> {
    let session = open(path, notices)?;
    let files = script::files(
        export::script_input(
            &session,
            run.map_or(Ok(0), |name| session.experiment.run_named(name))?,
        )?,
        language,
    )?;
    // A student's edits to an earlier export must survive.
    if let Some((name, _)) = files.iter().find(|(name, _)| into.join(name).exists()) {
        return Err(Refusal::new(format!(
            "{} is already there. Choose another folder.",
            into.join(name).display()
        )));
    }
    std::fs::create_dir_all(into)
        .and_then(|()| {
            files.iter().try_for_each(|(name, bytes)| std::fs::write(into.join(name), bytes))
        })
        .map_err(|error| Refusal::new(format!("Cannot write to {}: {error}.", into.display())))
}

/// Marks the homework among `paths`, also inside zips. `None` if there is none. The teacher's data
/// is looked for among them too, and then beside the first.
fn mark(paths: &[PathBuf], notices: &mut Vec<String>) -> Option<Vec<Entry>> {
    let mut files = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = bytes_of(path);
        let inside =
            import::documents_in(bytes.as_deref().unwrap_or_default(), Experiment::MOST_BYTES + 1);
        if inside.is_empty() {
            files.push((name, bytes.and_then(|bytes| HandIn::expected(&bytes))));
        }
        files.extend(inside.into_iter().map(|(name, bytes)| (name, HandIn::expected(&bytes))));
    }
    let hand_ins = files.iter().filter_map(|(_, file)| file.as_ref().ok()).cloned().collect_vec();
    let is_meant =
        |path: &PathBuf| bytes_of(path).is_ok_and(|bytes| HandIn::from_bytes(&bytes).is_some());
    if hand_ins.is_empty() && !paths.iter().any(is_meant) {
        return None;
    }
    let wanted =
        hand_ins.iter().filter_map(HandIn::withheld).flat_map(|withheld| withheld.data.files());
    let wanted = wanted.map(|(_, choices)| choices.file.clone()).collect_vec();
    files.retain(|(name, _)| !wanted.contains(name));
    let given = paths.iter().find(|path| wanted.iter().any(|name| path.ends_with(name)));
    let folder = given.unwrap_or(&paths[0]).parent().unwrap_or(Path::new(""));
    let mut last = None::<Session>;
    let mut mark = |hand_in: HandIn| {
        let experiment = hand_in.to_mark();
        let session = match last.take().filter(|last| last.experiment.data == experiment.data) {
            Some(last) => last.varied(experiment)?,
            None => session_of(experiment, folder, notices)?,
        };
        Ok(Marked { marks: hand_in.mark(last.insert(session))?, hand_in })
    };
    let entries = files
        .into_iter()
        .map(|(file, hand_in)| Entry { file, outcome: hand_in.and_then(&mut mark) });
    Some(gradebook::cross_checked(entries.collect()))
}

fn replay(paths: &[PathBuf], table: Option<Table>, notices: &mut Vec<String>) -> Result<Vec<u8>> {
    if table.is_none()
        && let Some(entries) = mark(paths, notices)
    {
        return Ok(gradebook::csv(&entries));
    }
    let [path] = paths else {
        return Err(Refusal::new(
            "A result table is of one experiment. Name one file, or only homework and no --table.",
        ));
    };
    let bytes = bytes_of(path)?;
    if Audit::is_in(&bytes) {
        return audit::replay(
            &Audit::from_bytes(&bytes)?,
            path.parent().unwrap_or(Path::new("")),
            table,
            notices,
        );
    }
    let session = open(path, notices)?;
    for (run, plan) in session.experiment.runs.iter().zip(session.plans()?) {
        let name = quoted(&run.name);
        notices.extend(
            plan.marks.iter().map(|mark| format!("Run {name}, {}: {}", mark.label, mark.cause)),
        );
        if !plan.skipped.is_empty() {
            notices.push(format!(
                "Run {name} skips split {}, for want of a training row or a test row.",
                listed(plan.skipped.iter().map(|split| split + 1))
            ));
        }
    }
    export::table(&session, table.unwrap_or(Table::Scores), &[])
}

fn read(path: &Path, as_of: Option<&str>, notices: &mut Vec<String>) -> Result<Vec<u8>> {
    let moment = |text| {
        import::end_of(text).ok_or_else(|| {
            Refusal::new(format!("--as-of {} is not a date. Write it as 2021-03-31.", quoted(text)))
        })
    };
    let as_of = as_of.map(moment).transpose()?;
    let mut reading = Reading { file: path.to_string_lossy().into(), ..Reading::default() };
    let history = bytes_of(path).and_then(|bytes| {
        import::read(bytes, &FileChoices::named(reading.file.clone()), &mut reading, &|_| ())
    });
    notices.extend(notices_of(&reading));
    Ok(values_csv(&history.map_err(|refusal| import::about(&reading, refusal).at("/data"))?, as_of))
}
