//! The ops on shapes.

use super::*;
use crate::collision::pairs;
use crate::error::require;
use crate::objects::shapes;
use crate::types::{BodySlot, ShapeId};

impl Operation for CreateShape {
    type Plan = ();
    type Output = ShapeId;
    fn check(&self, state: &State, _: BodySlot) -> Result<(), Error> {
        state.shapes.pool.require_room(1, "shape_capacity")
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, body: BodySlot, (): ()) -> ShapeId {
        let shape = shapes::create(state, body, &self.def);
        state.shapes.pool.id(shape)
    }
}

edits! {
    DestroyShape => |_, state, shape| shapes::destroy(state, shape);

    SetGeometry if |_, state, shape| require(!state.shapes.convex[shape].is_one_sided(), "shape", "is a link, whose geometry belongs to its chain")
        => |op, state, shape| shapes::set_geometry(state, shape, &op.geometry);

    SetDensity => |op, state, shape| {
        state.shapes.rows[shape].density = op.density;
        shapes::mass_changed(state, state.shapes.rows[shape].body);
    };

    SetFriction => |op, state, shape| {
        state.shapes.rows[shape].friction = op.friction;
        pairs::relink(state, shape);
    };

    SetRestitution => |op, state, shape| {
        state.shapes.rows[shape].restitution = op.restitution;
        pairs::relink(state, shape);
    };

    SetTangentSpeed => |op, state, shape| {
        state.shapes.rows[shape].tangent_speed = op.speed;
        pairs::relink(state, shape);
        pairs::wake_pressing(state, shape);
    };

    SetFilter => |op, state, shape| {
        pairs::wake_pressing(state, shape);
        state.shapes.rows[shape].set_filter(op.filter);
        pairs::refilter(state, shape);
    };

    SetShapeUserData => |op, state, shape| state.shapes.user_data.set(shape, op.user_data);
}
