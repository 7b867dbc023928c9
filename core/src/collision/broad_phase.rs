//! The broad phase: pairs up the shapes whose fat boxes have moved.

use super::pairs;
use crate::error::Error;
use crate::math::{Kernels, sort};
use crate::state::{Capacities, State};
use crate::store::{Key, ScratchList, scratch};
use crate::types::{ContactSlot, ShapeSlot};

scratch! {
    struct BroadPhase {
        moved: ScratchList<ShapeSlot>,
        candidates: ScratchList<ShapeSlot>,
        /// By slot: the moved shape that a candidate is known to be paired with.
        partners: ScratchList<ShapeSlot>,
        parted: ScratchList<ContactSlot>,
    }
}

impl BroadPhase {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        let list = || ScratchList::new(sizes.shapes + 64);
        Ok(Self {
            moved: list()?,
            candidates: list()?,
            partners: list()?,
            parted: ScratchList::new(sizes.shapes + 64)?,
        })
    }

    /// Ends and makes the pairs of every moved shape, in ascending order. Returns how many new
    /// pairs found no room; their shapes stay marked, to be tried again.
    pub(crate) fn update(&mut self, state: &mut State, kernels: Kernels) -> u32 {
        state.shapes.moved.members().list_into(&mut self.moved);
        let partners = self.partners.reach(state.shapes.pool.slot_bound());
        // Two shapes have one contact at most.
        let parted = self.parted.reach(partners.len());
        let mut dropped = 0u32;
        for &shape in self.moved.iter() {
            let fat_box = state.shapes.fat_boxes[shape];
            state.shapes.near(&fat_box, kernels, &mut self.candidates);
            self.candidates.iter().for_each(|other| partners[other.index()] = ShapeSlot::default());
            // Both loops filter without a branch, so that their cache misses overlap.
            let mut count = 0;
            for end in state.contacts.of_shape.of(shape) {
                let other = state.contacts.other_shape(end);
                (partners[other.index()], parted[count]) = (shape, end.slot);
                count += usize::from(!fat_box.overlaps(&state.shapes.fat_boxes[other]));
            }
            parted[..count].iter().for_each(|&contact| pairs::destroy(state, contact));
            (partners[shape.index()], count) = (shape, 0);
            for index in 0..self.candidates.len() {
                let other = self.candidates[index];
                self.candidates[count] = other;
                count += usize::from(partners[other.index()] != shape);
            }
            self.candidates.truncate(count);
            self.candidates.retain(|&other| {
                fat_box.overlaps(&state.shapes.fat_boxes[other]) && pairs::may_pair(state, shape, other)
            });

            // The tree's order is derived, so it must not decide who gets which slot.
            sort::numbers(&mut self.candidates);
            let mut complete = true;
            for &other in self.candidates.iter() {
                if pairs::create(state, shape, other).is_none() {
                    complete = false;
                    // A moved shape that is still to come will try this pair again, and count it.
                    dropped = dropped.saturating_add((other < shape || !state.shapes.moved.contains(other)).into());
                }
            }
            if complete {
                state.shapes.moved.remove(shape);
            }
        }
        dropped
    }
}
