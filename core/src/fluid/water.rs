//! Buoyancy, and the drag of water and wind, as forces for the coming step.

use glam::Vec2;

use super::wet_part::WetPart;
use crate::math::limits::MAX_REACH;
use crate::math::{Rot, min, saturate, trig};
use crate::state::{State, Volume};
use crate::store::ScratchList;
use crate::types::{BodySlot, ShapeSlot};

/// Acts on the awake dynamic bodies, and wakes nothing. `awake` is working memory.
pub(crate) fn apply(state: &mut State, awake: &mut ScratchList<BodySlot>, dt: f32) {
    let settings = state.settings[()];
    if settings.wind_drag == 0.0 && state.volumes.pool.len() == 0 {
        return;
    }
    state.bodies.awake.members().list_into(awake);
    awake.retain(|&body| state.bodies.rows[body].is_dynamic());
    for &body in awake.iter() {
        let (row, motion) = (state.bodies.rows[body], state.bodies.motion[body]);
        let (mut force, mut torque) = (Vec2::ZERO, 0.0);
        if settings.wind_drag > 0.0 {
            let area: f32 = solid_shapes(state, body).map(|shape| state.shapes.bounds[shape].area).sum();
            force += stable(settings.wind_drag * area, row.mass, dt)
                * (settings.wind - motion.linear_velocity - state.bodies.characters[body].own_velocity);
        }
        for volume in state.volumes.pool.iter().map(|volume| &state.volumes.rows[volume]) {
            if motion.position.cmpge(volume.bounds.min).all() && motion.position.cmple(volume.bounds.max).all() {
                let (push, twist) = immersion(state, body, volume, dt);
                (force, torque) = (force + push, torque + twist);
            }
        }
        if force != Vec2::ZERO || torque != 0.0 {
            state.bodies.add_load(body, force, torque);
        }
    }
}

fn solid_shapes(state: &State, body: BodySlot) -> impl Iterator<Item = ShapeSlot> {
    state.shapes.of_body.of(body).filter(|&shape| !state.shapes.rows[shape].sensor.get())
}

/// Bounds a drag coefficient so that, held for a step, it can stop the motion but not reverse it.
fn stable(drag: f32, mass: f32, dt: f32) -> f32 {
    min(drag, mass / dt)
}

/// The force and the torque of one volume on a body.
fn immersion(state: &State, body: BodySlot, volume: &Volume, dt: f32) -> (Vec2, f32) {
    let (row, motion) = (&state.bodies.rows[body], &state.bodies.motion[body]);
    // The force is held for the whole step, so it is taken at the step's middle. Taken at the start,
    // it would lag, and feed the bobbing that drag is meant to calm.
    let (sin, cos) = trig::sin_cos(0.5 * dt * motion.angular_velocity);
    let rotation = motion.rotation.compose(Rot { cos, sin });
    let center = rotation.apply(row.local_center);
    let center_height = state.bodies.center(body).y + f64::from(0.5 * dt * motion.linear_velocity.y);
    let level = saturate((volume.surface - center_height) as f32 + center.y, MAX_REACH);
    let (mut area, mut moment) = (0.0, Vec2::ZERO);
    for shape in solid_shapes(state, body) {
        let wet = WetPart::of(&state.shapes.convex[shape], rotation, level);
        area += wet.area;
        moment += wet.moment;
    }
    if area <= 0.0 {
        return (Vec2::ZERO, 0.0);
    }
    let arm = moment / area - center;
    let velocity = motion.linear_velocity + state.bodies.characters[body].own_velocity;
    let current = volume.flow - (velocity + motion.angular_velocity * arm.perp());
    // Pushed off its centre, a body also turns, and so yields as a lighter one would.
    let turning = if row.inertia > 0.0 { arm.length_squared() / row.inertia } else { 0.0 };
    let drag = stable(volume.linear_drag * area, 1.0 / (1.0 / row.mass + turning), dt) * current;
    let force = drag - volume.density * area * state.settings[()].gravity;
    let spin_drag =
        stable(volume.angular_drag * area, row.mass, dt) * (row.inertia / row.mass) * motion.angular_velocity;
    (force, arm.perp_dot(force) - spin_drag)
}
