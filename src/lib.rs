//! Hindsight's engine, and behind features its worker and page.
//!
//! Data flows down this list, and each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | [`refusal`], [`setting`], [`json`], [`bulk`], [`random`], [`stats`], [`words`] | Shared vocabulary |
//! | [`time`] | Periods, calendars and dates |
//! | [`data`] | A `History` of all vintages, read or generated, and its `Snapshot`s |
//! | [`split`] | Periods to roles, with purging written once |
//! | [`resample`] | Bootstraps |
//! | [`sample`] | Target and features; `Train` and `Holdout` |
//! | [`score`] | Metrics, intervals and the band of luck |
//! | [`format`] | Numbers and scores as people read them |
//! | [`model`] | Learners and fitted models |
//! | [`ensemble`] | Learners made of learners |
//! | [`experiment`] | The saved spec, running it, and the result tables |
//! | [`script`], [`classroom`], [`course`] | Exported code; links for a class and homework; the lessons |
//! | `worker` | The tasks that the page hands out, and the worker's loop |
//! | `app` | The page |

pub mod bulk;
pub mod json;
pub mod random;
pub mod refusal;
pub mod setting;
pub mod stats;
pub mod words;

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
