//! Turns the time that passes into ticks.

use std::time::Duration;

/// After a hitch, time beyond this many ticks is given up, or catching up would cause the next.
const MAX_TICKS_PER_UPDATE: u32 = 8;
/// A peer that is ahead makes its ticks longer by one part in this many, until the others catch up.
const STRETCH: u32 = 32;
/// How many frames ahead, on average, count as ahead.
const TOLERANCE: f32 = 0.75;
/// The weight of each tick's reading in that average.
const SMOOTHING: f32 = 0.05;

pub(super) struct Pacer {
    period: Duration,
    owed: Duration,
    frames_ahead: f32,
}

impl Pacer {
    pub(super) fn new(tick_rate: u32) -> Self {
        Self { period: Duration::from_secs(1) / tick_rate, owed: Duration::ZERO, frames_ahead: 0.0 }
    }

    /// The number of ticks that have fallen due.
    pub(super) fn advance(&mut self, elapsed: Duration) -> u32 {
        let period = if self.frames_ahead > TOLERANCE { self.period + self.period / STRETCH } else { self.period };
        self.owed = self.owed.saturating_add(elapsed).min(period * MAX_TICKS_PER_UPDATE);
        let ticks = (self.owed.as_nanos() / period.as_nanos()) as u32;
        self.owed -= period * ticks;
        ticks
    }

    /// How much of the time until the next tick has passed, from 0 to 1.
    pub(super) fn progress(&self) -> f32 {
        self.owed.min(self.period).div_duration_f32(self.period)
    }

    pub(super) fn observe(&mut self, frames_ahead: f32) {
        self.frames_ahead += SMOOTHING * (frames_ahead - self.frames_ahead);
    }
}
