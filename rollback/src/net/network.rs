//! The transport and the links over it: who is let in, and what is sent when.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::time::Duration;

use super::envelope::{Head, PROTOCOL_VERSION};
use super::{Instance, Link, MAX_PEERS, MatchKey, Outgoing};
use crate::{Error, MAX_DATAGRAM_BYTES, PeerId, Transport};

/// So that a flood can neither keep an update from returning nor be reflected.
const MAX_DATAGRAMS_PER_UPDATE: usize = 4096;
const MAX_ANSWERS_PER_UPDATE: u32 = 8;
/// The most spectators that have a link, whether or not they are served.
const MAX_GUEST_LINKS: usize = 64;
const MAX_RETIRED: usize = 1024;
/// The most datagrams that one link sends in a tick.
const MAX_BURST: usize = 8;
/// The longest pause on a link with nothing to say, and between knocks.
const KEEPALIVE: Duration = Duration::from_millis(50);
/// Nothing large is sent to an outsider that has been silent for this long.
const DOUBT: Duration = Duration::from_secs(1);

/// What to do about a peer that has no link yet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Door {
    /// Seek it out, and fail if it is plainly set up for another match.
    Knocking,
    /// Seek it out.
    Seeking,
    Open,
    Shut,
}

/// Why one of the players' peers may not be heard.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trouble {
    pub unsigned: u64,
    pub no_address: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub bytes_sent: u64,
    pub bytes_received: u64,
    pub refused: u64,
}

pub(crate) struct Network<Notes> {
    pub me: PeerId,
    pub instance: Instance,
    pub links: Vec<Link<Notes>>,
    pub now: Duration,
    pub traffic: Traffic,
    pub trouble: [Trouble; MAX_PEERS],
    key: MatchKey,
    transport: Box<dyn Transport + Send + Sync>,
    /// The bytes of input of each peer that has players.
    input_bytes: Vec<usize>,
    /// Runs that had a link once. Their datagrams are no longer believed.
    retired: VecDeque<Instance>,
    knocked_at: Option<Duration>,
    /// What may be sent to outsiders in bulk: per second, and now (bytes).
    transfer_rate: u32,
    ration: usize,
    /// Decides which link gets the ration first.
    turn: usize,
    datagram: Vec<u8>,
}

impl<Notes: Default> Network<Notes> {
    pub(crate) fn new(
        me: PeerId,
        key: MatchKey,
        input_bytes: Vec<usize>,
        transfer_rate: u32,
        transport: Box<dyn Transport + Send + Sync>,
    ) -> Self {
        Self {
            me,
            instance: Instance::draw(),
            links: Vec::new(),
            now: Duration::ZERO,
            traffic: Traffic::default(),
            trouble: Default::default(),
            key,
            transport,
            input_bytes,
            retired: VecDeque::new(),
            knocked_at: None,
            transfer_rate,
            ration: 0,
            turn: 0,
            datagram: Vec::new(),
        }
    }

    pub(crate) fn link(&self, peer: PeerId) -> Option<&Link<Notes>> {
        self.links.iter().find(|link| link.peer == peer)
    }

    pub(crate) fn silence(&self, link: &Link<Notes>) -> Duration {
        self.now - link.heard_at
    }

    pub(crate) fn is_retired(&self, instance: Instance) -> bool {
        self.retired.contains(&instance)
    }

    /// Ends for good the links that `is_done` picks.
    pub(crate) fn retire(&mut self, mut is_done: impl FnMut(&Link<Notes>) -> bool) {
        self.retired.extend(self.links.extract_if(.., |link| is_done(link)).map(|link| link.instance));
        self.retired.drain(..self.retired.len().saturating_sub(MAX_RETIRED));
    }

    /// Becomes a new run, which no other peer has met.
    pub(crate) fn start_over(&mut self) {
        self.instance = Instance::draw();
        self.links.clear();
        self.retired.clear();
    }

    /// Moves the clock on, and takes in what has arrived.
    pub(crate) fn receive(&mut self, elapsed: Duration, door: Door) -> Result<(), Error> {
        self.now = self.now.saturating_add(elapsed);
        let earned = u128::from(self.transfer_rate) * elapsed.as_micros() / 1_000_000;
        self.ration = (self.ration as u128 + earned).min((MAX_BURST * MAX_DATAGRAM_BYTES) as u128) as usize;
        self.transport.advance(elapsed)?;
        let (mut buffer, mut answers) = ([0; MAX_DATAGRAM_BYTES], 0..MAX_ANSWERS_PER_UPDATE);
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((route, len)) = self.transport.receive(&mut buffer)? else { break };
            self.traffic.bytes_received += len as u64;
            let Some((head, body)) = self.key.open(&buffer[..len.min(MAX_DATAGRAM_BYTES)]) else {
                self.traffic.refused += 1;
                self.trouble.get_mut(route.index()).into_iter().for_each(|trouble| trouble.unsigned += 1);
                continue;
            };
            if self.take(route, head, body, door)? && answers.next().is_some() {
                _ = self.knock(route, head.sender);
            }
        }
        Ok(())
    }

    /// Returns whether the sender needs to be told this run's instance.
    fn take(&mut self, route: PeerId, head: Head, body: &[u8], door: Door) -> Result<bool, Error> {
        let (from, is_for_me) = (PeerId(head.from), head.receiver == self.instance);
        let is_as_expected = from != self.me && (route == from || route == PeerId::STRANGER);
        if self.links.iter().all(|link| link.instance != head.sender) {
            if door == Door::Shut || head.sender == self.instance || self.is_retired(head.sender) {
                return Ok(false);
            }
            if !is_for_me {
                return Ok(true);
            }
            if head.version != PROTOCOL_VERSION || !is_as_expected {
                return self.refuse(route, head, door).map(|()| false);
            }
            self.connect(from, head.sender);
        }
        let link = self.links.iter_mut().find(|link| (link.peer, link.instance) == (from, head.sender));
        let Some(link) = link.filter(|_| is_for_me && is_as_expected) else { return Ok(false) };
        let newest = if body.is_empty() { Some(link.sequence == 0) } else { link.read(head.sequence, body, self.now) };
        self.traffic.refused += u64::from(newest.is_none());
        if route == PeerId::STRANGER && newest == Some(true) {
            self.transport.identify(from);
        }
        Ok(false)
    }

    /// The sender is live and has the key, but cannot be in this match.
    fn refuse(&mut self, route: PeerId, head: Head, door: Door) -> Result<(), Error> {
        let peer = if route == PeerId::STRANGER { PeerId(head.from) } else { route };
        if door != Door::Knocking || peer.index() >= self.input_bytes.len() {
            return Ok(());
        }
        // It has yet to learn as much, and this is the last that it will hear.
        (0..MAX_BURST).for_each(|_| _ = self.knock(route, head.sender));
        let (what, ours, theirs) = match head.version {
            PROTOCOL_VERSION if peer == self.me => ("peer number", "that number too".to_owned(), peer.0.to_string()),
            PROTOCOL_VERSION => ("peer number", format!("{} for its address", peer.0), head.from.to_string()),
            other => ("protocol version", PROTOCOL_VERSION.to_string(), other.to_string()),
        };
        Err(Error::Mismatch { peer, what, ours, theirs })
    }

    fn connect(&mut self, peer: PeerId, instance: Instance) {
        self.retire(|link| link.peer == peer);
        let input_bytes = self.input_bytes.get(peer.index()).copied();
        let guests = self.links.iter().filter(|link| link.peer.index() >= self.input_bytes.len()).count();
        if input_bytes.is_some() || (guests < MAX_GUEST_LINKS && peer != PeerId::STRANGER) {
            self.links.push(Link::new(peer, instance, input_bytes.unwrap_or(0), self.now));
        }
    }

    fn knock(&mut self, to: PeerId, receiver: Instance) -> std::io::Result<()> {
        self.key.seal(Head::knock(self.me, self.instance, receiver), &mut self.datagram, |_| {});
        self.transport.send(to, &self.datagram).inspect(|()| self.traffic.bytes_sent += self.datagram.len() as u64)
    }

    /// Sends one tick's datagrams.
    pub(crate) fn send(&mut self, ours: Outgoing, door: Door) -> Result<(), Error> {
        if matches!(door, Door::Knocking | Door::Seeking)
            && self.knocked_at.is_none_or(|then| self.now - then >= KEEPALIVE)
        {
            self.knocked_at = Some(self.now);
            self.knock_on_all()?;
        }
        self.turn = self.turn.wrapping_add(1);
        (0..self.links.len())
            .try_for_each(|place| self.send_on((place + self.turn % MAX_RETIRED) % self.links.len(), ours))
    }

    fn knock_on_all(&mut self) -> Result<(), Error> {
        for peer in (0..self.input_bytes.len() as u8).map(PeerId) {
            if peer != self.me && self.link(peer).is_none() {
                // It may know our address, and knock itself.
                self.trouble[peer.index()].no_address = match self.knock(peer, Instance::default()) {
                    Err(error) if error.kind() == ErrorKind::NotFound => true,
                    sent => sent.map(|()| false)?,
                };
            }
        }
        Ok(())
    }

    fn send_on(&mut self, index: usize, ours: Outgoing) -> Result<(), Error> {
        let link = &mut self.links[index];
        let (mut unlimited, mut none) = (usize::MAX, 0);
        let ration = match link.is_member {
            true => &mut unlimited,
            false if self.now - link.heard_at > DOUBT => &mut none,
            false => &mut self.ration,
        };
        for _ in 0..MAX_BURST {
            let sequence = link.sequence.saturating_add(1);
            let head = Head { sequence, ..Head::knock(self.me, self.instance, link.instance) };
            let [mut has_news, mut has_more] = [false; 2];
            self.key
                .seal(head, &mut self.datagram, |out| [has_news, has_more] = link.write(out, ours, ration, self.now));
            if has_news || link.is_member || link.owes_receipt || self.now - link.sent_at >= KEEPALIVE {
                (link.sequence, link.sent_at, link.owes_receipt) = (sequence, self.now, false);
                self.traffic.bytes_sent += self.datagram.len() as u64;
                match self.transport.send(link.peer, &self.datagram) {
                    Err(error) if link.is_member => return Err(error.into()),
                    _ => {}
                }
            }
            if !has_more {
                break;
            }
        }
        Ok(())
    }
}
