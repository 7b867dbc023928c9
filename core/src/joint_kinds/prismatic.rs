//! A slider. B's anchor stays on a [`Rail`] whose normal is n, and B does not turn relative to A:
//!
//! ```text
//! C = (n · d, θ)
//! Ċ = (n · ḋ + ω_a n⊥ · d, ω_b - ω_a)
//! J = (-n, -(r_a + d) × n, n, r_b × n) and (0, -1, 0, 1)
//! ```
//!
//! The two rows are solved as one block. Its spring, motor and limits act on the travel along the rail.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, Rail, Setting};
use crate::error::Error;
use crate::state::Channel;
use crate::types::PrismaticJointDef;

#[derive(Clone, Copy)]
pub(super) struct Prismatic<'a>(pub JointRef<'a>);

impl Kind for Prismatic<'_> {
    type Def = PrismaticJointDef;
    const SETTINGS: &'static [Setting] = &[
        Setting::Motor,
        Setting::MaxMotorEffort,
        Setting::Limits,
        Setting::Softness,
        Setting::SpringSwitch,
        Setting::Spring,
    ];

    fn plan(def: &PrismaticJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        Rail::plan(new, def.local_axis_a)?;
        new.softness(def.constraint_hertz, def.constraint_damping_ratio);
        new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
        new.motor(def.motor_enabled, def.motor_speed, def.max_motor_force);
        new.limits("lower_translation", def.limit_enabled, def.lower_translation, def.upper_translation)
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let (joint, angle, [along, across]) = (self.0, self.0.angle() as f32, Rail(self.0).coordinates());
        let tied = |coordinate| Coordinate { twist: Some(angle), ..coordinate };
        // Against a soft rail the rows differ in softness, and then they are no block.
        let along = if joint.row().constraint_hertz > 0.0 { along } else { tied(along) };
        joint.add_drive(to, along, along);
        let hold = Goal::zero(joint.holding(to));
        to.row(Channel::Twist, Coordinate::angle(angle), hold);
        to.row(Channel::Hold, tied(across), hold);
    }

    fn separation(self) -> Separation {
        Separation { linear: Rail(self.0).distance(), angular: (self.0.angle() as f32).abs() }
    }

    fn reaction(self) -> Impulse {
        let along = self.0.passive_impulse() + self.0.impulse(Channel::Motor);
        Impulse { linear: Vec2::new(self.0.impulse(Channel::Hold), along), angular: self.0.twist_impulse() }
    }
}
