//! A golden scene of terrain.

use maul_core::{Backend, BodyDef, Brush, Error, History, Random, ShapeDef, TerrainSettings, Vec2, World, WorldDef};

use super::scenes::Digest;
use crate::{DT, SUBSTEPS};

/// Balls and debris tumble through ground that is carved and heaped up, with a rollback now and then.
pub(crate) fn quarry(backend: Backend) -> Result<u64, Error> {
    let settings = TerrainSettings::default().width(256).height(128).pixels_per_metre(24.0).origin([-5.0, 3.0]);
    let (mut world, mut random) = (World::new(WorldDef::default().terrain(settings))?, Random::new(1));
    let (mut history, mut digest) = (History::new(1)?, Digest::default());
    world.set_backend(backend)?;
    world.terrain_mut()?.fill([0, 32], 8, 32, (0..24).map(|cell| [1, 2, 1, 0, 3][cell % 5]).collect::<Vec<u8>>())?;
    for place in 0..6 {
        let ball = world.create_body(BodyDef::dynamic().position([1.5 * f64::from(place) - 4.0, 2.5]))?;
        world.create_shape(ball, ShapeDef::circle(0.25))?;
    }
    for frame in 0..150 {
        let [a, b] = [(); 2].map(|()| Vec2::new(random.between(0.0, 256.0), random.between(20.0, 120.0)));
        if frame % 25 == 5 {
            history.save(&mut world, frame)?;
            world.terrain_mut()?.carve(Brush::circle(b, 40.0))?;
            history.restore(&mut world, frame)?;
        }
        let mut terrain = world.terrain_mut()?;
        match frame % 15 {
            0 => _ = terrain.deposit(Brush::circle(a, 15.0), 4)?,
            7 => _ = terrain.carve(Brush::polygon([a, b, b + 3.0, a + Vec2::X]))?,
            11 => {
                _ = terrain.create_debris(
                    &[[a, a + Vec2::new(19.3, 0.7), a + 5.1, a + Vec2::new(0.2, 14.9)]
                        .map(|point| point - 90.0 * Vec2::Y)],
                    2,
                )?
            }
            2 | 4 | 9 => _ = terrain.carve(Brush::circle(a, random.between(3.0, 16.0)))?,
            _ => {}
        }
        world.step(DT, SUBSTEPS)?;
        digest.add_world(&world);
    }
    Ok(digest.0)
}
