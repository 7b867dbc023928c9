//! Where a joint's two bodies stand relative to each other.

use glam::Vec2;

use crate::math::{offset_between, trig};
use crate::state::State;
use crate::types::JointSlot;

/// A joint's anchors along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Anchors {
    /// From each body's centre of mass to its anchor (m).
    pub arms: [Vec2; 2],
    /// From A's anchor to B's (m).
    pub gap: Vec2,
}

impl Anchors {
    #[inline(always)]
    pub(crate) fn of(state: &State, joint: JointSlot) -> Self {
        let row = &state.joints.rows[joint];
        let [(arm_a, a), (arm_b, b)] = [0, 1].map(|side| {
            let (body, anchor) = (row.bodies[side], row.local_anchors[side]);
            let transform = state.bodies.transform(body);
            (transform.rotation.apply(anchor - state.bodies.rows[body].local_center), transform.world_point(anchor))
        });
        Self { arms: [arm_a, arm_b], gap: offset_between(a, b) }
    }
}

/// The angle of B relative to A since the joint was made, with its whole turns (rad).
pub(crate) fn angle(state: &State, joint: JointSlot) -> f64 {
    let row = &state.joints.rows[joint];
    let [a, b] = row.bodies.map(|body| state.bodies.motion[body].rotation);
    let turn = row.reference.to(a.to(b));
    trig::unwind(trig::atan2(turn.sin, turn.cos), state.joints.impulses[joint].angle)
}
