//! What a session tells the game.

use std::fmt;

use maul_core::FrameNumber;

use crate::PeerId;

/// Something that happened during [`Session::update`](crate::Session::update).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// All peers agree on the match, and frame 0 is next.
    Started,
    /// Two peers ended a frame in different states. The match stops.
    Desync(Desync),
    /// The tape could not be written. The match goes on, and the tape keeps its whole frames.
    RecordingFailed(maul_journal::Error),
    /// The last frame has been played, and every peer ended it in the same state.
    Finished,
}

/// Where two peers parted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first frame that ended in different states.
    pub frame: FrameNumber,
    /// The peer that differs from this one.
    pub peer: PeerId,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "desync in frame {} with {}", self.frame, self.peer)
    }
}

/// Where a session stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Waiting for the other peers.
    Connecting,
    /// Playing.
    Running,
    /// Play has stopped. For at most two seconds, the session goes on sending what the other peers
    /// need to reach the same conclusion.
    Closing,
    /// Further updates do nothing.
    Over,
}

/// Running totals of one session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How often a wrong guess was corrected.
    pub rollbacks: u64,
    /// The most frames that one correction went back.
    pub deepest_rollback: u32,
    /// The frames that corrections played again.
    pub resimulated_frames: u64,
    /// The ticks spent waiting for another peer.
    pub stalled_ticks: u64,
    /// The payload sent to all peers (bytes).
    pub bytes_sent: u64,
    /// Datagrams that were damaged, malformed or not signed with the match key.
    pub datagrams_refused: u64,
}
