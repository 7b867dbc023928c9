//! Couples the bodies' own angles φ, whole turns included:
//!
//! ```text
//! C = ratio · φ_a + φ_b - total
//! Ċ = ratio · ω_a + ω_b
//! J = (0, ratio, 0, 1)
//! ```
//!
//! Its two stored angles are φ_a and φ_b.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, Setting};
use crate::error::Error;
use crate::math::trig;
use crate::state::Channel;
use crate::types::GearJointDef;

#[derive(Clone, Copy)]
pub(super) struct Gear<'a>(pub JointRef<'a>);

impl Gear<'_> {
    fn ratio(self) -> f32 {
        self.0.setup().ratio
    }

    /// φ_a and φ_b (rad). The poses give the exact remainder of each stored angle.
    fn body_angles(self) -> [f64; 2] {
        let (joint, counted) = (self.0, [self.0.stored().angle, self.0.stored().second_angle]);
        [0, 1].map(|side| {
            let rotation = joint.state.bodies.motion[joint.row().bodies[side]].rotation;
            trig::unwind(trig::atan2(rotation.sin, rotation.cos), counted[side])
        })
    }

    fn weighted_angles(self) -> f64 {
        let [a, b] = self.body_angles();
        f64::from(self.ratio()) * a + b
    }

    /// C (rad).
    fn slip(self) -> f32 {
        (self.weighted_angles() - self.0.setup().total) as f32
    }
}

impl Kind for Gear<'_> {
    type Def = GearJointDef;
    const SETTINGS: &'static [Setting] = &[Setting::Softness, Setting::Ratio];

    fn plan(def: &GearJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.setup.ratio = def.ratio;
        let [a, b] = new.poses.map(|pose| trig::atan2(pose.rotation.sin, pose.rotation.cos));
        (new.impulse.angle, new.impulse.second_angle) = (a.into(), b.into());
        Ok(())
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        to.row(Channel::Hold, Coordinate::turns(self.slip(), [self.ratio(), 1.0]), Goal::zero(self.0.holding(to)));
    }

    fn separation(self) -> Separation {
        Separation { linear: 0.0, angular: self.slip().abs() }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: Vec2::ZERO, angular: self.0.impulse(Channel::Hold) }
    }

    fn turns_after(self, [a, b]: [f64; 2], turned: [f64; 2]) -> [f64; 2] {
        [a + turned[0], b + turned[1]]
    }

    fn constant(self) -> Option<f64> {
        Some(self.weighted_angles())
    }
}
