//! How the cost of particles compares with `pyramid`, and how it grows. The peers have none.

use maul_core::{BodyDef, ChainDef, Error, ParticleDef, Polygon, World, WorldDef};
use maul_tests::{DT, SUBSTEPS, Scene, Stage};

use crate::measure::cpu_us;

const WARM_UP: u32 = 300;
const BATCH: u32 = 16;

/// Water poured 20 particles deep into a tank that is 250 wide for each 5,000.
fn tank(fills: u32) -> Result<World, Error> {
    let mut world = World::new(WorldDef::default().particle_capacity(5000 * fills))?;
    let (walls, width) = (world.create_body(BodyDef::fixed())?, 18.75 * fills as f32);
    world.create_chain(walls, ChainDef::closed([[0.0, 0.0], [0.0, 9.0], [width, 9.0], [width, 0.0]]))?;
    for fill in 0..fills {
        world.create_particles(
            ParticleDef::default().position([18.75 * (f64::from(fill) + 0.5), 1.0]),
            Polygon::rectangle(9.375, 0.75),
        )?;
    }
    assert_eq!(world.particle_count(), 5000 * fills);
    Ok(world)
}

pub fn run(repeats: u32) -> Result<(), Error> {
    let mut worlds = [Stage::new(&Scene::named("pyramid").expect("the scene exists"))?.world, tank(1)?, tank(10)?];
    let time_steps = |world: &mut World, steps: u32| {
        let start = cpu_us();
        (0..steps).try_for_each(|_| world.step(DT, SUBSTEPS).map(drop)).map(|()| (cpu_us() - start) / f64::from(steps))
    };
    worlds.iter_mut().try_for_each(|world| time_steps(world, WARM_UP).map(drop))?;
    let mut least = [f64::MAX; 3];
    for _ in 0..repeats {
        for (world, least) in worlds.iter_mut().zip(&mut least) {
            crate::measure::keep_least(least, time_steps(world, BATCH)?);
        }
    }
    let [pyramid, few, many] = least;
    println!("pyramid           {pyramid:8.0} µs a step");
    println!("5,000 particles   {few:8.0} µs, {:.2} times pyramid", few / pyramid);
    println!("50,000 particles  {many:8.0} µs, {:.2} times 5,000", many / few);
    Ok(())
}
