//! Why a tape could not be written, read or replayed.

use maul_core::{FrameNumber, Part};

/// Why a tape could not be written, read or replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file or sink failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The world refused a call, or the snapshot on the tape.
    #[error(transparent)]
    World(#[from] maul_core::Error),
    /// The bytes do not begin as a tape does.
    #[error("this is not a Maul tape")]
    NotATape,
    /// The tape comes from a later release.
    #[error("the tape has format {found}, but this release reads formats up to {}", crate::FORMAT)]
    #[non_exhaustive]
    Format {
        /// The tape's format.
        found: u32,
    },
    /// Some of the tape's bytes fail a check.
    #[error("the tape is damaged in the block at byte {offset}: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// Where the block starts.
        offset: usize,
        /// The check that failed.
        cause: String,
    },
    /// A snapshot or some frames would not fit in a block, or a file holds more than its reader allows.
    #[error("{bytes} bytes are over the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Their size.
        bytes: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// The game's state does not serialise.
    #[error("the game's state does not serialise: {cause}")]
    #[non_exhaustive]
    Game {
        /// What its `Serialize` said.
        cause: String,
    },
    /// A scene file cannot be used as it stands.
    #[error("at {place}: {cause}")]
    #[non_exhaustive]
    Scene {
        /// Its line and path, such as `line 7, column 12, entities[2].transform_2d`.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// A writer was given a keyframe or a frame out of turn.
    #[error("a tape starts with a keyframe, and each later one is of the frame that comes next")]
    OutOfTurn,
    /// The tape does not reach this frame.
    #[error("frame {frame} is not on the tape, which holds frames {}..{}", held.start, held.end)]
    #[non_exhaustive]
    NoSuchFrame {
        /// The frame asked for.
        frame: FrameNumber,
        /// The frames that it holds.
        held: std::ops::Range<FrameNumber>,
    },
    /// The tape's hashes come from another simulation revision.
    #[error(
        "the tape has simulation revision {found}, but this release can check only revision {}",
        maul_core::SIMULATION_REVISION
    )]
    #[non_exhaustive]
    Revision {
        /// The tape's revision.
        found: u32,
    },
    /// The world refused an op that it had accepted when the tape was recorded.
    #[error("frame {frame} does not replay: `{op}` was refused because {cause}")]
    #[non_exhaustive]
    Refused {
        /// The frame that holds the op.
        frame: FrameNumber,
        /// The op's name.
        op: &'static str,
        /// The refusal.
        cause: maul_core::Error,
    },
    /// A replayed frame ended in another state than the recorded one.
    #[error("frame {frame} replays to a different state, in the part `{part}`")]
    #[non_exhaustive]
    Mismatch {
        /// The first such frame.
        frame: FrameNumber,
        /// The first part whose hash differs.
        part: Part,
    },
    /// A tape was asked for, and the bytes are a [`Replay`](crate::Replay).
    #[error("this is a compact replay, which holds only inputs: the game that recorded it can expand it into a tape")]
    IsAReplay,
    /// The bytes do not begin as a compact replay does.
    #[error("this is not a Maul replay")]
    NotAReplay,
    /// Some of a compact replay's bytes fail a check.
    #[error("the replay is damaged in the block at byte {offset}: {cause}")]
    #[non_exhaustive]
    ReplayDamaged {
        /// Where the block starts.
        offset: usize,
        /// The check that failed.
        cause: String,
    },
}

impl Error {
    pub(crate) fn damaged(offset: usize, cause: impl ToString) -> Self {
        Self::Damaged { offset, cause: cause.to_string() }
    }
}
