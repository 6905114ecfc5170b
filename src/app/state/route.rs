//! Which page the address names.

use crate::app::host;
use crate::app::memo::memo;
use crate::audit::Audit;
use crate::experiment::link;
use leptos::prelude::*;

#[derive(Clone, PartialEq)]
pub enum Place {
    Front,
    Lessons,
    Lesson(String),
    Teaching,
    Check,
    /// One view, for a frame in another page. It holds the whole fragment.
    Embed(String),
    /// Another brief is another page, since it sets what may be changed.
    Lab {
        brief: Option<String>,
    },
}

#[derive(Clone, Copy)]
pub struct Route {
    pub place: Signal<Place>,
    /// The fragment as it was navigated to. The lab's own updates of it do not count.
    pub fragment: RwSignal<String>,
    /// Where the lab was left, so that a visit to a lesson loses no work.
    pub lab: RwSignal<String>,
    /// The same for the last check.
    pub check: RwSignal<String>,
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The value of `name` in `fragment`, as it stands there.
pub fn parameter(fragment: &str, name: &str) -> Option<String> {
    let pairs =
        fragment.split(['?', '&']).skip(1).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.into_iter().find(|(own, _)| *own == name).map(|(_, value)| value.into())
}

/// The same for a packed value or a key. A sentence may have put its punctuation after the link.
pub fn code(fragment: &str, name: &str) -> Option<String> {
    let is_code = |letter: &char| letter.is_ascii_alphanumeric() || ['-', '_'].contains(letter);
    Some(parameter(fragment, name)?.chars().take_while(is_code).collect())
}

/// An audit opens on its own page, whichever its link names.
fn is_audit(fragment: &str) -> bool {
    code(fragment, "e")
        .and_then(|code| link::unpack(&code).ok())
        .is_some_and(|bytes| Audit::is_in(&bytes))
}

pub fn go_to(fragment: &str) {
    let _ = window().location().set_hash(fragment);
}

impl Place {
    pub fn of(fragment: &str) -> Self {
        match fragment
            .trim_end_matches(['.', ',', ';', ':', '!', ')'])
            .split(['/', '?'])
            .skip(1)
            .collect::<Vec<_>>()[..]
        {
            ["embed", ..] => Self::Embed(fragment.into()),
            ["lab", ..] if is_audit(fragment) => Self::Check,
            ["lab", ..] => Self::Lab { brief: code(fragment, "b") },
            ["lessons"] | ["lessons", ""] => Self::Lessons,
            ["lessons", slug, ..] => Self::Lesson(slug.into()),
            ["check", ..] => Self::Check,
            ["teaching", ..] => Self::Teaching,
            _ => Self::Front,
        }
    }
}

/// The last work that was the user's own and not a class's, or else the lab's opening.
pub fn own_work() -> String {
    super::recent::all()
        .into_iter()
        .find(|work| !work.has_brief && work.fragment.starts_with("#/lab"))
        .map_or("#/lab".into(), |work| work.fragment)
}

impl Route {
    pub fn provide() -> Self {
        let current = RwSignal::new(fragment());
        window_event_listener(leptos::ev::popstate, move |_| current.set(fragment()));
        // A link to another copy of Hindsight opens in this one when it is pasted.
        window_event_listener(leptos::ev::paste, |event| {
            let link =
                host::pasted(&event).filter(|text| !text.trim().contains(char::is_whitespace));
            let fragment = link
                .as_ref()
                .and_then(|link| Some(link[link.find("#/l").or(link.find("#/check"))?..].trim()));
            if let Some(fragment) = fragment {
                go_to(fragment);
            }
        });
        let route = Self {
            place: memo(move || Place::of(&current.read())),
            fragment: current,
            lab: RwSignal::new(own_work()),
            check: RwSignal::new("#/check".into()),
        };
        provide_context(route);
        route
    }

    pub fn get() -> Self {
        expect_context()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_names_its_page() {
        assert!(Place::of("") == Place::Front);
        assert!(Place::of("#/lessons/") == Place::Lessons);
        assert!(Place::of("#/lessons/purging/3") == Place::Lesson("purging".into()));
        assert!(Place::of("#/lab?e=x&b=y") == Place::Lab { brief: Some("y".into()) });
        assert!(Place::of("#/lab?e=x&b=y_-).") == Place::Lab { brief: Some("y_-".into()) });
        assert!(Place::of("#/lab?e=x&b") == Place::Lab { brief: Some(String::new()) });
        assert_eq!(parameter("#/lab?be=1&e=2", "e").as_deref(), Some("2"));
    }
}
