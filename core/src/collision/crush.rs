//! Finds the bodies that something kinematic is squeezing into something else.

use glam::Vec2;

use super::touches;
use crate::math::tuning::CRUSH_DEPTH;
use crate::math::{min, sort};
use crate::state::State;
use crate::types::{BodyKind, BodySlot, Crush, ShapeId};

/// Two pushes are opposed if their normals are more than 120° apart.
const OPPOSED_COS: f32 = -0.5;

/// A shape that presses on a body.
#[derive(Clone, Copy)]
pub(crate) struct PressingContact {
    pub shape: ShapeId,
    /// Toward the body.
    pub normal: Vec2,
    pub separation: f32,
    /// Whether it cannot be held back.
    pub is_driven: bool,
}

/// The deepest squeeze by a driven contact and an opposed one. On a tie, the first.
pub(crate) fn deepest(contacts: &[PressingContact]) -> Option<([ShapeId; 2], f32)> {
    let pairs = contacts
        .iter()
        .filter(|contact| contact.is_driven)
        .flat_map(|driven| contacts.iter().map(move |other| (driven, other)));
    let opposed = pairs.filter(|(driven, other)| driven.normal.dot(other.normal) < OPPOSED_COS);
    let squeezes = opposed.map(|(driven, other)| ([driven.shape, other.shape], -driven.separation - other.separation));
    squeezes.filter(|&(_, depth)| depth > CRUSH_DEPTH).min_by(|a, b| b.1.total_cmp(&a.1))
}

pub(crate) fn of_body(state: &State, body: BodySlot) -> Option<Crush> {
    let is_driven = |body: BodySlot| state.bodies.rows[body].kind() == BodyKind::Kinematic;
    let pressing = || state.contacts.pressing_of_body.of(body);
    if !state.bodies.rows[body].is_dynamic()
        || !pressing().any(|end| is_driven(state.contacts.links[end.slot].bodies[1 - end.side]))
    {
        return None;
    }
    let mut contacts = Vec::from_iter(pressing().map(|end| {
        let data = touches::describe(state, end.slot);
        let contact = PressingContact {
            shape: [data.shape_b, data.shape_a][end.side],
            normal: [-data.normal, data.normal][end.side],
            separation: data.points().iter().map(|point| point.separation).fold(f32::MAX, min),
            is_driven: is_driven(state.contacts.links[end.slot].bodies[1 - end.side]),
        };
        (state.contacts.rows[end.slot].shapes, contact)
    }));
    sort::in_place(&mut contacts, |a, b| a.0.cmp(&b.0));
    let ([by, against], depth) = deepest(&Vec::from_iter(contacts.into_iter().map(|(_, contact)| contact)))?;
    Some(Crush { body: state.bodies.pool.id(body), by, against, depth })
}
