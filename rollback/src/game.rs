//! What a game provides, and what its step is given.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use maul_core::{FrameNumber, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A game's own state, and the rule that takes it and its world from one frame to the next.
///
/// Everything that [`Self::step`] reads must be in `self`, in the world or in the frame. The state
/// must serialise in a fixed order, which rules out `HashMap`. `docs/determinism.md` has the rules.
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// One player's controls for one frame, from 1 to 64 bytes. It is sent and compared as bytes,
    /// and all zeros must mean that nothing is pressed.
    type Input: Pod + Send + Sync;

    /// Plays one frame, which includes stepping the world. A rollback plays a frame again.
    ///
    /// # Errors
    /// An error ends the match only if its frame becomes final, so a wrong guess never does.
    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error>;
}

/// A player, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Player(pub u8);

impl Player {
    /// The player's place in a list.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// What one frame is played with. It does not say which inputs are guesses, since a game that
/// acted on that would differ between peers.
pub struct Frame<G: Game> {
    pub(crate) number: FrameNumber,
    pub(crate) dt: f32,
    pub(crate) inputs: Vec<G::Input>,
}

impl<G: Game> Frame<G> {
    /// Which frame this is.
    pub fn number(&self) -> FrameNumber {
        self.number
    }

    /// The length of a frame (s).
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// One player's input; all zeros for a player who is not in the match.
    pub fn input(&self, player: Player) -> G::Input {
        self.inputs.get(player.index()).copied().unwrap_or_else(Zeroable::zeroed)
    }

    /// Every player's input, in order.
    pub fn inputs(&self) -> impl Iterator<Item = (Player, G::Input)> {
        (0..).map(Player).zip(self.inputs.iter().copied())
    }
}

impl<G: Game> fmt::Debug for Frame<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("number", &self.number).finish_non_exhaustive()
    }
}

/// The game's state as tapes store it and as its hash is taken.
pub(crate) fn serialise(game: &impl Game, out: &mut Vec<u8>) -> Result<(), Error> {
    out.clear();
    let written = bincode::serde::encode_into_std_write(game, out, bincode::config::standard());
    written.map(drop).map_err(|cause| Error::game(format!("the game's state does not serialise: {cause}")))
}
