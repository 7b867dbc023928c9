//! Carries touching contacts from their tables into batches, through the passes, and back.

use bytemuck::{Zeroable, cast};

use super::SolverBodies;
use super::bodies::{BodyIndex, Seat};
use super::colours::sort_by_colour;
use super::contact_kernel::{ContactBatch, ContactRows, ContactSoftness};
use super::phases::{Phase, solve_in_order};
use super::schedule::{Packer, SPARE_BATCHES, Schedule, Seats};
use crate::error::Error;
use crate::math::lanes::{LANES, Quad};
use crate::math::tuning::{CONTACT_DAMPING_RATIO, CONTACT_HERTZ};
use crate::math::{Kernels, Softness, each_side, with_lanes};
use crate::state::{Capacities, Colour, State};
use crate::store::{ScratchList, scratch};
use crate::threads::Workers;
use crate::types::{ContactSlot, StepReport, Timing};

/// A colour with this many contacts fills batches of its own. Thinner ones are packed together.
const THICK_COLOUR: usize = 4 * LANES;

scratch! {
    struct ContactSolver {
        by_colour: ScratchList<ContactSlot>,
        pub(super) schedule: Schedule,
        phases: ScratchList<Phase>,
        /// One for each batch of the schedule, and perhaps more from earlier steps.
        batches: ScratchList<ContactBatch>,
    }
}

/// Runs `$work` on each batch, in the order of the schedule.
macro_rules! each_batch {
    ($solver:ident, $bodies:ident, $kernels:ident, $workers:ident, |$simd:ident, $batch:ident, $seats:ident, $rows:ident| $work:expr) => {{
        let (all_seats, batches) = (&$solver.schedule.batches[..], $solver.batches.as_mut_slice());
        let batches = &mut batches[..all_seats.len()];
        solve_in_order(&$solver.phases, batches, &mut $bodies.velocities, $workers, |first, batches, $rows| {
            with_lanes!($kernels, $simd => {
                for ($batch, $seats) in batches.iter_mut().zip(&all_seats[first..]) {
                    $work;
                }
            })
        })
    }};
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
        })
    }

    /// Puts the contacts in the order in which they are solved.
    pub(super) fn order(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        (pressing, colours): (&[ContactSlot], &[Colour]),
        report: &mut StepReport,
    ) {
        let by_colour = self.by_colour.reach(pressing.len());
        let ends = sort_by_colour(pressing, colours, by_colour);
        let overflow = ends[usize::from(Colour::OVERFLOW.0)];
        by_colour[..overflow].sort_unstable_by_key(|&contact| state.contacts.rows[contact].shapes);
        (report.constraints, report.overflow_constraints) = (pressing.len() as u32, overflow as u32);

        self.phases.clear();
        let (mut packer, mut packed) = (self.schedule.packer(bodies.row_count()), 0);
        let mut pack = |packer: &mut Packer, until: usize, resume: usize| {
            for &contact in &by_colour[packed..until] {
                let seats = seats_of(state, bodies, contact);
                if seats[0].is_movable() || seats[1].is_movable() {
                    packer.place(0, contact.0, seats);
                }
            }
            packed = resume;
        };
        let mut close_phase = |end: usize, is_one_colour: bool| {
            let start = self.phases.last().map_or(0, |last| last.end);
            self.phases.push(Phase { start, end: end as u32, is_one_colour: is_one_colour.into() });
        };
        for colour in ends[usize::from(Colour::OVERFLOW.0)..].windows(2).map(|pair| pair[0]..pair[1]) {
            report.colours += u32::from(!colour.is_empty());
            if colour.len() >= THICK_COLOUR {
                let (batches, rest) = bytemuck::cast_slice(&by_colour[colour.clone()]).as_chunks();
                pack(&mut packer, colour.start, colour.end - rest.len());
                close_phase(packer.len(), false);
                packer.reserve(batches);
                close_phase(packer.len(), true);
            }
        }
        pack(&mut packer, pressing.len(), pressing.len());
        close_phase(packer.len(), false);
    }

    pub(super) fn prepare(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        timing: Timing,
        kernels: Kernels,
        workers: Workers,
    ) {
        let all_seats = &mut self.schedule.batches[..];
        let batches = self.batches.reach(all_seats.len());
        for phase in self.phases.iter().filter(|phase| phase.start < phase.end) {
            let part_len = phase.part_len(workers);
            let parts = batches[phase.range()].chunks_mut(part_len).zip(all_seats[phase.range()].chunks_mut(part_len));
            workers.each(parts.enumerate(), |(part, (batches, all_seats))| {
                with_lanes!(kernels, simd => {
                                    let mut rows = ContactRows::zeroed();
                                    for (batch, seats) in batches.iter_mut().zip(all_seats) {
                                        if phase.is_one_colour == 1 {
                                            take_seats(state, bodies, seats, bodies.spare_row(part), &mut rows);
                                        } else {
                                            for lane in 0..seats.filled() {
                let (contact, reads) = (ContactSlot(seats.owners[lane]), [seats.read[0][lane], seats.read[1][lane]]);
                gather_row(state, bodies, contact, reads, &mut rows, lane);
                }
                                        }
                                        (seats.filled()..LANES).for_each(|lane| rows.clear(lane));
                                        batch.prepare(simd, &rows, seats, &bodies.velocities, timing);
                                    }
                                })
            });
        }
    }

    pub(super) fn warm_start(&mut self, bodies: &mut SolverBodies, kernels: Kernels, workers: Workers) {
        each_batch!(self, bodies, kernels, workers, |simd, batch, seats, rows| batch.warm_start(simd, seats, rows));
    }

    pub(super) fn push(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels, workers: Workers) {
        let softness = softness(timing);
        each_batch!(self, bodies, kernels, workers, |simd, batch, seats, rows| {
            batch.solve::<_, true>(simd, seats, rows, softness, timing.inverse_h)
        });
    }

    pub(super) fn relax(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels, workers: Workers) {
        let (travel, rigid) = (&bodies.travel[..], ContactSoftness { normal: Softness::RIGID, stiff: Softness::RIGID });
        each_batch!(self, bodies, kernels, workers, |simd, batch, seats, rows| {
            batch.measure(simd, seats, travel);
            batch.solve::<_, false>(simd, seats, rows, rigid, timing.inverse_h)
        });
    }

    /// Bounces, and stores the impulses.
    pub(super) fn finish(&mut self, state: &mut State, bodies: &mut SolverBodies, kernels: Kernels) {
        let velocities = bodies.velocity_cells();
        with_lanes!(kernels, simd => {
            for (batch, seats) in self.batches.iter_mut().zip(self.schedule.batches.iter()) {
                batch.bounce(simd, seats, velocities);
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

/// The side that carries the manifold's plane comes first.
#[inline(always)]
fn seats_of(state: &State, bodies: &SolverBodies, contact: ContactSlot) -> [Seat; 2] {
    let (link, plane) = (&state.contacts.links[contact], usize::from(state.contacts.rows[contact].plane_on_b.get()));
    each_side!(side => bodies.seat(&state.bodies, link.bodies[side ^ plane], link.dynamic[side ^ plane].get()))
}

/// Seats and gathers the contacts that have reserved a batch. Writes that would go nowhere go to `spare`.
#[inline(always)]
fn take_seats(state: &State, bodies: &SolverBodies, batch: &mut Seats, spare: BodyIndex, rows: &mut ContactRows) {
    let contacts = std::mem::take(&mut batch.owners);
    batch.write = [[spare; LANES]; 2];
    for contact in contacts {
        let seats = seats_of(state, bodies, ContactSlot(contact));
        if seats[0].is_movable() || seats[1].is_movable() {
            let or_spare = |seat: Seat| Seat { write: if seat.is_movable() { seat.write } else { spare }, ..seat };
            gather_row(
                state,
                bodies,
                ContactSlot(contact),
                [seats[0].read, seats[1].read],
                rows,
                batch.filled() % LANES,
            );
            batch.add(contact, [or_spare(seats[0]), or_spare(seats[1])]);
        }
    }
}

#[inline(always)]
fn gather_row(
    state: &State,
    bodies: &SolverBodies,
    contact: ContactSlot,
    reads: [BodyIndex; 2],
    rows: &mut ContactRows,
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
