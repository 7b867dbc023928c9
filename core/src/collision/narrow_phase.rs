//! The narrow phase: refreshes manifolds, and spreads waking along contacts and joints.
//!
//! A pair is collided again only once its relative pose has used up its slack. For shapes that are
//! apart, the slack is their distance, so no touch is missed. For shapes that touch it is small, and
//! the old manifold serves meanwhile, after Erin Catto's contact recycling in Box2D.

use super::manifolds::refresh;
use super::touches;
use crate::error::Error;
use crate::math::lanes::Simd;
use crate::math::{Kernels, Pose, with_lanes};
use crate::solver::{ScratchList, islands, scratch};
use crate::state::{Capacities, State};
use crate::types::{BodySlot, ContactSlot, JointSlot};

scratch! {
    struct NarrowPhase {
        /// The solid contacts that touch and have an awake body, in no particular order.
        pub pressing: ScratchList<ContactSlot>,
        /// The joints that have an awake dynamic body that is not frozen, and no disabled one, in ascending order.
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
    pub(crate) fn update(&mut self, state: &mut State, dt: f32, kernels: Kernels) {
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
                    self.visit(simd, state, self.work[index], dt);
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
    fn visit<S: Simd>(&mut self, simd: S, state: &mut State, contact: ContactSlot, dt: f32) {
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
            touching = refresh(simd, state, contact, pose, dt);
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
            let (ends, bodies) = (state.joints.rows[joint].bodies, &state.bodies);
            if !ends.iter().any(|&body| bodies.awake.contains(body)) {
                state.joints.active.remove(joint);
            }
            let is_free =
                |body| bodies.awake.contains(body) && bodies.rows[body].is_dynamic() && !bodies.is_frozen(body);
            ends.iter().all(|&body| bodies.rows[body].enabled.get()) && ends.into_iter().any(is_free)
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
