//! Rolling resistance: friction on a contact's relative spin.
//!
//! ```text
//! Ċ = ω_b - ω_a,  with an angular impulse of at most arm · (the normal impulse)
//! ```
//!
//! Few contacts have any, so they are solved one by one after each pass, and the batches pay nothing for it.

use bytemuck::{Pod, Zeroable};

use super::contact_kernel::ContactBatch;
use super::scalar_row::{BodyPair, ScalarRow, lanes_above_zero};
use super::schedule::BatchIndices;
use crate::error::Error;
use crate::math::lanes::Quad;
use crate::math::tuning::MAX_STORED_IMPULSE;
use crate::math::{clamp, saturate};
use crate::state::Contacts;
use crate::store::{ScratchList, scratch};
use crate::types::{ContactSlot, Timing};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Roller {
    contact: ContactSlot,
    batch: u32,
    lane: u32,
    bodies: BodyPair,
    row: ScalarRow,
    impulse: f32,
}

scratch! {
    struct Rollers {
        list: ScratchList<Roller>,
    }
}

/// A batch has the side with the plane first, and the table has the shapes in order.
fn stored_sign(contacts: &Contacts, contact: ContactSlot) -> f32 {
    if contacts.rows[contact].plane_on_b.get() { -1.0 } else { 1.0 }
}

impl Rollers {
    pub(super) fn new(touching: u32) -> Result<Self, Error> {
        Ok(Self { list: ScratchList::new(touching)? })
    }

    pub(super) fn prepare(
        &mut self,
        contacts: &Contacts,
        batches: &[ContactBatch],
        all_indices: &[BatchIndices],
        timing: Timing,
    ) {
        self.list.clear();
        for (place, (batch, indices)) in (0..).zip(batches.iter().zip(all_indices)) {
            for lane in lanes_above_zero(batch.rolling_arms()) {
                let contact = ContactSlot(indices.owners[lane]);
                self.list.push(Roller {
                    contact,
                    batch: place,
                    lane: lane as u32,
                    bodies: BodyPair::of(indices, lane),
                    row: batch.rolling_row(lane),
                    impulse: stored_sign(contacts, contact) * contacts.rolling_impulses[contact] * timing.warm_scale,
                });
            }
        }
    }

    pub(super) fn warm_start(&self, velocities: &mut [Quad]) {
        for roller in self.list.iter() {
            let mut pair = roller.bodies.load(velocities);
            roller.row.apply(roller.impulse, &mut pair);
            roller.bodies.store(velocities, pair);
        }
    }

    pub(super) fn solve(&mut self, batches: &[ContactBatch], velocities: &mut [Quad]) {
        for roller in self.list.iter_mut() {
            let (batch, lane) = (&batches[roller.batch as usize], roller.lane as usize);
            let (mut pair, limit) = (roller.bodies.load(velocities), batch.rolling_arms()[lane] * batch.load(lane));
            let total = clamp(roller.impulse - roller.row.mass * roller.row.rate(pair), -limit, limit);
            roller.row.apply(total - roller.impulse, &mut pair);
            roller.bodies.store(velocities, pair);
            roller.impulse = total;
        }
    }

    pub(super) fn finish(&self, contacts: &mut Contacts) {
        for roller in self.list.iter() {
            let impulse = stored_sign(contacts, roller.contact) * roller.impulse;
            contacts.rolling_impulses[roller.contact] = saturate(impulse, MAX_STORED_IMPULSE);
        }
    }
}
