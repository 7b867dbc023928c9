//! The ops on shapes.

use glam::Vec2;

use super::*;
use crate::collision::pairs;
use crate::error::require;
use crate::objects::{mass, shapes};
use crate::types::{BodySlot, ShapeId};
use crate::waking;

const NOT_FOR_SENSORS: &str = "is not for a sensor, which holds nothing";

impl Operation for CreateShape {
    type Plan = ();
    type Output = ShapeId;
    fn check(&self, state: &State, _: BodySlot) -> Result<(), Error> {
        require(self.def.sensor || !self.def.sees_sensors, "sees_sensors", "is only for a sensor")?;
        require(
            self.def.sensor || !self.def.swept,
            "swept",
            "is only for a sensor; a solid shape's body can be a bullet",
        )?;
        require(!self.def.sensor || self.def.one_way == Vec2::ZERO, "one_way", NOT_FOR_SENSORS)?;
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
        mass::mass_changed(state, state.shapes.rows[shape].body);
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
        waking::wake_pressing(state, shape);
    };

    SetFilter => |op, state, shape| {
        waking::wake_pressing(state, shape);
        state.shapes.rows[shape].set_filter(op.filter);
        pairs::refilter(state, shape);
    };

    SetOneWay if |_, state, shape| require(!state.shapes.rows[shape].sensor.get(), "solid_side", NOT_FOR_SENSORS)
        => |op, state, shape| shapes::set_one_way(state, shape, op.solid_side);

    SetShapeUserData => |op, state, shape| state.shapes.user_data.set(shape, op.user_data);
}
