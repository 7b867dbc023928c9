//! Replays a tape frame by frame, from any frame.

use maul_core::{Backend, FrameNumber, HashParts, Op, Replayer, World};

use crate::{Error, FrameRecord, Tape};

/// A world that follows a tape. It needs none of the game's code.
///
/// A tape of another simulation revision plays [tolerantly](Self::tolerant).
#[derive(Clone, Debug)]
pub struct Playback<'tape> {
    tape: &'tape Tape,
    world: World,
    replayer: Replayer,
    frame: FrameNumber,
    /// The frame at which the tape brought in this world.
    world_since: FrameNumber,
    unpacked: std::vec::IntoIter<FrameRecord>,
    tolerant: bool,
    exact: bool,
    skipped_ops: u64,
}

impl<'tape> Playback<'tape> {
    /// Starts before the tape's first frame.
    ///
    /// # Errors
    /// [`Error::World`] if the first keyframe does not load, or this machine cannot run the backend.
    pub fn new(tape: &'tape Tape, backend: Backend) -> Result<Self, Error> {
        let start = tape.keyframe(tape.frame_range().start)?;
        let mut world = World::from_snapshot(&start.world)?;
        world.set_backend(backend)?;
        Ok(Self {
            tape,
            world,
            replayer: Replayer::default(),
            frame: start.frame,
            world_since: tape.world_since(start.frame),
            unpacked: Default::default(),
            tolerant: tape.require_this_revision().is_err(),
            exact: true,
            skipped_ops: 0,
        })
    }

    /// Makes it play on where the world departs from the tape: ops that no longer apply are skipped
    /// and counted, and each keyframe puts the world right again. [`Self::is_exact`] tells which
    /// frames are only approximate.
    #[must_use]
    pub fn tolerant(self) -> Self {
        Self { tolerant: true, ..self }
    }

    /// Applies the next frame's ops and checks its hashes, and takes up any [new world](Tape::world_changes) after it.
    /// Returns false at the end of the tape.
    ///
    /// # Errors
    /// Unless it is tolerant, [`Error::Refused`] or [`Error::Mismatch`] if the world does not do what
    /// it did when it was recorded. The world is left where the difference showed, for inspection.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if self.unpacked.as_slice().is_empty() {
            self.unpacked = self.tape.rest_of_block(self.frame).into_iter();
        }
        let Some(record) = self.unpacked.next() else { return Ok(false) };
        let frame = self.frame;
        self.frame = frame.next();
        for op in Op::decode(&record.ops) {
            let op = op?;
            match self.apply(&op) {
                Err(_) if self.tolerant => self.skipped_ops += 1,
                applied => applied.map_err(|cause| Error::Refused { frame, op: op.name(), cause })?,
            }
        }
        self.check(frame, record.parts)?;
        if self.tape.has_keyframe(self.frame) {
            // A seek trusts the keyframes, so a replay checks them too.
            match self.load_keyframe(self.frame) {
                Err(Error::World(_)) if self.tolerant => {}
                loaded => loaded?,
            }
        }
        Ok(true)
    }

    /// Goes to just before `frame`, by way of the nearest keyframe. A journal with restores in it
    /// replays from its start instead, since they refer to earlier saves.
    ///
    /// # Errors
    /// [`Error::NoSuchFrame`], which leaves it where it was, and those of [`Self::advance`].
    pub fn seek(&mut self, frame: impl Into<FrameNumber>) -> Result<(), Error> {
        let (frame, held) = (frame.into(), self.tape.frame_range());
        if frame < held.start || frame > held.end {
            return Err(Error::NoSuchFrame { frame, held });
        }
        let refers_back = self.tape.op_counts().any(|(name, _)| name == "restore_frame");
        let origin = self.tape.keyframes().rfind(|&keyframe| keyframe <= frame && !refers_back).unwrap_or(held.start);
        if !(origin..=frame).contains(&self.frame) {
            self.load_keyframe(origin)?;
            self.replayer = Replayer::default();
        }
        while self.frame < frame {
            self.advance()?;
        }
        Ok(())
    }

    fn load_keyframe(&mut self, frame: FrameNumber) -> Result<(), Error> {
        let (snapshot, world_since) = (self.tape.keyframe(frame)?.world, self.tape.world_since(frame));
        if world_since == self.world_since {
            self.world.restore(&snapshot)?;
        } else {
            let mut world = World::from_snapshot(&snapshot)?;
            world.set_backend(self.world.backend())?;
            self.world = world;
            self.world_since = world_since;
            self.replayer = Replayer::default();
        }
        self.frame = frame;
        self.unpacked = Default::default();
        // A new world does not follow from the frame before it.
        if frame != world_since
            && let Ok(record) = self.tape.frame(frame.0 - 1)
        {
            self.check(FrameNumber(frame.0 - 1), record.parts)?;
        }
        self.exact = true;
        Ok(())
    }

    fn check(&mut self, frame: FrameNumber, recorded: HashParts) -> Result<(), Error> {
        let difference = self.world.hash_parts().first_difference(&recorded);
        self.exact = difference.is_none();
        difference.filter(|_| !self.tolerant).map_or(Ok(()), |part| Err(Error::Mismatch { frame, part }))
    }

    pub(crate) fn apply(&mut self, op: &Op) -> Result<(), maul_core::Error> {
        self.replayer.apply(&mut self.world, op)
    }

    /// The frame that [`Self::advance`] applies next.
    pub fn frame(&self) -> FrameNumber {
        self.frame
    }

    /// Whether the world is known to be, bit for bit, the one that was recorded.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// How many ops a tolerant playback has skipped so far.
    pub fn skipped_ops(&self) -> u64 {
        self.skipped_ops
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
