//! The anchors stay together, and B does not turn relative to A:
//!
//! ```text
//! C = (d, θ)
//! Ċ = (ḋ, ω_b - ω_a)
//! J = (-I, -r_a⊥, I, r_b⊥) and (0, -1, 0, 1)
//! ```
//!
//! A rigid weld solves them as one block. Its softness is that of d, and its spring is on θ.

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, PointConstraint, Setting};
use crate::error::Error;
use crate::state::Channel;
use crate::types::WeldJointDef;

#[derive(Clone, Copy)]
pub(super) struct Weld<'a>(pub JointRef<'a>);

impl Kind for Weld<'_> {
    type Def = WeldJointDef;
    const SETTINGS: &'static [Setting] = &[Setting::Spring, Setting::Softness];

    fn plan(def: &WeldJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        new.softness(def.linear_spring_hertz, def.linear_spring_damping_ratio);
        new.spring(false, def.angular_spring_hertz, def.angular_spring_damping_ratio);
        Ok(())
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let (joint, drive, angle) = (self.0, self.0.drive(), self.0.angle() as f32);
        let bending = to.holding(drive.spring_hertz, drive.spring_damping_ratio);
        to.row(Channel::Twist, Coordinate::angle(angle), Goal::zero(bending));
        let is_rigid = joint.row().constraint_hertz == 0.0 && drive.spring_hertz == 0.0;
        let pin = PointConstraint::new(joint.anchors(), Goal::zero(joint.holding(to)));
        to.point(PointConstraint { twist: is_rigid.then_some(angle), ..pin });
    }

    fn separation(self) -> Separation {
        Separation { linear: self.0.anchors().gap.length(), angular: (self.0.angle() as f32).abs() }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: self.0.stored().point, angular: self.0.twist_impulse() }
    }
}
