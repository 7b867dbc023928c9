//! A wheel on a suspension. B's anchor stays on a [`Rail`] whose normal is n:
//!
//! ```text
//! C = n · d
//! Ċ = n · ḋ + ω_a n⊥ · d
//! J = (-n, -(r_a + d) × n, n, r_b × n)
//! ```
//!
//! Its spring and limits act on the travel along the rail, and its motor on θ.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, Rail, Setting};
use crate::error::Error;
use crate::state::Channel;
use crate::types::WheelJointDef;

#[derive(Clone, Copy)]
pub(super) struct Wheel<'a>(pub JointRef<'a>);

impl Kind for Wheel<'_> {
    type Def = WheelJointDef;
    const SETTINGS: &'static [Setting] =
        &[Setting::Motor, Setting::MaxMotorEffort, Setting::Limits, Setting::SpringSwitch, Setting::Spring];

    fn plan(def: &WheelJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        Rail::plan(new, def.local_axis_a)?;
        new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
        new.motor(def.motor_enabled, def.motor_speed, def.max_motor_torque);
        new.limits("lower_translation", def.limit_enabled, def.lower_translation, def.upper_translation)
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let [along, across] = Rail(self.0).coordinates();
        // A motor looks only at the rate, so the angle itself is not needed.
        self.0.add_drive(to, along, Coordinate::angle(0.0));
        to.row(Channel::Hold, across, Goal::zero(self.0.holding(to)));
    }

    fn separation(self) -> Separation {
        Separation { linear: Rail(self.0).distance(), angular: 0.0 }
    }

    fn reaction(self) -> Impulse {
        let linear = Vec2::new(self.0.impulse(Channel::Hold), self.0.passive_impulse());
        Impulse { linear, angular: self.0.impulse(Channel::Motor) }
    }
}
