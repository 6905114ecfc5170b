//! The source's imports go one way.

use crate::support::path;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn text(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// The Rust files of the module at `place`, which is a folder or lacks only `.rs`.
fn files(place: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(place) else {
        return vec![place.with_extension("rs")];
    };
    let inside = entries.map(|entry| entry.unwrap().path());
    inside
        .filter(|own| own.is_dir() || own.extension().unwrap() == "rs")
        .flat_map(|own| files(&own))
        .collect()
}

fn first_word(text: &str) -> String {
    text.trim_start()
        .chars()
        .take_while(|&letter| letter.is_alphanumeric() || letter == '_')
        .collect()
}

/// The names that follow `prefix` in `source`, outside comments and unit tests.
fn named_after(prefix: &str, source: &str) -> BTreeSet<String> {
    let code = source.split("#[cfg(test)]").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(',').map(first_word)),
            None => names.extend([first_word(rest)]),
        }
    }
    names
}

/// The modules in the first column of the table in `file`'s doc comment.
fn listed_in(file: &Path) -> Vec<String> {
    let source = text(file);
    let cells = source.lines().filter_map(|line| line.strip_prefix("//! | ")?.split('|').next());
    let names = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    names.map(|name| name.trim_start_matches("mod@").to_owned()).collect()
}

#[test]
fn a_module_uses_only_those_listed_before_it() {
    for (root, prefix) in [("src/lib.rs", "crate::"), ("src/app/mod.rs", "crate::app::")] {
        let root = path(root);
        let order = listed_in(&root);
        let declared = named_after("mod ", &text(&root));
        assert_eq!(declared, order.iter().cloned().collect(), "the table in {root:?}");
        for (place, module) in order.iter().enumerate() {
            for file in files(&root.with_file_name(module)) {
                let used = named_after(prefix, &text(&file));
                let later = order[place + 1..].iter().find(|later| used.contains(*later));
                assert_eq!(later, None, "{file:?} uses a later module");
            }
        }
    }
}

/// For each file of a folder, the files beside it that it uses, directly or through `mod.rs`.
fn uses_within(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let index = text(&folder.join("mod.rs"));
    let modules = named_after("mod ", &index);
    let holds = |module: &String, name: &String| {
        module == name || named_after(&format!("use {module}::"), &index).contains(name)
    };
    let mut uses = BTreeMap::new();
    for module in &modules {
        let Ok(source) = std::fs::read_to_string(folder.join(module).with_extension("rs")) else {
            continue;
        };
        let names = named_after("super::", &source);
        let used = modules.iter().filter(|other| names.iter().any(|name| holds(other, name)));
        uses.insert(module.clone(), used.cloned().collect());
    }
    uses
}

#[test]
fn the_files_of_a_module_form_no_circle() {
    let engine = ["experiment", "run", "judge", "propose", "study", "inspect", "export", "worker"];
    for folder in engine.into_iter().chain(["app/host", "app/client", "app/state", "app/fields"]) {
        let mut left = uses_within(&path("src").join(folder));
        assert!(
            left.values().any(|used| !used.is_empty()) || folder == "study",
            "{folder} was not read"
        );
        // Whatever uses nothing that is left cannot be in a circle.
        while let Some(free) =
            left.keys().find(|own| left[*own].iter().all(|used| !left.contains_key(used)))
        {
            left.remove(&free.clone());
        }
        assert!(left.is_empty(), "{folder} has a circle among {left:?}");
    }
}
