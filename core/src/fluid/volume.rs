//! Keeps a fluid's volume. One push a step, as in [`pressure`](super::pressure), is too soft to bear a metre of water.
//!
//! Each particle in a crowd gets a further pressure p ≥ 0, which parts it from a neighbour at the speed p · q, so that
//! its density after the step is no more than at rest (Macklin and Müller, "Position Based Fluids", 2013). The pressures
//! are found by Jacobi passes with Nesterov's momentum, which makes the stiffness grow with the square of their number.

use bytemuck::{Pod, Zeroable};

use super::coupling::Coupling;
use super::neighbours::{Crowding, Grid};
use super::pressure::REST_DENSITY;
use crate::error::Error;
use crate::math::{max, min};
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::types::ParticleFlags;

const PASSES: u16 = 8;
/// By then the pressures are nearly known, and the passes that are left make up for what damping takes.
const DAMPED_PASS: u16 = 5;
/// For each unit of a pair's pressures over the cap. Both were tuned on tanks of 0.5 to 2 m, as was the pass.
const DAMPING: f32 = 3.0;
const SHEAR_DAMPING_SHARE: f32 = 0.3;
/// The share of its own correction that a particle takes in a pass. Its neighbours take theirs at the same time.
const RELAXATION: f32 = 0.45;
/// The pressure setting from which it takes that in full.
const FULL_PRESSURE: f32 = 0.2;
/// Fewer neighbours enclose no volume.
const CROWD: f32 = 3.0;
/// Particles that were made on top of each other work off this much density in a step, and do not burst.
const MAX_EXCESS: f32 = REST_DENSITY;

/// A particle's pressure while it is being found (m/s).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pressure {
    /// The pressure that a pass adds for each m/s of excess. Zero outside a crowd.
    gain: f32,
    /// The density above that at rest, as a sum of speeds.
    excess: f32,
    /// The last pass's estimate, and what the velocities hold, which leads that.
    estimate: f32,
    applied: f32,
}

scratch! {
    struct VolumeKeeper {
        /// All by index into [`Grid::drops`].
        crowding: ScratchList<Crowding>,
        pressures: ScratchList<Pressure>,
        /// First the sums of speeds, and then the changes of pressure that answer them.
        sums: ScratchList<f32>,
    }
}

impl VolumeKeeper {
    pub(super) fn new(Capacities { particles, .. }: Capacities) -> Result<Self, Error> {
        Ok(Self {
            crowding: ScratchList::new(particles)?,
            pressures: ScratchList::new(particles)?,
            sums: ScratchList::new(particles)?,
        })
    }

    pub(super) fn solve(&mut self, state: &mut State, grid: &mut Grid, coupling: &mut Coupling, cap: f32) {
        self.prepare(state, grid, coupling, cap);
        for pass in 0..PASSES {
            self.sums.clear();
            self.sums.extend(self.pressures.iter().map(|pressure| pressure.excess));
            for pair in grid.pairs.iter() {
                let [a, b] = pair.ends.map(|end| end as usize);
                let closing = pair.weight * pair.normal.dot(grid.drops[a].velocity - grid.drops[b].velocity);
                self.sums[a] += closing;
                self.sums[b] += closing;
            }
            coupling.add_closing_speeds(state, grid, &mut self.sums);

            let momentum = if pass + 1 < PASSES { f32::from(pass) / f32::from(pass + 3) } else { 0.0 };
            for (pressure, sum) in self.pressures.iter_mut().zip(self.sums.iter_mut()) {
                let estimate = max(pressure.applied + pressure.gain * *sum, 0.0);
                let leading = estimate + momentum * (estimate - pressure.estimate);
                *sum = leading - pressure.applied;
                (pressure.estimate, pressure.applied) = (estimate, leading);
            }

            for pair in grid.pairs.iter() {
                let [a, b] = pair.ends.map(|end| end as usize);
                let change = (self.sums[a] + self.sums[b]) * pair.weight * pair.normal;
                grid.drops[a].velocity -= change;
                grid.drops[b].velocity += change;
            }
            coupling.apply_pressures(state, grid, &self.sums);
            if pass == DAMPED_PASS {
                self.damp(grid, cap);
            }
        }
    }

    /// A pair's push grows as it closes and turns as it shears, which the passes do not foresee. Under a high pressure
    /// that would make the fluid boil, so the pair's relative motion is damped in proportion.
    fn damp(&self, grid: &mut Grid, cap: f32) {
        for pair in grid.pairs.iter() {
            let [a, b] = pair.ends.map(|end| end as usize);
            let rate = DAMPING * (self.pressures[a].estimate + self.pressures[b].estimate) / cap;
            let relative = grid.drops[a].velocity - grid.drops[b].velocity;
            let closing = pair.normal * pair.normal.dot(relative);
            let change = rate / (1.0 + 2.0 * rate) * (closing + SHEAR_DAMPING_SHARE * (relative - closing));
            grid.drops[a].velocity -= change;
            grid.drops[b].velocity += change;
        }
    }

    fn prepare(&mut self, state: &State, grid: &Grid, coupling: &mut Coupling, cap: f32) {
        self.crowding.reset(grid.drops.len(), Crowding::zeroed());
        for pair in grid.pairs.iter() {
            for (end, away) in [(pair.ends[0], -pair.normal), (pair.ends[1], pair.normal)] {
                let crowding = &mut self.crowding[end as usize];
                crowding.density += pair.weight * pair.weight;
                crowding.neighbours += 1.0;
                crowding.gradient += pair.weight * away;
                crowding.yielding += pair.weight * pair.weight;
            }
        }
        coupling.add_crowding(state, grid, &mut self.crowding);

        let relaxation = RELAXATION * min(state.particles.model[()].pressure / FULL_PRESSURE, 1.0);
        self.pressures.clear();
        for (drop, crowding) in grid.drops.iter().zip(self.crowding.iter()) {
            let is_held = crowding.neighbours >= CROWD && !drop.flags().contains(ParticleFlags::POWDER);
            // In a sparse crowd, the neighbours' own crowds answer more than this particle's would suggest.
            let response = max(crowding.gradient.length_squared() + crowding.yielding, REST_DENSITY);
            self.pressures.push(Pressure {
                gain: if is_held { relaxation / response } else { 0.0 },
                excess: 0.5 * cap * min(crowding.density - REST_DENSITY, MAX_EXCESS),
                ..Pressure::zeroed()
            });
        }
    }
}
