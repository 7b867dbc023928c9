//! What peers tell each other on the reliable stream.

use std::fmt::Debug;

use maul_core::Hash;
use maul_journal::MatchInfo;
use serde::{Deserialize, Serialize};

use crate::{Error, PeerId};

#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    /// Always the first.
    Hello(Box<Hello>),
    /// The check of the next final frame, as bytes so that it takes eight.
    Check([u8; 8]),
}

/// The match that a peer means to play.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub revision: u32,
    pub info: MatchInfo,
    pub frames: Option<u32>,
    pub world: Hash,
    pub user_data: Hash,
    pub game: Hash,
    /// The one term on which peers may differ.
    pub input_delay: u8,
}

impl Hello {
    /// Names the first term on which `theirs` differs. Causes come before their symptoms.
    pub(crate) fn compare(&self, peer: PeerId, theirs: &Self) -> Result<(), Error> {
        fn same<T: PartialEq + Debug>(peer: PeerId, what: &'static str, ours: T, theirs: T) -> Result<(), Error> {
            if ours == theirs {
                return Ok(());
            }
            Err(Error::Mismatch { peer, what, ours: format!("{ours:?}"), theirs: format!("{theirs:?}") })
        }
        same(peer, "build", &self.info.build, &theirs.info.build)?;
        same(peer, "simulation revision", self.revision, theirs.revision)?;
        same(peer, "number of players", self.info.players, theirs.info.players)?;
        same(peer, "input size", self.info.input_bytes, theirs.info.input_bytes)?;
        same(peer, "tick rate", self.info.tick_rate, theirs.info.tick_rate)?;
        same(peer, "match length", self.frames, theirs.frames)?;
        same(peer, "starting world", self.world, theirs.world)?;
        same(peer, "starting user data", self.user_data, theirs.user_data)?;
        same(peer, "starting game state", self.game, theirs.game)
    }
}
