//! Solves the joints around a *hub* together, exactly. A hub is a body at which several joints meet that is not much
//! heavier than what they hold.
//!
//! Solved in turn, each of those joints mostly moves the hub, and so undoes the last. The error then runs round the hub
//! instead of dying away, and warm starting feeds it until the figure explodes. So after each pass, this finds the change
//! of velocities δ that satisfies all their [equations](Equation) at once:
//!
//! ```text
//! M δ = Σ J Δλ,  where  Δλ = -release - weight · (error + J · δ)
//! ```
//!
//! They are the equations that the pass works toward, so the joints are as stiff as any others.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::SolverBodies;
use super::bodies::BodyIndex;
use super::joint_batches::Batches;
use super::joint_kernels::Kernel;
use super::joint_kernels::equations::{Equation, Pass};
use super::scalar_row::BodyPair;
use super::schedule::BatchIndices;
use super::sparse::SparseSystem;
use crate::error::Error;
use crate::math::{max, min};
use crate::state::{Capacities, State};
use crate::store::{Key, ScratchList, scratch};
use crate::types::{BodySlot, End, JointKind, JointSlot};

/// A body's share of a joint runs from 0, if it is much the heavier, to 1. A hub's shares add up to more than this.
/// The knots of an even net, which passes solve well, have 2, and 2.5 beside a wall.
const HUB_SHARES: f32 = 2.55;
/// A joint that holds the angle too counts this many times. Passes cannot keep up with the bending of even a
/// plain string of welds.
const ANGLE_HOLDING_WEIGHT: f32 = 3.0;
/// A figure takes in the bodies up to this many joints from a hub.
const FIGURE_REACH: u8 = 3;
/// Each attempt but the last may be cut short by a limit or a motor that reaches its bound.
const ATTEMPTS: usize = 4;
const NONE: u32 = u32::MAX;

/// The joints that meet at a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    joints: u32,
    shares: f32,
}

impl Tally {
    #[inline]
    fn add(&mut self, share: f32) {
        self.joints += 1;
        self.shares += share;
    }

    /// A joint that is alone at a body has no other to undo.
    #[inline]
    fn is_hub(self) -> bool {
        (self.joints > 1) & (self.shares > HUB_SHARES)
    }
}

/// A body of a figure.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    row: u32,
    /// The first node of its figure.
    root: u32,
    /// During the search, the index of its next joint's [`End`], or zero.
    next_end: u32,
    /// The square roots of its inverse masses. With δ = scale · y, M becomes the identity, locked axes included.
    scale: Vec3,
}

/// One axis of a point, or a row, that is solved with a figure.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constraint {
    root: u32,
    /// Its batch's place in the schedule.
    position: u32,
    lane: u16,
    axis: u16,
    bodies: BodyPair,
    /// Its coordinate before the substep's move, which a spring answers to in both passes.
    before_move: f32,
}

/// A constraint during one attempt.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Trial {
    equation: Equation,
    change: f64,
}

scratch! {
    struct HubSolver {
        /// By solver row: its joints, how many joints it is from a hub, and its node.
        tallies: ScratchList<Tally>,
        distances: ScratchList<u8>,
        nodes: ScratchList<u32>,
        /// The bodies of all figures, the nearest to a hub first.
        nearby: ScratchList<BodySlot>,
        /// By node.
        members: ScratchList<Member>,
        system: SparseSystem,
        /// By figure, and then in the order of the schedule.
        constraints: ScratchList<Constraint>,
        trials: ScratchList<Trial>,
    }
}

impl HubSolver {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let (rows, members) = (SolverBodies::row_capacity(sizes), sizes.bodies.min(2 * sizes.joints));
        Ok(Self {
            tallies: ScratchList::new(rows)?,
            distances: ScratchList::new(rows)?,
            nodes: ScratchList::new(rows)?,
            nearby: ScratchList::new(members)?,
            members: ScratchList::new(members)?,
            system: SparseSystem::new(members)?,
            constraints: ScratchList::new(6 * sizes.joints)?,
            trials: ScratchList::new(6 * sizes.joints)?,
        })
    }

    /// Finds the figures. `links` has the rows that each of `joints` moves.
    pub(super) fn prepare(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        (joints, links): (&[JointSlot], &[[BodyIndex; 2]]),
        schedule: &[BatchIndices],
    ) {
        self.constraints.clear();
        if !self.find_hubs(state, bodies, joints, links) {
            return;
        }
        self.members.clear();
        self.system.clear();
        self.nodes.reset(bodies.row_count(), NONE);
        for index in 0..self.find_nearby(state, bodies) {
            let hub = self.nearby[index];
            let row = movable_row(state, bodies, hub);
            if self.nodes[row] == NONE {
                self.search(state, bodies, hub, row);
            }
        }
        // Which loops find room depends on their order, and that of the schedule depends on other islands.
        for (&joint, link) in joints.iter().zip(links) {
            let [a, b] = link.map(|row| self.nodes[row.get()]);
            if a != NONE && b != NONE && state.joints.rows[joint].kind() != JointKind::Filter {
                self.system.couple(a as usize, b as usize);
            }
        }
        for (position, indices) in (0..).zip(schedule) {
            let rows = indices.write.as_flattened();
            if rows.iter().fold(NONE, |all, row| all & self.nodes[row.get()]) != NONE {
                (0..indices.filled()).for_each(|lane| self.admit(position, indices, lane));
            }
        }
        self.constraints.sort_unstable_by_key(|constraint| {
            (constraint.root, constraint.position, constraint.lane, constraint.axis)
        });
    }

    /// Returns whether there are any.
    fn find_hubs(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        joints: &[JointSlot],
        links: &[[BodyIndex; 2]],
    ) -> bool {
        self.tallies.reset(bodies.row_count(), Tally::zeroed());
        for (&joint, link) in joints.iter().zip(links) {
            let weight = match state.joints.rows[joint].kind() {
                JointKind::Filter => 0.0,
                JointKind::Weld | JointKind::Prismatic => ANGLE_HOLDING_WEIGHT,
                _ => 1.0,
            };
            let [a, b] = link.map(|row| bodies.inverse_masses[row.get()]);
            let linear = (a[0] + a[1]) / (a[0] + a[1] + b[0] + b[1]);
            let angular = if a[2] + b[2] > 0.0 { a[2] / (a[2] + b[2]) } else { linear };
            self.tallies[link[0].get()].add(weight * max(linear, angular));
            self.tallies[link[1].get()].add(weight * (1.0 - min(linear, angular)));
        }
        self.tallies[BodyIndex::NOWHERE.get()] = Tally::zeroed();
        self.tallies.iter().fold(false, |any, tally| any | tally.is_hub())
    }

    /// Lists the hubs, and then the bodies within reach of one, breadth first. Returns the number of hubs.
    fn find_nearby(&mut self, state: &State, bodies: &SolverBodies) -> usize {
        self.distances.reset(bodies.row_count(), u8::MAX);
        self.nearby.clear();
        for (row, body) in bodies.iter().filter(|&(row, _)| self.tallies[row].is_hub()) {
            self.distances[row] = 0;
            self.nearby.push(body);
        }
        let (hubs, mut visited) = (self.nearby.len(), 0);
        while let Some(&body) = self.nearby.get(visited) {
            visited += 1;
            let distance = self.distances[movable_row(state, bodies, body)];
            if distance == FIGURE_REACH {
                break;
            }
            for other in state.joints.of_body.of(body).map(|end| state.joints.other_body(end)) {
                let row = movable_row(state, bodies, other);
                if row != BodyIndex::NOWHERE.get() && self.distances[row] == u8::MAX {
                    self.distances[row] = distance + 1;
                    self.nearby.push(other);
                }
            }
        }
        hubs
    }

    /// Numbers the bodies of a hub's figure, depth first.
    fn search(&mut self, state: &State, bodies: &SolverBodies, hub: BodySlot, hub_row: usize) {
        let mut current = Some(self.add_member(state, bodies, hub, hub_row, None));
        while let Some(node) = current {
            let Member { next_end, .. } = &mut self.members[node];
            if *next_end == 0 {
                current = self.system.parent_of(node);
                continue;
            }
            let end = End::<JointSlot>::from_index(*next_end as usize);
            *next_end = state.joints.of_body.next(end).map_or(0, Key::index) as u32;
            let other = state.joints.other_body(end);
            let row = movable_row(state, bodies, other);
            if self.distances[row] <= FIGURE_REACH && self.nodes[row] == NONE {
                current = Some(self.add_member(state, bodies, other, row, Some(node)));
            }
        }
    }

    fn add_member(
        &mut self,
        state: &State,
        bodies: &SolverBodies,
        body: BodySlot,
        row: usize,
        parent: Option<usize>,
    ) -> usize {
        let node = self.members.len();
        self.nodes[row] = node as u32;
        self.system.add_node(parent);
        let root = parent.map_or(node as u32, |parent| self.members[parent].root);
        self.members.push(Member {
            row: row as u32,
            root,
            next_end: state.joints.of_body.first(body).map_or(0, Key::index) as u32,
            scale: Vec3::from_slice(&bodies.inverse_masses[row]).map(f32::sqrt),
        });
        node
    }

    /// The nodes of the sides that can move.
    #[inline]
    fn nodes_of(&self, pair: BodyPair) -> [Option<usize>; 2] {
        pair.written_rows().map(|row| Some(self.nodes[row] as usize).filter(|&node| node != NONE as usize))
    }

    /// Takes a lane into its figure, if all that it moves is in one. Any other is left to the passes.
    fn admit(&mut self, position: u32, indices: &BatchIndices, lane: usize) {
        let bodies = BodyPair::of(indices, lane);
        let node = match self.nodes_of(bodies) {
            [Some(a), Some(b)] if self.system.couple(a, b) => a,
            [Some(node), None] | [None, Some(node)] if bodies.movable_rows().count() == 1 => node,
            _ => return,
        };
        for axis in 0..if Kernel::of(indices) == Kernel::Point { 2 } else { 1 } {
            let root = self.members[node].root;
            self.constraints.push(Constraint { root, position, lane: lane as u16, axis, bodies, before_move: 0.0 });
        }
    }

    /// Finishes a pass over the joints.
    pub(super) fn solve(
        &mut self,
        batches: &mut Batches,
        schedule: &[BatchIndices],
        bodies: &mut SolverBodies,
        pass: Pass,
    ) {
        let mut start = 0;
        while let Some(&Constraint { root, .. }) = self.constraints.get(start) {
            let len = self.constraints[start..].partition_point(|constraint| constraint.root == root);
            let figure = root as usize..self.members.partition_point(|member| member.root <= root);
            for attempt in 1..=ATTEMPTS {
                self.gather(start..start + len, batches, schedule, bodies, pass, attempt < ATTEMPTS);
                let share = self.try_solving(start..start + len, figure.clone());
                self.apply(start..start + len, figure.clone(), share, batches, schedule, bodies);
                if share == 1.0 {
                    break;
                }
            }
            start += len;
        }
    }

    /// Lists the equations. One whose impulse is at a bound takes no part, and without `with_bounded` none that has one.
    fn gather(
        &mut self,
        constraints: Range<usize>,
        batches: &Batches,
        schedule: &[BatchIndices],
        bodies: &SolverBodies,
        pass: Pass,
        with_bounded: bool,
    ) {
        self.trials.clear();
        for constraint in &mut self.constraints[constraints] {
            let (position, velocities) = (constraint.position as usize, constraint.bodies.load(&bodies.velocities));
            let (place, lane) = batches.places[position].locate(constraint.lane.into());
            let mut equation = if Kernel::of(&schedule[position]) == Kernel::Point {
                batches.points[place].equation(
                    lane,
                    constraint.axis.into(),
                    velocities,
                    pass,
                    &mut constraint.before_move,
                )
            } else {
                batches.rows[place].equation(lane, velocities, pass, &mut constraint.before_move)
            };
            if !(equation.room[0] < 0.0 && equation.room[1] > 0.0 && (with_bounded || !equation.is_bounded())) {
                equation = Equation::zeroed();
            }
            self.trials.push(Trial { equation, change: 0.0 });
        }
    }

    /// Returns the share of the solution that can be applied before an impulse reaches its bound. Any share
    /// is an improvement, since the solution minimises a convex energy.
    fn try_solving(&mut self, constraints: Range<usize>, figure: Range<usize>) -> f64 {
        self.system.reset(figure.clone());
        for (index, constraint) in constraints.clone().enumerate() {
            let (nodes, Equation { jacobian, weight, error, release, .. }) =
                (self.nodes_of(self.constraints[constraint].bodies), self.trials[index].equation);
            if weight > 0.0 || release != 0.0 {
                self.system.add_row(nodes, self.scaled(nodes, jacobian), weight, -release - weight * error);
            }
        }
        self.system.solve(figure);
        let mut share = 1.0;
        for (index, constraint) in constraints.enumerate() {
            let (nodes, equation) = (self.nodes_of(self.constraints[constraint].bodies), self.trials[index].equation);
            let jacobian = self.scaled(nodes, equation.jacobian);
            let rate: f64 =
                (0..2).filter_map(|side| Some(jacobian[side].dot(self.system.solution(nodes[side]?)))).sum();
            let change = -equation.release - equation.weight * (equation.error + rate);
            let room = equation.room[usize::from(change > 0.0)];
            if !change.is_finite() {
                share = 0.0;
            } else if change.abs() > room.abs() {
                share = min(share, room / change);
            }
            self.trials[index].change = change;
        }
        share
    }

    #[inline]
    fn scaled(&self, nodes: [Option<usize>; 2], jacobian: [Vec3; 2]) -> [DVec3; 2] {
        [0, 1].map(|side| {
            nodes[side].map_or(DVec3::ZERO, |node| jacobian[side].as_dvec3() * self.members[node].scale.as_dvec3())
        })
    }

    fn apply(
        &self,
        constraints: Range<usize>,
        figure: Range<usize>,
        share: f64,
        batches: &mut Batches,
        schedule: &[BatchIndices],
        bodies: &mut SolverBodies,
    ) {
        if share == 0.0 {
            return;
        }
        for (constraint, trial) in self.constraints[constraints].iter().zip(self.trials.iter()) {
            let (position, change) = (constraint.position as usize, (share * trial.change) as f32);
            let (place, lane) = batches.places[position].locate(constraint.lane.into());
            if Kernel::of(&schedule[position]) == Kernel::Point {
                batches.points[place].add_impulse(lane, change * trial.equation.jacobian[1].truncate());
            } else {
                batches.rows[place].add_impulse(lane, change);
            }
        }
        for node in figure {
            let Member { row, scale, .. } = self.members[node];
            let velocity = &mut bodies.velocities[row as usize];
            let change = (share * self.system.solution(node) * scale.as_dvec3()).as_vec3();
            (Vec3::from_slice(velocity) + change).write_to_slice(velocity);
        }
    }
}

/// [`BodyIndex::NOWHERE`] for a body that joints cannot move.
#[inline]
fn movable_row(state: &State, bodies: &SolverBodies, body: BodySlot) -> usize {
    bodies.access(&state.bodies, body, state.bodies.rows[body].is_dynamic()).write.get()
}
