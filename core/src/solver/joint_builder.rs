//! Places the joints' points and rows in batches.

use glam::Vec2;

use super::bodies::BodyAccess;
use super::joint_batches::Batches;
use super::joint_kernels::{AnchorLanes, Kernel, RowBatch, TwistLanes};
use super::schedule::Packer;
use crate::joint_kinds::{Anchors, Constraints, Coordinate, Goal, JointRef, Measure, PointConstraint, Response};
use crate::math::Softness;
use crate::state::Channel;
use crate::types::Timing;

/// Places the constraints of one joint.
pub(super) struct Builder<'a, 'schedule> {
    pub joint: JointRef<'a>,
    pub sides: [BodyAccess; 2],
    /// Whether the joint found no colour, as at a body with dozens.
    pub is_overflow: bool,
    pub timing: Timing,
    pub rigid: Softness,
    /// As [`Timing::warm_scale`], from the joint's own last substep.
    pub warm_scale: f32,
    pub packer: &'a mut Packer<'schedule>,
    pub batches: &'a mut Batches,
    /// By solver row, Σ λ · r over the last impulses λ on a body and their arms r (N·s·m).
    pub tensions: &'a mut [f32],
}

impl Builder<'_, '_> {
    /// Schedules a constraint, and returns the index of its batch among those of its kind, and its lane.
    #[inline(always)]
    fn place(&mut self, kernel: Kernel) -> (usize, usize) {
        if self.is_overflow {
            self.packer.place_alone(kernel as u16, self.joint.slot.0, self.sides);
            return self.batches.add_lone(kernel).locate(0);
        }
        let (position, lane) = self.packer.place(kernel as u16, self.joint.slot.0, self.sides);
        let place = if lane == 0 { self.batches.add(kernel) } else { self.batches.places[position] };
        place.locate(lane)
    }

    /// `impulse` acts on B, and its opposite on A.
    #[inline(always)]
    fn add_tension(&mut self, arms: [Vec2; 2], impulse: Vec2) {
        self.tensions[self.sides[0].write.get()] -= impulse.dot(arms[0]);
        self.tensions[self.sides[1].write.get()] += impulse.dot(arms[1]);
    }
}

impl Constraints for Builder<'_, '_> {
    #[inline(always)]
    fn timing(&self) -> Timing {
        self.timing
    }

    #[inline(always)]
    fn rigid(&self) -> Response {
        Response::Holding(self.rigid)
    }

    fn is_b_movable(&self) -> bool {
        self.sides[1].is_movable()
    }

    fn leave_a_out(&mut self) {
        self.sides[0] = BodyAccess::FIXED;
    }

    #[inline(always)]
    fn point(&mut self, PointConstraint { anchors, goal, twist, compliance }: PointConstraint) {
        let (index, lane) = self.place(Kernel::Point);
        let batch = &mut self.batches.points[index];
        set_anchors(&mut batch.anchors, lane, anchors);
        set_twist(&mut batch.twist, lane, twist);
        batch.response.set(lane, goal.response);
        batch.target_rate.set(lane, goal.target_rate);
        batch.max_impulse.0[lane] = goal.max_impulse;
        batch.compliance.0[lane] = compliance;
        let impulse = self.joint.stored().point * self.warm_scale;
        batch.impulse.set(lane, impulse);
        self.add_tension(anchors.arms, impulse);
    }

    fn row(&mut self, channel: Channel, coordinate: Coordinate, goal: Goal<f32>) {
        let (index, lane) = self.place(Kernel::for_measure(&coordinate.measure));
        self.batches.channels[index][lane] = channel as u8;
        let batch = &mut self.batches.rows[index];
        batch.offset.0[lane] = coordinate.offset;
        set_measure(batch, lane, coordinate.measure);
        set_twist(&mut batch.twist, lane, coordinate.twist);
        batch.response.set(lane, goal.response);
        batch.target_rate.0[lane] = goal.target_rate;
        batch.max_impulse.0[lane] = goal.max_impulse;
        batch.one_sided.0[lane] = goal.one_sided.into();
        let impulse = self.joint.stored().channels[channel as usize] * self.warm_scale;
        batch.impulse.0[lane] = impulse;
        match coordinate.measure {
            Measure::Distance { anchors, sign } => {
                self.add_tension(anchors.arms, sign * impulse * anchors.gap.normalize_or_zero())
            }
            Measure::Slide { anchors: Anchors { arms, gap }, axis } => {
                self.add_tension([arms[0] + gap, arms[1]], impulse * axis)
            }
            Measure::Turns { .. } | Measure::Ropes { .. } => {}
        }
    }
}

fn set_measure(batch: &mut RowBatch, lane: usize, measure: Measure) {
    match measure {
        Measure::Turns { weights } => [batch.weights[0].0[lane], batch.weights[1].0[lane]] = weights,
        Measure::Distance { anchors, sign } => {
            set_anchors(&mut batch.anchors, lane, anchors);
            batch.weights[1].0[lane] = sign;
        }
        Measure::Slide { anchors, axis } => {
            set_anchors(&mut batch.anchors, lane, anchors);
            batch.axis.set(lane, axis);
        }
        Measure::Ropes { arms, ropes, weights } => {
            for side in 0..2 {
                batch.anchors.arms[side].set(lane, arms[side]);
                batch.ropes[side].set(lane, ropes[side]);
                batch.weights[side].0[lane] = weights[side];
            }
        }
    }
}

#[inline(always)]
fn set_anchors(lanes: &mut AnchorLanes, lane: usize, Anchors { arms, gap }: Anchors) {
    lanes.arms[0].set(lane, arms[0]);
    lanes.arms[1].set(lane, arms[1]);
    lanes.gap.set(lane, gap);
}

/// A new batch is all zeros, which is untied.
#[inline(always)]
fn set_twist(lanes: &mut TwistLanes, lane: usize, twist: Option<f32>) {
    if let Some(error) = twist {
        (lanes.tied.0[lane], lanes.start.0[lane]) = (1.0, error);
    }
}
