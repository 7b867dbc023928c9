//! What neighbouring particles do to each other: double density relaxation (Clavet, Beaudoin and
//! Poulin, 2005), applied to velocities. Each change is equal and opposite, so momentum is conserved.
//!
//! `cap` is the speed of one diameter a step.

use glam::Vec2;

use super::neighbours::{Droplet, Grid, Pair};
use crate::math::{max, min};
use crate::state::ParticleModel;
use crate::types::ParticleFlags;

/// The weight of a neighbour at the stride.
const REST_WEIGHT: f32 = 0.25;
/// Four such neighbours.
pub(super) const REST_DENSITY: f32 = 4.0 * REST_WEIGHT * REST_WEIGHT;
/// The greatest pressure, as a share of the cap.
const MAX_PRESSURE: f32 = 0.25;

#[inline(always)]
fn ends<'a>(drops: &'a [Droplet], pair: &Pair) -> [&'a Droplet; 2] {
    [&drops[pair.ends[0] as usize], &drops[pair.ends[1] as usize]]
}

/// Gives the second particle `change` and the first its opposite.
#[inline(always)]
fn exchange(drops: &mut [Droplet], pair: &Pair, change: Vec2) {
    drops[pair.ends[0] as usize].velocity -= change;
    drops[pair.ends[1] as usize].velocity += change;
}

/// Adds the neighbours to each density, and then replaces the densities by pressures (m/s).
pub(super) fn find_pressures(grid: &mut Grid, model: &ParticleModel, cap: f32) {
    for pair in grid.pairs.iter() {
        for end in pair.ends {
            let drop = &mut grid.drops[end as usize];
            drop.density += pair.weight * pair.weight;
            drop.near_density += pair.weight * pair.weight * pair.weight;
        }
    }
    for drop in grid.drops.iter_mut() {
        let (excess, tensile) = (drop.density - REST_DENSITY, drop.flags().contains(ParticleFlags::TENSILE));
        let pressure = match excess > 0.0 {
            _ if drop.flags().contains(ParticleFlags::POWDER) => 0.0,
            true => min(model.pressure * excess, MAX_PRESSURE),
            false if tensile => max(model.cohesion * excess, -MAX_PRESSURE),
            false => 0.0,
        };
        drop.density = pressure * cap;
        drop.near_density =
            if tensile { min(model.near_pressure * drop.near_density, MAX_PRESSURE) * cap } else { 0.0 };
    }
}

/// The speed with which each of two neighbours of this weight is pushed away from the other.
#[inline(always)]
pub(super) fn repulsion([a, b]: [&Droplet; 2], weight: f32, model: &ParticleModel, cap: f32) -> f32 {
    let mut parting = (a.density + b.density + (a.near_density + b.near_density) * weight) * weight;
    if (a.flags() | b.flags()).contains(ParticleFlags::POWDER) {
        parting += model.powder * max(weight - REST_WEIGHT, 0.0) * cap;
    }
    0.5 * parting
}

/// The share of an approach at `speed` that each of two neighbours gives up. A half stops it.
#[inline(always)]
pub(super) fn damping(speed: f32, weight: f32, model: &ParticleModel, cap: f32) -> f32 {
    min(weight * (model.damping + speed / cap), 0.5)
}

pub(super) fn repel(grid: &mut Grid, model: &ParticleModel, cap: f32) {
    for pair in grid.pairs.iter() {
        let speed = repulsion(ends(&grid.drops, pair), pair.weight, model, cap);
        exchange(&mut grid.drops, pair, speed * pair.normal);
    }
}

/// Viscosity, and the damping of approach. Pair by pair, so that neither can overshoot.
pub(super) fn damp(grid: &mut Grid, model: &ParticleModel, cap: f32) {
    for pair in grid.pairs.iter() {
        let [a, b] = ends(&grid.drops, pair);
        let (mut closing, mut change) = (a.velocity - b.velocity, Vec2::ZERO);
        if (a.flags() | b.flags()).contains(ParticleFlags::VISCOUS) {
            change = min(model.viscous * pair.weight, 0.5) * closing;
            closing -= 2.0 * change;
        }
        let speed = max(closing.dot(pair.normal), 0.0);
        exchange(&mut grid.drops, pair, change + damping(speed, pair.weight, model, cap) * speed * pair.normal);
    }
}
