//! Appends frames to a tape as they happen.

use std::io::Write;

use maul_core::FrameNumber;

use crate::block::{BlockWriter, Kind, MAX_BYTES};
use crate::delta::DeltaWriter;
use crate::records::{self, Header, MAX_HEADER_BYTES};
use crate::{Error, FrameRecord, Keyframe, MatchInfo};

/// A block is written after half a second of a match, and never holds more frames than this.
const MAX_FRAMES_PER_BLOCK: u32 = 30;
/// The most frames that a seek has to replay.
const KEYFRAME_INTERVAL: u32 = 240;

/// Writes a tape frame by frame. A session and a [`Recorder`](crate::Recorder) each use one; it is
/// public for games that run their own netcode.
///
/// The bytes depend on the frames alone. One that is dropped unfinished, or whose sink fails,
/// leaves a tape that opens as cut short.
#[derive(Debug)]
pub struct TapeWriter<W> {
    blocks: BlockWriter<W>,
    pending: Vec<u8>,
    frames_per_block: u32,
    /// Set by the first keyframe.
    deltas: Option<DeltaWriter>,
    last_keyframe: FrameNumber,
    next: FrameNumber,
    failed: bool,
}

impl<W: Write> TapeWriter<W> {
    /// Starts the tape of a match. A keyframe must come next.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn for_match(sink: W, info: MatchInfo) -> Result<Self, Error> {
        Self::new(sink, &Header::new(Some(info)))
    }

    pub(crate) fn new(sink: W, header: &Header) -> Result<Self, Error> {
        let mut pending = Vec::new();
        records::encode(header, &mut pending);
        if pending.len() > MAX_HEADER_BYTES {
            return Err(Error::TooLarge { bytes: pending.len(), limit: MAX_HEADER_BYTES });
        }
        let half_a_second = header.match_info.as_ref().map_or(u32::MAX, |info| info.tick_rate / 2);
        let mut writer = Self {
            blocks: BlockWriter::new(sink)?,
            pending,
            frames_per_block: half_a_second.clamp(1, MAX_FRAMES_PER_BLOCK),
            deltas: None,
            last_keyframe: FrameNumber(0),
            next: FrameNumber(0),
            failed: false,
        };
        writer.flush(Kind::Header)?;
        Ok(writer)
    }

    /// The frame that comes next, once there is a keyframe to count from.
    pub fn next_frame(&self) -> Option<FrameNumber> {
        self.deltas.is_some().then_some(self.next)
    }

    /// The frame that comes next, if a keyframe before it would keep seeks short.
    pub fn keyframe_due(&self) -> Option<FrameNumber> {
        (self.next.0 - self.last_keyframe.0 >= KEYFRAME_INTERVAL).then_some(self.next)
    }

    /// Adds the whole state before the next frame, unless the tape has it. The first keyframe sets
    /// the number that the frames count from.
    ///
    /// # Errors
    /// [`Error::OutOfTurn`] for a keyframe of another frame, and those of [`Self::push`].
    pub fn push_keyframe(&mut self, keyframe: &Keyframe) -> Result<(), Error> {
        self.check_sink()?;
        match self.next_frame() {
            Some(next) if next != keyframe.frame => return Err(Error::OutOfTurn),
            Some(next) if next == self.last_keyframe => return Ok(()),
            _ => self.flush_frames()?,
        }
        let mut payload = Vec::new();
        keyframe.encode(&mut payload);
        if payload.len() > MAX_BYTES {
            return Err(Error::TooLarge { bytes: payload.len(), limit: MAX_BYTES });
        }
        (self.last_keyframe, self.next) = (keyframe.frame, keyframe.frame);
        if let Some(deltas) = &self.deltas {
            deltas.write(&payload, &mut self.pending);
            return self.flush(Kind::Delta);
        }
        self.pending.extend(&payload);
        self.deltas = Some(DeltaWriter::new(payload));
        self.flush(Kind::Keyframe)
    }

    /// Adds a frame.
    ///
    /// # Errors
    /// [`Error::OutOfTurn`] before the first keyframe. After [`Error::Io`] or [`Error::TooLarge`],
    /// every later call fails too.
    pub fn push(&mut self, frame: &FrameRecord) -> Result<(), Error> {
        self.check_sink()?;
        self.next = self.next_frame().ok_or(Error::OutOfTurn)?.next();
        frame.encode(&mut self.pending);
        let block_is_full = (self.next.0 - self.last_keyframe.0).is_multiple_of(self.frames_per_block);
        if block_is_full { self.flush_frames() } else { Ok(()) }
    }

    /// Writes the last frames, marks the tape complete, and gives the sink back.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn finish(mut self) -> Result<W, Error> {
        self.check_sink()?;
        self.flush_frames()?;
        self.flush(Kind::End)?;
        Ok(self.blocks.sink)
    }

    /// A block after a torn one would turn a tape that is merely short into a damaged one.
    fn check_sink(&self) -> Result<(), Error> {
        if self.failed { Err(std::io::Error::other("an earlier write to this tape failed").into()) } else { Ok(()) }
    }

    fn flush_frames(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() { Ok(()) } else { self.flush(Kind::Frames) }
    }

    fn flush(&mut self, kind: Kind) -> Result<(), Error> {
        let written = self.blocks.write(kind, &self.pending);
        self.pending.clear();
        self.failed = written.is_err();
        written
    }
}
