//! Appends frames to a tape as they happen.

use std::io::Write;

use maul_core::{Hash, HashParts, World};

use crate::Error;
use crate::block::{BlockWriter, Kind};
use crate::records::{self, Header, Keyframe, MAX_HEADER_BYTES, MatchInfo, StoredFrame};

/// A block is written after this many frames, which is the most that a crash can lose.
const FRAMES_PER_BLOCK: u32 = 60;

/// Writes a tape frame by frame. A session and a [`Recorder`](crate::Recorder) each use one; it is
/// public for games that run their own netcode.
///
/// The bytes depend on the frames alone. One that is dropped unfinished, or whose sink fails,
/// leaves a tape that opens as cut short.
#[derive(Debug)]
pub struct TapeWriter<W> {
    blocks: BlockWriter<W>,
    pending: Vec<u8>,
    frames: u32,
    failed: bool,
}

impl<W: Write> TapeWriter<W> {
    /// Starts the tape of a match from `world` and the game's serialised state.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn for_match(sink: W, info: MatchInfo, world: &World, game: &[u8]) -> Result<Self, Error> {
        Self::new(sink, &Header::new(Some(info)), world, game)
    }

    pub(crate) fn new(sink: W, header: &Header, world: &World, game: &[u8]) -> Result<Self, Error> {
        let mut pending = Vec::new();
        records::encode(header, &mut pending);
        if pending.len() > MAX_HEADER_BYTES {
            return Err(Error::TooLarge { bytes: pending.len() });
        }
        let mut writer = Self { blocks: BlockWriter::new(sink)?, pending, frames: 0, failed: false };
        writer.flush(Kind::Header)?;
        records::encode(&Keyframe { world: &world.snapshot(), game }, &mut writer.pending);
        writer.flush(Kind::Keyframe)?;
        Ok(writer)
    }

    /// Adds a frame: all players' inputs, the world's ops, and the hashes that it ended in.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`]. After either, every later call fails too.
    pub fn push(&mut self, inputs: &[u8], ops: &[u8], parts: HashParts, game: Hash) -> Result<(), Error> {
        self.check_sink()?;
        let frame: StoredFrame = (inputs, ops, parts, game);
        records::encode(&frame, &mut self.pending);
        self.frames += 1;
        if self.frames.is_multiple_of(FRAMES_PER_BLOCK) { self.flush(Kind::Frames) } else { Ok(()) }
    }

    /// Writes the last frames, marks the tape complete, and gives the sink back.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn finish(mut self) -> Result<W, Error> {
        self.check_sink()?;
        if !self.pending.is_empty() {
            self.flush(Kind::Frames)?;
        }
        self.flush(Kind::End)?;
        Ok(self.blocks.sink)
    }

    /// A block after a torn one would turn a tape that is merely short into a damaged one.
    fn check_sink(&self) -> Result<(), Error> {
        if self.failed { Err(std::io::Error::other("an earlier write to this tape failed").into()) } else { Ok(()) }
    }

    fn flush(&mut self, kind: Kind) -> Result<(), Error> {
        let written = self.blocks.write(kind, &self.pending);
        self.pending.clear();
        self.failed = written.is_err();
        written
    }
}
