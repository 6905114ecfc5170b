//! The page. Controls edit one experiment, workers turn it into results, and views draw those.
//!
//! | Module | Job |
//! |---|---|
//! | `host` | The browser: workers, assets, storage, downloads |
//! | `state` | The experiment, its results and what is in focus |
//! | `charts`, `controls` | Parts that know nothing of any one view |
//! | `lab` | The steps on the left and the views on the right |

mod charts;
mod controls;
mod format;
mod host;
mod lab;
mod memo;
mod state;

pub fn main() {
    leptos::mount::mount_to_body(lab::LabPage);
}
