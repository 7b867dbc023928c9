//! What particles and shapes do to each other. A body gets the opposite of every impulse.
//!
//! A surface acts as the particle's mirror image would, so a fluid rests half a stride from it and
//! a body displaces its own area.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::neighbours::{Droplet, Grid};
use super::pressure;
use crate::collision::one_way;
use crate::error::Error;
use crate::geometry::Placed;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{Aabb, Kernels, Transform, inverse_or_zero, max, min, offset_between};
use crate::objects::bodies;
use crate::state::{Capacities, ParticleModel, State};
use crate::store::{ScratchList, scratch};
use crate::types::{BodySlot, ShapeSlot};

/// A particle heeds its nearest few shapes.
const MAX_TOUCHES: usize = 4;
/// The trees are asked once for each run of this many cells.
const CELLS_PER_QUERY: u64 = 16;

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
}

scratch! {
    struct Coupling {
        /// By particle, and then nearest first.
        touches: ScratchList<Touch>,
        candidates: ScratchList<ShapeSlot>,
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
                        });
                    }
                }
                self.touches[first..]
                    .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.shape.cmp(&b.shape)));
                dropped = dropped.saturating_add(self.touches.len().saturating_sub(first + MAX_TOUCHES) as u32);
                self.touches.truncate(first + MAX_TOUCHES);
                drop.density += self.touches[first..].iter().map(|touch| touch.weight * touch.weight).sum::<f32>();
                index += 1;
            }
        }
        dropped
    }

    /// The pressure and the damping at each surface.
    pub(super) fn press(&self, state: &mut State, grid: &mut Grid, model: &ParticleModel, cap: f32) {
        for touch in self.touches.iter().filter(|touch| touch.weight > 0.0) {
            let drop = &mut grid.drops[touch.drop as usize];
            let push = pressure::repulsion([drop, drop], touch.weight, model, cap);
            // The mirror image approaches as fast as the particle does.
            let closing = 2.0 * max(-relative_velocity(state, touch, drop).dot(touch.normal) - push, 0.0);
            part(state, touch, drop, push + pressure::damping(closing, touch.weight, model, cap) * closing);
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
    /// This slows any particle that
    /// would still cross a shape that is not moving.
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

fn relative_velocity(state: &State, touch: &Touch, drop: &Droplet) -> Vec2 {
    drop.velocity - state.bodies.felt_velocity_at(touch.body, drop.position)
}

/// The share of `travel` after which the particle is within `skin` of the shape. The plane at the
/// nearest point is not enough, since it would trip a particle that only passes a corner.
fn meets(state: &State, touch: &Touch, drop: &Droplet, travel: Vec2, skin: f32) -> Option<f32> {
    let (outline, point) = beside(state, touch.shape, drop);
    outline.first_impact(&Placed::disc(point, skin.into()), travel.as_dvec2()).map(|impact| impact.fraction as f32)
}

/// Raises the speed at which the particle and the body part by `speed`.
fn part(state: &mut State, touch: &Touch, drop: &mut Droplet, speed: f32) {
    let (body, mass, normal) = (state.bodies.rows[touch.body], state.particles.model[()].mass(), touch.normal);
    if !body.is_dynamic() || state.bodies.is_frozen(touch.body) || speed == 0.0 {
        drop.velocity += speed * normal;
        return;
    }
    // Sharing the change by mass keeps a body that is lighter than a particle from being shot away.
    let lever = offset_between(state.bodies.center(touch.body), drop.position).perp_dot(normal);
    let change = speed / (1.0 + mass * (1.0 / body.mass + lever * lever * inverse_or_zero(body.inertia)));
    drop.velocity += change * normal;
    bodies::apply_impulse(state, touch.body, -mass * change * normal, -mass * change * lever);
}
