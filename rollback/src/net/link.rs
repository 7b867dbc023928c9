//! Everything that passes between this peer and one run of another.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::envelope::{Arrivals, SIGNATURE_BYTES};
use super::path::{Path, Stamps};
use super::stream::{Receipt, Receiver, Sender};
use super::{Clock, InputQueue, InputStore, Instance, MAX_TRANSFER_BYTES, Message, decode, encode};
use crate::PeerId;

/// The longest message besides a transfer, and all that a spectator may send.
const MAX_PLAIN_MESSAGE_BYTES: usize = 2048;
/// How much may await acknowledgement, besides one transfer, before the other end is given up.
const MAX_BACKLOG_BYTES: usize = 1 << 22;

/// The start of a datagram's body. Segments of the stream fill the rest.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    frame: u32,
    /// How many frames the sender is ahead of what it has heard from the receiver.
    lead: i8,
    input_delay: u8,
    stamps: Stamps,
    /// The sender has all of the receiver's inputs before this frame.
    wanted: u32,
    first_input: u32,
    inputs: &'a [u8],
    #[serde(borrow)]
    receipt: Receipt<'a>,
}

/// What this peer has to tell all others.
#[derive(Clone, Copy)]
pub(crate) struct Outgoing<'a> {
    pub frame: u32,
    pub input_delay: u8,
    pub inputs: &'a InputStore,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    /// The frame after the last input.
    inputs_end: u32,
    pub has_segments: bool,
    /// Whether something that is due did not fit.
    pub has_more: bool,
}

/// `PeerState` is whatever the session keeps about the other end.
pub(crate) struct Link<PeerState> {
    pub peer: PeerId,
    pub instance: Instance,
    pub state: PeerState,
    /// Whether it plays with this peer, and so gets inputs, a datagram every tick and no send budget.
    pub is_member: bool,
    /// The frame that it was last heard to be at, and its input delay.
    pub frame: u32,
    pub input_delay: u8,
    pub heard_at: Duration,
    pub path: Path,
    pub(super) sent_at: Duration,
    pub(super) sequence: u32,
    /// How often the other end has proved a new address.
    pub(super) moves: u32,
    /// Whether segments have come since the last receipt went.
    pub(super) owes_receipt: bool,
    arrivals: Arrivals,
    max_message_bytes: usize,
    wanted: u32,
    lead: i8,
    sender: Sender,
    receiver: Receiver,
    scratch: Vec<u8>,
}

impl<PeerState: Default> Link<PeerState> {
    pub(super) fn new(peer: PeerId, instance: Instance, has_players: bool, now: Duration) -> Self {
        Self {
            peer,
            instance,
            state: PeerState::default(),
            is_member: false,
            frame: 0,
            input_delay: 0,
            heard_at: now,
            path: Path::default(),
            sent_at: Duration::ZERO,
            sequence: 0,
            moves: 0,
            owes_receipt: true,
            arrivals: Arrivals::default(),
            max_message_bytes: MAX_PLAIN_MESSAGE_BYTES + if has_players { MAX_TRANSFER_BYTES } else { 0 },
            wanted: 0,
            lead: 0,
            sender: Sender::default(),
            receiver: Receiver::default(),
            scratch: Vec::new(),
        }
    }

    /// Queues a message on the reliable stream, with a payload of up to [`MAX_TRANSFER_BYTES`].
    pub(crate) fn post(&mut self, message: &Message, payload: &[u8]) {
        self.scratch.clear();
        encode(message, &mut self.scratch);
        self.sender.push(&self.scratch, payload);
    }

    /// The next message that has come, with its payload.
    pub(crate) fn next_message(&mut self) -> Result<Option<(Message, Vec<u8>)>, &'static str> {
        if self.sender.backlog() > MAX_TRANSFER_BYTES + MAX_BACKLOG_BYTES {
            return Err("it does not acknowledge what it is sent");
        }
        let Some(mut bytes) = self.receiver.pop(self.max_message_bytes)? else { return Ok(None) };
        let mut rest = bytes.as_slice();
        let message = decode(&mut rest).ok_or("a message does not parse")?;
        bytes.drain(..bytes.len() - rest.len());
        Ok(Some((message, bytes)))
    }

    /// Whether a long message is on its way here.
    pub(crate) fn is_receiving(&self) -> bool {
        self.receiver.is_in_mid_message()
    }

    /// The bytes of messages that are not known to have arrived.
    pub(crate) fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    /// Appends a datagram's body, which goes on from the `earlier` one of this tick. The datagram takes at most `limit`
    /// bytes, and its large segments come out of `budget`.
    pub(super) fn write(
        &mut self,
        out: &mut Vec<u8>,
        ours: Outgoing,
        earlier: Written,
        (limit, budget): (usize, &mut usize),
        clock: Clock,
    ) -> Written {
        self.scratch.clear();
        let from = self.wanted.max(earlier.inputs_end);
        let packed = if self.is_member { ours.inputs.own.pack(from, &mut self.scratch) } else { 0..0 };
        let bits = &mut [0; _];
        let body = Body {
            frame: ours.frame,
            lead: self.lead_at(ours.frame),
            input_delay: ours.input_delay,
            stamps: self.path.stamps(clock),
            wanted: ours.inputs.of(self.peer).map_or(0, InputQueue::end),
            first_input: packed.start,
            inputs: &self.scratch,
            receipt: self.receiver.receipt(bits),
        };
        encode(&body, out);
        let (bare, patience) = (out.len(), self.path.resend_timeout(clock));
        let has_more = self.sender.write(out, limit - SIGNATURE_BYTES, budget, clock.now, patience);
        let has_more_inputs = self.is_member && packed.end < ours.inputs.own.end();
        Written { has_segments: out.len() > bare, has_more: has_more || has_more_inputs, inputs_end: packed.end }
    }

    /// Takes in a signed body. Returns whether it is the newest yet, or `None` if it is malformed.
    pub(super) fn read(
        &mut self,
        sequence: u32,
        mut bytes: &[u8],
        inputs: &mut InputStore,
        clock: Clock,
    ) -> Option<bool> {
        let body: Body = decode(&mut bytes)?;
        let Some(newest) = self.arrivals.admit(sequence) else { return Some(false) };
        self.heard_at = clock.now;
        if newest {
            self.frame = body.frame;
            self.lead = body.lead;
            self.input_delay = body.input_delay;
            self.path.take_stamps(&body.stamps, clock);
            self.path.take_loss(self.arrivals.missing_share());
        }
        self.wanted = self.wanted.max(body.wanted);
        if let Some(queue) = inputs.of_mut(self.peer) {
            queue.unpack(body.first_input, body.inputs);
        }
        self.sender.acknowledge(&body.receipt);
        self.owes_receipt |= !bytes.is_empty();
        self.receiver.read(bytes);
        Some(newest)
    }

    fn lead_at(&self, frame: u32) -> i8 {
        (i64::from(frame) - i64::from(self.frame)).clamp(i8::MIN.into(), i8::MAX.into()) as i8
    }

    /// How many frames this peer's clock is ahead of the other's. The latency is in both leads,
    /// so it cancels.
    pub(crate) fn frames_ahead(&self, frame: u32) -> f32 {
        0.5 * (f32::from(self.lead_at(frame)) - f32::from(self.lead))
    }
}
