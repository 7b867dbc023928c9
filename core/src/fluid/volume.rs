//! Keeps a fluid's volume. One push a step, as in [`pressure`](super::pressure), is too soft to bear a metre of water.
//!
//! Each particle gets a further pressure p ≥ 0, which parts it from a neighbour at the speed p · q, so that
//! its density after the step is no more than at rest (Macklin and Müller, "Position Based Fluids", 2013). The pressures
//! are found by Jacobi passes with Nesterov's momentum, which makes the stiffness grow with the square of their number.
//!
//! The density is Σ q² over some twenty neighbours, so that it hardly depends on how they are arranged. Over the nearest
//! alone, it would pack calm water into a lattice that bears a load.

use bytemuck::{Pod, Zeroable};

use super::coupling::Coupling;
use super::neighbours::{Crowding, Grid};
use crate::error::Error;
use crate::math::{max, min};
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::types::ParticleFlags;

/// Σ q² on the square lattice of a fill. A hexagonal one of the same density has 2.911.
const REST_DENSITY: f32 = 2.904;
const PASSES: u16 = 4;
/// By then the pressures are nearly known, and the pass that is left makes up for what damping takes.
const DAMPED_PASS: u16 = 2;
/// For each unit of a pair's pressures over the cap. It was tuned on tanks of 0.5 to 4 m, as was the pass.
const DAMPING: f32 = 0.1;
/// The share of its own correction that a particle takes in a pass. Its neighbours take theirs at the same time.
const RELAXATION: f32 = 0.4;
/// The pressure setting from which it takes that in full.
const FULL_PRESSURE: f32 = 0.2;
/// Particles that were made on top of each other work off this much density in a step, and do not burst.
const MAX_EXCESS: f32 = 0.5;

/// A particle's pressure while it is being found (m/s).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pressure {
    /// The pressure that a pass adds for each m/s of excess. Zero for powder.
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
            self.add_closing_speeds(grid);
            coupling.add_closing_speeds(state, grid, &mut self.sums);

            let momentum = if pass + 1 < PASSES { f32::from(pass) / f32::from(pass + 3) } else { 0.0 };
            for (pressure, sum) in self.pressures.iter_mut().zip(self.sums.iter_mut()) {
                let estimate = max(pressure.applied + pressure.gain * *sum, 0.0);
                let leading = estimate + momentum * (estimate - pressure.estimate);
                *sum = leading - pressure.applied;
                (pressure.estimate, pressure.applied) = (estimate, leading);
            }

            self.apply_pressures(grid);
            coupling.apply_pressures(state, grid, &self.sums);
            if pass == DAMPED_PASS {
                self.damp(grid, cap);
            }
        }
    }

    fn add_closing_speeds(&mut self, grid: &Grid) {
        let (drops, sums) = (grid.drops.as_slice(), &mut self.sums[..]);
        for (index, neighbours) in grid.wide.iter() {
            let (velocity, mut sum) = (drops[index].velocity, sums[index]);
            for neighbour in neighbours {
                let closing = neighbour.toward.dot(velocity - drops[neighbour.index as usize].velocity);
                sum += closing;
                sums[neighbour.index as usize] += closing;
            }
            sums[index] = sum;
        }
    }

    fn apply_pressures(&self, grid: &mut Grid) {
        let (drops, pressures) = (&mut grid.drops[..], self.sums.as_slice());
        for (index, neighbours) in grid.wide.iter() {
            let (pressure, mut velocity) = (pressures[index], drops[index].velocity);
            for neighbour in neighbours {
                let change = (pressure + pressures[neighbour.index as usize]) * neighbour.toward;
                velocity -= change;
                drops[neighbour.index as usize].velocity += change;
            }
            drops[index].velocity = velocity;
        }
    }

    /// A pair's push grows as it closes and turns as it shears, which the passes do not foresee. Under a high pressure
    /// that would make the fluid boil, so the pair's relative motion is damped in proportion.
    fn damp(&self, grid: &mut Grid, cap: f32) {
        let (drops, pressures, scale) = (&mut grid.drops[..], self.pressures.as_slice(), DAMPING / cap);
        for (index, neighbours) in grid.wide.iter() {
            let mut velocity = drops[index].velocity;
            for neighbour in neighbours {
                let other = neighbour.index as usize;
                // A half would stop the relative motion.
                let share = min(scale * (pressures[index].estimate + pressures[other].estimate), 0.5);
                let change = share * (velocity - drops[other].velocity);
                velocity -= change;
                drops[other].velocity += change;
            }
            drops[index].velocity = velocity;
        }
    }

    fn prepare(&mut self, state: &State, grid: &Grid, coupling: &mut Coupling, cap: f32) {
        self.crowding.reset(grid.drops.len(), Crowding::zeroed());
        let all = &mut self.crowding[..];
        for (index, neighbours) in grid.wide.iter() {
            let mut own = all[index];
            for neighbour in neighbours {
                let (other, square) = (&mut all[neighbour.index as usize], neighbour.toward.length_squared());
                own.density += square;
                own.gradient -= neighbour.toward;
                other.density += square;
                other.gradient += neighbour.toward;
            }
            own.yielding = own.density;
            all[index] = own;
        }
        coupling.add_crowding(state, grid, &mut self.crowding);

        let relaxation = RELAXATION * min(state.particles.model[()].pressure / FULL_PRESSURE, 1.0);
        self.pressures.clear();
        for (drop, crowding) in grid.drops.iter().zip(self.crowding.iter()) {
            let is_held = !drop.flags().contains(ParticleFlags::POWDER);
            // In a sparse crowd, the neighbours' own crowds answer more than this particle's would suggest.
            let response = max(crowding.gradient.length_squared() + crowding.yielding, REST_DENSITY);
            self.pressures.push(Pressure {
                gain: if is_held { relaxation / response } else { 0.0 },
                excess: cap * min(crowding.density - REST_DENSITY, MAX_EXCESS),
                ..Pressure::zeroed()
            });
        }
    }
}
