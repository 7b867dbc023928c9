//! What a tape or a replay says at its two ends.

use std::fmt;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use maul_core::{FrameNumber, Hash};
use serde::{Deserialize, Serialize};

use crate::records::{self, Header};
use crate::{Error, MatchInfo, Metadata, Replay, block, replay};

/// Why a recording stops where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The match was played to its end.
    Finished,
    /// Whoever recorded it left the match, or took it off its course by loading, rewinding or editing.
    Left,
    /// Two runs of a frame ended in different states.
    Desync,
    /// The game's step or the network failed.
    Error,
    /// The file has no end, as after a crash.
    CutShort,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finished => "finished",
            Self::Left => "left",
            Self::Desync => "desync",
            Self::Error => "error",
            Self::CutShort => "cut short",
        })
    }
}

/// What follows the header, from format 2 on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preface {
    /// The fingerprint of the game's read-only data.
    pub context: Hash,
    /// The length that the match was given.
    pub frame_limit: Option<u32>,
    /// The game's own.
    pub metadata: Metadata,
}

/// What the last block holds, from format 2 on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Epilogue {
    pub frames: Range<FrameNumber>,
    pub ending: Option<Ending>,
    pub metadata: Metadata,
}

impl Epilogue {
    pub(crate) fn decode(mut payload: &[u8], offset: usize) -> Result<Self, Error> {
        records::decode_owned(&mut payload, offset, "its end")
    }
}

/// What a tape or a compact replay says about its match. It is only a claim, until a referee has played the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The simulation revision that recorded it.
    pub revision: u32,
    /// Absent on the journal of a single world.
    pub match_info: Option<MatchInfo>,
    /// The fingerprint of the game's read-only data; zero if it had none.
    pub context: Hash,
    /// The length that the match was given, if it had one.
    pub frame_limit: Option<u32>,
    /// What the game said at the start.
    pub metadata: Metadata,
    /// What it said at the end.
    pub end_metadata: Metadata,
    /// `None` for a complete tape that gives no reason, as one of format 1.
    pub ended: Option<Ending>,
    /// The frames that it holds. `None` only from [`Self::open`], for a tape of format 1 or one that was cut short.
    pub frames: Option<Range<FrameNumber>>,
}

impl Summary {
    /// Reads a tape or a compact replay without playing it. Of a tape, only the two ends are read and checked.
    ///
    /// # Errors
    /// Those of [`MatchFile::open`](crate::MatchFile::open).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(File::open(path)?)
    }

    fn read(file: File) -> Result<Self, Error> {
        let preamble = block::read_preamble(&file)?;
        if replay::has_magic(&preamble) {
            return Ok(Replay::read_rest(file, preamble, usize::MAX)?.summary().clone());
        }
        let ends = block::read_ends(file, &preamble)?;
        let (header, preface) = records::decode_header(&ends.header, ends.format, block::PREAMBLE_BYTES)?;
        let mut summary = Self::new(header, preface);
        if let Some((offset, payload)) = ends.end {
            summary.ended = None;
            if ends.format > 1 {
                summary.conclude(Epilogue::decode(&payload, offset)?);
            }
        }
        Ok(summary)
    }

    /// Of a file that has no end yet.
    pub(crate) fn new(Header { revision, match_info }: Header, preface: Preface) -> Self {
        let Preface { context, frame_limit, metadata } = preface;
        let ended = Some(Ending::CutShort);
        Self {
            revision,
            match_info,
            context,
            frame_limit,
            metadata,
            end_metadata: Metadata::new(),
            ended,
            frames: None,
        }
    }

    fn conclude(&mut self, epilogue: Epilogue) {
        self.frames = Some(epilogue.frames);
        self.ended = epilogue.ending;
        self.end_metadata = epilogue.metadata;
    }

    /// Takes the end of a file whose frames have been counted.
    pub(crate) fn take_end(&mut self, payload: &[u8], offset: usize) -> Result<(), Error> {
        let epilogue = Epilogue::decode(payload, offset)?;
        if self.frames.as_ref() != Some(&epilogue.frames) {
            return Err(Error::damaged(offset, "its end names other frames than it holds"));
        }
        self.conclude(epilogue);
        Ok(())
    }
}
