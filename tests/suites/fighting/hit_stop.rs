//! Frozen bodies.

use super::*;

/// Builds a scene twice, freezes one copy for 8 frames from frame 20, and checks that it is then 8 frames late.
fn assert_only_delayed(build: impl Fn(&mut World) -> Outcome<Vec<BodyId>>) -> Outcome {
    let mut world = World::new(WorldDef::default().water_volume_capacity(1))?;
    slab(&mut world, [-50.0, -1.0], [50.0, 0.0]);
    let bodies = build(&mut world)?;
    let mut twin = world.clone();
    let arc = Vec::from_iter((0..120).map(|_| (twin.run(1), twin.motions(&bodies)).1));
    let freeze = |world: &mut World, frame| {
        Ok(bodies.iter().filter(|_| frame == 20).try_for_each(|&body| world.body_mut(body)?.freeze(8))?)
    };
    simulate(&mut world, 120, freeze, |world, frame| {
        let lag = frame.saturating_sub(19).min(8);
        assert_eq!(world.motions(&bodies), arc[(frame - lag) as usize], "frame {frame}");
        assert_eq!(world.body(bodies[0])?.frozen_steps(), if frame < 20 { 0 } else { 8 - lag });
        Ok(())
    })
}

#[test]
fn a_frozen_body_follows_its_arc_eight_frames_late() -> Outcome {
    let thrown = |y: f64| BodyDef::dynamic().position([0.0, y]).linear_velocity([4.0, 8.0]).angular_velocity(3.0);
    assert_only_delayed(|world| Ok(vec![world.spawn(thrown(1.0).linear_damping(0.3), ShapeDef::circle(0.3))]))?;
    assert_only_delayed(|world| Ok(vec![world.spawn(thrown(1.0).kind(BodyKind::Kinematic), ShapeDef::circle(0.3))]))?;
    // Sliding on the floor, with friction.
    assert_only_delayed(|world| {
        Ok(vec![
            world.spawn(
                BodyDef::dynamic().position([0.0, 0.5]).linear_velocity([9.0, 0.0]),
                ShapeDef::rectangle(0.5, 0.5),
            ),
        ])
    })?;
    // Jointed, and under water.
    assert_only_delayed(|world| {
        world.create_water_volume(
            WaterVolumeDef::default().bounds(Aabb::new([-50.0, 0.0], [50.0, 50.0])).surface(9.0),
        )?;
        let limbs = [2.0, 3.0].map(|y| world.spawn(thrown(y), ShapeDef::capsule(0.4, 0.1)));
        world.create_joint(
            RevoluteJointDef::new(limbs[0], limbs[1]).local_anchor_a([0.0, 0.5]).local_anchor_b([0.0, -0.5]),
        )?;
        Ok(limbs.to_vec())
    })
}

#[test]
fn a_frozen_body_is_hit_and_takes_the_knock_when_it_thaws() -> Outcome {
    let mut world = weightless_world();
    let victim = world.spawn(BodyDef::dynamic().linear_velocity([0.0, 1.0]), ShapeDef::rectangle(0.5, 0.5));
    let ball = ShapeDef::circle(0.1).restitution(1.0).density(100.0);
    let ball = world.spawn(BodyDef::dynamic().position([-1.0, 0.0]).linear_velocity([6.0, 0.0]), ball);
    world.spawn(
        BodyDef::kinematic().position([0.3, 5.0]).linear_velocity([0.0, -60.0]),
        ShapeDef::hitbox(Circle::new([0.0, 0.0], 0.1)),
    );
    world.body_mut(victim)?.freeze(10)?;
    let knock = |world: &mut World, frame| {
        if world.sensor_events().begins().count() > 0 {
            world.body_mut(victim)?.apply_impulse([2.0, 0.0])?;
        }
        if frame < 10 {
            world.body_mut(victim)?.apply_force([0.0, 500.0])?;
        }
        Ok(())
    };
    simulate(&mut world, 16, knock, |world, frame| {
        // It weighs 1 kg. The ball and the forces leave no trace.
        let flown = f64::from(frame.saturating_sub(9)) / 60.0;
        assert_near(world.body(victim)?.position().distance([2.0 * flown, flown].into()), 0.0, 1e-6);
        Ok(())
    })?;
    assert_near(world.body(ball)?.linear_velocity().x, -6.0, 1e-3);
    Ok(())
}

#[test]
fn a_freeze_can_be_cut_short_and_ends_with_its_body() -> Outcome {
    let mut world = World::new(WorldDef::default().body_capacity(1))?;
    let body = world.create_body(BodyDef::dynamic())?;
    world.body_mut(body)?.freeze(50)?;
    world.body_mut(body)?.freeze(0)?;
    world.run(1);
    assert_near(world.body(body)?.linear_velocity().y, -G / 60.0, 1e-6);
    world.body_mut(body)?.freeze(50)?;
    world.destroy_body(body)?;
    let heir = world.create_body(BodyDef::fixed())?;
    assert_eq!(world.body(heir)?.frozen_steps(), 0);
    assert!(matches!(world.body_mut(heir)?.freeze(1), Err(Error::Invalid { argument: "body", .. })));
    Ok(world.validate()?)
}

#[test]
fn a_frozen_character_resumes_its_jump_and_stays_on_its_lift() -> Outcome {
    let mut world = floored_world();
    let lift =
        world.spawn(BodyDef::kinematic().position([20.0, 1.0]).linear_velocity([1.0, 3.0]), platform().one_way(UP));
    let mut characters = characters_at(&mut world, &[[0.0, 0.0], [-10.0, 0.0], [20.0, 1.01]]);
    characters[..2].iter_mut().try_for_each(|twin| twin.set_velocity([4.0, 8.0]))?;
    let rule = |world: &mut World, characters: &mut Vec<Character>, frame| {
        world.run(1);
        for character in characters[1..].iter().filter(|_| frame == 20) {
            world.body_mut(character.body())?.freeze(8)?;
        }
        Ok(characters.iter_mut().try_for_each(|character| character.advance(world, DT))?)
    };
    let mut arc = Vec::new();
    play(&mut world, &mut characters, 90, rule, |world, characters, frame| {
        arc.push(feet(world, &characters[0]));
        let expected = arc[(frame - frame.saturating_sub(19).min(8)) as usize] - Position::new(10.0, 0.0);
        assert_near(feet(world, &characters[1]).distance(expected), 0.0, 1e-9);
        assert_near(feet(world, &characters[2]).y - world.body(lift)?.position().y, 0.005, 0.002);
        Ok(())
    })
}
