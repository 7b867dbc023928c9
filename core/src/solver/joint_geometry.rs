//! Measures a joint: where its bodies stand, how far that is from where it holds them, and its load.

use glam::Vec2;

use crate::math::tuning::MAX_STORED_IMPULSE;
use crate::math::{Position, each_side, inverse_or_zero, max, offset_between, saturate, trig};
use crate::state::{Channel, JointSetup, Joints, State};
use crate::types::{JointKind, JointSlot};

/// A joint's anchors along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Anchors {
    /// From each body's centre of mass to its anchor (m).
    pub arms: [Vec2; 2],
    /// From A's anchor to B's (m).
    pub gap: Vec2,
    pub points: [Position; 2],
}

impl Anchors {
    #[inline(always)]
    pub(crate) fn of(state: &State, joint: JointSlot) -> Self {
        let row = &state.joints.rows[joint];
        let [(arm_a, a), (arm_b, b)] = each_side!(side => {
            let (body, anchor) = (row.bodies[side], row.local_anchors[side]);
            let transform = state.bodies.transform(body);
            (transform.rotation.apply(anchor - state.bodies.rows[body].local_center), transform.world_point(anchor))
        });
        Self { arms: [arm_a, arm_b], gap: offset_between(a, b), points: [a, b] }
    }

    /// From each ground anchor to its body's anchor (m).
    pub(crate) fn ropes(&self, setup: &JointSetup) -> [Vec2; 2] {
        [0, 1].map(|side| offset_between(setup.ground_anchors[side], self.points[side]))
    }

    /// From a mouse joint's target to the point that it drags (m).
    pub(crate) fn drag(&self, setup: &JointSetup) -> Vec2 {
        offset_between(setup.ground_anchors[0], self.points[1])
    }
}

/// The angle of B relative to A since the joint was made, with its whole turns (rad).
pub(crate) fn angle(state: &State, joint: JointSlot) -> f64 {
    let row = &state.joints.rows[joint];
    let [a, b] = row.bodies.map(|body| state.bodies.motion[body].rotation);
    let turn = row.reference.to(a.to(b));
    trig::unwind(trig::atan2(turn.sin, turn.cos), state.joints.impulses[joint].angle)
}

/// A slider's axis along the world's axes.
pub(crate) fn axis(state: &State, joint: JointSlot) -> Vec2 {
    state.bodies.motion[state.joints.rows[joint].bodies[0]].rotation.apply(state.joints.setups[joint].axis)
}

/// The present value of what a gear (rad) or a pulley (m) keeps constant.
pub(crate) fn total(state: &State, joint: JointSlot) -> f64 {
    let (row, setup, stored) = (&state.joints.rows[joint], &state.joints.setups[joint], &state.joints.impulses[joint]);
    if row.kind() == JointKind::Gear {
        let [a, b] =
            row.bodies.map(|body| state.bodies.motion[body].rotation).map(|turn| trig::atan2(turn.sin, turn.cos));
        f64::from(setup.ratio) * trig::unwind(a, stored.angle) + trig::unwind(b, stored.second_angle)
    } else {
        let [a, b] = Anchors::of(state, joint).ropes(setup).map(|rope| f64::from(rope.length()));
        a + f64::from(setup.ratio) * b
    }
}

/// How far a gear or a pulley is from its constant.
pub(super) fn slip(state: &State, joint: JointSlot) -> f32 {
    (total(state, joint) - state.joints.setups[joint].total) as f32
}

/// The last tooth of a ratchet that `angle` has passed.
pub(crate) fn tooth_behind(setup: &JointSetup, angle: f64) -> f64 {
    let (tooth, phase) = (f64::from(setup.tooth_angle), f64::from(setup.angular_offset));
    ((angle - phase) / tooth).floor() * tooth + phase
}

/// How far a ratchet is beyond its engaged tooth, in its free direction (rad).
pub(super) fn ratchet_play(state: &State, joint: JointSlot) -> f32 {
    state.joints.setups[joint].tooth_angle.signum()
        * (angle(state, joint) - state.joints.impulses[joint].second_angle) as f32
}

/// Adds a step's turns of the two bodies (rad) to the joint's angles.
#[inline(always)]
pub(super) fn count_turns(joints: &mut Joints, joint: JointSlot, turned: [f32; 2]) {
    let ([a, b], kind, stored) =
        (each_side!(side => f64::from(turned[side])), joints.rows[joint].kind(), &mut joints.impulses[joint]);
    if kind == JointKind::Gear {
        (stored.angle, stored.second_angle) = (stored.angle + a, stored.second_angle + b);
        return;
    }
    stored.angle += b - a;
    if kind == JointKind::Ratchet {
        let setup = &joints.setups[joint];
        let passed = tooth_behind(setup, stored.angle);
        if passed.is_finite() && (passed - stored.second_angle) * f64::from(setup.tooth_angle) > 0.0 {
            stored.second_angle = passed;
        }
    }
}

/// How far the joint is from what it holds: in position (m), and in angle (rad).
pub(crate) fn separations(state: &State, joint: JointSlot) -> (f32, f32) {
    let (row, drive, setup) = (&state.joints.rows[joint], &state.joints.drives[joint], &state.joints.setups[joint]);
    let (anchors, turned) = (Anchors::of(state, joint), angle(state, joint) as f32);
    let beyond_limits = |value: f32| max(max(drive.lower - value, value - drive.upper), 0.0);
    let (gap, off_axis) = (anchors.gap.length(), axis(state, joint).perp_dot(anchors.gap).abs());
    match row.kind() {
        JointKind::Distance if row.spring_enabled.get() && drive.spring_hertz == 0.0 => (beyond_limits(gap), 0.0),
        JointKind::Distance => ((gap - setup.length).abs(), 0.0),
        JointKind::Revolute => (gap, if row.limit_enabled.get() { beyond_limits(turned) } else { 0.0 }),
        JointKind::Prismatic => (off_axis, turned.abs()),
        JointKind::Weld | JointKind::Motor => (gap, (turned - setup.angular_offset).abs()),
        JointKind::Wheel => (off_axis, 0.0),
        JointKind::Filter => (0.0, 0.0),
        JointKind::Mouse => (anchors.drag(setup).length(), 0.0),
        JointKind::Gear => (0.0, slip(state, joint).abs()),
        JointKind::Pulley => (slip(state, joint).abs(), 0.0),
        JointKind::Ratchet => (0.0, max(-ratchet_play(state, joint), 0.0)),
    }
}

/// The magnitudes of the force (N) and the torque (N·m) that the joint carried in the last substep.
pub(crate) fn reaction(state: &State, joint: JointSlot) -> (f32, f32) {
    let stored = &state.joints.impulses[joint];
    let of = |channel: Channel| stored.channels[channel as usize];
    let (hold, motor) = (of(Channel::Hold), of(Channel::Motor));
    let passive = of(Channel::Spring) + of(Channel::LowerLimit) - of(Channel::UpperLimit);
    let twist = of(Channel::Twist) - stored.twist_offset;
    let (linear, angular) = match state.joints.rows[joint].kind() {
        JointKind::Distance | JointKind::Pulley => (Vec2::new(hold + passive, 0.0), 0.0),
        JointKind::Revolute => (stored.point, passive + motor),
        JointKind::Prismatic => (Vec2::new(hold, passive + motor), twist),
        JointKind::Wheel => (Vec2::new(hold, passive), motor),
        JointKind::Gear | JointKind::Ratchet => (Vec2::ZERO, hold),
        JointKind::Weld | JointKind::Motor | JointKind::Mouse | JointKind::Filter => (stored.point, twist),
    };
    let per_second = |impulse: f32| {
        saturate(saturate(impulse, MAX_STORED_IMPULSE) * inverse_or_zero(state.clock[()].substep), f32::MAX)
    };
    (per_second(linear.as_dvec2().length() as f32), per_second(angular.abs()))
}
