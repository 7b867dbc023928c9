//! Either kind of recording.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use maul_core::FrameNumber;

use crate::{Error, Replay, Summary, Tape, block, replay};

/// A tape or a compact replay, told apart by their first bytes.
#[derive(Clone, Debug)]
pub enum MatchFile {
    /// With every op, hash and keyframe.
    Tape(Tape),
    /// With the inputs alone.
    Replay(Replay),
}

impl MatchFile {
    /// Reads a file.
    ///
    /// # Errors
    /// Those of [`Tape::open`] or [`Replay::open`]. A file that is neither gets [`Error::NotATape`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_within(path, usize::MAX)
    }

    /// Reads a file from a stranger, if it takes at most `limit` bytes, and so does all that a tape unpacks to.
    ///
    /// # Errors
    /// [`Error::TooLarge`], and those of [`Self::open`].
    pub fn open_within(path: impl AsRef<Path>, limit: usize) -> Result<Self, Error> {
        let file = File::open(path)?;
        let preamble = block::read_preamble(&file)?;
        if replay::has_magic(&preamble) {
            Replay::read_rest(file, preamble, limit).map(Self::Replay)
        } else {
            Tape::read_rest(file, preamble, limit).map(Self::Tape)
        }
    }

    /// Reads the bytes of a file.
    ///
    /// # Errors
    /// Those of [`Tape::from_bytes`] or [`Replay::from_bytes`].
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::from_bytes_within(bytes, usize::MAX)
    }

    /// Reads bytes from a stranger, if a tape among them unpacks to at most `limit` bytes.
    ///
    /// # Errors
    /// [`Error::TooLarge`], and those of [`Self::from_bytes`].
    pub fn from_bytes_within(bytes: Vec<u8>, limit: usize) -> Result<Self, Error> {
        if replay::has_magic(&bytes) {
            Replay::from_bytes(bytes).map(Self::Replay)
        } else {
            Tape::from_bytes_within(bytes, limit).map(Self::Tape)
        }
    }

    /// Its terms and metadata, and how its match ended.
    pub fn summary(&self) -> &Summary {
        match self {
            Self::Tape(tape) => tape.summary(),
            Self::Replay(replay) => replay.summary(),
        }
    }

    /// The numbers of its frames.
    pub fn frame_range(&self) -> Range<FrameNumber> {
        match self {
            Self::Tape(tape) => tape.frame_range(),
            Self::Replay(replay) => replay.frame_range(),
        }
    }
}

impl From<Tape> for MatchFile {
    fn from(tape: Tape) -> Self {
        Self::Tape(tape)
    }
}

impl From<Replay> for MatchFile {
    fn from(replay: Replay) -> Self {
        Self::Replay(replay)
    }
}
