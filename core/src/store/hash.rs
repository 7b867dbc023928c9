//! The hash tree: world, part, table, page.
//!
//! A table's hash is the sum of its pages' hashes, each keyed by its table and position, so one
//! page can be replaced without reading the others. A page of zeros counts for nothing, which makes
//! unused capacity and empty tables free.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::table::{AnyTable, Tables, zeroed};
use crate::error::Error;
use crate::math::{GOLDEN_GAMMA, mix64};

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

    #[inline]
    pub(crate) fn of(tables: &impl Tables, hash: impl Fn(&dyn AnyTable) -> u64) -> Self {
        let mut parts = Self::default();
        tables.each(&mut |table| {
            if let Some(identity) = table.identity() {
                let sum = &mut parts.0[identity.part as usize].0;
                *sum = sum.wrapping_add(hash(table));
            }
        });
        parts
    }
}

/// Scrambles `hash` in a way that is particular to `position`. Only zero gives zero.
#[inline(always)]
fn keyed(hash: u64, position: u64) -> u64 {
    mix64(hash.wrapping_mul(position.wrapping_mul(GOLDEN_GAMMA) << 1 | 1))
}

/// One table's page hashes, and the pages written since they were taken.
///
/// The atomics let a reader refresh them. The world's lock orders those readers.
pub(super) struct PageHashes {
    table_key: u64,
    zero_page: u64,
    pages: Box<[AtomicU64]>,
    sum: AtomicU64,
    queue: Vec<u32>,
    /// Whether `queue` has been served. A reader cannot empty it, so the next writer does.
    served: AtomicBool,
}

impl PageHashes {
    pub(super) fn new(name: &str, pages: usize, page_bytes: usize) -> Result<Self, Error> {
        let mut queue = Vec::new();
        queue.try_reserve_exact(pages).map_err(|_| Error::OutOfMemory)?;
        Ok(Self {
            table_key: xxh3_64(name.as_bytes()),
            zero_page: xxh3_64(&zeroed(page_bytes)?),
            pages: zeroed(pages)?,
            sum: AtomicU64::new(0),
            queue,
            served: AtomicBool::new(true),
        })
    }

    #[inline(always)]
    pub(super) fn queue(&mut self, page: usize) {
        if std::mem::take(self.served.get_mut()) {
            self.queue.clear();
        }
        self.queue.push(page as u32);
    }

    /// Hashes the queued pages again, and returns the sum.
    #[inline(always)]
    pub(super) fn refresh<'a>(&self, take_page: impl Fn(usize) -> &'a [u8]) -> u64 {
        let mut sum = self.sum.load(Relaxed);
        if !self.served.load(Relaxed) {
            for &page in &self.queue {
                let page = page as usize;
                let hash = self.page_hash(page, take_page(page));
                sum = sum.wrapping_sub(self.pages[page].load(Relaxed)).wrapping_add(hash);
                self.pages[page].store(hash, Relaxed);
            }
            self.sum.store(sum, Relaxed);
            self.served.store(true, Relaxed);
        }
        sum
    }

    #[cfg(feature = "testing")]
    pub(super) fn sum_of<'a>(&self, pages: impl Iterator<Item = &'a [u8]>) -> u64 {
        pages.enumerate().fold(0, |sum, (page, bytes)| sum.wrapping_add(self.page_hash(page, bytes)))
    }

    #[inline(always)]
    fn page_hash(&self, page: usize, bytes: &[u8]) -> u64 {
        keyed(xxh3_64(bytes) ^ self.zero_page, self.table_key.wrapping_add(page as u64))
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&*self.pages) + 4 * self.queue.capacity()
    }
}
