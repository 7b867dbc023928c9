//! Keyframes that cost what has changed since their world began.

use maul_core::{Baseline, FrameNumber, World};

use crate::delta::{self, DeltaWriter};
use crate::records::KeyframeRef;
use crate::{Error, Keyframe};

/// The state that a world began in, indexed so that later states can be stored as [patches](Patch) to it.
#[derive(Debug)]
pub struct Origin {
    frame: FrameNumber,
    world: Baseline,
    game: DeltaWriter,
    description: String,
}

/// A keyframe, as its differences from an [`Origin`].
#[derive(Debug)]
pub struct Patch {
    pub(crate) frame: FrameNumber,
    pub(crate) payload: Vec<u8>,
}

impl Patch {
    /// What [`Origin::apply`] takes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.payload
    }
}

impl Origin {
    /// `start` has a snapshot of `world`.
    ///
    /// # Errors
    /// Those of [`Baseline::new`].
    pub fn new(world: &World, start: Keyframe) -> Result<Self, Error> {
        let Keyframe { frame, world: snapshot, game, description } = start;
        Ok(Self { frame, world: Baseline::new(world, snapshot)?, game: DeltaWriter::new(game), description })
    }

    /// The first frame that is played in its world.
    pub fn frame(&self) -> FrameNumber {
        self.frame
    }

    /// Its world.
    pub fn world(&self) -> &Baseline {
        &self.world
    }

    /// The game's serialised state.
    pub fn game(&self) -> &[u8] {
        self.game.base()
    }

    /// `world` is a patch to [`Self::world`], and `game` is the game's whole state.
    pub fn patch(&self, frame: FrameNumber, world: &[u8], game: &[u8], description: &str) -> Patch {
        Patch { frame, payload: KeyframeRef { frame, world, game: &self.game_delta(game), description }.encode() }
    }

    /// The keyframe that a patch stands for, if that takes at most `limit` bytes.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn apply(&self, patch: &[u8], limit: usize) -> Result<Keyframe, Error> {
        apply(self.as_keyframe(), patch, 0, limit)
    }

    /// Another state of the game, as its differences from this one.
    pub fn game_delta(&self, game: &[u8]) -> Vec<u8> {
        let mut delta = Vec::new();
        self.game.write(game, &mut delta);
        delta
    }

    /// The inverse of [`Self::game_delta`]. `None` if it is malformed, or stands for more than `limit` bytes.
    pub fn expand_game(&self, delta: &[u8], limit: usize) -> Option<Vec<u8>> {
        delta::expand(self.game(), delta, limit)
    }

    pub(crate) fn as_keyframe(&self) -> KeyframeRef<'_> {
        KeyframeRef {
            frame: self.frame,
            world: self.world.snapshot(),
            game: self.game(),
            description: &self.description,
        }
    }
}

/// `offset` is that of the patch's block.
pub(crate) fn apply(origin: KeyframeRef, patch: &[u8], offset: usize, limit: usize) -> Result<Keyframe, Error> {
    let patch = KeyframeRef::decode(patch, offset)?;
    let world = Baseline::apply(origin.world, patch.world, limit)
        .map_err(|cause| Error::damaged(offset, format_args!("its patch does not apply: {cause}")))?;
    let game = delta::expand(origin.game, patch.game, limit.saturating_sub(world.len()))
        .ok_or_else(|| Error::damaged(offset, "its game's state is too large, or does not follow from the first"))?;
    Ok(Keyframe::from_parts(patch.frame, world, game, patch.description.to_owned()))
}
