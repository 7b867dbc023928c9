//! Sensors that see sensors, swept ones, and those that test at the end of a step.

use super::*;

/// A sensor 0.2 m wide on a dynamic body that drifts up.
fn hurtbox(world: &mut World, position: [f64; 2]) -> BodyId {
    world.spawn(
        BodyDef::dynamic().position(position).linear_velocity([0.0, 0.1]),
        ShapeDef::rectangle(0.1, 0.1).sensor(true),
    )
}

/// The frames of the sensor begins and ends.
fn events_of(world: &mut World, frames: u32, act: impl Fn(&mut World, u32) -> Outcome) -> Outcome<[Vec<u32>; 2]> {
    let [mut begins, mut ends] = [Vec::new(), Vec::new()];
    simulate(world, frames, act, |world, frame| {
        begins.extend(world.sensor_events().begins().map(|_| frame));
        ends.extend(world.sensor_events().ends().map(|_| frame));
        Ok(())
    })?;
    Ok([begins, ends])
}

#[test]
fn a_shot_at_two_metres_a_frame_hits_once_from_every_start() -> Outcome {
    for (start, kind) in (0..20).flat_map(|start| [BodyKind::Dynamic, BodyKind::Kinematic].map(|kind| (start, kind))) {
        let mut world = weightless_world();
        let target = hurtbox(&mut world, [0.0, 0.0]);
        let distance = 4.02 + 0.1 * f64::from(start);
        let shot = BodyDef::default().kind(kind).position([-distance, 0.0]).linear_velocity([120.0, 0.0]);
        world.spawn(shot, ShapeDef::hitbox(Circle::new([0.0, 0.0], 0.05)));
        let [begins, ends] = events_of(&mut world, 8, leave_alone)?;
        // They meet once the shot has come within 0.15 m.
        assert_eq!((begins, ends.len()), (vec![((distance - 0.15) / 2.0) as u32], 1), "from {distance}");
        assert_eq!(world.body(target)?.linear_velocity(), Vec2::new(0.0, 0.1));
    }
    Ok(())
}

#[test]
fn a_blade_hits_what_it_turns_through_in_that_frame_and_nothing_else() -> Outcome {
    for (degrees, distance, hits) in
        [(60.0, 1.0, 1), (10.0, 0.5, 1), (110.0, 1.25, 1), (60.0, 1.4, 0), (150.0, 1.0, 0), (-60.0, 1.0, 0)]
    {
        let mut world = weightless_world();
        let target =
            hurtbox(&mut world, Rot::from_angle(f32::to_radians(degrees)).rotate([distance, 0.0]).as_dvec2().into());
        let arm = world.spawn(BodyDef::kinematic(), ShapeDef::hitbox(Capsule::new([0.0, 0.0], [1.2, 0.0], 0.02)));
        let swing = |world: &mut World, frame| {
            let angle = if frame < 2 { -20.0f32 } else { 120.0 };
            match frame {
                0 => Ok(world.body_mut(arm)?.set_transform([0.0, 0.0], Rot::from_angle(angle.to_radians()))?),
                _ => Ok(world.body_mut(arm)?.set_target_transform(
                    [0.0, 0.0],
                    Rot::from_angle(angle.to_radians()),
                    DT,
                )?),
            }
        };
        assert_eq!(events_of(&mut world, 5, swing)?[0], vec![2; hits], "at {degrees}°, {distance} m");
        assert_eq!(world.body(target)?.linear_velocity(), Vec2::new(0.0, 0.1));
    }
    Ok(())
}

#[test]
fn a_hitbox_placed_over_a_sleeper_hits_on_that_frame() -> Outcome {
    let mut world = floored_world();
    let opponent = world.spawn(BodyDef::dynamic().position([0.0, 0.9]), ShapeDef::rectangle(0.4, 0.9));
    let hurtbox = world.create_shape(opponent, ShapeDef::rectangle(0.5, 0.5).sensor(true).filter(Filter::new(2, 4)))?;
    world.run(60);
    let fist = ShapeDef::hitbox(Polygon::rectangle(0.3, 0.15)).filter(Filter::new(4, 2));
    let arm = world.spawn(BodyDef::kinematic().position([9.0, 9.0]).enabled(false), fist);
    let punch = |world: &mut World, frame| {
        world.body_mut(arm)?.set_transform([0.7, 1.0], Rot::IDENTITY)?;
        Ok(world.body_mut(arm)?.set_enabled((12..=14).contains(&frame))?)
    };
    assert_eq!(events_of(&mut world.clone(), 24, punch)?, [[12], [15]]);

    punch(&mut world, 12)?;
    world.run(1);
    let hit = world.sensor_events().begins().next().ok_or("no hit")?;
    assert_eq!((hit.sensor, hit.visitor), (world.shape_of(arm), hurtbox));
    assert_eq!(world.shape(hit.sensor)?.sensor_overlaps().count(), 1);
    assert_eq!(world.shape(hurtbox)?.sensor_overlaps().count(), 0);
    assert!(!world.body(opponent)?.is_awake());
    Ok(())
}

#[test]
fn each_sensor_that_opts_in_gets_its_own_event() -> Outcome {
    for (first, second) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut world = weightless_world();
        let sensors = [first, second]
            .map(|sees| world.spawn(BodyDef::fixed(), ShapeDef::circle(1.0).sensor(true).sees_sensors(sees)));
        world.run(1);
        let expected =
            sensors.into_iter().zip([first, second]).filter(|&(_, sees)| sees).map(|(body, _)| world.shape_of(body));
        assert!(world.sensor_events().begins().map(|event| event.sensor).eq(expected));
        assert_eq!(world.contact_events().begins().count(), 0);
    }
    Ok(())
}

#[test]
fn sweeps_are_of_the_relative_motion() -> Outcome {
    let fast = |position: [f64; 2], velocity: [f32; 2]| BodyDef::dynamic().position(position).linear_velocity(velocity);
    let dot = || Circle::new([0.0, 0.0], 0.05);
    let tripwire = ShapeDef::segment([0.0, -1.0], [0.0, 1.0]).sensor(true);
    for (sensor, shape, hits) in [
        (BodyDef::fixed(), tripwire.clone().swept(true), 1),
        (BodyDef::fixed(), tripwire, 0),
        // Their paths cross at the origin. Only the first of these is there at the same time.
        (fast([0.0, -3.0], [0.0, 120.0]), ShapeDef::hitbox(dot()), 1),
        (fast([0.0, -2.5], [0.0, 120.0]), ShapeDef::hitbox(dot()), 0),
    ] {
        let mut world = weightless_world();
        world.spawn(fast([-3.0, 0.0], [120.0, 0.0]), ShapeDef::new(dot()));
        world.spawn(sensor, shape);
        assert_eq!(events_of(&mut world, 4, leave_alone)?, [vec![1; hits], vec![2; hits]]);
    }
    Ok(())
}

#[test]
fn a_sweep_that_finds_no_room_says_so() -> Outcome {
    let mut world = World::new(WorldDef::default().gravity([0.0, 0.0]).contact_capacity(1))?;
    for x in [0.7, 1.4] {
        world.spawn(BodyDef::fixed().position([x, 0.0]), ShapeDef::circle(0.1));
    }
    world.spawn(BodyDef::kinematic().linear_velocity([120.0, 0.0]), ShapeDef::hitbox(Circle::new([0.0, 0.0], 0.05)));
    assert_eq!((world.step(DT, SUBSTEPS)?.contacts_dropped, world.sensor_events().begins().count()), (1, 1));
    Ok(world.validate()?)
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let mut world = empty_world();
    let (body, ball) = (world.create_body(BodyDef::dynamic()).unwrap(), ShapeDef::circle(1.0));
    for (def, field) in [
        (ball.clone().sees_sensors(true), "sees_sensors"),
        (ball.clone().swept(true), "swept"),
        (ball.clone().end_of_step(true), "end_of_step"),
        (ball.sensor(true).one_way(UP), "one_way"),
    ] {
        assert!(matches!(world.create_shape(body, def), Err(Error::Invalid { argument, .. }) if argument == field));
    }
}

/// Fast discs that are thrown about, teleported, disabled and left to sleep. Two discs overlap if their centres are closer
/// than the sum of their radii, and a sensor's skin is 5 mm.
#[test]
fn an_end_of_step_sensor_holds_exactly_what_it_overlaps_when_each_step_ends() -> Outcome {
    const RADIUS: f32 = 0.4;
    let mut hits = 0;
    for seed in 0..20 {
        let (mut world, mut random) = (weightless_world(), Random::new(seed));
        let mut discs = Vec::new();
        for kind in [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Static].repeat(2) {
            let disc = Circle::new([0.0, 0.0], RADIUS);
            let hurtbox = ShapeDef::new(disc).sensor(true).swept(seed % 2 == 0);
            for def in [ShapeDef::hitbox(disc).end_of_step(true), hurtbox] {
                let body = world.create_body(BodyDef::default().kind(kind))?;
                discs.push((body, world.create_shape(body, def)?));
            }
        }
        let mut held = std::collections::HashSet::new();
        for frame in 0..300 {
            let mut body = world.body_mut(discs[random.below(discs.len() as u32) as usize].0)?;
            let [x, y] = [(); 2].map(|()| random.between(-1.0, 1.0));
            match random.below(8) {
                _ if frame % 100 > 50 => _ = body.set_linear_velocity([0.0, 0.0]),
                0..3 => _ = body.set_linear_velocity([50.0 * x, 50.0 * y]),
                3..7 => body.set_transform([x, y].map(f64::from), Rot::IDENTITY)?,
                _ => body.set_enabled(x > -0.5)?,
            }
            let mut restored = World::from_snapshot(&world.snapshot())?;
            world.run(1);
            restored.run(1);
            assert_eq!(restored.hash(), world.hash(), "seed {seed}, frame {frame}");
            for end in world.sensor_events().ends() {
                assert!(held.remove(&(end.sensor, end.visitor)), "seed {seed}, frame {frame}");
            }
            for begin in world.sensor_events().begins() {
                assert!(held.insert((begin.sensor, begin.visitor)), "seed {seed}, frame {frame}");
                hits += 1;
            }
            for &(body, hitbox) in discs.iter().step_by(2) {
                for &(other_body, other) in discs.iter().filter(|disc| disc.1 != hitbox) {
                    let [a, b] = [world.body(body)?, world.body(other_body)?];
                    let gap = a.position().distance(b.position()) - f64::from(2.0 * RADIUS);
                    if !(0.0..0.01).contains(&gap) {
                        let overlaps = gap < 0.0 && a.is_enabled() && b.is_enabled();
                        assert_eq!(held.contains(&(hitbox, other)), overlaps, "seed {seed}, frame {frame}, {gap} m");
                    }
                }
            }
        }
        world.validate()?;
    }
    assert!(hits > 2000, "{hits}");
    Ok(())
}
