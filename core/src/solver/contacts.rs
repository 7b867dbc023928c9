//! Carries touching contacts from their tables into batches, through the passes, and back.

use bytemuck::{Zeroable, cast, cast_slice};

use super::SolverBodies;
use super::bodies::{BodyAccess, BodyIndex};
use super::bounces::Bouncer;
use super::colours::sort_by_colour;
use super::contact_kernel::{ContactBatch, ContactSoftness, GatheredContacts};
use super::phases::{Pass, Phase, assert_disjoint, solve_in_order};
use super::rolling::Rollers;
use super::schedule::{BatchIndices, Packer, SPARE_BATCHES, Schedule};
use crate::error::Error;
use crate::math::lanes::{LANES, Quad};
use crate::math::tuning::{CONTACT_DAMPING_RATIO, CONTACT_HERTZ};
use crate::math::{Kernels, Softness, each_side, with_lanes};
use crate::state::{Capacities, Colour, State};
use crate::store::{ScratchList, scratch};
use crate::threads::{Thresholds, Workers};
use crate::types::{ContactSlot, Timing};

/// Whether each step asserts that its threads share no row that one of them writes.
const CHECKS_RACES: bool = cfg!(any(debug_assertions, feature = "testing"));

scratch! {
    struct ContactSolver {
        by_colour: ScratchList<ContactSlot>,
        pub(super) schedule: Schedule,
        phases: ScratchList<Phase>,
        /// One for each batch of the schedule, and perhaps more from earlier steps.
        batches: ScratchList<ContactBatch>,
        bouncer: Bouncer,
        rollers: Rollers,
        /// Only for [`CHECKS_RACES`].
        writers: ScratchList<u8>,
    }
}

impl ContactSolver {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        // Shapes that do not overlap touch as a planar graph, which has under three edges to a vertex.
        let touching = sizes.contacts.min(4 * sizes.shapes);
        let batches = touching / LANES as u32 + sizes.shapes.min(SPARE_BATCHES);
        Ok(Self {
            by_colour: ScratchList::new(sizes.contacts)?,
            schedule: Schedule::new(batches, SolverBodies::row_capacity(sizes))?,
            phases: ScratchList::new(2 * Colour::COUNT as u32 + 1)?,
            batches: ScratchList::new(batches)?,
            bouncer: Bouncer::new(sizes, touching)?,
            rollers: Rollers::new(touching)?,
            writers: ScratchList::new(if CHECKS_RACES { SolverBodies::velocity_capacity(sizes) } else { 0 })?,
        })
    }

    /// Puts the contacts in the order in which they are solved.
    pub(super) fn order(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        (pressing, colours): (&[ContactSlot], &[Colour]),
        thresholds: &Thresholds,
    ) {
        let by_colour = self.by_colour.reach(pressing.len());
        let ends = sort_by_colour(pressing, colours, by_colour);
        let overflow = ends[usize::from(Colour::OVERFLOW.0)];
        state.contacts.sort_by_pair(&mut by_colour[..overflow]);

        self.phases.clear();
        let mut packer = self.schedule.packer(bodies.row_count());
        // The contacts before this have their batches.
        let mut packed = 0;
        for colour in usize::from(Colour::OVERFLOW.0) + 1..Colour::COUNT {
            let (start, len) = (ends[colour - 1], ends[colour] - ends[colour - 1]);
            if len >= thresholds.thick_colour {
                self.phases.push(pack_mixed(state, bodies, &mut packer, &by_colour[packed..start]));
                // What does not fill a batch is packed with the next colours.
                packed = start + len - len % thresholds.batch_len;
                let batches = packer.reserve(cast_slice(&by_colour[start..packed]), thresholds.batch_len);
                self.phases.push(Phase::new(batches, true));
            }
        }
        self.phases.push(pack_mixed(state, bodies, &mut packer, &by_colour[packed..]));
    }

    pub(super) fn prepare(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        timing: Timing,
        kernels: Kernels,
        workers: Workers,
    ) {
        let all_indices = &mut self.schedule.batches[..];
        let batches = self.batches.reach(all_indices.len());
        for phase in self.phases.iter().filter(|phase| !phase.range().is_empty()) {
            let part_len = phase.part_len(workers);
            let parts =
                batches[phase.range()].chunks_mut(part_len).zip(all_indices[phase.range()].chunks_mut(part_len));
            workers.each(parts.enumerate(), |(part, (batches, all_indices))| {
                let mut rows = GatheredContacts::zeroed();
                for (batch, indices) in batches.iter_mut().zip(all_indices) {
                    if phase.is_one_colour.get() {
                        fill_reserved(state, bodies, indices, bodies.spare_row(part), &mut rows);
                    } else {
                        gather_placed(state, bodies, indices, &mut rows);
                    }
                    (indices.filled()..LANES).for_each(|lane| rows.clear(lane));
                    with_lanes!(kernels, simd => batch.prepare(simd, &rows, timing));
                }
            });
        }
        self.bouncer.prepare(batches, all_indices, bodies);
        self.rollers.prepare(&state.contacts, batches, all_indices, timing);
        if CHECKS_RACES {
            assert_disjoint(&self.phases, all_indices, bodies.velocities.len(), workers, &mut self.writers);
        }
    }

    /// `workers` must be those that the batches were prepared for.
    #[allow(unsafe_code, reason = "the colouring is what lets threads share the velocities")]
    fn run(&mut self, velocities: &mut [Quad], workers: Workers, pass: Pass) {
        // SAFETY: the three passes below reach the velocities only through their indices. Only a phase of one colour
        // is split, and no two contacts of a colour share a dynamic body: `colours::assign` keeps that so, and
        // loading a snapshot checks it. What would go to any other body goes to a spare row of the part's own.
        unsafe { solve_in_order(&self.phases, &mut self.batches, &self.schedule.batches, velocities, workers, pass) }
    }

    /// Slower impacts than `threshold` (m/s) do not bounce.
    pub(super) fn bounce(&mut self, bodies: &mut SolverBodies, timing: Timing, threshold: f32) {
        self.bouncer.bounce(&mut self.batches, bodies, timing, threshold);
    }

    pub(super) fn warm_start(&mut self, bodies: &mut SolverBodies, kernels: Kernels, workers: Workers) {
        self.run(&mut bodies.velocities, workers, &|batches, all_indices, velocities| {
            with_lanes!(kernels, simd => for (batch, indices) in batches.iter().zip(all_indices) {
                batch.warm_start(simd, indices, velocities);
            })
        });
        self.rollers.warm_start(&mut bodies.velocities);
    }

    pub(super) fn push(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels, workers: Workers) {
        let softness = softness(timing);
        self.run(&mut bodies.velocities, workers, &|batches, all_indices, velocities| {
            with_lanes!(kernels, simd => for (batch, indices) in batches.iter_mut().zip(all_indices) {
                batch.solve::<_, true>(simd, indices, velocities, softness, timing.inverse_h);
            })
        });
        self.rollers.solve(&self.batches, &mut bodies.velocities);
        self.bouncer.keep_leaving(&mut self.batches, &mut bodies.velocities);
    }

    pub(super) fn relax(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels, workers: Workers) {
        let (travel, rigid) = (&bodies.travel[..], ContactSoftness { normal: Softness::RIGID, stiff: Softness::RIGID });
        self.run(&mut bodies.velocities, workers, &|batches, all_indices, velocities| {
            with_lanes!(kernels, simd => for (batch, indices) in batches.iter_mut().zip(all_indices) {
                batch.measure(simd, indices, travel);
                batch.solve::<_, false>(simd, indices, velocities, rigid, timing.inverse_h);
            })
        });
        self.rollers.solve(&self.batches, &mut bodies.velocities);
        self.bouncer.keep_leaving(&mut self.batches, &mut bodies.velocities);
    }

    /// Stores the impulses.
    pub(super) fn finish(&self, state: &mut State, kernels: Kernels) {
        self.rollers.finish(&mut state.contacts);
        with_lanes!(kernels, simd => {
            for (batch, indices) in self.batches.iter().zip(self.schedule.batches.iter()) {
                for (&contact, impulse) in indices.owners[..indices.filled()].iter().zip(batch.impulses(simd)) {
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

/// The side that carries the manifold's plane comes first.
#[inline(always)]
fn sides_of(state: &State, bodies: &SolverBodies, contact: ContactSlot) -> [BodyAccess; 2] {
    let (link, plane) = (&state.contacts.links[contact], usize::from(state.contacts.rows[contact].plane_on_b.get()));
    each_side!(side => bodies.access(&state.bodies, link.bodies[side ^ plane], link.dynamic[side ^ plane].get()))
}

/// Places contacts of any colours, each in the earliest batch that it may join.
fn pack_mixed(state: &State, bodies: &SolverBodies, packer: &mut Packer, contacts: &[ContactSlot]) -> Phase {
    let start = packer.len();
    for &contact in contacts {
        let sides = sides_of(state, bodies, contact);
        if sides[0].is_movable() || sides[1].is_movable() {
            packer.place(0, contact.0, sides);
        }
    }
    Phase::new(start..packer.len(), false)
}

/// Gathers the contacts that [`pack_mixed`] has placed in a batch.
#[inline(always)]
fn gather_placed(state: &State, bodies: &SolverBodies, indices: &BatchIndices, rows: &mut GatheredContacts) {
    for lane in 0..indices.filled() {
        let reads = [indices.read[0][lane], indices.read[1][lane]];
        gather_row(state, bodies, ContactSlot(indices.owners[lane]), reads, rows, lane);
    }
}

/// Places and gathers the contacts that have reserved a batch. Writes that would go nowhere go to `spare`.
#[inline(always)]
fn fill_reserved(
    state: &State,
    bodies: &SolverBodies,
    batch: &mut BatchIndices,
    spare: BodyIndex,
    rows: &mut GatheredContacts,
) {
    let contacts = std::mem::take(&mut batch.owners);
    batch.write = [[spare; LANES]; 2];
    for contact in contacts {
        let sides = sides_of(state, bodies, ContactSlot(contact));
        if sides[0].is_movable() || sides[1].is_movable() {
            let or_spare =
                |side: BodyAccess| BodyAccess { write: if side.is_movable() { side.write } else { spare }, ..side };
            gather_row(
                state,
                bodies,
                ContactSlot(contact),
                [sides[0].read, sides[1].read],
                rows,
                batch.filled() % LANES,
            );
            batch.add(contact, [or_spare(sides[0]), or_spare(sides[1])]);
        }
    }
}

#[inline(always)]
fn gather_row(
    state: &State,
    bodies: &SolverBodies,
    contact: ContactSlot,
    reads: [BodyIndex; 2],
    rows: &mut GatheredContacts,
    lane: usize,
) {
    let (row, link) = (&state.contacts.rows[contact], &state.contacts.links[contact]);
    let plane = usize::from(row.plane_on_b.get());
    let motions = each_side!(side => &state.bodies.motion[link.bodies[side ^ plane]]);
    for side in 0..2 {
        let (rotation, center) = (motions[side].rotation, bodies.center_offsets[reads[side].get()]);
        rows.frames[side][lane] = [rotation.cos, rotation.sin, center.x, center.y];
        rows.inverse_masses[side][lane] = bodies.inverse_masses[reads[side].get()];
    }
    let offset = (motions[1].position - motions[0].position).as_vec2();
    rows.offsets[lane] = [offset.x, offset.y, row.point_count.into(), 0.0];
    [rows.planes[lane], rows.points[lane]] = cast::<_, [Quad; 2]>(state.contacts.manifolds[contact]);
    rows.materials[lane] = link.material;
    rows.impulses[lane] = cast(state.contacts.impulses[contact]);
}
