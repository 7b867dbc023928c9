//! What a new world is made from.

use glam::Vec2;

use super::def::def;
use super::{ParticleSettings, TerrainSettings};
use crate::math::domain::{ACCELERATION, CAPACITY, CONTACT_CAPACITY, OPTIONAL_CAPACITY, SPEED};
use crate::math::tuning::BOUNCE_THRESHOLD;

def! {
    /// The settings of a new [`World`](crate::World). Pools never grow, and slots that are never
    /// used cost address space but no time.
    #[doc(alias("m2DefaultWorldDef", "m2DefaultWorldDefValues"))]
    pub struct WorldDef {
        /// Gravity (m/s²). Default (0, -10).
        gravity: Vec2 [ACCELERATION] = Vec2::new(0.0, -10.0),
        /// Whether resting bodies may sleep. Default true.
        sleep_enabled: bool = true,
        /// The most bodies. Default 1,024.
        body_capacity: u32 [CAPACITY] = 1024,
        /// The most shapes. Default 2,048.
        shape_capacity: u32 [CAPACITY] = 2048,
        /// The most joints. Default 256.
        joint_capacity: u32 [CAPACITY] = 256,
        /// The most pairs of shapes that are near each other, touching or not, sensors included.
        /// The default, 0, means twelve for each shape slot.
        contact_capacity: u32 [CONTACT_CAPACITY] = 0,
        /// The most particles. Default 0.
        particle_capacity: u32 [OPTIONAL_CAPACITY] = 0,
        /// The most water volumes. Default 0.
        water_volume_capacity: u32 [OPTIONAL_CAPACITY] = 0,
        /// What all particles share.
        particles: ParticleSettings = ParticleSettings::default(),
        /// Destructible terrain. By default there is none.
        terrain: TerrainSettings = TerrainSettings::default(),
        /// Slower impacts do not bounce (m/s), which lets things come to rest. Default 1. Lower it for a game without
        /// gravity, such as pool or pong.
        bounce_threshold: f32 [SPEED] = BOUNCE_THRESHOLD,
    }
}
