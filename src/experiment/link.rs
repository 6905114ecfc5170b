//! An experiment as text that fits in a link. It names files but never holds their data.

use super::Experiment;
use crate::refusal::{Refusal, Result};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};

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
    let packed = URL_SAFE_NO_PAD.decode(text).ok();
    let json = packed.and_then(|packed| decompress_to_vec_with_limit(&packed, Experiment::MOST_BYTES).ok());
    let broken = || {
        let length = crate::words::counted(text.len(), "character");
        Refusal::new(format!(
            "This link is broken: its {length} do not unpack to an experiment. It may have been cut short, so copy all of it again."
        ))
    };
    json.ok_or_else(broken)
}
