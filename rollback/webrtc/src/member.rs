//! Another member of the room, and the connections to it.
//!
//! matchbox has no ICE restart, and SCTP waits ever longer after an outage. So while a member is out of reach, the one of the two
//! with the lower key offers new connections beside the old, and whichever works first is used.

use std::time::Duration;

use matchbox_socket::PeerSignal;
use serde::{Deserialize, Serialize};

use crate::connection::{Connection, Side};
use crate::ice::IceServers;
use crate::protocol::{MemberKey, to_json};
use crate::server_link::ServerLink;

/// A connection on which nothing has been acknowledged for so long is in doubt, and after the second it is given up.
const SILENCE: Duration = Duration::from_millis(1500);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// Each packet that a handshake loses costs it a second or more, so a slow one is raced by another.
const OFFER_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(15);
const MAX_HANDSHAKES: usize = 3;
/// In a row, unless the member or this one comes to the server anew.
const MAX_OFFERS: u32 = 24;
/// The other end keeps to the limits above, but its handshakes begin and end at other times.
const MAX_CONNECTIONS: usize = 3 * MAX_HANDSHAKES;
/// An older connection is kept this long after a newer one has opened, so that both ends have changed over.
const OVERLAP: Duration = Duration::from_secs(3);

/// How datagrams get to another member of a [`Room`](crate::Room).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// They do not at present.
    Connecting,
    /// From machine to machine.
    Direct,
    /// By way of a TURN server.
    Relayed,
}

/// What members send each other through the server.
#[derive(Serialize, Deserialize)]
struct Signal {
    attempt: u32,
    signal: PeerSignal,
}

pub(crate) struct Member {
    pub key: MemberKey,
    /// Whether the server has it in the room. A connection lasts without that.
    pub is_listed: bool,
    side: Side,
    /// In ascending order of attempt.
    connections: Vec<Connection>,
    last_attempt: u32,
    offers_left: u32,
    offered_at: Option<Duration>,
}

fn is_sound(connection: &Connection, now: Duration) -> bool {
    connection.open_since().is_some() && now - connection.window.acknowledged_at < SILENCE
}

impl Member {
    pub(crate) fn new(key: MemberKey, me: MemberKey) -> Self {
        let side = if me < key { Side::Offerer } else { Side::Answerer };
        Self {
            key,
            is_listed: true,
            side,
            connections: Vec::new(),
            last_attempt: 0,
            offers_left: MAX_OFFERS,
            offered_at: None,
        }
    }

    /// One of the two has just come to the server. Offers from before may never have arrived.
    pub(crate) fn meet_again(&mut self) {
        self.is_listed = true;
        self.connections.retain(Connection::is_answered);
        self.offers_left = MAX_OFFERS;
        self.offered_at = None;
    }

    pub(crate) fn is_in_reach(&self, now: Duration) -> bool {
        self.connections.iter().any(|connection| is_sound(connection, now))
    }

    /// Whether it has been in reach, and is not.
    pub(crate) fn is_lost(&self, now: Duration) -> bool {
        !self.is_in_reach(now) && self.connections.iter().any(|connection| connection.open_since().is_some())
    }

    pub(crate) fn is_gone(&self) -> bool {
        !self.is_listed && self.connections.is_empty()
    }

    pub(crate) fn path(&self, now: Duration) -> Path {
        match self
            .connections
            .iter()
            .rev()
            .filter(|connection| is_sound(connection, now))
            .find_map(Connection::is_relayed)
        {
            Some(true) => Path::Relayed,
            Some(false) => Path::Direct,
            None => Path::Connecting,
        }
    }

    /// The newest that is sound.
    pub(crate) fn connection(&mut self, now: Duration) -> Option<&mut Connection> {
        self.connections.iter_mut().rfind(|connection| is_sound(connection, now))
    }

    pub(crate) fn take_signal(&mut self, data: &str, ice: &IceServers, now: Duration) {
        let Ok(Signal { attempt, signal }) = serde_json::from_str(data) else { return };
        let is_offer = matches!(signal, PeerSignal::Offer(_));
        if is_offer
            && self.side == Side::Answerer
            && attempt > self.last_attempt
            && self.connections.len() < MAX_CONNECTIONS
        {
            self.last_attempt = attempt;
            self.connections.push(Connection::new(attempt, Side::Answerer, ice, now));
        }
        if let Some(connection) = self.connections.iter_mut().find(|connection| connection.attempt == attempt) {
            connection.take_signal(signal);
        }
    }

    pub(crate) fn update(&mut self, server: &ServerLink, ice: &IceServers, now: Duration) {
        for connection in &mut self.connections {
            connection.update(now);
            while let Some(signal) = connection.next_signal() {
                server.signal(self.key, to_json(&Signal { attempt: connection.attempt, signal }));
            }
        }
        self.drop_spent_connections(now);
        let handshakes = self.connections.iter().filter(|connection| connection.open_since().is_none()).count();
        if self.is_in_reach(now) {
            self.offers_left = MAX_OFFERS;
        } else if self.side == Side::Offerer
            && self.is_listed
            && server.is_up()
            && self.offers_left > 0
            && handshakes < MAX_HANDSHAKES
            && self.offered_at.is_none_or(|then| now - then >= OFFER_INTERVAL)
        {
            self.offers_left -= 1;
            self.offered_at = Some(now);
            self.last_attempt += 1;
            self.connections.push(Connection::new(self.last_attempt, Side::Offerer, ice, now));
        }
    }

    fn drop_spent_connections(&mut self, now: Duration) {
        let has_taken_over = |connection: &&Connection| {
            is_sound(connection, now) && connection.open_since().is_some_and(|since| now - since > OVERLAP)
        };
        let newest = self.connections.iter().rfind(has_taken_over).map_or(0, |connection| connection.attempt);
        self.connections.retain(|connection| {
            let is_spent = match connection.open_since() {
                Some(_) => now - connection.window.acknowledged_at > LONGEST_SILENCE,
                None => connection.has_ended() || now - connection.made_at > LONGEST_HANDSHAKE,
            };
            !is_spent && connection.attempt >= newest
        });
    }

    pub(crate) fn receive(&mut self, now: Duration, mut take: impl FnMut(&[u8])) {
        self.connections.iter_mut().for_each(|connection| connection.receive(now, &mut take));
    }
}
