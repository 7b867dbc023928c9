//! Particles, water, wind and explosions against closed forms and conserved quantities.

use std::f64::consts::PI;

use maul_core::*;

use crate::support::*;

/// With the default settings: the stride (m), one particle's mass (kg), and the speed cap (m/s).
const STRIDE: f64 = 0.075;
const MASS: f64 = STRIDE * STRIDE;
const CAP: f64 = 6.0;

fn fluid_world(gravity: f32) -> World {
    World::new(WorldDef::default().gravity([0.0, -gravity]).particle_capacity(2000).water_volume_capacity(2)).unwrap()
}

/// The speed at which two resting particles part after one step.
fn parting_speed(flags: ParticleFlags, distance: f64) -> f64 {
    let mut world = fluid_world(0.0);
    let pair =
        [0.0, distance].map(|x| world.create_particle(ParticleDef::default().position([x, 0.0]).flags(flags)).unwrap());
    world.run(1);
    let [a, b] = pair.map(|id| world.particle(id).unwrap().velocity().x);
    assert_eq!(a, -b);
    (b - a).into()
}

#[test]
fn pressure_cohesion_and_powder_follow_their_formulas() {
    // At 0.03 m the weight q is 0.7, and the density q² is 0.24 above rest. At 0.06 m it is 0.09 below.
    assert_near(parting_speed(ParticleFlags::WATER, 0.03), 2.0 * 0.2 * 0.24 * CAP * 0.7, 1e-5);
    assert_eq!(parting_speed(ParticleFlags::WATER, 0.06), 0.0);
    assert_near(parting_speed(ParticleFlags::POWDER, 0.03), 0.5 * (0.7 - 0.25) * CAP, 1e-5);
    assert_eq!(parting_speed(ParticleFlags::POWDER, 0.08), 0.0);
    // Cohesion, less the near pressure, and then the damping of the approach that they make.
    let pull = 2.0 * CAP * 0.4 * (0.2 * 0.09 - 0.2 * 0.064 * 0.4);
    assert_near(parting_speed(ParticleFlags::TENSILE, 0.06), -pull * (1.0 - 2.0 * 0.4 * (1.0 + pull / CAP)), 1e-5);
}

#[test]
fn viscous_particles_share_their_sideways_velocity() -> Outcome {
    for (flags, share) in [(ParticleFlags::WATER, 0.0), (ParticleFlags::VISCOUS, 0.25 * 0.4)] {
        let mut world = fluid_world(0.0);
        let still = world.create_particle(ParticleDef::default().flags(flags))?;
        world.create_particle(ParticleDef::default().position([0.06, 0.0]).velocity([0.0, 1.0]))?;
        world.run(1);
        assert_near(world.particle(still)?.velocity().y, share, 1e-6);
    }
    Ok(())
}

#[test]
fn two_bonded_particles_swing_at_the_springs_period() -> Outcome {
    let mut world = World::new(
        WorldDef::default()
            .gravity([0.0, 0.0])
            .particle_capacity(2)
            .particles(ParticleSettings::default().damping(0.0).spring(0.01)),
    )?;
    let pair = world
        .create_particles(ParticleDef::default().flags(ParticleFlags::SPRING), Polygon::rectangle(0.075, 0.0375))?;
    world.particle_mut(pair[1])?.set_velocity([0.01, 0.0])?;
    // Each step removes a hundredth of the stretch, so ω is 0.1 rad a step, and half a period is 31 steps.
    world.run(31);
    assert_near(world.particle(pair[0])?.velocity().x, 0.01, 1e-4);
    Ok(())
}

#[test]
fn soft_bodies_keep_their_shape_and_loose_particles_do_not() -> Outcome {
    for (flags, holds) in [(ParticleFlags::SPRING, true), (ParticleFlags::ELASTIC, true), (ParticleFlags::WATER, false)]
    {
        let mut world = fluid_world(0.0);
        let blob = world.create_particles(ParticleDef::default().flags(flags), Polygon::rectangle(0.3, 0.3))?;
        assert_eq!(blob.len(), 64);
        world.particle_mut(blob[0])?.set_velocity([-2.0, -1.0])?;
        world.run(300);
        let diagonal = world.particle(blob[0])?.position().distance(world.particle(blob[63])?.position());
        assert_eq!((diagonal - 7.0 * STRIDE * std::f64::consts::SQRT_2).abs() < 0.01, holds, "{flags:?}: {diagonal}");
    }
    Ok(())
}

#[test]
fn every_kind_conserves_momentum_with_the_body_that_it_hits() -> Outcome {
    use ParticleFlags as Kind;
    for flags in [Kind::WATER, Kind::TENSILE, Kind::VISCOUS, Kind::POWDER, Kind::SPRING, Kind::ELASTIC] {
        let mut world = fluid_world(0.0);
        let target = world.spawn(BodyDef::dynamic().position([1.0, 0.1]), ShapeDef::rectangle(0.2, 0.5));
        world.body_mut(target)?.set_awake(false)?;
        let count = world
            .create_particles(ParticleDef::default().velocity([2.0, 0.0]).flags(flags), Polygon::rectangle(0.3, 0.3))?
            .len();
        world.run(60);
        let pushed = (world.body(target)?.mass() * world.body(target)?.linear_velocity()).as_dvec2();
        let total = pushed + MASS * world.particles().map(|particle| particle.velocity().as_dvec2()).sum::<Position>();
        assert!(pushed.x > 0.1, "{flags:?} did not push");
        assert_near(total.distance(Position::new(2.0 * MASS * count as f64, 0.0)), 0.0, 1e-4);
    }
    Ok(())
}

#[test]
fn water_stays_in_a_thin_walled_funnel_and_floats_only_what_is_lighter() -> Outcome {
    let mut world = fluid_world(10.0);
    let tank = world.create_body(BodyDef::fixed())?;
    for (a, b) in [
        ([-2.0, 0.0], [2.0, 0.0]),
        ([-2.0, 0.0], [-2.0, 9.0]),
        ([2.0, 0.0], [2.0, 9.0]),
        ([10.0, 0.0], [9.0, 4.0]),
        ([10.0, 0.0], [11.0, 4.0]),
    ] {
        world.create_shape(tank, ShapeDef::segment(a, b))?;
    }
    world.create_particles(ParticleDef::default().position([0.0, 0.5]), Polygon::rectangle(1.9, 0.45))?;
    world.create_particles(ParticleDef::default().position([10.0, 3.0]), Polygon::rectangle(0.4, 0.4))?;
    let [cork, stone] = [(-1.0, 0.3), (1.0, 6.0)]
        .map(|(x, density)| world.spawn(BodyDef::dynamic().position([x, 1.4]), ShapeDef::circle(0.2).density(density)));
    world.run(600);
    let inside = |at: Position| at.y > 0.0 && (at.x.abs() < 2.0 || (at.x - 10.0).abs() < at.y / 4.0);
    assert_eq!(Vec::from_iter(world.particles().map(|particle| particle.position()).filter(|&at| !inside(at))), []);
    let (cork, stone) = (world.body(cork)?.position().y, world.body(stone)?.position().y);
    assert!(cork > 0.55 && stone < 0.35, "the cork is at {cork} m and the stone at {stone} m");
    Ok(())
}

/// A tank 3 m wide, whose water has settled from this depth (m).
fn tank(depth: f32) -> Outcome<World> {
    let mut world = fluid_world(10.0);
    let walls = world.create_body(BodyDef::fixed())?;
    world.create_chain(walls, ChainDef::closed([[-1.5, 0.0], [-1.5, 9.0], [1.5, 9.0], [1.5, 0.0]]))?;
    world.create_particles(
        ParticleDef::default().position([0.0, f64::from(0.5 * depth)]),
        Polygon::rectangle(1.5, 0.5 * depth),
    )?;
    world.run(240);
    Ok(world)
}

#[test]
fn deep_water_keeps_its_level_as_documented() -> Outcome {
    for (depth, least, most_speed) in [(0.5, 0.95, 0.02), (1.0, 0.95, 0.02), (2.0, 0.93, 0.02)] {
        let world = tank(depth)?;
        let mean =
            |value: fn(Particle) -> f64| world.particles().map(value).sum::<f64>() / f64::from(world.particle_count());
        // Evenly dense water has its centre of mass at half its level.
        let kept = 2.0 * mean(|particle| particle.position().y) / (MASS * f64::from(world.particle_count()) / 3.0);
        let speed = mean(|particle| particle.velocity().length().into());
        assert!((least..1.0).contains(&kept) && speed < most_speed, "{depth} m deep, it keeps {kept} at {speed} m/s");
    }
    Ok(())
}

#[test]
fn water_lies_as_low_on_tiles_as_on_a_slab() -> Outcome {
    let [slab, tiled] = [1, 30].map(|tiles| {
        let mut world = fluid_world(10.0);
        let width = 3.0 / f64::from(tiles);
        for tile in 0..tiles {
            let middle = -1.5 + (f64::from(tile) + 0.5) * width;
            world.spawn(BodyDef::fixed().position([middle, -0.5]), ShapeDef::rectangle(0.5 * width as f32, 0.5));
        }
        for x in [-2.0, 2.0] {
            world.spawn(BodyDef::fixed().position([x, 0.0]), ShapeDef::rectangle(0.5, 2.0));
        }
        world.create_particles(ParticleDef::default().position([0.0, 0.25]), Polygon::rectangle(1.5, 0.25)).unwrap();
        world.run(240);
        world.particles().map(|particle| particle.position().y).sum::<f64>() / f64::from(world.particle_count())
    });
    // Counting every tile in reach as a floor of its own would lift the water by half a stride.
    assert_near(tiled, slab, 0.1 * STRIDE);
    Ok(())
}

#[test]
fn a_crate_floats_on_particles_at_its_draught_or_sinks() -> Outcome {
    let settled = tank(1.0)?;
    // The water stands at about 0.95 m, so a float's middle is 0.3 · (1/2 - density) above that.
    // What is denser comes to lie on the floor.
    for (density, height) in [(0.01, 1.1), (0.5, 0.95), (0.8, 0.86), (1.5, 0.15)] {
        let mut world = settled.clone();
        let body =
            world.spawn(BodyDef::dynamic().position([0.2, 1.3]), ShapeDef::rectangle(0.15, 0.15).density(density));
        world.run(420);
        assert_near(world.body(body)?.position().y, height, STRIDE);
    }
    Ok(())
}

#[test]
fn particles_fall_expire_and_fill_all_or_nothing() -> Outcome {
    let mut world = fluid_world(10.0);
    let drop = world.create_particle(ParticleDef::default())?;
    world.particle_mut(drop)?.set_lifetime(0.51)?;
    world.run(30);
    assert_near(world.particle(drop)?.position().y, -G * 30.0 * 31.0 / 2.0 / 3600.0, 1e-5);
    assert_eq!(world.overlap_particles(Aabb::new([-1.0, -2.0], [1.0, -1.0]))?, [drop]);
    world.run(1);
    assert!(world.destroy_particle(drop).is_err() && world.particle_mut(drop).is_err());
    assert!(matches!(
        world.create_particles(ParticleDef::default(), Polygon::rectangle(2.0, 2.0)),
        Err(Error::Capacity { .. })
    ));
    let counters = world.counters();
    assert_eq!((world.particle_count(), counters.particle_creates_refused, counters.misuse), (0, 1, 0));
    Ok(())
}

fn lake() -> WaterVolumeDef {
    WaterVolumeDef::default().bounds(Aabb::new([-99.0, -99.0], [99.0, 9.0])).surface(2.0).linear_drag(4.0)
}

#[test]
fn a_floating_body_displaces_its_own_weight() -> Outcome {
    // In water of density 2. A circle sunk by half its radius has the share 1/3 - √3/4π under.
    let shallow = (2.0 / 3.0 - 3f64.sqrt() / (2.0 * PI)) as f32;
    let floats = [
        (ShapeDef::rectangle(2.0, 0.5).density(0.5), 0.25),
        (ShapeDef::circle(1.0).density(shallow), 0.5),
        (ShapeDef::circle(1.0), 0.0),
        (ShapeDef::new(Capsule::new([-1.0, 0.0], [1.0, 0.0], 0.5)), 0.0),
        (ShapeDef::new(Polygon::rectangle(2.0, 0.3).rounded(0.2)), 0.0),
    ];
    for (shape, freeboard) in floats {
        let mut world = fluid_world(10.0);
        world.set_sleep_enabled(false)?;
        world.create_water_volume(lake().angular_drag(4.0).flow([0.5, 0.0]))?;
        let body = world.spawn(BodyDef::dynamic().position([0.0, 2.5]), shape);
        world.run(1200);
        assert_near(world.body(body)?.position().y, 2.0 + freeboard, 2e-3);
        assert_near(world.body(body)?.linear_velocity().x, 0.5, 1e-3);
    }
    Ok(())
}

#[test]
fn a_stone_sinks_at_its_terminal_speed_and_a_raft_rights_itself() -> Outcome {
    let mut world = fluid_world(10.0);
    world.create_water_volume(lake())?;
    let stone = world.spawn(BodyDef::dynamic(), ShapeDef::circle(0.5).density(3.0));
    let raft = world
        .spawn(BodyDef::dynamic().position([9.0, 2.0]).rotation(Rot::from_angle(0.6)), ShapeDef::rectangle(2.0, 0.25));
    world.run(600);
    assert_near(world.body(stone)?.linear_velocity().y, -(3.0 - 2.0) * G / 4.0, 1e-3);
    assert_near(world.body(raft)?.rotation().angle(), 0.0, 0.03);
    Ok(())
}

#[test]
fn a_small_float_comes_to_rest_in_default_water() -> Outcome {
    let mut world = fluid_world(10.0);
    world.create_water_volume(lake().linear_drag(1.0))?;
    let cork = world.spawn(BodyDef::dynamic().position([0.0, 2.2]), ShapeDef::rectangle(0.3, 0.1));
    world.run(900);
    assert!(!world.body(cork)?.is_awake());
    Ok(())
}

#[test]
fn wind_closes_the_gap_in_speed_geometrically_and_wakes_nothing() -> Outcome {
    let mut world = fluid_world(0.0);
    let [kite, sleeper] = [0.0, 9.0]
        .map(|y| world.spawn(BodyDef::dynamic().position([0.0, y]), ShapeDef::rectangle(1.0, 1.0).density(2.0)));
    world.body_mut(sleeper)?.set_awake(false)?;
    world.set_wind([5.0, 0.0], 3.0)?;
    world.run(60);
    assert_near(
        world.body(kite)?.linear_velocity().x,
        5.0 - (0..60).fold(5.0, |gap, _| gap * (1.0 - 1.5 / 60.0)),
        1e-4,
    );
    world.set_wind([-5.0, 0.0], 1e6)?;
    world.run(2);
    assert_near(world.body(kite)?.linear_velocity().x, -5.0, 1e-4);
    assert!(!world.body(sleeper)?.is_awake());
    Ok(())
}

#[test]
fn an_explosion_fades_over_its_falloff_and_heeds_its_mask() -> Outcome {
    let mut world = fluid_world(0.0);
    let places = [([0.2, 0.0], 1), ([0.0, 2.0], 1), ([-3.5, 0.0], 1), ([0.0, -5.0], 1), ([2.0, 0.0], 2)];
    let boxes = places.map(|(at, category)| {
        world.spawn(BodyDef::dynamic().position(at), ShapeDef::rectangle(0.5, 0.5).filter(Filter::new(category, 0)))
    });
    world.explode(ExplosionDef::default().radius(2.0).falloff(2.0).impulse(8.0).mask(1))?;
    let expected = [[8.0, 0.0], [0.0, 8.0], [-4.0, 0.0], [0.0, 0.0], [0.0, 0.0]];
    assert_eq!(boxes.map(|body| world.body(body).unwrap().linear_velocity().to_array()), expected);
    Ok(())
}
