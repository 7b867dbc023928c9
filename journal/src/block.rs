//! The checksummed, compressed blocks that a tape is made of. `docs/formats.md` gives the layout.

use std::io::Write;
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Error, FORMAT};

const MAGIC: &[u8; 8] = b"MAULTAPE";
pub(crate) const PREAMBLE_BYTES: usize = MAGIC.len() + 4;
const HEAD_BYTES: usize = 21;
/// The most that a block holds before compression.
pub(crate) const MAX_BYTES: usize = 1 << 28;
/// Deflate's quickest level, since a live match writes between two frames.
const COMPRESSION_LEVEL: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Header = 1,
    Keyframe = 2,
    Frames = 3,
    End = 4,
    /// A later keyframe, as its differences from the first.
    Delta = 5,
}

/// Each checksum is seeded by the one before it, so a lost, repeated or moved block shows too.
#[derive(Debug)]
pub(crate) struct BlockWriter<W> {
    pub sink: W,
    checksum: u64,
}

impl<W: Write> BlockWriter<W> {
    pub(crate) fn new(mut sink: W) -> Result<Self, Error> {
        sink.write_all(&[MAGIC.as_slice(), &FORMAT.to_le_bytes()].concat())?;
        Ok(Self { sink, checksum: FORMAT.into() })
    }

    /// Writes and flushes a block, so that a crash cannot lose it.
    pub(crate) fn write(&mut self, kind: Kind, payload: &[u8]) -> Result<(), Error> {
        if payload.len() > MAX_BYTES {
            return Err(Error::TooLarge { bytes: payload.len(), limit: MAX_BYTES });
        }
        let packed = miniz_oxide::deflate::compress_to_vec(payload, COMPRESSION_LEVEL);
        self.checksum = xxh3_64_with_seed(&packed, self.checksum);
        let mut block = Vec::with_capacity(HEAD_BYTES + packed.len());
        block.push(kind as u8);
        block.extend((packed.len() as u32).to_le_bytes());
        block.extend((payload.len() as u32).to_le_bytes());
        block.extend(self.checksum.to_le_bytes());
        // The head has a checksum of its own, or a damaged length would pass for a tape cut short.
        block.extend((xxh3_64(&block) as u32).to_le_bytes());
        block.extend(packed);
        self.sink.write_all(&block)?;
        Ok(self.sink.flush()?)
    }
}

/// A block whose checksums match.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub kind: Kind,
    pub offset: usize,
    pub packed: Range<usize>,
    pub unpacked_len: usize,
}

impl Block {
    pub(crate) fn unpack(&self, tape: &[u8]) -> Result<Vec<u8>, Error> {
        let payload = miniz_oxide::inflate::decompress_to_vec_with_limit(&tape[self.packed.clone()], self.unpacked_len);
        let whole = payload.ok().filter(|payload| payload.len() == self.unpacked_len);
        whole.ok_or_else(|| Error::damaged(self.offset, "it does not decompress to its stated length"))
    }
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

/// The tape's format and its whole blocks, up to the end block or to where it was cut short.
pub(crate) fn scan(tape: &[u8]) -> Result<(u32, Vec<Block>), Error> {
    if !tape.starts_with(MAGIC) || tape.len() < PREAMBLE_BYTES {
        return Err(Error::NotATape);
    }
    let format = u32_at(tape, MAGIC.len());
    if format > FORMAT {
        return Err(Error::Format { found: format });
    }
    let (mut blocks, mut offset, mut checksum) = (Vec::new(), PREAMBLE_BYTES, u64::from(format));
    while let Some(head) = tape[offset..].first_chunk::<HEAD_BYTES>() {
        if xxh3_64(&head[..17]) as u32 != u32_at(head, 17) {
            return Err(Error::damaged(offset, "the checksum of its head does not match"));
        }
        let kinds = [Kind::Header, Kind::Keyframe, Kind::Frames, Kind::End, Kind::Delta];
        let kind = kinds.into_iter().find(|&kind| kind as u8 == head[0]);
        let kind = kind.ok_or_else(|| Error::damaged(offset, "it is of no known kind"))?;
        let unpacked_len = u32_at(head, 5) as usize;
        if unpacked_len > MAX_BYTES {
            return Err(Error::damaged(
                offset,
                format_args!("it claims {unpacked_len} bytes, over the limit of {MAX_BYTES}"),
            ));
        }
        let packed = offset + HEAD_BYTES..(offset + HEAD_BYTES).saturating_add(u32_at(head, 1) as usize);
        let Some(bytes) = tape.get(packed.clone()) else { break };
        checksum = xxh3_64_with_seed(bytes, checksum);
        if checksum.to_le_bytes() != head[9..17] {
            return Err(Error::damaged(offset, "its checksum does not match"));
        }
        if kind == Kind::End && packed.end < tape.len() {
            return Err(Error::damaged(packed.end, "there are bytes after the end of the tape"));
        }
        blocks.push(Block { kind, offset: std::mem::replace(&mut offset, packed.end), packed, unpacked_len });
    }
    Ok((format, blocks))
}
