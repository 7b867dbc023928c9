//! Turns the time that passes into ticks, in step with the display and with the other peers.
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use std::time::Duration;

/// After a hitch, time beyond this many ticks is given up, or catching up would cause the next.
const MAX_TICKS_PER_UPDATE: u32 = 8;

/// A display whose mean interval is within this share of a tick sets the pace. That takes in 59.94 Hz for 60.
const LOCK_RANGE: f32 = 0.005;
/// An update that is further than this share of a tick from a whole number of them is not the display's.
const MAX_NOISE: f32 = 0.25;
/// The weight of each update in the mean interval.
const INTERVAL_SMOOTHING: f32 = 1.0 / 32.0;

/// A peer that is ahead by more than the upper number of frames slows down, and below the lower it speeds up again.
/// Peers that are locked to their displays may be half a frame apart at best.
const DEAD_BAND: [f32; 2] = [0.0, 0.6];
/// For each frame beyond that, how much longer a tick gets at once, and for good with each tick. They damp the loop
/// nearly critically: ζ = gain / (2 √integral gain).
const GAIN: f32 = 0.025;
const INTEGRAL_GAIN: f32 = 0.0002;
/// Ticks get longer by at most this share.
const MAX_STRETCH: f32 = 0.25;

pub(super) struct Pacer {
    period: Duration,
    owed: Duration,
    /// The mean time between updates, in ticks.
    interval: f32,
    /// The share by which ticks are longer, and the part of it that matches a slower peer's clock.
    stretch: f32,
    steady_stretch: f32,
}

impl Pacer {
    pub(super) fn new(tick_rate: u32) -> Self {
        let period = Duration::from_secs(1) / tick_rate;
        Self { period, owed: Duration::ZERO, interval: 1.0, stretch: 0.0, steady_stretch: 0.0 }
    }

    /// The number of ticks that have fallen due.
    pub(super) fn advance(&mut self, elapsed: Duration) -> u32 {
        let (elapsed, period) = (self.locked(elapsed), self.stretched_period());
        self.owed = self.owed.saturating_add(elapsed).min(period * MAX_TICKS_PER_UPDATE);
        let ticks = (self.owed.as_nanos() / period.as_nanos()) as u32;
        self.owed -= period * ticks;
        ticks
    }

    /// Takes the timer's noise out of a display that runs at the tick rate. It would otherwise have some updates play no
    /// frame, and the next ones two.
    fn locked(&mut self, elapsed: Duration) -> Duration {
        let ticks = elapsed.div_duration_f32(self.period).min(MAX_TICKS_PER_UPDATE as f32);
        // A missed refresh says nothing about the rate.
        let refreshes = ticks.round().max(1.0);
        self.interval += INTERVAL_SMOOTHING * (ticks / refreshes - self.interval);
        let is_locked = (self.interval - 1.0).abs() < LOCK_RANGE && (ticks - refreshes).abs() < MAX_NOISE;
        if is_locked { self.period * refreshes as u32 } else { elapsed }
    }

    fn stretched_period(&self) -> Duration {
        self.period + self.period.mul_f32(self.stretch)
    }

    /// How much of the time until the next tick has passed, from 0 to 1.
    pub(super) fn progress(&self) -> f32 {
        self.owed.div_duration_f32(self.stretched_period()).min(1.0)
    }

    /// Takes, once a tick, how many frames this peer is ahead of where it would share the rollbacks evenly.
    pub(super) fn observe(&mut self, frames_ahead: f32) {
        let excess = frames_ahead - frames_ahead.clamp(DEAD_BAND[0], DEAD_BAND[1]);
        self.steady_stretch = (self.steady_stretch + INTEGRAL_GAIN * excess).clamp(0.0, MAX_STRETCH);
        self.stretch = (self.steady_stretch + GAIN * excess).clamp(0.0, MAX_STRETCH);
    }
}
