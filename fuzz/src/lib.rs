//! What the fuzz targets share.

pub mod game;
pub mod repair;

use maul_core::World;

/// Beyond this, an input only makes a target slow.
pub const MAX_BODIES: u32 = 2048;

pub fn step(world: &mut World) {
    world.step(1.0 / 60.0, 4).expect("the step is legal");
}
