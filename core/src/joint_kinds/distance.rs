//! A rod, a spring or a rope. With u = d / |d|:
//!
//! ```text
//! C = |d| - length
//! Ċ = u · ḋ
//! J = (-u, -r_a × u, u, r_b × u)
//! ```
//!
//! A rod holds C rigidly. Otherwise a spring pulls on it, a motor drives Ċ, and limits keep |d| within its range.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, Measure, NewJoint, Response, Setting};
use crate::error::{Error, require};
use crate::math::limits::MAX_REACH;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{clamp, max};
use crate::state::Channel;
use crate::types::DistanceJointDef;

#[derive(Clone, Copy)]
pub(super) struct Distance<'a>(pub JointRef<'a>);

impl Distance<'_> {
    /// In m.
    fn rest_length(self) -> f32 {
        self.0.setup().length
    }

    /// Its least and greatest lengths (m).
    fn range(self) -> [f32; 2] {
        [self.0.drive().lower, self.0.drive().upper]
    }

    fn is_rod(self) -> bool {
        !self.0.row().spring_enabled.get() && !self.0.row().motor_enabled.get()
    }

    fn has_spring(self) -> bool {
        self.0.row().spring_enabled.get() && self.0.drive().spring_hertz > 0.0
    }
}

impl Kind for Distance<'_> {
    type Def = DistanceJointDef;
    const SETTINGS: &'static [Setting] =
        &[Setting::SpringSwitch, Setting::Spring, Setting::Length, Setting::Motor, Setting::MaxMotorEffort];

    fn plan(def: &DistanceJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        let length = if def.length > 0.0 { def.length } else { new.gap().length() };
        new.setup.length = clamp(length, LINEAR_SLOP, MAX_REACH);
        let longest = if def.max_length > 0.0 { def.max_length } else { MAX_REACH };
        new.drive.lower = max(def.min_length, LINEAR_SLOP);
        new.drive.upper = max(longest, LINEAR_SLOP);
        new.spring(def.spring_enabled, def.spring_hertz, def.spring_damping_ratio);
        new.motor(def.motor_enabled, def.motor_speed, def.max_motor_force);
        require(def.min_length <= longest, "min_length", "must not exceed `max_length`")
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let (joint, [shortest, longest]) = (self.0, self.range());
        let length = Coordinate::new(Measure::Distance { anchors: joint.anchors(), sign: 1.0 });
        if self.is_rod() {
            // A rod that its range contradicts would fight the limit for ever.
            let held = clamp(self.rest_length(), shortest, longest);
            return to.row(Channel::Hold, length.minus(held), Goal::zero(to.rigid()));
        }
        if self.has_spring()
            && let Some(spring) = joint.spring(to.timing().h)
        {
            to.row(Channel::Hold, length.minus(self.rest_length()), Goal::zero(Response::Spring(spring)));
        }
        joint.add_motor(to, length);
        // A motor would wind the ends through each other.
        if shortest > LINEAR_SLOP || joint.row().motor_enabled.get() {
            joint.add_lower_limit(to, length);
        }
        if longest < MAX_REACH {
            joint.add_upper_limit(to, length);
        }
    }

    fn separation(self) -> Separation {
        let length = self.0.anchors().gap.length();
        let is_rope = !self.is_rod() && !self.has_spring();
        let linear = if is_rope { self.0.beyond_limits(length) } else { (length - self.rest_length()).abs() };
        Separation { linear, angular: 0.0 }
    }

    fn reaction(self) -> Impulse {
        let along = self.0.impulse(Channel::Hold) + self.0.impulse(Channel::Motor) + self.0.passive_impulse();
        Impulse { linear: Vec2::new(along, 0.0), angular: 0.0 }
    }
}
