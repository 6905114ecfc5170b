use super::Language;
use crate::export::ScriptInput;
use crate::refusal::{Refusal, Result};
use crate::words::sets_direction;
use minijinja::{Environment, Error, ErrorKind};
use serde_json::Value;
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

/// By name.
type Files = [(&'static str, Vec<u8>); 3];

pub fn files(input: ScriptInput, language: Language) -> Result<Files> {
    let (name, template) = match language {
        Language::Python => ("backtest.py", include_str!("python.jinja")),
        Language::R => ("backtest.R", include_str!("r.jinja")),
    };
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.add_filter("quoted", literal);
    templates.add_function("refuse", |why: String| {
        Err::<String, _>(Error::new(ErrorKind::InvalidOperation, why))
    });
    let script = templates
        .render_str(template, input.context.parse::<Value>().unwrap_or_default())
        .map_err(|error| {
            Refusal::new(error.detail().map_or_else(|| error.to_string(), String::from))
        })?;
    Ok([(name, script.into_bytes()), ("rows.csv", input.rows), ("splits.csv", input.splits)])
}

/// Both languages read a JSON string as that same text. R refuses a bare mark of direction.
fn literal(text: &str) -> String {
    let escaped = |letter: char| match letter {
        mark if sets_direction(mark) => format!("\\u{:04x}", u32::from(mark)),
        other => other.into(),
    };
    Value::from(text).to_string().chars().map(escaped).collect()
}

pub fn zipped(files: Files) -> Vec<u8> {
    let write = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
            zip.write_all(&bytes)?;
        }
        zip.finish()
    };
    write().expect("memory takes any write").into_inner()
}
