//! Runs the batches of a schedule in order, and those of one colour on several threads.
#![allow(unsafe_code, reason = "threads write to rows of one array; through atomics, a row is four loads and not one")]

use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::math::lanes::Quad;
use crate::threads::Workers;

/// A thread is worth calling on for this many batches.
const LEAST_BATCHES: usize = 24;

/// A run of batches.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Phase {
    pub start: u32,
    pub end: u32,
    /// One if its constraints are all of one colour, and so share no dynamic body. Else zero.
    pub is_one_colour: u32,
}

impl Phase {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The length of each thread's part. Whatever is split by this stays with one thread throughout a step.
    #[inline]
    pub(super) fn part_len(self, workers: Workers) -> usize {
        let len = self.range().len();
        if self.is_one_colour == 1 { workers.part_len(len, LEAST_BATCHES) } else { len.max(1) }
    }
}

#[derive(Clone, Copy)]
struct SharedRows<'a>(&'a [Cell<Quad>]);

// SAFETY: only `solve_in_order` shares it, between the parts of one colour. A part writes to the rows of its own
// dynamic bodies, which no other constraint of that colour has, and to a spare row that is its alone. The other
// rows that it reads are those of bodies that no constraint moves.
unsafe impl Sync for SharedRows<'_> {}

impl<'a> SharedRows<'a> {
    fn get(&self) -> &'a [Cell<Quad>] {
        self.0
    }
}

/// Gives `pass` each run of batches in turn, with the index of its first and the velocities. It must touch only
/// the rows that those batches' seats name.
#[inline]
pub(super) fn solve_in_order<Batch: Send>(
    phases: &[Phase],
    batches: &mut [Batch],
    velocities: &mut [Quad],
    workers: Workers,
    pass: impl Fn(usize, &mut [Batch], &[Cell<Quad>]) + Sync,
) {
    let rows = SharedRows(Cell::from_mut(velocities).as_slice_of_cells());
    // Everything between two phases that are split is one run.
    let mut done = 0;
    for phase in phases.iter().filter(|phase| phase.part_len(workers) < phase.range().len()) {
        let (Range { start, end }, part_len) = (phase.range(), phase.part_len(workers));
        pass(done, &mut batches[done..start], rows.get());
        let parts = batches[start..end].chunks_mut(part_len).enumerate();
        workers.each(parts, |(part, batches)| pass(start + part * part_len, batches, rows.get()));
        done = end;
    }
    pass(done, &mut batches[done..], rows.get());
}
