//! Times the stages of a step, if the game has given a clock.

use std::time::Duration;

use crate::types::Profile;

#[derive(Clone, Copy)]
pub(crate) struct Profiler {
    clock: Option<fn() -> Duration>,
    last_reading: Duration,
    pub profile: Profile,
}

impl Profiler {
    pub(crate) fn new(clock: Option<fn() -> Duration>) -> Self {
        Self { clock, last_reading: Duration::ZERO, profile: Profile::default() }
    }

    #[inline]
    pub(super) fn start(&mut self) {
        if let Some(clock) = self.clock {
            (self.last_reading, self.profile) = (clock(), Profile::default());
        }
    }

    /// Charges the time since the last call to a stage.
    #[inline]
    pub(super) fn charge(&mut self, stage: impl FnOnce(&mut Profile) -> &mut Duration) {
        if let Some(now) = self.clock.map(|clock| clock()) {
            let spent = now.saturating_sub(std::mem::replace(&mut self.last_reading, now));
            let total = stage(&mut self.profile);
            *total = total.saturating_add(spent);
            self.profile.step = self.profile.step.saturating_add(spent);
        }
    }
}
