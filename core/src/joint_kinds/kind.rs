//! What each kind of joint must say about itself.

use glam::Vec2;

use super::{Constraints, NewJoint};
use crate::error::Error;
use crate::math::Position;

/// Something that an op can change, on the kinds that have it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// The motor's switch and speed.
    Motor,
    MaxMotorEffort,
    /// The limits and their switch.
    Limits,
    SpringSwitch,
    /// The frequency and damping of its own spring.
    Spring,
    /// Those of what holds it together.
    Softness,
    /// The rest length and its range.
    Length,
    Offsets,
    MaxForce,
    Ratio,
    Target,
}

/// How far a joint is from what it holds.
pub(crate) struct Separation {
    /// In m.
    pub linear: f32,
    /// In rad.
    pub angular: f32,
}

/// What a joint carried in the last substep. Only the magnitudes matter, so any axes will do.
pub(super) struct Impulse {
    /// In N·s.
    pub linear: Vec2,
    /// In N·m·s.
    pub angular: f32,
}

/// A joint of one kind.
pub(super) trait Kind: Copy {
    type Def;
    const SETTINGS: &[Setting];

    /// Fills in the rows that are particular to the kind, or refuses the def.
    fn plan(def: &Self::Def, new: &mut NewJoint) -> Result<(), Error>;
    /// Breaks it into points and rows, at the start of a step.
    fn constrain(self, to: &mut impl Constraints);
    fn separation(self) -> Separation;
    fn reaction(self) -> Impulse;

    /// Its two stored angles after a step in which the bodies `turned` (rad). Most kinds keep θ in the first.
    #[inline(always)]
    fn turns_after(self, [angle, second]: [f64; 2], turned: [f64; 2]) -> [f64; 2] {
        [angle + (turned[1] - turned[0]), second]
    }

    /// The present value of what it keeps constant, if that is measured when it is made or its ratio changes.
    fn constant(self) -> Option<f64> {
        None
    }

    /// What is wrong with its loaded rows, beyond what their domains rule out.
    fn check(self) -> Result<(), &'static str> {
        Ok(())
    }

    /// The line to draw for it, given its anchors.
    fn path(self, anchors: [Position; 2]) -> Vec<Position> {
        anchors.to_vec()
    }
}
