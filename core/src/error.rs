//! Why a call was refused.

use std::borrow::Cow;

/// A refusal. The call that returned it changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument makes no sense: a NaN, a negative radius, a concave polygon.
    #[error("`{argument}` {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The name of the argument, or of the def's field.
        argument: &'static str,
        /// What is wrong with it.
        reason: Cow<'static, str>,
    },
    /// An argument lies past one of the published [`limits`](crate::limits).
    #[error("`{argument}` is {value:?}, past its limit of {limit:?}")]
    #[non_exhaustive]
    Limit {
        /// The name of the argument, or of the def's field.
        argument: &'static str,
        /// The value given; for a vector, that of the offending axis.
        value: f32,
        /// The bound on its magnitude that it broke.
        limit: f32,
    },
    /// An id names nothing: its object was destroyed, or a rollback took its creation back.
    #[error("{kind} {index} (generation {generation}) does not exist")]
    #[non_exhaustive]
    Stale {
        /// The kind of object, such as `body`.
        kind: &'static str,
        /// The id's slot.
        index: u32,
        /// The id's generation.
        generation: u32,
    },
    /// A pool is full.
    #[error("a pool of {capacity} is full: raise `WorldDef::{setting}`")]
    #[non_exhaustive]
    Capacity {
        /// The field of [`WorldDef`](crate::WorldDef) that sizes the pool.
        setting: &'static str,
        /// Its present value.
        capacity: u32,
    },
    /// The allocator could not supply a new world's pools.
    #[error("not enough memory for a world of these capacities")]
    OutOfMemory,
    /// This processor or build cannot run a backend.
    #[error("the {backend} backend cannot run on this machine")]
    #[non_exhaustive]
    Unsupported {
        /// The backend's name.
        backend: &'static str,
    },
    /// The call needs a world that is not recording.
    #[error("the world is already recording")]
    AlreadyRecording,
    /// The call needs a world that is recording.
    #[error("the world is not recording")]
    NotRecording,
    /// A frame was never saved, has aged out, or was dropped by a restore to an earlier one.
    #[error("frame {frame} is not held")]
    #[non_exhaustive]
    FrameNotHeld {
        /// The frame asked for.
        frame: u32,
    },
    /// A history was given another world than its own, or a second history has saved that world.
    #[error("this history follows another world, or a second history has taken its world over")]
    ForeignHistory,
    /// Stored bytes come from a later release.
    #[error("the data has format {found}, but this release reads formats up to {supported}")]
    #[non_exhaustive]
    Format {
        /// The format of the data.
        found: u32,
        /// The newest format that this release knows.
        supported: u32,
    },
    /// Stored bytes, or the world that they describe, fail a check.
    #[error("damaged data at {place}: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// A byte offset, or a table, row and field.
        place: String,
        /// The check that failed.
        cause: String,
    },
}

impl Error {
    /// A short, stable name for the kind of error, for logs and metrics.
    #[doc(alias = "m2GetResultName")]
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invalid { .. } => "invalid",
            Self::Limit { .. } => "limit",
            Self::Stale { .. } => "stale",
            Self::Capacity { .. } => "capacity",
            Self::OutOfMemory => "out_of_memory",
            Self::Unsupported { .. } => "unsupported",
            Self::AlreadyRecording => "already_recording",
            Self::NotRecording => "not_recording",
            Self::FrameNotHeld { .. } => "frame_not_held",
            Self::ForeignHistory => "foreign_history",
            Self::Format { .. } => "format",
            Self::Damaged { .. } => "damaged",
        }
    }

    pub(crate) fn invalid(argument: &'static str, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid { argument, reason: reason.into() }
    }

    pub(crate) fn damaged(place: impl ToString, cause: impl ToString) -> Self {
        Self::Damaged { place: place.to_string(), cause: cause.to_string() }
    }
}

/// Refuses `argument` for `reason` unless `holds`.
pub(crate) fn require(holds: bool, argument: &'static str, reason: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(argument, reason)) }
}

/// Refuses a list of more than `limit` items.
pub(crate) fn require_at_most(len: usize, argument: &'static str, limit: usize) -> Result<(), Error> {
    if len <= limit { Ok(()) } else { Err(Error::Limit { argument, value: len as f32, limit: limit as f32 }) }
}
