//! Changing a body.

use glam::Vec2;

use super::BodyMut;
use crate::error::Error;
use crate::geometry::MassData;
use crate::math::{Position, Rot};
use crate::op;
use crate::types::{BodyKind, MotionLocks};

impl BodyMut<'_> {
    /// Teleports the body, keeps its velocity, and wakes it and whatever touched it. Nothing in
    /// between is hit.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the position is not finite or the rotation not of unit length.
    #[doc(alias = "m2Body_SetTransform")]
    #[track_caller]
    pub fn set_transform(&mut self, position: impl Into<Position>, rotation: Rot) -> Result<(), Error> {
        self.submit(op::SetTransform { position: position.into(), rotation })
    }

    /// Sets the velocities that carry the body to a pose in one step of `dt` seconds, turning the
    /// shorter way. This is how to drive a kinematic body. It goes on moving until told otherwise.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a static body, and as for [`Self::set_transform`]; [`Error::Limit`]
    /// if that would take more than [`MAX_SPEED`](crate::limits::MAX_SPEED).
    #[doc(alias = "m2Body_SetTargetTransform")]
    #[track_caller]
    pub fn set_target_transform(&mut self, position: impl Into<Position>, rotation: Rot, dt: f32) -> Result<(), Error> {
        self.submit(op::SetTargetTransform { position: position.into(), rotation, dt })
    }

    /// Has a fast dynamic body swept against moving shapes and other bullets, as well as against
    /// static shapes, or no longer.
    #[doc(alias = "m2Body_EnableBullet")]
    #[track_caller]
    pub fn set_bullet(&mut self, bullet: bool) -> Result<(), Error> {
        self.submit(op::SetBullet { bullet })
    }

    /// Sets the velocity of the centre of mass (m/s), and wakes the body.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a static body.
    #[doc(alias = "m2Body_SetLinearVelocity")]
    #[track_caller]
    pub fn set_linear_velocity(&mut self, velocity: impl Into<Vec2>) -> Result<(), Error> {
        self.submit(op::SetLinearVelocity { velocity: velocity.into() })
    }

    /// Sets the spin (rad/s), and wakes the body.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a static body.
    #[doc(alias = "m2Body_SetAngularVelocity")]
    #[track_caller]
    pub fn set_angular_velocity(&mut self, velocity: f32) -> Result<(), Error> {
        self.submit(op::SetAngularVelocity { velocity })
    }

    /// Applies `impulse` (N·s, world axes) at the centre of mass, and wakes the body.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the body is dynamic, as for every impulse and force.
    #[doc(alias = "m2Body_ApplyLinearImpulse")]
    #[track_caller]
    pub fn apply_impulse(&mut self, impulse: impl Into<Vec2>) -> Result<(), Error> {
        self.submit(op::ApplyImpulse { impulse: impulse.into() })
    }

    /// Applies `impulse` (N·s, world axes) at `point` (m, world space), and wakes the body.
    #[doc(alias = "m2Body_ApplyLinearImpulseAtPoint")]
    #[track_caller]
    pub fn apply_impulse_at(&mut self, impulse: impl Into<Vec2>, point: impl Into<Position>) -> Result<(), Error> {
        self.submit(op::ApplyImpulseAt { impulse: impulse.into(), point: point.into() })
    }

    /// Applies an angular impulse (N·m·s), and wakes the body.
    #[doc(alias = "m2Body_ApplyAngularImpulse")]
    #[track_caller]
    pub fn apply_angular_impulse(&mut self, impulse: f32) -> Result<(), Error> {
        self.submit(op::ApplyAngularImpulse { impulse })
    }

    /// Adds `force` (N, world axes) at the centre of mass for the next step, and wakes the body.
    #[doc(alias = "m2Body_ApplyForce")]
    #[track_caller]
    pub fn apply_force(&mut self, force: impl Into<Vec2>) -> Result<(), Error> {
        self.submit(op::ApplyForce { force: force.into() })
    }

    /// Adds `force` (N, world axes) at `point` (m, world space) for the next step, and wakes the body.
    #[doc(alias = "m2Body_ApplyForceAtPoint")]
    #[track_caller]
    pub fn apply_force_at(&mut self, force: impl Into<Vec2>, point: impl Into<Position>) -> Result<(), Error> {
        self.submit(op::ApplyForceAt { force: force.into(), point: point.into() })
    }

    /// Adds `torque` (N·m) for the next step, and wakes the body.
    #[doc(alias = "m2Body_ApplyTorque")]
    #[track_caller]
    pub fn apply_torque(&mut self, torque: f32) -> Result<(), Error> {
        self.submit(op::ApplyTorque { torque })
    }

    /// Holds the body still for the next `steps` steps, as in a fighting game's hit-stop. It then goes on
    /// exactly as it would have. This replaces an earlier freeze, so 0 ends one.
    ///
    /// Meanwhile it is as immovable as a wall, and sensors and queries see it. It keeps its velocity, which
    /// impulses and setters still change. Forces are lost.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a static body.
    #[track_caller]
    pub fn freeze(&mut self, steps: u32) -> Result<(), Error> {
        self.submit(op::Freeze { steps })
    }

    /// Lets this body fall through the one-way platforms that it is on, or lands on in the next step, and
    /// wakes it. They hold every other body as before.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the body is dynamic.
    #[track_caller]
    pub fn drop_through(&mut self) -> Result<(), Error> {
        self.submit(op::DropThrough {})
    }

    /// Wakes the body, or stops it and puts it to sleep. An awake body that touches it wakes it
    /// again in the next step. Only an enabled dynamic body is affected.
    #[doc(alias = "m2Body_SetAwake")]
    #[track_caller]
    pub fn set_awake(&mut self, awake: bool) -> Result<(), Error> {
        self.submit(op::SetAwake { awake })
    }

    /// Takes the body out of the simulation, or puts it back with the velocity that it had. While
    /// it is out, its contacts have ended, its joints and forces do nothing, and queries miss it.
    #[doc(alias = "m2Body_Enable")]
    #[track_caller]
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        if self.view().is_enabled() == enabled { Ok(()) } else { self.submit(op::SetEnabled { enabled }) }
    }

    /// Changes what moves the body, and wakes it and whatever touches it. A body that becomes
    /// static stops, and one that becomes dynamic takes its mass from its shapes.
    #[doc(alias = "m2Body_SetType")]
    #[track_caller]
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.submit(op::SetKind { kind })
    }

    /// Overrides the mass and wakes the body. The override lasts until its shapes, their densities
    /// or its rotation lock change.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the body is dynamic.
    #[doc(alias = "m2Body_SetMassData")]
    #[track_caller]
    pub fn set_mass_data(&mut self, data: MassData) -> Result<(), Error> {
        self.submit(op::SetMassData { data })
    }

    /// Takes the mass from the shapes again, and wakes a dynamic body.
    #[doc(alias = "m2Body_ApplyMassFromShapes")]
    #[track_caller]
    pub fn reset_mass_data(&mut self) -> Result<(), Error> {
        self.submit(op::ResetMassData {})
    }

    /// Sets the motions that the body is denied, stops those, and wakes it.
    #[doc(alias = "m2Body_SetMotionLocks")]
    #[track_caller]
    pub fn set_locks(&mut self, locks: MotionLocks) -> Result<(), Error> {
        self.submit(op::SetLocks { locks })
    }

    /// Sets the body's rank in contacts: one of lower rank cannot move it. Static and kinematic
    /// bodies outrank all, and joints ignore rank.
    #[doc(alias = "m2Body_SetDominance")]
    #[track_caller]
    pub fn set_dominance(&mut self, dominance: i8) -> Result<(), Error> {
        self.submit(op::SetDominance { dominance })
    }

    /// Sets the share of gravity that the body feels. A sleeping body sleeps on.
    #[doc(alias = "m2Body_SetGravityScale")]
    #[track_caller]
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.submit(op::SetGravityScale { scale })
    }

    /// Sets the rate at which the velocity decays (1/s).
    #[doc(alias = "m2Body_SetLinearDamping")]
    #[track_caller]
    pub fn set_linear_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.submit(op::SetLinearDamping { damping })
    }

    /// Sets the rate at which the spin decays (1/s).
    #[doc(alias = "m2Body_SetAngularDamping")]
    #[track_caller]
    pub fn set_angular_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.submit(op::SetAngularDamping { damping })
    }

    /// Allows the body to sleep, or forbids it and wakes it.
    #[doc(alias = "m2Body_EnableSleep")]
    #[track_caller]
    pub fn set_sleep_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        self.submit(op::SetSleepEnabled { enabled })
    }

    /// Sets the speed below which the body rests (m/s); 0 means the default, 0.05. The bound on its
    /// spin is 2.4 rad/s for each m/s. An island sleeps once all of it has rested for half a second.
    /// A kinematic body that is slower than its threshold wakes nothing.
    #[doc(alias = "m2Body_SetSleepThreshold")]
    #[track_caller]
    pub fn set_sleep_threshold(&mut self, threshold: f32) -> Result<(), Error> {
        self.submit(op::SetSleepThreshold { threshold })
    }

    /// Sets the game's value.
    #[doc(alias = "m2Body_SetUserData")]
    #[track_caller]
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.submit(op::SetBodyUserData { user_data })
    }
}
