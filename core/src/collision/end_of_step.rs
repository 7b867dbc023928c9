//! Sensors that test only where things end a step. The narrow phase and the sweeps leave their pairs alone.

use super::manifolds::{collide, refresh};
use super::narrow_phase::{drift, follower_pose};
use super::{pairs, touches};
use crate::error::Error;
use crate::math::{Kernels, sort};
use crate::state::{Capacities, PairRow, State};
use crate::store::{ScratchList, scratch};
use crate::types::{ContactSlot, ShapeSlot};

scratch! {
    struct EndOfStepSensors {
        candidates: ScratchList<ShapeSlot>,
        moved: ScratchList<ShapeSlot>,
        contacts: ScratchList<ContactSlot>,
    }
}

impl EndOfStepSensors {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            candidates: ScratchList::new(sizes.shapes + 64)?,
            moved: ScratchList::new(sizes.shapes + 64)?,
            contacts: ScratchList::new(sizes.contacts)?,
        })
    }

    /// Runs once the poses and the fat boxes are final. Returns how many pairs found no room.
    pub(crate) fn run(&mut self, state: &mut State, dt: f32, kernels: Kernels) -> u32 {
        if state.shapes.end_of_step.members().iter().next().is_none() {
            return 0;
        }
        let dropped = self.pair_up(state, kernels);
        self.collide(state, dt, kernels);
        dropped
    }

    /// Makes, for these sensors alone, the pairs that the next broad phase would.
    fn pair_up(&mut self, state: &mut State, kernels: Kernels) -> u32 {
        let mut dropped = 0u32;
        state.shapes.moved.members().list_into(&mut self.moved);
        for &shape in self.moved.iter() {
            let fat_box = state.shapes.fat_boxes[shape];
            state.shapes.near(&fat_box, kernels, &mut self.candidates);
            self.candidates.retain(|&other| {
                state.shapes.meet_at_end_of_step([shape, other])
                    && fat_box.overlaps(&state.shapes.fat_boxes[other])
                    && pairs::may_pair(state, shape, other)
                    && state.contacts.between([shape.min(other), shape.max(other)]).is_none()
            });
            // The tree's order is derived, so it must not decide who gets which slot.
            sort::numbers(&mut self.candidates);
            for &other in self.candidates.iter() {
                if pairs::create(state, shape, other).is_none() {
                    // A moved shape that is still to come will try this pair again, and count it.
                    dropped = dropped.saturating_add((other < shape || !state.shapes.moved.contains(other)).into());
                }
            }
        }
        dropped
    }

    /// Adds to this step's events.
    fn collide(&mut self, state: &mut State, dt: f32, kernels: Kernels) {
        state.contacts.active.list_into(&mut self.contacts);
        let mut has_news = false;
        for &contact in self.contacts.iter() {
            let (link, before) = (state.contacts.links[contact], state.contacts.rows[contact]);
            if !(link.sensor.get() && state.shapes.meet_at_end_of_step(before.shapes)) {
                continue;
            }
            let pose = follower_pose(state, &link);
            if drift(before.pose, pose, link.reach) < before.slack {
                continue;
            }
            match (before.is_touching(), refresh(state, contact, pose, collide(kernels, state, contact, pose), dt)) {
                (false, true) => touches::begin(state, contact),
                (true, false) => {
                    let pair = touches::pair_of(state, contact);
                    state.events.ends.push(pair);
                }
                _ => continue,
            }
            has_news = true;
        }
        if has_news {
            sort::in_place(state.events.begins.unsorted_from(0), |a, b| a.pair.order().cmp(&b.pair.order()));
            PairRow::sort(state.events.ends.unsorted_from(0));
        }
    }
}
