//! The tables of joints.

use glam::Vec2;

use super::Capacities;
use crate::error::Error;
use crate::math::Rot;
use crate::math::domain::{COEFFICIENT, EFFORT, LOCAL, RATE, REACH, VELOCITY};
use crate::store::{Adjacency, BitSet, Flag, Padding, Part, Pool, Table, row, tables};
use crate::types::{BodySlot, End, JointKind, JointSlot};

row! {
    /// What every joint has.
    struct Joint {
        bodies: [BodySlot; 2],
        kind: u8,
        collide_connected: Flag,
        spring_enabled: Flag,
        motor_enabled: Flag,
        limit_enabled: Flag,
        padding: Padding<3>,
        local_anchors: [Vec2; 2] [LOCAL],
        /// B's rotation relative to A's at which the joint's angle is zero.
        reference: Rot,
        constraint_hertz: f32 [RATE],
        constraint_damping_ratio: f32 [COEFFICIENT],
    }

    /// The spring, motor and limits on a joint's free motion, in rad and N·m or in m and N.
    struct JointDrive {
        spring_hertz: f32 [RATE],
        spring_damping_ratio: f32 [COEFFICIENT],
        motor_speed: f32 [VELOCITY],
        max_motor_effort: f32 [EFFORT],
        lower: f32 [REACH],
        upper: f32 [REACH],
    }

    /// What a step writes.
    struct JointImpulse {
        /// The joint's angle with its whole turns (rad). The poses give the exact remainder.
        angle: f64,
        /// The last substep's impulse on B's anchor (N·s).
        point: Vec2,
        /// The last substep's impulse in each [`Channel`].
        channels: [f32; 4],
    }
}

/// The one-dimensional constraints that a joint can have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Channel {
    Spring,
    Motor,
    LowerLimit,
    UpperLimit,
}

impl Joint {
    #[inline]
    pub(crate) fn kind(&self) -> JointKind {
        JointKind::from_code(self.kind).expect("a live joint has a valid kind")
    }
}

tables! {
    struct Joints {
        pub pool: Pool<JointSlot>,
        pub rows: Table<JointSlot, Joint>,
        pub drives: Table<JointSlot, JointDrive>,
        pub impulses: Table<JointSlot, JointImpulse>,
        pub user_data: Table<JointSlot, u64>,

        /// In ascending order.
        pub of_body: Adjacency<BodySlot, End<JointSlot>>,
        /// Every joint that has an awake body, and others that a step will drop.
        pub active: BitSet<JointSlot>,
    }
}

impl Joints {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.joints as usize + 1;
        Ok(Self {
            pool: Pool::new(["joint.pool", "joint.slot"], Part::Joints, sizes.joints)?,
            rows: Table::new("joint", Part::Joints, len)?,
            drives: Table::new("joint.drive", Part::Joints, len)?,
            impulses: Table::new("joint.impulse", Part::Joints, len)?,
            user_data: Table::new("joint.user_data", Part::UserData, len)?,
            of_body: Adjacency::new(sizes.bodies as usize + 1, 2 * len)?,
            active: BitSet::new(len)?,
        })
    }

    #[inline]
    pub(crate) fn other_body(&self, end: End<JointSlot>) -> BodySlot {
        self.rows[end.slot].bodies[1 - end.side]
    }
}
