//! The tape of a match, as it is written.

use std::io::Write;

use maul_core::FrameNumber;
use maul_journal::{Error, FrameRecord, MatchInfo, Origin, Preface, TapeWriter};

use super::Simulation;

pub(crate) type Sink = Box<dyn Write + Send + Sync>;

pub(super) struct Recording {
    writer: TapeWriter<Sink>,
    /// Whether play has begun here. Until then this peer may come to start from a later state.
    has_begun: bool,
}

impl Recording {
    /// Writes the start of the match, which is the costly part, before there is any hurry.
    pub(super) fn new(sink: Sink, info: &MatchInfo, preface: &Preface, start: &Origin) -> Result<Self, Error> {
        let mut writer = TapeWriter::with_preface(sink, info.clone(), preface)?;
        writer.push_origin(start)?;
        Ok(Self { writer, has_begun: false })
    }

    /// The frame that comes next, once play has begun.
    pub(super) fn next_frame(&self) -> Option<FrameNumber> {
        if self.has_begun { self.writer.next_frame() } else { None }
    }

    /// Has the tape start from the agreed state, unless it has begun.
    pub(super) fn begin(&mut self, simulation: &Simulation, origin: &Origin) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        if origin.frame().0 > 0 {
            self.writer.push_origin(origin)?;
        }
        if simulation.agreed > origin.frame() {
            self.write_patch(simulation, origin, true)?;
        }
        Ok(())
    }

    pub(super) fn push(&mut self, record: &FrameRecord) -> Result<(), Error> {
        if self.has_begun { self.writer.push(record) } else { Ok(()) }
    }

    pub(super) fn push_origin(&mut self, origin: &Origin) -> Result<(), Error> {
        if self.has_begun { self.writer.push_origin(origin) } else { Ok(()) }
    }

    pub(super) fn is_keyframe_due(&self) -> bool {
        self.writer.keyframe_due().is_some()
    }

    /// Adds the agreed state.
    pub(super) fn push_keyframe(&mut self, simulation: &Simulation, origin: &Origin) -> Result<(), Error> {
        if self.has_begun { self.write_patch(simulation, origin, false) } else { Ok(()) }
    }

    fn write_patch(&mut self, simulation: &Simulation, origin: &Origin, described: bool) -> Result<(), Error> {
        self.writer.push_patch(&simulation.patch(origin, described).map_err(std::io::Error::other)?)
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        self.writer.finish().map(drop)
    }
}
