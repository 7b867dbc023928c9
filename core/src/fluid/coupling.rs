//! What particles and shapes do to each other. A body gets the opposite of every impulse.
//!
//! A surface acts as the particle's mirror image would, so a fluid rests half a stride from it and
//! a body displaces its own area.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::neighbours::{Crowding, Droplet, Grid, WIDE_REACH};
use super::pressure;
use crate::collision::one_way;
use crate::error::Error;
use crate::geometry::Placed;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{Aabb, Kernels, Transform, inverse_or_zero, max, min, offset_between};
use crate::objects::bodies;
use crate::state::{Capacities, ParticleModel, State};
use crate::store::{Key, ScratchList, scratch};
use crate::types::{BodySlot, ShapeSlot};

/// A particle heeds its nearest few shapes.
const MAX_TOUCHES: usize = 4;
/// The trees are asked once for each run of this many cells.
const CELLS_PER_QUERY: u64 = 16;

/// Φ, the integral of q² over a half plane of fluid at rest: π/12 · (reach / stride)².
const HALF_PLANE_DENSITY: f32 = 1.862;
/// A little over the 1.5 of the slope, at which the fluid crowds a surface and floats lie low. At 3 it simmers there.
const SURFACE_PUSH: f32 = 1.8;

/// A shape that a particle could reach within the step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Touch {
    drop: u32,
    shape: ShapeSlot,
    body: BodySlot,
    /// From the surface to the particle; negative inside (m).
    distance: f32,
    normal: Vec2,
    /// As between particles; zero beyond one radius.
    weight: f32,
    /// What the fluid that the shape displaces would add to the particle's wide density, and to its sum of q.
    wide_density: f32,
    wide_weight: f32,
}

scratch! {
    struct Coupling {
        /// By particle, and then nearest first.
        touches: ScratchList<Touch>,
        candidates: ScratchList<ShapeSlot>,
        /// By the slot of each body that particles press on, how many do.
        crowds: ScratchList<f32>,
    }
}

/// A shape about its body's origin, and a particle's place in those coordinates.
fn beside(state: &State, shape: ShapeSlot, drop: &Droplet) -> (Placed, DVec2) {
    let Transform { position, rotation } = state.bodies.transform(state.shapes.rows[shape].body);
    (
        Placed::new(&state.shapes.convex[shape], DVec2::ZERO, rotation),
        offset_between(position, drop.position).as_dvec2(),
    )
}

impl Coupling {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let shapes = if sizes.particles > 0 { sizes.shapes } else { 0 };
        Ok(Self {
            touches: ScratchList::new(MAX_TOUCHES as u32 * sizes.particles + shapes)?,
            candidates: ScratchList::new(shapes)?,
            crowds: ScratchList::new(if sizes.particles > 0 { sizes.bodies + 1 } else { 0 })?,
        })
    }

    /// Finds the shapes near each particle and adds them to its density. Returns how many found no room.
    pub(super) fn find(&mut self, state: &State, grid: &mut Grid, radius: f32, kernels: Kernels) -> u32 {
        self.touches.clear();
        // A particle moves up to a diameter, and a shape may come as far to meet it.
        let (reach, mut index, mut dropped) = (4.0 * radius + LINEAR_SLOP, 0, 0u32);
        let around = |drop: &Droplet| Aabb::new(drop.position, drop.position).grown(reach);
        for run in grid.drops.chunk_by_mut(|a, b| a.cell / CELLS_PER_QUERY == b.cell / CELLS_PER_QUERY) {
            state.shapes.near(
                &run.iter().map(around).fold(around(&run[0]), Aabb::union),
                kernels,
                &mut self.candidates,
            );
            self.candidates.retain(|&shape| !state.shapes.rows[shape].sensor.get());
            for drop in run {
                let first = self.touches.len();
                for &shape in
                    self.candidates.iter().filter(|&&shape| state.shapes.fat_boxes[shape].overlaps(&around(drop)))
                {
                    let (outline, point) = beside(state, shape, drop);
                    let gap = outline.gap_to(&Placed::disc(point, 0.0));
                    let (distance, body) = (gap.distance as f32, state.shapes.rows[shape].body);
                    let is_behind = (state.shapes.convex[shape].is_one_sided() && outline.has_behind(point))
                        || one_way::solid_side(state, shape)
                            .is_some_and(|side| !one_way::is_on_top(side, gap.normal.as_vec2(), distance));
                    if distance < reach && !is_behind {
                        let weight = min(max(1.0 - distance / radius, 0.0), 1.0);
                        self.touches.push(Touch {
                            drop: index,
                            shape,
                            body,
                            distance,
                            normal: gap.normal.as_vec2(),
                            weight,
                            ..Touch::zeroed()
                        });
                    }
                }
                self.touches[first..]
                    .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.shape.cmp(&b.shape)));
                dropped = dropped.saturating_add(self.touches.len().saturating_sub(first + MAX_TOUCHES) as u32);
                self.touches.truncate(first + MAX_TOUCHES);
                weigh_widely(&mut self.touches[first..], radius);
                drop.density += self.touches[first..].iter().map(|touch| touch.weight * touch.weight).sum::<f32>();
                index += 1;
            }
        }
        dropped
    }

    /// The pressure and the damping at each surface.
    pub(super) fn press(&self, state: &mut State, grid: &mut Grid, model: &ParticleModel, cap: f32) {
        for touch in self.pressing() {
            let drop = &mut grid.drops[touch.drop as usize];
            let repulsion = pressure::repulsion([drop, drop], touch.weight, model, cap);
            // The mirror image approaches as fast as the particle does.
            let closing = 2.0 * max(-relative_velocity(state, touch, drop).dot(touch.normal) - repulsion, 0.0);
            part(state, touch, drop, repulsion + pressure::damping(closing, touch.weight, model, cap) * closing);
        }
    }

    fn pressing(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.weight > 0.0)
    }

    fn displacing(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.wide_weight > 0.0)
    }

    /// Counts what lies behind each surface as fluid at rest.
    pub(super) fn add_crowding(&mut self, state: &State, grid: &Grid, all_crowding: &mut [Crowding]) {
        let crowds = self.crowds.reach(state.bodies.pool.slot_bound());
        let pressing = self.touches.iter().filter(|touch| touch.wide_weight > 0.0);
        pressing.clone().for_each(|touch| crowds[touch.body.index()] = 0.0);
        pressing.clone().for_each(|touch| crowds[touch.body.index()] += 1.0);
        for touch in pressing {
            let (crowding, weight) = (&mut all_crowding[touch.drop as usize], touch.wide_weight);
            crowding.density += touch.wide_density;
            crowding.gradient += weight * touch.normal;
            // All who press on a body do so at once, so each may count on only a share of its mass.
            let lightness = lightness(state, touch, &grid.drops[touch.drop as usize]);
            crowding.yielding += weight * weight * crowds[touch.body.index()] * lightness;
        }
    }

    pub(super) fn add_closing_speeds(&self, state: &State, grid: &Grid, sums: &mut [f32]) {
        for touch in self.displacing() {
            let velocity = relative_velocity(state, touch, &grid.drops[touch.drop as usize]);
            sums[touch.drop as usize] -= touch.wide_weight * velocity.dot(touch.normal);
        }
    }

    pub(super) fn apply_pressures(&self, state: &mut State, grid: &mut Grid, pressures: &[f32]) {
        for touch in self.displacing() {
            push(
                state,
                touch,
                &mut grid.drops[touch.drop as usize],
                touch.wide_weight * pressures[touch.drop as usize],
            );
        }
    }

    /// Takes from each particle the speed that would carry it closer to a surface than the slop.
    pub(super) fn block(&self, state: &mut State, grid: &mut Grid, dt: f32, cap: f32) {
        // Furthest first, so that the nearest surface has the last word.
        for touch in self.touches.iter().rev() {
            let drop = &mut grid.drops[touch.drop as usize];
            let velocity = relative_velocity(state, touch, drop);
            let excess = min((LINEAR_SLOP - touch.distance) / dt, cap) - velocity.dot(touch.normal);
            if excess > 0.0
                && (touch.distance < 2.0 * LINEAR_SLOP
                    || meets(state, touch, drop, velocity * dt, LINEAR_SLOP).is_some())
            {
                part(state, touch, drop, excess);
            }
        }
    }

    /// In a narrow corner, one wall can turn a particle into the other, and a body can press it into the floor.
    /// This slows any particle that would still cross a shape that is not moving.
    pub(super) fn confine(&self, state: &State, grid: &mut Grid, dt: f32) {
        for touch in
            self.touches.iter().filter(|touch| touch.distance > 0.0 && state.bodies.motion[touch.body].is_still())
        {
            let drop = &mut grid.drops[touch.drop as usize];
            let (skin, rise) = (0.5 * LINEAR_SLOP, dt * drop.velocity.dot(touch.normal));
            if rise < 0.0 && touch.distance <= skin {
                drop.velocity = Vec2::ZERO;
            } else if rise < 0.0 && touch.distance + rise < skin {
                drop.velocity *= meets(state, touch, drop, drop.velocity * dt, skin).unwrap_or(1.0);
            }
        }
    }
}

/// Sets the wide terms of one particle's touches, which come nearest first.
///
/// With u = 1 - distance / reach, a half plane of fluid at rest has Σ q² ≈ Φ · u³, whose slope gives Σ q ≈ 1.5 · Φ · u².
fn weigh_widely(touches: &mut [Touch], radius: f32) {
    let reach = f32::from(WIDE_REACH) * 2.0 * radius;
    for index in 0..touches.len() {
        let Touch { distance, normal, .. } = touches[index];
        // A nearer surface has counted all that is behind its plane, such as the next tile of a floor.
        let mut share = 1.0;
        for nearer in &touches[..index] {
            let behind = max(distance, LINEAR_SLOP) * normal.dot(nearer.normal) / max(nearer.distance, LINEAR_SLOP);
            share = min(share, max(1.0 - behind, 0.0));
        }
        let depth = min(max(1.0 - distance / reach, 0.0), 1.0);
        touches[index].wide_density = share * HALF_PLANE_DENSITY * depth * depth * depth;
        touches[index].wide_weight = share * SURFACE_PUSH * HALF_PLANE_DENSITY * depth * depth;
    }
}

fn relative_velocity(state: &State, touch: &Touch, drop: &Droplet) -> Vec2 {
    drop.velocity - state.bodies.felt_velocity_at(touch.body, drop.position)
}

/// The share of `travel` after which the particle is within `skin` of the shape. The plane at the
/// nearest point is not enough, since it would trip a particle that only passes a corner.
fn meets(state: &State, touch: &Touch, drop: &Droplet, travel: Vec2, skin: f32) -> Option<f32> {
    let (outline, point) = beside(state, touch.shape, drop);
    outline.first_impact(&Placed::disc(point, skin.into()), travel.as_dvec2()).map(|impact| impact.fraction as f32)
}

fn can_yield(state: &State, body: BodySlot) -> bool {
    state.bodies.rows[body].is_dynamic() && !state.bodies.is_frozen(body)
}

fn lever(state: &State, touch: &Touch, drop: &Droplet) -> f32 {
    offset_between(state.bodies.center(touch.body), drop.position).perp_dot(touch.normal)
}

/// The particle's mass over that with which the body resists it.
fn lightness(state: &State, touch: &Touch, drop: &Droplet) -> f32 {
    if !can_yield(state, touch.body) {
        return 0.0;
    }
    let (body, lever) = (&state.bodies.rows[touch.body], lever(state, touch, drop));
    state.particles.model[()].mass() * (1.0 / body.mass + lever * lever * inverse_or_zero(body.inertia))
}

/// Raises the speed at which the particle and the body part by `speed`. Sharing that by mass keeps a body that is
/// lighter than a particle from being shot away.
fn part(state: &mut State, touch: &Touch, drop: &mut Droplet, speed: f32) {
    push(state, touch, drop, speed / (1.0 + lightness(state, touch, drop)));
}

/// Gives the particle `speed` away from the surface, and the body the opposite impulse.
fn push(state: &mut State, touch: &Touch, drop: &mut Droplet, speed: f32) {
    drop.velocity += speed * touch.normal;
    if speed != 0.0 && can_yield(state, touch.body) {
        let impulse = -state.particles.model[()].mass() * speed;
        bodies::apply_impulse(state, touch.body, impulse * touch.normal, impulse * lever(state, touch, drop));
    }
}
