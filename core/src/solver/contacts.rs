//! Carries touching contacts from their tables into batches, through the passes, and back.

use bytemuck::{Zeroable, cast};

use super::colours::sort_by_colour;
use super::contact_kernel::{ContactBatch, ContactRows, ContactSoftness};
use super::schedule::{Schedule, Seats};
use super::softness::Softness;
use super::{ScratchList, SolverBodies, Timing, scratch};
use crate::error::Error;
use crate::math::lanes::{LANES, Quad};
use crate::math::tuning::{CONTACT_DAMPING_RATIO, CONTACT_HERTZ};
use crate::math::{Kernels, with_lanes};
use crate::state::{Capacities, Colour, State};
use crate::types::{ContactSlot, StepReport};

scratch! {
    struct ContactSolver {
        by_colour: ScratchList<ContactSlot>,
        pub(super) schedule: Schedule,
        /// One for each batch of the schedule, and perhaps more from earlier steps.
        batches: ScratchList<ContactBatch>,
    }
}

impl ContactSolver {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            by_colour: ScratchList::new(sizes.contacts)?,
            schedule: Schedule::new(sizes.contacts, SolverBodies::row_capacity(sizes))?,
            batches: ScratchList::new(Schedule::usual_batches(sizes.contacts))?,
        })
    }

    pub(super) fn prepare(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        pressing: &[ContactSlot],
        timing: Timing,
        kernels: Kernels,
        report: &mut StepReport,
    ) {
        let contacts = &state.contacts;
        let by_colour = self.by_colour.reach(pressing.len());
        let ends = sort_by_colour(pressing, by_colour, |_, contact| contacts.rows[contact].colour);
        by_colour[..ends[usize::from(Colour::OVERFLOW.0)]]
            .sort_unstable_by_key(|&contact| contacts.rows[contact].shapes);

        report.constraints = pressing.len() as u32;
        report.overflow_constraints = ends[usize::from(Colour::OVERFLOW.0)] as u32;
        report.colours =
            ends[usize::from(Colour::OVERFLOW.0)..].windows(2).filter(|pair| pair[0] < pair[1]).count() as u32;

        let mut packer = self.schedule.packer(bodies.row_count());
        for &contact in by_colour.iter() {
            let (link, plane) = (&contacts.links[contact], usize::from(contacts.rows[contact].plane_on_b.get()));
            let seats =
                [plane, 1 - plane].map(|side| bodies.seat(&state.bodies, link.bodies[side], link.dynamic[side].get()));
            if seats[0].is_movable() || seats[1].is_movable() {
                packer.place(0, contact.0, seats);
            }
        }

        let batches = self.batches.reach(self.schedule.batches.len());
        with_lanes!(kernels, simd => {
            for (batch, seats) in batches.iter_mut().zip(self.schedule.batches.iter()) {
                batch.prepare(simd, &gather_rows(state, bodies, seats), seats, &bodies.velocities, timing);
            }
        });
    }

    pub(super) fn warm_start(&mut self, bodies: &mut SolverBodies, kernels: Kernels) {
        let velocities = bodies.velocities.as_mut_slice();
        with_lanes!(kernels, simd => {
            for (batch, seats) in self.batches.iter().zip(self.schedule.batches.iter()) {
                batch.warm_start(simd, seats, velocities);
            }
        });
    }

    pub(super) fn push(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        let (velocities, softness) = (bodies.velocities.as_mut_slice(), softness(timing));
        with_lanes!(kernels, simd => {
            for (batch, seats) in self.batches.iter_mut().zip(self.schedule.batches.iter()) {
                batch.solve::<_, true>(simd, seats, velocities, softness, timing.inverse_h);
            }
        });
    }

    pub(super) fn relax(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        let (velocities, travel) = (bodies.velocities.as_mut_slice(), bodies.travel.as_slice());
        let rigid = ContactSoftness { normal: Softness::RIGID, stiff: Softness::RIGID };
        with_lanes!(kernels, simd => {
            for (batch, seats) in self.batches.iter_mut().zip(self.schedule.batches.iter()) {
                batch.measure(simd, seats, travel);
                batch.solve::<_, false>(simd, seats, velocities, rigid, timing.inverse_h);
            }
        });
    }

    /// Bounces, and stores the impulses.
    pub(super) fn finish(&mut self, state: &mut State, bodies: &mut SolverBodies, kernels: Kernels) {
        with_lanes!(kernels, simd => {
            for (batch, seats) in self.batches.iter_mut().zip(self.schedule.batches.iter()) {
                batch.bounce(simd, seats, &mut bodies.velocities);
                for (&contact, impulse) in seats.owners[..seats.filled()].iter().zip(batch.impulses(simd)) {
                    state.contacts.impulses[ContactSlot(contact)] = cast(impulse);
                }
            }
        });
    }
}

fn softness(Timing { h, .. }: Timing) -> ContactSoftness {
    let hertz = Softness::attainable(CONTACT_HERTZ, h);
    // Against an immovable body there is one mass to hold, not two.
    ContactSoftness {
        normal: Softness::spring(hertz, CONTACT_DAMPING_RATIO, h),
        stiff: Softness::spring(2.0 * hertz, CONTACT_DAMPING_RATIO, h),
    }
}

/// An empty lane reads slot 0 of every table, which is all zeros.
#[inline(always)]
fn gather_rows(state: &State, bodies: &SolverBodies, seats: &Seats) -> ContactRows {
    let mut rows = ContactRows::zeroed();
    for lane in 0..LANES {
        let contact = ContactSlot(seats.owners[lane]);
        let (row, link) = (&state.contacts.rows[contact], &state.contacts.links[contact]);
        let plane = usize::from(row.plane_on_b.get());
        let motions = [&state.bodies.motion[link.bodies[plane]], &state.bodies.motion[link.bodies[1 - plane]]];
        for (side, motion) in motions.iter().enumerate() {
            let index = seats.read[side][lane].get();
            let center = bodies.center_offsets[index];
            rows.frames[side][lane] = [motion.rotation.cos, motion.rotation.sin, center.x, center.y];
            rows.inverse_masses[side][lane] = bodies.inverse_masses[index];
        }
        let offset = (motions[1].position - motions[0].position).as_vec2();
        rows.offsets[lane] = [offset.x, offset.y, row.point_count.into(), 0.0];
        [rows.planes[lane], rows.points[lane]] = cast::<_, [Quad; 2]>(state.contacts.manifolds[contact]);
        rows.materials[lane] = link.material;
        rows.impulses[lane] = cast(state.contacts.impulses[contact]);
    }
    rows
}
