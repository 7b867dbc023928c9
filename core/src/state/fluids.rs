//! The tables of particles and of water volumes.

use glam::Vec2;

use super::Capacities;
use crate::error::Error;
use crate::math::domain::*;
use crate::math::{Aabb, Position};
use crate::store::{BitSet, Part, Pool, RawId, Table, row, tables};
use crate::types::{ParticleFlags, ParticleSettings, ParticleSlot, VolumeSlot};

row! {
    /// [`ParticleSettings`]. It is zero in a world without particles.
    struct ParticleModel {
        radius: f32 [PARTICLE_RADIUS],
        density: f32 [PARTICLE_DENSITY],
        gravity_scale: f32 [GRAVITY_SCALE],
        pressure: f32 [COEFFICIENT],
        damping: f32 [COEFFICIENT],
        viscous: f32 [COEFFICIENT],
        powder: f32 [COEFFICIENT],
        spring: f32 [COEFFICIENT],
        elastic: f32 [COEFFICIENT],
        cohesion: f32 [COEFFICIENT],
        near_pressure: f32 [COEFFICIENT],
    }

    struct ParticleMotion {
        position: Position,
        velocity: Vec2 [VELOCITY],
        /// The seconds left; zero for ever.
        lifetime: f32 [NON_NEGATIVE],
        flags: u32 [Domain::up_to(ParticleFlags::ALL.0 as f32)],
    }

    /// A particle's neighbours in the grid of its fill, at [`BOND_OFFSETS`]. The grid gives every
    /// rest length and shape, and a bond to a particle that has gone is simply stale.
    struct Bonds {
        neighbours: [RawId; 4],
    }

    struct Volume {
        bounds: Aabb,
        surface: f64,
        flow: Vec2 [VELOCITY],
        density: f32 [DENSITY],
        linear_drag: f32 [RATE],
        angular_drag: f32 [RATE],
        padding: crate::store::Padding<4>,
    }
}

/// Right, up and right, up, up and left, in strides.
pub(crate) const BOND_OFFSETS: [[i32; 2]; 4] = [[1, 0], [1, 1], [0, 1], [-1, 1]];

impl ParticleModel {
    pub(super) fn new(settings: &ParticleSettings) -> Self {
        let ParticleSettings {
            radius,
            density,
            gravity_scale,
            pressure,
            damping,
            viscous,
            powder,
            spring,
            elastic,
            cohesion,
            near_pressure,
        } = *settings;
        Self {
            radius,
            density,
            gravity_scale,
            pressure,
            damping,
            viscous,
            powder,
            spring,
            elastic,
            cohesion,
            near_pressure,
        }
    }

    pub(crate) fn settings(self) -> ParticleSettings {
        let Self {
            radius,
            density,
            gravity_scale,
            pressure,
            damping,
            viscous,
            powder,
            spring,
            elastic,
            cohesion,
            near_pressure,
        } = self;
        ParticleSettings {
            radius,
            density,
            gravity_scale,
            pressure,
            damping,
            viscous,
            powder,
            spring,
            elastic,
            cohesion,
            near_pressure,
        }
    }

    /// How far apart particles rest (m).
    pub(crate) fn stride(&self) -> f32 {
        1.5 * self.radius
    }

    /// Of one particle (kg).
    pub(crate) fn mass(&self) -> f32 {
        self.density * self.stride() * self.stride()
    }
}

impl ParticleMotion {
    #[inline(always)]
    pub(crate) fn flags(&self) -> ParticleFlags {
        ParticleFlags(self.flags as u8)
    }
}

tables! {
    struct Particles {
        pub model: Table<(), ParticleModel>,
        pub pool: Pool<ParticleSlot>,
        pub motion: Table<ParticleSlot, ParticleMotion>,
        pub bonds: Table<ParticleSlot, Bonds>,
        pub user_data: Table<ParticleSlot, u64>,
        /// Lists them at a cost that follows their number, where the pool's follows the most there have been.
        pub live: BitSet<ParticleSlot>,
    }
}

impl Particles {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.particles as usize + 1;
        Ok(Self {
            model: Table::new("particle.model", Part::Particles, 1)?,
            pool: Pool::new(["particle.pool", "particle.slot"], Part::Particles, sizes.particles)?,
            motion: Table::new("particle", Part::Particles, len)?,
            bonds: Table::new("particle.bonds", Part::Particles, len)?,
            user_data: Table::new("particle.user_data", Part::UserData, len)?,
            live: BitSet::new(len)?,
        })
    }
}

tables! {
    struct Volumes {
        pub pool: Pool<VolumeSlot>,
        pub rows: Table<VolumeSlot, Volume>,
        pub user_data: Table<VolumeSlot, u64>,
    }
}

impl Volumes {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.water_volumes as usize + 1;
        Ok(Self {
            pool: Pool::new(["volume.pool", "volume.slot"], Part::Volumes, sizes.water_volumes)?,
            rows: Table::new("volume", Part::Volumes, len)?,
            user_data: Table::new("volume.user_data", Part::UserData, len)?,
        })
    }
}
