//! Random streams that depend on the seed and the task, never on who computes them or when.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub type Stream = Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seed(u64);

impl Seed {
    pub fn new(seed: u32) -> Self {
        Self(seed.into())
    }

    /// An independent seed for the `index`th split, member or world.
    #[must_use]
    pub fn child(self, index: usize) -> Self {
        Self(self.stream().next_u64().wrapping_add(index as u64))
    }

    /// An independent seed for a named purpose.
    #[must_use]
    pub fn named(self, purpose: &str) -> Self {
        purpose.bytes().fold(self, |seed, letter| seed.child(letter.into()))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}
