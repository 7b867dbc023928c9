//! The snapshot ring: recent frames of a world and of the state that goes with it.

use std::collections::VecDeque;

use ggrs::{GgrsRequest, InputStatus};
use maul_core::{Error, FrameNumber, History, Part, World, with_default_float_mode};
use serde::Serialize;

use crate::game_bytes;

/// The last few saved frames of a world, each with a copy of the game's own state `S`.
///
/// The world's part is a [`History`], so it costs what changed, and restoring a frame forgets the
/// later ones. A [`Session`](crate::Session) has its own ring.
#[derive(Clone, Debug)]
pub struct Ring<S> {
    history: History,
    /// One for each frame of the history.
    states: VecDeque<(FrameNumber, S)>,
}

impl<S> Ring<S> {
    /// An empty ring that holds up to `capacity` frames.
    ///
    /// # Errors
    /// Those of [`History::new`].
    pub fn new(capacity: u32) -> Result<Self, Error> {
        Ok(Self { history: History::new(capacity)?, states: VecDeque::new() })
    }

    /// Holds the world's present state and `state` as `frame`, in place of any frame that is not
    /// earlier.
    ///
    /// # Errors
    /// Those of [`History::save`].
    #[track_caller]
    pub fn save(&mut self, world: &mut World, frame: impl Into<FrameNumber>, state: S) -> Result<(), Error> {
        let frame = frame.into();
        self.history.save(world, frame)?;
        while self.states.pop_back_if(|(held, _)| *held >= frame).is_some() {}
        self.states.drain(..self.states.len() + 1 - self.history.frames().len());
        self.states.push_back((frame, state));
        Ok(())
    }

    /// Returns the world to `frame`, and gives the state that was saved with it.
    ///
    /// # Errors
    /// Those of [`History::restore`].
    #[track_caller]
    pub fn restore(&mut self, world: &mut World, frame: impl Into<FrameNumber>) -> Result<&S, Error> {
        self.history.restore(world, frame)?;
        self.states.truncate(self.history.frames().len());
        Ok(&self.states[self.states.len() - 1].1)
    }

    /// The state that was saved with `frame`, if that is still held.
    pub fn state_at(&self, frame: impl Into<FrameNumber>) -> Option<&S> {
        let frame = frame.into();
        self.states.iter().rev().find(|(held, _)| *held == frame).map(|(_, state)| state)
    }

    /// Forgets the frames before `frame`, but never the newest.
    pub fn forget_before(&mut self, frame: impl Into<FrameNumber>) {
        self.history.forget_before(frame);
        self.states.drain(..self.states.len() - self.history.frames().len());
    }

    /// The world's frames, which can be listed, measured, and read without a restore.
    pub fn history(&self) -> &History {
        &self.history
    }
}

impl<S: Clone + Serialize> Ring<S> {
    /// Serves the requests of a game's own ggrs session, in order: saves and loads from this ring,
    /// and frames by calling `step` in the default floating-point mode. Each save's checksum covers
    /// the world, its user data and `state`.
    ///
    /// The ring must hold one frame more than ggrs's prediction window. ggrs's `State` is unused,
    /// so make it `()`. `examples/src/own_ggrs.rs` is a whole program.
    ///
    /// # Errors
    /// The first that `step` returns; [`crate::Error::World`] if the ring is too small. The
    /// requests after it are not served, so the ggrs session cannot go on.
    #[track_caller]
    pub fn serve<C: ggrs::Config>(
        &mut self,
        requests: impl IntoIterator<Item = GgrsRequest<C>>,
        world: &mut World,
        state: &mut S,
        mut step: impl FnMut(&mut World, &mut S, &[(C::Input, InputStatus)]) -> Result<(), crate::Error>,
    ) -> Result<(), crate::Error> {
        let mut bytes = Vec::new();
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    game_bytes::serialise(state, &mut bytes)?;
                    let parts = world.hash_parts();
                    bytes.extend(parts.get(Part::UserData).0.to_le_bytes());
                    let checksum = u128::from(parts.world().0) << 64 | u128::from(maul_journal::hash_game(&bytes).0);
                    self.save(world, frame as u32, state.clone())?;
                    cell.save(frame, None, Some(checksum));
                }
                GgrsRequest::LoadGameState { frame, .. } => state.clone_from(self.restore(world, frame as u32)?),
                GgrsRequest::AdvanceFrame { inputs } => with_default_float_mode(|| step(world, state, &inputs))?,
            }
        }
        Ok(())
    }
}
