//! Small pieces of English that messages share.

use itertools::Itertools;
use std::borrow::Cow;

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `1 period`, `2 periods`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The first so many `letters`, and an ellipsis if there are more.
pub fn shortened(text: &str, letters: usize) -> String {
    text.char_indices()
        .nth(letters)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// An invisible mark that changes the direction of the text around it.
pub fn sets_direction(letter: char) -> bool {
    matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A user's text, set apart if it could turn round the sentence that it stands in.
pub fn isolated(text: &str) -> Cow<'_, str> {
    let runs_leftward = |letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}');
    if text.contains(sets_direction) || text.contains(runs_leftward) {
        format!("\u{2068}{}\u{2069}", text.replace(sets_direction, "")).into()
    } else {
        text.into()
    }
}

/// A user's text in quotation marks, cut short if it would swamp the message.
pub fn quoted(text: &str) -> String {
    format!("“{}”", isolated(&shortened(text, 60)))
}

/// Text as it must be written inside HTML or SVG.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The first few of `items`, and how many more there are.
pub fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more)),
    }
}

/// The lower-case words of a name: `AdjClose_2` has `adj`, `close` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        let hump = previous.is_lowercase() && letter.is_uppercase();
        if hump || previous.is_numeric() != letter.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether `name` has one of the space-separated `hints` as a word.
pub fn mentions(name: &str, hints: &str) -> bool {
    words(name).iter().any(|word| hints.split(' ').any(|hint| hint == word))
}

/// Whether `pattern` is this `name`, or its start and a star.
pub fn fits_pattern(name: &str, pattern: &str) -> bool {
    pattern == name || pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start))
}

/// The name that serde writes for a plain enum value.
pub fn key_of(value: &impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// The plain enum value that [`key_of`] names so.
pub fn from_key<T: serde::de::DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_value(key.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists_read_as_english() {
        assert_eq!([0, 999, 1_234_567].map(grouped), ["0", "999", "1,234,567"]);
        assert_eq!([1, 2].map(|count| counted(count, "row")), ["1 row", "2 rows"]);
        assert!(listed(1..=14).ends_with("11, 12 and 2 more"));
        assert_eq!(shortened("éééé", 2), "éé…");
    }

    #[test]
    fn only_text_that_could_turn_a_sentence_round_is_isolated() {
        assert_eq!(isolated("Öl 日本"), "Öl 日本");
        assert_eq!(isolated("A\u{2069}\u{202e}"), "\u{2068}A\u{2069}");
        assert_eq!(quoted("זהב"), "“\u{2068}זהב\u{2069}”");
    }

    #[test]
    fn a_name_is_cut_at_humps_digits_and_marks() {
        assert_eq!(words("AdjClose_2y"), ["adj", "close", "2", "y"]);
        assert!(mentions("fwd_ret", "ret return") && !mentions("retail", "ret"));
    }
}
