//! Holds nothing, so it has no constraint, rate or Jacobian. It only keeps its bodies from colliding.

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, JointRef, NewJoint, Setting};
use crate::error::Error;
use crate::types::FilterJointDef;

#[derive(Clone, Copy)]
#[expect(dead_code, reason = "every kind wraps its joint")]
pub(super) struct Filter<'a>(pub JointRef<'a>);

impl Kind for Filter<'_> {
    type Def = FilterJointDef;
    const SETTINGS: &'static [Setting] = &[];

    fn plan(_: &FilterJointDef, _: &mut NewJoint) -> Result<(), Error> {
        Ok(())
    }

    fn constrain(self, _: &mut impl Constraints) {}

    fn separation(self) -> Separation {
        Separation { linear: 0.0, angular: 0.0 }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: Vec2::ZERO, angular: 0.0 }
    }
}
