//! Reliable, ordered messages, carried a piece at a time in the datagrams that flow anyway.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How often unacknowledged bytes are sent again.
const RESEND_INTERVAL: Duration = Duration::from_millis(100);
const MAX_PIECE_BYTES: usize = 512;

/// A stream's share of one datagram. Offsets count bytes from the start of the stream.
#[derive(Serialize, Deserialize)]
pub(super) struct Piece<'a> {
    /// The sender has all of the receiver's bytes before this offset.
    received: u64,
    offset: u64,
    bytes: &'a [u8],
}

/// Both directions of the stream to one peer. Each message follows its length, as two bytes.
#[derive(Default)]
pub(super) struct Stream {
    unacknowledged: VecDeque<u8>,
    /// The offset of the first of those.
    acknowledged: u64,
    /// How many of them have been sent since the last resend.
    sent: usize,
    resent_at: Duration,
    received: u64,
    inbox: VecDeque<u8>,
}

impl Stream {
    /// `message` must be shorter than 64 KiB.
    pub(super) fn push(&mut self, message: &[u8]) {
        self.unacknowledged.extend((message.len() as u16).to_le_bytes());
        self.unacknowledged.extend(message);
    }

    /// Moves the next whole message into `message`, if there is one.
    pub(super) fn pop(&mut self, message: &mut Vec<u8>) -> bool {
        let (Some(&low), Some(&high)) = (self.inbox.front(), self.inbox.get(1)) else { return false };
        let end = 2 + usize::from(u16::from_le_bytes([low, high]));
        let whole = self.inbox.len() >= end;
        if whole {
            message.clear();
            message.extend(self.inbox.drain(..end).skip(2));
        }
        whole
    }

    pub(super) fn backlog(&self) -> usize {
        self.unacknowledged.len()
    }

    pub(super) fn next_piece(&mut self, now: Duration) -> Piece<'_> {
        if now - self.resent_at >= RESEND_INTERVAL {
            (self.sent, self.resent_at) = (0, now);
        }
        let start = self.sent;
        self.sent = self.unacknowledged.len().min(start + MAX_PIECE_BYTES);
        let bytes = &self.unacknowledged.make_contiguous()[start..self.sent];
        Piece { received: self.received, offset: self.acknowledged + start as u64, bytes }
    }

    /// A piece that lies beyond a gap is dropped: it will come again.
    pub(super) fn take(&mut self, piece: &Piece) {
        let newly = piece.received.saturating_sub(self.acknowledged).min(self.unacknowledged.len() as u64);
        self.unacknowledged.drain(..newly as usize);
        self.acknowledged += newly;
        self.sent = self.sent.saturating_sub(newly as usize);

        let known = self.received.checked_sub(piece.offset).and_then(|known| usize::try_from(known).ok());
        if let Some(fresh) = known.and_then(|known| piece.bytes.get(known..)) {
            self.inbox.extend(fresh);
            self.received += fresh.len() as u64;
        }
    }
}
