//! Places the joints' points and rows in batches.

use bytemuck::Zeroable;
use glam::Vec2;

use super::bodies::BodyAccess;
use super::joint_kernels::{AnchorLanes, Kernel, PointBatch, RowBatch, TwistLanes};
use super::schedule::{Packer, Schedule};
use crate::error::Error;
use crate::joint_kinds::{Anchors, Constraints, Coordinate, Goal, JointRef, Measure, PointConstraint, Response};
use crate::math::Softness;
use crate::math::lanes::LANES;
use crate::state::Channel;
use crate::store::{ScratchList, scratch};
use crate::types::Timing;

scratch! {
    struct Batches {
        /// For each batch of the schedule, its place in `points` or `rows`.
        pub(super) places: ScratchList<u32>,
        pub(super) points: ScratchList<PointBatch>,
        pub(super) rows: ScratchList<RowBatch>,
        /// The [`Channel`] of each lane of `rows`.
        pub(super) channels: ScratchList<[u8; LANES]>,
    }
}

impl Batches {
    pub(super) fn new(joints: u32, constraints: u32) -> Result<Self, Error> {
        let batches = Schedule::usual_batches(constraints);
        Ok(Self {
            places: ScratchList::new(batches)?,
            points: ScratchList::new(Schedule::usual_batches(joints))?,
            rows: ScratchList::new(batches)?,
            channels: ScratchList::new(batches)?,
        })
    }

    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.points.clear();
        self.rows.clear();
        self.channels.clear();
    }
}

/// Places the constraints of one joint.
pub(super) struct Builder<'a, 'schedule> {
    pub joint: JointRef<'a>,
    pub sides: [BodyAccess; 2],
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
        let (position, lane) = self.packer.place(Kernel::Point as u16, self.joint.slot.0, self.sides);
        if lane == 0 {
            self.batches.places.push(self.batches.points.len() as u32);
            self.batches.points.push(PointBatch::zeroed());
        }
        let batch = &mut self.batches.points[self.batches.places[position] as usize];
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
        let kernel = Kernel::for_measure(&coordinate.measure);
        let (position, lane) = self.packer.place(kernel as u16, self.joint.slot.0, self.sides);
        if lane == 0 {
            self.batches.places.push(self.batches.rows.len() as u32);
            self.batches.rows.push(RowBatch::zeroed());
            self.batches.channels.push([0; LANES]);
        }
        let place = self.batches.places[position] as usize;
        self.batches.channels[place][lane] = channel as u8;
        let batch = &mut self.batches.rows[place];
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
