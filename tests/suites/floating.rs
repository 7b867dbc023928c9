//! Bodies in a water volume come to rest where Archimedes says.

use maul_core::*;

use crate::properties::for_all_seeds;
use crate::support::*;

const WATER_DENSITY: f32 = 2.0;

/// Default water, with its surface at y = 0.
fn sea() -> Outcome<World> {
    let mut world = World::new(WorldDef::default().water_volume_capacity(1))?;
    world.create_water_volume(WaterVolumeDef::default().bounds(Aabb::new([-999.0, -999.0], [999.0, 999.0])))?;
    Ok(world)
}

/// Runs until the body sleeps, for at most `seconds`.
fn settle(world: &mut World, body: BodyId, seconds: u32) -> Outcome {
    for _ in 0..seconds {
        world.run(60);
        if !world.body(body)?.is_awake() {
            return Ok(());
        }
    }
    Err(format!("it still moves: {}", world.motions(&[body])).into())
}

/// The area of a convex shape below y = 0 and the x of that part's centroid, from rays through 400 thin columns.
fn wet_part(shape: Shape) -> Outcome<(f64, f64)> {
    let (Aabb { min, max }, mut area, mut moment) = (shape.aabb(), 0.0, 0.0);
    let (width, span) = ((max.x - min.x) / 400.0, (max.y - min.y + 2.0) as f32);
    for x in (0..400).map(|column| min.x + (f64::from(column) + 0.5) * width) {
        let bottom = shape.cast_ray([x, min.y - 1.0], [0.0, span])?.ok_or("no bottom")?.point.y;
        let top = shape.cast_ray([x, max.y + 1.0], [0.0, -span])?.ok_or("no top")?.point.y;
        let wet = width * (top.clamp(f64::MIN, 0.0) - bottom.clamp(f64::MIN, 0.0));
        (area, moment) = (area + wet, moment + wet * x);
    }
    Ok((area, moment / area))
}

#[test]
fn a_tilted_capsule_floats_level() -> Outcome {
    let mut world = sea()?;
    let start = BodyDef::dynamic().position([0.0, 2.0]).rotation(Rot::from_angle(60f32.to_radians()));
    let log = world.spawn(start, ShapeDef::new(Capsule::new([-1.5, 0.0], [1.5, 0.0], 0.2)));
    settle(&mut world, log, 60)?;
    assert_near(world.body(log)?.rotation().sin, 0.0, 0.01);
    Ok(())
}
