//! A body's mass, from its shapes or as it is given.

use crate::geometry::{MassData, MassSum};
use crate::state::{Body, State};
use crate::types::BodySlot;
use crate::waking;

/// Sums the mass of a dynamic body's shapes. Any other body has none.
pub(crate) fn update_mass(state: &mut State, body: BodySlot) {
    let mut mass = MassData::default();
    if state.bodies.rows[body].is_dynamic() {
        let mut sum = MassSum::default();
        for shape in state.shapes.of_body.of(body) {
            sum.add(&state.shapes.convex[shape], state.shapes.rows[shape].density);
        }
        mass = sum.finish();
    }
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
