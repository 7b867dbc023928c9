//! A rope over two fixed points. Each side s leads from its fixed point to its anchor, with u = s / |s|:
//!
//! ```text
//! C = |s_a| + ratio · |s_b| - total
//! Ċ = u_a · (v_a + ω_a r_a⊥) + ratio · u_b · (v_b + ω_b r_b⊥)
//! J = (u_a, r_a × u_a, ratio · u_b, ratio · r_b × u_b)
//! ```

use glam::Vec2;

use super::kind::{Impulse, Kind, Separation};
use super::{Constraints, Coordinate, Goal, JointRef, Measure, NewJoint, Setting};
use crate::error::Error;
use crate::math::{Position, offset_between};
use crate::state::Channel;
use crate::types::PulleyJointDef;

#[derive(Clone, Copy)]
pub(crate) struct Pulley<'a>(pub JointRef<'a>);

impl Pulley<'_> {
    /// The points that A and B hang from (m, world space).
    pub(crate) fn ground_anchors(self) -> [Position; 2] {
        self.0.setup().ground_anchors
    }

    fn ratio(self) -> f32 {
        self.0.setup().ratio
    }

    /// In m.
    fn total(self) -> f64 {
        self.0.setup().total
    }

    /// s_a and s_b (m).
    pub(crate) fn ropes(self) -> [Vec2; 2] {
        let (fixed, anchors) = (self.ground_anchors(), self.0.points());
        [0, 1].map(|side| offset_between(fixed[side], anchors[side]))
    }

    fn weighted_lengths(self) -> f64 {
        let [a, b] = self.ropes().map(|rope| f64::from(rope.length()));
        a + f64::from(self.ratio()) * b
    }
}

impl Kind for Pulley<'_> {
    type Def = PulleyJointDef;
    const SETTINGS: &'static [Setting] = &[Setting::Softness, Setting::Ratio];

    fn plan(def: &PulleyJointDef, new: &mut NewJoint) -> Result<(), Error> {
        new.row.collide_connected = def.collide_connected.into();
        new.row.local_anchors = [def.local_anchor_a, def.local_anchor_b];
        new.setup.ground_anchors = [def.ground_anchor_a, def.ground_anchor_b];
        new.setup.ratio = def.ratio;
        Ok(())
    }

    #[inline(never)]
    fn constrain(self, to: &mut impl Constraints) {
        let measure = Measure::Ropes { arms: self.0.anchors().arms, ropes: self.ropes(), weights: [1.0, self.ratio()] };
        to.row(Channel::Hold, Coordinate::new(measure).minus(self.total() as f32), Goal::zero(self.0.holding(to)));
    }

    fn separation(self) -> Separation {
        Separation { linear: ((self.weighted_lengths() - self.total()) as f32).abs(), angular: 0.0 }
    }

    fn reaction(self) -> Impulse {
        Impulse { linear: Vec2::new(self.0.impulse(Channel::Hold), 0.0), angular: 0.0 }
    }

    fn constant(self) -> Option<f64> {
        Some(self.weighted_lengths())
    }

    fn path(self, [a, b]: [Position; 2]) -> Vec<Position> {
        let [over_a, over_b] = self.ground_anchors();
        vec![a, over_a, over_b, b]
    }
}
