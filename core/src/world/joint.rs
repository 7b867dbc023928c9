//! Reading and changing a joint.

use glam::Vec2;

use super::{Body, views};
use crate::error::Error;
use crate::math::with_default_float_mode;
use crate::solver::joint_geometry::{self, Anchors};
use crate::types::{JointId, JointKind, JointSlot};
use crate::{op, state};

views! {
    /// A live joint, from [`World::joint`](crate::World::joint).
    Joint,
    /// A live joint that can be changed, from [`World::joint_mut`](crate::World::joint_mut).
    JointMut,
    JointId, JointSlot in joints
}

impl<'world> Joint<'world> {
    fn row(&self) -> &state::Joint {
        &self.state.joints.rows[self.slot]
    }

    /// What it holds.
    #[doc(alias = "m2Joint_GetType")]
    pub fn kind(&self) -> JointKind {
        self.row().kind()
    }

    /// Its first body.
    #[doc(alias = "m2Joint_GetBodyA")]
    pub fn body_a(&self) -> Body<'world> {
        Body { state: self.state, slot: self.row().bodies[0] }
    }

    /// Its second body.
    #[doc(alias = "m2Joint_GetBodyB")]
    pub fn body_b(&self) -> Body<'world> {
        Body { state: self.state, slot: self.row().bodies[1] }
    }

    /// Its anchor in A's frame (m).
    #[doc(alias = "m2Joint_GetLocalAnchorA")]
    pub fn local_anchor_a(&self) -> Vec2 {
        self.row().local_anchors[0]
    }

    /// Its anchor in B's frame (m).
    #[doc(alias = "m2Joint_GetLocalAnchorB")]
    pub fn local_anchor_b(&self) -> Vec2 {
        self.row().local_anchors[1]
    }

    /// Whether its two bodies collide with each other.
    #[doc(alias = "m2Joint_IsConnectedCollisionEnabled")]
    pub fn collides_connected(&self) -> bool {
        self.row().collide_connected.get()
    }

    /// The game's value.
    #[doc(alias = "m2Joint_GetUserData")]
    pub fn user_data(&self) -> u64 {
        self.state.joints.user_data[self.slot]
    }

    /// How far its anchors are from where it holds them (m).
    #[doc(alias = "m2Joint_GetLinearSeparation")]
    pub fn linear_separation(&self) -> f32 {
        with_default_float_mode(|| Anchors::of(self.state, self.slot).gap.length())
    }

    /// How far B has turned relative to A since the joint was made, whole turns included (rad).
    pub fn angle(&self) -> f32 {
        with_default_float_mode(|| joint_geometry::angle(self.state, self.slot) as f32)
    }

    /// Whether its motor runs.
    #[doc(alias = "m2Joint_IsMotorEnabled")]
    pub fn is_motor_enabled(&self) -> bool {
        self.row().motor_enabled.get()
    }

    /// Its motor's target (rad/s).
    #[doc(alias = "m2Joint_GetMotorSpeed")]
    pub fn motor_speed(&self) -> f32 {
        self.state.joints.drives[self.slot].motor_speed
    }

    /// The most torque that its motor applies (N·m).
    #[doc(alias = "m2Joint_GetMaxMotorEffort")]
    pub fn max_motor_effort(&self) -> f32 {
        self.state.joints.drives[self.slot].max_motor_effort
    }
}

impl JointMut<'_> {
    /// Lets the two bodies collide with each other or keeps them from it, and wakes them.
    #[doc(alias = "m2Joint_EnableConnectedCollision")]
    #[track_caller]
    pub fn set_collide_connected(&mut self, collide: bool) -> Result<(), Error> {
        self.submit(op::SetCollideConnected { collide })
    }

    /// Sets the game's value.
    #[doc(alias = "m2Joint_SetUserData")]
    #[track_caller]
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.submit(op::SetJointUserData { user_data })
    }

    /// Starts or stops the motor, and wakes the bodies.
    #[doc(alias = "m2Joint_EnableMotor")]
    #[track_caller]
    pub fn set_motor_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        self.submit(op::SetMotorEnabled { enabled })
    }

    /// Sets the motor's target (rad/s), and wakes the bodies.
    #[doc(alias = "m2Joint_SetMotorSpeed")]
    #[track_caller]
    pub fn set_motor_speed(&mut self, speed: f32) -> Result<(), Error> {
        self.submit(op::SetMotorSpeed { speed })
    }

    /// Sets the most torque that the motor applies (N·m), and wakes the bodies.
    #[doc(alias = "m2Joint_SetMaxMotorEffort")]
    #[track_caller]
    pub fn set_max_motor_effort(&mut self, effort: f32) -> Result<(), Error> {
        self.submit(op::SetMaxMotorEffort { effort })
    }
}
