//! The snapshot ring: recent frames of a world and of the state that goes with it.

use std::collections::VecDeque;

use maul_core::{Error, FrameNumber, History, World};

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

    /// The world's frames, which can be listed, measured, and read without a restore.
    pub fn history(&self) -> &History {
        &self.history
    }
}
