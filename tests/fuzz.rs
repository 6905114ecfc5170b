//! The readers of files, links and experiments under libFuzzer. `./x fuzz` runs it.
#![no_main]

use hindsight::classroom::Brief;
use hindsight::classroom::homework::HandIn;
use hindsight::data::import;
use hindsight::data::source::{Data, FileChoices};
use hindsight::data::summary::Summary;
use hindsight::experiment::{Checked, Experiment, describe, link};
use hindsight::export::values_csv;
use hindsight::run::Session;
use hindsight::{inspect, propose};
use std::rc::Rc;
use std::sync::LazyLock;

static READER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("READER").as_deref() {
    Ok("file") => file,
    Ok("link") => address,
    Ok("experiment") => experiment,
    _ => panic!("set READER to file, link or experiment"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| READER(bytes));

/// Whatever is read must also print, and get an experiment that is within the limits.
fn file(bytes: &[u8]) {
    let is_lenient = bytes.len().is_multiple_of(2);
    let first = FileChoices {
        file: "data".into(),
        skip_bad_cells: is_lenient,
        day_first: is_lenient.then_some(true),
        panel: bytes.len().is_multiple_of(5),
        ..FileChoices::default()
    };
    let data = Data { first, ..Data::default() };
    let Ok(history) = import::load(&data, |_| Ok(bytes.to_vec()), &mut Vec::new(), &|_| ()) else {
        return;
    };
    values_csv(&history, None);
    let proposed = propose::draft(data, &Summary::of(&history), 1).experiment;
    if let Ok(session) = Experiment::from_value(proposed.to_value())
        .and_then(Checked::new)
        .and_then(|checked| Session::open(checked, Some(Rc::new(history)), None))
    {
        let _ = (inspect::layout(&session), inspect::opening(&session, &[true]));
    }
}

fn address(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (code, brief) =
        text.trim().trim_start_matches("#/lab?e=").split_once("&b=").unwrap_or((&text, &text));
    link::decode(code).into_iter().for_each(survives_a_link);
    if let Ok(brief) = Brief::decode(brief) {
        assert_eq!(Brief::decode(&brief.encode()).unwrap(), brief);
    }
}

fn experiment(bytes: &[u8]) {
    let opened = HandIn::from_bytes(bytes)
        .map_or_else(|| Experiment::from_bytes(bytes), |file| Ok(file?.experiment));
    let Ok(opened) = opened else { return };
    survives_a_link(opened.clone());
    if opened.data.generate.as_ref().is_some_and(|world| world.size().values() < 20_000)
        && let Ok(session) =
            Checked::new(opened).and_then(|checked| Session::open(checked, None, None))
    {
        let _ = (inspect::layout(&session), session.plans());
    }
}

fn survives_a_link(experiment: Experiment) {
    assert_eq!(describe::differences(&experiment).len(), experiment.runs.len());
    assert_eq!(link::decode(&link::encode(&experiment)).unwrap(), experiment);
}
