//! The ops on joints.

use bytemuck::Zeroable;

use super::*;
use crate::error::require;
use crate::math::domain::{ANGLE, PULLEY_RATIO};
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{max, min};
use crate::objects::joint_plan::{
    GRAB_POINT, NewJoint, require_ordered, {self},
};
use crate::objects::joints;
use crate::state::{Channel, Joints};
use crate::types::JointKind::{
    *, {self},
};
use crate::types::{JointId, JointSlot};
use crate::waking;

/// Refuses a joint that is none of `kinds`.
pub(crate) fn require_kind(state: &State, joint: JointSlot, kinds: &[JointKind]) -> Result<(), Error> {
    let kind = state.joints.rows[joint].kind();
    if kinds.contains(&kind) {
        Ok(())
    } else {
        Err(Error::invalid("joint", format!("is of kind {kind:?}, but must be one of {kinds:?}")))
    }
}

/// The kinds with a motor and limits.
const DRIVEN: &[JointKind] = &[Revolute, Prismatic, Wheel];

/// The tables, for a change in how a joint pulls. Such a change wakes its bodies.
fn woken(state: &mut State, joint: JointSlot) -> &mut Joints {
    waking::wake_joined(state, joint);
    &mut state.joints
}

impl Operation for CreateJoint {
    type Plan = NewJoint;
    type Output = JointId;
    const EXCUSED_ARGUMENT: Option<&str> = Some(GRAB_POINT);
    fn check(&self, state: &State, (): ()) -> Result<NewJoint, Error> {
        joint_plan::plan(state, &self.def)
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), new: NewJoint) -> JointId {
        let joint = joints::create(state, new);
        state.joints.pool.id(joint)
    }
}

edits! {
    DestroyJoint => |_, state, joint| joints::destroy(state, joint);

    SetCollideConnected if |_, state, joint| {
        require(state.joints.rows[joint].kind() != Filter, "joint", "is a filter joint, so its bodies can never collide")
    } => |op, state, joint| {
        woken(state, joint).rows[joint].collide_connected = op.collide.into();
        joints::refilter(state, state.joints.rows[joint].bodies);
    };

    SetJointUserData => |op, state, joint| state.joints.user_data.set(joint, op.user_data);

    SetBreakLimits => |op, state, joint| {
        // A sleeping joint may already carry more than the new limits.
        let row = &mut woken(state, joint).rows[joint];
        (row.break_force, row.break_torque) = (op.force, op.torque);
    };

    SetMotorEnabled if |_, state, joint| require_kind(state, joint, DRIVEN)
        => |op, state, joint| woken(state, joint).rows[joint].motor_enabled = op.enabled.into();

    SetMotorSpeed if |_, state, joint| require_kind(state, joint, DRIVEN)
        => |op, state, joint| woken(state, joint).drives[joint].motor_speed = op.speed;

    SetMaxMotorEffort if |_, state, joint| require_kind(state, joint, &[Revolute, Prismatic, Wheel, Motor])
        => |op, state, joint| woken(state, joint).drives[joint].max_motor_effort = op.effort;

    SetLimitEnabled if |_, state, joint| require_kind(state, joint, DRIVEN)
        => |op, state, joint| woken(state, joint).rows[joint].limit_enabled = op.enabled.into();

    SetLimits if |op, state, joint| {
        require_kind(state, joint, DRIVEN)?;
        if state.joints.rows[joint].kind() == Revolute {
            ANGLE.check("lower", op.lower)?;
            ANGLE.check("upper", op.upper)?;
        }
        require_ordered("lower", op.lower, op.upper)
    } => |op, state, joint| {
        let drive = &mut woken(state, joint).drives[joint];
        (drive.lower, drive.upper) = (op.lower, op.upper);
    };

    SetSpringEnabled if |_, state, joint| require_kind(state, joint, &[Distance, Revolute, Wheel]) => |op, state, joint| {
        woken(state, joint).rows[joint].spring_enabled = op.enabled.into();
        state.joints.impulses[joint].channels[Channel::Spring as usize] = 0.0;
    };

    SetSpring if |_, state, joint| require_kind(state, joint, &[Distance, Revolute, Weld, Wheel, Motor, Mouse]) => |op, state, joint| {
        let drive = &mut woken(state, joint).drives[joint];
        (drive.spring_hertz, drive.spring_damping_ratio) = (op.hertz, op.damping_ratio);
    };

    SetSoftness if |_, state, joint| require_kind(state, joint, &[Revolute, Prismatic, Weld, Gear, Pulley, Ratchet]) => |op, state, joint| {
        let row = &mut woken(state, joint).rows[joint];
        (row.constraint_hertz, row.constraint_damping_ratio) = (op.hertz, op.damping_ratio);
    };

    SetLength if |_, state, joint| require_kind(state, joint, &[Distance]) => |op, state, joint| {
        woken(state, joint).setups[joint].length = max(op.length, LINEAR_SLOP);
        state.joints.impulses[joint].channels = Zeroable::zeroed();
    };

    SetLengthRange if |_, state, joint| require_kind(state, joint, &[Distance]) => |op, state, joint| {
        let ([a, b], drive) = ([op.min, op.max].map(|bound| max(bound, LINEAR_SLOP)), &mut woken(state, joint).drives[joint]);
        (drive.lower, drive.upper) = (min(a, b), max(a, b));
    };

    SetOffsets if |_, state, joint| require_kind(state, joint, &[Motor]) => |op, state, joint| {
        woken(state, joint).rows[joint].local_anchors[0] = op.linear;
        state.joints.setups[joint].angular_offset = op.angular;
    };

    SetMaxForce if |_, state, joint| require_kind(state, joint, &[Motor, Mouse])
        => |op, state, joint| woken(state, joint).setups[joint].max_force = op.force;

    SetRatio if |op, state, joint| {
        require_kind(state, joint, &[Gear, Pulley])?;
        if state.joints.rows[joint].kind() == Pulley { PULLEY_RATIO.check("ratio", op.ratio) } else { Ok(()) }
    } => |op, state, joint| {
        woken(state, joint).setups[joint].ratio = op.ratio;
        state.joints.impulses[joint].channels = Zeroable::zeroed();
        joints::measure_total(state, joint);
    };

    SetTarget if |_, state, joint| require_kind(state, joint, &[Mouse])
        => |op, state, joint| woken(state, joint).setups[joint].ground_anchors[0] = op.target;
}
