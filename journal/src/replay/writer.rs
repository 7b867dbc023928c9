//! Appends frames to a compact replay as they happen.

use std::io::Write;

use maul_core::FrameNumber;

use super::block::{BlockWriter, Kind, MAX_PAYLOAD_BYTES};
use super::{Joined, MAX_FRAMES_PER_BLOCK, RunningCheck, StartHashes, row_bytes, run_length};
use crate::records::{self, Header};
use crate::summary::Epilogue;
use crate::{Ending, Error, FrameRecord, MatchInfo, Metadata, Preface};

/// The bytes depend on the frames alone. One that is dropped unfinished leaves a replay that opens as cut short.
#[derive(Debug)]
pub struct ReplayWriter<W> {
    blocks: BlockWriter<W>,
    /// Who was present and the inputs, for each frame that is not yet written.
    rows: Vec<u8>,
    row_bytes: usize,
    check: RunningCheck,
    /// A second's worth.
    frames_per_block: usize,
    first: FrameNumber,
    next: FrameNumber,
}

impl<W: Write> ReplayWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn new(sink: W, info: &MatchInfo, preface: &Preface, start: StartHashes) -> Result<Self, Error> {
        preface.metadata.check_size()?;
        let (mut blocks, mut header) = (BlockWriter::new(sink)?, Vec::new());
        records::encode(&(Header::new(Some(info.clone())), preface, start), &mut header);
        blocks.write(Kind::Header, &header)?;
        Ok(Self {
            blocks,
            rows: Vec::new(),
            row_bytes: row_bytes(info),
            check: RunningCheck::default(),
            frames_per_block: (info.tick_rate as usize).clamp(1, MAX_FRAMES_PER_BLOCK),
            first: FrameNumber(0),
            next: FrameNumber(0),
        })
    }

    /// Has the replay begin later than the match.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::OutOfTurn`] after a frame.
    pub fn join(&mut self, state: &Joined) -> Result<(), Error> {
        if self.next.0 > 0 {
            return Err(Error::OutOfTurn);
        }
        let packed = state.pack();
        let mut parts = packed.chunks(MAX_PAYLOAD_BYTES).peekable();
        while let Some(part) = parts.next() {
            self.blocks.write(if parts.peek().is_some() { Kind::Part } else { Kind::Joined }, part)?;
        }
        self.first = state.frame;
        self.next = state.frame;
        Ok(())
    }

    /// Adds a frame's inputs, and takes its hashes into the next check.
    ///
    /// # Errors
    /// [`Error::Io`].
    pub fn push(&mut self, frame: &FrameRecord) -> Result<(), Error> {
        let end = self.rows.len() + self.row_bytes;
        self.rows.push(frame.present);
        self.rows.extend(&frame.inputs);
        self.rows.resize(end, 0);
        self.check.add(frame.present, &frame.inputs, frame.parts, frame.game);
        self.next = self.next.next();
        if end == self.frames_per_block * self.row_bytes { self.write_frames() } else { Ok(()) }
    }

    fn write_frames(&mut self) -> Result<(), Error> {
        let mut payload = vec![(self.rows.len() / self.row_bytes) as u8];
        payload.extend(std::mem::take(&mut self.check).0.0.to_le_bytes());
        run_length::pack(&self.rows, self.row_bytes, &mut payload);
        self.rows.clear();
        self.blocks.write(Kind::Frames, &payload)
    }

    /// Writes the last frames and the end, and gives the sink back.
    ///
    /// # Errors
    /// [`Error::Io`]; [`Error::TooLarge`].
    pub fn finish(mut self, ending: Ending, metadata: &Metadata) -> Result<W, Error> {
        metadata.check_size()?;
        if !self.rows.is_empty() {
            self.write_frames()?;
        }
        let mut payload = Vec::new();
        let epilogue = Epilogue { frames: self.first..self.next, ending: Some(ending), metadata: metadata.clone() };
        records::encode(&epilogue, &mut payload);
        self.blocks.write(Kind::End, &payload)?;
        Ok(self.blocks.sink)
    }
}
