//! The form of an experiment that the engine takes.

use super::settings;
use super::spec::Experiment;
use crate::refusal::Result;

/// An experiment that is within every limit. It can be read, but not changed.
#[derive(Clone, Debug)]
pub struct Checked(Experiment);

impl Checked {
    pub fn new(experiment: Experiment) -> Result<Self> {
        settings::check(&experiment.to_value())?;
        experiment.check()?;
        Ok(Self(experiment))
    }

    /// Reads an experiment file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Experiment::from_bytes(bytes).map(Self)
    }
}

impl std::ops::Deref for Checked {
    type Target = Experiment;

    fn deref(&self) -> &Experiment {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::starts;

    #[test]
    fn a_field_that_was_set_directly_is_held_to_its_limit() {
        let mut experiment = starts::opening();
        experiment.features[0].window = 0;
        assert_eq!(Checked::new(experiment).unwrap_err().path, "/features/0/window");
    }
}
