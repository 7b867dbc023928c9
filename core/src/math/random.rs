//! Seeded random numbers.

use serde::{Deserialize, Serialize};

use super::{GOLDEN_GAMMA, mix64, with_default_float_mode};

/// A small seeded generator (SplitMix64) whose sequence is the same on every target and in every
/// release. Keep one in the game's state and it rolls back with it. It is not for secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random {
    state: u64,
}

impl Random {
    /// The generator that `seed` selects.
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_GAMMA);
        mix64(self.state)
    }

    /// A number from 0 to `count - 1`; zero if `count` is zero.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(count)) >> 64) as u32
    }

    /// A number spread evenly from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        // 24 bits convert exactly.
        let unit = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        with_default_float_mode(|| low + (high - low) * unit)
    }

    /// True with the given probability, from 0 to 1.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }
}
