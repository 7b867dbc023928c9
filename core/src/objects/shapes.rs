//! The life of a shape.

use bytemuck::Zeroable;
use glam::Vec2;

use super::mass::{count_in, count_out, mass_changed};
use crate::collision::{fat_boxes, intrusion, pairs};
use crate::geometry::{Convex, Geometry};
use crate::math::Rot;
use crate::state::{GeometryRow, Passage, Shape, ShapeTraits, Shapes, State};
use crate::types::{BodyKind, BodySlot, ChainSlot, ShapeDef, ShapeSlot};
use crate::waking;

/// There must be room.
pub(crate) fn create(state: &mut State, body: BodySlot, def: &ShapeDef) -> ShapeSlot {
    let shape = add(state, body, def);
    mass_changed(state, body);
    shape
}

/// Makes a shape and leaves its body's mass as it is.
pub(crate) fn add(state: &mut State, body: BodySlot, def: &ShapeDef) -> ShapeSlot {
    let shapes = &mut state.shapes;
    let shape = shapes.pool.allocate();
    let ShapeDef { density, friction, restitution, tangent_speed, .. } = *def;
    shapes.rows[shape] =
        Shape { body, density, friction, restitution, tangent_speed, sensor: def.sensor.into(), ..Shape::zeroed() };
    shapes.rows[shape].set_filter(def.filter);
    let traits = ShapeTraits {
        one_way: unit_or_zero(def.one_way),
        sees_sensors: def.sees_sensors.into(),
        swept: def.swept.into(),
        friction_mixing: def.friction_mixing as u8,
        restitution_mixing: def.restitution_mixing as u8,
        rolling_resistance: def.rolling_resistance,
    };
    shapes.traits.set(shape, traits);
    shapes.swept_count.set((), shapes.swept_count[()] + u32::from(def.swept));
    if def.end_of_step {
        shapes.end_of_step.insert(shape);
    }
    shapes.user_data.set(shape, def.user_data);
    shapes.geometry[shape] = GeometryRow::new(&def.geometry);
    shapes.of_body.insert_sorted(body, shape);
    derive_geometry(shapes, shape);
    count_in(state, shape);
    fat_boxes::place(state, shape);
    // New static ground wakes nothing, so that a level can be streamed in under its sleepers.
    if state.bodies.rows[body].kind() == BodyKind::Kinematic {
        intrusion::wake_embedded(state, shape);
    }
    shape
}

pub(crate) fn derive_geometry(shapes: &mut Shapes, shape: ShapeSlot) {
    shapes.convex[shape] = Convex::new(&shapes.geometry_of(shape));
    shapes.bounds[shape] = fat_boxes::bounds_of(&shapes.convex[shape]);
}

pub(crate) fn destroy(state: &mut State, shape: ShapeSlot) {
    let body = state.shapes.rows[shape].body;
    remove(state, shape);
    mass_changed(state, body);
}

/// Destroys a shape and leaves its body's mass as it is.
pub(super) fn remove(state: &mut State, shape: ShapeSlot) {
    waking::wake_pressing(state, shape);
    pairs::destroy_where(state, shape, |_, _| true);
    count_out(state, shape);
    let chain = state.shapes.rows[shape].chain;
    if chain != ChainSlot::default() {
        state.chains.links.remove(chain, shape);
    }
    let shapes = &mut state.shapes;
    fat_boxes::withdraw(shapes, shape);
    shapes.of_body.remove(shapes.rows[shape].body, shape);
    shapes.swept_count.set((), shapes.swept_count[()] - u32::from(shapes.traits[shape].swept.get()));
    shapes.rows.clear(shape);
    shapes.traits.clear(shape);
    shapes.end_of_step.remove(shape);
    shapes.geometry.clear(shape);
    shapes.user_data.clear(shape);
    shapes.pool.release(shape);
}

pub(crate) fn set_geometry(state: &mut State, shape: ShapeSlot, geometry: &Geometry) {
    waking::wake_pressing(state, shape);
    count_out(state, shape);
    state.shapes.geometry[shape] = GeometryRow::new(geometry);
    derive_geometry(&mut state.shapes, shape);
    count_in(state, shape);
    fat_boxes::place(state, shape);
    pairs::refilter(state, shape);
    pairs::relink(state, shape);
    pairs::outdate(state, shape);
    mass_changed(state, state.shapes.rows[shape].body);
    intrusion::wake_embedded(state, shape);
}

pub(crate) fn set_one_way(state: &mut State, shape: ShapeSlot, solid_side: Vec2) {
    waking::wake_pressing(state, shape);
    state.shapes.note_edit(shape);
    state.shapes.traits.set(shape, ShapeTraits { one_way: unit_or_zero(solid_side), ..state.shapes.traits[shape] });
    pairs::outdate(state, shape);
    if state.shapes.traits[shape].one_way == Vec2::ZERO {
        state.for_each_contact(shape, |state, end| state.contacts.passages.set(end.slot, Passage::SOLID));
        intrusion::wake_embedded(state, shape);
    }
}

/// A unit vector keeps its bits, so that what is read can be set again. The sum drops the sign of a zero.
fn unit_or_zero(direction: Vec2) -> Vec2 {
    let unit = if direction == Vec2::ZERO { direction } else { Rot::from_direction(direction).to_unit().direction() };
    unit + 0.0
}
