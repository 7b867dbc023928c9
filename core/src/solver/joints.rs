//! Breaks joints into points and rows, carries those through the passes, and stores their impulses.

use bytemuck::Zeroable;
use glam::Vec2;

use super::bodies::{BodyIndex, Seat};
use super::colours::sort_by_colour;
use super::joint_geometry::{self, Anchors};
use super::joint_kernels::{PointBatch, Response, RowBatch};
use super::schedule::{Packer, Schedule};
use super::softness::Softness;
use super::{MAX_STORED_IMPULSE, ScratchList, SolverBodies, Timing, scratch};
use crate::error::Error;
use crate::math::lanes::LANES;
use crate::math::tuning::{JOINT_DAMPING_RATIO, JOINT_HERTZ};
use crate::math::{Kernels, saturate, saturate_axes, with_lanes};
use crate::state::{Capacities, Channel, Colour, State};
use crate::types::{JointKind, JointSlot};

/// The kernel numbers in the schedule.
const POINT: u16 = 0;
const ROW: u16 = 1;

scratch! {
    struct JointSolver {
        /// The colours taken at each solver row, a bit for each.
        taken: ScratchList<u32>,
        colours: ScratchList<Colour>,
        by_colour: ScratchList<JointSlot>,
        pub(super) schedule: Schedule,
        batches: Batches,
    }
}

scratch! {
    struct Batches {
        /// For each batch of the schedule, its place in `points` or `rows`.
        places: ScratchList<u32>,
        points: ScratchList<PointBatch>,
        rows: ScratchList<RowBatch>,
        /// The [`Channel`] of each lane of `rows`.
        channels: ScratchList<[u8; LANES]>,
    }
}

/// Runs `$point` or `$row` on each batch, in the order of the schedule.
macro_rules! each_batch {
    ($solver:ident, $kernels:ident, $simd:ident, $seats:ident, $batch:ident => $point:expr, $row:expr) => {
        if !$solver.schedule.batches.is_empty() {
            with_lanes!($kernels, $simd => {
                for ($seats, &place) in $solver.schedule.batches.iter().zip($solver.batches.places.iter()) {
                    if $seats.kernel == POINT {
                        let $batch = &mut $solver.batches.points[place as usize];
                        $point;
                    } else {
                        let $batch = &mut $solver.batches.rows[place as usize];
                        $row;
                    }
                }
            })
        }
    };
}

impl JointSolver {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let (body_rows, constraints) = (SolverBodies::row_capacity(sizes), 5 * sizes.joints);
        let batches = Schedule::usual_batches(constraints);
        Ok(Self {
            taken: ScratchList::new(body_rows)?,
            colours: ScratchList::new(sizes.joints)?,
            by_colour: ScratchList::new(sizes.joints)?,
            schedule: Schedule::new(constraints, body_rows)?,
            batches: Batches {
                places: ScratchList::new(batches)?,
                points: ScratchList::new(Schedule::usual_batches(sizes.joints))?,
                rows: ScratchList::new(batches)?,
                channels: ScratchList::new(batches)?,
            },
        })
    }

    /// `joints` each have an awake dynamic body, and are in ascending order.
    pub(super) fn prepare(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        joints: &[JointSlot],
        timing: Timing,
        kernels: Kernels,
    ) {
        self.by_colour.clear();
        self.schedule.batches.clear();
        if joints.is_empty() {
            return;
        }
        // Joints keep their slots for life, so colouring them greedily in that order gives each
        // island the same colours on every step, with nothing to store.
        self.taken.reset(bodies.row_count(), 0b11);
        self.colours.clear();
        for &joint in joints {
            let [a, b] = seats_of(state, bodies, joint).map(|seat| seat.write.get());
            let free = (self.taken[a] | self.taken[b]).trailing_ones();
            let colour = if free < u32::BITS { Colour(free as u8) } else { Colour::OVERFLOW };
            self.taken[a] |= colour.bit();
            self.taken[b] |= colour.bit();
            self.taken[BodyIndex::NOWHERE.get()] = 0b11;
            self.colours.push(colour);
        }
        sort_by_colour(joints, self.by_colour.reach(joints.len()), |index, _| self.colours[index]);

        self.batches.clear();
        let rigid = Softness::spring(Softness::attainable(JOINT_HERTZ, timing.h), JOINT_DAMPING_RATIO, timing.h);
        let mut packer = self.schedule.packer(bodies.row_count());
        for &joint in self.by_colour.iter() {
            let seats = seats_of(state, bodies, joint);
            Builder { state, joint, seats, timing, rigid, packer: &mut packer, batches: &mut self.batches }.build();
        }
        each_batch!(self, kernels, simd, seats, batch =>
            batch.prepare(simd, seats, &bodies.inverse_masses, &bodies.travel),
            batch.prepare(simd, seats, &bodies.inverse_masses, &bodies.travel));
    }

    pub(super) fn warm_start(&mut self, bodies: &mut SolverBodies, kernels: Kernels) {
        let velocities = bodies.velocities.as_mut_slice();
        each_batch!(self, kernels, simd, seats, batch =>
            batch.warm_start(simd, seats, velocities),
            batch.warm_start(simd, seats, velocities));
    }

    pub(super) fn push(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        self.solve::<true>(bodies, timing, kernels);
    }

    pub(super) fn relax(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        self.solve::<false>(bodies, timing, kernels);
    }

    fn solve<const PUSH: bool>(&mut self, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        let (velocities, travel) = (bodies.velocities.as_mut_slice(), bodies.travel.as_slice());
        each_batch!(self, kernels, simd, seats, batch =>
            batch.solve::<_, PUSH>(simd, seats, velocities, travel),
            batch.solve::<_, PUSH>(simd, seats, velocities, travel, timing.inverse_h));
    }

    /// Stores the impulses, and counts the turns.
    pub(super) fn finish(&mut self, state: &mut State, bodies: &SolverBodies) {
        for &joint in self.by_colour.iter() {
            let [a, b] = seats_of(state, bodies, joint).map(|seat| f64::from(bodies.travel[seat.read.get()][2]));
            let stored = &mut state.joints.impulses[joint];
            (stored.angle, stored.point, stored.channels) = (stored.angle + (b - a), Vec2::ZERO, Zeroable::zeroed());
        }
        for (seats, &place) in self.schedule.batches.iter().zip(self.batches.places.iter()) {
            for lane in 0..seats.filled() {
                let (stored, place) = (&mut state.joints.impulses[JointSlot(seats.owners[lane])], place as usize);
                if seats.kernel == POINT {
                    stored.point = saturate_axes(self.batches.points[place].impulse.get(lane), MAX_STORED_IMPULSE);
                } else {
                    let channel = usize::from(self.batches.channels[place][lane]);
                    stored.channels[channel] = saturate(self.batches.rows[place].impulse.0[lane], MAX_STORED_IMPULSE);
                }
            }
        }
    }
}

impl Batches {
    fn clear(&mut self) {
        self.places.clear();
        self.points.clear();
        self.rows.clear();
        self.channels.clear();
    }
}

#[inline(always)]
fn seats_of(state: &State, bodies: &SolverBodies, joint: JointSlot) -> [Seat; 2] {
    state.joints.rows[joint].bodies.map(|body| bodies.seat(&state.bodies, body, state.bodies.rows[body].is_dynamic()))
}

/// The coordinate of a row.
#[derive(Clone, Copy)]
struct Coordinate {
    start: f32,
    weights: [f32; 2],
}

impl Coordinate {
    fn minus(self, value: f32) -> Self {
        Self { start: self.start - value, ..self }
    }

    fn negated(self) -> Self {
        Self { start: -self.start, weights: self.weights.map(|weight| -weight) }
    }
}

/// What a row does with its coordinate.
#[derive(Clone, Copy)]
struct Goal {
    response: Response,
    target_rate: f32,
    max_impulse: f32,
    one_sided: bool,
}

impl Goal {
    /// Brings the coordinate to zero.
    fn zero(response: Response) -> Self {
        Self { response, target_rate: 0.0, max_impulse: MAX_STORED_IMPULSE, one_sided: false }
    }
}

/// Seats the constraints of one joint. They are solved in the order given, so the last one wins.
struct Builder<'a, 'schedule> {
    state: &'a State,
    joint: JointSlot,
    seats: [Seat; 2],
    timing: Timing,
    rigid: Softness,
    packer: &'a mut Packer<'schedule>,
    batches: &'a mut Batches,
}

impl Builder<'_, '_> {
    #[inline(always)]
    fn build(mut self) {
        let row = &self.state.joints.rows[self.joint];
        match row.kind() {
            JointKind::Revolute => {
                if row.spring_enabled.get() || row.motor_enabled.get() || row.limit_enabled.get() {
                    self.drive(Coordinate {
                        start: joint_geometry::angle(self.state, self.joint) as f32,
                        weights: [-1.0, 1.0],
                    });
                }
                self.point(
                    Anchors::of(self.state, self.joint),
                    self.holding(row.constraint_hertz, row.constraint_damping_ratio),
                );
            }
        }
    }

    /// A spring, or at 0 Hz as stiff as the solver can be.
    #[inline(always)]
    fn holding(&self, hertz: f32, damping_ratio: f32) -> Response {
        if hertz > 0.0 { self.spring(hertz, damping_ratio) } else { Response::Holding(self.rigid) }
    }

    fn spring(&self, hertz: f32, damping_ratio: f32) -> Response {
        Response::Spring(Softness::spring(hertz, damping_ratio, self.timing.h))
    }

    /// The spring, motor and limits of a joint's free coordinate.
    fn drive(&mut self, coordinate: Coordinate) {
        let (row, drive) = (&self.state.joints.rows[self.joint], &self.state.joints.drives[self.joint]);
        if row.spring_enabled.get() && drive.spring_hertz > 0.0 {
            self.row(
                Channel::Spring,
                coordinate,
                Goal::zero(self.spring(drive.spring_hertz, drive.spring_damping_ratio)),
            );
        }
        if row.motor_enabled.get() {
            let (target_rate, max_impulse) = (drive.motor_speed, drive.max_motor_effort * self.timing.h);
            self.row(
                Channel::Motor,
                coordinate,
                Goal { target_rate, max_impulse, ..Goal::zero(Response::Holding(Softness::RIGID)) },
            );
        }
        if row.limit_enabled.get() {
            let limit = Goal { one_sided: true, ..Goal::zero(Response::Holding(self.rigid)) };
            self.row(Channel::LowerLimit, coordinate.minus(drive.lower), limit);
            self.row(Channel::UpperLimit, coordinate.minus(drive.upper).negated(), limit);
        }
    }

    #[inline(always)]
    fn point(&mut self, anchors: Anchors, response: Response) {
        let (position, lane) = self.packer.place(POINT, self.joint.0, self.seats);
        if lane == 0 {
            self.batches.places.push(self.batches.points.len() as u32);
            self.batches.points.push(PointBatch::zeroed());
        }
        let batch = &mut self.batches.points[self.batches.places[position] as usize];
        batch.anchors.arms[0].set(lane, anchors.arms[0]);
        batch.anchors.arms[1].set(lane, anchors.arms[1]);
        batch.anchors.gap.set(lane, anchors.gap);
        batch.response.set(lane, response);
        batch.impulse.set(lane, self.state.joints.impulses[self.joint].point * self.timing.warm_scale);
    }

    fn row(&mut self, channel: Channel, coordinate: Coordinate, goal: Goal) {
        let (position, lane) = self.packer.place(ROW, self.joint.0, self.seats);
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
        batch.response.set(lane, goal.response);
        batch.target_rate.0[lane] = goal.target_rate;
        batch.max_impulse.0[lane] = goal.max_impulse;
        batch.one_sided.0[lane] = goal.one_sided.into();
        batch.impulse.0[lane] =
            self.state.joints.impulses[self.joint].channels[channel as usize] * self.timing.warm_scale;
    }
}
