//! The character controller on ground that stands still.

use super::*;

/// A floor, and a ramp 20 m long that rises from the origin toward +x.
fn ramp_world(degrees: f32) -> (World, Vec2) {
    let (mut world, top) = (floored_world(), Rot::from_angle(degrees.to_radians()).rotate([20.0, 0.0]));
    world.spawn(BodyDef::fixed(), ShapeDef::new(Polygon::new(&[Vec2::ZERO, Vec2::new(top.x, 0.0), top], 0.0).unwrap()));
    (world, top / 20.0)
}

#[test]
fn it_climbs_only_the_ramps_within_its_limit() -> Outcome {
    for (degrees, climbs) in
        [(3.0, true), (30.0, true), (44.0, true), (45.0, true), (46.0, false), (60.0, false), (89.0, false)]
    {
        let (mut world, along) = ramp_world(degrees);
        let mut hero = characters_at(&mut world, &[[-2.0, 0.0]]);
        steer(&mut world, &mut hero, 120, running(5.0), |world, hero, frame| {
            assert!(
                hero[0].ground().is_some() && (climbs || feet(world, &hero[0]).y < 0.006),
                "{degrees}°, frame {frame}"
            );
            Ok(())
        })?;
        // Of the 10 m that it walks, 8 are on the ramp. The round foot cuts the corner a little.
        assert_near(feet(&world, &hero[0]).y, if climbs { 8.0 * f64::from(along.y) } else { 0.0 }, 0.35);
        assert_eq!((hero[0].wall().is_none(), hero[0].velocity().x), (climbs, if climbs { 5.0 } else { 0.0 }));
    }
    Ok(())
}

#[test]
fn it_stands_still_on_a_slope_and_stays_on_it_running_down() -> Outcome {
    let (mut world, along) = ramp_world(30.0);
    let start = (15.0 * along).as_dvec2() + Position::new(0.0, 0.3);
    let mut hero = characters_at(&mut world, &[start.into()]);
    steer(&mut world, &mut hero, 600, idle, |world, hero, _| {
        assert_near(feet(world, &hero[0]).x, start.x, 1e-4);
        Ok(())
    })?;
    assert!(!world.body(hero[0].body())?.is_awake());
    let rest = feet(&world, &hero[0]);
    steer(&mut world, &mut hero, 120, running(-10.0), |world, hero, frame| {
        assert!(hero[0].ground().is_some());
        if frame < 80 {
            assert_near(feet(world, &hero[0]).distance(rest), f64::from(frame + 1) / 6.0, 1e-3);
        }
        Ok(())
    })
}

#[test]
fn it_slides_down_a_steep_slope_and_cannot_hop_up_one() -> Outcome {
    let (mut world, along) = ramp_world(60.0);
    let mut hero = characters_at(&mut world, &[[10.0 * f64::from(along.x), 10.0 * f64::from(along.y) + 0.31]]);
    steer(&mut world, &mut hero, 60, running(5.0), |_, hero, _| {
        assert!(hero[0].ground().is_none());
        Ok(())
    })?;
    assert!(feet(&world, &hero[0]).y < 8.0);
    steer(&mut world, &mut hero, 240, idle, unwatched)?;
    let hop = |_: &mut World, hero: &mut [Character], _| {
        let upward = if hero[0].ground().is_some() { 4.0 } else { hero[0].velocity().y };
        Ok(hero[0].set_velocity([9.0, upward])?)
    };
    // A jump at 4 m/s reaches 0.8 m.
    steer(&mut world, &mut hero, 300, hop, |world, hero, _| {
        assert!(feet(world, &hero[0]).y < 0.81);
        Ok(())
    })
}

#[test]
fn it_stays_grounded_over_a_crest_unless_it_does_not_snap() -> Outcome {
    for (snap_distance, stays) in [(0.3, true), (0.0, false)] {
        let mut world = floored_world();
        world.spawn(BodyDef::fixed(), ShapeDef::new(Polygon::new(&[[0.0, 0.0], [8.0, 0.0], [4.0, 3.0]], 0.0)?));
        let mut hero = vec![Character::new(
            &mut world,
            CharacterDef::default().position([-1.0, 0.0]).snap_distance(snap_distance),
        )?];
        let mut has_stayed = true;
        steer(&mut world, &mut hero, 90, running(10.0), |_, hero, _| {
            has_stayed &= hero[0].ground().is_some();
            Ok(())
        })?;
        assert_eq!(has_stayed, stays);
    }
    Ok(())
}

#[test]
fn it_takes_steps_up_to_its_step_height_at_any_speed() -> Outcome {
    for (rise, speed) in
        [0.05, 0.2, 0.29, 0.32, 0.6].into_iter().flat_map(|rise| [0.4, 3.0, 9.0].map(|speed| (rise, speed)))
    {
        let mut world = floored_world();
        for step in 0..4 {
            slab(&mut world, [0.5 + 0.35 * step as f32, 0.0], [4.0, rise * (step + 1) as f32]);
        }
        let (mut hero, frames) = (characters_at(&mut world, &[[0.0, 0.0]]), (180.0 / speed) as u32);
        let stays_grounded = |_: &World, hero: &[Character], frame| {
            assert!(hero[0].ground().is_some(), "{rise} m at {speed} m/s, frame {frame}");
            Ok(())
        };
        steer(&mut world, &mut hero, frames, running(speed), stays_grounded)?;
        let end = feet(&world, &hero[0]);
        assert!(
            (end.y - if rise < 0.3 { 4.0 * f64::from(rise) } else { 0.0 }).abs() < 0.007,
            "{rise} m at {speed} m/s: {end}"
        );
        assert!(if rise < 0.3 { end.x > 2.5 } else { hero[0].wall().is_some() }, "{rise} m at {speed} m/s: {end}");
        if speed < 5.0 {
            steer(&mut world, &mut hero, frames + 10, running(-speed), stays_grounded)?;
            assert_near(feet(&world, &hero[0]).y, 0.005, 0.002);
        }
    }
    Ok(())
}

#[test]
fn it_does_not_step_up_into_a_low_ceiling() -> Outcome {
    let mut world = floored_world();
    slab(&mut world, [1.0, 0.0], [9.0, 0.2]);
    slab(&mut world, [-9.0, 1.9], [9.0, 3.0]);
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    steer(&mut world, &mut hero, 60, running(5.0), |world, hero, _| {
        assert!(feet(world, &hero[0]).x < 0.8 && feet(world, &hero[0]).y < 0.1 && hero[0].crush().is_none());
        Ok(())
    })
}

#[test]
fn walls_and_ceilings_stop_it_and_are_reported() -> Outcome {
    let mut world = floored_world();
    let (wall, ceiling) = (slab(&mut world, [1.0, 0.0], [1.02, 3.0]), slab(&mut world, [-1.0, 2.8], [2.0, 2.82]));
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    steer(&mut world, &mut hero, 3, running(300.0), unwatched)?;
    assert_eq!(hero[0].wall().map(|wall| (wall.shape, wall.normal)), Some((world.shape_of(wall), -Vec2::X)));
    assert_near(feet(&world, &hero[0]).x, 0.695, 1e-3);

    // Along the wall and up 1 m, which takes 0.137 s.
    hero[0].set_velocity([0.0, 8.0])?;
    steer(&mut world, &mut hero, 9, running(5.0), |_, hero, frame| {
        assert_eq!(hero[0].ceiling().is_some(), frame == 8);
        Ok(())
    })?;
    assert_eq!(
        (hero[0].ceiling().map(|hit| hit.shape), hero[0].velocity()),
        (Some(world.shape_of(ceiling)), Vec2::ZERO)
    );
    assert!(hero[0].wall().is_some() && hero[0].ground().is_none());
    Ok(())
}

#[test]
fn it_falls_off_an_edge_and_can_stand_in_a_notch() -> Outcome {
    let mut world = empty_world();
    slab(&mut world, [-9.0, -1.0], [0.0, 0.0]);
    for side in [-1.0, 1.0] {
        world.spawn(BodyDef::fixed().position([2.0, -6.0]), ShapeDef::segment([0.0, 0.0], [2.5 * side, 5.0]));
    }
    let mut hero = characters_at(&mut world, &[[-1.0, 0.0]]);
    steer(&mut world, &mut hero, 300, running(1.0), |world, hero, frame| {
        if frame < 100 {
            // The edge holds it until it meets the round foot at the slope limit of 45°.
            assert_eq!(hero[0].ground().is_some(), feet(world, &hero[0]).x < 0.305 * 0.5f64.sqrt(), "{frame}");
        }
        Ok(())
    })?;
    // A circle of radius r in a notch of half-angle θ has its centre r / sin θ above the bottom.
    assert_near(feet(&world, &hero[0]).y, -6.0 + 0.305 * 5.0f64.sqrt() - 0.3, 0.01);
    assert!(hero[0].ground().is_some());
    Ok(())
}

#[test]
fn it_pushes_a_crate_until_that_meets_a_wall() -> Outcome {
    for density in [0.1, 1.0, 8.0] {
        let mut world = floored_world();
        slab(&mut world, [4.0, 0.0], [4.2, 3.0]);
        let prop =
            world.spawn(BodyDef::dynamic().position([1.0, 0.25]), ShapeDef::rectangle(0.25, 0.25).density(density));
        let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
        steer(&mut world, &mut hero, 120, running(5.0), |world, hero, _| {
            let x = world.body(prop)?.position().x;
            assert!(x < 3.85 && x - feet(world, &hero[0]).x > 0.5 && hero[0].crush().is_none(), "{x}");
            Ok(())
        })?;
        assert_near(world.body(prop)?.position().distance([3.75, 0.25].into()), 0.0, 0.02);
        assert_near(feet(&world, &hero[0]).distance([3.2, 0.0].into()), 0.0, 0.03);
        assert_near(hero[0].velocity().x, 0.0, 0.1);
    }
    Ok(())
}

#[test]
fn a_prop_too_heavy_for_it_stays_put() -> Outcome {
    let mut world = floored_world();
    // Friction holds 0.6 · 4 kg · 10 m/s² = 24 N, and it pushes with 20.
    let prop = world.spawn(BodyDef::dynamic().position([2.0, 0.25]), ShapeDef::rectangle(1.0, 0.25).density(4.0));
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    steer(&mut world, &mut hero, 120, running(5.0), unwatched)?;
    assert_near(world.body(prop)?.position().x, 2.0, 0.005);
    Ok(())
}

#[test]
fn it_heeds_filters_and_ignores_sensors() -> Outcome {
    let group = |group, mask| Filter { category: 1, mask, group };
    for (own, wall, is_stopped) in [
        (group(0, 1), ShapeDef::rectangle(0.1, 5.0).filter(Filter::new(2, 1)), false),
        (group(-1, 1), ShapeDef::rectangle(0.1, 5.0).filter(group(-1, 1)), false),
        (group(1, 1), ShapeDef::rectangle(0.1, 5.0).filter(Filter { category: 2, ..group(1, 2) }), true),
        (group(0, 1), ShapeDef::rectangle(0.1, 5.0).sensor(true), false),
    ] {
        let mut world = floored_world();
        world.spawn(BodyDef::fixed().position([2.0, 0.0]), wall);
        let mut hero = vec![Character::new(&mut world, CharacterDef::default().filter(own))?];
        steer(&mut world, &mut hero, 60, running(5.0), unwatched)?;
        assert_near(feet(&world, &hero[0]).x, if is_stopped { 1.595 } else { 5.0 }, 0.001);
    }
    Ok(())
}

#[test]
fn it_never_ends_a_frame_inside_rough_terrain() -> Outcome {
    let ground = TerrainSettings::default().width(512).height(256).origin([-8.0, 0.0]);
    let (mut world, mut random) =
        (World::new(WorldDef::default().shape_capacity(4096).terrain(ground))?, Random::new(3));
    world.terrain_mut()?.fill([0, 0], 2, 256, [1, 1])?;
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]).remove(0);
    [-7.0, 6.0].into_iter().for_each(|x| _ = slab(&mut world, [x, -9.0], [x + 1.0, 50.0]));
    slab(&mut world, [-7.0, -9.0], [7.0, -7.0]);
    let (mut run, mut grounded, mut travelled) = (0.0, 0, 0.0);
    for frame in 0..6000 {
        if frame % 60 == 0 {
            let near = world.terrain()?.to_pixels(feet(&world, &hero)) + Vec2::new(random.between(-60.0, 60.0), -8.0);
            let debris = world.terrain_mut()?.carve(Brush::circle(near, random.between(4.0, 30.0)))?.debris;
            debris.into_iter().try_for_each(|piece| world.destroy_body(piece.body))?;
            run = random.between(-8.0, 8.0);
        }
        let before = feet(&world, &hero);
        world.run(1);
        hero.set_velocity([run, if hero.ground().is_some() && random.chance(0.01) { 7.0 } else { hero.velocity().y }])?;
        hero.advance(&mut world, DT)?;
        let capsule = Capsule::new([0.0, 0.3], [0.0, 1.5], 0.3);
        let planes = world.collide_mover(capsule, Transform::at(feet(&world, &hero)), QueryFilter::default())?;
        assert!(
            planes.iter().all(|plane| plane.shape == hero.shape() || plane.separation > 0.0),
            "frame {frame}: {planes:?}"
        );
        grounded += u32::from(hero.ground().is_some());
        travelled += feet(&world, &hero).distance(before);
    }
    assert!(grounded > 2000 && travelled > 200.0, "{grounded} frames, {travelled} m");
    Ok(())
}

#[test]
fn among_random_ops_it_advances_or_is_refused_whole() -> Outcome {
    let mut advances = 0;
    for seed in 0..40 {
        let (mut world, mut random) = (World::new(testing::OpGenerator::world_def())?, Random::new(seed));
        let mut generator = testing::OpGenerator::new(seed, [0.0, 0.05][seed as usize % 2]);
        let (mut replayer, mut hero) = (Replayer::default(), characters_at(&mut world, &[[0.0, 0.0]]).remove(0));
        for _ in 0..600 {
            let op = generator.any(&world);
            _ = replayer.apply(&mut world, &op);
            if random.chance(0.1) {
                hero.set_velocity([random.between(-9.0, 9.0), random.between(-9.0, 9.0)])?;
            }
            let (before, twin) = (world.hash(), hero.clone());
            match hero.advance(&mut world, DT) {
                Ok(()) => advances += 1,
                Err(error) => {
                    assert!((world.hash(), &hero) == (before, &twin), "{error}");
                    let is_broken =
                        world.shape(hero.shape()).map_or(true, |shape| shape.body().kind() != BodyKind::Dynamic);
                    assert!(is_broken, "seed {seed}: {error}");
                    hero = Character::new(&mut world, CharacterDef::default()).unwrap_or(hero);
                }
            }
            assert!(hero.velocity().is_finite());
        }
        world.validate()?;
    }
    assert!(advances > 15_000, "{advances}");
    Ok(())
}

#[test]
fn bad_calls_are_refused_and_change_nothing() -> Outcome {
    let mut world = World::new(WorldDef::default().shape_capacity(1))?;
    let (before, def) = (world.hash(), CharacterDef::default);
    for (bad, field) in [
        (def().height(0.0), "height"),
        (def().radius(0.0), "radius"),
        (def().mass(0.0), "mass"),
        (def().max_slope(45.0), "max_slope"),
        (def().step_height(f32::NAN), "step_height"),
        (def().position([f64::INFINITY, 0.0]), "position"),
    ] {
        let error = Character::new(&mut world, bad).unwrap_err();
        assert!(error.to_string().contains(field) && world.hash() == before, "{error}");
    }
    let mut hero = Character::new(&mut world, def().mass(70.0))?;
    assert_near(world.body(hero.body())?.mass(), 70.0, 1e-3);
    let (before, twin) = (world.hash(), hero.clone());
    assert!(matches!(Character::new(&mut world, def()), Err(Error::Capacity { setting: "shape_capacity", .. })));
    assert!(hero.set_velocity([f32::NAN, 0.0]).is_err() && hero.set_gravity_scale(1e9).is_err());
    assert!(hero.advance(&mut world, 0.0).is_err() && (world.hash(), &hero) == (before, &twin));
    world.destroy_body(hero.body())?;
    assert!(matches!(hero.advance(&mut world, DT), Err(Error::Stale { .. })));
    Ok(())
}

#[test]
fn its_ops_are_recorded_as_the_games_own_calls() -> Outcome {
    let mut world = floored_world();
    let mut hero = characters_at(&mut world, &[[0.0, 1.0]]).remove(0);
    world.start_recording()?;
    let line = (hero.advance(&mut world, DT)?, line!()).1;
    let log = world.stop_recording()?;
    assert!(!log.sites().is_empty() && log.sites().iter().all(|site| (site.file(), site.line()) == (file!(), line)));
    Ok(())
}
