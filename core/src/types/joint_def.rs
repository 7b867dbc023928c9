//! What a new joint is made from.

use glam::Vec2;

use super::BodyId;
use super::argument::{Argument, sampled_as};
use super::def::def;
use super::joint_def_macro::joint_defs;
use crate::error::Error;
use crate::math::Position;
use crate::math::domain::*;
use crate::store::bytes::Reader;

joint_defs! {
    /// A rod, a spring or a rope between two anchors.
    #[doc(alias = "m2DefaultDistanceJointDef")]
    0 Distance => DistanceJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The end in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// The end in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// The rest length (m). The default, 0, or less means the distance at creation.
        length: f32 [REACH] = 0.0,
        /// The length that it never falls below (m), raised to 0.005.
        min_length: f32 [REACH] = 0.0,
        /// The length that it never exceeds (m). The default, 0, or less means none.
        max_length: f32 [REACH] = 0.0,
        /// Off, it is a rigid rod. On, it is a spring, or at 0 Hz moves freely within its range.
        spring_enabled: bool = false,
        /// The frequency of the spring (Hz).
        spring_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of the spring.
        spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
        /// Whether a motor drives the distance within its range, as a winch or a ram does. While it runs, the
        /// joint is no rod. To hold a length, leave it on at zero speed.
        motor_enabled: bool = false,
        /// The motor's target (m/s). A positive one lengthens the joint.
        motor_speed: f32 [VELOCITY] = 0.0,
        /// The most force that the motor applies (N).
        max_motor_force: f32 [EFFORT] = 0.0,
    }

    /// A hinge: the two anchors stay together. Its angle is that of B relative to A, counted from
    /// their poses at creation.
    #[doc(alias = "m2DefaultRevoluteJointDef")]
    1 Revolute => RevoluteJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The hinge in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// The hinge in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// Softens the pin into a spring (Hz). The default, 0, is rigid.
        constraint_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of a softened pin.
        constraint_damping_ratio: f32 [COEFFICIENT] = 0.0,
        /// Whether a spring pulls the angle to zero.
        spring_enabled: bool = false,
        /// The spring's frequency (Hz).
        spring_hertz: f32 [RATE] = 0.0,
        /// The spring's damping ratio.
        spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
        /// Whether a motor drives the angle.
        motor_enabled: bool = false,
        /// The motor's target (rad/s). A positive one turns B counter-clockwise.
        motor_speed: f32 [VELOCITY] = 0.0,
        /// The most torque that the motor applies (N·m).
        max_motor_torque: f32 [EFFORT] = 0.0,
        /// Whether the angle is held between its limits.
        limit_enabled: bool = false,
        /// The lower limit (rad).
        lower_angle: f32 [ANGLE] = 0.0,
        /// The upper limit (rad), no less than the lower.
        upper_angle: f32 [ANGLE] = 0.0,
    }

    /// A slider: B moves only along an axis of A, and does not turn relative to it. Its travel
    /// counts from the poses at creation.
    #[doc(alias = "m2DefaultPrismaticJointDef")]
    2 Prismatic => PrismaticJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// A point of the rail in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// A point of the rail in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// The direction of travel in A's frame, of any length but zero. Default +x.
        local_axis_a: Vec2 [LOCAL] = Vec2::X,
        /// The frequency of a rail that gives (Hz). The default, 0, is rigid.
        constraint_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of a rail that gives.
        constraint_damping_ratio: f32 [COEFFICIENT] = 0.0,
        /// Whether a motor drives the travel.
        motor_enabled: bool = false,
        /// The motor's target (m/s).
        motor_speed: f32 [VELOCITY] = 0.0,
        /// The most force that the motor applies (N).
        max_motor_force: f32 [EFFORT] = 0.0,
        /// Whether the travel is held between its limits.
        limit_enabled: bool = false,
        /// The lower limit (m).
        lower_translation: f32 [REACH] = 0.0,
        /// The upper limit (m), no less than the lower.
        upper_translation: f32 [REACH] = 0.0,
        /// Whether a spring pulls the travel to zero.
        spring_enabled: bool = false,
        /// The frequency of the spring (Hz).
        spring_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of the spring.
        spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
    }

    /// The anchors stay together, and the bodies keep the angle that they had at creation.
    #[doc(alias = "m2DefaultWeldJointDef")]
    3 Weld => WeldJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The weld in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// The weld in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// The frequency of a weld that stretches (Hz). The default, 0, is rigid.
        linear_spring_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of a weld that stretches.
        linear_spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
        /// The frequency of a weld that bends (Hz). The default, 0, is rigid.
        angular_spring_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of a weld that bends.
        angular_spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
    }

    /// A wheel on a suspension: B's anchor stays on an axis of A, and B spins freely. Its travel
    /// counts from the poses at creation.
    #[doc(alias = "m2DefaultWheelJointDef")]
    4 Wheel => WheelJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The hub in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// The hub in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// The direction of travel in A's frame, of any length but zero. Default +y.
        local_axis_a: Vec2 [LOCAL] = Vec2::Y,
        /// Whether a spring pulls the travel to zero. Default true.
        spring_enabled: bool = true,
        /// The frequency of the spring (Hz). Default 2.
        spring_hertz: f32 [RATE] = 2.0,
        /// The damping ratio of the spring. Default 0.7.
        spring_damping_ratio: f32 [COEFFICIENT] = 0.7,
        /// Whether a motor drives the spin.
        motor_enabled: bool = false,
        /// The motor's target (rad/s). A positive one turns B counter-clockwise.
        motor_speed: f32 [VELOCITY] = 0.0,
        /// The most torque that the motor applies (N·m).
        max_motor_torque: f32 [EFFORT] = 0.0,
        /// Whether the travel is held between its limits.
        limit_enabled: bool = false,
        /// The lower limit (m).
        lower_translation: f32 [REACH] = 0.0,
        /// The upper limit (m), no less than the lower.
        upper_translation: f32 [REACH] = 0.0,
    }

    /// Holds nothing, and only keeps the two bodies from colliding.
    #[doc(alias = "m2DefaultFilterJointDef")]
    5 Filter => FilterJointDef {}

    /// A servo that drives B's origin to a pose relative to A, within a force and a torque.
    #[doc(alias = "m2DefaultMotorJointDef")]
    6 Motor => MotorJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The target for B's origin, in A's frame (m).
        linear_offset: Vec2 [LOCAL] = Vec2::ZERO,
        /// The target for B's angle relative to A, counted from their poses at creation (rad).
        angular_offset: f32 [ANGLE] = 0.0,
        /// The most force that it applies (N). Default 1.
        max_force: f32 [EFFORT] = 1.0,
        /// The most torque that it applies (N·m). Default 1.
        max_torque: f32 [EFFORT] = 1.0,
        /// The share of the error that each step removes, from 0 to 1. Default 0.3.
        correction_factor: f32 [FRACTION] = 0.3,
        /// The frequency of a spring that replaces the correction factor (Hz). The default, 0, is none.
        spring_hertz: f32 [RATE] = 0.0,
        /// The damping ratio of a spring that replaces the correction factor.
        spring_damping_ratio: f32 [COEFFICIENT] = 0.0,
    }

    /// Drags B toward a target, by the point that was under the target at creation. A feels nothing.
    #[doc(alias = "m2DefaultMouseJointDef")]
    7 Mouse => MouseJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// Where the point is pulled (m, world space).
        target: Position = Position::ZERO,
        /// The frequency of the pull (Hz). Its stiffness is B's mass times (2π·f)². Default 4.
        spring_hertz: f32 [RATE] = 4.0,
        /// The damping ratio of the pull. Default 1.
        spring_damping_ratio: f32 [COEFFICIENT] = 1.0,
        /// The most force that it applies (N). Default 35.
        max_force: f32 [EFFORT] = 35.0,
    }

    /// Couples two bodies' turning: `ratio · angle_a + angle_b` keeps its value.
    #[doc(alias = "m2DefaultGearJointDef")]
    8 Gear => GearJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// A positive ratio turns them in opposite directions. Default 1.
        ratio: f32 [GEAR_RATIO] = 1.0,
    }

    /// A rope over two fixed points: `length_a + ratio · length_b` keeps its value. It never goes slack.
    #[doc(alias = "m2DefaultPulleyJointDef")]
    9 Pulley => PulleyJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The rope's end in A's frame (m).
        local_anchor_a: Vec2 [LOCAL] = Vec2::ZERO,
        /// The rope's end in B's frame (m).
        local_anchor_b: Vec2 [LOCAL] = Vec2::ZERO,
        /// The point that A hangs from (m, world space).
        ground_anchor_a: Position = Position::ZERO,
        /// The point that B hangs from (m, world space).
        ground_anchor_b: Position = Position::ZERO,
        /// B feels this many times the force on A. Default 1.
        ratio: f32 [PULLEY_RATIO] = 1.0,
    }

    /// B turns freely one way relative to A, and back only as far as the last tooth that it passed.
    #[doc(alias = "m2DefaultRatchetJointDef")]
    10 Ratchet => RatchetJointDef {
        /// Whether the two bodies collide with each other.
        collide_connected: bool = false,
        /// The angle between teeth (rad), whose sign is the free direction. Default 0.5.
        tooth_angle: f32 [TOOTH] = 0.5,
        /// The angle of one tooth, counted from the poses at creation (rad).
        phase: f32 [ANGLE] = 0.0,
    }
}
