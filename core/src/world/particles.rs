//! Making, reading and changing particles.

use glam::Vec2;

use super::{Particle, ParticleMut, World};
use crate::error::Error;
use crate::geometry::Polygon;
use crate::math::domain::FINITE;
use crate::math::{Aabb, Position, with_default_float_mode};
use crate::op;
use crate::types::{Argument, ParticleDef, ParticleFlags, ParticleId};

impl World {
    /// Makes one particle.
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::Limit`] for a bad field; [`Error::Capacity`].
    #[doc(alias = "m2CreateParticle")]
    #[track_caller]
    pub fn create_particle(&mut self, def: ParticleDef) -> Result<ParticleId, Error> {
        self.submit((), op::CreateParticle { def }).inspect_err(|error| self.count_full_pool(error))
    }

    /// Fills `polygon`, placed at the def's position, with particles one stride apart, row by row
    /// from the bottom left. With the spring or the elastic flag they make one soft body.
    ///
    /// # Errors
    /// Those of [`Self::create_particle`], with none made unless all fit; [`Error::Limit`] if the
    /// polygon is more than 256 strides wide.
    #[doc(alias = "m2CreateParticlesInPolygon")]
    #[track_caller]
    pub fn create_particles(&mut self, def: ParticleDef, polygon: Polygon) -> Result<Vec<ParticleId>, Error> {
        self.submit((), op::CreateParticles { def, polygon }).inspect_err(|error| self.count_full_pool(error))
    }

    fn count_full_pool(&mut self, error: &Error) {
        self.particle_creates_refused += u64::from(matches!(error, Error::Capacity { .. }));
    }

    /// Destroys a particle with its bonds.
    ///
    /// # Errors
    /// [`Error::Stale`], which is to be expected of a particle with a lifetime.
    #[doc(alias = "m2DestroyParticle")]
    #[track_caller]
    pub fn destroy_particle(&mut self, particle: ParticleId) -> Result<(), Error> {
        self.submit(particle, op::DestroyParticle {})
    }

    /// The number of live particles.
    #[doc(alias = "m2World_GetParticleCount")]
    pub fn particle_count(&self) -> u32 {
        self.state().particles.pool.len()
    }

    /// The particles whose centres are in `aabb`, in ascending order of index. It looks at them all.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a box that is not finite or is inside out.
    #[doc(alias = "m2World_OverlapParticlesAabb")]
    pub fn overlap_particles(&self, aabb: Aabb) -> Result<Vec<ParticleId>, Error> {
        with_default_float_mode(|| {
            aabb.check("aabb", FINITE)?;
            let inside =
                self.particles().filter(|particle| aabb.overlaps(&Aabb::new(particle.position(), particle.position())));
            Ok(inside.map(|particle| particle.id()).collect())
        })
    }
}

impl Particle<'_> {
    /// Where it is (m).
    #[doc(alias = "m2Particle_GetPosition")]
    pub fn position(&self) -> Position {
        self.state.particles.motion[self.slot].position
    }

    /// Its velocity (m/s).
    #[doc(alias = "m2Particle_GetVelocity")]
    pub fn velocity(&self) -> Vec2 {
        self.state.particles.motion[self.slot].velocity
    }

    /// How it behaves.
    #[doc(alias = "m2Particle_GetFlags")]
    pub fn flags(&self) -> ParticleFlags {
        self.state.particles.motion[self.slot].flags()
    }

    /// The seconds that it has left; zero if it lives for ever.
    #[doc(alias = "m2Particle_GetLifetime")]
    pub fn lifetime(&self) -> f32 {
        self.state.particles.motion[self.slot].lifetime
    }

    /// The game's value.
    #[doc(alias = "m2Particle_GetUserData")]
    pub fn user_data(&self) -> u64 {
        self.state.particles.user_data[self.slot]
    }
}

impl ParticleMut<'_> {
    /// Sets its velocity (m/s). The next step slows it to one diameter a step.
    #[doc(alias = "m2Particle_SetVelocity")]
    #[track_caller]
    pub fn set_velocity(&mut self, velocity: impl Into<Vec2>) -> Result<(), Error> {
        self.submit(op::SetParticleVelocity { velocity: velocity.into() })
    }

    /// Has it destroyed, with no event, by the step in which `seconds` run out. Zero means never.
    #[doc(alias = "m2Particle_SetLifetime")]
    #[track_caller]
    pub fn set_lifetime(&mut self, seconds: f32) -> Result<(), Error> {
        self.submit(op::SetParticleLifetime { seconds })
    }

    /// Sets the game's value.
    #[doc(alias = "m2Particle_SetUserData")]
    #[track_caller]
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.submit(op::SetParticleUserData { user_data })
    }
}
