//! The particles' share of a step. It runs once, not in every substep.

use glam::Vec2;

use super::coupling::Coupling;
use super::neighbours::Grid;
use super::volume::VolumeKeeper;
use super::{bonds, particles, pressure};
use crate::error::Error;
use crate::math::limits::MAX_SPEED;
use crate::math::{Kernels, min, saturate_axes, sort};
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::types::{ParticleSlot, StepReport};

scratch! {
    struct ParticleSolver {
        grid: Grid,
        coupling: Coupling,
        volume: VolumeKeeper,
        expired: ScratchList<ParticleSlot>,
    }
}

impl ParticleSolver {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            grid: Grid::new(sizes)?,
            coupling: Coupling::new(sizes)?,
            volume: VolumeKeeper::new(sizes)?,
            expired: ScratchList::new(sizes.particles)?,
        })
    }

    pub(crate) fn step(&mut self, state: &mut State, dt: f32, kernels: Kernels, report: &mut StepReport) {
        if state.particles.pool.len() == 0 {
            return;
        }
        let (grid, model) = (&mut self.grid, state.particles.model[()]);
        let diameter = 2.0 * model.radius;
        // Any faster, and a particle could pass a neighbour without ever meeting it.
        let cap = min(diameter / dt, MAX_SPEED);
        grid.load(&state.particles, diameter);
        report.particle_pairs_dropped = grid.find_pairs(diameter);
        report.particle_contacts_dropped = self.coupling.find(state, grid, model.radius, kernels);

        let fall = dt * model.gravity_scale * state.settings[()].gravity;
        grid.drops.iter_mut().for_each(|drop| drop.velocity = capped(drop.velocity + fall, cap));
        pressure::find_pressures(grid, &model, cap);
        pressure::repel(grid, &model, cap);
        bonds::pull(grid, &state.particles, dt);
        self.coupling.press(state, grid, &model, cap);
        pressure::damp(grid, &model, cap);
        self.volume.solve(state, grid, &mut self.coupling, cap);
        grid.drops.iter_mut().for_each(|drop| drop.velocity = capped(drop.velocity, cap));
        self.coupling.block(state, grid, dt, cap);
        grid.drops.iter_mut().for_each(|drop| drop.velocity = capped(drop.velocity, cap));
        self.coupling.confine(state, grid, dt);

        self.expired.clear();
        for drop in grid.drops.iter() {
            let motion = &mut state.particles.motion[drop.slot];
            motion.velocity = saturate_axes(drop.velocity, MAX_SPEED);
            motion.position += (dt * motion.velocity).as_dvec2();
            if motion.lifetime > dt {
                motion.lifetime -= dt;
            } else if motion.lifetime > 0.0 {
                self.expired.push(drop.slot);
            }
        }
        sort::numbers(&mut self.expired);
        self.expired.iter().for_each(|&particle| particles::destroy(&mut state.particles, particle));
    }
}

/// A velocity that has overflowed becomes zero.
#[inline(always)]
fn capped(velocity: Vec2, cap: f32) -> Vec2 {
    if velocity.length_squared() <= cap * cap {
        velocity
    } else {
        cap * velocity.as_dvec2().normalize_or_zero().as_vec2()
    }
}
