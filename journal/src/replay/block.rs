//! The blocks of a compact replay, which cost nine bytes each besides their payload. `docs/formats.md` gives the layout.

use std::io::Write;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::block::PREAMBLE_BYTES;
use crate::{Error, FORMAT};

pub(super) const MAGIC: &[u8; 8] = b"MAULPLAY";
/// The first format that had replays.
const FIRST_FORMAT: u32 = 2;
/// A payload and its kind are counted in 16 bits.
pub(super) const MAX_PAYLOAD_BYTES: usize = u16::MAX as usize - 1;
const HEAD_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Header = 1,
    Frames = 3,
    End = 4,
    /// The state that a late joiner began in, or the rest of it.
    Joined = 6,
    /// The start of that state.
    Part = 7,
}

const KINDS: [Kind; 5] = [Kind::Header, Kind::Frames, Kind::End, Kind::Joined, Kind::Part];

/// Each checksum is seeded by the one before it, so a lost, repeated or moved block shows too.
#[derive(Debug)]
pub(super) struct BlockWriter<W> {
    pub sink: W,
    checksum: u64,
    has_failed: bool,
}

impl<W: Write> BlockWriter<W> {
    pub(super) fn new(mut sink: W) -> Result<Self, Error> {
        sink.write_all(&[MAGIC.as_slice(), &FORMAT.to_le_bytes()].concat())?;
        Ok(Self { sink, checksum: FORMAT.into(), has_failed: false })
    }

    /// Writes and flushes a block, so that a crash cannot lose it.
    pub(super) fn write(&mut self, kind: Kind, payload: &[u8]) -> Result<(), Error> {
        // A block after a missing or torn one would turn a replay that is merely short into a damaged one.
        if std::mem::replace(&mut self.has_failed, true) {
            return Err(std::io::Error::other("an earlier write to this replay failed").into());
        }
        if payload.len() > MAX_PAYLOAD_BYTES {
            return Err(Error::TooLarge { bytes: payload.len(), limit: MAX_PAYLOAD_BYTES });
        }
        // The length comes twice, or a damaged one would pass for a replay cut short.
        let len = payload.len() as u16 + 1;
        let mut block = [&len.to_le_bytes()[..], &(!len).to_le_bytes(), &[kind as u8], payload].concat();
        self.checksum = xxh3_64_with_seed(&block, self.checksum);
        block.extend((self.checksum as u32).to_le_bytes());
        self.sink.write_all(&block)?;
        self.sink.flush()?;
        self.has_failed = false;
        Ok(())
    }
}

/// A block whose checksum matches.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub kind: Kind,
    pub offset: usize,
    pub payload: Range<usize>,
}

pub(super) fn format_of(replay: &[u8]) -> Result<u32, Error> {
    let version = replay.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).ok_or(Error::NotAReplay)?;
    match u32::from_le_bytes(*version) {
        found if found > FORMAT => Err(Error::Format { found }),
        ..FIRST_FORMAT => Err(Error::damaged(0, "its format had no replays")),
        format => Ok(format),
    }
}

/// The whole blocks, up to the end block or to where the replay was cut short.
pub(super) fn scan(replay: &[u8], format: u32) -> Result<Vec<Block>, Error> {
    let (mut blocks, mut offset, mut checksum) = (Vec::new(), PREAMBLE_BYTES, u64::from(format));
    while let Some(&[low, high, not_low, not_high]) = replay[offset..].first_chunk() {
        let len = usize::from(u16::from_le_bytes([low, high]));
        if [low, high] != [!not_low, !not_high] || len == 0 {
            return Err(Error::damaged(offset, "the two copies of its length differ"));
        }
        let end = offset + HEAD_BYTES + len;
        let Some(stored) = replay.get(end..end + CHECKSUM_BYTES) else { break };
        checksum = xxh3_64_with_seed(&replay[offset..end], checksum);
        if stored != (checksum as u32).to_le_bytes() {
            return Err(Error::damaged(offset, "its checksum does not match"));
        }
        let kind = KINDS.into_iter().find(|&kind| kind as u8 == replay[offset + HEAD_BYTES]);
        let kind = kind.ok_or_else(|| Error::damaged(offset, "it is of no known kind"))?;
        blocks.push(Block { kind, offset, payload: offset + HEAD_BYTES + 1..end });
        offset = end + CHECKSUM_BYTES;
        if kind == Kind::End && offset < replay.len() {
            return Err(Error::damaged(offset, "there are bytes after the end of the replay"));
        }
    }
    Ok(blocks)
}
