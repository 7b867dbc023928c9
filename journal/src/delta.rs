//! One run of bytes as its differences from another, which keeps later keyframes small.
//!
//! A delta is a series of pieces. Each is three `u32`s (new bytes, copied bytes, and the offset of
//! those in the base) and then the new bytes.

use std::collections::HashMap;

/// The base is indexed in chunks of this size. A match that holds a whole chunk is found.
const CHUNK: usize = 64;
/// A match where the last one left off needs no index, and pays from this length on.
const SHORTEST_COPY: usize = 32;
/// Where nothing matches, the search jumps ahead by half of what it has passed, up to this. A match that it lands in is
/// followed back to its start, so only shorter ones are missed.
const LONGEST_JUMP: usize = 1 << 14;

type Piece = [[u8; 4]; 3];

/// Writes deltas against one base. The same base and target always give the same delta.
#[derive(Debug)]
pub(crate) struct DeltaWriter {
    base: Vec<u8>,
    /// The first offset of each chunk, by [`fingerprint`]. It is only looked up, never walked.
    chunks: HashMap<u64, usize>,
}

fn fingerprint(chunk: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(chunk)
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = 8 * a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count();
    words + a[words..].iter().zip(&b[words..]).take_while(|(a, b)| a == b).count()
}

impl DeltaWriter {
    pub(crate) fn new(base: Vec<u8>) -> Self {
        // From the back, so that the first of equal chunks is the one that stays.
        let chunks = base.chunks_exact(CHUNK).enumerate().rev();
        Self { chunks: chunks.map(|(index, chunk)| (fingerprint(chunk), index * CHUNK)).collect(), base }
    }

    pub(crate) fn base(&self) -> &[u8] {
        &self.base
    }

    pub(crate) fn write(&self, target: &[u8], out: &mut Vec<u8>) {
        let mut piece = |new: &[u8], copied: usize, from: usize| {
            out.extend([new.len(), copied, from].map(|number| (number as u32).to_le_bytes()).as_flattened());
            out.extend(new);
        };
        let (mut written, mut at, mut expected) = (0, 0, 0);
        let mut misses = 0;
        while at < target.len() {
            let rest = &target[at..];
            let matching = |from: usize| {
                let base = self.base.get(from..)?;
                let len = shared_prefix(base, rest);
                (len >= SHORTEST_COPY).then_some((from, len))
            };
            let indexed = || matching(*self.chunks.get(&fingerprint(rest.get(..CHUNK)?))?);
            match matching(expected).or_else(indexed) {
                Some((from, len)) => {
                    let earlier = target[written..at].iter().rev().zip(self.base[..from].iter().rev());
                    let back = earlier.take_while(|(a, b)| a == b).count();
                    piece(&target[written..at - back], back + len, from - back);
                    at += len;
                    written = at;
                    expected = from + len;
                    misses = 0;
                }
                None => {
                    misses += 1;
                    // A chunk's worth of offsets in a row takes in every alignment.
                    let is_fruitless = misses > CHUNK && misses % CHUNK == 0;
                    let step = if is_fruitless { LONGEST_JUMP.min((at - written) / 2) } else { 1 };
                    at += step;
                    expected += step;
                }
            }
        }
        piece(&target[written..], 0, 0);
    }
}

/// `None` if the delta is malformed, or stands for more than `limit` bytes.
pub(crate) fn expand(base: &[u8], mut delta: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut target = Vec::new();
    while !delta.is_empty() {
        let (head, rest) = delta.split_at_checked(size_of::<Piece>())?;
        let [new, copied, from] = [0, 1, 2].map(|index| u32::from_le_bytes(head.as_chunks().0[index]) as usize);
        let (new, rest) = rest.split_at_checked(new)?;
        let copied = base.get(from..)?.get(..copied)?;
        if new.len() + copied.len() > limit - target.len() {
            return None;
        }
        target.extend_from_slice(new);
        target.extend_from_slice(copied);
        delta = rest;
    }
    Some(target)
}

#[cfg(test)]
mod tests {
    use maul_core::Random;

    use super::*;

    #[test]
    fn a_delta_restores_its_target_and_costs_what_changed() {
        let mut random = Random::new(1);
        let base: Vec<u8> = (0..100_000).map(|_| random.bits() as u8).collect();
        let writer = DeltaWriter::new(base.clone());
        for edits in 0..20 {
            let mut target = base.clone();
            for _ in 0..edits {
                let at = random.below(target.len() as u32 - 10) as usize;
                target.splice(at..at + random.below(10) as usize, vec![7; random.below(10) as usize]);
            }
            let mut delta = Vec::new();
            writer.write(&target, &mut delta);
            // An edit costs a piece, its own bytes, and at most the rest of a chunk.
            assert!(delta.len() <= 24 + edits * (12 + 10 + CHUNK), "{} bytes for {edits} edits", delta.len());
            assert_eq!(expand(&base, &delta, target.len() - 1), None);
            assert_eq!(expand(&base, &delta, target.len()), Some(target));
        }
    }

    #[test]
    fn a_long_run_of_new_bytes_does_not_hide_what_follows_it() {
        let mut random = Random::new(2);
        let [base, new] = [100_000, 300_001].map(|len| Vec::from_iter((0..len).map(|_| random.bits() as u8)));
        let (target, mut delta) = ([&new[..], &base[5..]].concat(), Vec::new());
        DeltaWriter::new(base.clone()).write(&target, &mut delta);
        assert!(delta.len() <= new.len() + 2 * size_of::<Piece>(), "{} bytes", delta.len());
        assert!(expand(&base, &delta, target.len()) == Some(target));
    }
}
