//! The ops on bodies.

use glam::Vec2;

use super::*;
use crate::error::{require, require_at_most};
use crate::math::domain::VELOCITY;
use crate::math::limits::MAX_SHATTER_PIECES;
use crate::math::{Position, Transform, offset_between};
use crate::objects::{bodies, mass};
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

edits! {
    DestroyBody => |_, state, body| bodies::destroy(state, body);

    SetTransform if |op, _, _| require(op.rotation.is_normalized(), "rotation", "must be of unit length")
        => |op, state, body| bodies::teleport(state, body, Transform::new(op.position, op.rotation));

    SetLinearVelocity if |_, state, body| require_movable(state, body)
        => |op, state, body| bodies::set_velocity(state, body, op.velocity, state.bodies.motion[body].angular_velocity);

    SetAngularVelocity if |_, state, body| require_movable(state, body)
        => |op, state, body| bodies::set_velocity(state, body, state.bodies.motion[body].linear_velocity, op.velocity);

    ApplyImpulse if |_, state, body| require_dynamic(state, body)
        => |op, state, body| bodies::apply_impulse(state, body, op.impulse, 0.0);

    ApplyImpulseAt if |_, state, body| require_dynamic(state, body)
        => |op, state, body| bodies::apply_impulse(state, body, op.impulse, moment(state, body, op.impulse, op.point));

    ApplyAngularImpulse if |_, state, body| require_dynamic(state, body)
        => |op, state, body| bodies::apply_impulse(state, body, Vec2::ZERO, op.impulse);

    ApplyForce if |_, state, body| require_dynamic(state, body)
        => |op, state, body| add_load(state, body, op.force, 0.0);

    ApplyForceAt if |_, state, body| require_dynamic(state, body)
        => |op, state, body| add_load(state, body, op.force, moment(state, body, op.force, op.point));

    ApplyTorque if |_, state, body| require_dynamic(state, body)
        => |op, state, body| add_load(state, body, Vec2::ZERO, op.torque);

    Freeze if |_, state, body| require_movable(state, body) => |op, state, body| bodies::freeze(state, body, op.steps);
    DropThrough if |_, state, body| require_dynamic(state, body) => |_, state, body| bodies::drop_through(state, body);

    SetAwake => |op, state, body| bodies::set_awake(state, body, op.awake);

    SetEnabled => |op, state, body| {
        if state.bodies.rows[body].enabled.get() != op.enabled {
            bodies::set_enabled(state, body, op.enabled);
        }
    };

    SetKind => |op, state, body| {
        if state.bodies.rows[body].kind() != op.kind {
            bodies::set_kind(state, body, op.kind);
        }
    };

    SetMassData if |_, state, body| require_dynamic(state, body) => |op, state, body| {
        mass::set_mass(state, body, op.data);
        waking::wake(state, body);
    };

    ResetMassData => |_, state, body| mass::mass_changed(state, body);

    SetLocks => |op, state, body| {
        let (before, motion) = (state.bodies.rows[body].locks(), state.bodies.motion[body]);
        state.bodies.rows[body].set_locks(op.locks);
        if before.rotation != op.locks.rotation {
            mass::update_mass(state, body);
        }
        bodies::set_velocity(state, body, motion.linear_velocity, motion.angular_velocity);
    };

    SetBullet => |op, state, body| state.bodies.rows[body].bullet = op.bullet.into();
    SetDominance => |op, state, body| state.bodies.rows[body].dominance = op.dominance;
    SetGravityScale => |op, state, body| state.bodies.rows[body].gravity_scale = op.scale;
    SetLinearDamping => |op, state, body| state.bodies.rows[body].linear_damping = op.damping;
    SetAngularDamping => |op, state, body| state.bodies.rows[body].angular_damping = op.damping;

    SetSleepEnabled => |op, state, body| {
        state.bodies.rows[body].sleep_enabled = op.enabled.into();
        if !op.enabled {
            waking::wake(state, body);
        }
    };

    SetSleepThreshold => |op, state, body| state.bodies.rows[body].sleep_threshold = bodies::sleep_threshold(op.threshold);
    SetBodyUserData => |op, state, body| state.bodies.user_data.set(body, op.user_data);
}
