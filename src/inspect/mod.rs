//! What the views ask of a run, as functions of it.

mod accuracy;
mod breakdown;
mod fits;
mod gain;
mod horizons;
mod intervals;
mod layout;
mod member_errors;
mod members;
mod opening;
mod rounds;
mod scored_rows;
mod validations;
mod vintages;

pub use accuracy::accuracy_tests;
pub use breakdown::{Breakdown, Path, breakdown, cost_of, paths};
pub use fits::{Resample, drawn_periods, resample, slopes};
pub use gain::{Gain, Subperiod, gain};
pub use horizons::{Step, step};
pub use intervals::{Intervals, Record, intervals};
pub use layout::{Layout, layout};
pub use member_errors::{MemberErrors, member_errors, weights};
pub use members::{Errors, Members, Unseen, Vote, members, votes, watch};
pub use opening::{Opening, opening};
pub use rounds::{RoundErrors, Rounds, rounds};
pub use scored_rows::MOST_DRAWN;
pub use validations::{
    Track, Validation, candidate_forecasts, track, validation_report, validations,
};
pub use vintages::{Known, Releases, known, releases};
