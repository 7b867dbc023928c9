//! The top of the hash tree: the world and its parts. A part's hash is the sum of its tables'.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::page_hashes::keyed;

/// A 64-bit hash of some state. It prints as 16 hex digits.
///
/// It finds accidents, not cheating, and it changes with the
/// [`SIMULATION_REVISION`](crate::SIMULATION_REVISION).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hash(pub u64);

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A share of the world's state that has a hash of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// Settings, capacities and the step count.
    World,
    /// Bodies, with their shapes and chains.
    Bodies,
    /// Contacts, sensor overlaps and their events.
    Contacts,
    /// Joints.
    Joints,
    /// Particles.
    Particles,
    /// Water volumes.
    Volumes,
    /// Terrain.
    Terrain,
    /// The game's user data. No step reads it, so the world's hash leaves it out.
    UserData,
}

const PART_COUNT: usize = 8;

impl Part {
    /// Every part, in the order in which differences are reported.
    pub const ALL: &[Self] = &[
        Self::World,
        Self::Bodies,
        Self::Contacts,
        Self::Joints,
        Self::Particles,
        Self::Volumes,
        Self::Terrain,
        Self::UserData,
    ];

    /// The name in reports, such as `user_data`.
    pub fn name(self) -> &'static str {
        match self {
            Self::World => "world",
            Self::Bodies => "bodies",
            Self::Contacts => "contacts",
            Self::Joints => "joints",
            Self::Particles => "particles",
            Self::Volumes => "volumes",
            Self::Terrain => "terrain",
            Self::UserData => "user_data",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The hash of each [`Part`]. A part that holds nothing hashes to zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HashParts([Hash; PART_COUNT]);

impl HashParts {
    /// The hash of one part.
    pub fn get(&self, part: Part) -> Hash {
        self.0[part as usize]
    }

    /// The hash of the world: of every part but the user data.
    pub fn world(&self) -> Hash {
        let hashed = Part::ALL.iter().filter(|&&part| part != Part::UserData);
        Hash(hashed.fold(0, |sum, &part| sum.wrapping_add(keyed(self.get(part).0, part as u64))))
    }

    /// The first part whose hash differs from that in `other`.
    pub fn first_difference(&self, other: &Self) -> Option<Part> {
        Part::ALL.iter().copied().find(|&part| self.get(part) != other.get(part))
    }

    /// Adds a table's hash to its part's.
    #[inline]
    pub(super) fn add(&mut self, part: Part, table_hash: u64) {
        let sum = &mut self.0[part as usize].0;
        *sum = sum.wrapping_add(table_hash);
    }
}
