//! Ways to finish the word that is being typed.

use super::FUNCTIONS;
use super::parse::is_in_name;

/// Each function or column that the end of `text` could become, with the text that it would give.
pub fn completions<'a>(
    text: &str,
    columns: impl Iterator<Item = &'a str>,
) -> Vec<(String, String)> {
    const MOST: usize = 6;
    let open_tick = text.rfind('`').filter(|_| text.matches('`').count() % 2 == 1);
    let (before, word) =
        text.split_at(open_tick.unwrap_or(text.trim_end_matches(is_in_name).len()));
    let start = word.trim_start_matches('`').to_lowercase();
    let written = |name: &str| match name.chars().all(is_in_name)
        && !name.starts_with(|first: char| first.is_ascii_digit())
    {
        true => name.to_owned(),
        false => format!("`{name}`"),
    };
    let all = columns.map(written).chain(FUNCTIONS.map(|name| format!("{name}(")));
    let fitting = all.filter(|own| {
        !word.is_empty()
            && own != word
            && own.trim_start_matches('`').to_lowercase().starts_with(&start)
    });
    fitting.take(MOST).map(|own| (own.clone(), format!("{before}{own}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_finished_in_any_case_and_quoted_if_it_must_be() {
        let finished = |text| {
            completions(text, ["Long rate", "b/m"].into_iter())
                .into_iter()
                .map(|(_, text)| text)
                .collect::<Vec<_>>()
        };
        assert_eq!(finished("1 + lo"), ["1 + `Long rate`", "1 + log("]);
        assert_eq!(finished("log(`b/"), ["log(`b/m`"]);
        assert!(finished("`b/m` + ").is_empty());
    }
}
