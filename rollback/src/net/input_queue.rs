//! One peer's inputs, and their share of a datagram. Every datagram repeats all that are
//! unacknowledged, so a loss costs one tick and no round trip.

use std::ops::Range;

use super::MAX_INPUT_BYTES;

/// In one datagram. What is left goes in the next of the same tick.
const MAX_PACKED_BYTES: usize = 512;
/// The most inputs that wait for their frames. An honest peer is never so far ahead.
const MAX_WAITING: u32 = 256;

/// The inputs of one peer's players for consecutive frames.
pub(crate) struct InputQueue {
    /// The bytes of one frame. Zero for a spectator.
    width: usize,
    first: u32,
    count: u32,
    bytes: Vec<u8>,
}

impl InputQueue {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, first: 0, count: 0, bytes: Vec::new() }
    }

    /// Starts again from frame 0, for another run of its peer.
    pub(super) fn reset(&mut self) {
        *self = Self::new(self.width);
    }

    /// The frame that the next input is for.
    pub(crate) fn end(&self) -> u32 {
        self.first + self.count
    }

    pub(crate) fn get(&self, frame: u32) -> Option<&[u8]> {
        (self.first..self.end())
            .contains(&frame)
            .then(|| &self.bytes[(frame - self.first) as usize * self.width..][..self.width])
    }

    /// Adds the next frame's input, filled up with zeros.
    pub(crate) fn push(&mut self, input: &[u8]) {
        self.bytes.extend_from_slice(input);
        self.count += 1;
        self.bytes.resize(self.count as usize * self.width, 0);
    }

    /// Forgets the inputs before `frame`, and does not expect those that never came.
    pub(crate) fn skip_to(&mut self, frame: u32) {
        let dropped = frame.saturating_sub(self.first).min(self.count);
        self.bytes.drain(..dropped as usize * self.width);
        (self.first, self.count) = (self.first.max(frame), self.count - dropped);
    }

    /// Packs the inputs from `wanted` on, as many as fit, and returns their frames. Each
    /// is a bit for every byte that differs from the one before, and then those bytes.
    pub(super) fn pack(&self, wanted: u32, out: &mut Vec<u8>) -> Range<u32> {
        let (first, mut last) = (wanted.max(self.first), &[0; MAX_INPUT_BYTES][..]);
        for (frame, input) in (first..self.end()).filter_map(|frame| Some((frame, self.get(frame)?))) {
            let mask_at = out.len();
            out.resize(mask_at + self.width.div_ceil(8), 0);
            for (index, (&new, _)) in input.iter().zip(last).enumerate().filter(|(_, (new, old))| new != old) {
                out[mask_at + index / 8] |= 1 << (index % 8);
                out.push(new);
            }
            if out.len() > MAX_PACKED_BYTES {
                out.truncate(mask_at);
                return first..frame;
            }
            last = input;
        }
        first..self.end().max(first)
    }

    /// Takes the inputs that come next in order. Whatever `packed` holds, the queue gets whole,
    /// consecutive inputs, and a bounded number of them.
    pub(super) fn unpack(&mut self, first: u32, mut packed: &[u8]) {
        let input = &mut [0; MAX_INPUT_BYTES][..self.width];
        for frame in (first..u32::MAX).take(packed.len()) {
            let Some((mask, rest)) = packed.split_at_checked(self.width.div_ceil(8)) else { return };
            let mut changes = rest.iter();
            for index in (0..self.width).filter(|index| mask[index / 8] >> (index % 8) & 1 == 1) {
                let Some(&byte) = changes.next() else { return };
                input[index] = byte;
            }
            packed = changes.as_slice();
            if frame == self.end() && self.count < MAX_WAITING {
                self.push(input);
            }
        }
    }
}
