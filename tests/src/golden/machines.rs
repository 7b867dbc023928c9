//! The long golden scenes: a car, and a room with everything in it.

use maul_core::*;

use super::scenes::Digest;
use crate::{DT, SUBSTEPS};

fn spawn(world: &mut World, position: [f64; 2], shape: ShapeDef) -> Result<BodyId, Error> {
    let body = world.create_body(BodyDef::dynamic().position(position))?;
    world.create_shape(body, shape).map(|_| body)
}

/// A motorised two-wheel car that drives to and fro over hills for 10,000 frames.
pub(crate) fn car(backend: Backend) -> Result<u64, Error> {
    let (mut world, mut digest) = (World::new(WorldDef::default())?, Digest::default());
    world.set_backend(backend)?;
    let ground = world.create_body(BodyDef::fixed())?;
    let hills = (-200..200).rev().map(|x| [x as f32, 0.4 * Rot::from_angle(0.4 * x as f32).sin]);
    world.create_chain(ground, ChainDef::open(hills))?;
    let chassis = spawn(&mut world, [0.0, 1.5], ShapeDef::rectangle(1.2, 0.2))?;
    let mut axles = Vec::new();
    for x in [-1.0f32, 1.0] {
        let wheel = spawn(&mut world, [x.into(), 1.0], ShapeDef::circle(0.4).friction(1.0))?;
        let axle = WheelJointDef::new(chassis, wheel).local_anchor_a([x, -0.5]).spring_hertz(4.0);
        axles.push(world.create_joint(axle.motor_enabled(true).max_motor_torque(3.0))?);
    }
    for frame in 0..10_000 {
        for &axle in axles.iter().filter(|_| frame % 1000 == 0) {
            world.joint_mut(axle)?.wheel()?.set_motor_speed(if frame % 2000 == 0 { -10.0 } else { 10.0 })?;
        }
        world.step(DT, SUBSTEPS)?;
        digest.add_world(&world);
    }
    Ok(digest.0)
}

/// 200 mixed bodies, all eleven joints and 500 particles of every kind, for 3,600 frames.
pub(crate) fn everything(backend: Backend) -> Result<u64, Error> {
    let mut world = World::new(WorldDef::default().particle_capacity(500).water_volume_capacity(1))?;
    world.set_backend(backend)?;
    let room = world.create_body(BodyDef::fixed())?;
    world.create_chain(room, ChainDef::closed([[-40.0, 0.0], [-40.0, 30.0], [40.0, 30.0], [40.0, 0.0]]))?;
    world.create_water_volume(WaterVolumeDef::default().bounds(Aabb::new([30.0, 0.0], [40.0, 9.0])).surface(2.0))?;
    let rounded = ShapeDef::new(Polygon::new(&[[-0.3, 0.0], [0.3, 0.0], [0.0, 0.4]], 0.05)?);
    let shapes =
        [ShapeDef::rectangle(0.3, 0.2), ShapeDef::circle(0.25).restitution(0.5), ShapeDef::capsule(0.2, 0.15), rounded];
    let place = |index: usize| [0.7 * (index % 100) as f64 - 32.0, 1.0 + 2.0 * (index / 100) as f64];
    let bodies = (0..200)
        .map(|index| spawn(&mut world, place(index), shapes[index % 4].clone()))
        .collect::<Result<Vec<_>, _>>()?;

    let joints: [fn(BodyId, BodyId, Position) -> JointDef; 11] = [
        |a, b, _| DistanceJointDef::new(a, b).spring_enabled(true).spring_hertz(2.0).into(),
        |a, b, _| RevoluteJointDef::new(a, b).local_anchor_a([0.7, 0.0]).limit_enabled(true).upper_angle(1.0).into(),
        |a, b, _| PrismaticJointDef::new(a, b).limit_enabled(true).upper_translation(0.5).into(),
        |a, b, _| WeldJointDef::new(a, b).local_anchor_a([0.7, 0.0]).into(),
        |a, b, _| WheelJointDef::new(a, b).local_anchor_a([0.7, 0.0]).into(),
        |a, b, _| FilterJointDef::new(a, b).into(),
        |a, b, _| MotorJointDef::new(a, b).linear_offset([0.0, 1.0]).max_force(9.0).into(),
        |a, b, at| MouseJointDef::new(a, b).target(at).into(),
        |a, b, _| GearJointDef::new(a, b).ratio(-2.0).into(),
        |a, b, at| PulleyJointDef::new(a, b).ground_anchor_a(at + 5.0).ground_anchor_b(at + 6.0).into(),
        |a, b, _| RatchetJointDef::new(a, b).into(),
    ];
    for (first, def) in (100..).step_by(9).zip(joints) {
        world.create_joint(def(bodies[first], bodies[first + 1], place(first + 1).into()))?;
    }
    use ParticleFlags as Kind;
    for (x, flags) in
        (-2..).zip([Kind::WATER, Kind::TENSILE | Kind::VISCOUS, Kind::POWDER, Kind::SPRING, Kind::ELASTIC])
    {
        world.create_particles(
            ParticleDef::default().position([f64::from(2 * x), 5.0]).flags(flags),
            Polygon::rectangle(0.375, 0.375),
        )?;
    }
    assert_eq!(world.particle_count(), 500);

    let (mut digest, mut random) = (Digest::default(), Random::new(1));
    for frame in 0..3600 {
        if frame % 200 == 100 {
            world.explode(
                ExplosionDef::default().position([random.between(-35.0, 35.0).into(), 0.0]).radius(5.0).impulse(3.0),
            )?;
            let mut bullet = world.body_mut(bodies[random.below(100) as usize])?;
            bullet.set_bullet(true)?;
            bullet.set_linear_velocity([random.between(-150.0, 150.0), 20.0])?;
        }
        world.step(DT, SUBSTEPS)?;
        digest.add_world(&world);
    }
    Ok(digest.0)
}
