//! Reliable, ordered messages, cut into segments that ride in the datagrams that flow anyway. Only
//! the segments that were lost are sent again.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{decode, encode};

const MAX_SEGMENT_BYTES: usize = 540;
/// A segment's number and length take at most this much.
const SEGMENT_HEAD_BYTES: usize = 12;
/// The most segments in flight.
const WINDOW: usize = 512;
/// A segment of up to this size is a check or the like. It is outside the budget, and is sent again after
/// [`SMALL_RESEND`] even on a slower link, since the match may come to wait for it.
const SMALL_BYTES: usize = 64;
const SMALL_RESEND: Duration = Duration::from_millis(200);
/// In place of a length of one byte, says that one of four follows.
const LONG: u8 = u8::MAX;

/// Which segments have arrived.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt<'a> {
    /// All before this one.
    next: u64,
    /// A bit for each from there on.
    early: &'a [u8],
}

struct Segment {
    /// Empty once it has arrived.
    bytes: Vec<u8>,
    sent_at: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Sender {
    uncut: VecDeque<u8>,
    window: VecDeque<Segment>,
    /// The number of the first segment in the window.
    base: u64,
    /// The bytes that are not known to have arrived.
    backlog: usize,
}

impl Sender {
    pub(super) fn push(&mut self, head: &[u8], payload: &[u8]) {
        let (before, len) = (self.uncut.len(), head.len() + payload.len());
        match u8::try_from(len) {
            Ok(short) if short != LONG => self.uncut.push_back(short),
            _ => self.uncut.extend([LONG].into_iter().chain((len as u32).to_le_bytes())),
        }
        self.uncut.extend(head);
        self.uncut.extend(payload);
        self.backlog += self.uncut.len() - before;
    }

    pub(super) fn backlog(&self) -> usize {
        self.backlog
    }

    /// Appends the segments that are due, while `out` stays within `room` bytes and the large ones
    /// within `budget`. Returns whether some had to stay behind for lack of room.
    pub(super) fn write(
        &mut self,
        out: &mut Vec<u8>,
        room: usize,
        budget: &mut usize,
        now: Duration,
        patience: Duration,
    ) -> bool {
        for index in 0..WINDOW {
            if index == self.window.len() {
                let len = self.uncut.len().min(MAX_SEGMENT_BYTES);
                if len == 0 {
                    break;
                }
                self.window.push_back(Segment { bytes: self.uncut.drain(..len).collect(), sent_at: None });
            }
            let Segment { bytes, sent_at } = &mut self.window[index];
            let (cost, patience) =
                if bytes.len() <= SMALL_BYTES { (0, patience.min(SMALL_RESEND)) } else { (bytes.len(), patience) };
            if bytes.is_empty() || sent_at.is_some_and(|sent| now - sent < patience) {
                continue;
            }
            if cost > *budget || out.len() + SEGMENT_HEAD_BYTES + bytes.len() > room {
                return cost <= *budget;
            }
            encode(&(self.base + index as u64, bytes.len() as u16), out);
            out.extend_from_slice(bytes);
            (*sent_at, *budget) = (Some(now), *budget - cost);
        }
        false
    }

    pub(super) fn acknowledge(&mut self, receipt: &Receipt) {
        for (number, segment) in (self.base..).zip(&mut self.window) {
            let is_early = |bit: u64| {
                receipt.early.get(bit.min(WINDOW as u64) as usize / 8).is_some_and(|byte| byte >> (bit % 8) & 1 == 1)
            };
            if number.checked_sub(receipt.next).is_none_or(is_early) {
                self.backlog -= std::mem::take(&mut segment.bytes).len();
            }
        }
        while self.window.pop_front_if(|segment| segment.bytes.is_empty()).is_some() {
            self.base += 1;
        }
        if self.backlog == 0 {
            self.uncut.shrink_to(4 * MAX_SEGMENT_BYTES);
        }
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    next: u64,
    /// From the segment `next` on, which is missing.
    early: VecDeque<Option<Vec<u8>>>,
    inbox: VecDeque<u8>,
}

impl Receiver {
    pub(super) fn receipt<'a>(&self, bits: &'a mut [u8; WINDOW / 8]) -> Receipt<'a> {
        self.early
            .iter()
            .enumerate()
            .for_each(|(bit, segment)| bits[bit / 8] |= u8::from(segment.is_some()) << (bit % 8));
        Receipt { next: self.next, early: &bits[..self.early.len().div_ceil(8)] }
    }

    /// Takes the segments at the end of a datagram, up to the first that is malformed.
    pub(super) fn read(&mut self, mut segments: &[u8]) {
        while let Some((number, len)) = decode::<(u64, u16)>(&mut segments)
            && let Some(bytes) = segments.split_off(..usize::from(len))
        {
            if let Some(place) = number.checked_sub(self.next).filter(|&place| place < WINDOW as u64) {
                self.early.resize(self.early.len().max(place as usize + 1), None);
                self.early[place as usize].get_or_insert_with(|| bytes.to_vec());
            }
            while let Some(Some(bytes)) = self.early.pop_front_if(|segment| segment.is_some()) {
                self.inbox.extend(bytes);
                self.next += 1;
            }
        }
    }

    /// The bytes that have come in order, and have not been popped.
    pub(super) fn waiting(&self) -> usize {
        self.inbox.len()
    }

    /// Whether part of a message has come.
    pub(super) fn is_in_mid_message(&self) -> bool {
        !self.inbox.is_empty() || !self.early.is_empty()
    }

    /// The next whole message, if there is one.
    pub(super) fn pop(&mut self, limit: usize) -> Result<Option<Vec<u8>>, &'static str> {
        let (start, len) = match self.inbox.front() {
            Some(&LONG) if self.inbox.len() >= 5 => {
                (5, u32::from_le_bytes([1, 2, 3, 4].map(|at| self.inbox[at])) as usize)
            }
            Some(&LONG) | None => return Ok(None),
            Some(&short) => (1, short.into()),
        };
        if len > limit {
            return Err("it sent a message over the size limit");
        }
        let message = (self.inbox.len() >= start + len).then(|| self.inbox.drain(..start + len).skip(start).collect());
        if message.is_some() {
            self.inbox.shrink_to(4 * MAX_SEGMENT_BYTES + 2 * self.inbox.len());
        }
        Ok(message)
    }
}

#[cfg(test)]
mod tests {
    use maul_core::Random;

    use super::*;

    #[test]
    fn a_long_message_crosses_a_lossy_link_without_needless_repeats() {
        let (mut sender, mut receiver, mut random) = (Sender::default(), Receiver::default(), Random::new(1));
        let long: Vec<u8> = (0..1_000_000).map(|_| random.bits() as u8).collect();
        let messages = [&b""[..], &long, &long[..255], b"last"];
        messages.iter().for_each(|message| sender.push(&[], message));
        let (mut sent, mut received) = (0, Vec::new());
        for tick in 0..10_000 {
            let (mut datagram, mut budget) = (Vec::new(), usize::MAX);
            sender.write(&mut datagram, 1200, &mut budget, Duration::from_millis(tick), Duration::from_millis(20));
            sent += datagram.len();
            if !random.chance(0.3) {
                receiver.read(&datagram);
            }
            if !random.chance(0.3) {
                sender.acknowledge(&receiver.receipt(&mut [0; _]));
            }
            received.extend(std::iter::from_fn(|| receiver.pop(long.len()).unwrap()));
        }
        assert!(received == messages && sender.backlog() == 0);
        // Each segment takes 1 / 0.7 = 1.43 tries.
        assert!(sent < long.len() * 3 / 2, "{sent} bytes");
    }
}
