//! The `data` part of an experiment: where the series come from and how to read them.

use super::examples::Example;
use super::simulate::World;
use super::{Origin, Placing};
use crate::refusal::{Refusal, Result};
use crate::setting::{Setting, field, is_default};
use crate::time::Frequency;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Data {
    #[serde(skip_serializing_if = "is_default")]
    pub generate: Option<World>,
    #[serde(skip_serializing_if = "is_default")]
    pub example: Option<String>,
    #[serde(flatten)]
    pub first: FileChoices,
    #[serde(skip_serializing_if = "is_default")]
    pub join: Vec<FileChoices>,
    /// The frequency that all files convert to. Left out, it is the first file's.
    #[serde(skip_serializing_if = "is_default")]
    pub frequency: Option<Frequency>,
    /// How a column that is faster than `frequency` converts.
    #[serde(skip_serializing_if = "is_default")]
    pub convert: BTreeMap<String, Conversion>,
    /// How many of its own periods late a column is known.
    #[serde(skip_serializing_if = "is_default")]
    pub published_after: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub carry_forward: usize,
    /// New columns by name, as formulas.
    #[serde(skip_serializing_if = "is_default")]
    pub derive: BTreeMap<String, String>,
    /// The first decision date. Features may look before it.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<String>,
    /// The last date that is read.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<String>,
}

/// A file's name, and the user's word on anything that the reader would otherwise guess.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileChoices {
    #[serde(skip_serializing_if = "is_default")]
    pub file: String,
    /// Of the contents that the experiment was made with.
    #[serde(skip_serializing_if = "is_default")]
    pub fingerprint: Option<String>,
    /// The file to read inside a zip.
    #[serde(skip_serializing_if = "is_default")]
    pub member: Option<String>,
    /// A name, or [`Self::LONGEST_SHEET`]. Left out, the first visible sheet with a dated table.
    #[serde(skip_serializing_if = "is_default")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub layout: Option<Layout>,
    /// Whether a blank in a matrix of vintages leaves a value as it was.
    #[serde(skip_serializing_if = "is_default")]
    pub only_changes: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub separator: Option<Separator>,
    /// The line with the column names. 0 says that there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub header: Option<usize>,
    /// The column of dates. Blank says that there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub entity: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub vintage: Option<String>,
    /// Roles of further columns, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub roles: BTreeMap<String, Role>,
    #[serde(skip_serializing_if = "is_default")]
    pub day_first: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub decimal: Option<Decimal>,
    /// The file's own frequency.
    #[serde(skip_serializing_if = "is_default")]
    pub spacing: Option<Frequency>,
    /// Whether a date starts or ends the time that its row covers. Left out, whichever is the more
    /// cautious.
    #[serde(skip_serializing_if = "is_default")]
    pub stamps: Option<Stamps>,
    /// Which of two different rows for one date to keep.
    #[serde(skip_serializing_if = "is_default")]
    pub duplicates: Option<Keep>,
    /// Unreadable numbers are missing, and rows with unreadable dates are skipped.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_bad_cells: bool,
    /// Values such as −99.99 are numbers, not marks for missing.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_sentinels: bool,
    /// A date far from all the others is meant, not mistyped.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_stray_dates: bool,
    /// Names that differ only in case or spacing are different entities.
    #[serde(skip_serializing_if = "is_default")]
    pub exact_names: bool,
    /// The value columns are entities, such as tickers.
    #[serde(skip_serializing_if = "is_default")]
    pub panel: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Date,
    /// Completes the date: the month, quarter, week, day or time of day.
    DatePart,
    Entity,
    /// Names the series that the row's value belongs to.
    Variable,
    Vintage,
    /// The last day on which the row's value stood.
    VintageEnd,
    /// The date on which the row's label is decided.
    LabelEnd,
    /// The last date that the row's forecast knew.
    Cutoff,
    Value,
    Ignored,
}

/// What holds one series.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    Columns,
    Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stamps {
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Separator {
    Comma,
    Semicolon,
    Tab,
    Bar,
    Spaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keep {
    First,
    Last,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conversion {
    #[default]
    Last,
    Mean,
    Sum,
}

impl FileChoices {
    /// No sheet can have this name.
    pub const LONGEST_SHEET: &str = "*";

    /// A file as it is first opened.
    pub fn named(file: String) -> Self {
        let has_sheets = crate::words::mentions(&file, "xlsx xlsm xlsb xls ods zip");
        Self { file, sheet: has_sheets.then(|| Self::LONGEST_SHEET.into()), ..Self::default() }
    }

    /// The same file, with everything left to the reader.
    #[must_use]
    pub fn bare(&self) -> Self {
        Self { fingerprint: self.fingerprint.clone(), ..Self::named(self.file.clone()) }
    }

    /// What was said of the old lines and columns does not hold for the new ones.
    pub fn lay_out(&mut self, layout: Option<Layout>) {
        let Self { member, sheet, separator, decimal, .. } = self.clone();
        *self = Self { member, sheet, separator, decimal, layout, ..self.bare() };
    }

    /// Moves `column` from its `old` role to a `new` one. Of the roles that only one column has,
    /// the holder loses it.
    pub fn recast(&mut self, column: &str, old: Role, new: Role) {
        self.roles.remove(column);
        self.holder_of(old).and_then(Option::take);
        match self.holder_of(new) {
            Some(holder) => *holder = Some(column.into()),
            None => drop(self.roles.insert(column.into(), new)),
        }
    }

    fn holder_of(&mut self, role: Role) -> Option<&mut Option<String>> {
        match role {
            Role::Date => Some(&mut self.date),
            Role::Entity => Some(&mut self.entity),
            Role::Vintage => Some(&mut self.vintage),
            _ => None,
        }
    }
}

impl Data {
    pub const CARRY_FORWARD: Setting = field!(
        Self,
        carry_forward,
        Setting::whole("Carry over", 0, 1000)
            .usually_up_to(10.0)
            .help("How many periods a level may stand in for a missing one, as over a holiday.")
    );
    pub const PUBLISHED_AFTER: Setting = field!(
        Self,
        published_after,
        Setting::whole("Known after", 0, 1000)
            .usually_up_to(6.0)
            .help("How many of its own periods late the column is published.")
    );
    const MOST_FILES: usize = 20;

    /// These `files`, joined in that order.
    pub fn of_files(files: impl IntoIterator<Item = FileChoices>) -> Self {
        let mut files = files.into_iter();
        Self { first: files.next().unwrap_or_default(), join: files.collect(), ..Self::default() }
    }

    /// The settings alone, whichever contents the files have.
    #[must_use]
    pub fn without_fingerprints(&self) -> Self {
        let mut data = self.clone();
        for choices in data.files_mut() {
            choices.fingerprint = None;
        }
        data
    }

    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut FileChoices> {
        [&mut self.first].into_iter().chain(&mut self.join)
    }

    /// With another table of the `index`th file: its `member` of a zip, or its `sheet`. Nothing
    /// that was set or assumed for the old table's `columns` carries over.
    pub fn with_table<'a>(
        mut self,
        index: usize,
        member: Option<String>,
        sheet: Option<String>,
        columns: impl Iterator<Item = &'a String>,
    ) -> Self {
        for name in columns {
            self.published_after.remove(name);
            self.convert.remove(name);
        }
        if index == 0 {
            self.frequency = None;
            self.derive.clear();
            self.carry_forward = 0;
        }
        if let Some(choices) = self.file_mut(index) {
            let bare = choices.bare();
            *choices = FileChoices { member, sheet: sheet.or(bare.sheet.clone()), ..bare };
        }
        self
    }

    pub fn check(&self) -> Result<()> {
        let sources =
            [self.generate.is_some(), self.example.is_some(), !self.first.file.is_empty()];
        if sources.iter().filter(|&&given| given).count() != 1 {
            return Err(Refusal::new(
                "“data” needs exactly one of “file”, “example” and “generate”.",
            ));
        }
        let reads = self.first != FileChoices::default()
            || !self.join.is_empty()
            || self.frequency.is_some();
        if self.generate.is_some() && reads {
            return Err(Refusal::new(
                "Generated data takes no settings for reading or joining files. Remove them.",
            ));
        }
        if self.join.len() >= Self::MOST_FILES {
            let given = self.join.len() + 1;
            let most = Self::MOST_FILES;
            return Err(Refusal::new(format!("{given} files are joined. The limit is {most}.")));
        }
        self.published_after
            .values()
            .try_for_each(|&late| Self::PUBLISHED_AFTER.check(&late.into()))?;
        self.example.iter().try_for_each(|name| Example::named(name).map(drop))
    }

    /// Each file's choices, with their path in the experiment. Generated data has none.
    pub fn files(&self) -> Vec<(String, &FileChoices)> {
        let joined =
            self.join.iter().enumerate().map(|(index, file)| (format!("/data/join/{index}"), file));
        let first = self.generate.is_none().then(|| ("/data".to_owned(), &self.first));
        first.into_iter().chain(joined).collect()
    }

    pub fn file_mut(&mut self, index: usize) -> Option<&mut FileChoices> {
        self.files_mut().nth(index)
    }

    /// The example that stands for the `index`th file, if one does.
    pub fn example_at(&self, index: usize) -> Option<&'static Example> {
        Example::named(self.example.as_ref().filter(|_| index == 0)?).ok()
    }

    /// How many of the frame's periods late `column` is. One that was converted has already waited.
    pub fn lateness(&self, column: &str, origin: &Origin) -> usize {
        let own = if origin.placing == Placing::OwnDate { self.delay_of(column) } else { 0 };
        origin.waits_for.iter().map(|input| self.delay_of(input)).fold(own, usize::max)
    }

    pub fn delay_of(&self, column: &str) -> usize {
        self.published_after.get(column).copied().unwrap_or(0)
    }
}
