//! Numbers that stand for a missing value, such as −99.99 or −200.

use super::numbers::Numbers;
use crate::data::nature::distinct;
use crate::data::reading::Reading;
use crate::words::{counted, quoted};
use itertools::Itertools;

/// These are so usual that one is enough.
const NINES: [f64; 13] = [
    -999_999.0, -99_999.0, -9999.99, -9999.0, -999.99, -999.9, -999.0, -99.99, -99.9, -99.0,
    9999.0, 99_999.0, 999_999.0,
];

fn is_nines(value: f64) -> bool {
    value.abs() >= 99.0 && NINES.contains(&value)
}

/// Whether someone might choose it as a code. A high round number is more likely a cap.
fn is_code_like(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let digits = digits.trim_matches('0');
    match value {
        -1.0..0.0 if digits == "99" => true,
        ..=-1.0 => digits.bytes().all_equal() || value == -32768.0 || value < -1e30,
        9.0.. => digits.len() > 1 && digits.bytes().all(|digit| digit == b'9'),
        _ => false,
    }
}

/// The lowest and the highest.
fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}

/// A value that lies beyond all the others of its column.
struct Outlier {
    value: f64,
    /// Whether this column alone shows it to be a code.
    stands_out: bool,
}

fn outliers(values: &[f64]) -> Vec<Outlier> {
    const FEWEST_REPEATS: usize = 2;
    const FEW_KINDS: usize = 6;
    let ends = <[f64; 2]>::from(span(values.iter().copied().filter(|&value| !is_nines(value))));
    let repeats = |end: f64| values.iter().filter(|&&value| value == end).count() >= FEWEST_REPEATS;
    let codes = ends.into_iter().filter(|&end| is_code_like(end));
    let suspects = values
        .iter()
        .copied()
        .filter(|&value| is_nines(value))
        .chain(codes)
        .unique_by(|value| value.to_bits())
        .collect_vec();
    if suspects.is_empty() {
        return Vec::new();
    }
    let rest = values.iter().copied().filter(|value| !suspects.contains(value)).collect_vec();
    let (low, high) = span(rest.iter().copied());
    let outlier = |value: f64| {
        if is_nines(value) {
            // How near the other values come, as a share of it.
            let nearness = if value < 0.0 { low } else { high } / value;
            let near = if value == -99.99 {
                0.9
            } else if value < 0.0 {
                0.5
            } else {
                0.1
            };
            let stands_out =
                nearness < near || (nearness < 0.5 && value - high > 20.0 * (high - low));
            return (stands_out || (value < 0.0 && nearness < 1.0))
                .then_some(Outlier { value, stands_out });
        }
        let gap = (low - value).max(value - high);
        let is_set_apart = gap > 1.0_f64.max((high - low) / 20.0)
            || value > -1.0
            || (value == -1.0 && high >= 30.0);
        let is_only_negative = value < 0.0 && low >= 0.0 && is_set_apart;
        let is_total_loss = low < 0.0 && [-1.0, -100.0].contains(&value);
        let is_far = gap > high - low && !is_total_loss;
        let stands_out =
            (is_far || is_only_negative) && repeats(value) && distinct(&rest, FEW_KINDS).is_none();
        (stands_out || is_far || (value < 0.0 && !is_total_loss && repeats(value)))
            .then_some(Outlier { value, stands_out })
    };
    suspects.iter().copied().filter_map(outlier).collect()
}

/// A code that stands out in one column is one in every column that it lies beyond.
#[inline(never)]
pub fn blank(columns: &mut [Numbers], reading: &mut Reading) {
    let found = columns.iter().map(|column| outliers(&column.values)).collect_vec();
    let codes = found.iter().flatten().filter(|own| own.stands_out).map(|own| own.value);
    for code in codes.unique_by(|code| code.to_bits()) {
        let marked = columns
            .iter_mut()
            .zip(&found)
            .filter(|(_, own)| own.iter().any(|own| own.value == code));
        let cells =
            marked.flat_map(|(column, _)| &mut column.values).filter(|value| **value == code);
        let count = counted(cells.map(|value| *value = f64::NAN).count(), "value");
        let text = format!("Read {count} of {} as missing.", quoted(&code.to_string()));
        reading.note_with_undo(text, "Keep them as numbers", "/keep_sentinels", true);
    }
}
