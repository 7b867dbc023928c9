//! Water volumes, wind and explosions.

use glam::Vec2;

use super::{WaterVolume, WaterVolumeMut, World};
use crate::error::Error;
use crate::op;
use crate::state::Volume;
use crate::types::{ExplosionDef, WaterVolumeDef, WaterVolumeId};

impl World {
    /// Makes a water volume. It wakes nothing, and a floating body may sleep.
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::Limit`] for a bad field; [`Error::Capacity`].
    #[doc(alias = "m2CreateWaterVolume")]
    #[track_caller]
    pub fn create_water_volume(&mut self, def: WaterVolumeDef) -> Result<WaterVolumeId, Error> {
        self.submit((), op::CreateWaterVolume { def })
    }

    /// Destroys a water volume. It wakes nothing.
    ///
    /// # Errors
    /// [`Error::Stale`].
    #[doc(alias = "m2DestroyWaterVolume")]
    #[track_caller]
    pub fn destroy_water_volume(&mut self, volume: WaterVolumeId) -> Result<(), Error> {
        self.submit(volume, op::DestroyWaterVolume {})
    }

    /// The wind's velocity (m/s) and its drag.
    #[doc(alias = "m2World_GetWind")]
    pub fn wind(&self) -> (Vec2, f32) {
        let settings = &self.state().settings[()];
        (settings.wind, settings.wind_drag)
    }

    /// Sets the wind. An awake dynamic body feels `drag` newtons for each m² of its solid shapes and
    /// each m/s that it differs from `velocity`. Zero drag is no wind. It wakes nothing.
    ///
    /// # Errors
    /// For a NaN, a negative drag, or a value past the [`limits`](crate::limits).
    #[doc(alias = "m2World_SetWind")]
    #[track_caller]
    pub fn set_wind(&mut self, velocity: impl Into<Vec2>, drag: f32) -> Result<(), Error> {
        self.submit((), op::SetWind { velocity: velocity.into(), drag })
    }

    /// Sets off an explosion, which changes velocities at once and wakes what it reaches.
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::Limit`] for a bad field.
    #[doc(alias = "m2World_Explode")]
    #[track_caller]
    pub fn explode(&mut self, def: ExplosionDef) -> Result<(), Error> {
        self.submit((), op::Explode { def })
    }
}

impl WaterVolume<'_> {
    /// The height of its waterline (m).
    #[doc(alias = "m2WaterVolume_GetSurface")]
    pub fn surface(&self) -> f64 {
        self.state.volumes.rows[self.slot].surface
    }

    /// The game's value.
    #[doc(alias = "m2WaterVolume_GetUserData")]
    pub fn user_data(&self) -> u64 {
        self.state.volumes.user_data[self.slot]
    }

    /// The def that would make it as it is now.
    pub fn def(&self) -> WaterVolumeDef {
        let Volume { bounds, surface, flow, density, linear_drag, angular_drag, .. } =
            self.state.volumes.rows[self.slot];
        WaterVolumeDef { bounds, surface, flow, density, linear_drag, angular_drag, user_data: self.user_data() }
    }
}

impl WaterVolumeMut<'_> {
    /// Moves the waterline (m). It wakes nothing, so keep bodies that must follow a tide awake.
    #[doc(alias = "m2WaterVolume_SetSurface")]
    #[track_caller]
    pub fn set_surface(&mut self, surface: f64) -> Result<(), Error> {
        self.submit(op::SetWaterSurface { surface })
    }

    /// Sets the game's value.
    #[doc(alias = "m2WaterVolume_SetUserData")]
    #[track_caller]
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.submit(op::SetWaterUserData { user_data })
    }
}
