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

#[test]
fn a_light_sheet_comes_to_rest_and_carries_its_load() -> Outcome {
    for (density, start, cargo) in
        [(0.04, 0.0, 0.0), (0.04, 2.0, 0.0), (0.04, -3.0, 0.0), (1e-4, 1.0, 0.0), (0.04, 0.02, 0.04)]
    {
        let mut world = sea()?;
        let sheet =
            world.spawn(BodyDef::dynamic().position([0.0, start]), ShapeDef::rectangle(0.5, 0.02).density(density));
        if cargo > 0.0 {
            world.spawn(BodyDef::dynamic().position([0.0, 0.09]), ShapeDef::rectangle(0.2, 0.05).density(cargo / 0.04));
        }
        settle(&mut world, sheet, 15)?;
        // It is 1 m wide, so the draught is the displaced area.
        let draught = (0.04 * density + cargo) / WATER_DENSITY;
        assert_near(world.body(sheet)?.position().y, 0.02 - f64::from(draught), 3e-3);
    }
    Ok(())
}

#[test]
fn every_shape_comes_to_rest_with_its_centre_over_that_of_its_wet_part() {
    for_all_seeds(|random| {
        let (mut world, size) = (sea()?, [0.1, 0.4, 1.0, 2.5][random.below(4) as usize]);
        let density = if random.chance(0.3) { random.between(0.002, 0.1) } else { random.between(0.1, 1.8) };
        let start = BodyDef::dynamic().position([0.0, random.between(-1.0, 2.0).into()]).sleep_threshold(0.002 * size);
        let shape = random_shape(random, size).density(density);
        let body = world.spawn(start.rotation(Rot::from_angle(random.between(0.0, 6.3))), shape);
        settle(&mut world, body, 240)?;
        let ((area, centroid), body) = (wet_part(world.shape(world.shape_of(body))?)?, world.body(body)?);
        let excess = area - f64::from(body.mass() / WATER_DENSITY);
        at_most("the displacement's error", excess.abs() / f64::from(size * size), 2e-3)?;
        at_most("the offset of the lift", (centroid - body.world_center().x).abs() / f64::from(size), 5e-3)
    });
}
