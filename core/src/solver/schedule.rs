//! Packs constraints into batches of eight that share no dynamic body.
//!
//! A constraint takes the earliest free lane after every batch that holds one of its bodies. Each
//! body thus meets its constraints in the order in which they were offered, and the result equals
//! that of solving them one by one, however they fall into lanes. Thin colours share batches.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::bodies::{BodyAccess, BodyIndex};
use super::spatial::{BodyRow, Spatial};
use crate::error::Error;
use crate::math::lanes::{LANES, Simd, each_lane};
use crate::store::{ScratchList, scratch};

/// Older batches are left with their gaps, which keeps the search short.
const SEARCH_WINDOW: usize = 16;
/// The most room that is reserved for batches with gaps. A body with more constraints needs more, once.
pub(super) const SPARE_BATCHES: u32 = 256;

/// Whose rows each lane of a batch works on. An empty lane reads the fixed body and writes to nowhere.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BatchIndices {
    /// The rows to gather from, for sides A and B.
    pub read: [[BodyIndex; LANES]; 2],
    /// The rows to scatter to.
    pub write: [[BodyIndex; LANES]; 2],
    /// The slot of each lane's contact or joint.
    pub owners: [u32; LANES],
    /// Constraints of different kernels cannot share a batch.
    pub kernel: u16,
    filled: u16,
}

impl BatchIndices {
    #[inline(always)]
    fn empty(kernel: u16) -> Self {
        Self { write: [[BodyIndex::NOWHERE; LANES]; 2], kernel, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(super) fn filled(&self) -> usize {
        usize::from(self.filled).min(LANES)
    }

    /// Gives a constraint the next lane, and returns that.
    #[inline(always)]
    pub(super) fn add(&mut self, owner: u32, [a, b]: [BodyAccess; 2]) -> usize {
        let lane = usize::from(self.filled) % LANES;
        self.filled += 1;
        self.owners[lane] = owner;
        (self.read[0][lane], self.write[0][lane]) = (a.read, a.write);
        (self.read[1][lane], self.write[1][lane]) = (b.read, b.write);
        lane
    }

    /// The rows of both sides.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, simd: S, rows: &[impl BodyRow]) -> [Spatial<S>; 2] {
        [Spatial::gather(simd, rows, &self.read[0]), Spatial::gather(simd, rows, &self.read[1])]
    }
}

scratch! {
    struct Schedule {
        pub(super) batches: ScratchList<BatchIndices>,
        /// For each body, the first batch that it may join.
        ready: ScratchList<u32>,
    }
}

impl Schedule {
    /// Room for well-packed batches, and the spare ones.
    pub(super) fn usual_batches(constraints: u32) -> u32 {
        constraints / LANES as u32 + constraints.min(SPARE_BATCHES)
    }

    pub(super) fn new(batches: u32, body_rows: u32) -> Result<Self, Error> {
        Ok(Self { batches: ScratchList::new(batches)?, ready: ScratchList::new(body_rows)? })
    }

    /// Starts an empty schedule.
    pub(super) fn packer(&mut self, body_rows: usize) -> Packer<'_> {
        self.batches.clear();
        self.ready.reset(body_rows, 0);
        Packer { batches: &mut self.batches, ready: &mut self.ready, first_open: 0 }
    }
}

pub(super) struct Packer<'a> {
    batches: &'a mut Vec<BatchIndices>,
    ready: &'a mut [u32],
    /// Earlier batches are full, or out of the window.
    first_open: usize,
}

impl Packer<'_> {
    /// Places a constraint, and returns its batch and lane. Lane 0 means that the batch is new.
    #[inline(always)]
    pub(super) fn place(&mut self, kernel: u16, owner: u32, [a, b]: [BodyAccess; 2]) -> (usize, usize) {
        let after_bodies = self.ready[a.write.get()].max(self.ready[b.write.get()]);
        let mut batch = self.first_open.max(after_bodies as usize);
        while self.batches.get(batch).is_some_and(|indices| indices.filled() == LANES || indices.kernel != kernel) {
            batch += 1;
        }
        if batch == self.batches.len() {
            self.batches.push(BatchIndices::empty(kernel));
            self.first_open = self.first_open.max(batch.saturating_sub(SEARCH_WINDOW));
            self.skip_full();
        }

        let lane = self.batches[batch].add(owner, [a, b]);
        self.ready[a.write.get()] = batch as u32 + 1;
        self.ready[b.write.get()] = batch as u32 + 1;
        self.ready[BodyIndex::NOWHERE.get()] = 0;
        (batch, lane)
    }

    /// Gives a constraint a batch of its own. Whatever is placed later follows it.
    pub(super) fn place_alone(&mut self, kernel: u16, owner: u32, sides: [BodyAccess; 2]) {
        let mut indices = BatchIndices::empty(kernel);
        indices.add(owner, sides);
        self.batches.push(indices);
        self.first_open = self.batches.len();
    }

    /// The number of batches so far.
    pub(super) fn len(&self) -> usize {
        self.batches.len()
    }

    /// Adds a batch for every `batch_len` of `owners`, which share no dynamic body and are to be placed later.
    /// Whatever is placed after them follows them.
    pub(super) fn reserve(&mut self, owners: &[u32], batch_len: usize) -> Range<usize> {
        let start = self.batches.len();
        for owners in owners.chunks_exact(batch_len) {
            let owners = each_lane!(lane => owners.get(lane).copied().unwrap_or(0));
            self.batches.push(BatchIndices { owners, ..BatchIndices::zeroed() });
        }
        self.first_open = self.batches.len();
        start..self.first_open
    }

    #[inline(always)]
    fn skip_full(&mut self) {
        while self.batches.get(self.first_open).is_some_and(|indices| indices.filled() == LANES) {
            self.first_open += 1;
        }
    }
}
