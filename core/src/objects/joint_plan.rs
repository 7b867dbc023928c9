//! Turns each kind of joint def into rows, or refuses it.

use bytemuck::Zeroable;
use glam::Vec2;

use crate::error::{Error, require};
use crate::math::domain::LOCAL;
use crate::math::limits::MAX_REACH;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{Rot, clamp, max, offset_between, trig};
use crate::solver::joint_geometry;
use crate::state::{Joint, JointDrive, JointImpulse, JointSetup, Resolve, State};
use crate::types::JointDef;

/// The name under which a mouse joint's target is refused for being too far from its body.
pub(crate) const GRAB_POINT: &str = "target in body B's frame";

/// The rows of a joint that is yet to be made.
#[derive(Zeroable)]
pub(crate) struct NewJoint {
    pub(super) row: Joint,
    pub(super) drive: JointDrive,
    pub(super) setup: JointSetup,
    pub(super) impulse: JointImpulse,
    pub(super) user_data: u64,
}

pub(crate) fn plan(state: &State, def: &JointDef) -> Result<NewJoint, Error> {
    let ([a, b], user_data) = def.bodies_and_user_data();
    let bodies = [a.resolve(state)?, b.resolve(state)?];
    require(bodies[0] != bodies[1], "body_b", "must differ from `body_a`")?;
    let [a, b] = bodies.map(|body| state.bodies.transform(body));
    let row = Joint { bodies, kind: def.kind() as u8, reference: a.rotation.to(b.rotation), ..Joint::zeroed() };
    let mut new = NewJoint { row, user_data, ..NewJoint::zeroed() };
    let gap = |anchor_a, anchor_b| offset_between(a.world_point(anchor_a), b.world_point(anchor_b));

    new.row.collide_connected = match def {
        JointDef::Distance(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            let length =
                if def.length > 0.0 { def.length } else { gap(def.local_anchor_a, def.local_anchor_b).length() };
            new.setup.length = clamp(length, LINEAR_SLOP, MAX_REACH);
            let longest = if def.max_length > 0.0 { def.max_length } else { MAX_REACH };
            require(def.min_length <= longest, "min_length", "must not exceed `max_length`")?;
            (new.drive.lower, new.drive.upper) = (max(def.min_length, LINEAR_SLOP), max(longest, LINEAR_SLOP));
            new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
            def.collide_connected
        }
        JointDef::Revolute(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            new.softness(def.constraint_hertz, def.constraint_damping_ratio);
            new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
            new.motor(def.motor_enabled, def.motor_speed, def.max_motor_torque);
            new.limits("lower_angle", def.limit_enabled, def.lower_angle, def.upper_angle)?;
            def.collide_connected
        }
        JointDef::Prismatic(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            new.rail(def.local_axis_a, a.rotation.unapply(gap(def.local_anchor_a, def.local_anchor_b)))?;
            new.softness(def.constraint_hertz, def.constraint_damping_ratio);
            new.motor(def.motor_enabled, def.motor_speed, def.max_motor_force);
            new.limits("lower_translation", def.limit_enabled, def.lower_translation, def.upper_translation)?;
            def.collide_connected
        }
        JointDef::Weld(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            new.softness(def.linear_spring_hertz, def.linear_spring_damping_ratio);
            new.spring(false, def.angular_spring_hertz, def.angular_spring_damping_ratio);
            def.collide_connected
        }
        JointDef::Wheel(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            new.rail(def.local_axis_a, a.rotation.unapply(gap(def.local_anchor_a, def.local_anchor_b)))?;
            new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
            new.motor(def.motor_enabled, def.motor_speed, def.max_motor_torque);
            new.limits("lower_translation", def.limit_enabled, def.lower_translation, def.upper_translation)?;
            def.collide_connected
        }
        JointDef::Filter(_) => false,
        JointDef::Motor(def) => {
            (new.row.local_anchors[0], new.setup.angular_offset) = (def.linear_offset, def.angular_offset);
            (new.setup.max_force, new.drive.max_motor_effort) = (def.max_force, def.max_torque);
            new.setup.correction_factor = def.correction_factor;
            new.spring(false, def.spring_hertz, def.spring_damping_ratio);
            def.collide_connected
        }
        JointDef::Mouse(def) => {
            new.row.local_anchors[1] = b.local_point(def.target);
            LOCAL.check_axes(GRAB_POINT, new.row.local_anchors[1])?;
            (new.setup.ground_anchors[0], new.setup.max_force) = (def.target, def.max_force);
            new.spring(false, def.spring_hertz, def.spring_damping_ratio);
            def.collide_connected
        }
        JointDef::Gear(def) => {
            new.setup.ratio = def.ratio;
            [new.impulse.angle, new.impulse.second_angle] =
                [a, b].map(|end| trig::atan2(end.rotation.sin, end.rotation.cos).into());
            def.collide_connected
        }
        JointDef::Pulley(def) => {
            new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
            (new.setup.ground_anchors, new.setup.ratio) = ([def.ground_anchor_a, def.ground_anchor_b], def.ratio);
            def.collide_connected
        }
        JointDef::Ratchet(def) => {
            (new.setup.tooth_angle, new.setup.angular_offset) = (def.tooth_angle, def.phase);
            new.impulse.second_angle = joint_geometry::tooth_behind(&new.setup, 0.0);
            def.collide_connected
        }
    }
    .into();
    state.joints.pool.require_room(1, "joint_capacity")?;
    Ok(new)
}

pub(crate) fn require_ordered(argument: &'static str, lower: f32, upper: f32) -> Result<(), Error> {
    require(lower <= upper, argument, "must not exceed the upper limit")
}

impl NewJoint {
    fn softness(&mut self, hertz: f32, damping_ratio: f32) {
        (self.row.constraint_hertz, self.row.constraint_damping_ratio) = (hertz, damping_ratio);
    }

    fn spring(&mut self, enabled: bool, hertz: f32, damping_ratio: f32) {
        (self.row.spring_enabled, self.drive.spring_hertz, self.drive.spring_damping_ratio) =
            (enabled.into(), hertz, damping_ratio);
    }

    fn motor(&mut self, enabled: bool, speed: f32, max_effort: f32) {
        (self.row.motor_enabled, self.drive.motor_speed, self.drive.max_motor_effort) =
            (enabled.into(), speed, max_effort);
    }

    fn limits(&mut self, argument: &'static str, enabled: bool, lower: f32, upper: f32) -> Result<(), Error> {
        (self.row.limit_enabled, self.drive.lower, self.drive.upper) = (enabled.into(), lower, upper);
        require_ordered(argument, lower, upper)
    }

    /// `gap` leads from A's anchor to B's, in A's frame.
    fn rail(&mut self, axis: Vec2, gap: Vec2) -> Result<(), Error> {
        self.setup.axis = Rot::from_direction(axis).to_unit().direction();
        self.setup.length = self.setup.axis.dot(gap);
        require(axis != Vec2::ZERO, "local_axis_a", "must not be zero")
    }
}
