//! What the ECS layer costs beside a step of `pyramid`, and how that grows. The peers have none.

use std::error::Error;
use std::hint::black_box;

use maul_core::Random;
use maul_core::ecs::{BodyType, ColliderShape, Config, Entity, PhysicsBody2D, Reconciler, Transform2D, Velocity2D};
use maul_tests::{DT, SUBSTEPS, Scene, Stage};

use crate::measure::{cpu_us, keep_least};

const BATCH: u32 = 16;
const MOVERS: u32 = 32;

/// The mean time of `work` over a batch (µs).
fn time(batch: u32, mut work: impl FnMut()) -> f64 {
    let start = cpu_us();
    (0..batch).for_each(|_| work());
    (cpu_us() - start) / f64::from(batch)
}

/// Static boxes in a shuffled order, and then a few balls that drift for ever.
fn entities(count: u32) -> Vec<(Entity, Transform2D, Velocity2D, PhysicsBody2D)> {
    let entity = |index: u32| {
        let (place, size) =
            ([2.0 * f64::from(index % 300), 2.0 * f64::from(index / 300)], 0.3 + 0.01 * f64::from(index % 17));
        let (velocity, body) = match index < count - MOVERS {
            true => ([0.0; 2], PhysicsBody2D::new(BodyType::Static, [ColliderShape::rectangle(size, 0.5)])),
            false => ([0.0, 1.0], PhysicsBody2D::new(BodyType::Dynamic, [ColliderShape::circle(size)])),
        };
        (Entity(index.into()), Transform2D::at(place), Velocity2D::new(velocity, 0.0), body)
    };
    let (mut order, mut random) = (Vec::from_iter(0..count), Random::new(1));
    order[..(count - MOVERS) as usize].sort_by_cached_key(|_| random.bits());
    order.into_iter().map(entity).collect()
}

/// The times of a reconcile that finds nothing to do, and of a save with the writes that it makes dearer.
fn reconcile_and_save(count: u32) -> Result<[f64; 2], Box<dyn Error>> {
    let config = Config::default().body_capacity(count).shape_capacity(count);
    let (mut world, mut physics, mut entities) = (config.create_world()?, Reconciler::new(&config), entities(count));
    physics.tick(
        &mut world,
        entities.iter_mut().map(|(key, transform, velocity, body)| (*key, transform, velocity, body)),
    )?;
    let reconcile = time(BATCH, || {
        assert!(
            physics
                .reconcile(
                    &mut world,
                    entities.iter().map(|(key, transform, velocity, body)| (*key, transform, velocity, body))
                )
                .is_empty()
        );
    });
    let (movers, mut save) = (&mut entities[(count - MOVERS) as usize..], 0.0);
    for _ in 0..BATCH {
        physics.step(&mut world)?;
        save += time(1, || {
            let saved = physics.clone();
            physics.write_back(
                &world,
                movers.iter_mut().map(|(key, transform, velocity, body)| (*key, transform, velocity, body)),
            );
            black_box(saved);
        });
    }
    Ok([reconcile, save / f64::from(BATCH)])
}

fn scene_file(count: u32) -> Vec<u8> {
    let entity = |(id, transform, velocity, body)| {
        serde_json::json!({ "id": id, "transform_2d": transform, "velocity_2d": velocity, "physics_body_2d": body })
            .to_string()
    };
    format!(r#"{{"entities": [{}]}}"#, Vec::from_iter(entities(count).into_iter().map(entity)).join(",\n")).into_bytes()
}

pub fn run(repeats: u32) -> Result<(), Box<dyn Error>> {
    let mut world = Stage::new(&Scene::named("pyramid").expect("the scene exists"))?.world;
    let mut step = || _ = world.step(DT, SUBSTEPS).expect("the step is valid");
    (0..600).for_each(|_| step());
    let (files, mut least) = ([10_000, 100_000].map(scene_file), [f64::MAX; 6]);
    for _ in 0..repeats {
        let ([reconcile, save], [_, large_save]) = (reconcile_and_save(5000)?, reconcile_and_save(100_000)?);
        let [few, many] = files
            .each_ref()
            .map(|file| time(1, || _ = black_box(maul_journal::load_scene(file).expect("the scene is valid"))));
        least
            .iter_mut()
            .zip([time(BATCH, &mut step), reconcile, save, large_save, few, many])
            .for_each(|(least, time)| keep_least(least, time));
    }
    let [pyramid, reconcile, save, large_save, few, many] = least;
    println!("pyramid                               {pyramid:8.0} µs a step");
    println!("reconciling 5,000 unchanged entities  {reconcile:8.0} µs, {:.3} times pyramid", reconcile / pyramid);
    println!("saving, with {MOVERS} of 5,000 moving       {save:8.1} µs");
    println!("saving, with {MOVERS} of 100,000 moving     {large_save:8.1} µs");
    println!("loading a scene of 10,000 entities    {few:8.0} µs");
    println!("loading a scene of 100,000 entities   {many:8.0} µs, {:.1} times as long", many / few);
    Ok(())
}
