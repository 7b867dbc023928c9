//! Ids, which callers hold, and slots, which index the tables.

use std::fmt;
use std::ops::{Add, AddAssign, Rem, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::store::schema::Layout;
use crate::store::{Key, RawId, Schema};

macro_rules! slots {
    ($($name:ident),*) => {$(
        /// A row of a table, counted from 1. Zero means none, and its row is all zeros.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
        #[repr(transparent)]
        pub(crate) struct $name(pub u32);

        impl Key for $name {
            #[inline(always)]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }
            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Schema for $name {
            const LAYOUT: &'static Layout = u32::LAYOUT;
        }
    )*};
}
slots!(BodySlot, ShapeSlot, ChainSlot, JointSlot, ContactSlot, ParticleSlot, VolumeSlot);

/// One of the two ends of a contact or a joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End<K> {
    pub slot: K,
    /// 0 for A, 1 for B.
    pub side: usize,
}

impl<K: Key> Key for End<K> {
    #[inline(always)]
    fn from_index(index: usize) -> Self {
        Self { slot: K::from_index(index / 2), side: index % 2 }
    }
    #[inline(always)]
    fn index(self) -> usize {
        2 * self.slot.index() + self.side
    }
}

macro_rules! ids {
    ($($name:ident $kind:literal),*) => {$(
        #[doc = concat!("Names a ", $kind, " of the world that issued it. The default id names nothing.")]
        ///
        /// An id goes stale when its object is destroyed. A rollback also takes ids back and may
        /// issue them again for other objects, so keep ids in state that rolls back too.
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name {
            index: u32,
            generation: u32,
        }

        impl $name {
            pub(crate) const KIND: &str = $kind;

            /// The slot, counted from 1. Reports name objects by it.
            pub fn index(self) -> u32 {
                self.index
            }

            /// How many objects have had the slot, this one included.
            pub fn generation(self) -> u32 {
                self.generation
            }

            #[inline]
            pub(crate) fn raw(self) -> RawId {
                RawId { index: self.index, generation: self.generation }
            }
        }

        impl From<RawId> for $name {
            #[inline]
            fn from(RawId { index, generation }: RawId) -> Self {
                Self { index, generation }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}v{}", $kind, self.index, self.generation)
            }
        }
    )*};
}
ids!(BodyId "body", ShapeId "shape", ChainId "chain", JointId "joint", ParticleId "particle", WaterVolumeId "water volume");

/// A frame of a game, counted from 0. The state of frame `n` is the one before its input applies.
///
/// ```
/// use maul_core::FrameNumber;
///
/// let hit = FrameNumber(100);
/// assert_eq!((hit + 12) - hit, 12);
/// assert_eq!(hit - (hit + 12), 0);
/// assert_eq!(hit - 500, FrameNumber(0));
/// assert_eq!(hit + u32::MAX, FrameNumber(u32::MAX));
/// assert_eq!((hit % 60, hit % 0), (40, 100));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameNumber(pub u32);

impl FrameNumber {
    /// The frame after this one. The last, after two years at 60 Hz, is followed by itself.
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// So many frames later. Like all its arithmetic, it saturates.
impl Add<u32> for FrameNumber {
    type Output = Self;

    fn add(self, frames: u32) -> Self {
        Self(self.0.saturating_add(frames))
    }
}

/// So many frames earlier, or frame 0.
impl Sub<u32> for FrameNumber {
    type Output = Self;

    fn sub(self, frames: u32) -> Self {
        Self(self.0.saturating_sub(frames))
    }
}

/// The frames since an earlier one, or 0 if that is later.
impl Sub for FrameNumber {
    type Output = u32;

    fn sub(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }
}

/// The place in a cycle of so many frames that began at frame 0. A cycle of 0 never repeats.
impl Rem<u32> for FrameNumber {
    type Output = u32;

    fn rem(self, period: u32) -> u32 {
        self.0.checked_rem(period).unwrap_or(self.0)
    }
}

impl AddAssign<u32> for FrameNumber {
    fn add_assign(&mut self, frames: u32) {
        *self = *self + frames;
    }
}

impl SubAssign<u32> for FrameNumber {
    fn sub_assign(&mut self, frames: u32) {
        *self = *self - frames;
    }
}

impl From<u32> for FrameNumber {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl fmt::Display for FrameNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
