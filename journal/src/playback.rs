//! Replays a tape frame by frame.

use maul_core::{Backend, FrameNumber, Op, Replayer, SIMULATION_REVISION, World};

use crate::{Error, FrameRecord, Tape};

/// A world that follows a tape. It needs none of the game's code.
#[derive(Debug)]
pub struct Playback<'tape> {
    tape: &'tape Tape,
    world: World,
    replayer: Replayer,
    frame: FrameNumber,
    next_block: usize,
    unpacked: std::vec::IntoIter<FrameRecord>,
}

impl<'tape> Playback<'tape> {
    /// Starts before frame 0.
    ///
    /// # Errors
    /// [`Error::Revision`] for a tape of another simulation revision; [`Error::World`] if this
    /// machine cannot run the backend; those of [`Tape::start`].
    pub fn new(tape: &'tape Tape, backend: Backend) -> Result<Self, Error> {
        if tape.header().revision != SIMULATION_REVISION {
            return Err(Error::Revision { found: tape.header().revision });
        }
        let (mut world, _) = tape.start()?;
        world.set_backend(backend)?;
        Ok(Self {
            tape,
            world,
            replayer: Replayer::default(),
            frame: FrameNumber(0),
            next_block: 0,
            unpacked: Default::default(),
        })
    }

    /// Applies the next frame's ops and checks its hashes. Returns false at the end of the tape.
    ///
    /// # Errors
    /// [`Error::Refused`] or [`Error::Mismatch`] if the world does not do what it did when it was
    /// recorded. The world is left where the difference showed, for inspection.
    pub fn advance(&mut self) -> Result<bool, Error> {
        let Some(record) = self.next_record() else { return Ok(false) };
        let frame = self.frame;
        self.frame = frame.next();
        for op in Op::decode(&record.ops) {
            let op = op?;
            self.replayer.apply(&mut self.world, &op).map_err(|cause| Error::Refused {
                frame,
                op: op.name(),
                cause,
            })?;
        }
        self.world
            .hash_parts()
            .first_difference(&record.parts)
            .map_or(Ok(true), |part| Err(Error::Mismatch { frame, part }))
    }

    fn next_record(&mut self) -> Option<FrameRecord> {
        while self.unpacked.as_slice().is_empty() {
            self.unpacked = self.tape.frame_block(self.next_block)?.into_iter();
            self.next_block += 1;
        }
        self.unpacked.next()
    }

    /// The frame that [`Self::advance`] applies next.
    pub fn frame(&self) -> FrameNumber {
        self.frame
    }

    /// The world as it stands.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Ends the playback, and keeps its world.
    pub fn into_world(self) -> World {
        self.world
    }
}
