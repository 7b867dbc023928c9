//! Breaks each kind of joint into points and rows, and seats them in batches.

use bytemuck::Zeroable;
use glam::Vec2;

use super::bodies::Seat;
use super::joint_geometry::{
    Anchors, {self},
};
use super::joint_kernels::{AnchorLanes, Kernel, PointBatch, Response, RowBatch, TwistLanes};
use super::schedule::{Packer, Schedule};
use crate::error::Error;
use crate::math::Softness;
use crate::math::lanes::LANES;
use crate::math::limits::MAX_REACH;
use crate::math::tuning::{LINEAR_SLOP, MAX_STORED_IMPULSE};
use crate::state::{Channel, Joint, JointDrive, JointSetup, State};
use crate::store::{ScratchList, scratch};
use crate::types::{JointKind, JointSlot, Timing};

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

/// What a row measures. [`Kernel`] gives the meaning of the fields.
#[derive(Clone, Copy)]
struct Coordinate {
    kernel: Kernel,
    start: f32,
    weights: [f32; 2],
    arms: [Vec2; 2],
    gap: Vec2,
    axis: Vec2,
    /// The error in the angle, if a row holds that too and this one is to be solved with it.
    twist: Option<f32>,
}

impl Coordinate {
    fn angle(start: f32) -> Self {
        let zero = Vec2::ZERO;
        Self { kernel: Kernel::Angle, start, weights: [-1.0, 1.0], arms: [zero; 2], gap: zero, axis: zero, twist: None }
    }

    fn between(kernel: Kernel, Anchors { arms, gap, .. }: Anchors) -> Self {
        Self { kernel, arms, gap, ..Self::angle(0.0) }
    }

    fn minus(self, value: f32) -> Self {
        Self { start: self.start - value, ..self }
    }

    fn negated(self) -> Self {
        Self { start: -self.start, weights: self.weights.map(|weight| -weight), axis: -self.axis, ..self }
    }
}

/// What a row does with its coordinate, or a point with its gap.
#[derive(Clone, Copy)]
struct Goal<Rate> {
    response: Response,
    target_rate: Rate,
    max_impulse: f32,
    one_sided: bool,
}

impl<Rate: Zeroable> Goal<Rate> {
    /// Brings it to zero.
    #[inline(always)]
    fn zero(response: Response) -> Self {
        Self { response, target_rate: Rate::zeroed(), max_impulse: MAX_STORED_IMPULSE, one_sided: false }
    }

    /// Changes it at a steady rate.
    fn rate(target_rate: Rate) -> Self {
        Self { target_rate, ..Self::zero(Response::Holding(Softness::RIGID)) }
    }

    fn within(self, max_impulse: f32) -> Self {
        Self { max_impulse, ..self }
    }

    /// Only keeps it from falling below zero.
    fn at_least_zero(response: Response) -> Self {
        Self { one_sided: true, ..Self::zero(response) }
    }
}

/// Seats the constraints of one joint. They are solved in the order given, so the last one wins.
pub(super) struct Builder<'a, 'schedule> {
    pub state: &'a State,
    pub joint: JointSlot,
    pub seats: [Seat; 2],
    pub timing: Timing,
    pub rigid: Softness,
    pub packer: &'a mut Packer<'schedule>,
    pub batches: &'a mut Batches,
}

impl<'a> Builder<'a, '_> {
    #[inline(always)]
    pub(super) fn build(mut self) {
        let (state, joint, row) = (self.state, self.joint, self.joint_row());
        let holding = self.holding(row.constraint_hertz, row.constraint_damping_ratio);
        match row.kind() {
            JointKind::Distance => self.distance(),
            JointKind::Revolute => {
                if row.spring_enabled.get() || row.motor_enabled.get() || row.limit_enabled.get() {
                    let angle = Coordinate::angle(self.angle());
                    self.drive(angle, angle);
                }
                self.point(Anchors::of(state, joint), Goal::zero(holding), None, 0.0);
            }
            JointKind::Prismatic => {
                let (angle, [along, across]) = (self.angle(), self.rail());
                let tied = |coordinate| Coordinate { twist: Some(angle), ..coordinate };
                // Against a soft rail the rows differ in softness, and then they are no block.
                let along = if row.constraint_hertz > 0.0 { along } else { tied(along) };
                self.drive(along, along);
                self.row(Channel::Twist, Coordinate::angle(angle), Goal::zero(holding));
                self.row(Channel::Hold, tied(across), Goal::zero(holding));
            }
            JointKind::Weld => {
                let (angle, drive) = (self.angle(), self.joint_drive());
                let bending = self.holding(drive.spring_hertz, drive.spring_damping_ratio);
                let rigid = row.constraint_hertz == 0.0 && drive.spring_hertz == 0.0;
                self.row(Channel::Twist, Coordinate::angle(angle), Goal::zero(bending));
                self.point(Anchors::of(state, joint), Goal::zero(holding), rigid.then_some(angle), 0.0);
            }
            JointKind::Wheel => {
                let [along, across] = self.rail();
                self.drive(along, Coordinate::angle(0.0));
                self.row(Channel::Hold, across, Goal::zero(holding));
            }
            JointKind::Filter => {}
            JointKind::Motor => self.servo(),
            JointKind::Mouse => self.mouse(),
            JointKind::Gear => {
                let slip = Coordinate::angle(joint_geometry::slip(state, joint));
                self.row(Channel::Hold, Coordinate { weights: [self.setup().ratio, 1.0], ..slip }, Goal::zero(holding));
            }
            JointKind::Pulley => {
                let (anchors, setup) = (Anchors::of(state, joint), self.setup());
                let ([gap, axis], weights) = (anchors.ropes(setup), [1.0, setup.ratio]);
                let rope = Coordinate { gap, axis, weights, ..Coordinate::between(Kernel::Pulley, anchors) };
                self.row(Channel::Hold, rope.minus(setup.total as f32), Goal::zero(holding));
            }
            JointKind::Ratchet => {
                let (free, play) = (self.setup().tooth_angle.signum(), joint_geometry::ratchet_play(state, joint));
                self.row(
                    Channel::Hold,
                    Coordinate { weights: [-free, free], ..Coordinate::angle(play) },
                    Goal::at_least_zero(holding),
                );
            }
        }
    }

    #[inline(always)]
    fn joint_row(&self) -> &'a Joint {
        &self.state.joints.rows[self.joint]
    }

    fn joint_drive(&self) -> &'a JointDrive {
        &self.state.joints.drives[self.joint]
    }

    fn setup(&self) -> &'a JointSetup {
        &self.state.joints.setups[self.joint]
    }

    fn angle(&self) -> f32 {
        joint_geometry::angle(self.state, self.joint) as f32
    }

    /// A slider's travel, and its distance from its rail.
    fn rail(&self) -> [Coordinate; 2] {
        let (slide, axis) = (
            Coordinate::between(Kernel::Slide, Anchors::of(self.state, self.joint)),
            joint_geometry::axis(self.state, self.joint),
        );
        [Coordinate { axis, ..slide }.minus(self.setup().length), Coordinate { axis: axis.perp(), ..slide }]
    }

    /// A spring, or at 0 Hz as stiff as the solver can be.
    #[inline(always)]
    fn holding(&self, hertz: f32, damping_ratio: f32) -> Response {
        if hertz > 0.0 {
            Response::Spring(Softness::spring(hertz, damping_ratio, self.timing.h))
        } else {
            Response::Holding(self.rigid)
        }
    }

    /// The joint's own spring. At 0 Hz there is none.
    fn spring(&self) -> Option<Softness> {
        let drive = self.joint_drive();
        (drive.spring_hertz > 0.0)
            .then(|| Softness::spring(drive.spring_hertz, drive.spring_damping_ratio, self.timing.h))
    }

    /// The spring and limits on a joint's free coordinate, and its motor on `driven`.
    fn drive(&mut self, free: Coordinate, driven: Coordinate) {
        let (row, drive) = (self.joint_row(), self.joint_drive());
        if let Some(spring) = self.spring().filter(|_| row.spring_enabled.get()) {
            self.row(Channel::Spring, free, Goal::zero(Response::Spring(spring)));
        }
        if row.motor_enabled.get() {
            self.row(
                Channel::Motor,
                driven,
                Goal::rate(drive.motor_speed).within(drive.max_motor_effort * self.timing.h),
            );
        }
        if row.limit_enabled.get() {
            self.limits(free, [true, true]);
        }
    }

    fn limits(&mut self, coordinate: Coordinate, [lower, upper]: [bool; 2]) {
        let (drive, goal) = (self.joint_drive(), Goal::at_least_zero(Response::Holding(self.rigid)));
        if lower {
            self.row(Channel::LowerLimit, coordinate.minus(drive.lower), goal);
        }
        if upper {
            self.row(Channel::UpperLimit, coordinate.minus(drive.upper).negated(), goal);
        }
    }

    fn distance(&mut self) {
        let (length, drive) =
            (Coordinate::between(Kernel::Distance, Anchors::of(self.state, self.joint)), self.joint_drive());
        if !self.joint_row().spring_enabled.get() {
            // A rod that its range contradicts would fight the limit for ever.
            let held = crate::math::clamp(self.setup().length, drive.lower, drive.upper);
            return self.row(Channel::Hold, length.minus(held), Goal::zero(Response::Holding(self.rigid)));
        }
        if let Some(spring) = self.spring() {
            self.row(Channel::Hold, length.minus(self.setup().length), Goal::zero(Response::Spring(spring)));
        }
        self.limits(length, [drive.lower > LINEAR_SLOP, drive.upper < MAX_REACH]);
    }

    fn servo(&mut self) {
        let (anchors, setup, Timing { dt, h, .. }) = (Anchors::of(self.state, self.joint), self.setup(), self.timing);
        let (error, closing) = (self.angle() - setup.angular_offset, -setup.correction_factor / dt);
        let (turn, shift) = match self.spring().map(Response::Spring) {
            Some(spring) => (Goal::zero(spring), Goal::zero(spring)),
            None => (Goal::rate(closing * error), Goal::rate(closing * anchors.gap)),
        };
        self.row(Channel::Twist, Coordinate::angle(error), turn.within(self.joint_drive().max_motor_effort * h));
        self.point(anchors, shift.within(setup.max_force * h), None, 0.0);
    }

    fn mouse(&mut self) {
        let Some(spring) = self.spring().filter(|_| self.seats[1].is_movable()) else { return };
        // Stiffness m·ω² and damping 2·m·ζ·ω give the compliance 1 / (m·a), with `a` as in `Softness`.
        let compliance =
            spring.impulse_scale / (spring.mass_scale * self.state.bodies.rows[self.joint_row().bodies[1]].mass);
        if compliance < MAX_STORED_IMPULSE {
            let (anchors, setup) = (Anchors::of(self.state, self.joint), self.setup());
            let pull = Goal::zero(Response::Spring(Softness { bias_rate: spring.bias_rate, ..Softness::RIGID }));
            self.seats[0] = Seat::FIXED;
            self.point(
                Anchors { gap: anchors.drag(setup), ..anchors },
                pull.within(setup.max_force * self.timing.h),
                None,
                compliance,
            );
        }
    }

    #[inline(always)]
    fn point(&mut self, anchors: Anchors, goal: Goal<Vec2>, twist: Option<f32>, compliance: f32) {
        let (position, lane) = self.packer.place(Kernel::Point as u16, self.joint.0, self.seats);
        if lane == 0 {
            self.batches.places.push(self.batches.points.len() as u32);
            self.batches.points.push(PointBatch::zeroed());
        }
        let batch = &mut self.batches.points[self.batches.places[position] as usize];
        set_anchors(&mut batch.anchors, lane, anchors.arms, anchors.gap);
        set_twist(&mut batch.twist, lane, twist);
        batch.response.set(lane, goal.response);
        batch.target_rate.set(lane, goal.target_rate);
        batch.max_impulse.0[lane] = goal.max_impulse;
        batch.compliance.0[lane] = compliance;
        batch.impulse.set(lane, self.state.joints.impulses[self.joint].point * self.timing.warm_scale);
    }

    fn row(&mut self, channel: Channel, coordinate: Coordinate, goal: Goal<f32>) {
        let (position, lane) = self.packer.place(coordinate.kernel as u16, self.joint.0, self.seats);
        if lane == 0 {
            self.batches.places.push(self.batches.rows.len() as u32);
            self.batches.rows.push(RowBatch::zeroed());
            self.batches.channels.push([0; LANES]);
        }
        let place = self.batches.places[position] as usize;
        self.batches.channels[place][lane] = channel as u8;
        let batch = &mut self.batches.rows[place];
        batch.start.0[lane] = coordinate.start;
        [batch.weights[0].0[lane], batch.weights[1].0[lane]] = coordinate.weights;
        set_anchors(&mut batch.anchors, lane, coordinate.arms, coordinate.gap);
        batch.axis.set(lane, coordinate.axis);
        set_twist(&mut batch.twist, lane, coordinate.twist);
        batch.response.set(lane, goal.response);
        batch.target_rate.0[lane] = goal.target_rate;
        batch.max_impulse.0[lane] = goal.max_impulse;
        batch.one_sided.0[lane] = goal.one_sided.into();
        batch.impulse.0[lane] =
            self.state.joints.impulses[self.joint].channels[channel as usize] * self.timing.warm_scale;
    }
}

#[inline(always)]
fn set_anchors(lanes: &mut AnchorLanes, lane: usize, arms: [Vec2; 2], gap: Vec2) {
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
