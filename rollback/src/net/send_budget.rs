//! How much may be sent to outsiders in bulk. The match comes first, so it backs off once its datagrams start to queue,
//! as background transfers do (LEDBAT, RFC 6817).
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use std::time::Duration;

use crate::MAX_DATAGRAM_BYTES;

/// Queueing up to this is let pass.
const TOLERATED_QUEUEING: Duration = Duration::from_millis(20);
/// The rate never falls below this (bytes/s).
pub(crate) const MIN_TRANSFER_RATE: u32 = 10_000;
/// While it is in use, it changes by a factor of e in so long (s). Once it has met the link's limit it grows slowly, since
/// a queue shows in the ping only some tenths of a second later.
const FIRST_GROWTH_TIME: f32 = 0.7;
const LATER_GROWTH_TIME: f32 = 3.0;
const BACK_OFF_TIME: f32 = 0.3;
/// It starts at this, if the limit allows (bytes/s).
const FIRST_RATE: f32 = 40_000.0;
/// What is not used is kept for so long (s).
const SAVING_TIME: f32 = 0.03;

pub(super) struct SendBudget {
    /// What may be sent now (bytes).
    pub available: usize,
    /// At most, and at present (bytes/s).
    limit: f32,
    rate: f32,
    growth_time: f32,
}

impl SendBudget {
    pub(super) fn new(limit: u32) -> Self {
        Self { available: 0, limit: limit as f32, rate: FIRST_RATE.min(limit as f32), growth_time: FIRST_GROWTH_TIME }
    }

    /// `queueing` is the longest on any link that matters.
    pub(super) fn advance(&mut self, step: Duration, queueing: Duration) {
        let (step, is_spent) = (step.as_secs_f32(), self.available < MAX_DATAGRAM_BYTES);
        if is_spent && queueing > TOLERATED_QUEUEING {
            self.rate = (self.rate / (1.0 + step / BACK_OFF_TIME)).max(MIN_TRANSFER_RATE as f32);
            self.growth_time = LATER_GROWTH_TIME;
        } else if is_spent {
            self.rate = (self.rate * (1.0 + step / self.growth_time)).min(self.limit);
        }
        let most = ((self.rate * SAVING_TIME.max(step)) as usize).max(2 * MAX_DATAGRAM_BYTES);
        self.available = (self.available + (self.rate * step) as usize).min(most);
    }
}
