//! A hinge. The anchors stay together:
//!
//! ```text
//! C = d
//! Ċ = ḋ
//! J = (-I, -r_a⊥, I, r_b⊥)
//! ```
//!
//! Its spring, motor and limits act on θ, with J = (0, -1, 0, 1).

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, PointConstraint, Setting};
use crate::error::Error;
use crate::state::Channel;
use crate::types::RevoluteJointDef;

#[derive(Clone, Copy)]
pub(super) struct Revolute<'a>(pub JointRef<'a>);

impl Kind for Revolute<'_> {
    type Def = RevoluteJointDef;
    const SETTINGS: &'static [Setting] = &[
        Setting::Motor,
        Setting::MaxMotorEffort,
        Setting::Limits,
        Setting::SpringSwitch,
        Setting::Spring,
        Setting::Softness,
    ];

    fn plan(def: &RevoluteJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        new.softness(def.constraint_hertz, def.constraint_damping_ratio);
        new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
        new.motor(def.motor_enabled, def.motor_speed, def.max_motor_torque);
        new.limits("lower_angle", def.limit_enabled, def.lower_angle, def.upper_angle)
    }

    #[inline(always)]
    fn constrain(self, to: &mut impl Constraints) {
        let (joint, row) = (self.0, self.0.row());
        if row.spring_enabled.get() || row.motor_enabled.get() || row.limit_enabled.get() {
            let angle = Coordinate::angle(joint.angle() as f32);
            joint.add_drive(to, angle, angle);
        }
        to.point(PointConstraint::new(joint.anchors(), Goal::zero(joint.holding(to))));
    }

    fn separation(self) -> Separation {
        let joint = self.0;
        let angular = if joint.row().limit_enabled.get() { joint.beyond_limits(joint.angle() as f32) } else { 0.0 };
        Separation { linear: joint.anchors().gap.length(), angular }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: self.0.stored().point, angular: self.0.passive_impulse() + self.0.impulse(Channel::Motor) }
    }
}
