//! What a session tells the game.

use std::sync::Arc;

use maul_core::FrameNumber;

use crate::{Departure, Desync, EffectId, PeerId};

/// Something that happened during [`Session::update`](crate::Session::update). `Effect` is the
/// game's [`Game::Effect`](crate::Game::Effect).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<Effect> {
    /// Play begins for this peer: at frame 0, or later if it has joined a match under way.
    Started,
    /// Show this effect now. Exactly one of the next two events follows for its id.
    Effect(EffectId, Effect),
    /// The effect really happened, and this is its final form.
    EffectConfirmed(EffectId, Effect),
    /// The effect came of a wrong guess. Fade it out.
    EffectCancelled(EffectId),
    /// A peer has been silent for half a second, and the match will soon wait for it.
    Interrupted(PeerId),
    /// That peer is heard again.
    Resumed(PeerId),
    /// A peer is out of the match, which goes on.
    #[non_exhaustive]
    Left {
        /// Which one.
        peer: PeerId,
        /// The first frame without its players. It is the same on all who remain.
        frame: FrameNumber,
        /// Why.
        reason: Departure,
    },
    /// A peer has taken a seat that was empty, or is back in its own.
    #[non_exhaustive]
    Joined {
        /// Which one.
        peer: PeerId,
        /// The first frame with its players.
        frame: FrameNumber,
    },
    /// [`Session::world`](crate::Session::world) is another world now: see [`Frame::change_world`](crate::Frame::change_world).
    /// Forget whatever is kept by the ids of the old one.
    #[non_exhaustive]
    WorldChanged {
        /// The first frame that is played in it.
        frame: FrameNumber,
    },
    /// Two runs of a frame ended in different states.
    Desync(Box<Desync>),
    /// A tape or a compact replay could not be written. The match goes on, and the file keeps its whole frames.
    RecordingFailed(Arc<maul_journal::Error>),
    /// The last frame has been played, and every peer ended it in the same state.
    Finished,
    /// The tape of a replay is of another build or simulation revision. Each keyframe, one in 240 frames, is exact, and the
    /// frames between may drift from what was recorded: see [`Session::is_exact`](crate::Session::is_exact).
    #[non_exhaustive]
    Approximate {
        /// The revision that recorded it.
        revision: u32,
    },
}

impl Event<()> {
    /// Fills in the effect, if it is an event that carries one.
    pub(crate) fn with_effect<Effect>(self, effect: impl FnOnce() -> Effect) -> Event<Effect> {
        match self {
            Self::Effect(id, ()) => Event::Effect(id, effect()),
            Self::EffectConfirmed(id, ()) => Event::EffectConfirmed(id, effect()),
            Self::Started => Event::Started,
            Self::EffectCancelled(id) => Event::EffectCancelled(id),
            Self::Interrupted(peer) => Event::Interrupted(peer),
            Self::Resumed(peer) => Event::Resumed(peer),
            Self::Left { peer, frame, reason } => Event::Left { peer, frame, reason },
            Self::Joined { peer, frame } => Event::Joined { peer, frame },
            Self::WorldChanged { frame } => Event::WorldChanged { frame },
            Self::Desync(desync) => Event::Desync(desync),
            Self::RecordingFailed(error) => Event::RecordingFailed(error),
            Self::Finished => Event::Finished,
            Self::Approximate { revision } => Event::Approximate { revision },
        }
    }
}
