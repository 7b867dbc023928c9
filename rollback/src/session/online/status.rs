//! What an online session can tell about its links.

use std::time::Duration;

use super::Online;
use super::context::Context;
use crate::net::Traffic;
use crate::stage::Stage;
use crate::{PeerId, Stats};

/// How the link to one other machine is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Which one.
    pub peer: PeerId,
    /// Whether it plays with this one. If not, one of the two is a spectator or is joining.
    pub is_playing: bool,
    /// The round trip over the link, smoothed, without the waits for each end's next update. Zero until one has
    /// been measured.
    pub ping: Duration,
    /// How much one round trip differs from the next, on average.
    pub jitter: Duration,
    /// The share of its recent datagrams that have not arrived, from 0 to 1.
    pub loss: f32,
    /// How long ago it was last heard.
    pub silence: Duration,
    /// How many frames this session's clock is ahead of that one's.
    pub frames_ahead: f32,
}

/// The traffic at the start of the present second.
#[derive(Default)]
pub(super) struct Meter {
    since: Duration,
    traffic: Traffic,
}

impl Online {
    pub(crate) fn peers(&self, stage: &Stage) -> impl Iterator<Item = PeerStats> {
        let frame = self.role.frame(stage).0;
        let net = &self.context.net;
        net.links.iter().filter(|link| !link.state.is_dismissed()).map(move |link| PeerStats {
            peer: link.peer,
            is_playing: link.is_member,
            ping: link.path.round_trip.map_or(Duration::ZERO, |trip| trip.mean),
            jitter: link.path.round_trip.map_or(Duration::ZERO, |trip| trip.jitter),
            loss: link.path.loss,
            silence: net.silence(link),
            frames_ahead: link.frames_ahead(frame),
        })
    }
}

impl Meter {
    pub(super) fn measure(&mut self, Context { net, settings, .. }: &Context, stats: &mut Stats) {
        let traffic @ Traffic { bytes_sent, bytes_received, refused } = net.traffic;
        stats.bytes_sent = bytes_sent;
        stats.bytes_received = bytes_received;
        stats.datagrams_refused = refused;
        let players = net.links.iter().filter(|link| settings.has_players(link.peer) && !link.state.is_dismissed());
        stats.ping = players.filter_map(|link| Some(link.path.round_trip?.mean)).max().unwrap_or(stats.ping);
        if let millis @ 1000.. = (net.now() - self.since).as_millis() as u64 {
            stats.send_rate = (bytes_sent - self.traffic.bytes_sent) * 1000 / millis;
            stats.receive_rate = (bytes_received - self.traffic.bytes_received) * 1000 / millis;
            *self = Self { since: net.now(), traffic };
        }
    }
}
