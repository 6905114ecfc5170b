//! `hindsight audit`, and the replay of a saved audit.

use super::{data_of, load};
use crate::audit::{self, Audit, Holds, Settings, propose};
use crate::data::History;
use crate::data::summary::Summary;
use crate::export::{Table, audit_table};
use crate::refusal::Result;
use crate::words::{key_of, listed};
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Several are joined on their dates.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// What the file holds. Left out, its names and values tell.
    #[arg(long, value_enum)]
    holds: Option<Holds>,
    /// The columns to check, or patterns such as 'ma_*'.
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Vec<String>,
    /// The benchmark, the asset or the outcome. "" for no benchmark.
    #[arg(long, value_name = "NAME", aliases = ["benchmark", "asset", "actual"])]
    against: Option<String>,
    /// How many were tried in all.
    #[arg(long)]
    tried: Option<usize>,
    /// Per unit traded, for positions.
    #[arg(long, default_value_t)]
    cost: f64,
    /// How many rows later a position earns its return.
    #[arg(long)]
    lag: Option<usize>,
    /// How many periods ahead the forecasts look.
    #[arg(long)]
    horizon: Option<usize>,
    #[arg(long, value_enum, default_value = "verdict")]
    table: Table,
    /// Print the audit as an experiment, to keep, change or replay.
    #[arg(long)]
    experiment: bool,
}

pub fn run(arguments: Arguments, notices: &mut Vec<String>) -> Result<Vec<u8>> {
    let Arguments { files, holds, columns, against, tried, cost, lag, horizon, table, experiment } =
        arguments;
    let data = data_of(&files)?;
    let history = load(&data, Path::new(""), notices)?;
    let summary = Summary::of(&history);
    let holds = holds.unwrap_or_else(|| propose::likeliest(&summary));
    let mut settings = match against {
        Some(name) => propose::against(&summary, holds, Some(name).filter(|name| !name.is_empty())),
        None => propose::settings(&summary, holds),
    };
    if !columns.is_empty() {
        settings.list(columns);
    }
    let audit = Audit::from_value(
        Audit::new(data, Settings { tried, cost, lag, horizon, ..settings }).to_value(),
    )?;
    if experiment {
        return Ok(format!("{:#}\n", audit.to_value()).into_bytes());
    }
    let names = listed(audit.settings.listed());
    let against = audit.settings.reference().map_or("nothing", String::as_str);
    notices.push(format!(
        "Checked {} {names}{}against {against}.",
        key_of(&holds),
        if names.is_empty() { "" } else { " " }
    ));
    written(&audit, Some(history), Some(table), notices)
}

pub fn replay(
    audit: &Audit,
    folder: &Path,
    table: Option<Table>,
    notices: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let files =
        audit.data.generate.is_none().then(|| load(&audit.data, folder, notices)).transpose()?;
    written(audit, files, table, notices)
}

fn written(
    audit: &Audit,
    files: Option<History>,
    table: Option<Table>,
    notices: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let findings = audit::check(audit, files.map(Rc::new), Rc::default())?;
    notices.extend(findings.notes.iter().cloned());
    audit_table(&findings, table.unwrap_or(Table::of_audit(&findings)[0]))
}
