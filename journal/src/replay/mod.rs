//! Compact replays: a match as its inputs. Sessions write them and play them.

mod block;
mod records;
mod run_length;
mod writer;

use std::fmt;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use block::{Block, Kind};
use maul_core::{FrameNumber, Hash};
pub use records::{Joined, ReplayFrame, RunningCheck, StartHashes};
pub use writer::ReplayWriter;

use crate::block::read_preamble;
use crate::records::{Header, decode_owned};
use crate::tape::read_within_limit;
use crate::{Error, MatchInfo, Summary};

const MAX_FILE_BYTES: usize = 1 << 28;
const MAX_FRAMES_PER_BLOCK: usize = 60;
/// A byte for who is present, and the most that a session allows: eight inputs of 64 bytes.
const MAX_ROW_BYTES: usize = 1 + 8 * 64;

pub(crate) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(block::MAGIC)
}

fn row_bytes(info: &MatchInfo) -> usize {
    1 + usize::from(info.players) * usize::from(info.input_bytes)
}

/// A compact replay whose checksums all match: each frame's inputs, who was present, the hash of the start, and a check
/// for each second. Only the build of the game that recorded it can play it.
///
/// One that was cut short, by a crash for instance, opens with the seconds that are whole.
#[derive(Clone)]
pub struct Replay {
    bytes: Vec<u8>,
    format: u32,
    summary: Summary,
    start: StartHashes,
    /// The offset of a late joiner's state, and its packed bytes.
    joined: Option<(usize, Vec<u8>)>,
    row_bytes: usize,
    /// The payloads, each with the frame that it starts with.
    frame_blocks: Vec<(FrameNumber, Range<usize>)>,
    frames: Range<FrameNumber>,
}

impl Replay {
    /// Reads the replay in a file.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`] beyond 256 MiB; those of [`Self::from_bytes`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = File::open(path)?;
        let preamble = read_preamble(&file)?;
        Self::read_rest(file, preamble, usize::MAX)
    }

    /// `bytes` are the preamble, which has been read so that no other kind of file is read whole.
    pub(crate) fn read_rest(file: File, mut bytes: Vec<u8>, limit: usize) -> Result<Self, Error> {
        block::format_of(&bytes).map_err(in_replay)?;
        read_within_limit(file, &mut bytes, limit.min(MAX_FILE_BYTES))?;
        Self::from_bytes(bytes)
    }

    /// Reads a replay.
    ///
    /// # Errors
    /// [`Error::NotAReplay`]; [`Error::Format`]; [`Error::ReplayDamaged`] with the place and the cause.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::parse(bytes).map_err(in_replay)
    }

    fn parse(bytes: Vec<u8>) -> Result<Self, Error> {
        let format = block::format_of(&bytes)?;
        let blocks = block::scan(&bytes, format)?;
        let [Block { kind: Kind::Header, offset, payload }, rest @ ..] = &blocks[..] else {
            return Err(Error::damaged(crate::block::PREAMBLE_BYTES, "the replay does not begin with a whole header"));
        };
        let (header, preface, start): (Header, _, _) =
            decode_owned(&mut &bytes[payload.clone()], *offset, "the header")?;
        let row_bytes = header.match_info.as_ref().map(row_bytes).filter(|&bytes| bytes <= MAX_ROW_BYTES);
        let mut replay = Self {
            row_bytes: row_bytes.ok_or_else(|| Error::damaged(*offset, "it is of no match that a session can play"))?,
            bytes,
            format,
            summary: Summary::new(header, preface),
            start,
            joined: None,
            frame_blocks: Vec::new(),
            frames: FrameNumber(0)..FrameNumber(0),
        };
        replay.take_stock(rest)?;
        Ok(replay)
    }

    /// Parses every block once, so that damage is reported before any of it is used.
    fn take_stock(&mut self, blocks: &[Block]) -> Result<(), Error> {
        let mut parts = Vec::new();
        self.summary.frames = Some(self.frame_range());
        for &Block { kind, offset, ref payload } in blocks {
            let is_first = self.joined.is_none() && self.frame_blocks.is_empty();
            match kind {
                Kind::Part if is_first => parts.extend(&self.bytes[payload.clone()]),
                Kind::Joined if is_first => {
                    parts.extend(&self.bytes[payload.clone()]);
                    let (first, _) = Joined::split(&parts, offset)?;
                    if first.0 == 0 {
                        return Err(Error::damaged(offset, "it has a state of its own for frame 0"));
                    }
                    self.frames = first..first;
                    self.joined = Some((offset, std::mem::take(&mut parts)));
                }
                Kind::Frames if parts.is_empty() => {
                    let (rows, _) =
                        self.rows_in(payload).ok_or_else(|| Error::damaged(offset, "its inputs do not parse"))?;
                    let end = self.frames.end.0.checked_add((rows.len() / self.row_bytes) as u32);
                    self.frame_blocks.push((self.frames.end, payload.clone()));
                    self.frames.end.0 = end.ok_or_else(|| Error::damaged(offset, "there are too many frames"))?;
                }
                Kind::End if parts.is_empty() => self.summary.take_end(&self.bytes[payload.clone()], offset)?,
                _ => return Err(Error::damaged(offset, format_args!("a {kind:?} block is out of place"))),
            }
            self.summary.frames = Some(self.frame_range());
        }
        Ok(())
    }

    /// The rows of a block of frames, and its check.
    fn rows_in(&self, payload: &Range<usize>) -> Option<(Vec<u8>, Hash)> {
        let (&[count, check @ ..], packed) = self.bytes[payload.clone()].split_first_chunk::<9>()?;
        if !(1..=MAX_FRAMES_PER_BLOCK).contains(&count.into()) {
            return None;
        }
        Some((run_length::unpack(packed, count.into(), self.row_bytes)?, Hash(u64::from_le_bytes(check))))
    }

    /// The version of its file format.
    pub fn format(&self) -> u32 {
        self.format
    }

    /// Its terms and metadata, and how its match ended.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The numbers of its frames. They start after 0 for a peer that joined late.
    pub fn frame_range(&self) -> Range<FrameNumber> {
        self.frames.clone()
    }

    /// The replay, as a file holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its frames from `next` on; none if the replay does not hold that one.
    pub fn frames_from(&self, next: FrameNumber) -> impl Iterator<Item = ReplayFrame> {
        let mut blocks = &self.frame_blocks[..0];
        if self.frames.contains(&next) {
            blocks = &self.frame_blocks[self.frame_blocks.partition_point(|&(first, _)| first <= next) - 1..];
        }
        blocks.iter().flat_map(move |(first, payload)| {
            let (rows, check) = self.rows_in(payload).expect("the block parsed when the replay was opened");
            let frame = |row: &[u8]| ReplayFrame { present: row[0], inputs: row[1..].to_vec(), check: None };
            let mut frames = Vec::from_iter(rows.chunks(self.row_bytes).map(frame));
            frames.last_mut().expect("a block has frames").check = Some(check);
            frames.into_iter().skip((next - *first) as usize)
        })
    }

    /// Refuses a frame, unless it is in the replay or directly follows it.
    #[doc(hidden)]
    pub fn require_frame(&self, frame: FrameNumber) -> Result<(), Error> {
        if (self.frames.start..=self.frames.end).contains(&frame) {
            return Ok(());
        }
        Err(Error::NoSuchFrame { frame, held: self.frame_range() })
    }

    #[doc(hidden)]
    pub fn start(&self) -> StartHashes {
        self.start
    }

    #[doc(hidden)]
    pub fn joined(&self) -> Result<Option<Joined>, Error> {
        self.joined.as_ref().map(|(offset, packed)| Joined::unpack(packed, *offset).map_err(in_replay)).transpose()
    }
}

/// The parsers that replays share with tapes speak of a tape.
fn in_replay(error: Error) -> Error {
    match error {
        Error::Damaged { offset, cause } => Error::ReplayDamaged { offset, cause },
        other => other,
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("summary", &self.summary).finish_non_exhaustive()
    }
}
