//! The tables of joints.

use glam::Vec2;

use super::Capacities;
use crate::error::Error;
use crate::math::domain::*;
use crate::math::{Position, Rot};
use crate::store::{Adjacency, BitSet, Flag, List, Padding, Part, Pool, RawId, Table, row, tables};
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
        /// Whether the force and the torque that break it were given as infinite. They are then stored as zero.
        unbreakable: [Flag; 2],
        padding: Padding<1>,
        local_anchors: [Vec2; 2] [LOCAL],
        /// B's rotation relative to A's at which the joint's angle is zero.
        reference: Rot,
        /// The softness of what holds the joint together; for a weld, of its anchors.
        constraint_hertz: f32 [RATE],
        constraint_damping_ratio: f32 [COEFFICIENT],
        /// Zero never breaks.
        break_force: f32 [NON_NEGATIVE],
        break_torque: f32 [NON_NEGATIVE],
    }

    /// What only some kinds of joint have. The others leave it zero.
    struct JointSetup {
        /// A pulley's two; a mouse joint's target is the first.
        ground_anchors: [Position; 2],
        /// What a gear or a pulley keeps constant (rad or m).
        total: f64,
        /// In A's frame.
        axis: Vec2 [LOCAL],
        /// A distance joint's rest length, or a slider's travel at creation (m).
        length: f32,
        ratio: f32 [GEAR_RATIO.or_zero()],
        tooth_angle: f32 [TOOTH.or_zero()],
        /// A motor joint's target, or a ratchet's phase (rad).
        angular_offset: f32 [ANGLE],
        correction_factor: f32 [FRACTION],
        max_force: f32 [EFFORT],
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
        /// The joint's angle with its whole turns (rad); for a gear, that of body A. The poses give
        /// the exact remainder.
        angle: f64,
        /// For a gear, the angle of body B. For a ratchet, that of the engaged tooth.
        second_angle: f64,
        /// The last substep's impulse on B's anchor (N·s).
        point: Vec2,
        /// The last substep's impulse in each [`Channel`].
        channels: [f32; 6],
        /// The part of [`Channel::Twist`] that only cancels the turning effect of other rows.
        twist_offset: f32,
        /// The length of that substep (s). Zero stands for the world's last.
        substep: f32 [NON_NEGATIVE],
    }

    struct BreakRow {
        joint: RawId,
        force: f32 [NON_NEGATIVE],
        torque: f32 [NON_NEGATIVE],
    }
}

/// The one-dimensional constraints that a joint can have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Channel {
    Spring,
    Motor,
    LowerLimit,
    UpperLimit,
    /// A rod, a rail, or the tie of a gear, pulley or ratchet.
    Hold,
    /// The relative angle, where it is held.
    Twist,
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
        pub setups: Table<JointSlot, JointSetup>,
        pub impulses: Table<JointSlot, JointImpulse>,
        pub user_data: Table<JointSlot, u64>,
        /// The joints that broke in the last step, in ascending order.
        pub breaks: List<BreakRow>,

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
            setups: Table::new("joint.setup", Part::Joints, len)?,
            breaks: List::new("event.break", Part::Joints, sizes.joints)?,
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
