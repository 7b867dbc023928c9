//! Characters on ledges, curves, doorsteps and tips.

use super::*;

const SHAPES: [CharacterShape; 2] = [CharacterShape::Capsule, CharacterShape::Box];

fn hero_of(world: &mut World, shape: CharacterShape, feet: [f64; 2]) -> Outcome<Vec<Character>> {
    Ok(vec![Character::new(world, CharacterDef::default().shape(shape).position(feet))?])
}

#[test]
fn it_leaves_a_ledge_level_and_at_its_speed() -> Outcome {
    for (shape, phase) in
        SHAPES.into_iter().flat_map(|shape| (0..12).map(move |phase| (shape, 0.011 * f64::from(phase))))
    {
        let mut world = World::new(WorldDef::default().gravity([0.0, -20.0]))?;
        slab(&mut world, [-9.0, -1.0], [0.0, 0.0]);
        let mut hero = hero_of(&mut world, shape, [-1.0 - phase, 0.0])?;
        hero[0].set_velocity([8.0, 0.0])?;
        let mut frames_off = 0;
        steer(&mut world, &mut hero, 30, idle, |world, hero, frame| {
            let time = f64::from(frames_off) / 60.0;
            let expected = Position::new(8.0 * f64::from(frame + 1) / 60.0 - 1.0 - phase, 0.005 - 10.0 * time * time);
            assert_near(feet(world, &hero[0]).distance(expected), 0.0, 1e-3);
            assert_near(hero[0].velocity().distance([8.0, -20.0 * time as f32].into()), 0.0, 1e-3);
            frames_off += u32::from(hero[0].ground().is_none());
            Ok(())
        })?;
        assert!(frames_off > 15);
    }
    Ok(())
}

#[test]
fn it_keeps_its_stride_on_a_finely_drawn_curve() -> Outcome {
    for (shape, speed) in SHAPES.into_iter().flat_map(|shape| [5.0, 10.0, 20.0].map(|speed| (shape, speed))) {
        let mut world = empty_world();
        let (ground, xs) = (world.create_body(BodyDef::fixed())?, (-20..540).rev().map(|link| 0.05 * link as f32));
        let wave = |x: f32| [x, 0.5 * (1.0 - Rot::from_angle(std::f32::consts::TAU * x / 12.0).cos)];
        world.create_chain(ground, ChainDef::open(xs.map(wave)))?;
        let (mut hero, mut last) = (hero_of(&mut world, shape, [0.0, 0.02])?, None::<Position>);
        steer(&mut world, &mut hero, 10, idle, unwatched)?;
        steer(&mut world, &mut hero, (24.0 * 60.0 / speed) as u32, running(speed), |world, hero, _| {
            let place = feet(world, &hero[0]);
            if let Some(last) = last.replace(place) {
                let pace = place.distance(last) * 60.0 / f64::from(speed);
                assert!((0.9..1.02).contains(&pace), "{shape:?} at {speed} m/s makes {pace} of its stride");
            }
            assert!(hero[0].ground().is_some() && hero[0].velocity().x == speed);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn it_walks_through_any_door_that_it_fits() -> Outcome {
    for shape in SHAPES {
        for (step, speed) in [0.03, 0.1, 0.28].into_iter().flat_map(|step| [0.5, 5.0, 20.0].map(|speed| (step, speed)))
        {
            for (clearance, fits) in [(1.9, true), (1.815, true), (1.79, false)] {
                let mut world = floored_world();
                slab(&mut world, [1.0, 0.0], [4.0, step]);
                slab(&mut world, [1.0, step + clearance], [9.0, 4.0]);
                let mut hero = hero_of(&mut world, shape, [0.5, 0.0])?;
                steer(&mut world, &mut hero, (90.0 / speed) as u32, running(speed), unwatched)?;
                assert_eq!(
                    feet(&world, &hero[0]).x > 1.4,
                    fits,
                    "{shape:?}, {step} m and {clearance} m at {speed} m/s"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn it_stands_still_where_a_bowl_grows_too_steep() -> Outcome {
    for (radius, piece) in [3.0f32, 10.0].into_iter().flat_map(|radius| [0.05, 0.17, 0.5].map(|piece| (radius, piece)))
    {
        for (shape, is_chain) in [(SHAPES[0], true), (SHAPES[0], false), (SHAPES[1], true)] {
            let (mut world, count) = (empty_world(), (1.5 * radius / piece) as i32);
            let ground = world.create_body(BodyDef::fixed())?;
            let rim = |index| Rot::from_angle(index as f32 * piece / radius).rotate([0.0, -radius]) + radius * Vec2::Y;
            let points = Vec::from_iter((-count..count).rev().map(rim));
            if is_chain {
                world.create_chain(ground, ChainDef::open(points))?;
            } else {
                points
                    .windows(2)
                    .try_for_each(|ends| world.create_shape(ground, ShapeDef::segment(ends[0], ends[1])).map(drop))?;
            }
            let (mut hero, mut rest) = (hero_of(&mut world, shape, [0.0, 0.04])?, None);
            steer(&mut world, &mut hero, 180, running(5.0), |world, hero, frame| {
                assert!(frame < 10 || hero[0].ground().is_some(), "{radius} m of {piece} m, frame {frame}");
                if frame > 130 {
                    assert_near(feet(world, &hero[0]).distance(*rest.get_or_insert(feet(world, &hero[0]))), 0.0, 1e-4);
                }
                Ok(())
            })?;
            // The slope is 45° at x = r sin 45°, and the character stops within its width and a piece of that.
            assert_near(feet(&world, &hero[0]).x, f64::from(0.707 * radius) - 0.25, f64::from(piece) + 0.1);
        }
    }
    Ok(())
}

#[test]
fn it_steps_over_a_tip_or_stops_there_and_keeps_its_ground() -> Outcome {
    for (height, spread) in
        [0.1, 0.2, 0.28, 0.31, 0.4].into_iter().flat_map(|height| [0.0, 0.05, 0.15].map(|spread| (height, spread)))
    {
        for (shape, speed) in SHAPES.into_iter().flat_map(|shape| [1.0, 6.0].map(|speed| (shape, speed))) {
            let mut world = floored_world();
            for foot in [-spread, spread] {
                world.spawn(BodyDef::fixed(), ShapeDef::segment([foot, 0.0], [0.0, height]));
            }
            let mut hero = hero_of(&mut world, shape, [-0.6, 0.0])?;
            let case = format!("{shape:?} at {speed} m/s, a tip {height} m high and {spread} m wide");
            steer(&mut world, &mut hero, (90.0 / speed) as u32, running(speed), |_, hero, frame| {
                assert!(hero[0].ground().is_some(), "{case}, frame {frame}");
                Ok(())
            })?;
            let is_over = feet(&world, &hero[0]).x > 0.4;
            assert!(if is_over { height < 0.3 } else { height > 0.15 && hero[0].wall().is_some() }, "{case}");
        }
    }
    Ok(())
}

#[test]
fn corner_correction_takes_it_past_a_ceiling_and_onto_a_ledge() -> Outcome {
    for shape in SHAPES {
        for (reach, overlap, clears) in [(0.15, 0.1, true), (0.15, 0.28, false), (0.0, 0.28, false)] {
            let def = CharacterDef::default().shape(shape).corner_correction(reach);
            let mut world = floored_world();
            slab(&mut world, [0.3 - overlap, 2.5], [9.0, 3.0]);
            let mut hero = vec![Character::new(&mut world, def.clone())?];
            hero[0].set_velocity([0.0, 8.0])?;
            steer(&mut world, &mut hero, 30, idle, unwatched)?;
            // Undisturbed, it has risen 8 t - 5 t² and is still going straight up.
            let is_undisturbed = (feet(&world, &hero[0]).y - 2.755).abs() < 0.01 && hero[0].velocity().x == 0.0;
            assert_eq!(is_undisturbed, clears, "{shape:?}, {reach} m for {overlap} m");

            let mut world = weightless_world();
            slab(&mut world, [1.0, -5.0], [9.0, overlap]);
            let mut hero = vec![Character::new(&mut world, def)?];
            hero[0].set_velocity([6.0, 0.0])?;
            steer(&mut world, &mut hero, 30, idle, unwatched)?;
            assert_eq!((feet(&world, &hero[0]).x - 3.0).abs() < 1e-3, clears, "{shape:?}, {reach} m for {overlap} m");
        }
    }
    Ok(())
}

#[test]
fn it_finds_a_wall_within_a_distance() -> Outcome {
    let mut world = floored_world();
    let wall = slab(&mut world, [0.5, 0.0], [1.0, 3.0]);
    world.spawn(BodyDef::fixed(), ShapeDef::segment([-0.2, 0.0], [-3.0, 1.0]));
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    steer(&mut world, &mut hero, 2, idle, unwatched)?;
    let found = hero[0].wall_within(&world, 0.25)?.ok_or("no wall")?;
    assert_eq!((found.shape, found.normal, hero[0].wall()), (world.shape_of(wall), -Vec2::X, None));
    // The wall is 0.195 m beyond its skin, and a ramp is no wall.
    assert_eq!([hero[0].wall_within(&world, 0.19)?, hero[0].wall_within(&world, -2.0)?], [None; 2]);
    assert!(hero[0].wall_within(&world, f32::NAN).is_err());
    Ok(())
}
