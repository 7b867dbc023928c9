//! B turns freely in the direction f = ±1, and back only as far as the last tooth that it passed:
//!
//! ```text
//! C = f · (θ - tooth) ≥ 0
//! Ċ = f · (ω_b - ω_a)
//! J = (0, -f, 0, f)
//! ```
//!
//! Its second stored angle is that tooth.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, NewJoint, Setting};
use crate::error::Error;
use crate::math::max;
use crate::state::Channel;
use crate::types::RatchetJointDef;

/// The last tooth that `angle` has passed (rad).
fn tooth_behind(angle: f64, tooth_angle: f32, phase: f32) -> f64 {
    let (tooth_angle, phase) = (f64::from(tooth_angle), f64::from(phase));
    ((angle - phase) / tooth_angle).floor() * tooth_angle + phase
}

#[derive(Clone, Copy)]
pub(crate) struct Ratchet<'a>(pub JointRef<'a>);

impl Ratchet<'_> {
    /// The angle between teeth (rad), whose sign is the free direction.
    pub(crate) fn tooth_angle(self) -> f32 {
        self.0.setup().tooth_angle
    }

    /// The angle of one tooth (rad).
    pub(crate) fn phase(self) -> f32 {
        self.0.setup().angular_offset
    }

    fn engaged_tooth(self) -> f64 {
        self.0.stored().second_angle
    }

    /// C (rad).
    fn play(self) -> f32 {
        self.tooth_angle().signum() * (self.0.angle() - self.engaged_tooth()) as f32
    }
}

impl Kind for Ratchet<'_> {
    type Def = RatchetJointDef;
    const SETTINGS: &'static [Setting] = &[Setting::Softness];

    fn plan(def: &RatchetJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.setup.tooth_angle = def.tooth_angle;
        new.setup.angular_offset = def.phase;
        new.impulse.second_angle = tooth_behind(0.0, def.tooth_angle, def.phase);
        Ok(())
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let free = self.tooth_angle().signum();
        to.row(Channel::Hold, Coordinate::turns(self.play(), [-free, free]), Goal::at_least_zero(self.0.holding(to)));
    }

    fn separation(self) -> Separation {
        Separation { linear: 0.0, angular: max(-self.play(), 0.0) }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: Vec2::ZERO, angular: self.0.impulse(Channel::Hold) }
    }

    fn turns_after(self, [angle, engaged]: [f64; 2], turned: [f64; 2]) -> [f64; 2] {
        let angle = angle + (turned[1] - turned[0]);
        let passed = tooth_behind(angle, self.tooth_angle(), self.phase());
        let has_clicked = passed.is_finite() && (passed - engaged) * f64::from(self.tooth_angle()) > 0.0;
        [angle, if has_clicked { passed } else { engaged }]
    }

    fn check(self) -> Result<(), &'static str> {
        if self.tooth_angle() == 0.0 { Err("it is a ratchet without teeth") } else { Ok(()) }
    }
}
