//! Finds the bodies that something kinematic is squeezing into something else.

use glam::Vec2;

use super::touches;
use crate::math::min;
use crate::math::tuning::CRUSH_DEPTH;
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

/// The deepest squeeze by a driven contact and an opposed one. On a tie, that of the lowest shapes.
pub(crate) fn deepest(contacts: impl Iterator<Item = PressingContact> + Clone) -> Option<([ShapeId; 2], f32)> {
    let mut deepest: Option<([ShapeId; 2], f32)> = None;
    for driven in contacts.clone().filter(|contact| contact.is_driven) {
        for other in contacts.clone().filter(|other| driven.normal.dot(other.normal) < OPPOSED_COS) {
            let (shapes, depth) = ([driven.shape, other.shape], -driven.separation - other.separation);
            if depth > CRUSH_DEPTH && deepest.is_none_or(|best| depth > best.1 || (depth == best.1 && shapes < best.0))
            {
                deepest = Some((shapes, depth));
            }
        }
    }
    deepest
}

pub(crate) fn of_body(state: &State, body: BodySlot) -> Option<Crush> {
    let is_driven = |body: BodySlot| state.bodies.rows[body].kind() == BodyKind::Kinematic;
    let pressing = || state.contacts.pressing_of_body.of(body);
    if !state.bodies.rows[body].is_dynamic()
        || !pressing().any(|end| is_driven(state.contacts.links[end.slot].bodies[1 - end.side]))
    {
        return None;
    }
    let ([by, against], depth) = deepest(pressing().map(|end| {
        let data = touches::describe(state, end.slot);
        PressingContact {
            shape: [data.shape_b, data.shape_a][end.side],
            normal: [-data.normal, data.normal][end.side],
            separation: data.points().iter().map(|point| point.separation).fold(f32::MAX, min),
            is_driven: is_driven(state.contacts.links[end.slot].bodies[1 - end.side]),
        }
    }))?;
    Some(Crush { body: state.bodies.pool.id(body), by, against, depth })
}
