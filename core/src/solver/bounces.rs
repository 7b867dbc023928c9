//! Restitution, as instant impacts at the start of each substep (after Smith and others, "Reflections on Simultaneous
//! Impact", 2012).
//!
//! A contact *strikes* if it closes faster than the bounce threshold, and so soon that this substep's passes would
//! brake it: within two substeps, since the relaxing pass looks one ahead. All that strike are
//! stopped together, which takes the impulses P, and are then given e · P more. Stopping is a projection of the
//! velocities, so with e = 1 this is a reflection: it keeps both the energy and any symmetry. What then strikes in
//! turn is the next round, which is how a blow runs down a row of balls.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::SolverBodies;
use super::contact_kernel::ContactBatch;
use super::scalar_row::{BodyPair, ScalarRow, lanes_above_zero};
use super::schedule::BatchIndices;
use crate::error::Error;
use crate::math::lanes::Quad;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{clamp, each_side, inverse_or_zero, max, min};
use crate::state::Capacities;
use crate::store::{ScratchList, scratch};
use crate::types::Timing;

/// In a substep. What is left of a longer chain of impacts is inelastic.
const MAX_ROUNDS: usize = 32;
/// Over the contacts that strike together. One alone needs a single pass, and two close together on one body many.
const MAX_PASSES: usize = 256;
/// Friction's impulses are not given back, so the solver's own passes can finish them.
const MAX_FRICTION_PASSES: usize = 32;
/// A change of speed that is not worth making (m/s).
const NEGLIGIBLE: f32 = 1e-5;
/// Whatever the threshold, the solver's own noise must not bounce (m/s).
const LEAST_THRESHOLD: f32 = 0.01;

/// A contact that has restitution.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Elastic {
    batch: u32,
    lane: u32,
    bodies: BodyPair,
    points: [ScalarRow; 2],
    friction_row: ScalarRow,
    /// What [`SolverBodies::flight_lead`] adds to each point's speed (m/s).
    leads: Vec2,
    /// The speed with which each point has left in this substep; zero for no bounce.
    leaving_speeds: Vec2,
    /// The velocities that its bodies would have after the next pass, if that did nothing to them.
    free_velocities: [Vec3; 2],
}

/// A contact in one round.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Strike {
    /// Its place among the elastic contacts.
    contact: u32,
    /// One for each point that takes part, else zero.
    taking_part: Vec2,
    restitution: f32,
    /// The impulses so far, and those that stopped it without friction (N·s).
    impulses: Vec2,
    friction_impulse: f32,
    stopping_impulses: Vec2,
    /// Of each point, before the round (m/s).
    speeds: Vec2,
}

scratch! {
    struct Bouncer {
        elastic: ScratchList<Elastic>,
        strikes: ScratchList<Strike>,
        /// The contacts that have bounced in this substep, in the order in which they first did.
        bounced: ScratchList<u32>,
        /// By solver row, the least restitution of the strikes that it is joined to.
        least_restitutions: ScratchList<f32>,
    }
}

impl Bouncer {
    pub(super) fn new(sizes: Capacities, touching: u32) -> Result<Self, Error> {
        Ok(Self {
            elastic: ScratchList::new(touching)?,
            strikes: ScratchList::new(touching)?,
            bounced: ScratchList::new(touching)?,
            least_restitutions: ScratchList::new(SolverBodies::row_capacity(sizes))?,
        })
    }

    /// Finds the elastic contacts, in the order of the schedule.
    pub(super) fn prepare(&mut self, batches: &[ContactBatch], all_indices: &[BatchIndices], bodies: &SolverBodies) {
        self.elastic.clear();
        self.bounced.clear();
        for (place, (batch, indices)) in (0..).zip(batches.iter().zip(all_indices)) {
            for lane in lanes_above_zero(batch.restitution()) {
                let ([first, second, friction_row], pair) = (batch.scalar_rows(lane), BodyPair::of(indices, lane));
                let lead = pair.rows().map(|row| bodies.flight_lead(row));
                self.elastic.push(Elastic {
                    batch: place,
                    lane: lane as u32,
                    bodies: pair,
                    points: [first, second],
                    friction_row,
                    leads: Vec2::new(first.rate(lead), second.rate(lead)),
                    ..Elastic::zeroed()
                });
            }
        }
    }

    /// Makes the impacts of a substep, before its velocities are integrated.
    pub(super) fn bounce(
        &mut self,
        batches: &mut [ContactBatch],
        bodies: &mut SolverBodies,
        timing: Timing,
        threshold: f32,
    ) {
        for contact in self.bounced.drain(..) {
            self.elastic[contact as usize].leaving_speeds = Vec2::ZERO;
        }
        for _ in 0..MAX_ROUNDS {
            self.strikes.clear();
            for (place, contact) in (0..).zip(self.elastic.iter()) {
                let batch = &batches[contact.batch as usize];
                self.strikes.extend(contact.strike(place, batch, &bodies.velocities, timing.h, threshold));
            }
            if self.strikes.is_empty() {
                break;
            }
            self.share_least_restitution(bodies.row_count());
            self.stop(None, &mut bodies.velocities);
            self.strikes.iter_mut().for_each(|strike| strike.stopping_impulses = strike.impulses);
            self.stop(Some(batches), &mut bodies.velocities);
            self.rebound(batches, &mut bodies.velocities);
        }
        // A later round may have slowed it again.
        for &contact in self.bounced.iter() {
            let contact = &mut self.elastic[contact as usize];
            let (pair, rows) = (contact.bodies.load(&bodies.velocities), contact.bodies.rows());
            contact.free_velocities = each_side!(side => pair[side] + 2.0 * bodies.flight_lead(rows[side]));
            let speeds = contact.speeds(pair);
            contact.leaving_speeds = Vec2::select(speeds.cmplt(contact.leaving_speeds), speeds, contact.leaving_speeds);
        }
    }

    /// Where opposed contacts strike together, their impulses nearly cancel. Giving back unequal shares of those
    /// would make energy, so all that are joined through their bodies take the least.
    fn share_least_restitution(&mut self, row_count: usize) {
        let least = self.least_restitutions.reach(row_count);
        let rows_of = |strike: &Strike| self.elastic[strike.contact as usize].bodies.movable_rows();
        self.strikes.iter().flat_map(rows_of).for_each(|row| least[row] = f32::MAX);
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for strike in self.strikes.iter_mut() {
                strike.restitution = rows_of(strike).map(|row| least[row]).fold(strike.restitution, min);
                for row in rows_of(strike) {
                    is_settled &= least[row] == strike.restitution;
                    least[row] = strike.restitution;
                }
            }
        }
    }

    /// Stops the strikes, with friction if their batches are given. A contact that needs no change makes none, so
    /// one island's result does not depend on how many passes another needs.
    fn stop(&mut self, friction_from: Option<&[ContactBatch]>, velocities: &mut [Quad]) {
        for _ in 0..if friction_from.is_some() { MAX_FRICTION_PASSES } else { MAX_PASSES } {
            let mut any_changed = false;
            for strike in self.strikes.iter_mut() {
                let contact = &self.elastic[strike.contact as usize];
                let mut pair = contact.bodies.load(velocities);
                if let Some(batches) = friction_from {
                    any_changed |= contact.rub(strike, &batches[contact.batch as usize], &mut pair);
                }
                any_changed |= contact.part(strike.taking_part, -contact.leads, &mut strike.impulses, &mut pair);
                contact.bodies.store(velocities, pair);
            }
            if !any_changed {
                break;
            }
        }
    }

    /// The impulses that are given back are those without friction, which is what rules out a gain of energy.
    fn rebound(&mut self, batches: &mut [ContactBatch], velocities: &mut [Quad]) {
        for strike in self.strikes.iter() {
            let contact = &mut self.elastic[strike.contact as usize];
            let (mut pair, impulses) = (contact.bodies.load(velocities), strike.restitution * strike.stopping_impulses);
            (0..2).for_each(|point| contact.points[point].apply(impulses[point], &mut pair));
            contact.bodies.store(velocities, pair);
            batches[contact.batch as usize]
                .count_impulse(contact.lane as usize, (strike.impulses + impulses).element_sum());

            let leaving_speeds =
                Vec2::select(impulses.cmpgt(Vec2::ZERO), -strike.restitution * strike.speeds, Vec2::ZERO);
            if leaving_speeds.cmpgt(Vec2::ZERO).any() {
                if contact.leaving_speeds == Vec2::ZERO {
                    self.bounced.push(strike.contact);
                }
                contact.leaving_speeds = leaving_speeds;
            }
        }
    }

    /// An impact takes both bodies to be free. If a joint or a support has since stopped one, this has the other
    /// leave at its speed after all. It follows each pass, and spends no more energy than that destroyed.
    pub(super) fn keep_leaving(&mut self, batches: &mut [ContactBatch], velocities: &mut [Quad]) {
        for &contact in self.bounced.iter() {
            let contact = &mut self.elastic[contact as usize];
            let (before, batch) = (contact.bodies.load(velocities), &mut batches[contact.batch as usize]);
            let taking_part = Vec2::select(contact.leaving_speeds.cmpgt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO);
            let (mut after, mut impulses) = (before, Vec2::ZERO);
            if contact.part(taking_part, contact.leaving_speeds + 2.0 * contact.leads, &mut impulses, &mut after) {
                // The work is convex in the share, so a share of the impulses costs at most that share of it.
                let work = 0.5 * impulses.dot(contact.speeds(before) + contact.speeds(after));
                let lost = contact.energy_lost(batch, before);
                let share = if work > lost { lost / work } else { 1.0 };
                after = each_side!(side => before[side] + share * (after[side] - before[side]));
                contact.bodies.store(velocities, after);
                batch.count_impulse(contact.lane as usize, share * impulses.element_sum());
            }
            contact.free_velocities = after;
        }
    }
}

impl Elastic {
    #[inline]
    fn speeds(&self, pair: [Vec3; 2]) -> Vec2 {
        Vec2::new(self.points[0].rate(pair), self.points[1].rate(pair))
    }

    /// The least that a pass has destroyed in bringing its bodies to `pair` (J). By Carnot's theorem, an inelastic
    /// impact destroys the kinetic energy of the changes in velocity that it makes.
    fn energy_lost(&self, batch: &ContactBatch, pair: [Vec3; 2]) -> f32 {
        let inverse_masses = batch.inverse_masses(self.lane as usize);
        let [a, b] = each_side!(side => {
            let change = pair[side] - self.free_velocities[side];
            (change * change).dot(inverse_masses[side].map(inverse_or_zero))
        });
        0.5 * (a + b)
    }

    #[inline]
    fn strike(&self, place: u32, batch: &ContactBatch, velocities: &[Quad], h: f32, threshold: f32) -> Option<Strike> {
        let (speeds, separations) = (self.speeds(self.bodies.load(velocities)), batch.separations(self.lane as usize));
        let strikes = |&point: &usize| {
            let gain = 2.0 * self.leads[point];
            // A body at rest gains that much in each substep, and must not hop.
            let threshold = max(threshold, max(2.0 * gain.abs(), LEAST_THRESHOLD));
            self.points[point].mass > 0.0
                && speeds[point] < -threshold
                && separations[point] + 2.0 * (speeds[point] + gain) * h <= 0.0
        };
        let nearest = (0..2).filter(strikes).map(|point| separations[point]).reduce(max)?;
        // The other point takes part if it is about as near, so that a landing that looks flat is flat.
        let takes_part =
            |point: usize| self.points[point].mass > 0.0 && separations[point] <= max(nearest, 0.0) + LINEAR_SLOP;
        Some(Strike {
            contact: place,
            taking_part: Vec2::new(takes_part(0).into(), takes_part(1).into()),
            restitution: batch.restitution()[self.lane as usize],
            speeds,
            ..Strike::zeroed()
        })
    }

    /// Has the points that take part separate at `speeds` or more, by changing the running totals `impulses`.
    /// Returns whether it did anything.
    ///
    /// The totals x ≥ 0 minimise x · (K x / 2 + b), where K couples the points and b is their excess speed with no
    /// impulse. Either both are positive and K x = -b, or the better of the two points acts alone.
    fn part(&self, taking_part: Vec2, speeds: Vec2, impulses: &mut Vec2, pair: &mut [Vec3; 2]) -> bool {
        let columns =
            [self.speeds(self.points[0].response).as_dvec2(), self.speeds(self.points[1].response).as_dvec2()];
        let ([k00, k01], k11) = (columns[0].to_array(), columns[1].y);
        let excess = (self.speeds(*pair) - speeds).as_dvec2();
        let b = excess - f64::from(impulses.x) * columns[0] - f64::from(impulses.y) * columns[1];
        let determinant = k00 * k11 - k01 * k01;
        let both =
            Vec2::new(((k01 * b.y - k11 * b.x) / determinant) as f32, ((k01 * b.x - k00 * b.y) / determinant) as f32);
        let alone = |point: usize| taking_part[point] * max(-b[point] as f32 * self.points[point].mass, 0.0);
        let wanted = if taking_part == Vec2::ONE && determinant > 1e-6 * k00 * k11 && both.cmpge(Vec2::ZERO).all() {
            both
        } else if f64::from(alone(0)) * b.x <= f64::from(alone(1)) * b.y {
            Vec2::new(alone(0), 0.0)
        } else {
            Vec2::new(0.0, alone(1))
        };
        let changes = wanted - *impulses;
        let effect = f64::from(changes.x) * columns[0] + f64::from(changes.y) * columns[1];
        let matters = (effect.as_vec2() * taking_part).abs().cmpgt(Vec2::splat(NEGLIGIBLE)).any();
        if matters {
            (0..2).for_each(|point| self.points[point].apply(changes[point], pair));
            *impulses = wanted;
        }
        matters
    }

    /// Coulomb friction, against the impulses that stop the strike. Returns whether it did anything.
    fn rub(&self, strike: &mut Strike, batch: &ContactBatch, pair: &mut [Vec3; 2]) -> bool {
        let (row, (friction, tangent_speed)) = (&self.friction_row, batch.surface(self.lane as usize));
        let limit = friction * strike.impulses.element_sum();
        let total = clamp(strike.friction_impulse - row.mass * (row.rate(*pair) - tangent_speed), -limit, limit);
        let matters = (total - strike.friction_impulse).abs() > NEGLIGIBLE * row.mass;
        if matters {
            row.apply(total - strike.friction_impulse, pair);
            strike.friction_impulse = total;
        }
        matters
    }
}
