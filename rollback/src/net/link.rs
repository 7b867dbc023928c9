//! Everything that passes between this peer and one other, as one datagram a tick.

use std::collections::VecDeque;
use std::time::Duration;

use maul_core::Hash;
use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, MatchKey, Opened, PROTOCOL_VERSION};
use super::inputs::{InputChannel, InputPiece};
use super::message::{Hello, Message};
use super::stream::{Piece, Stream};
use super::{MAX_INPUT_DELAY, MAX_PREDICTION};
use crate::{Error, PeerId};

/// An honest peer's inputs are at most this far ahead of the local frame.
const MAX_INPUT_LEAD: u32 = MAX_PREDICTION as u32 + 2 * MAX_INPUT_DELAY as u32 + 2;
/// An honest peer's checks cannot outrun our inputs, so far fewer than this ever wait.
const MAX_WAITING_CHECKS: usize = 1024;
/// The most that may await acknowledgement before the match waits: in frames, and in stream bytes.
const MAX_INPUT_BACKLOG: usize = 128;
const MAX_STREAM_BACKLOG: usize = 1 << 14;

const ENCODING: bincode::config::Configuration<
    bincode::config::LittleEndian,
    bincode::config::Varint,
    bincode::config::Limit<2048>,
> = bincode::config::standard().with_limit();

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    inputs: InputPiece<'a>,
    #[serde(borrow)]
    stream: Piece<'a>,
    /// How many frames the sender is ahead of what it has heard from the receiver.
    lead: i8,
}

pub(crate) struct Link {
    pub peer: PeerId,
    /// The peer's terms, once they have come.
    pub hello: Option<Hello>,
    /// The peer's checks, from the first frame that is not agreed yet.
    pub checks: VecDeque<Hash>,
    /// Datagrams that failed the signature or did not parse.
    pub refused: u64,
    pub(super) inputs: InputChannel,
    envelope: Envelope,
    stream: Stream,
    heard_at: Duration,
    refused_when_heard: u64,
    peer_lead: i8,
    message: Vec<u8>,
}

impl Link {
    pub(crate) fn new(key: MatchKey, me: PeerId, peer: PeerId, ours: &Hello) -> Self {
        let mut link = Self {
            peer,
            hello: None,
            checks: VecDeque::new(),
            refused: 0,
            inputs: InputChannel::new(ours.info.input_bytes.into(), ours.input_delay),
            envelope: Envelope::new(key, me, peer),
            stream: Stream::default(),
            heard_at: Duration::ZERO,
            refused_when_heard: 0,
            peer_lead: 0,
            message: Vec::new(),
        };
        link.post(&Message::Hello(Box::new(ours.clone())));
        link
    }

    /// Queues a message on the reliable stream.
    pub(crate) fn post(&mut self, message: &Message) {
        self.message.clear();
        encode(message, &mut self.message);
        self.stream.push(&self.message);
    }

    /// Replaces `datagram` by this tick's.
    pub(crate) fn write(&mut self, datagram: &mut Vec<u8>, now: Duration, frame: u32) {
        let body =
            Body { lead: self.lead(frame), inputs: self.inputs.next_piece(), stream: self.stream.next_piece(now) };
        self.envelope.seal(datagram, |out| encode(&body, out));
    }

    /// Takes in a datagram that claims to be the peer's. `frame` is the local one.
    pub(crate) fn read(&mut self, datagram: &[u8], now: Duration, frame: u32) -> Result<(), Error> {
        let (bytes, newest) = match self.envelope.open(datagram) {
            Opened::Body { bytes, newest } => (bytes, newest),
            Opened::OtherVersion(theirs) if self.hello.is_none() => {
                let (ours, theirs) = (PROTOCOL_VERSION.to_string(), theirs.to_string());
                return Err(Error::Mismatch { peer: self.peer, what: "protocol version", ours, theirs });
            }
            Opened::Unconfirmed | Opened::Repeated => return Ok(()),
            Opened::Unsigned | Opened::OtherVersion(_) => (&[][..], false),
        };
        let Ok((body, _)) = bincode::serde::borrow_decode_from_slice::<Body, _>(bytes, ENCODING) else {
            self.refused += 1;
            return Ok(());
        };
        (self.heard_at, self.refused_when_heard) = (now, self.refused);
        if newest {
            self.peer_lead = body.lead;
        }
        self.inputs.take(&body.inputs, frame.saturating_add(MAX_INPUT_LEAD));
        self.stream.take(&body.stream);
        while self.stream.pop(&mut self.message) {
            self.handle_message().map_err(|cause| Error::Protocol { peer: self.peer, cause })?;
        }
        Ok(())
    }

    fn handle_message(&mut self) -> Result<(), &'static str> {
        let (message, _) =
            bincode::serde::decode_from_slice(&self.message, ENCODING).map_err(|_| "a message does not parse")?;
        match (message, &self.hello) {
            (Message::Hello(hello), None) if hello.input_delay > MAX_INPUT_DELAY => {
                return Err("its input delay is too long");
            }
            (Message::Hello(hello), None) => self.hello = Some(*hello),
            (Message::Check(_), Some(_)) if self.checks.len() >= MAX_WAITING_CHECKS => {
                return Err("it checks frames that nobody has played");
            }
            (Message::Check(check), Some(_)) => self.checks.push_back(Hash(u64::from_le_bytes(check))),
            _ => return Err("it did not introduce itself exactly once"),
        }
        Ok(())
    }

    /// Fails once the peer has been silent for longer than `patience`.
    pub(crate) fn check_alive(&self, now: Duration, patience: Duration) -> Result<(), Error> {
        let (peer, silence, unsigned) = (self.peer, now - self.heard_at, self.refused - self.refused_when_heard);
        if silence > patience { Err(Error::TimedOut { peer, silence, unsigned }) } else { Ok(()) }
    }

    /// Whether the peer has acknowledged every message and input.
    pub(crate) fn is_flushed(&self) -> bool {
        self.stream.backlog() == 0 && self.inputs.backlog() == 0
    }

    pub(crate) fn is_congested(&self) -> bool {
        self.stream.backlog() > MAX_STREAM_BACKLOG || self.inputs.backlog() >= MAX_INPUT_BACKLOG
    }

    fn lead(&self, frame: u32) -> i8 {
        let peer_delay = self.hello.as_ref().map_or(0, |hello| hello.input_delay);
        let peer_frame = self.inputs.wanted().saturating_sub(peer_delay.into());
        (i64::from(frame) - i64::from(peer_frame)).clamp(i8::MIN.into(), i8::MAX.into()) as i8
    }

    /// How many frames this peer's clock is ahead of the other's. The latency is in both leads,
    /// so it cancels.
    pub(crate) fn frames_ahead(&self, frame: u32) -> f32 {
        0.5 * (f32::from(self.lead(frame)) - f32::from(self.peer_lead))
    }
}

fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, out, ENCODING)
        .expect("a message is plain data, and a vector takes any write");
}
