//! A servo. A's anchor is the target for B's origin:
//!
//! ```text
//! C = (d, θ - angular_offset)
//! Ċ = (ḋ, ω_b - ω_a)
//! J = (-I, -r_a⊥, I, r_b⊥) and (0, -1, 0, 1)
//! ```
//!
//! It drives Ċ to -C · correction_factor / dt, or pulls on C with a spring, within a force and a torque.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, PointConstraint, Response, Setting};
use crate::error::Error;
use crate::state::{Channel, Joint, JointSetup};
use crate::types::{MotorJointDef, Timing};

#[derive(Clone, Copy)]
pub(crate) struct Motor<'a>(pub JointRef<'a>);

impl Motor<'_> {
    /// The target for B's origin, in A's frame (m).
    pub(crate) fn linear_offset(self) -> Vec2 {
        self.0.row().local_anchors[0]
    }

    /// The target for θ (rad).
    pub(crate) fn angular_offset(self) -> f32 {
        self.0.setup().angular_offset
    }

    pub(crate) fn set_offsets(row: &mut Joint, setup: &mut JointSetup, linear: Vec2, angular: f32) {
        row.local_anchors[0] = linear;
        setup.angular_offset = angular;
    }

    /// In N·m.
    pub(crate) fn max_torque(self) -> f32 {
        self.0.drive().max_motor_effort
    }

    fn angle_error(self) -> f32 {
        self.0.angle() as f32 - self.angular_offset()
    }
}

impl Kind for Motor<'_> {
    type Def = MotorJointDef;
    const SETTINGS: &'static [Setting] =
        &[Setting::MaxMotorEffort, Setting::Spring, Setting::Offsets, Setting::MaxForce];

    fn plan(def: &MotorJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        Self::set_offsets(&mut new.row, &mut new.setup, def.linear_offset, def.angular_offset);
        new.setup.max_force = def.max_force;
        new.drive.max_motor_effort = def.max_torque;
        new.setup.correction_factor = def.correction_factor;
        new.spring(false, def.spring_hertz, def.spring_damping_ratio);
        Ok(())
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let (anchors, error, Timing { dt, h, .. }) = (self.0.anchors(), self.angle_error(), to.timing());
        let closing = -self.0.setup().correction_factor / dt;
        let (turn, shift) = match self.0.spring(h).map(Response::Spring) {
            Some(spring) => (Goal::zero(spring), Goal::zero(spring)),
            None => (Goal::rate(closing * error), Goal::rate(closing * anchors.gap)),
        };
        to.row(Channel::Twist, Coordinate::angle(error), turn.within(self.max_torque() * h));
        to.point(PointConstraint::new(anchors, shift.within(self.0.setup().max_force * h)));
    }

    fn separation(self) -> Separation {
        Separation { linear: self.0.anchors().gap.length(), angular: self.angle_error().abs() }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: self.0.stored().point, angular: self.0.twist_impulse() }
    }
}
