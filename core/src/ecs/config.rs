//! The settings of a world that entities live in.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::text::setters;
use crate::{Error, World, WorldDef, with_default_float_mode};

/// The settings of a world that entities live in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Config {
    /// In m/s². The default is none.
    pub gravity: DVec2,
    /// Ticks per second. The default, and anything not above zero, means 60.
    pub tick_rate: f64,
    /// In each tick. The default, and anything not above zero, means 4.
    pub substeps: i32,
    /// The most entities. Default 1,024.
    pub body_capacity: u32,
    /// The most colliders, counting each link of a chain. Default 2,048.
    pub shape_capacity: u32,
    /// The most pairs of colliders that are near each other. The default, zero, means twelve for each.
    pub contact_capacity: u32,
}

impl Default for Config {
    fn default() -> Self {
        let WorldDef { body_capacity, shape_capacity, contact_capacity, .. } = WorldDef::default();
        Self { gravity: DVec2::ZERO, tick_rate: 60.0, substeps: 4, body_capacity, shape_capacity, contact_capacity }
    }
}

setters!(Config {
    gravity: impl Into<DVec2>,
    tick_rate: f64,
    substeps: i32,
    body_capacity: u32,
    shape_capacity: u32,
    contact_capacity: u32,
});

impl Config {
    /// The def of such a world, for a game that also wants joints, particles or water.
    pub fn world_def(&self) -> WorldDef {
        let def = WorldDef::default().gravity(with_default_float_mode(|| self.gravity.as_vec2()));
        def.body_capacity(self.body_capacity)
            .shape_capacity(self.shape_capacity)
            .contact_capacity(self.contact_capacity)
    }

    /// Makes such a world.
    ///
    /// # Errors
    /// Those of [`World::new`].
    pub fn create_world(&self) -> Result<World, Error> {
        World::new(self.world_def())
    }

    /// The arguments of each step.
    pub(super) fn step(&self) -> (f32, u32) {
        let tick_rate = if self.tick_rate <= 0.0 { 60.0 } else { self.tick_rate };
        (with_default_float_mode(|| 1.0 / tick_rate as f32), if self.substeps <= 0 { 4 } else { self.substeps as u32 })
    }
}
