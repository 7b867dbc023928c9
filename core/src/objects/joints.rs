//! The life of a joint.

use bytemuck::Zeroable;

use crate::collision::pairs;
use crate::error::{Error, require};
use crate::solver::islands;
use crate::state::{Joint, JointDrive, Resolve, State};
use crate::types::{BodySlot, End, JointDef, JointSlot};

/// The rows of a joint that is yet to be made.
pub(crate) struct NewJoint {
    row: Joint,
    drive: JointDrive,
    user_data: u64,
}

/// Turns a def into rows, or refuses it.
pub(crate) fn plan(state: &State, def: &JointDef) -> Result<NewJoint, Error> {
    let ([a, b], user_data) = def.bodies_and_user_data();
    let bodies = [a.resolve(state)?, b.resolve(state)?];
    require(bodies[0] != bodies[1], "body_b", "must differ from `body_a`")?;
    let [rotation_a, rotation_b] = bodies.map(|body| state.bodies.motion[body].rotation);
    let common = Joint { bodies, kind: def.kind() as u8, reference: rotation_a.to(rotation_b), ..Joint::zeroed() };
    let (row, drive) = match def {
        JointDef::Revolute(def) => (
            Joint {
                collide_connected: def.collide_connected.into(),
                spring_enabled: def.spring_enabled.into(),
                motor_enabled: def.motor_enabled.into(),
                limit_enabled: def.limit_enabled.into(),
                local_anchors: [def.local_anchor_a, def.local_anchor_b],
                constraint_hertz: def.constraint_hertz,
                constraint_damping_ratio: def.constraint_damping_ratio,
                ..common
            },
            JointDrive {
                spring_hertz: def.spring_hertz,
                spring_damping_ratio: def.spring_damping_ratio,
                motor_speed: def.motor_speed,
                max_motor_effort: def.max_motor_torque,
                lower: def.lower_angle,
                upper: def.upper_angle,
            },
        ),
    };
    require(drive.lower <= drive.upper, "lower limit", "must not exceed the upper limit")?;
    state.joints.pool.require_room(1, "joint_capacity")?;
    Ok(NewJoint { row, drive, user_data })
}

pub(crate) fn create(state: &mut State, new: NewJoint) -> JointSlot {
    let joint = state.joints.pool.allocate();
    state.joints.rows[joint] = new.row;
    state.joints.drives.set(joint, new.drive);
    state.joints.user_data.set(joint, new.user_data);
    attach(state, joint);
    wake(state, joint);
    if !new.row.collide_connected.get() {
        refilter(state, new.row.bodies);
    }
    joint
}

/// Derives a joint's list entries from its row.
pub(super) fn attach(state: &mut State, joint: JointSlot) {
    let joints = &mut state.joints;
    joints.active.insert(joint);
    for side in 0..2 {
        joints.of_body.insert_sorted(joints.rows[joint].bodies[side], End { slot: joint, side });
    }
}

pub(crate) fn destroy(state: &mut State, joint: JointSlot) {
    wake(state, joint);
    let joints = &mut state.joints;
    let row = joints.rows[joint];
    for side in 0..2 {
        joints.of_body.remove(row.bodies[side], End { slot: joint, side });
    }
    joints.active.remove(joint);
    joints.rows.clear(joint);
    joints.drives.clear(joint);
    joints.impulses.clear(joint);
    joints.user_data.clear(joint);
    joints.pool.release(joint);
    if !row.collide_connected.get() {
        refilter(state, row.bodies);
    }
}

pub(crate) fn wake(state: &mut State, joint: JointSlot) {
    for body in state.joints.rows[joint].bodies {
        islands::wake(state, body);
    }
}

/// Takes up a change in whether two bodies may collide. Either one's shapes cover all their pairs,
/// so the ground, which may have thousands, is spared.
pub(crate) fn refilter(state: &mut State, [a, b]: [BodySlot; 2]) {
    state.for_each_shape(if state.bodies.rows[a].is_static() { b } else { a }, pairs::refilter);
}
