//! Recording a world's ops in memory, and applying them again.

use std::panic::Location;

use super::{History, Token, World};
use crate::error::Error;
use crate::math::domain::HISTORY_FRAMES;
use crate::math::with_default_float_mode;
use crate::op::{AnyOp, Op, OpLog};

impl World {
    /// Starts to log every call that changes the world, saves and restores included. With a
    /// [`Self::snapshot`] taken now, the log reproduces all that follows. `maul-journal` puts both
    /// on a tape.
    ///
    /// # Errors
    /// [`Error::AlreadyRecording`].
    pub fn start_recording(&mut self) -> Result<(), Error> {
        if self.is_recording() {
            return Err(Error::AlreadyRecording);
        }
        self.recording = Some(Token::new());
        self.simulation.log = Some(OpLog::default());
        Ok(())
    }

    /// Whether calls are being logged.
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Replaces the contents of `log` by the ops since the last call, and records on.
    ///
    /// # Errors
    /// [`Error::NotRecording`].
    pub fn take_ops(&mut self, log: &mut OpLog) -> Result<(), Error> {
        let pending = self.simulation.log.as_mut().ok_or(Error::NotRecording)?;
        std::mem::swap(pending, log);
        pending.clear();
        Ok(())
    }

    /// Runs the calls of a layer above the world in the default floating-point mode, and records them
    /// as made by that layer's caller.
    #[track_caller]
    pub(crate) fn on_behalf_of_caller<T>(&mut self, calls: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.simulation.log.as_ref().map_or(0, |log| log.sites().len());
        let result = with_default_float_mode(|| calls(self));
        if let Some(log) = &mut self.simulation.log {
            log.reattribute(earlier, Location::caller());
        }
        result
    }

    /// Stops recording, and returns the ops that have not been taken.
    ///
    /// # Errors
    /// [`Error::NotRecording`].
    pub fn stop_recording(&mut self) -> Result<OpLog, Error> {
        self.recording = None;
        self.simulation.log.take().ok_or(Error::NotRecording)
    }
}

/// Applies recorded ops to a world, through the same checks as the calls that made them. It keeps
/// the frames that the recording saved, so that the recording's restores can refer to them.
#[derive(Clone, Debug, Default)]
pub struct Replayer {
    history: History,
}

impl Replayer {
    /// Applies one op.
    ///
    /// # Errors
    /// Whatever the original call would return in this world, which then stays as it was.
    #[track_caller]
    pub fn apply(&mut self, world: &mut World, op: &Op) -> Result<(), Error> {
        match &op.0 {
            AnyOp::SaveFrame((), save) => {
                HISTORY_FRAMES.check("capacity", save.capacity as f32)?;
                self.history.capacity = save.capacity;
                self.history.save(world, save.frame)
            }
            AnyOp::RestoreFrame((), restore) => self.history.restore(world, restore.frame),
            op => op.submit(&mut world.simulation),
        }
    }

    /// Applies the encoded ops of an [`OpLog`], up to the first that fails.
    ///
    /// # Errors
    /// [`Error::Damaged`] for bytes that are not ops, or the error of the op that was refused.
    #[track_caller]
    pub fn apply_all(&mut self, world: &mut World, ops: &[u8]) -> Result<(), Error> {
        for op in Op::decode(ops) {
            self.apply(world, &op?)?;
        }
        Ok(())
    }
}
