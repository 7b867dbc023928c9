//! One circular buffer for records that come and go at its two ends.

use std::collections::VecDeque;
use std::ops::Range;

/// Records of any length, oldest first. Its memory follows the total held, where a buffer for
/// each record would keep the largest record ever seen in every one of them.
#[derive(Clone, Default)]
pub(super) struct Arena {
    bytes: Vec<u8>,
    /// Never empty spans, so that the order of two starts tells whether the buffer has wrapped.
    spans: VecDeque<Range<usize>>,
}

impl Arena {
    /// Adds a record of `len` bytes, which must be at least one, for the caller to fill.
    pub(super) fn push(&mut self, len: usize) -> &mut [u8] {
        let start = self.find_room(len).unwrap_or_else(|| self.grow(len));
        self.spans.push_back(start..start + len);
        &mut self.bytes[start..start + len]
    }

    pub(super) fn pop_oldest(&mut self) {
        self.spans.pop_front();
    }

    pub(super) fn pop_newest(&mut self) -> &[u8] {
        &self.bytes[self.spans.pop_back().unwrap_or_default()]
    }

    pub(super) fn newest_first(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        self.spans.iter().rev().map(|span| &self.bytes[span.clone()])
    }

    pub(super) fn clear(&mut self) {
        self.spans.clear();
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.bytes.capacity() + self.spans.capacity() * size_of::<Range<usize>>()
    }

    fn find_room(&self, len: usize) -> Option<usize> {
        let (Some(oldest), Some(newest)) = (self.spans.front(), self.spans.back()) else {
            return (len <= self.bytes.len()).then_some(0);
        };
        if newest.start < oldest.start {
            (newest.end + len <= oldest.start).then_some(newest.end)
        } else if newest.end + len <= self.bytes.len() {
            Some(newest.end)
        } else {
            (len <= oldest.start).then_some(0)
        }
    }

    /// Brings the records to the front, and adds room for `len` more and a margin. Returns their end.
    ///
    /// It grows in place, so that the old buffer and the new one are never both held.
    #[cold]
    fn grow(&mut self, len: usize) -> usize {
        let (shift, old_len) = (self.spans.front().map_or(0, |oldest| oldest.start), self.bytes.len());
        self.bytes.rotate_left(shift);
        let mut end = 0;
        for span in &mut self.spans {
            let start = (span.start + old_len - shift) % old_len;
            self.bytes.copy_within(start..start + span.len(), end);
            *span = end..end + span.len();
            end = span.end;
        }
        let needed = (end + len).max(old_len);
        let new_len = needed + needed / 4 + len;
        self.bytes.reserve_exact(new_len - old_len);
        self.bytes.resize(new_len, 0);
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn records_survive_wrapping_and_growth() {
        let (mut arena, mut model, mut random) = (Arena::default(), VecDeque::new(), Random::new(3));
        for round in 0..5000u32 {
            if model.len() > 12 {
                arena.pop_oldest();
                model.pop_front();
            } else if random.chance(0.3) {
                assert_eq!(arena.pop_newest(), model.pop_back().unwrap_or_default());
            } else {
                let record = vec![round as u8; 1 + random.below(200) as usize];
                arena.push(record.len()).copy_from_slice(&record);
                model.push_back(record);
            }
            assert!(arena.newest_first().eq(model.iter().rev()));
        }
        assert!(arena.bytes.len() < 2 * 13 * 200, "{} bytes for 13 records", arena.bytes.len());
    }
}
