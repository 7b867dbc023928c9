//! What particles, water volumes and explosions are made from.

use std::ops::BitOr;

use glam::Vec2;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::argument::{Argument, sampled_as};
use super::def::def;
use crate::error::Error;
use crate::math::domain::*;
use crate::math::{Aabb, Position};
use crate::store::bytes::Reader;

/// How a particle behaves. Flags combine with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct ParticleFlags(pub(crate) u8);

impl ParticleFlags {
    /// No flags: it resists compression, and nothing else.
    pub const WATER: Self = Self(0);
    /// It also clings to its neighbours, and so forms drops.
    pub const TENSILE: Self = Self(1);
    /// It shares its velocity with its neighbours.
    pub const VISCOUS: Self = Self(2);
    /// It has no pressure, and only repels what is closer than the stride.
    pub const POWDER: Self = Self(4);
    /// In a fill, springs keep it at its first distances from its neighbours.
    pub const SPRING: Self = Self(8);
    /// In a fill, each triangle that it makes with its neighbours returns to its first shape.
    pub const ELASTIC: Self = Self(16);
    pub(crate) const ALL: Self = Self(31);

    /// Whether it has every flag of `other`.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for ParticleFlags {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<'de> Deserialize<'de> for ParticleFlags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let flags = Self(u8::deserialize(deserializer)?);
        if Self::ALL.contains(flags) { Ok(flags) } else { Err(D::Error::custom("a particle has an unknown flag")) }
    }
}

impl Argument for ParticleFlags {
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = true;

    fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.0);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        Some(Self(reader.pod()?))
            .filter(|&flags| Self::ALL.contains(flags))
            .ok_or_else(|| reader.damaged("a particle has an unknown flag"))
    }
    sampled_as!(|sampler, _| Self((sampler.random.bits() & sampler.random.bits()) as u8 & Self::ALL.0));
}

def! {
    /// What all particles of a world share, for its whole life.
    ///
    /// They rest 1.5 radii apart, which is the *stride*, and move at most one diameter in a step:
    /// 6 m/s with the default radius at 60 Hz. The strengths are shares of that speed.
    pub struct ParticleSettings {
        /// At least 0.02 m. Default 0.05.
        radius: f32 [PARTICLE_RADIUS] = 0.05,
        /// A particle weighs this times the stride squared (kg/m²). Default 1.
        density: f32 [PARTICLE_DENSITY] = 1.0,
        /// The share of gravity that they feel. Default 1.
        gravity_scale: f32 [GRAVITY_SCALE] = 1.0,
        /// How hard compression pushes back. Default 0.2.
        pressure: f32 [COEFFICIENT] = 0.2,
        /// How much neighbours slow their approach. Default 1.
        damping: f32 [COEFFICIENT] = 1.0,
        /// The strength of [`ParticleFlags::VISCOUS`]. Default 0.25.
        viscous: f32 [COEFFICIENT] = 0.25,
        /// The strength of [`ParticleFlags::POWDER`]. Default 0.5.
        powder: f32 [COEFFICIENT] = 0.5,
        /// The strength of [`ParticleFlags::SPRING`]. Default 0.25.
        spring: f32 [COEFFICIENT] = 0.25,
        /// The strength of [`ParticleFlags::ELASTIC`]. Default 0.25.
        elastic: f32 [COEFFICIENT] = 0.25,
        /// The pull of [`ParticleFlags::TENSILE`] where they are sparse. Default 0.2.
        cohesion: f32 [COEFFICIENT] = 0.2,
        /// The push that keeps tensile particles from clumping. Default 0.2.
        near_pressure: f32 [COEFFICIENT] = 0.2,
    }
}

def! {
    /// A new particle, or each particle of a fill.
    #[doc(alias = "m2DefaultParticleDef")]
    pub struct ParticleDef {
        /// Where it is (m); for a fill, where the polygon's origin is.
        position: Position = Position::ZERO,
        /// Its velocity (m/s).
        velocity: Vec2 [VELOCITY] = Vec2::ZERO,
        /// How it behaves. By default, as water.
        flags: ParticleFlags = ParticleFlags::WATER,
    }
}

def! {
    /// A box of water that lifts and drags the awake dynamic bodies whose origins are in it.
    /// Overlapping volumes add up. With density 0 it is a region of wind.
    #[doc(alias = "m2DefaultWaterVolumeDef")]
    pub struct WaterVolumeDef {
        /// Where it acts (m). It must have an area.
        bounds: Aabb = Aabb::default(),
        /// The height of the waterline (m).
        surface: f64 = 0.0,
        /// Mass per area (kg/m²). Default 2.
        density: f32 [DENSITY] = 2.0,
        /// The drag on each submerged m², for each m/s through the water (N). Default 1.
        linear_drag: f32 [RATE] = 1.0,
        /// The like for spin. Default 0.5.
        angular_drag: f32 [RATE] = 0.5,
        /// The water's velocity (m/s).
        flow: Vec2 [VELOCITY] = Vec2::ZERO,
        /// Any value that the game likes.
        user_data: u64 = 0,
    }
}

def! {
    /// A blast that pushes each solid shape of a dynamic body at its nearest point. Nothing shields from it.
    #[doc(alias = "m2DefaultExplosionDef")]
    pub struct ExplosionDef {
        /// Its centre (m).
        position: Position = Position::ZERO,
        /// Shapes within this distance get the whole impulse (m). Default 1.
        radius: f32 [DISTANCE] = 1.0,
        /// Beyond the radius, the impulse fades to nothing over this distance (m). Default 0.5.
        falloff: f32 [LENGTH] = 0.5,
        /// The impulse on each shape (N·s). A negative one pulls. Default 1.
        impulse: f32 [IMPULSE] = 1.0,
        /// The categories that it reaches. By default, all.
        mask: u64 = u64::MAX,
    }
}
