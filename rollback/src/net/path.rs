//! Measures the path to another peer, from the stamps and the sequence numbers of its datagrams.
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Clock, MAX_INPUT_DELAY};

/// Until a round trip has been measured.
const ASSUMED_PING: Duration = Duration::from_millis(100);
/// What a receipt may take beyond the round trip: the other end's tick, and some jitter.
const RESEND_MARGIN: Duration = Duration::from_millis(50);
/// One reading has one part in this many of the ping and the jitter, as in TCP.
const PING_READINGS: u32 = 8;
/// And of the loss.
const LOSS_READINGS: f32 = 64.0;
/// The least ping is forgotten by one part in this many of the time that passes, in case the route has changed.
const FORGETTING: u32 = 500;

/// In every datagram (ms, wrapping).
#[derive(Serialize, Deserialize)]
pub(crate) struct Stamps {
    clock: [u8; 2],
    /// The receiver's last stamp, plus the time since it arrived.
    echo: Option<[u8; 2]>,
}

/// The round trip over the link alone, without the waits for each end's next update.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundTrip {
    pub mean: Duration,
    /// The mean distance of a reading from the one before, which a slow rise does not add to (RFC 3550).
    pub jitter: Duration,
    least: Duration,
    latest: Duration,
}

impl RoundTrip {
    /// The input delay that hides half of the time that an input travels, and leaves half to rollbacks (frames).
    pub(crate) fn ideal_delay(self, tick_rate: u32) -> f32 {
        let one_way = (self.mean + self.jitter).as_secs_f32() / 2.0;
        (one_way * tick_rate as f32 / 2.0).min(MAX_INPUT_DELAY.into())
    }
}

#[derive(Default)]
pub(crate) struct Path {
    pub round_trip: Option<RoundTrip>,
    /// The share of the datagrams from the other end that do not arrive.
    pub loss: f32,
    /// What to add to our stamp to echo the other end's.
    offset: Option<u16>,
    measured_at: Duration,
}

impl Path {
    pub(crate) fn stamps(&self, clock: Clock) -> Stamps {
        let echo = self.offset.map(|offset| clock.stamp().wrapping_add(offset).to_le_bytes());
        Stamps { clock: clock.stamp().to_le_bytes(), echo }
    }

    /// Takes the stamps of the newest datagram yet.
    pub(crate) fn take_stamps(&mut self, stamps: &Stamps, clock: Clock) {
        // It came at some time since the last update.
        let arrival = clock.stamp().wrapping_sub((clock.step / 2).as_millis() as u16);
        self.offset = Some(u16::from_le_bytes(stamps.clock).wrapping_sub(arrival));
        let Some(echo) = stamps.echo else { return };
        // That guess can make a very short trip negative.
        let reading = Duration::from_millis(arrival.wrapping_sub(u16::from_le_bytes(echo)).cast_signed().max(0) as u64);
        let trip = self.round_trip.get_or_insert(RoundTrip {
            mean: reading,
            jitter: Duration::ZERO,
            least: reading,
            latest: reading,
        });
        let blend = |mean: Duration, reading| (mean * (PING_READINGS - 1) + reading) / PING_READINGS;
        trip.jitter = blend(trip.jitter, trip.latest.abs_diff(reading));
        trip.latest = reading;
        trip.mean = blend(trip.mean, reading);
        trip.least = trip.mean.min(trip.least + (clock.now - self.measured_at) / FORGETTING);
        self.measured_at = clock.now;
    }

    /// Takes the share of the recent datagrams that are missing.
    pub(crate) fn take_loss(&mut self, recent: f32) {
        self.loss += (recent - self.loss) / LOSS_READINGS;
    }

    /// How long datagrams wait in some queue on the way, as far as that stands out from the jitter.
    pub(crate) fn queueing(&self) -> Duration {
        self.round_trip.map_or(Duration::ZERO, |trip| trip.mean.saturating_sub(trip.least + trip.jitter))
    }

    /// How long to wait for a receipt.
    pub(crate) fn resend_timeout(&self, clock: Clock) -> Duration {
        (self.round_trip.map_or(ASSUMED_PING, |trip| trip.mean) + clock.step) * 5 / 4 + RESEND_MARGIN
    }
}
