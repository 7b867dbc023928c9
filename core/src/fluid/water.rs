//! Buoyancy, and the drag of water and wind, as forces for the coming step.
//!
//! At the surface, lift is a spring of stiffness k = ρ · g · width. A force that is held for a whole step cannot follow
//! a body that is so light that it would bob within a few steps. Such a body gets the mass that it lacks, as a real one
//! does from the water that it must move, and is damped.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::wet_part::WetPart;
use crate::error::Error;
use crate::math::limits::{MAX_INERTIA, MAX_MASS, MAX_REACH};
use crate::math::{Rot, max, min, saturate, trig};
use crate::solver::SolverBodies;
use crate::state::{Capacities, State, Volume};
use crate::store::{ScratchList, scratch};
use crate::types::{BodySlot, ShapeSlot};

/// The greatest (ω · dt)² of a body's bobbing or rocking: nine steps a period.
const MAX_STIFFNESS: f32 = 0.5;
/// A step takes up to this share of the speed of a body that has been given mass. It is about half of critical.
const STEADYING_DRAG: f32 = 0.5;

/// The least mass and inertia with which a body's lift is stable.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightFloat {
    body: BodySlot,
    mass: f32,
    inertia: f32,
}

/// What water does to one body.
#[derive(Default)]
struct Immersion {
    force: Vec2,
    torque: f32,
    /// Bounds on how the lift grows with depth (N/m), and its torque with tilt (N·m/rad).
    heave_stiffness: f32,
    roll_stiffness: f32,
}

scratch! {
    struct Water {
        light_floats: ScratchList<LightFloat>,
    }
}

impl Water {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self { light_floats: ScratchList::new(if sizes.water_volumes > 0 { sizes.bodies } else { 0 })? })
    }

    /// Acts on the awake dynamic bodies, and wakes nothing. `awake` is working memory.
    pub(crate) fn apply(&mut self, state: &mut State, awake: &mut ScratchList<BodySlot>, dt: f32) {
        self.light_floats.clear();
        let settings = state.settings[()];
        if settings.wind_drag == 0.0 && state.volumes.pool.len() == 0 {
            return;
        }
        state.bodies.awake.members().list_into(awake);
        awake.retain(|&body| state.bodies.rows[body].is_dynamic());
        for &body in awake.iter() {
            let (row, motion) = (state.bodies.rows[body], state.bodies.motion[body]);
            let mut total = Immersion::default();
            if settings.wind_drag > 0.0 {
                let area: f32 = solid_shapes(state, body).map(|shape| state.shapes.bounds[shape].area).sum();
                total.force += stable(settings.wind_drag * area, row.mass, dt)
                    * (settings.wind - motion.linear_velocity - state.bodies.characters[body].own_velocity);
            }
            for volume in state.volumes.pool.iter().map(|volume| &state.volumes.rows[volume]) {
                if motion.position.cmpge(volume.bounds.min).all() && motion.position.cmple(volume.bounds.max).all() {
                    total.add(state, body, volume, dt);
                }
            }
            self.damp_if_light(state, body, &mut total, dt);
            if total.force != Vec2::ZERO || total.torque != 0.0 {
                state.bodies.add_load(body, total.force, total.torque);
            }
        }
    }

    fn damp_if_light(&mut self, state: &State, body: BodySlot, total: &mut Immersion, dt: f32) {
        let (row, motion) = (&state.bodies.rows[body], &state.bodies.motion[body]);
        let mass = min(total.heave_stiffness * dt * dt / MAX_STIFFNESS, MAX_MASS);
        let inertia =
            if row.inertia > 0.0 { min(total.roll_stiffness * dt * dt / MAX_STIFFNESS, MAX_INERTIA) } else { 0.0 };
        if mass > row.mass || inertia > row.inertia {
            total.force.y -= STEADYING_DRAG / dt * max(mass - row.mass, 0.0) * motion.linear_velocity.y;
            total.torque -= STEADYING_DRAG / dt * max(inertia - row.inertia, 0.0) * motion.angular_velocity;
            self.light_floats.push(LightFloat { body, mass, inertia });
        }
    }

    /// The bodies that [`Self::steady_light_floats`] changes.
    pub(crate) fn light_floats(&self) -> impl Iterator<Item = BodySlot> + Clone {
        self.light_floats.iter().map(|float| float.body)
    }

    pub(crate) fn steady_light_floats(&self, bodies: &mut SolverBodies) {
        self.light_floats.iter().for_each(|float| bodies.steady(float.body, float.mass, float.inertia));
    }
}

fn solid_shapes(state: &State, body: BodySlot) -> impl Iterator<Item = ShapeSlot> {
    state.shapes.of_body.of(body).filter(|&shape| !state.shapes.rows[shape].sensor.get())
}

/// Bounds a drag coefficient so that, held for a step, it can stop the motion but not reverse it.
fn stable(drag: f32, mass: f32, dt: f32) -> f32 {
    min(drag, mass / dt)
}

impl Immersion {
    fn add(&mut self, state: &State, body: BodySlot, volume: &Volume, dt: f32) {
        let (row, motion) = (&state.bodies.rows[body], &state.bodies.motion[body]);
        // The force is held for the whole step, so it is taken at the step's middle. Taken at the start,
        // it would lag, and feed the bobbing that drag is meant to calm.
        let (sin, cos) = trig::sin_cos(0.5 * dt * motion.angular_velocity);
        let rotation = motion.rotation.compose(Rot { cos, sin });
        let center = rotation.apply(row.local_center);
        let center_height = state.bodies.center(body).y + f64::from(0.5 * dt * motion.linear_velocity.y);
        let level = saturate((volume.surface - center_height) as f32 + center.y, MAX_REACH);
        let (mut area, mut moment) = (0.0, Vec2::ZERO);
        // The shapes' widths, and the second moment of those about the centre of mass.
        let (mut whole_area, mut width, mut spread, mut lowest) = (0.0, 0.0, 0.0, f32::MAX);
        for shape in solid_shapes(state, body) {
            let convex = &state.shapes.convex[shape];
            let wet = WetPart::of(convex, rotation, level);
            lowest = convex.vertices().map(|vertex| rotation.apply(vertex).y - convex.radius).fold(lowest, min);
            area += wet.area;
            moment += wet.moment;
            let (middle, half) = state.shapes.bounds[shape].local.rotated(rotation);
            whole_area += state.shapes.bounds[shape].area;
            width += 2.0 * half.x;
            spread += 2.0 * half.x * ((middle.x - center.x) * (middle.x - center.x) + half.x * half.x / 3.0);
        }
        let (gravity, arm) = (state.settings[()].gravity, if area > 0.0 { moment / area - center } else { Vec2::ZERO });
        // A draught may be less than the fall of one step, so the stiffness counts from that far above the surface.
        // What sinks does not stay there.
        if lowest < level + gravity.y.abs() * dt * dt && row.mass * row.gravity_scale < volume.density * whole_area {
            self.heave_stiffness += volume.density * gravity.y.abs() * width;
            self.roll_stiffness += volume.density * gravity.y.abs() * (spread + area * arm.y.abs());
        }
        if area <= 0.0 {
            return;
        }
        let velocity = motion.linear_velocity + state.bodies.characters[body].own_velocity;
        let current = volume.flow - (velocity + motion.angular_velocity * arm.perp());
        // Pushed off its centre, a body also turns, and so yields as a lighter one would.
        let turning = if row.inertia > 0.0 { arm.length_squared() / row.inertia } else { 0.0 };
        let drag = stable(volume.linear_drag * area, 1.0 / (1.0 / row.mass + turning), dt) * current;
        let force = drag - volume.density * area * gravity;
        let spin_drag =
            stable(volume.angular_drag * area, row.mass, dt) * (row.inertia / row.mass) * motion.angular_velocity;
        self.force += force;
        self.torque += arm.perp_dot(force) - spin_drag;
    }
}
