//! Plays, saves and rolls back the game, and remembers each frame until it is final.

use std::collections::VecDeque;

use maul_core::{FrameNumber, Hash, HashParts, OpLog, Part, World, with_default_float_mode};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::builder::Settings;
use super::report::Stats;
use crate::net::Request;
use crate::{Error, Frame, Game, Ring, game};

/// One playing of a frame.
pub(super) struct Played<G: Game> {
    pub inputs: Vec<G::Input>,
    pub ops: OpLog,
    pub parts: HashParts,
    /// Filled in once the frame is final.
    pub game: Hash,
    outcome: Result<(), Error>,
}

impl<G: Game> Played<G> {
    /// What peers compare: every part of the world, user data included, and the game's state.
    pub(super) fn check(&self) -> Hash {
        let mut hasher = Xxh3Default::new();
        let hashes = Part::ALL.iter().map(|&part| self.parts.get(part)).chain([self.game]);
        hashes.for_each(|hash| hasher.update(&hash.0.to_le_bytes()));
        Hash(hasher.digest())
    }
}

pub(super) struct Simulation<G: Game> {
    pub game: G,
    pub world: World,
    /// The frame that is played next.
    pub frame: FrameNumber,
    /// The first frame that is not final.
    pub settled: FrameNumber,
    /// ggrs plays on while it waits for the last inputs. The game does not.
    pub end: FrameNumber,
    dt: f32,
    ring: Ring<G>,
    /// The frames from `settled` to `frame`.
    unsettled: VecDeque<Played<G>>,
    /// Takes the ring's own marks out of the world's log.
    spare_log: OpLog,
    serialised: Vec<u8>,
}

impl<G: Game> Simulation<G> {
    pub(super) fn new(game: G, mut world: World, settings: &Settings) -> Result<Self, Error> {
        world.start_recording()?;
        Ok(Self {
            game,
            world,
            frame: FrameNumber(0),
            settled: FrameNumber(0),
            end: FrameNumber(settings.frames.unwrap_or(super::MAX_FRAMES)),
            dt: with_default_float_mode(|| 1.0 / settings.tick_rate as f32),
            ring: Ring::new(u32::from(settings.prediction) + 2)?,
            unsettled: VecDeque::new(),
            spare_log: OpLog::default(),
            serialised: Vec::new(),
        })
    }

    pub(super) fn serve(&mut self, request: Request<G::Input>, stats: &mut Stats) -> Result<(), Error> {
        match request {
            Request::Save(frame) if frame < self.end => self.ring.save(&mut self.world, frame, self.game.clone())?,
            Request::Restore(frame) if frame < self.end => {
                let depth = self.frame.0 - frame.0;
                stats.rollbacks += 1;
                stats.resimulated_frames += u64::from(depth);
                stats.deepest_rollback = stats.deepest_rollback.max(depth);
                self.game.clone_from(self.ring.restore(&mut self.world, frame)?);
                self.unsettled.truncate((frame.0 - self.settled.0) as usize);
                self.frame = frame;
            }
            Request::Advance(inputs) if self.frame < self.end => self.play(inputs)?,
            _ => {}
        }
        Ok(())
    }

    fn play(&mut self, inputs: Vec<G::Input>) -> Result<(), Error> {
        self.world.take_ops(&mut self.spare_log)?;
        let mut frame = Frame { number: self.frame, dt: self.dt, inputs };
        // After a failed step the state may be anything, so the game is not asked to go on from it.
        let failed = self.unsettled.iter().any(|played| played.outcome.is_err());
        let outcome =
            if failed { Ok(()) } else { with_default_float_mode(|| self.game.step(&mut self.world, &mut frame)) };
        let mut ops = OpLog::default();
        self.world
            .take_ops(&mut ops)
            .map_err(|_| Error::game("the game's step replaced the world or stopped its recording"))?;
        self.unsettled.push_back(Played {
            inputs: frame.inputs,
            ops,
            parts: self.world.hash_parts(),
            game: Hash::default(),
            outcome,
        });
        self.frame = self.frame.next();
        Ok(())
    }

    /// Takes the oldest unsettled frame if it is among the first `final_frames`.
    ///
    /// # Errors
    /// The error that the game's step returned in that frame.
    pub(super) fn settle(&mut self, final_frames: u32) -> Result<Option<Played<G>>, Error> {
        let Some(mut played) = self.unsettled.pop_front_if(|_| self.settled.0 < final_frames) else { return Ok(None) };
        std::mem::replace(&mut played.outcome, Ok(()))?;
        self.settled = self.settled.next();
        let after = if self.settled == self.frame { Some(&self.game) } else { self.ring.state_at(self.settled) };
        game::serialise(
            after.ok_or_else(|| Error::Scheduler("a final frame was never saved".into()))?,
            &mut self.serialised,
        )?;
        played.game = Hash(xxh3_64(&self.serialised));
        Ok(Some(played))
    }
}
