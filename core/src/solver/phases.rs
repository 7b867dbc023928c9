//! Runs the batches of a schedule in order, and those of one colour on several threads.
#![allow(unsafe_code, reason = "threads write to rows of one array; through atomics, a row is four loads and not one")]

use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::contact_kernel::ContactBatch;
use super::schedule::BatchIndices;
use crate::math::lanes::Quad;
use crate::store::{Flag, Padding, ScratchList};
use crate::threads::Workers;

/// A run of batches.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Phase {
    start: u32,
    end: u32,
    /// Whether its contacts are all of one colour, and so share no dynamic body.
    pub is_one_colour: Flag,
    padding: Padding<3>,
}

impl Phase {
    pub(super) fn new(batches: Range<usize>, is_one_colour: bool) -> Self {
        let (start, end) = (batches.start as u32, batches.end as u32);
        Self { start, end, is_one_colour: is_one_colour.into(), ..Self::zeroed() }
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The length of each thread's part. Whatever is split by this stays with one thread throughout a step.
    #[inline]
    pub(super) fn part_len(self, workers: Workers) -> usize {
        let len = self.range().len();
        if self.is_one_colour.get() { workers.part_len(len, workers.thresholds.batches) } else { len.max(1) }
    }

    fn is_split(self, workers: Workers) -> bool {
        self.part_len(workers) < self.range().len()
    }
}

/// One pass of the solver over a run of batches, with their indices and the velocities of all bodies.
pub(super) type Pass<'a> = &'a (dyn Fn(&mut [ContactBatch], &[BatchIndices], &[Cell<Quad>]) + Sync);

#[derive(Clone, Copy)]
struct SharedRows<'a>(&'a [Cell<Quad>]);

// SAFETY: only `solve_in_order` shares it, and its caller vouches that no two threads race on a row.
unsafe impl Sync for SharedRows<'_> {}

impl<'a> SharedRows<'a> {
    fn get(&self) -> &'a [Cell<Quad>] {
        self.0
    }
}

/// Gives `pass` each run of batches in turn. The parts of a phase that is split run at the same time.
///
/// # Safety
/// `pass` must read only the velocities that its indices read, and write only those that they write. Within a phase
/// that `workers` split, no part's indices may write a row that another's read or write: see [`assert_disjoint`].
pub(super) unsafe fn solve_in_order(
    phases: &[Phase],
    batches: &mut [ContactBatch],
    indices: &[BatchIndices],
    velocities: &mut [Quad],
    workers: Workers,
    pass: Pass,
) {
    let rows = SharedRows(Cell::from_mut(velocities).as_slice_of_cells());
    // Everything between two phases that are split is one run.
    let mut done = 0;
    for phase in phases.iter().filter(|phase| phase.is_split(workers)) {
        let (Range { start, end }, part_len) = (phase.range(), phase.part_len(workers));
        pass(&mut batches[done..start], &indices[done..start], rows.get());
        let parts = batches[start..end].chunks_mut(part_len).zip(indices[start..end].chunks(part_len));
        workers.each(parts, |(batches, indices)| pass(batches, indices, rows.get()));
        done = end;
    }
    pass(&mut batches[done..indices.len()], &indices[done..], rows.get());
}

/// Panics unless the indices keep what [`solve_in_order`] asks of them. `writers` is working memory.
pub(super) fn assert_disjoint(
    phases: &[Phase],
    indices: &[BatchIndices],
    row_count: usize,
    workers: Workers,
    writers: &mut ScratchList<u8>,
) {
    const NOBODY: u8 = u8::MAX;
    for phase in phases.iter().filter(|phase| phase.is_split(workers)) {
        writers.reset(row_count, NOBODY);
        let parts = indices[phase.range()].chunks(phase.part_len(workers));
        for (part, batches) in (0..).zip(parts.clone()) {
            for indices in batches {
                indices.write.as_flattened().iter().for_each(|row| writers[row.get()] = part);
            }
        }
        for (part, batches) in (0..).zip(parts) {
            for indices in batches {
                for row in indices.write.as_flattened().iter().chain(indices.read.as_flattened()) {
                    assert!([NOBODY, part].contains(&writers[row.get()]), "two threads would race on {row:?}");
                }
            }
        }
    }
}
