//! Continuous collision: cuts short the travel of fast bodies that would pass through something.
//!
//! A body that is stopped keeps the velocity that it had there for the next step's contact to deal with, unless it has
//! sunk in so far that the contact might not.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::paths::{Path, Paths};
use super::time_of_impact::{Halt, Sweep};
use super::{one_way, pairs};
use crate::error::Error;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{Aabb, Kernels, Position, max, min, sort, with_lanes};
use crate::solver::SolverBodies;
use crate::state::{Capacities, State};
use crate::store::{Bounds, ScratchList, scratch};
use crate::types::{BodySlot, ShapeSlot, Timing};

/// A shape that moves less than this share of its thickness cannot get its middle through anything.
const SAFE_SHARE: f32 = 0.5;

/// Where a body is to stop.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stop {
    body: BodySlot,
    /// The share of its travel that it makes.
    time: f32,
    /// The shapes that meet, which settle ties.
    shapes: [ShapeSlot; 2],
    /// How far the other then pushes it in the rest of the step.
    push: Vec2,
    /// The change to its velocity, and the share of its spin that it keeps.
    brake: Vec2,
    spin_share: f32,
}

scratch! {
    struct Sweeper {
        /// Of the solid shapes that move too far in this step for their contacts alone, or are a bullet's.
        fast: Paths,
        candidates: ScratchList<ShapeSlot>,
        stops: ScratchList<Stop>,
    }
}

impl Sweeper {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        let shapes = sizes.shapes + 1;
        Ok(Self {
            fast: Paths::new(sizes)?,
            candidates: ScratchList::new(2 * shapes)?,
            stops: ScratchList::new(shapes)?,
        })
    }

    /// Runs after the substeps, while the tables still hold the poses from before them.
    pub(crate) fn run(&mut self, state: &State, bodies: &mut SolverBodies, timing: Timing, kernels: Kernels) {
        self.find_fast(state, bodies);
        self.stops.clear();
        for fast in self.fast.list.iter().filter(|fast| state.bodies.rows[fast.body].is_dynamic()) {
            self.candidates.clear();
            with_lanes!(kernels, simd => state.shapes.static_tree.overlaps(simd, Bounds::around(&fast.bounds), &mut self.candidates));
            self.stops.extend(first_stop(state, bodies, fast, &self.candidates));
        }
        self.apply_stops(bodies, timing);

        // Bullets meet the others on the paths that walls have left them.
        let is_bullet = |fast: &Path| state.bodies.rows[fast.body].is_bullet();
        if self.fast.list.iter().any(is_bullet) {
            self.fast.index();
            for bullet in self.fast.list.iter().filter(|fast| is_bullet(fast)) {
                self.candidates.clear();
                with_lanes!(kernels, simd => state.shapes.movable_tree.overlaps(simd, Bounds::around(&bullet.bounds), &mut self.candidates));
                self.fast.crossing(&bullet.bounds, &mut self.candidates);
                self.stops.extend(first_stop(state, bodies, bullet, &self.candidates));
            }
            self.apply_stops(bodies, timing);
        }
    }

    /// Of the last run, before any was cut short.
    pub(crate) fn paths(&self) -> &[Path] {
        &self.fast.list
    }

    fn find_fast(&mut self, state: &State, bodies: &SolverBodies) {
        self.fast.list.clear();
        for (row, body) in bodies.iter() {
            for shape in state.shapes.of_body.of(body) {
                // Even a slow bullet can be run over by something fast.
                if (is_fast(state, bodies, row, shape) || state.bodies.rows[body].is_bullet())
                    && !state.shapes.rows[shape].sensor.get()
                {
                    self.fast.list.push(Path { bounds: path_of(state, bodies, row, shape), shape, body });
                }
            }
        }
    }

    /// Stops each body at the earliest of its shapes' stops.
    fn apply_stops(&mut self, bodies: &mut SolverBodies, timing: Timing) {
        sort::in_place(&mut self.stops, |a, b| a.order().cmp(&b.order()));
        self.stops.dedup_by_key(|stop| stop.body);
        for stop in self.stops.drain(..) {
            bodies.cut_short(stop.body, stop.time, stop.push, timing);
            bodies.brake(stop.body, stop.brake, stop.spin_share);
        }
    }
}

impl Stop {
    /// Times are never negative, so their bits sort as they do.
    fn order(&self) -> (BodySlot, u32, [ShapeSlot; 2]) {
        (self.body, self.time.to_bits(), self.shapes)
    }
}

/// A bound on the distance from the centre of mass of the body in `row` to its shape's core (m).
#[inline(always)]
fn lever_of(state: &State, bodies: &SolverBodies, row: usize, shape: ShapeSlot) -> f32 {
    state.shapes.bounds[shape].reach + bodies.center_offset(row).abs().element_sum()
}

/// Whether a shape of the body in `row` moves too far in this step for its contacts alone.
#[inline(always)]
pub(super) fn is_fast(state: &State, bodies: &SolverBodies, row: usize, shape: ShapeSlot) -> bool {
    let (travel, turn) = bodies.travel_of(row);
    let safe = max(SAFE_SHARE * state.shapes.bounds[shape].thickness, LINEAR_SLOP);
    let room = safe - turn.abs() * lever_of(state, bodies, row, shape);
    room < 0.0 || travel.length_squared() > room * room
}

/// A box around everywhere that it goes.
pub(super) fn path_of(state: &State, bodies: &SolverBodies, row: usize, shape: ShapeSlot) -> Aabb {
    let (travel, turn) = bodies.travel_of(row);
    let start = state.shapes.convex[shape].tight_box(state.bodies.transform(state.shapes.rows[shape].body));
    let end = Aabb { min: start.min + travel.as_dvec2(), max: start.max + travel.as_dvec2() };
    // No turn takes a point further than across its circle.
    let swing = min(turn.abs(), 2.0) * lever_of(state, bodies, row, shape);
    start.union(end).grown(swing + LINEAR_SLOP)
}

pub(super) fn sweep_of<'a>(state: &'a State, bodies: &SolverBodies, shape: ShapeSlot, origin: Position) -> Sweep<'a> {
    let body = state.shapes.rows[shape].body;
    let ((travel, turn), motion) = (bodies.travel_of_body(&state.bodies, body), &state.bodies.motion[body]);
    let local_center = state.bodies.rows[body].local_center;
    let center = (motion.position - origin) + motion.rotation.apply(local_center).as_dvec2();
    Sweep { convex: &state.shapes.convex[shape], center, local_center, rotation: motion.rotation, travel, turn }
}

fn first_stop(state: &State, bodies: &SolverBodies, fast: &Path, candidates: &[ShapeSlot]) -> Option<Stop> {
    let origin = state.bodies.motion[fast.body].position;
    let stop_at = |&other: &ShapeSlot| {
        let row = &state.shapes.rows[other];
        if row.sensor.get() || !pairs::may_pair(state, fast.shape, other) {
            return None;
        }
        let (own, theirs) = (sweep_of(state, bodies, fast.shape, origin), sweep_of(state, bodies, other, origin));
        // Far from the origin, the tree's f32 boxes are coarse.
        let Halt { time, away, sunk } =
            Some(own).filter(|_| theirs.center.abs().max_element() < 1e7)?.time_of_impact(&theirs)?;
        let time = one_way::may_stop(state, [fast.shape, other], away).then_some(time as f32)?;
        // A bullet stops too, but anything else goes on, and must not run this one over.
        let overrun = if state.bodies.rows[row.body].is_bullet() { 0.0 } else { max(away.dot(theirs.travel), 0.0) };
        let closing =
            away.dot(bodies.velocity_of(&state.bodies, row.body) - bodies.velocity_of(&state.bodies, fast.body));
        let (brake, spin_share) = if sunk { (away * max(closing, 0.0), time) } else { (Vec2::ZERO, 1.0) };
        Some(Stop {
            body: fast.body,
            time,
            shapes: [fast.shape, other],
            push: away * overrun * (1.0 - time),
            brake,
            spin_share,
        })
    };
    candidates.iter().filter_map(stop_at).min_by_key(Stop::order)
}
