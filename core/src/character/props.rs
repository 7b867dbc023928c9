//! What a character does to the props that it runs into.
//!
//! A light one takes its share of the character's momentum. Any other stops the character, which then pushes it
//! with at most its strength.

use glam::{DVec2, Vec2};

use super::build::Build;
use super::senses::Senses;
use crate::math::{Position, inverse_or_zero, offset_between};
use crate::state::State;
use crate::types::{BodySlot, ContactSlot, End, JointKind};

/// How many props deep a push is followed. A longer row counts as heavy.
const MAX_ROW: u32 = 4;
/// A contact holds a push back if its normal is within 45° of opposing it.
const OPPOSING_COS: f32 = -std::f32::consts::FRAC_1_SQRT_2;

/// What to do to a prop once the character has moved.
#[derive(Clone, Copy)]
pub(super) enum Push {
    /// In N, during the next step.
    Force { body: BodySlot, force: Vec2, point: Position },
    /// In N·s, at once.
    Impulse { body: BodySlot, impulse: Vec2, point: Position },
}

/// The mass that a push on a dynamic body at `point`, along the unit `direction`, has to move (kg).
pub(super) fn mass_along(state: &State, body: BodySlot, point: Position, direction: Vec2) -> f32 {
    let (row, lever) = (&state.bodies.rows[body], offset_between(state.bodies.center(body), point).perp_dot(direction));
    1.0 / (1.0 / row.mass + lever * lever * inverse_or_zero(row.inertia))
}

/// Whether a body has a joint that pulls on it.
pub(super) fn is_jointed(state: &State, body: BodySlot) -> bool {
    state.joints.of_body.of(body).any(|end| {
        let is_live = state.bodies.rows[state.joints.other_body(end)].enabled.get();
        is_live && state.joints.rows[end.slot].kind() != JointKind::Filter
    })
}

/// Whether all that a body is jointed to is loose, and jointed to nothing else.
pub(super) fn only_carries(state: &State, body: BodySlot) -> bool {
    state.joints.of_body.of(body).all(|end| {
        let load = state.joints.other_body(end);
        let is_held_by_it = |grip| state.joints.other_body(grip) == body;
        state.bodies.rows[load].is_dynamic() && state.joints.of_body.of(load).all(is_held_by_it)
    })
}

/// The mass of a prop and of those that it would push along `direction`, if together they are lighter than the
/// character, weigh no more than it can push, and are free to go (kg).
pub(super) fn light_mass(senses: &Senses, build: &Build, prop: BodySlot, direction: DVec2) -> Option<f32> {
    let (state, own_mass) = (senses.state, senses.state.bodies.rows[senses.body].mass);
    let mass = mass_of_row(state, prop, senses.axes.to_world(direction).as_vec2(), MAX_ROW)?;
    let weight = mass * state.settings[()].gravity.length();
    (mass < own_mass && weight < build.strength * own_mass).then_some(mass)
}

fn mass_of_row(state: &State, body: BodySlot, direction: Vec2, depth: u32) -> Option<f32> {
    let (bodies, contacts) = (&state.bodies, &state.contacts);
    let locks = bodies.rows[body].locks();
    let is_locked = (locks.x && direction.x.abs() > 0.5) || (locks.y && direction.y.abs() > 0.5);
    if depth == 0
        || !bodies.rows[body].is_dynamic()
        || bodies.is_character(body)
        || bodies.is_frozen(body)
        || is_locked
        || is_jointed(state, body)
    {
        return None;
    }
    // The heaviest branch counts, which unlike a sum does not depend on the order of the contacts.
    let mut behind = 0.0;
    for end in contacts.pressing_of_body.of(body) {
        if normal_toward(state, end).dot(direction) < OPPOSING_COS {
            let other = contacts.links[end.slot].bodies[1 - end.side];
            behind = crate::math::max(mass_of_row(state, other, direction, depth - 1)?, behind);
        }
    }
    Some(bodies.rows[body].mass + behind)
}

/// A contact's normal in the world, pointing toward the body at that end of it.
pub(super) fn normal_toward(state: &State, end: End<ContactSlot>) -> Vec2 {
    let contacts = &state.contacts;
    let plane = usize::from(contacts.rows[end.slot].plane_on_b.get());
    let rotation = state.bodies.motion[contacts.links[end.slot].bodies[plane]].rotation;
    let normal = rotation.apply(contacts.manifolds[end.slot].normal);
    if plane == end.side { -normal } else { normal }
}
