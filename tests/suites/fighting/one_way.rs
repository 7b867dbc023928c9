//! One-way platforms, under rigid bodies and under characters.

use super::*;

/// A floor at y = 0 and a one-way platform at y = 2, thick or a mere line.
fn ledge_world(is_thin: bool) -> World {
    let mut world = floored_world();
    let ledge = if is_thin { ShapeDef::segment([-2.0, 0.0], [2.0, 0.0]) } else { platform() };
    world.spawn(BodyDef::fixed().position([0.0, 2.0]), ledge.one_way(UP));
    world
}

/// A box and a capsule 1.8 m tall, and a small ball, each with its origin at its foot.
fn jumpers() -> [ShapeDef; 3] {
    [
        ShapeDef::new(Polygon::rectangle(0.3, 0.9).transformed([0.0, 0.9], Rot::IDENTITY)),
        ShapeDef::new(Capsule::new([0.0, 0.3], [0.0, 1.5], 0.3)),
        ShapeDef::new(Circle::new([0.0, 0.1], 0.1)),
    ]
}

fn upright(position: [f64; 2]) -> BodyDef {
    BodyDef::dynamic().position(position).locks(MotionLocks::ROTATION)
}

/// Until it lands, it must be on the free parabola: no bump on the way up, and no pop at the top.
fn assert_on_arc(height: f64, speed: f32, frame: u32, lag: f64) {
    let (time, speed) = (f64::from(frame + 1) / 60.0, f64::from(speed));
    let (free, rest) = (speed * time - 0.5 * G * time * (time + lag), if speed > 7.0 { 2.0 } else { 0.0 });
    if time < speed / G || free > rest + 0.02 {
        assert_near(height, free, 0.006);
    } else if free < rest - 3.0 {
        assert_near(height, rest, 0.006);
    }
}

#[test]
fn a_high_jump_lands_on_top_and_a_low_one_falls_back() -> Outcome {
    for (is_thin, speed) in [false, true].into_iter().flat_map(|is_thin| [8.0, 6.0, 6.25].map(|speed| (is_thin, speed)))
    {
        for shape in jumpers() {
            let mut world = ledge_world(is_thin);
            let body = world.spawn(upright([0.0, 0.0]).linear_velocity([0.0, speed]), shape);
            simulate(&mut world, 130, leave_alone, |world, frame| {
                assert_on_arc(world.body(body)?.position().y, speed, frame, H);
                Ok(())
            })?;
        }
        let mut world = ledge_world(is_thin);
        let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
        hero[0].set_velocity([0.0, speed])?;
        steer(&mut world, &mut hero, 130, idle, |world, hero, frame| {
            assert_on_arc(feet(world, &hero[0]).y, speed, frame, 0.0);
            Ok(())
        })?;
        assert!(hero[0].ground().is_some());
    }
    Ok(())
}

#[test]
fn only_the_rider_that_is_told_to_drops() -> Outcome {
    for (is_thin, shape) in [false, true].into_iter().flat_map(|is_thin| jumpers().map(|shape| (is_thin, shape))) {
        let mut world = ledge_world(is_thin);
        let bodies = [-1.5, -0.5].map(|x| world.spawn(upright([x, 2.0]), shape.clone()));
        let mut characters = characters_at(&mut world, &[[0.5, 2.0], [1.5, 2.0]]);
        let drop = |world: &mut World, characters: &mut [Character], frame| {
            // By then all are asleep.
            if frame == 50 {
                world.body_mut(bodies[0])?.drop_through()?;
                characters[0].drop_through();
            }
            Ok(())
        };
        steer(&mut world, &mut characters, 130, drop, |world, characters, frame| {
            assert_near(world.body(bodies[1])?.position().y, 2.0, 0.001);
            assert_near(feet(world, &characters[1]).y, 2.005, 0.001);
            let time = f64::from(frame.saturating_sub(49)) / 60.0;
            if time < 0.6 {
                assert_near(world.body(bodies[0])?.position().y, 2.0 - 0.5 * G * time * (time + H), 0.001);
                assert_near(feet(world, &characters[0]).y, 2.0 - 0.5 * G * time * time, 0.05);
            }
            Ok(())
        })?;
        assert_near(world.body(bodies[0])?.position().y, 0.0, 0.001);
        assert_near(feet(&world, &characters[0]).y, 0.005, 0.001);
    }
    Ok(())
}

#[test]
fn a_drop_gets_through_a_row_of_tiles_at_a_run_and_stops_at_the_next_row() -> Outcome {
    let mut world = floored_world();
    for (x, y) in (0..80).flat_map(|x| [2.0, 2.5].map(|y| (0.25 * f64::from(x), y))) {
        world.spawn(BodyDef::fixed().position([x, y - 0.05]), ShapeDef::rectangle(0.125, 0.05).one_way(UP));
    }
    let body = world.spawn(upright([2.0, 2.5]).linear_velocity([8.0, 0.0]), jumpers()[0].clone().friction(0.0));
    let capsule = upright([3.5, 2.5]).linear_velocity([8.0, 0.0]);
    let capsule = world.spawn(capsule, jumpers()[1].clone().friction(0.0));
    let mut hero = characters_at(&mut world, &[[0.5, 2.5]]);
    let drop = |world: &mut World, hero: &mut [Character], frame| {
        if frame == 10 {
            [body, capsule].into_iter().try_for_each(|body| world.body_mut(body)?.drop_through())?;
            hero[0].drop_through();
        }
        running(8.0)(world, hero, frame)
    };
    steer(&mut world, &mut hero, 60, drop, unwatched)?;
    assert_near(world.body(body)?.position().distance([10.0, 2.0].into()), 0.0, 0.005);
    assert_near(world.body(capsule)?.position().distance([11.5, 2.0].into()), 0.0, 0.005);
    assert_near(feet(&world, &hero[0]).distance([8.5, 2.005].into()), 0.0, 0.005);
    Ok(())
}

#[test]
fn lifts_carry_their_riders_and_let_them_drop_at_any_speed() -> Outcome {
    for speed in [3.0, -3.0, 8.0, -8.0] {
        let mut world = empty_world();
        let lift = world.spawn(BodyDef::kinematic().linear_velocity([0.0, speed]), platform().one_way(UP));
        let body = world.spawn(upright([-1.0, 0.0]).linear_velocity([0.0, speed]), jumpers()[0].clone());
        let mut hero = characters_at(&mut world, &[[1.0, 0.0]]);
        hero[0].set_velocity([0.0, speed])?;
        let drop = |world: &mut World, hero: &mut [Character], frame| {
            if frame == 60 {
                world.body_mut(body)?.drop_through()?;
                hero[0].drop_through();
            }
            Ok(())
        };
        steer(&mut world, &mut hero, 120, drop, |world, hero, frame| {
            let (top, time) = (world.body(lift)?.position().y, f64::from(frame.saturating_sub(59)) / 60.0);
            assert_near(world.body(body)?.position().y - top, -0.5 * G * time * (time + H), 0.002);
            if frame > 10 {
                assert_near(
                    feet(world, &hero[0]).y - top,
                    -0.5 * G * time * time,
                    if frame < 60 { 0.01 } else { 0.05 },
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_rising_platform_scoops_up_what_is_above_it_and_a_sinking_one_passes_over() -> Outcome {
    for (start, speed, end) in [(-1.0, 6.0, 5.0), (3.0, -6.0, 0.0)] {
        let mut world = floored_world();
        world.spawn(BodyDef::kinematic().position([0.0, start]).linear_velocity([0.0, speed]), platform().one_way(UP));
        let body = world.spawn(upright([-1.0, 0.0]), jumpers()[0].clone());
        let mut hero = characters_at(&mut world, &[[1.0, 0.0]]);
        steer(&mut world, &mut hero, 60, idle, |_, hero, _| {
            assert!(hero[0].ground().is_some() && hero[0].crush().is_none());
            Ok(())
        })?;
        assert_near(world.body(body)?.position().y, end, 0.01);
        assert_near(feet(&world, &hero[0]).y, end, 0.01);
    }
    Ok(())
}

#[test]
fn a_fast_body_is_stopped_from_above_and_from_no_other_side() -> Outcome {
    for (is_thin, is_bullet) in [(false, false), (true, false), (true, true)] {
        for (from, velocity, is_stopped) in
            [([0.0, 9.0], [0.0, -150.0], true), ([0.0, 0.3], [0.0, 150.0], false), ([-9.0, 1.85], [150.0, 0.0], false)]
        {
            let mut world = ledge_world(is_thin);
            world.set_gravity([0.0, 0.0])?;
            let shot = world.spawn(upright(from).linear_velocity(velocity).bullet(is_bullet), jumpers()[2].clone());
            let mut begins = 0;
            simulate(&mut world, 6, leave_alone, |world, _| {
                begins += world.contact_events().begins().count();
                Ok(())
            })?;
            let end = if is_stopped {
                Position::new(0.0, 2.0)
            } else {
                Position::from(from) + 0.1 * Vec2::from(velocity).as_dvec2()
            };
            assert_near(world.body(shot)?.position().distance(end), 0.0, 0.006);
            assert_eq!(begins, usize::from(is_stopped));
        }
    }
    Ok(())
}

#[test]
fn a_fast_fall_from_half_way_through_is_not_snapped_to_the_top() -> Outcome {
    let mut world = ledge_world(false);
    let body = world.spawn(upright([0.0, 1.9]), jumpers()[0].clone());
    let dive = |world: &mut World, frame| {
        if frame == 1 {
            world.body_mut(body)?.set_linear_velocity([0.0, -60.0])?;
        }
        Ok(())
    };
    simulate(&mut world, 20, dive, |world, _| {
        assert!(world.body(body)?.position().y < 1.9);
        Ok(())
    })?;
    assert_near(world.body(body)?.position().y, 0.0, 0.006);
    Ok(())
}

#[test]
fn the_solid_side_turns_with_the_body_and_can_be_changed() -> Outcome {
    let mut world = weightless_world();
    let turned = BodyDef::fixed().rotation(Rot::from_angle(std::f32::consts::FRAC_PI_2));
    let gate = world.spawn(turned, platform().one_way([0.0, 5.0]));
    let gate = world.shape_of(gate);
    assert_eq!(world.shape(gate)?.one_way(), Some(Vec2::Y));
    // Whether a ball gets through from the left, and from the right.
    for (side, passes) in [(UP, [false, true]), ([0.0, -1.0], [true, false]), ([0.0, 0.0], [false, false])] {
        world.shape_mut(gate)?.set_one_way(side)?;
        let balls = [-1.0, 1.0]
            .map(|x| world.spawn(upright([x, x]).linear_velocity([-3.0 * x as f32, 0.0]), ShapeDef::circle(0.2)));
        world.run(60);
        assert_eq!(balls.map(|ball| world.body(ball).unwrap().position().x.abs() > 1.5), passes);
        balls.into_iter().try_for_each(|ball| world.destroy_body(ball))?;
    }
    Ok(())
}

#[test]
fn particles_rise_through_a_platform_and_rest_on_it() -> Outcome {
    let mut world = World::new(WorldDef::default().particle_capacity(1))?;
    world.spawn(BodyDef::fixed().position([0.0, 0.5]), platform().one_way(UP));
    let drop = world.create_particle(ParticleDef::default().velocity([0.0, 5.0]))?;
    world.run(180);
    assert_near(world.particle(drop)?.position().y, 0.55, 0.05);
    Ok(())
}
