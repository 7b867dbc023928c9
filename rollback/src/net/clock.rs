//! A session's two measures of time.

use std::time::Duration;

/// Of a longer gap between two updates, only this much counts. The session was not listening, so nobody was silent.
const LONGEST_UPDATE: Duration = Duration::from_millis(250);
/// Stamps are milliseconds in 16 bits.
const STAMP_CYCLE: Duration = Duration::from_millis(1 << 16);

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// How long the session has been listening. Every timer runs on this.
    pub now: Duration,
    /// How much of that the latest update added.
    pub step: Duration,
    /// All the time that has passed, within one cycle of the stamps.
    true_time: Duration,
}

impl Clock {
    pub(crate) fn advance(&mut self, elapsed: Duration) {
        self.step = elapsed.min(LONGEST_UPDATE);
        self.now += self.step;
        let nanos = (self.true_time.as_nanos() + elapsed.as_nanos()) % STAMP_CYCLE.as_nanos();
        self.true_time = Duration::from_nanos(nanos as u64);
    }

    /// For measuring round trips, in which a pause must count in full.
    pub(crate) fn stamp(self) -> u16 {
        self.true_time.as_millis() as u16
    }
}
