//! An experiment as text that fits in a link. It names files but never holds their data.

use super::spec::Experiment;
use crate::refusal::{Refusal, Result};
use crate::words::counted;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

pub fn encode(experiment: &Experiment) -> String {
    pack(&experiment.to_value())
}

pub fn decode(text: &str) -> Result<Experiment> {
    Experiment::from_bytes(&unpack(text)?)
}

pub fn pack(value: &serde_json::Value) -> String {
    URL_SAFE_NO_PAD.encode(compress_to_vec(value.to_string().as_bytes(), 6))
}

pub fn unpack(text: &str) -> Result<Vec<u8>> {
    let packed = URL_SAFE_NO_PAD.decode(text).unwrap_or_default();
    decompress_to_vec_with_limit(&packed, Experiment::MOST_BYTES).map_err(|error| {
        Refusal::new(if error.status == TINFLStatus::HasMoreOutput {
            format!(
                "This link unpacks to more than the limit of {}.",
                counted(Experiment::MOST_BYTES, "byte")
            )
        } else {
            format!(
                "This link is broken: its {} do not unpack to an experiment. It may have been cut \
                 short, so copy all of it again.",
                counted(text.len(), "character")
            )
        })
    })
}
