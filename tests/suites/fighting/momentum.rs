//! What mass, joints and forces do to a character, and it to props.

use super::*;

#[test]
fn a_dash_shares_its_momentum_with_a_light_prop() -> Outcome {
    for (mass, height) in [(0.008, 0.05), (0.008, 0.9), (0.2, 0.9), (0.6, 0.9)] {
        let mut world = floored_world();
        let pebble = ShapeDef::circle(0.05).density(mass / (std::f32::consts::PI * 0.05 * 0.05)).friction(0.0);
        let pebble = world.spawn(BodyDef::dynamic().position([2.0, height]).gravity_scale(0.0), pebble);
        let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
        hero[0].set_velocity([20.0, 0.0])?;
        steer(&mut world, &mut hero, 20, idle, unwatched)?;
        let shared = 20.0 / (1.0 + f64::from(mass));
        assert_near(hero[0].velocity().x, shared, 0.01);
        assert_near(world.body(pebble)?.linear_velocity().x, shared, 0.01);
        // It loses less than a stride to the impact.
        assert!(feet(&world, &hero[0]).x > shared * 19.0 / 60.0);
    }
    Ok(())
}

#[test]
fn a_jump_shares_its_momentum_with_what_lies_on_its_head_unless_that_is_heavy() -> Outcome {
    for (mass, expected) in [(0.008, 8.0 / 1.008), (0.25, 8.0 / 1.25), (5.0, 0.0)] {
        let mut world = floored_world();
        let mut hero = characters_at(&mut world, &[[0.0, 0.005]]);
        world.spawn(BodyDef::dynamic().position([0.0, 1.86]), ShapeDef::rectangle(0.05, 0.05).density(100.0 * mass));
        steer(&mut world, &mut hero, 20, idle, unwatched)?;
        hero[0].set_velocity([0.0, 8.0])?;
        steer(&mut world, &mut hero, 1, idle, unwatched)?;
        // Gravity has had one frame.
        assert_near(hero[0].velocity().y, expected, G / 60.0 + 0.01);
    }
    Ok(())
}

#[test]
fn on_a_rope_it_swings_as_a_pendulum() -> Outcome {
    for is_rod in [false, true] {
        let mut world = empty_world();
        let (hook, mut hero) = (world.create_body(BodyDef::fixed())?, characters_at(&mut world, &[[3.0, 0.0]]));
        world.create_joint(DistanceJointDef::new(hook, hero[0].body()).spring_enabled(!is_rod).max_length(3.0))?;
        let mut crossings = Vec::new();
        steer(&mut world, &mut hero, 600, idle, |world, hero, frame| {
            let place = feet(world, &hero[0]);
            assert_near(place.length(), 3.0, 0.01);
            // It starts with no energy, and the solver may only take some: under a tenth of m g L in ten seconds.
            let energy = 0.5 * f64::from(hero[0].velocity().length_squared()) + G * place.y;
            assert!((-3.0..0.2).contains(&energy), "{energy} J in frame {frame}");
            crossings.extend((crossings.len().is_multiple_of(2) == (place.x < 0.0)).then_some(frame));
            Ok(())
        })?;
        // From level, the period is 1.18 times 2π √(L / g).
        assert_near(f64::from(crossings[2] - crossings[0]) / 60.0, 1.18 * std::f64::consts::TAU * 0.3f64.sqrt(), 0.07);
    }
    Ok(())
}

#[test]
fn a_rope_stops_a_walk_and_letting_go_keeps_the_swing() -> Outcome {
    let mut world = floored_world();
    let (post, mut hero) = (world.create_body(BodyDef::fixed())?, characters_at(&mut world, &[[0.5, 0.0]]));
    world.create_joint(DistanceJointDef::new(post, hero[0].body()).spring_enabled(true).max_length(3.0))?;
    steer(&mut world, &mut hero, 120, running(5.0), unwatched)?;
    assert_near(feet(&world, &hero[0]).distance([3.0, 0.005].into()), 0.0, 0.02);

    let mut world = empty_world();
    let (hook, mut hero) = (world.create_body(BodyDef::fixed())?, characters_at(&mut world, &[[3.0, 0.0]]));
    let rope = world.create_joint(DistanceJointDef::new(hook, hero[0].body()))?;
    steer(&mut world, &mut hero, 61, idle, unwatched)?;
    let (start, velocity) = (feet(&world, &hero[0]), hero[0].velocity().as_dvec2());
    world.destroy_joint(rope)?;
    steer(&mut world, &mut hero, 30, idle, unwatched)?;
    assert_near(velocity.length(), (2.0 * G * 3.0).sqrt(), 0.1);
    assert_near(feet(&world, &hero[0]).distance(start + 0.5 * velocity - Position::new(0.0, G / 8.0)), 0.0, 0.01);
    Ok(())
}

#[test]
fn it_carries_a_welded_crate_over_a_step_and_a_ramp_and_sets_it_down() -> Outcome {
    for hold in [Vec2::new(0.5, 1.0), Vec2::new(0.0, 2.0)] {
        let mut world = floored_world();
        slab(&mut world, [3.0, 0.0], [30.0, 0.2]);
        world.spawn(BodyDef::fixed(), ShapeDef::segment([6.0, 0.2], [26.0, 5.2]));
        let mut hero = characters_at(&mut world, &[[0.0, 0.005]]);
        let load =
            world.spawn(BodyDef::dynamic().position(hold.as_dvec2()), ShapeDef::rectangle(0.25, 0.25).density(2.0));
        let grip = world.create_joint(WeldJointDef::new(hero[0].body(), load).local_anchor_a(hold))?;
        steer(&mut world, &mut hero, 120, running(5.0), |world, hero, frame| {
            assert!(hero[0].ground().is_some(), "frame {frame}");
            assert_near(world.body(load)?.position().distance(feet(world, &hero[0]) + hold.as_dvec2()), 0.0, 0.21);
            Ok(())
        })?;
        assert_near(feet(&world, &hero[0]).x, 9.6, 0.4);
        steer(&mut world, &mut hero, 30, running(0.0), unwatched)?;
        let rest = feet(&world, &hero[0]);
        steer(&mut world, &mut hero, 120, idle, unwatched)?;
        assert_near(feet(&world, &hero[0]).distance(rest), 0.0, 0.005);
        assert_near(world.body(load)?.position().distance(rest + hold.as_dvec2()), 0.0, 0.01);

        // The crate takes a third of the jump's momentum.
        hero[0].set_velocity([0.0, 9.0])?;
        steer(&mut world, &mut hero, 37, idle, unwatched)?;
        assert_near(feet(&world, &hero[0]).y - rest.y, 6.0 * 6.0 / (2.0 * G), 0.1);
        world.destroy_joint(grip)?;
        steer(&mut world, &mut hero, 90, idle, unwatched)?;
        assert!(hero[0].ground().is_some());
    }
    Ok(())
}

#[test]
fn a_joint_says_whether_its_other_body_is_in_the_way() -> Outcome {
    for collides in [false, true] {
        let mut world = floored_world();
        let (wall, mut hero) = (slab(&mut world, [2.0, 0.0], [2.5, 3.0]), characters_at(&mut world, &[[0.0, 0.0]]));
        world.create_joint(
            DistanceJointDef::new(wall, hero[0].body()).spring_enabled(true).collide_connected(collides),
        )?;
        steer(&mut world, &mut hero, 60, running(5.0), unwatched)?;
        assert_near(feet(&world, &hero[0]).x, if collides { 1.695 } else { 5.0 }, 0.002);
    }
    Ok(())
}

#[test]
fn an_impulse_launches_only_a_character_that_feels_forces() -> Outcome {
    for feels_forces in [false, true] {
        let mut world = floored_world();
        let mut hero = vec![Character::new(&mut world, CharacterDef::default().mass(2.0).feels_forces(feels_forces))?];
        steer(&mut world, &mut hero, 60, idle, unwatched)?;
        world.body_mut(hero[0].body())?.apply_impulse([6.0, 16.0])?;
        steer(&mut world, &mut hero, 48, idle, unwatched)?;
        // At (3, 8) m/s, the top of the arc comes after 0.8 s. A nudge lasts for one step.
        let expected = if feels_forces { [2.4, 3.205] } else { [0.05, 0.005] };
        assert_near(feet(&world, &hero[0]).distance(expected.into()), 0.0, if feels_forces { 0.14 } else { 1e-3 });
    }
    let mut world = floored_world();
    let mut hero = vec![Character::new(&mut world, CharacterDef::default().feels_forces(true))?];
    steer(&mut world, &mut hero, 5, idle, unwatched)?;
    world.explode(ExplosionDef::default().position([-1.0, 1.0]).radius(3.0).impulse(7.0))?;
    steer(&mut world, &mut hero, 30, idle, unwatched)?;
    assert_near(feet(&world, &hero[0]).x, 3.5, 0.01);
    Ok(())
}

#[test]
fn one_that_feels_forces_floats_but_is_not_thrown_by_its_lift() -> Outcome {
    let mut world = World::new(WorldDef::default().water_volume_capacity(1))?;
    let pool = WaterVolumeDef::default().bounds(Aabb::new([-9.0, -30.0], [9.0, 1.0])).surface(0.0);
    world.create_water_volume(pool.density(2.0).linear_drag(4.0))?;
    let lift = world.spawn(BodyDef::kinematic().position([20.0, 0.0]), platform());
    let def = CharacterDef::default().shape(CharacterShape::Box).feels_forces(true);
    let mut pair = vec![
        Character::new(&mut world, def.clone().position([0.0, 2.0]))?,
        Character::new(&mut world, def.position([20.0, 0.0]))?,
    ];
    let shuttle = |world: &mut World, _: &mut [Character], frame: u32| {
        Ok(world.body_mut(lift)?.set_linear_velocity([0.0, [0.0, 4.0, -4.0][frame as usize / 20 % 3]])?)
    };
    steer(&mut world, &mut pair, 600, shuttle, |world, pair, _| {
        assert_near(feet(world, &pair[1]).y, world.body(lift)?.position().y + 0.005, 0.002);
        Ok(())
    })?;
    // It displaces its 1 kg: 0.5 m² of water, over a width of 0.6 m.
    assert_near(feet(&world, &pair[0]).y, -0.5 / 0.6, 0.01);
    Ok(())
}
