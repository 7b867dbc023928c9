//! Carries inputs to one peer and back. Every datagram repeats all that are unacknowledged, so a
//! loss costs one tick and no round trip.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

const MAX_PIECE_BYTES: usize = 576;

/// The inputs' share of one datagram. As in ggrs, each is XORed with the one before it.
#[derive(Serialize, Deserialize)]
pub(super) struct InputPiece<'a> {
    /// The sender has all of the receiver's inputs before this frame.
    wanted: u32,
    first: u32,
    deltas: &'a [u8],
}

pub(super) struct InputChannel {
    /// The bytes of one frame's input.
    width: usize,
    unacknowledged: VecDeque<u8>,
    /// The frame of the first of those.
    acknowledged: u32,
    /// The next frame that the peer owes; `None` until the match starts.
    wanted: Option<u32>,
    /// The inputs that lead up to `wanted`, and that ggrs has not been given yet.
    arrived: Vec<u8>,
}

impl InputChannel {
    /// A peer's first input is for the frame of its input delay.
    pub(super) fn new(width: usize, own_delay: u8) -> Self {
        Self {
            width,
            unacknowledged: VecDeque::new(),
            acknowledged: own_delay.into(),
            wanted: None,
            arrived: Vec::new(),
        }
    }

    pub(super) fn start(&mut self, peer_delay: u8) {
        self.wanted = Some(peer_delay.into());
    }

    pub(super) fn wanted(&self) -> u32 {
        self.wanted.unwrap_or(0)
    }

    /// The frame that the next call of [`Self::push`] is for.
    pub(super) fn next_own_frame(&self) -> u32 {
        self.acknowledged + self.backlog() as u32
    }

    pub(super) fn push(&mut self, delta: &[u8]) {
        self.unacknowledged.extend(delta);
    }

    /// In frames.
    pub(super) fn backlog(&self) -> usize {
        self.unacknowledged.len() / self.width
    }

    pub(super) fn next_piece(&mut self) -> InputPiece<'_> {
        let len = self.backlog().min(MAX_PIECE_BYTES / self.width) * self.width;
        InputPiece {
            wanted: self.wanted(),
            first: self.acknowledged,
            deltas: &self.unacknowledged.make_contiguous()[..len],
        }
    }

    /// Takes the inputs that come next in order, up to the frame `horizon`. Whatever the piece
    /// holds, ggrs gets whole, consecutive inputs that fit its queues.
    pub(super) fn take(&mut self, piece: &InputPiece, horizon: u32) {
        let newly = (piece.wanted.saturating_sub(self.acknowledged) as usize).min(self.backlog());
        self.unacknowledged.drain(..newly * self.width);
        self.acknowledged += newly as u32;

        let Some(wanted) = &mut self.wanted else { return };
        let Some(known) = wanted.checked_sub(piece.first) else { return };
        let room = horizon.saturating_sub(*wanted) as usize;
        for delta in piece.deltas.chunks_exact(self.width).skip(known as usize).take(room) {
            self.arrived.extend(delta);
            *wanted += 1;
        }
    }

    /// Hands over the inputs that have arrived, after the frame of the first.
    pub(super) fn drain_arrived<T>(&mut self, deliver: impl FnOnce(u32, std::slice::Chunks<u8>) -> T) -> Option<T> {
        let count = (self.arrived.len() / self.width) as u32;
        let delivered = (count > 0).then(|| deliver(self.wanted() - count, self.arrived.chunks(self.width)));
        self.arrived.clear();
        delivered
    }
}
