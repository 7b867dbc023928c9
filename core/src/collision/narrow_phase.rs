//! The narrow phase: refreshes manifolds, and spreads waking along contacts and joints.
//!
//! A pair is collided again only once its relative pose has used up its slack. For shapes that are
//! apart, the slack is their distance, so no touch is missed. For shapes that touch it is small, and
//! the old manifold serves meanwhile, after Erin Catto's contact recycling in Box2D.

use bytemuck::Zeroable;
use glam::Vec2;

use super::touches;
use crate::error::Error;
use crate::geometry;
use crate::geometry::manifold::{self, Proximity, SharpCorners, Touch};
use crate::math::lanes::Simd;
use crate::math::tuning::{LINEAR_SLOP, SPECULATIVE_DISTANCE};
use crate::math::{Kernels, Pose, max, min, with_lanes};
use crate::solver::{ScratchList, islands, scratch};
use crate::state::{Capacities, Contact, ContactImpulse, ContactLink, State};
use crate::types::{BodySlot, ContactSlot, JointSlot};

/// Half the speculative distance, so a point that a manifold lacks cannot sink in unseen (m).
const MAX_TOUCHING_SLACK: f32 = 0.5 * SPECULATIVE_DISTANCE;
/// The slack of thin shapes, as a share of their thickness, on a face and on a corner.
const FLAT_SLACK_SHARE: f32 = 0.05;
const CURVED_SLACK_SHARE: f32 = 0.005;
/// Impulses carry over while the normal turns by less than about 25°.
const SAME_NORMAL_COS: f32 = 0.9;

scratch! {
    struct NarrowPhase {
        /// The solid contacts that touch and have an awake body, in no particular order.
        pub pressing: ScratchList<ContactSlot>,
        /// The joints that have an awake dynamic body and no disabled one, in ascending order.
        pub joints: ScratchList<JointSlot>,
        work: ScratchList<ContactSlot>,
        begun: ScratchList<ContactSlot>,
        /// Bodies that have been woken, and whose neighbours have not been looked at yet.
        woken: ScratchList<BodySlot>,
    }
}

impl NarrowPhase {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            pressing: ScratchList::new(sizes.contacts)?,
            joints: ScratchList::new(sizes.joints)?,
            work: ScratchList::new(sizes.contacts)?,
            begun: ScratchList::new(sizes.contacts)?,
            woken: ScratchList::new(sizes.bodies)?,
        })
    }

    /// Whatever order the work is done in, the same contacts are collided once each and the same
    /// bodies wake. Colours and events, which do depend on order, are settled last, pair by pair.
    pub(crate) fn update(&mut self, state: &mut State, kernels: Kernels) {
        self.pressing.clear();
        self.begun.clear();
        self.woken.clear();
        state.contacts.active.list_into(&mut self.work);
        state.joints.active.list_into(&mut self.joints);
        for index in 0..self.joints.len() {
            let bodies = state.joints.rows[self.joints[index]].bodies;
            if bodies.iter().all(|&body| state.bodies.rows[body].enabled.get()) {
                self.pass_on_waking(state, bodies, bodies.map(|body| state.bodies.rows[body].is_dynamic()));
            }
        }

        let mut any_woken = false;
        loop {
            with_lanes!(kernels, simd => {
                for index in 0..self.work.len() {
                    self.visit(simd, state, self.work[index]);
                }
            });
            self.work.clear();
            if self.woken.is_empty() {
                break;
            }
            any_woken = true;
            while let Some(body) = self.woken.pop() {
                self.spread_from(state, body);
            }
        }

        if any_woken {
            state.joints.active.list_into(&mut self.joints);
        }
        self.keep_joints_to_solve(state);
        state.events.begins.clear();
        self.begun.sort_unstable_by_key(|&contact| state.contacts.rows[contact].shapes);
        self.begun.iter().for_each(|&contact| touches::begin(state, contact));
        touches::publish_ends(state);
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, state: &mut State, contact: ContactSlot) {
        let (link, before) = (state.contacts.links[contact], state.contacts.rows[contact]);
        let awake = [state.bodies.awake.contains(link.bodies[0]), state.bodies.awake.contains(link.bodies[1])];
        if !(awake[0] | awake[1] | before.outdated.get()) {
            return state.contacts.active.remove(contact);
        }

        let follower = usize::from(link.follower_is_b.get());
        let pose =
            state.bodies.transform(link.bodies[1 - follower]).pose_of(state.bodies.transform(link.bodies[follower]));
        let mut touching = before.is_touching();
        if drift(before.pose, pose, link.reach) >= before.slack {
            touching = refresh(simd, state, contact, pose);
            if touching && !before.is_touching() {
                self.begun.push(contact);
            } else if !touching && before.is_touching() {
                touches::end(state, contact);
                // However slowly a support has left, what rested on it must fall.
                if !link.sensor.get() && link.bodies.iter().all(|&body| !state.bodies.rows[body].is_static()) {
                    (0..2)
                        .filter(|&side| link.dynamic[side].get())
                        .for_each(|side| self.wake(state, link.bodies[side]));
                }
            }
        }
        if touching & !link.sensor.get() {
            self.pressing.push(contact);
            // The usual cases, two awake dynamic bodies or one on the ground, have nobody to wake.
            if (awake[0] != link.dynamic[0].get()) | (awake[1] != link.dynamic[1].get()) {
                self.pass_on_waking(state, link.bodies, [link.dynamic[0].get(), link.dynamic[1].get()]);
            }
        }
    }

    /// An awake dynamic body wakes the dynamic body that it holds. A stirring kinematic one also
    /// keeps it from resting.
    #[inline]
    fn pass_on_waking(&mut self, state: &mut State, bodies: [BodySlot; 2], dynamic: [bool; 2]) {
        for (from, to) in [(0, 1), (1, 0)] {
            if dynamic[to] && state.bodies.awake.contains(bodies[from]) {
                if dynamic[from] {
                    self.wake(state, bodies[to]);
                } else if islands::is_stirring(&state.bodies, bodies[from]) {
                    islands::restart_rest_time(&mut state.bodies, bodies[to]);
                    self.wake(state, bodies[to]);
                }
            }
        }
    }

    #[inline]
    fn wake(&mut self, state: &mut State, body: BodySlot) {
        if !state.bodies.awake.contains(body) {
            state.bodies.awake.insert(body);
            self.woken.push(body);
        }
    }

    /// Queues a woken body's idle contacts, and wakes what it holds through its joints and through
    /// the contacts that have been visited.
    fn spread_from(&mut self, state: &mut State, body: BodySlot) {
        state.for_each_shape(body, |state, shape| {
            state.for_each_contact(shape, |state, end| {
                let link = state.contacts.links[end.slot];
                if state.contacts.active.insert(end.slot) {
                    self.work.push(end.slot);
                } else if state.contacts.rows[end.slot].is_touching() && !link.sensor.get() {
                    self.pass_on_waking(state, link.bodies, link.dynamic.map(|flag| flag.get()));
                }
            });
        });
        state.for_each_joint(body, |state, end| {
            state.joints.active.insert(end.slot);
            let other = state.joints.other_body(end);
            if state.bodies.rows[other].is_dynamic() && state.bodies.rows[other].enabled.get() {
                self.wake(state, other);
            }
        });
    }

    fn keep_joints_to_solve(&mut self, state: &mut State) {
        self.joints.retain(|&joint| {
            let ends = state.joints.rows[joint]
                .bodies
                .map(|body| (&state.bodies.rows[body], state.bodies.awake.contains(body)));
            if !ends[0].1 && !ends[1].1 {
                state.joints.active.remove(joint);
            }
            ends.iter().all(|(body, _)| body.enabled.get())
                && ends.iter().any(|&(body, awake)| awake && body.is_dynamic())
        });
    }
}

/// An upper bound on how far any point within `reach` of the origin moves between two poses (m).
#[inline(always)]
fn drift(from: Pose, to: Pose, reach: f32) -> f32 {
    let shift = (to.translation - from.translation).abs();
    let turn = (to.rotation.direction() - from.rotation.direction()).abs();
    (shift.x + shift.y) + (turn.x + turn.y) * reach
}

/// Collides a contact's shapes with the follower at `pose`. Returns whether they touch.
#[inline(always)]
fn refresh<S: Simd>(simd: S, state: &mut State, contact: ContactSlot, pose: Pose) -> bool {
    let (link, before) = (state.contacts.links[contact], state.contacts.rows[contact]);
    let follower = usize::from(link.follower_is_b.get());
    let (first, second) =
        (&state.shapes.convex[before.shapes[1 - follower]], &state.shapes.convex[before.shapes[follower]]);
    let corners = if link.sensor.get() { SharpCorners::Measure } else { SharpCorners::Ignore };
    let mut row = Contact { point_count: 0, plane_on_b: false.into(), outdated: false.into(), pose, ..before };
    let proximity = if first.is_one_sided() {
        geometry::link::collide(
            simd,
            first,
            &state.shapes.geometry[before.shapes[1 - follower]].points,
            second,
            pose,
            corners,
        )
    } else {
        manifold::collide(simd, first, second, pose, corners)
    };
    match proximity {
        Proximity::Apart(gap) => {
            row.slack = max(gap - SPECULATIVE_DISTANCE, 0.0);
            if before.is_touching() {
                state.contacts.manifolds.clear(contact);
                state.contacts.impulses.clear(contact);
            }
        }
        Proximity::Touching(touch) if link.sensor.get() => {
            row.point_count = (touch.separation <= LINEAR_SLOP).into();
            // An overlap with a link ends as soon as the visitor is behind it, however deep it was.
            row.slack = if first.is_one_sided() { 0.0 } else { (touch.separation - LINEAR_SLOP).abs() };
        }
        Proximity::Touching(touch) => {
            let share = if touch.curved { CURVED_SLACK_SHARE } else { FLAT_SLACK_SHARE };
            row.slack = min(share * (first.thickness + second.thickness), MAX_TOUCHING_SLACK);
            row.point_count = touch.point_count;
            row.plane_on_b = (touch.flipped == link.follower_is_b.get()).into();
            if before.is_touching() {
                let carried = carry_impulses(state, contact, &link, &touch, pose);
                state.contacts.impulses[contact] = carried;
            }
            state.contacts.manifolds[contact] = touch.manifold;
        }
    }
    state.contacts.rows[contact] = row;
    row.is_touching()
}

/// Hands the old points' impulses to the new points that stand in their places.
#[inline(always)]
fn carry_impulses(state: &State, contact: ContactSlot, link: &ContactLink, new: &Touch, pose: Pose) -> ContactImpulse {
    let (row, old, mut impulse) =
        (&state.contacts.rows[contact], &state.contacts.manifolds[contact], state.contacts.impulses[contact]);
    let was_flipped = row.plane_on_b == link.follower_is_b;
    // Both manifolds are compared in the frame of the shape that is not the follower.
    let normal = |flipped: bool, normal: Vec2| if flipped { -pose.rotation.apply(normal) } else { normal };
    let point = |flipped: bool, point: Vec2| if flipped { point } else { pose.apply(point) };
    if normal(was_flipped, old.normal).dot(normal(new.flipped, new.manifold.normal)) < SAME_NORMAL_COS {
        return ContactImpulse::zeroed();
    }
    let swapped = if row.point_count == new.point_count {
        // Opposed faces run in opposite directions.
        new.point_count == 2 && was_flipped != new.flipped
    } else {
        let (old_points, new_points) =
            (old.points.map(|p| point(was_flipped, p)), new.manifold.points.map(|p| point(new.flipped, p)));
        let (single, pair) =
            if new.point_count == 1 { (new_points[0], old_points) } else { (old_points[0], new_points) };
        single.distance_squared(pair[1]) < single.distance_squared(pair[0])
    };
    if swapped {
        impulse.normal.swap(0, 1);
    }
    if new.point_count == 1 {
        impulse.normal[1] = 0.0;
    }
    impulse
}
