//! The ops on particles, water volumes and wind, and explosions.

use bytemuck::Zeroable;

use super::*;
use crate::error::require;
use crate::fluid::explosion;
use crate::fluid::particles::{
    CAPACITY_SETTING, Fill, {self},
};
use crate::state::Volume;
use crate::types::{ParticleId, WaterVolumeDef, WaterVolumeId};

impl Operation for CreateParticle {
    type Plan = ();
    type Output = ParticleId;
    fn check(&self, state: &State, (): ()) -> Result<(), Error> {
        state.particles.pool.require_room(1, CAPACITY_SETTING)
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), (): ()) -> ParticleId {
        let particle = particles::create(&mut state.particles, &self.def, self.def.position);
        state.particles.pool.id(particle)
    }
}

impl Operation for CreateParticles {
    type Plan = Fill;
    type Output = Vec<ParticleId>;
    fn check(&self, state: &State, (): ()) -> Result<Fill, Error> {
        particles::plan_fill(&state.particles, &self.polygon)
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), fill: Fill) -> Vec<ParticleId> {
        let made = fill.create(&mut state.particles, &self.def);
        made.into_iter().map(|particle| state.particles.pool.id(particle)).collect()
    }
}

impl Operation for CreateWaterVolume {
    type Plan = ();
    type Output = WaterVolumeId;
    fn check(&self, state: &State, (): ()) -> Result<(), Error> {
        require(self.def.bounds.min.cmplt(self.def.bounds.max).all(), "bounds", "must have an area")?;
        state.volumes.pool.require_room(1, "water_volume_capacity")
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, (): (), (): ()) -> WaterVolumeId {
        let WaterVolumeDef { bounds, surface, flow, density, linear_drag, angular_drag, user_data } = self.def;
        let volume = state.volumes.pool.allocate();
        state.volumes.rows[volume] =
            Volume { bounds, surface, flow, density, linear_drag, angular_drag, ..Volume::zeroed() };
        state.volumes.user_data.set(volume, user_data);
        state.volumes.pool.id(volume)
    }
}

impl Operation for Explode {
    type Plan = ();
    type Output = ();
    fn check(&self, _: &State, (): ()) -> Result<(), Error> {
        Ok(())
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), (): ()) {
        explosion::explode(state, &self.def, *kernels);
    }
}

edits! {
    DestroyParticle => |_, state, particle| particles::destroy(&mut state.particles, particle);
    SetParticleVelocity => |op, state, particle| state.particles.motion[particle].velocity = op.velocity;
    SetParticleLifetime => |op, state, particle| state.particles.motion[particle].lifetime = op.seconds;
    SetParticleUserData => |op, state, particle| state.particles.user_data.set(particle, op.user_data);

    DestroyWaterVolume => |_, state, volume| {
        state.volumes.rows.clear(volume);
        state.volumes.user_data.clear(volume);
        state.volumes.pool.release(volume);
    };

    SetWaterSurface => |op, state, volume| state.volumes.rows[volume].surface = op.surface;
    SetWaterUserData => |op, state, volume| state.volumes.user_data.set(volume, op.user_data);

    SetWind => |op, state, ()| {
        let settings = &mut state.settings[()];
        (settings.wind, settings.wind_drag) = (op.velocity, op.drag);
    };
}
