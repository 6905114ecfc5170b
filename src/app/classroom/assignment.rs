//! The link for a class that is being written. It outlasts its card and a reload.

use crate::app::client::Followed;
use crate::app::host::storage;
use crate::app::memo::memo;
use crate::app::state::{Lab, Shown, address};
use crate::classroom::own_data::StudentsCopy;
use crate::classroom::{Brief, Withheld, homework};
use crate::sample;
use crate::time::Frequency;
use crate::worker::tasks::WriteStudentsCopy;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

const NOTE: &str = "class link";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Form {
    /// The piece of work that it was written for.
    work: u64,
    pub brief: Brief,
    /// The students' last day, if the teacher has chosen one.
    pub cut_off: Option<String>,
}

/// The students' file, and what it lacks.
pub struct Distribution {
    pub file: StudentsCopy,
    pub withheld: Withheld,
    /// The columns that tell of later dates.
    pub omitted: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Assignment {
    lab: Lab,
    pub form: RwSignal<Form>,
    pub copy: Followed<Distribution>,
}

/// The day by which four fifths of the usable periods have passed.
fn usual_cut_off(shown: &Shown) -> String {
    let layout = shown.layout();
    Frequency::Daily.iso(layout.calendar.moments()[layout.span.start + layout.span.len() * 4 / 5])
}

impl Assignment {
    /// The students' file is written only while `is_open`.
    pub fn new(lab: Lab, is_open: Signal<bool>) -> Self {
        let work = lab.draft.place().work;
        let brief = Brief { seal: None, withheld: None, ..lab.draft.brief() };
        let stored = storage::recall::<Form>(NOTE).filter(|form| form.work == work);
        let form = RwSignal::new(stored.unwrap_or(Form { work, brief, cut_off: None }));
        let keep = move |form: &Form, _: Option<&Form>, _| {
            storage::remember(NOTE, &Form { work: lab.draft.place().work, ..form.clone() })
        };
        Effect::watch(move || form.get(), keep, false);
        let wanted = memo(move || {
            (is_open.get() && form.read().brief.homework).then(|| form.read().cut_off.clone())
        });
        let copy = lab.results.follow(move || {
            let cut_off = wanted.get()?;
            let shown = lab.shown()?;
            let (summary, _) = shown.engine().files.as_ref()?.loaded.outcome.as_ref().ok()?;
            let experiment = shown.outcome.experiment();
            let target = &experiment.target;
            // A label that is the target is cut short instead.
            let is_label =
                |name: &String| target.form == sample::Form::AsIs && *name == target.column;
            let later = summary
                .columns
                .iter()
                .filter(|column| column.is_outcome() && !is_label(&column.name));
            let omitted: Vec<_> = later.map(|column| column.name.clone()).collect();
            let after = cut_off.unwrap_or_else(|| usual_cut_off(&shown));
            let file = shown
                .engine()
                .with_all_columns()
                .detail(&WriteStudentsCopy { after: after.clone(), omit: omitted.clone() });
            let withheld =
                Withheld { after, data: experiment.data.clone(), metric: shown.metric() };
            Some(async move { Ok(Distribution { file: file.await?, withheld, omitted }) })
        });
        Self { lab, form, copy }
    }

    pub fn is_on_own_data(self) -> bool {
        self.form.read().brief.homework && self.lab.draft.get().data.generate.is_none()
    }

    /// `None` while the students' file, which it names, is not ready.
    pub fn fragment(self) -> Option<String> {
        let brief = self.form.get().brief;
        let experiment = self.lab.draft.get();
        if self.is_on_own_data() {
            let copy = self.copy.get().filter(|_| self.copy.standing.read().is_current())?;
            let brief = Brief { withheld: Some(copy.withheld.clone()), ..brief };
            Some(address::homework(&copy.file.experiment, brief))
        } else if brief.homework {
            Some(address::homework(&homework::setting(&experiment), brief))
        } else {
            Some(address::fragment(&experiment, &brief) + &address::focus(self.lab))
        }
    }
}
