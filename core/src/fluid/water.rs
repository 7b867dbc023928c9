//! Buoyancy, and the drag of water and wind, as forces for the coming step.

use std::f32::consts::PI;

use glam::Vec2;

use crate::geometry::Convex;
use crate::math::limits::MAX_REACH;
use crate::math::{Rot, Transform, clamp, min, saturate, trig};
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
        let (share, centroid) = submerged(&state.shapes.convex[shape], rotation, level);
        area += share * state.shapes.bounds[shape].area;
        moment += share * state.shapes.bounds[shape].area * centroid;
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

/// The share of a shape that lies below `level`, and that part's centroid, about the body's origin.
/// Exact for circles and sharp polygons.
fn submerged(convex: &Convex, rotation: Rot, level: f32) -> (f32, Vec2) {
    match convex.count() {
        1 => {
            // The circular segment cut at height h (in radii) has area acos(-h) + h·w and first
            // moment -2w³/3, where w = √(1 - h²).
            let center = rotation.apply(convex.vertex(0));
            let height = clamp((level - center.y) / convex.radius, -1.0, 1.0);
            let half_width = (1.0 - height * height).sqrt();
            let area = trig::atan2(half_width, -height) + height * half_width;
            let drop = if area > 1e-6 { 2.0 * half_width * half_width * half_width / (3.0 * area) } else { 1.0 };
            (clamp(area / PI, 0.0, 1.0), center - min(drop, 1.0) * convex.radius * Vec2::Y)
        }
        2 => {
            let bounds = convex.tight_box(Transform::new([0.0, 0.0], rotation));
            let (low, high) = (bounds.min.as_vec2(), bounds.max.as_vec2());
            let share = clamp((level - low.y) / (high.y - low.y), 0.0, 1.0);
            (share, Vec2::new(0.5 * (low.x + high.x), low.y + 0.5 * share * (high.y - low.y)))
        }
        _ => {
            // A rounded corner is cut straight across.
            let corner = |index: usize| {
                let face = index / 2 % convex.count();
                rotation.apply(convex.vertex(face + index % 2) + convex.radius * convex.normal(face))
            };
            let part_below = |level: f32| {
                area_below((0..2 * convex.count()).map(|index| [corner(index), corner(index + 1)]), corner(0), level)
            };
            let ((area, centroid), (whole, _)) = (part_below(level), part_below(f32::MAX));
            if area > 0.0 && whole > 0.0 { (area / whole, centroid) } else { (0.0, Vec2::ZERO) }
        }
    }
}

/// The area and the centroid of the part of an outline below `level`, as a fan of triangles. The
/// apex is moved onto the waterline if that cuts the outline, so the edge along it adds nothing.
fn area_below(edges: impl Iterator<Item = [Vec2; 2]> + Clone, mut apex: Vec2, level: f32) -> (f32, Vec2) {
    if edges.clone().any(|[start, _]| start.y > level) {
        apex.y = level;
    }
    let (mut area, mut moment) = (0.0, Vec2::ZERO);
    for [a, b] in edges.filter(|[a, b]| a.y < level || b.y < level) {
        let cut = |end: Vec2| if end.y > level { a + (b - a) * ((level - a.y) / (b.y - a.y)) } else { end };
        let (a, b) = (cut(a) - apex, cut(b) - apex);
        area += 0.5 * a.perp_dot(b);
        moment += a.perp_dot(b) * (a + b) / 6.0;
    }
    (area, apex + moment / area)
}
