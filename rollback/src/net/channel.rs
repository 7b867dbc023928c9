//! The link between two members of a lobby: reliable messages, under keys that only those two know.
//!
//! Each end draws a nonce, and they greet each other with them. The keys are made of both.

use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::envelope::{Arrivals, PROTOCOL_VERSION, PathCheck, SIGNATURE_BYTES};
use super::path::{Path, Stamps};
use super::stream::{Receipt, Receiver, Sender};
use super::{Clock, MatchKey, decode, encode};
use crate::PeerId;

/// The first byte of a datagram. That of a match's is its protocol version.
pub(super) const GREETING_TAG: u8 = 0;
pub(super) const CHANNEL_TAG: u8 = u8::MAX;

const MAX_MESSAGE_BYTES: usize = 1 << 15;
/// While this much waits to be read, no more is taken in, and so the sender has to hold it.
const MAX_WAITING_BYTES: usize = 2 * MAX_MESSAGE_BYTES;
/// The most that may await acknowledgement before the other end is given up.
const MAX_BACKLOG_BYTES: usize = 1 << 19;
/// The most tickets, and the most routes, that a call is made with.
const MAX_TICKETS: usize = 3;
const MAX_ROUTES: usize = 64;

/// All zeros is none.
pub(super) type Nonce = [u8; 16];

/// Every protocol version keeps this as it is, so that a mismatch can be reported.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Greeting {
    tag: u8,
    pub version: u8,
    /// None in a redirection, whose body is the address to call.
    pub from: Nonce,
    /// None in a call.
    pub to: Nonce,
}

impl Greeting {
    pub(super) fn new(from: Nonce, to: Nonce) -> Self {
        Self { tag: GREETING_TAG, version: PROTOCOL_VERSION, from, to }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Head {
    tag: u8,
    /// The start of the receiver's nonce, which spares it trying every key.
    hint: [u8; 2],
    /// Zero on a [`PathCheck`].
    sequence: u32,
}

/// Segments of the stream follow it.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    stamps: Stamps,
    #[serde(borrow)]
    receipt: Receipt<'a>,
}

pub(super) enum Phase {
    /// Calls on every route with every key, until one is answered.
    Calling {
        keys: Vec<MatchKey>,
        routes: Vec<PeerId>,
        /// Whether the other end calls too. It does if the keys are tickets, which the host has given to both.
        is_mutual: bool,
    },
    Open(Open),
}

#[derive(Clone, Copy)]
pub(super) struct Open {
    pub route: PeerId,
    pub theirs: Nonce,
    /// What to greet with, until the other end shows that it has this one's nonce.
    pub greeting_key: Option<MatchKey>,
}

/// What a datagram means for the channel's route.
pub(super) enum Arrival {
    Plain,
    /// It has come by another route than the channel's.
    FromElsewhere,
    Check(PathCheck),
}

/// `Contact` is whatever the lobby keeps about the other end.
pub(crate) struct Channel<Contact> {
    pub contact: Contact,
    /// The numbers that the other end may have in a match.
    pub numbers: Vec<PeerId>,
    pub made_at: Duration,
    pub heard_at: Duration,
    pub path: Path,
    pub(super) ours: Nonce,
    pub(super) phase: Phase,
    pub(super) greeted_at: Option<Duration>,
    sent_at: Option<Duration>,
    sequence: u32,
    /// How often the other end has proved a new route.
    pub(super) moves: u32,
    owes_receipt: bool,
    arrivals: Arrivals,
    sender: Sender,
    receiver: Receiver,
}

/// Each direction has its own, so that no datagram can be reflected.
fn key_between(sender: Nonce, receiver: Nonce) -> MatchKey {
    MatchKey::new(MatchKey::new(sender).derive(&receiver))
}

impl<Contact> Channel<Contact> {
    pub(super) fn new(contact: Contact, ours: Nonce, phase: Phase, now: Duration) -> Self {
        Self {
            contact,
            numbers: Vec::new(),
            made_at: now,
            heard_at: now,
            path: Path::default(),
            ours,
            phase,
            greeted_at: None,
            sent_at: None,
            sequence: 0,
            moves: 0,
            owes_receipt: false,
            arrivals: Arrivals::default(),
            sender: Sender::default(),
            receiver: Receiver::default(),
        }
    }

    pub(super) fn open(&self) -> Option<Open> {
        if let Phase::Open(open) = self.phase { Some(open) } else { None }
    }

    /// Once it is open.
    pub(crate) fn route(&self) -> Option<PeerId> {
        self.open().map(|open| open.route)
    }

    /// Whether both ends have the keys.
    pub(crate) fn is_confirmed(&self) -> bool {
        self.open().is_some_and(|open| open.greeting_key.is_none())
    }

    pub(super) fn uses(&self, route: PeerId) -> bool {
        match &self.phase {
            Phase::Calling { routes, .. } => routes.contains(&route),
            Phase::Open(open) => open.route == route,
        }
    }

    pub(super) fn move_to(&mut self, route: PeerId) {
        if let Phase::Open(open) = &mut self.phase {
            open.route = route;
            self.moves = self.moves.wrapping_add(1);
        }
    }

    /// Adds to what it calls with, unless it is open.
    pub(super) fn also_try(&mut self, key: Option<MatchKey>, route: Option<PeerId>) {
        if let Phase::Calling { keys, routes, .. } = &mut self.phase {
            keys.extend(key);
            keys.drain(..keys.len().saturating_sub(MAX_TICKETS));
            routes.extend(route.filter(|route| !routes.contains(route) && routes.len() < MAX_ROUTES));
        }
    }

    pub(super) fn sending_key(&self) -> Option<MatchKey> {
        self.open().map(|open| key_between(self.ours, open.theirs))
    }

    pub(super) fn receiving_key(&self) -> Option<MatchKey> {
        self.open().map(|open| key_between(open.theirs, self.ours))
    }

    /// Queues a message. It waits if the channel is not open yet.
    pub(crate) fn post(&mut self, message: &[u8]) {
        if self.backlog() <= MAX_BACKLOG_BYTES {
            self.sender.push(message, &[]);
        }
    }

    pub(crate) fn next_message(&mut self) -> Result<Option<Vec<u8>>, &'static str> {
        if self.backlog() > MAX_BACKLOG_BYTES {
            return Err("it does not acknowledge what it is sent");
        }
        self.receiver.pop(MAX_MESSAGE_BYTES)
    }

    /// The bytes of messages that are not known to have arrived.
    pub(crate) fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    fn seal(&self, sequence: u32, datagram: &mut Vec<u8>, write_body: impl FnOnce(&mut Vec<u8>)) {
        if let Some(open) = self.open() {
            let head = Head { tag: CHANNEL_TAG, hint: [open.theirs[0], open.theirs[1]], sequence };
            key_between(self.ours, open.theirs).seal(head, datagram, write_body);
        }
    }

    pub(super) fn seal_check(&self, check: PathCheck, datagram: &mut Vec<u8>) {
        self.seal(0, datagram, |body| encode(&check, body));
    }

    /// Makes `datagram` the next one of an open channel, and returns whether that is worth sending.
    pub(super) fn write(&mut self, datagram: &mut Vec<u8>, limit: usize, clock: Clock, keepalive: Duration) -> bool {
        let mut body = Vec::new();
        encode(&Body { stamps: self.path.stamps(clock), receipt: self.receiver.receipt(&mut [0; _]) }, &mut body);
        let (bare, room) = (body.len(), limit - size_of::<Head>() - SIGNATURE_BYTES);
        self.sender.write(&mut body, room, &mut { usize::MAX }, clock.now, self.path.resend_timeout(clock));
        if body.len() == bare && !self.owes_receipt && self.sent_at.is_some_and(|then| clock.now - then < keepalive) {
            return false;
        }
        self.sequence = self.sequence.saturating_add(1);
        self.sent_at = Some(clock.now);
        self.owes_receipt = false;
        self.seal(self.sequence, datagram, |out| out.extend(body));
        true
    }

    /// Takes in a datagram that came by `route`. `None` if it is not this channel's.
    pub(super) fn read(&mut self, route: PeerId, datagram: &[u8], clock: Clock) -> Option<Arrival> {
        if datagram.get(1..3)? != &self.ours[..2] {
            return None;
        }
        let (head, mut bytes) = self.receiving_key()?.open::<Head>(datagram)?;
        if head.sequence == 0 {
            return decode(&mut bytes).map(Arrival::Check);
        }
        let body: Body = decode(&mut bytes)?;
        let is_newest = self.arrivals.admit(head.sequence)?;
        if let Phase::Open(open) = &mut self.phase {
            open.greeting_key = None;
        }
        self.heard_at = clock.now;
        if is_newest {
            self.path.take_stamps(&body.stamps, clock);
            self.path.take_loss(self.arrivals.missing_share());
        }
        self.sender.acknowledge(&body.receipt);
        self.owes_receipt |= !bytes.is_empty();
        if self.receiver.waiting() < MAX_WAITING_BYTES {
            self.receiver.read(bytes);
        }
        Some(if self.route() == Some(route) { Arrival::Plain } else { Arrival::FromElsewhere })
    }
}
