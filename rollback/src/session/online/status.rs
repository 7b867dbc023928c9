//! What an online session can tell about its links.

use std::time::Duration;

use super::Online;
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
    /// The round trip, smoothed; zero until one has been measured.
    pub ping: Duration,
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
        let frame = self.scheduled_frame(stage).0;
        self.net.links.iter().filter(|link| link.state.dismissed_at.is_none()).map(move |link| PeerStats {
            peer: link.peer,
            is_playing: link.is_member,
            ping: link.ping.unwrap_or_default(),
            silence: self.net.silence(link),
            frames_ahead: link.frames_ahead(frame),
        })
    }

    /// Of the member that is furthest behind.
    pub(crate) fn frames_ahead(&self, stage: &Stage) -> f32 {
        let members = self.peers(stage).filter(|peer| peer.is_playing);
        members.map(|peer| peer.frames_ahead).max_by(f32::total_cmp).unwrap_or(0.0)
    }

    pub(super) fn measure(&mut self, stats: &mut Stats) {
        let traffic @ Traffic { bytes_sent, bytes_received, refused } = self.net.traffic;
        (stats.bytes_sent, stats.bytes_received, stats.datagrams_refused) = (bytes_sent, bytes_received, refused);
        let players =
            self.net.links.iter().filter(|link| self.has_players(link.peer) && link.state.dismissed_at.is_none());
        stats.ping = players.filter_map(|link| link.ping).max().unwrap_or(stats.ping);
        if let millis @ 1000.. = (self.net.now - self.meter.since).as_millis() as u64 {
            stats.send_rate = (bytes_sent - self.meter.traffic.bytes_sent) * 1000 / millis;
            stats.receive_rate = (bytes_received - self.meter.traffic.bytes_received) * 1000 / millis;
            self.meter = Meter { since: self.net.now, traffic };
        }
    }
}
