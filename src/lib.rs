//! Hindsight's engine, and behind features its worker and page.
//!
//! Each module uses only those in the rows above it and those before it in its own row. A test
//! reads this table and holds them to that. `docs/architecture.md` explains the design.
//!
//! | Module | Job |
//! |---|---|
//! | [`refusal`], [`setting`], [`json`], [`bulk`], [`random`], [`stats`], [`words`] | Basics |
//! | [`time`] | Periods, calendars and dates |
//! | [`data`] | Series with all their vintages, read or generated |
//! | [`split`] | Which periods train and which test |
//! | [`resample`] | Bootstraps |
//! | [`sample`] | Rows of features and labels |
//! | [`score`] | Metrics, intervals and the band of luck |
//! | [`mod@format`] | Numbers and scores as people read them |
//! | [`model`] | Learners and fitted models |
//! | [`ensemble`] | Learners made of learners |
//! | [`experiment`] | What is saved: settings, limits and links |
//! | [`run`] | Fitting and testing an experiment's runs |
//! | [`judge`] | The verdict on a run |
//! | [`propose`] | An experiment that fits a file |
//! | [`study`] | Many worlds, sweeps, the bootstrap, and bias and variance |
//! | [`inspect`] | What the views ask about a run |
//! | [`audit`] | Checking a backtest that was made elsewhere |
//! | [`export`] | Result tables and scripts |
//! | [`classroom`], [`course`] | Class links and homework; the lessons |
//! | `cli`, `worker` | The replay command; the tasks that the page hands out |
//! | `app` | The page |

pub mod bulk;
pub mod json;
pub mod random;
pub mod refusal;
pub mod setting;
pub mod stats;
pub mod words;

pub mod audit;
pub mod classroom;
pub mod course;
pub mod data;
pub mod ensemble;
pub mod experiment;
pub mod export;
pub mod format;
pub mod inspect;
pub mod judge;
pub mod model;
pub mod propose;
pub mod resample;
pub mod run;
pub mod sample;
pub mod score;
pub mod split;
pub mod study;
pub mod time;

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "app")]
pub mod app;
#[cfg(feature = "worker")]
pub mod worker;
