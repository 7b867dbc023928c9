//! Records the journal of a single world.

use std::io::Write;

use maul_core::{OpLog, World};

use crate::records::Header;
use crate::{Error, FrameRecord, Keyframe, Origin, Preface, TapeWriter};

/// Puts everything that happens to one world on a tape, its saves and restores included.
///
/// The caller says where each frame ends, usually after each step. A replay checks the world's
/// hashes at those points.
#[derive(Debug)]
pub struct Recorder<W> {
    writer: TapeWriter<W>,
    origin: Origin,
    ops: OpLog,
}

impl<W: Write> Recorder<W> {
    /// Writes the world's present state to `sink`, and starts recording.
    ///
    /// # Errors
    /// [`Error::World`] if the world is already recording; [`Error::Io`].
    #[doc(alias = "m2World_StartJournal")]
    pub fn start(world: &mut World, sink: W) -> Result<Self, Error> {
        if world.is_recording() {
            return Err(maul_core::Error::AlreadyRecording.into());
        }
        let mut writer = TapeWriter::new(sink, &Header::new(None), &Preface::default())?;
        let origin = Origin::new(world, Keyframe::new(0, world, Vec::new()))?;
        writer.push_origin(&origin)?;
        world.start_recording()?;
        Ok(Self { writer, origin, ops: OpLog::default() })
    }

    /// Makes a frame of the calls since the last one.
    ///
    /// # Errors
    /// [`Error::World`] if the world is not recording; [`Error::Io`].
    pub fn end_frame(&mut self, world: &mut World) -> Result<(), Error> {
        world.take_ops(&mut self.ops)?;
        self.writer.push(&FrameRecord::new(&self.ops, world.hash_parts()))?;
        match self.writer.keyframe_due() {
            Some(frame) => {
                self.writer.push_patch(&self.origin.patch(frame, &self.origin.world().patch(world), &[], ""))
            }
            None => Ok(()),
        }
    }

    /// Stops recording, completes the tape and gives the sink back. Any calls since the last frame
    /// become one more.
    ///
    /// # Errors
    /// Those of [`Self::end_frame`].
    #[doc(alias = "m2World_StopJournal")]
    pub fn finish(mut self, world: &mut World) -> Result<W, Error> {
        let rest = world.stop_recording()?;
        if !rest.as_bytes().is_empty() {
            self.writer.push(&FrameRecord::new(&rest, world.hash_parts()))?;
        }
        self.writer.finish()
    }
}
