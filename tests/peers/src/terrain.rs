//! What terrain costs when it is idle and when it is carved. The peers have none.

use maul_core::{Brush, Error, History, Random, TerrainSettings, World, WorldDef};
use maul_tests::{Scene, Stage};

use crate::measure::{cpu_us, keep_least, rollback_frames};

const CARVES: u32 = 200;

/// Rolling hills in the upper half of a map, well below any scene.
fn hills(width: u32, height: u32) -> (TerrainSettings, Vec<u8>) {
    let wave = |x: u32, period: u32| (x % period).abs_diff(period / 2);
    let pixel = |x: u32, y: u32| u8::from(y >= 200 + wave(x, 700) / 3 + wave(x, 170) / 2);
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect();
    (TerrainSettings::default().width(width).height(height).origin([-64.0, -10.0]), pixels)
}

/// Room for a body in each chunk and a few shapes in each tile, on top of `def`'s.
fn world_with_hills(def: WorldDef, width: u32, height: u32) -> Result<World, Error> {
    let ((settings, pixels), tiles) = (hills(width, height), width * height / 1024);
    let (bodies, shapes) = (def.body_capacity + tiles, def.shape_capacity + 3 * tiles);
    let mut world = World::new(def.body_capacity(bodies).shape_capacity(shapes).terrain(settings))?;
    world.terrain_mut()?.fill([0, 0], width, 1, pixels)?;
    Ok(world)
}

/// The mean time (µs) of a carve of radius 24 with its save and hash: craters, which run into each
/// other, along the same stretch of hills whatever the map's size.
fn carve(mut world: World) -> Result<f64, Error> {
    let (mut history, mut random) = (History::new(10)?, Random::new(1));
    world.step(maul_tests::DT, 1)?;
    history.save(&mut world, 0)?;
    world.hash();
    let start = cpu_us();
    for frame in 1..=CARVES {
        let x = random.between(0.0, 2000.0);
        let y = world.terrain()?.surface_height(x as i32).unwrap_or(0) as f32 + random.between(0.0, 30.0);
        world.terrain_mut()?.carve(Brush::circle([x, y], 24.0))?;
        history.save(&mut world, frame)?;
        world.hash();
    }
    Ok((cpu_us() - start) / f64::from(CARVES))
}

pub fn run(repeats: u32) -> Result<(), Error> {
    let [duel, brawl] = ["duel", "brawl"].map(|name| Scene::named(name).expect("the scene exists"));
    let plain = Stage::new(&duel)?;
    let on_terrain = Stage::in_world(&duel, world_with_hills(plain.world.def().contact_capacity(0), 4096, 1024)?)?;
    let maps =
        [world_with_hills(WorldDef::default(), 4096, 1024)?, world_with_hills(WorldDef::default(), 16384, 4096)?];
    let mut least = [f64::MAX; 2];
    for _ in 0..repeats {
        maps.iter()
            .zip(&mut least)
            .try_for_each(|(map, least)| carve(map.clone()).map(|time| keep_least(least, time)))?;
    }
    let [small, large] = least;
    let [duel, idle, brawl] =
        rollback_frames([(&duel, plain), (&duel, on_terrain), (&brawl, Stage::new(&brawl)?)], repeats);
    println!("duel's rollback frame            {duel:7.1} µs");
    println!("with 4096 × 1024 idle pixels     {idle:7.1} µs, {:+.1}%", 100.0 * (idle / duel - 1.0));
    println!("brawl's rollback frame           {brawl:7.1} µs");
    println!("a carve in 4096 × 1024 pixels    {small:7.1} µs, {:.2} times brawl", small / brawl);
    println!("a carve in 16 times as many      {large:7.1} µs, {:.2} times the smaller map", large / small);
    Ok(())
}
