//! The ops on joints.

use super::*;
use crate::objects::joints::{self, NewJoint};
use crate::types::JointId;

impl Operation for CreateJoint {
    type Plan = NewJoint;
    type Output = JointId;
    fn check(&self, state: &State, (): ()) -> Result<NewJoint, Error> {
        joints::plan(state, &self.def)
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), new: NewJoint) -> JointId {
        let joint = joints::create(state, new);
        state.joints.pool.id(joint)
    }
}

edits! {
    DestroyJoint => |_, state, joint| joints::destroy(state, joint);

    SetCollideConnected => |op, state, joint| {
        state.joints.rows[joint].collide_connected = op.collide.into();
        joints::wake(state, joint);
        joints::refilter(state, state.joints.rows[joint].bodies);
    };

    SetJointUserData => |op, state, joint| state.joints.user_data.set(joint, op.user_data);

    SetMotorEnabled => |op, state, joint| {
        state.joints.rows[joint].motor_enabled = op.enabled.into();
        joints::wake(state, joint);
    };

    SetMotorSpeed => |op, state, joint| {
        state.joints.drives[joint].motor_speed = op.speed;
        joints::wake(state, joint);
    };

    SetMaxMotorEffort => |op, state, joint| {
        state.joints.drives[joint].max_motor_effort = op.effort;
        joints::wake(state, joint);
    };
}
