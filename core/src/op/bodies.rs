//! The ops on bodies.

use glam::Vec2;

use super::Simulation;
use super::operation::{Edit, Operation};
use super::table::*;
use crate::error::{Error, require, require_at_most};
use crate::math::domain::VELOCITY;
use crate::math::limits::MAX_SHATTER_PIECES;
use crate::math::{Position, Transform, offset_between};
use crate::objects::{bodies, characters, mass};
use crate::state::State;
use crate::types::{BodyId, BodyKind, BodySlot};
use crate::waking;

const SPEED_TO_TARGET: &str = "speed needed to reach the target";

#[inline]
fn require_dynamic(state: &State, body: BodySlot) -> Result<(), Error> {
    require(state.bodies.rows[body].is_dynamic(), "body", "must be dynamic")
}

#[inline]
fn require_movable(state: &State, body: BodySlot) -> Result<(), Error> {
    require(!state.bodies.rows[body].is_static(), "body", "is static, and so has no velocity")
}

/// The moment of `push` at `point` about the body's centre of mass.
fn moment(state: &State, body: BodySlot, push: Vec2, point: Position) -> f32 {
    offset_between(state.bodies.center(body), point).perp_dot(push)
}

fn add_load(state: &mut State, body: BodySlot, force: Vec2, torque: f32) {
    // No step would use it up, so it would pile up and launch the body once that was enabled.
    if state.bodies.rows[body].enabled.get() {
        state.bodies.add_load(body, force, torque);
        waking::wake(state, body);
    }
}

impl Operation for CreateBody {
    type Plan = ();
    type Output = BodyId;
    fn check(&self, state: &State, (): ()) -> Result<(), Error> {
        let movable = self.def.kind != BodyKind::Static;
        require(
            movable || self.def.linear_velocity == Vec2::ZERO,
            "linear_velocity",
            "must be zero for a static body",
        )?;
        require(movable || self.def.angular_velocity == 0.0, "angular_velocity", "must be zero for a static body")?;
        state.bodies.pool.require_room(1, "body_capacity")
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), (): ()) -> BodyId {
        let body = bodies::create(state, &self.def);
        state.bodies.pool.id(body)
    }
}

impl Operation for Shatter {
    type Plan = ();
    type Output = Vec<BodyId>;
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)?;
        require(!self.pieces.is_empty(), "pieces", "must not be empty")?;
        require_at_most(self.pieces.len(), "pieces.len()", MAX_SHATTER_PIECES)?;
        state.bodies.pool.require_room(self.pieces.len(), "body_capacity")?;
        state.shapes.pool.require_room(self.pieces.len(), "shape_capacity")
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, body: BodySlot, (): ()) -> Vec<BodyId> {
        let pieces = bodies::shatter(state, body, &self.pieces);
        pieces.into_iter().map(|piece| state.bodies.pool.id(piece)).collect()
    }
}

impl Operation for SetTargetTransform {
    type Plan = (Vec2, f32);
    type Output = ();
    const EXCUSED_ARGUMENT: Option<&str> = Some(SPEED_TO_TARGET);
    fn check(&self, state: &State, body: BodySlot) -> Result<(Vec2, f32), Error> {
        require_movable(state, body)?;
        require(self.rotation.is_normalized(), "rotation", "must be of unit length")?;
        let (velocity, spin) =
            bodies::velocity_to_reach(state, body, Transform::new(self.position, self.rotation), self.dt);
        VELOCITY.check_axes(SPEED_TO_TARGET, velocity)?;
        VELOCITY.check(SPEED_TO_TARGET, spin).map(|()| (velocity, spin))
    }
    fn apply(&self, simulation: &mut Simulation, body: BodySlot, (velocity, spin): (Vec2, f32)) {
        bodies::set_velocity(&mut simulation.state, body, velocity, spin);
    }
}

impl Edit for DestroyBody {
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::destroy(state, body);
    }
}

impl Edit for SetTransform {
    fn check(&self, _: &State, _: BodySlot) -> Result<(), Error> {
        require(self.rotation.is_normalized(), "rotation", "must be of unit length")
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::teleport(state, body, Transform::new(self.position, self.rotation));
    }
}

impl Edit for SetLinearVelocity {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_movable(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::set_velocity(state, body, self.velocity, state.bodies.motion[body].angular_velocity);
    }
}

impl Edit for SetAngularVelocity {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_movable(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::set_velocity(state, body, state.bodies.motion[body].linear_velocity, self.velocity);
    }
}

impl Edit for ApplyImpulse {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::apply_impulse(state, body, self.impulse, 0.0);
    }
}

impl Edit for ApplyImpulseAt {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::apply_impulse(state, body, self.impulse, moment(state, body, self.impulse, self.point));
    }
}

impl Edit for ApplyAngularImpulse {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::apply_impulse(state, body, Vec2::ZERO, self.impulse);
    }
}

impl Edit for ApplyForce {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        add_load(state, body, self.force, 0.0);
    }
}

impl Edit for ApplyForceAt {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        add_load(state, body, self.force, moment(state, body, self.force, self.point));
    }
}

impl Edit for ApplyTorque {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        add_load(state, body, Vec2::ZERO, self.torque);
    }
}

impl Edit for Freeze {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_movable(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::freeze(state, body, self.steps);
    }
}

impl Edit for DropThrough {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::drop_through(state, body);
    }
}

impl Edit for MoveCharacter {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)?;
        require(self.rotation.is_normalized(), "rotation", "must be of unit length")
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        let to = Transform::new(self.position, self.rotation);
        characters::enrol(state, body, self.pushbox, self.own_velocity);
        if self.ends_frame {
            characters::end_frame(state, body, to);
        }
        characters::walk_to(state, body, to);
        let motion = state.bodies.motion[body];
        if motion.linear_velocity != self.velocity {
            bodies::set_velocity(state, body, self.velocity, motion.angular_velocity);
        }
    }
}

impl Edit for SetAwake {
    fn apply(&self, state: &mut State, body: BodySlot) {
        bodies::set_awake(state, body, self.awake);
    }
}

impl Edit for SetEnabled {
    fn apply(&self, state: &mut State, body: BodySlot) {
        if state.bodies.rows[body].enabled.get() != self.enabled {
            bodies::set_enabled(state, body, self.enabled);
        }
    }
}

impl Edit for SetKind {
    fn apply(&self, state: &mut State, body: BodySlot) {
        if state.bodies.rows[body].kind() != self.kind {
            bodies::set_kind(state, body, self.kind);
        }
    }
}

impl Edit for SetMassData {
    fn check(&self, state: &State, body: BodySlot) -> Result<(), Error> {
        require_dynamic(state, body)
    }
    fn apply(&self, state: &mut State, body: BodySlot) {
        mass::set_mass(state, body, self.data);
        waking::wake(state, body);
    }
}

impl Edit for ResetMassData {
    fn apply(&self, state: &mut State, body: BodySlot) {
        mass::mass_changed(state, body);
    }
}

impl Edit for SetLocks {
    fn apply(&self, state: &mut State, body: BodySlot) {
        let (before, motion) = (state.bodies.rows[body].locks(), state.bodies.motion[body]);
        state.bodies.rows[body].set_locks(self.locks);
        if before.rotation != self.locks.rotation {
            mass::update_mass(state, body);
        }
        bodies::set_velocity(state, body, motion.linear_velocity, motion.angular_velocity);
    }
}

impl Edit for SetBullet {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].bullet = self.bullet.into();
    }
}

impl Edit for SetDominance {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].dominance = self.dominance;
    }
}

impl Edit for SetGravityScale {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].gravity_scale = self.scale;
    }
}

impl Edit for SetLinearDamping {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].linear_damping = self.damping;
    }
}

impl Edit for SetAngularDamping {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].angular_damping = self.damping;
    }
}

impl Edit for SetSleepEnabled {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].sleep_enabled = self.enabled.into();
        if !self.enabled {
            waking::wake(state, body);
        }
    }
}

impl Edit for SetSleepThreshold {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.rows[body].sleep_threshold = bodies::sleep_threshold(self.threshold);
    }
}

impl Edit for SetBodyUserData {
    fn apply(&self, state: &mut State, body: BodySlot) {
        state.bodies.user_data.set(body, self.user_data);
    }
}
