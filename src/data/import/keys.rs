//! The columns that tell apart the rows of one date: entities, variables and unnamed vintages.

use super::flags::Flag;
use super::groups::Groups;
use super::hints;
use super::roles::{Casting, Content};
use crate::data::source::{FileChoices, Role};
use itertools::Itertools;

/// The columns that have one of the roles that say what a row is about.
fn settled(casting: &Casting) -> Vec<usize> {
    let roles = [Role::Date, Role::DatePart, Role::Vintage, Role::Entity, Role::Variable];
    roles.into_iter().flat_map(|role| casting.with(role)).collect()
}

/// How many rows the roles so far tell apart.
pub fn told_apart(casting: &Casting) -> usize {
    Groups::by(casting.table, &settled(casting)).count
}

/// The columns of two words that switch back and forth within a series. One that does not only
/// describes its series.
pub fn flags(casting: &Casting) -> Vec<usize> {
    const FEWEST_SWITCHES: usize = 2;
    let table = casting.table;
    casting.free(|column, name, content| {
        let switches = || {
            let series = Groups::by(
                table,
                &[casting.with(Role::Entity), casting.with(Role::Variable)].concat(),
            );
            series.split_by(table, column).count > series.count
                && table.column(column).dedup().count() > FEWEST_SWITCHES
        };
        content == Content::Text
            && !hints::is_remark(name)
            && Flag::of(table, column).is_some()
            && switches()
    })
}

pub fn cast(casting: &mut Casting, choices: &FileChoices) {
    let table = casting.table;
    let is_label = |column: usize, name: &str, content: Content| {
        let is_code = || {
            table.sample(column).iter().all(|cell| {
                cell.trim_end_matches(".0").bytes().all(|byte| byte.is_ascii_alphanumeric())
            })
        };
        let may_label = match content {
            Content::Text | Content::Dates => true,
            Content::Numbers => {
                !hints::is_value(name) && (hints::is_entity(name) || column < 4) && is_code()
            }
            Content::Empty | Content::Times => false,
        };
        may_label && !hints::is_remark(name)
    };
    let mut candidates = casting.free(is_label);
    let is_named = |column: &usize| {
        hints::is_entity(&table.names[*column]) || hints::is_variable(&table.names[*column])
    };
    let dated = !casting.with(Role::Date).is_empty();
    let varies = |&column: &usize| !table.column(column).all_equal();
    if !dated {
        // Without dates, only a name can show that rows belong to different series.
        let repeats = |&column: &usize| Groups::by(table, &[column]).count * 3 <= table.len();
        let entity = candidates.iter().copied().filter(is_named).filter(varies).find(repeats);
        return casting.cast(entity.filter(|_| choices.entity.is_none()), Role::Entity);
    }
    let settled = settled(casting);
    let constants = candidates.extract_if(.., |column| !varies(column)).collect_vec();
    // A column with a new value on nearly every row is a measurement.
    candidates.retain(|&column| {
        casting.contents[column] != Content::Numbers
            || is_named(&column)
            || table.sample(column).iter().unique().count() * 2 <= table.len().min(300) + 2
    });
    let mut doubtful = Vec::new();
    let mut apart = 0;
    let mut groups = (!candidates.is_empty()).then(|| Groups::by(table, &settled));
    while let Some(known) = groups.take().filter(|groups| groups.count < table.len()) {
        // The column that separates the most rows for the fewest distinct values. A few stray
        // repeats are not a panel.
        let judged = candidates.iter().filter_map(|&column| {
            let finer = known.split_by(table, column);
            let labels = Groups::by(table, &[column]).count;
            let gain = finer.count - known.count;
            let is_key =
                is_named(&column) || (gain * 5 >= known.count && labels * 3 <= table.len() * 2);
            (gain > 0 && is_key).then_some((column, finer))
        });
        let merit = |(column, finer): &(usize, Groups)| {
            (
                is_named(column),
                casting.contents[*column] != Content::Numbers,
                finer.count,
                std::cmp::Reverse(*column),
            )
        };
        let Some((column, finer)) = judged.max_by_key(merit) else { break };
        let name = &table.names[column];
        let lacks =
            |role, choice: &Option<String>| casting.with(role).is_empty() && choice.is_none();
        let role = match casting.contents[column] {
            Content::Dates
                if lacks(Role::Vintage, &choices.vintage)
                    && !crate::words::mentions(name, "expiry expiration maturity") =>
            {
                Role::Vintage
            }
            _ if hints::is_variable(name) => Role::Variable,
            _ if lacks(Role::Entity, &choices.entity) => Role::Entity,
            _ => Role::Variable,
        };
        casting.cast([column], role);
        candidates.retain(|&other| other != column);
        let may_be_measured =
            casting.contents[column] == Content::Numbers || Flag::of(table, column).is_some();
        doubtful.extend((may_be_measured && !is_named(&column)).then_some(column));
        apart = finer.count;
        groups = Some(finer);
    }
    // A count or a direction parts some rows by chance. It is a key only if it finishes the job.
    let falls_short = |rows: usize| apart * 10 < rows * 9;
    if !doubtful.is_empty()
        && falls_short(table.len())
        && falls_short(Groups::by(table, &(0..table.names.len()).collect_vec()).count)
    {
        doubtful.into_iter().for_each(|column| casting.roles[column] = None);
    }
    // Series that share no date are still different series.
    if casting.with(Role::Entity).is_empty() && choices.entity.is_none() {
        let plainly = candidates
            .iter()
            .copied()
            .find(|&column| hints::is_plainly_entity(&table.names[column]));
        casting.cast(plainly, Role::Entity);
    }
    // A lone indicator still names its column, and a lone numeric code is not a series.
    if casting.with(Role::Variable).is_empty()
        && casting.free(|_, name, _| hints::is_value(name)).len() == 1
    {
        let name =
            constants.iter().copied().find(|&column| hints::is_variable(&table.names[column]));
        let plainly = candidates
            .iter()
            .copied()
            .find(|&column| ["series", "variable"].contains(&table.names[column].as_str()));
        casting.cast(plainly.or(name), Role::Variable);
    }
    let codes = casting.free(|column, name, _| {
        crate::words::mentions(name, "id code permno permco gvkey cusip")
            && (constants.contains(&column) || candidates.contains(&column))
    });
    casting.cast(codes, Role::Ignored);
}
