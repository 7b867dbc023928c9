//! A body's mass, from its shapes or as it is given.

use crate::geometry::MassData;
use crate::state::{Body, State};
use crate::types::{BodySlot, ShapeSlot};
use crate::waking;

/// Adds a shape to its body's tally, if that is dynamic.
pub(crate) fn count_in(state: &mut State, shape: ShapeSlot) {
    tally(state, shape, 1.0);
}

/// Takes it out again. This must come before any change to its geometry, its density or its body's kind.
pub(crate) fn count_out(state: &mut State, shape: ShapeSlot) {
    tally(state, shape, -1.0);
}

fn tally(state: &mut State, shape: ShapeSlot, sign: f32) {
    let row = &state.shapes.rows[shape];
    if state.bodies.rows[row.body].is_dynamic() {
        state.bodies.mass_tallies[row.body].add(&state.shapes.convex[shape], sign * row.density);
    }
}

/// Gives a dynamic body the mass of its shapes. Any other body has none.
pub(crate) fn update_mass(state: &mut State, body: BodySlot) {
    let is_dynamic = state.bodies.rows[body].is_dynamic();
    let mass = if is_dynamic { state.bodies.mass_tallies[body].finish() } else { MassData::default() };
    set_mass(state, body, mass);
}

pub(crate) fn set_mass(state: &mut State, body: BodySlot, MassData { mass, center, inertia }: MassData) {
    let row = state.bodies.rows[body];
    let inertia = if row.lock_rotation.get() { 0.0 } else { inertia };
    state.bodies.rows.set(body, Body { mass, local_center: center, inertia, ..row });
}

/// A body whose mass has changed may no longer be at rest.
pub(crate) fn mass_changed(state: &mut State, body: BodySlot) {
    if state.bodies.rows[body].is_dynamic() {
        update_mass(state, body);
        waking::wake(state, body);
    }
}
