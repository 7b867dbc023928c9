//! The two constraints that every joint is built from: a point, and a row on one coordinate.

use bytemuck::Zeroable;
use glam::Vec2;

use super::Anchors;
use crate::math::Softness;
use crate::math::tuning::MAX_STORED_IMPULSE;
use crate::state::Channel;
use crate::types::Timing;

/// Takes the constraints of one joint. They are solved in the order given, so the last one wins.
pub(crate) trait Constraints {
    fn timing(&self) -> Timing;
    /// As stiff as the solver can be.
    fn rigid(&self) -> Response;
    /// Whether the step can move B.
    fn is_b_movable(&self) -> bool;
    /// From here on, A neither feels the joint nor moves it.
    fn leave_a_out(&mut self);
    fn point(&mut self, point: PointConstraint);
    fn row(&mut self, channel: Channel, coordinate: Coordinate, goal: Goal<f32>);

    /// A spring, or at 0 Hz as stiff as the solver can be.
    #[inline(always)]
    fn holding(&self, hertz: f32, damping_ratio: f32) -> Response {
        if hertz > 0.0 {
            Response::Spring(Softness::spring(hertz, damping_ratio, self.timing().h))
        } else {
            self.rigid()
        }
    }
}

/// How a constraint answers a position error.
#[derive(Clone, Copy)]
pub(crate) enum Response {
    /// Pushes it away with this softness, and gives back the energy of the push when relaxing.
    Holding(Softness),
    /// As a true spring, the same in both passes.
    Spring(Softness),
}

/// What a row does with its coordinate, or a point with its gap.
#[derive(Clone, Copy)]
pub(crate) struct Goal<Rate> {
    pub response: Response,
    pub target_rate: Rate,
    pub max_impulse: f32,
    pub one_sided: bool,
}

impl<Rate: Zeroable> Goal<Rate> {
    /// Brings it to zero.
    #[inline(always)]
    pub(super) fn zero(response: Response) -> Self {
        Self { response, target_rate: Rate::zeroed(), max_impulse: MAX_STORED_IMPULSE, one_sided: false }
    }

    /// Changes it at a steady rate.
    pub(super) fn rate(target_rate: Rate) -> Self {
        Self { target_rate, ..Self::zero(Response::Holding(Softness::RIGID)) }
    }

    pub(super) fn within(self, max_impulse: f32) -> Self {
        Self { max_impulse, ..self }
    }

    /// Only keeps it from falling below zero.
    pub(super) fn at_least_zero(response: Response) -> Self {
        Self { one_sided: true, ..Self::zero(response) }
    }
}

/// Constrains the gap between two anchors, on both axes at once.
#[derive(Clone, Copy)]
pub(crate) struct PointConstraint {
    pub anchors: Anchors,
    pub goal: Goal<Vec2>,
    /// As in [`Coordinate`].
    pub twist: Option<f32>,
    /// Added to the inverse mass (1/kg), it makes a spring whose stiffness is the same in every direction.
    pub compliance: f32,
}

impl PointConstraint {
    #[inline(always)]
    pub(super) fn new(anchors: Anchors, goal: Goal<Vec2>) -> Self {
        Self { anchors, goal, twist: None, compliance: 0.0 }
    }
}

/// The part of a coordinate that follows the bodies through a step.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    /// `weights · (turn_a, turn_b)`, with the angles turned in this step.
    Turns { weights: [f32; 2] },
    /// `sign · |gap|`
    Distance { anchors: Anchors, sign: f32 },
    /// `axis · gap`, where the axis turns with A.
    Slide { anchors: Anchors, axis: Vec2 },
    /// `weights · (|rope_a|, |rope_b|)`, where each rope leads from a fixed point to an anchor.
    Ropes { arms: [Vec2; 2], ropes: [Vec2; 2], weights: [f32; 2] },
}

/// What a row constrains: `offset` plus a measure.
#[derive(Clone, Copy)]
pub(crate) struct Coordinate {
    pub measure: Measure,
    pub offset: f32,
    /// The error in the angle, if a row holds that too and this one is to be solved with it as one block.
    pub twist: Option<f32>,
}

impl Coordinate {
    pub(super) fn new(measure: Measure) -> Self {
        Self { measure, offset: 0.0, twist: None }
    }

    /// A weighted sum of the bodies' angles, which is `start` at the start of the step.
    pub(super) fn turns(start: f32, weights: [f32; 2]) -> Self {
        Self { offset: start, ..Self::new(Measure::Turns { weights }) }
    }

    /// B's angle relative to A, which is `start` at the start of the step.
    pub(super) fn angle(start: f32) -> Self {
        Self::turns(start, [-1.0, 1.0])
    }

    pub(super) fn minus(self, value: f32) -> Self {
        Self { offset: self.offset - value, ..self }
    }

    pub(super) fn negated(self) -> Self {
        let measure = match self.measure {
            Measure::Turns { weights: [a, b] } => Measure::Turns { weights: [-a, -b] },
            Measure::Distance { anchors, sign } => Measure::Distance { anchors, sign: -sign },
            Measure::Slide { anchors, axis } => Measure::Slide { anchors, axis: -axis },
            Measure::Ropes { arms, ropes, weights: [a, b] } => Measure::Ropes { arms, ropes, weights: [-a, -b] },
        };
        Self { measure, offset: -self.offset, ..self }
    }
}
