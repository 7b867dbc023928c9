//! How many frames late the local input takes effect, and how that changes during play.
//!
//! The pads are read once a tick throughout, so no input is lost or doubled. It is the game that gives way: it waits one
//! tick for the delay to grow, and plays two frames in one for it to shrink.
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Between two changes by one frame.
const SPACING: Duration = Duration::from_millis(100);
/// The delay follows the link only once it is this many frames off, so that it does not flutter.
const TOLERANCE: f32 = 0.75;

pub(super) struct InputDelay {
    frames: u8,
    /// Within this, it follows the link.
    pub allowed: RangeInclusive<u8>,
    changed_at: Duration,
}

impl InputDelay {
    pub(super) fn new(allowed: RangeInclusive<u8>) -> Self {
        Self { frames: *allowed.start(), allowed, changed_at: Duration::ZERO }
    }

    pub(super) fn frames(&self) -> u8 {
        self.frames
    }

    fn wanted(&self, ideal: Option<f32>) -> u8 {
        let wanted = match ideal {
            Some(ideal) if (ideal - f32::from(self.frames)).abs() > TOLERANCE => ideal.round() as u8,
            _ => self.frames,
        };
        wanted.clamp(*self.allowed.start(), *self.allowed.end())
    }

    /// Before play begins, it can change by any amount.
    pub(super) fn start(&mut self, ideal: Option<f32>) {
        self.frames = self.wanted(ideal);
    }

    /// Changes by one frame if that is due, and returns how many frames this tick is to play.
    pub(super) fn adjust(&mut self, ideal: Option<f32>, now: Duration) -> u32 {
        let change =
            if now - self.changed_at < SPACING { Ordering::Equal } else { self.wanted(ideal).cmp(&self.frames) };
        if change.is_ne() {
            self.changed_at = now;
            self.frames = self.frames.saturating_add_signed(change as i8);
        }
        match change {
            Ordering::Greater => 0,
            Ordering::Equal => 1,
            Ordering::Less => 2,
        }
    }
}
