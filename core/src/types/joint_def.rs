//! What a new joint is made from.

use glam::Vec2;

use super::BodyId;
use super::argument::{Argument, sampled_as};
use super::def::def;
use crate::error::Error;
use crate::math::domain::{ANGLE, COEFFICIENT, Domain, EFFORT, LOCAL, RATE, VELOCITY};
use crate::store::bytes::Reader;

/// Declares the def of each kind of joint, after the fields that all of them have.
macro_rules! joint_defs {
    ($($(#[$meta:meta])* $code:literal $kind:ident => $name:ident { $($fields:tt)* })*) => {
        $(def! {
            $(#[$meta])*
            pub struct $name {
                /// The first body.
                body_a: BodyId = BodyId::default(),
                /// The second body.
                body_b: BodyId = BodyId::default(),
                /// Any value that the game likes.
                user_data: u64 = 0,
                $($fields)*
            }
        }

        impl $name {
            /// The default joint between two different bodies.
            pub fn new(body_a: BodyId, body_b: BodyId) -> Self {
                Self::default().body_a(body_a).body_b(body_b)
            }
        }

        impl From<$name> for JointDef {
            fn from(def: $name) -> Self {
                Self::$kind(def)
            }
        })*

        /// The def of any kind of joint.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum JointDef {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $kind($name),)*
        }

        /// What a joint holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum JointKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $kind = $code,)*
        }

        impl JointKind {
            #[inline]
            pub(crate) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }

        impl JointDef {
            /// Which variant this is.
            pub fn kind(&self) -> JointKind {
                match self {
                    $(Self::$kind(_) => JointKind::$kind,)*
                }
            }

            pub(crate) fn bodies_and_user_data(&self) -> ([BodyId; 2], u64) {
                match self {
                    $(Self::$kind(def) => ([def.body_a, def.body_b], def.user_data),)*
                }
            }
        }

        impl Argument for JointDef {
            fn encode(&self, out: &mut Vec<u8>) {
                out.push(self.kind() as u8);
                match self {
                    $(Self::$kind(def) => def.encode(out),)*
                }
            }
            fn decode(reader: &mut Reader) -> Result<Self, Error> {
                match reader.pod::<u8>()? {
                    $($code => $name::decode(reader).map(Self::$kind),)*
                    _ => Err(reader.damaged("a joint is of no known kind")),
                }
            }
            fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
                match self {
                    $(Self::$kind(def) => def.check(name, domain),)*
                }
            }
            sampled_as!(|sampler, domain| match sampler.one_of(&[$(JointKind::$kind),*]) {
                $(JointKind::$kind => $name::sample(sampler, domain).into(),)*
            });
        }
    };
}

joint_defs! {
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
}
