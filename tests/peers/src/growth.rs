//! How the cost grows where one object has thousands of partners. Ten times the size should cost about ten times as much.

use std::hint::black_box;

use maul_core::ecs::{BodyType, ColliderShape, Config, Entity, PhysicsBody2D, Reconciler, Transform2D, Velocity2D};
use maul_core::{BodyDef, Error, Polygon, ShapeDef, WeldJointDef, World, WorldDef};
use maul_tests::{DT, SUBSTEPS};

use crate::measure::{Outcome, cpu_us, keep_least};

/// The mean time of some calls (µs).
fn time(calls: u32, mut work: impl FnMut() -> Outcome<()>) -> Outcome<f64> {
    let start = cpu_us();
    (0..calls).try_for_each(|_| work())?;
    Ok((cpu_us() - start) / f64::from(calls))
}

fn time_steps(mut world: World) -> Outcome<f64> {
    let mut step = || Ok(_ = world.step(DT, SUBSTEPS)?);
    time(4, &mut step)?;
    time(8, step)
}

fn weightless_world(count: u32) -> Result<World, Error> {
    let def = WorldDef::default().gravity([0.0, 0.0]).sleep_enabled(false);
    World::new(def.body_capacity(count + 1).shape_capacity(count + 1).joint_capacity(count))
}

fn spawn(world: &mut World, body: BodyDef, shape: ShapeDef) -> Result<maul_core::BodyId, Error> {
    let body = world.create_body(body)?;
    world.create_shape(body, shape).map(|_| body)
}

/// A hundred to a row, a metre apart.
fn grid_place(index: u32) -> [f64; 2] {
    [f64::from(index % 100), f64::from(index / 100)]
}

fn entity_of_tiles(body_type: BodyType, count: u32) -> Outcome<(World, Reconciler, PhysicsBody2D)> {
    let config = Config::default().shape_capacity(count);
    let tiles = (0..count).map(|index| ColliderShape::rectangle(0.4, 0.4).local_offset(grid_place(index)));
    let (mut world, mut physics) = (config.create_world()?, Reconciler::new(&config));
    let body = PhysicsBody2D::new(body_type, tiles);
    reconcile(&mut world, &mut physics, &body)?;
    physics.step(&mut world)?;
    Ok((world, physics, body))
}

fn reconcile(world: &mut World, physics: &mut Reconciler, body: &PhysicsBody2D) -> Outcome<()> {
    let errors = physics.reconcile(world, [(Entity(1), &Transform2D::default(), &Velocity2D::default(), body)]);
    errors.into_iter().next().map_or(Ok(()), |error| Err(error.into()))
}

fn removing_a_collider(count: u32) -> Outcome<f64> {
    let (mut world, mut physics, mut body) = entity_of_tiles(BodyType::Dynamic, count)?;
    time(4, || {
        body.shapes.remove(body.shapes.len() / 2);
        reconcile(&mut world, &mut physics, &body)
    })
}

/// What a session does with the reconciler on each frame.
fn idle_frame(count: u32, reads_the_level: bool) -> Outcome<f64> {
    let (mut world, mut physics, body) = entity_of_tiles(BodyType::Static, count)?;
    physics.step(&mut world)?;
    time(50, || {
        if reads_the_level {
            reconcile(&mut world, &mut physics, &body)?;
        } else {
            black_box(physics.reconcile_only(&mut world, [], []));
        }
        physics.step(&mut world)?;
        Ok(_ = black_box(bincode::serde::encode_to_vec(physics.clone(), bincode::config::standard())?))
    })
}

fn swept_sensor(count: u32) -> Outcome<f64> {
    let mut world = weightless_world(count)?;
    let sensor = BodyDef::kinematic().position([50.0, 50.0]).linear_velocity([1.0, 0.0]);
    spawn(&mut world, sensor, ShapeDef::hitbox(Polygon::rectangle(70.0, 70.0)))?;
    for index in 0..count {
        spawn(
            &mut world,
            BodyDef::dynamic().position(grid_place(index)).linear_velocity([1.0, 0.5]),
            ShapeDef::circle(0.2),
        )?;
    }
    time_steps(world)
}

/// They fly across the line that they stand in, along which they are a metre apart.
fn bullets(count: u32, [x, y]: [f32; 2], with_long_segment: bool) -> Outcome<f64> {
    let mut world = weightless_world(count)?;
    for index in 0..count {
        let start = BodyDef::dynamic().position([x, y].map(|axis| f64::from(axis) * f64::from(index))).bullet(true);
        spawn(&mut world, start.linear_velocity([60.0 * y, 60.0 * x]), ShapeDef::circle(0.1))?;
    }
    if with_long_segment {
        let start = BodyDef::kinematic().position([0.0, -100.0]).linear_velocity([0.0, -5.0]);
        spawn(&mut world, start, ShapeDef::segment([0.0, 0.0], [count as f32, 0.0]))?;
    }
    time_steps(world)
}

fn welded_hub(count: u32) -> Outcome<f64> {
    let mut world = weightless_world(count)?;
    let moving = BodyDef::dynamic().linear_velocity([6.0, 0.0]);
    let hub = spawn(&mut world, moving.clone(), ShapeDef::rectangle(101.0, 101.0))?;
    for place in (0..count).map(grid_place) {
        let part = spawn(&mut world, moving.clone().position(place), ShapeDef::circle(0.2))?;
        world.create_joint(WeldJointDef::new(hub, part).local_anchor_a(place.map(|axis| axis as f32)))?;
    }
    time_steps(world)
}

pub fn run(repeats: u32) -> Outcome<()> {
    type Case = (&'static str, [u32; 2], fn(u32) -> Outcome<f64>);
    let cases: [Case; 7] = [
        ("removing a collider from an entity", [500, 5000], removing_a_collider),
        ("a step of a swept sensor over bodies", [1000, 10_000], swept_sensor),
        ("a step of bullets in a column", [1000, 10_000], |count| bullets(count, [0.0, 1.0], false)),
        ("a step of a row, and a long segment", [1000, 10_000], |count| bullets(count, [1.0, 0.0], true)),
        ("a step of a hub with welded parts", [1000, 10_000], welded_hub),
        ("an idle level, by `reconcile_only`", [1000, 100_000], |count| idle_frame(count, false)),
        ("an idle level, by `reconcile`", [1000, 100_000], |count| idle_frame(count, true)),
    ];
    for (name, sizes, measure) in cases {
        let mut least = [f64::MAX; 2];
        for _ in 0..repeats {
            for (least, size) in least.iter_mut().zip(sizes) {
                keep_least(least, measure(size)?);
            }
        }
        let ([few, many], [small, large]) = (sizes, least);
        println!("{name:38} {few:5}: {small:7.1} µs  {many:6}: {large:8.1} µs  {:5.1} times", large / small);
    }
    Ok(())
}
