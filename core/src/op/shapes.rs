//! The ops on shapes.

use glam::Vec2;

use super::Simulation;
use super::operation::{Edit, Operation};
use super::table::*;
use crate::collision::{intrusion, pairs};
use crate::error::{Error, require};
use crate::objects::{mass, shapes};
use crate::state::State;
use crate::types::{BodySlot, ShapeId, ShapeSlot};
use crate::waking;

const NOT_FOR_SENSORS: &str = "is not for a sensor, which holds nothing";

impl Operation for CreateShape {
    type Plan = ();
    type Output = ShapeId;
    fn check(&self, state: &State, _: BodySlot) -> Result<(), Error> {
        require(self.def.sensor || !self.def.sees_sensors, "sees_sensors", "is only for a sensor")?;
        require(self.def.sensor || !self.def.end_of_step, "end_of_step", "is only for a sensor")?;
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

impl Edit for DestroyShape {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        shapes::destroy(state, shape);
    }
}

impl Edit for SetGeometry {
    fn check(&self, state: &State, shape: ShapeSlot) -> Result<(), Error> {
        require(!state.shapes.convex[shape].is_one_sided(), "shape", "is a link, whose geometry belongs to its chain")
    }
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        shapes::set_geometry(state, shape, &self.geometry);
    }
}

impl Edit for SetDensity {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        mass::count_out(state, shape);
        state.shapes.rows[shape].density = self.density;
        mass::count_in(state, shape);
        mass::mass_changed(state, state.shapes.rows[shape].body);
    }
}

impl Edit for SetFriction {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        state.shapes.rows[shape].friction = self.friction;
        pairs::relink(state, shape);
    }
}

impl Edit for SetRestitution {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        state.shapes.rows[shape].restitution = self.restitution;
        pairs::relink(state, shape);
    }
}

impl Edit for SetMixing {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        let traits = &mut state.shapes.traits[shape];
        traits.friction_mixing = self.friction as u8;
        traits.restitution_mixing = self.restitution as u8;
        pairs::relink(state, shape);
    }
}

impl Edit for SetRollingResistance {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        state.shapes.traits[shape].rolling_resistance = self.resistance;
        pairs::relink(state, shape);
    }
}

impl Edit for SetTangentSpeed {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        state.shapes.rows[shape].tangent_speed = self.speed;
        pairs::relink(state, shape);
        waking::wake_pressing(state, shape);
    }
}

impl Edit for SetFilter {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        waking::wake_pressing(state, shape);
        state.shapes.rows[shape].set_filter(self.filter);
        pairs::refilter(state, shape);
        intrusion::wake_embedded(state, shape);
    }
}

impl Edit for SetOneWay {
    fn check(&self, state: &State, shape: ShapeSlot) -> Result<(), Error> {
        require(!state.shapes.rows[shape].sensor.get(), "solid_side", NOT_FOR_SENSORS)
    }
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        shapes::set_one_way(state, shape, self.solid_side);
    }
}

impl Edit for SetShapeUserData {
    fn apply(&self, state: &mut State, shape: ShapeSlot) {
        state.shapes.user_data.set(shape, self.user_data);
    }
}
