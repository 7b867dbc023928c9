//! What a new body is made from.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::argument::{Argument, fixed_fields, sampled_as};
use super::def::def;
use crate::error::Error;
use crate::math::domain::{GRAVITY_SCALE, RATE, SPEED, VELOCITY};
use crate::math::{Position, Rot};
use crate::store::bytes::Reader;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BodyKind {
    /// Nothing: it stays where it is put.
    #[default]
    Static = 0,
    /// Its own velocity. It pushes dynamic bodies, and nothing pushes it.
    Kinematic = 1,
    /// Gravity, forces, contacts and joints.
    Dynamic = 2,
}

impl BodyKind {
    #[inline(always)]
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        [Self::Static, Self::Kinematic, Self::Dynamic].get(usize::from(code)).copied()
    }
}

impl Argument for BodyKind {
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = true;

    fn encode(&self, out: &mut Vec<u8>) {
        out.push(*self as u8);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        Self::from_code(reader.pod()?).ok_or_else(|| reader.damaged("a body is of no known kind"))
    }
    sampled_as!(|sampler, _| Self::from_code(sampler.random.below(7) as u8).unwrap_or(Self::Dynamic));
}

/// The motions that a body is denied, along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MotionLocks {
    /// No motion along x.
    pub x: bool,
    /// No motion along y.
    pub y: bool,
    /// No turning.
    pub rotation: bool,
}

impl MotionLocks {
    /// Free to move but not to turn, as most characters are.
    pub const ROTATION: Self = Self { x: false, y: false, rotation: true };
}

fixed_fields!(MotionLocks { x, y, rotation });

def! {
    /// The settings of a new body. By default it is static, enabled and at the origin.
    #[doc(alias = "m2DefaultBodyDef")]
    pub struct BodyDef {
        /// What moves the body.
        kind: BodyKind = BodyKind::Static,
        /// Where its origin lies (m).
        position: Position = Position::ZERO,
        /// How it is turned. Any length but zero is normalised.
        rotation: Rot = Rot::IDENTITY,
        /// The velocity of its centre of mass (m/s). Zero for a static body.
        linear_velocity: Vec2 [VELOCITY] = Vec2::ZERO,
        /// Its spin (rad/s). Zero for a static body.
        angular_velocity: f32 [VELOCITY] = 0.0,
        /// The share of gravity that it feels. Default 1.
        gravity_scale: f32 [GRAVITY_SCALE] = 1.0,
        /// The rate at which its velocity decays (1/s).
        linear_damping: f32 [RATE] = 0.0,
        /// The rate at which its spin decays (1/s).
        angular_damping: f32 [RATE] = 0.0,
        /// The motions that it is denied.
        locks: MotionLocks = MotionLocks::default(),
        /// Whether it may sleep. Default true.
        sleep_enabled: bool = true,
        /// The speed below which it counts as resting (m/s). The default, 0, means 0.05.
        sleep_threshold: f32 [SPEED] = 0.0,
        /// Whether it takes part in the simulation. Default true.
        enabled: bool = true,
        /// Contacts with bodies of lower dominance cannot move it.
        dominance: i8 = 0,
        /// Every fast dynamic body is swept against static shapes. A bullet is swept against all
        /// the others too.
        bullet: bool = false,
        /// Any value that the game likes.
        user_data: u64 = 0,
    }
}

impl BodyDef {
    /// A body that never moves.
    pub fn fixed() -> Self {
        Self::default()
    }

    /// A body that is moved by its velocity alone.
    pub fn kinematic() -> Self {
        Self::default().kind(BodyKind::Kinematic)
    }

    /// A body that is moved by gravity, forces, contacts and joints.
    pub fn dynamic() -> Self {
        Self::default().kind(BodyKind::Dynamic)
    }
}
