//! What is saved: the experiment, its settings and limits, and links. It runs nothing.

pub mod changes;
mod checked;
pub mod compose;
pub mod describe;
mod edit;
mod leak;
pub mod link;
mod model_spec;
mod path;
mod run;
pub mod settings;
mod spec;
pub mod starts;
mod study;

pub use checked::Checked;
pub use leak::Leak;
pub use model_spec::{EnsembleKind, FOREST, Family, ModelSpec};
pub use path::{ModelPath, SplitPath};
pub use run::Run;
pub use spec::Experiment;
pub use study::{BiasVariance, BootstrapStudy, Study, Sweep, Worlds, run_of};
