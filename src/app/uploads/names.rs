//! Names such as `SPY (1).csv`, which browsers give to a second download.

/// Cuts a name into its stem and its ending, without any folder or number of a copy.
fn parts(name: &str) -> [&str; 2] {
    let name = without_folder(name);
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbered = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    match numbered {
        Some((plain, number)) if number.len() < 4 && number.parse::<u32>().is_ok() => {
            [plain.trim_end(), ending]
        }
        _ => [stem, ending],
    }
}

/// An experiment written by hand may give a folder, which an upload does not have.
pub fn without_folder(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Whether two names are the same, but for the number of a copy.
pub fn are_namesakes(first: &str, second: &str) -> bool {
    parts(first) == parts(second)
}

/// Gives `name`, or else the first numbered one that is not taken.
pub fn free(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let [stem, ending] = parts(name);
    let mut free = name.to_owned();
    let mut number = 1;
    while is_taken(&free) {
        number += 1;
        free = format!("{stem} ({number}){ending}");
    }
    free
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_the_same_name_and_a_year_is_no_copy() {
        assert!(
            are_namesakes("data/SPY.csv", "SPY (1).csv") && are_namesakes("SPY(2).csv", "SPY.csv")
        );
        assert!(
            !are_namesakes("SPY.csv", "SPY2.csv") && !are_namesakes("gdp (2020).csv", "gdp.csv")
        );
        assert_eq!(free("a.csv", |name| ["a.csv", "a (2).csv"].contains(&name)), "a (3).csv");
        assert_eq!(free("a (1).csv", |_| false), "a (1).csv");
    }
}
