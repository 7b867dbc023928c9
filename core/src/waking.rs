//! Waking bodies, and putting them to sleep.
//!
//! An op wakes only the bodies that it affects. The next step's [`Flood`] spreads that along contacts and joints
//! to their whole islands. `solver::islands` decides when an island sleeps.

use glam::Vec2;

use crate::error::Error;
use crate::math::each_side;
use crate::math::tuning::SLEEP_SPIN_PER_SPEED;
use crate::state::{Bodies, Body, Capacities, Shapes, State};
use crate::store::{ScratchList, scratch};
use crate::types::{BodySlot, ContactSlot, JointSlot, ShapeSlot};

/// Wakes one body and restarts its rest time. The next step wakes the rest of its island.
/// A static or disabled body is left alone.
#[inline]
pub(crate) fn wake(state: &mut State, body: BodySlot) {
    let row = &state.bodies.rows[body];
    if row.is_static() || !row.enabled.get() {
        return;
    }
    restart_rest_time(&mut state.bodies, body);
    if !state.bodies.awake.contains(body) {
        state.bodies.awake.insert(body);
        activate_constraints(state, body);
    }
}

#[inline]
pub(crate) fn restart_rest_time(bodies: &mut Bodies, body: BodySlot) {
    if bodies.motion[body].rest_time != 0.0 {
        bodies.motion[body].rest_time = 0.0;
    }
}

/// Puts an awake body's contacts and joints on the step's work lists.
fn activate_constraints(state: &mut State, body: BodySlot) {
    state.for_each_shape(body, |state, shape| {
        state.for_each_contact(shape, |state, end| {
            state.contacts.active.insert(end.slot);
        });
    });
    state.for_each_joint(body, |state, end| {
        state.joints.active.insert(end.slot);
    });
}

/// Stops a body and takes it out of the step.
pub(crate) fn put_to_sleep(bodies: &mut Bodies, body: BodySlot) {
    let motion = &mut bodies.motion[body];
    (motion.linear_velocity, motion.angular_velocity, motion.rest_time) = (Vec2::ZERO, 0.0, 0.0);
    bodies.loads.clear(body);
    bodies.awake.remove(body);
}

/// Whether no point of a body moves as fast as its sleep threshold, by the bound |v| + |ω| · r.
#[inline]
pub(crate) fn is_slow(shapes: &Shapes, body: BodySlot, row: &Body, velocity: Vec2, spin: f32) -> bool {
    let slow = row.sleep_threshold;
    if velocity.length_squared() >= slow * slow || spin.abs() >= slow * SLEEP_SPIN_PER_SPEED {
        return false;
    }
    let left = slow - velocity.length();
    spin == 0.0
        || shapes
            .of_body
            .of(body)
            .all(|shape| spin.abs() * shapes.bounds[shape].local.reach_from(row.local_center) < left)
}

/// Whether a kinematic body moves fast enough to keep what it touches awake.
#[inline]
fn is_stirring(state: &State, body: BodySlot) -> bool {
    let motion = &state.bodies.motion[body];
    !motion.is_still()
        && !is_slow(&state.shapes, body, &state.bodies.rows[body], motion.linear_velocity, motion.angular_velocity)
}

/// Wakes the dynamic bodies that press on a shape, its own included.
pub(crate) fn wake_pressing(state: &mut State, shape: ShapeSlot) {
    state.for_each_contact(shape, |state, end| {
        if state.contacts.is_pressing(end.slot) {
            let link = state.contacts.links[end.slot];
            (0..2).filter(|&side| link.dynamic[side].get()).for_each(|side| wake(state, link.bodies[side]));
        }
    });
}

/// Wakes a body and everything that presses on it or hangs from it.
pub(crate) fn wake_with_neighbours(state: &mut State, body: BodySlot) {
    wake(state, body);
    state.for_each_shape(body, wake_pressing);
    state.for_each_joint(body, |state, end| wake(state, state.joints.other_body(end)));
}

/// Wakes both bodies of a joint.
pub(crate) fn wake_joined(state: &mut State, joint: JointSlot) {
    for body in state.joints.rows[joint].bodies {
        wake(state, body);
    }
}

pub(crate) fn wake_all(state: &mut State) {
    for body in (1..state.bodies.pool.slot_bound() as u32).map(BodySlot) {
        if state.bodies.rows[body].is_dynamic() {
            wake(state, body);
        }
    }
}

scratch! {
    /// Spreads waking through the islands during a step. The same bodies wake in whatever order it is done.
    struct Flood {
        /// Bodies that have been woken, and whose neighbours have not been looked at yet.
        frontier: ScratchList<BodySlot>,
    }
}

impl Flood {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self { frontier: ScratchList::new(sizes.bodies)? })
    }

    /// Starts from those of `joints` that tie a sleeping body to a moving one.
    pub(crate) fn start(&mut self, state: &mut State, joints: &[JointSlot]) {
        self.frontier.clear();
        for &joint in joints {
            let bodies = state.joints.rows[joint].bodies;
            let awake = each_side!(side => state.bodies.awake.contains(bodies[side]));
            let dynamic = each_side!(side => state.bodies.rows[bodies[side]].is_dynamic());
            if awake != dynamic && bodies.iter().all(|&body| state.bodies.rows[body].enabled.get()) {
                self.cross(state, bodies, dynamic);
            }
        }
    }

    /// Crosses a contact or a joint. An awake dynamic body wakes the dynamic body that it holds. A stirring
    /// kinematic one also keeps it from resting.
    pub(crate) fn cross(&mut self, state: &mut State, bodies: [BodySlot; 2], dynamic: [bool; 2]) {
        for (from, to) in [(0, 1), (1, 0)] {
            if dynamic[to] && state.bodies.awake.contains(bodies[from]) {
                if dynamic[from] {
                    self.reach(state, bodies[to]);
                } else if is_stirring(state, bodies[from]) {
                    restart_rest_time(&mut state.bodies, bodies[to]);
                    self.reach(state, bodies[to]);
                }
            }
        }
    }

    /// Wakes a dynamic body, and leaves its rest time as it is.
    pub(crate) fn reach(&mut self, state: &mut State, body: BodySlot) {
        if !state.bodies.awake.contains(body) {
            state.bodies.awake.insert(body);
            self.frontier.push(body);
        }
    }

    /// Spreads through joints and active contacts as far as it can. The idle contacts that it meets become
    /// active and join `to_collide`: it crosses those only once they are known to touch. Returns whether any
    /// body was woken since the last call.
    pub(crate) fn spread(&mut self, state: &mut State, to_collide: &mut Vec<ContactSlot>) -> bool {
        let any_woken = !self.frontier.is_empty();
        while let Some(body) = self.frontier.pop() {
            state.for_each_shape(body, |state, shape| {
                state.for_each_contact(shape, |state, end| {
                    let link = state.contacts.links[end.slot];
                    if state.contacts.active.insert(end.slot) {
                        to_collide.push(end.slot);
                    } else if state.contacts.rows[end.slot].is_touching() && !link.sensor.get() {
                        self.cross(state, link.bodies, link.dynamic.map(|flag| flag.get()));
                    }
                });
            });
            state.for_each_joint(body, |state, end| {
                state.joints.active.insert(end.slot);
                let other = state.joints.other_body(end);
                if state.bodies.rows[other].is_dynamic() && state.bodies.rows[other].enabled.get() {
                    self.reach(state, other);
                }
            });
        }
        any_woken
    }
}
