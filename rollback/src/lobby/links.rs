//! What a lobby can tell about its links.
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use std::time::Duration;

use super::contact::{Switchboard, channel_to};
use super::roll::{MemberId, Roll};

/// How the link to another member of a [`Lobby`](crate::Lobby) is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkStats {
    /// The round trip, smoothed, without the waits for each end's next update.
    pub ping: Duration,
    /// How much one round trip differs from the next, on average.
    pub jitter: Duration,
    /// The share of its recent datagrams that have not arrived, from 0 to 1.
    pub loss: f32,
    /// How long ago it was last heard.
    pub silence: Duration,
}

pub(super) fn stats(board: &Switchboard, member: MemberId) -> Option<LinkStats> {
    let channel = channel_to(board, member)?;
    let (trip, silence) = (channel.path.round_trip?, board.now() - channel.heard_at);
    Some(LinkStats { ping: trip.mean, jitter: trip.jitter, loss: channel.path.loss, silence })
}

pub(super) fn suggested_input_delay(board: &Switchboard, roll: &Roll, tick_rate: u32) -> u8 {
    let seated = roll.members.iter().filter(|entry| entry.seat.is_some());
    let trips = seated.filter_map(|entry| channel_to(board, entry.id)?.path.round_trip);
    trips.map(|trip| trip.ideal_delay(tick_rate).round() as u8).max().unwrap_or(0)
}
