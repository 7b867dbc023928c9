//! Appends frames to a tape as they happen.

use std::io::Write;

use maul_core::FrameNumber;

use crate::block::{BlockWriter, Kind, MAX_BYTES};
use crate::delta::DeltaWriter;
use crate::records::{self, Header, MAX_HEADER_BYTES};
use crate::summary::Epilogue;
use crate::{Ending, Error, FrameRecord, Keyframe, MatchInfo, Metadata, Origin, Patch, Preface};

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
    /// How many queued blocks each frame writes. It clears the queue by the time of the next block of frames.
    pace: usize,
    /// For [`Self::push_keyframe`]. It is set by the first keyframe, and is empty if that was an [`Origin`].
    deltas: Option<DeltaWriter>,
    first: FrameNumber,
    last_keyframe: FrameNumber,
    next: FrameNumber,
    has_frames: bool,
    failed: bool,
}

impl<W: Write> TapeWriter<W> {
    /// Starts the tape of a match. A keyframe must come next.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn for_match(sink: W, info: MatchInfo) -> Result<Self, Error> {
        Self::with_preface(sink, info, &Preface::default())
    }

    #[doc(hidden)]
    pub fn with_preface(sink: W, info: MatchInfo, preface: &Preface) -> Result<Self, Error> {
        Self::new(sink, &Header::new(Some(info)), preface)
    }

    pub(crate) fn new(sink: W, header: &Header, preface: &Preface) -> Result<Self, Error> {
        preface.metadata.check_size()?;
        let mut pending = Vec::new();
        records::encode(&(header, preface), &mut pending);
        if pending.len() > MAX_HEADER_BYTES {
            return Err(Error::TooLarge { bytes: pending.len(), limit: MAX_HEADER_BYTES });
        }
        let half_a_second = header.match_info.as_ref().map_or(u32::MAX, |info| info.tick_rate / 2);
        let mut writer = Self {
            blocks: BlockWriter::new(sink)?,
            pending,
            frames_per_block: half_a_second.clamp(1, MAX_FRAMES_PER_BLOCK),
            pace: 0,
            deltas: None,
            first: FrameNumber(0),
            last_keyframe: FrameNumber(0),
            next: FrameNumber(0),
            has_frames: false,
            failed: false,
        };
        writer.enqueue_pending(Kind::Header)?;
        writer.write_all()?;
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
            _ => {}
        }
        let payload = keyframe.encode();
        if payload.len() > MAX_BYTES {
            return Err(Error::TooLarge { bytes: payload.len(), limit: MAX_BYTES });
        }
        self.begin_keyframe(keyframe.frame)?;
        if let Some(deltas) = &self.deltas {
            deltas.write(&payload, &mut self.pending);
            self.enqueue_pending(Kind::Delta)?;
        } else {
            self.enqueue(Kind::Keyframe, &payload)?;
            self.deltas = Some(DeltaWriter::new(payload));
        }
        self.write_all()
    }

    /// Adds the first keyframe of a world, whole. Until there is a frame, each keyframe replaces the one before as the
    /// start of the tape, and may be of any later frame.
    #[doc(hidden)]
    pub fn push_origin(&mut self, origin: &Origin) -> Result<(), Error> {
        self.begin_keyframe(origin.frame())?;
        self.enqueue(Kind::Keyframe, &origin.as_keyframe().encode())?;
        self.deltas = Some(DeltaWriter::new(Vec::new()));
        self.write_all()
    }

    /// Adds a keyframe that follows from the last origin. A large one is written bit by bit, as frames are pushed.
    #[doc(hidden)]
    pub fn push_patch(&mut self, patch: &Patch) -> Result<(), Error> {
        if self.next_frame().ok_or(Error::OutOfTurn)? == patch.frame && self.next == self.last_keyframe {
            return Ok(());
        }
        self.begin_keyframe(patch.frame)?;
        self.enqueue(Kind::Patch, &patch.payload)?;
        if self.has_frames { self.write_some() } else { self.write_all() }
    }

    fn begin_keyframe(&mut self, frame: FrameNumber) -> Result<(), Error> {
        self.check_sink()?;
        if frame < self.next || (self.has_frames && frame != self.next) {
            return Err(Error::OutOfTurn);
        }
        self.enqueue_frames()?;
        if !self.has_frames {
            self.first = frame;
        }
        self.last_keyframe = frame;
        self.next = frame;
        Ok(())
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
        self.has_frames = true;
        if (self.next.0 - self.last_keyframe.0).is_multiple_of(self.frames_per_block) {
            self.enqueue_frames()?;
        }
        self.write_some()
    }

    /// Writes the last frames, marks the tape complete, and gives the sink back.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn finish(self) -> Result<W, Error> {
        self.finish_with(None, &Metadata::new())
    }

    #[doc(hidden)]
    pub fn finish_with(mut self, ending: Option<Ending>, metadata: &Metadata) -> Result<W, Error> {
        self.check_sink()?;
        metadata.check_size()?;
        self.enqueue_frames()?;
        let epilogue = Epilogue { frames: self.first..self.next, ending, metadata: metadata.clone() };
        records::encode(&epilogue, &mut self.pending);
        self.enqueue_pending(Kind::End)?;
        self.write_all()?;
        Ok(self.blocks.sink)
    }

    /// A block after a torn one would turn a tape that is merely short into a damaged one.
    fn check_sink(&self) -> Result<(), Error> {
        if self.failed { Err(std::io::Error::other("an earlier write to this tape failed").into()) } else { Ok(()) }
    }

    fn enqueue_frames(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() { Ok(()) } else { self.enqueue_pending(Kind::Frames) }
    }

    fn enqueue_pending(&mut self, kind: Kind) -> Result<(), Error> {
        let queued = self.blocks.enqueue(kind, &self.pending);
        self.pending.clear();
        self.note(queued)
    }

    fn enqueue(&mut self, kind: Kind, payload: &[u8]) -> Result<(), Error> {
        let queued = self.blocks.enqueue(kind, payload);
        self.note(queued)
    }

    fn write_some(&mut self) -> Result<(), Error> {
        let queued = self.blocks.queued();
        self.pace = if queued == 0 { 0 } else { self.pace.max(queued.div_ceil(self.frames_per_block as usize)) };
        let written = self.blocks.write_queued(self.pace);
        self.note(written)
    }

    fn write_all(&mut self) -> Result<(), Error> {
        let written = self.blocks.write_queued(usize::MAX);
        self.note(written)
    }

    fn note(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        self.failed |= outcome.is_err();
        outcome
    }
}
