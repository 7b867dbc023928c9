//! A character's shape, size and up.

use super::*;
use crate::allocation::allocations_in;

#[test]
fn squat_ones_fit_where_they_should() -> Outcome {
    for (shape, radius) in [(CharacterShape::Capsule, 0.25), (CharacterShape::Capsule, 0.6), (CharacterShape::Box, 0.6)]
    {
        let mut world = floored_world();
        slab(&mut world, [1.0, 0.52], [3.0, 2.0]);
        slab(&mut world, [4.0, 0.0], [5.0, 2.0]);
        let mut hero =
            vec![Character::new(&mut world, CharacterDef::default().shape(shape).height(0.5).radius(radius))?];
        steer(&mut world, &mut hero, 60, running(5.0), unwatched)?;
        assert_near(feet(&world, &hero[0]).distance([3.995 - f64::from(radius), 0.005].into()), 0.0, 1e-3);
        assert_near(world.body(hero[0].body())?.mass(), 1.0, 1e-4);
    }
    Ok(())
}

#[test]
fn it_crouches_through_a_tunnel_and_stands_up_only_beyond_it() -> Outcome {
    let roofs: [fn(&mut World) -> Outcome; 3] = [
        |world| Ok(_ = slab(world, [1.0, 0.7], [3.0, 2.0])),
        |world| Ok(_ = world.spawn(BodyDef::fixed(), ShapeDef::segment([1.0, 0.7], [3.0, 0.7]))),
        |world| {
            let body = world.create_body(BodyDef::fixed())?;
            Ok(_ = world.create_chain(body, ChainDef::closed([[1.0, 0.7], [3.0, 0.7], [3.0, 5.0], [1.0, 5.0]]))?)
        },
    ];
    for (roof, shape) in
        roofs.into_iter().flat_map(|roof| [CharacterShape::Capsule, CharacterShape::Box].map(|shape| (roof, shape)))
    {
        let mut world = floored_world();
        roof(&mut world)?;
        let mut hero = vec![Character::new(&mut world, CharacterDef::default().shape(shape))?];
        let hurtbox = world.create_shape(hero[0].body(), ShapeDef::circle(0.2).sensor(true).density(0.0))?;
        let ids = (hero[0].body(), hero[0].shape());
        let crawl = |world: &mut World, hero: &mut [Character], frame| {
            let (before, twin) = (world.hash(), hero[0].clone());
            if !hero[0].resize(world, if frame < 30 { 0.65 } else { 1.8 }, 0.3)? {
                assert_eq!((world.hash(), &hero[0]), (before, &twin));
            }
            running(3.0)(world, hero, frame)
        };
        steer(&mut world, &mut hero, 90, crawl, |world, hero, frame| {
            let place = feet(world, &hero[0]);
            assert_near(place.distance([0.05 * f64::from(frame + 1), 0.005].into()), 0.0, 0.011);
            assert!(hero[0].ground().is_some() && (hero[0].height() < 1.0) == (place.x < 3.33), "{place}");
            Ok(())
        })?;
        assert!((hero[0].body(), hero[0].shape()) == ids && world.shape(hurtbox).is_ok());
        assert_near(world.body(ids.0)?.mass(), 1.0, 1e-4);
    }
    Ok(())
}

#[test]
fn growing_wider_moves_it_off_a_wall_but_not_through_one() -> Outcome {
    let mut world = floored_world();
    [0.31, -1.0].into_iter().for_each(|x| _ = world.spawn(BodyDef::fixed(), ShapeDef::segment([x, 0.0], [x, 5.0])));
    let mut hero = characters_at(&mut world, &[[0.0, 0.005]]).remove(0);
    assert!(!hero.resize(&mut world, 1.8, 0.7)? && hero.resize(&mut world, 1.8, 0.5)?);
    assert_near(feet(&world, &hero).x, 0.31 - 0.505, 1e-4);
    assert!(hero.resize(&mut world, f32::NAN, 0.3).unwrap_err().to_string().contains("height"));
    Ok(())
}

#[test]
fn geometry_that_is_set_on_its_shape_takes_effect() -> Outcome {
    let mut world = floored_world();
    slab(&mut world, [1.0, 1.0], [3.0, 2.0]);
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    world.shape_mut(hero[0].shape())?.set_geometry(Circle::new([0.0, 0.4], 0.4))?;
    steer(&mut world, &mut hero, 60, running(5.0), unwatched)?;
    assert_near(feet(&world, &hero[0]).distance([5.0, 0.005].into()), 0.0, 1e-3);
    Ok(())
}

#[test]
fn it_falls_upward_when_gravity_or_its_scale_is_reversed() -> Outcome {
    for by_scale in [false, true] {
        let mut world = floored_world();
        let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
        steer(&mut world, &mut hero, 60, idle, unwatched)?;
        if by_scale {
            hero[0].set_gravity_scale(-1.0)?
        } else {
            world.set_gravity([0.0, 10.0])?
        }
        steer(&mut world, &mut hero, 60, idle, unwatched)?;
        assert_near(feet(&world, &hero[0]).y, 0.005 + 0.5 * G, 1e-3);
    }
    Ok(())
}

#[test]
fn turned_over_it_lands_and_walks_on_the_ceiling() -> Outcome {
    let mut world = floored_world();
    slab(&mut world, [-9.0, 4.0], [9.0, 5.0]);
    slab(&mut world, [-9.0, 3.8], [-1.0, 4.0]);
    let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
    let flip = |world: &mut World, hero: &mut [Character], frame| {
        if frame == 10 {
            assert!(hero[0].set_up(world, [0.0, -3.0])?);
            hero[0].set_gravity_scale(-1.0)?;
        }
        running(if frame < 60 { 0.0 } else { 3.0 })(world, hero, frame)
    };
    steer(&mut world, &mut hero, 120, flip, unwatched)?;
    // Its right is now the world's left, where it has gone up a step.
    assert_near(feet(&world, &hero[0]).distance([-3.0, 3.795].into()), 0.0, 0.05);
    assert_eq!((hero[0].up(), hero[0].ground().map(|ground| ground.normal)), (-Vec2::Y, Some(-Vec2::Y)));

    let mut shaft = floored_world();
    [-1.4, 0.4].into_iter().for_each(|x| _ = slab(&mut shaft, [x, 0.0], [x + 1.0, 9.0]));
    let mut hero = characters_at(&mut shaft, &[[0.0, 0.005]]).remove(0);
    assert!(!hero.set_up(&mut shaft, [1.0, 0.0])? && hero.set_up(&mut shaft, [0.0, 0.0]).is_err());
    Ok(())
}

#[test]
fn it_walks_round_a_small_planet_at_its_speed() -> Outcome {
    let mut world = weightless_world();
    world.spawn(BodyDef::fixed(), ShapeDef::circle(4.0));
    let mut hero = characters_at(&mut world, &[[0.0, 4.005]]);
    let orbit = |world: &mut World, hero: &mut [Character], frame| {
        let up = feet(world, &hero[0]).normalize().as_vec2();
        assert!(hero[0].set_up(world, up)?);
        hero[0].set_gravity(Some(-10.0 * up))?;
        running(5.0)(world, hero, frame)
    };
    steer(&mut world, &mut hero, 400, orbit, |world, hero, frame| {
        let expected = Rot::from_angle(-5.0 * (frame + 1) as f32 / 60.0 / 4.005).rotate([0.0, 4.005]);
        assert_near(feet(world, &hero[0]).distance(expected.as_dvec2()), 0.0, 0.01 + 2e-4 * f64::from(frame));
        assert!(hero[0].ground().is_some());
        Ok(())
    })
}

#[test]
fn the_mover_kit_takes_any_convex_shape() -> Outcome {
    let (world, wedge) = (floored_world(), Polygon::new(&[[-0.5, 0.0], [0.5, 0.0], [0.0, 1.0]], 0.0)?);
    let planes = world.collide_mover_shape(wedge, Transform::at([0.0, 0.01]), QueryFilter::default())?;
    assert_eq!(planes.len(), 1);
    assert_near(planes[0].normal.distance(Vec2::Y), 0.0, 1e-6);
    assert_near(solve_mover([1.0, -1.0], &planes).translation.distance([1.0, -0.01].into()), 0.0, 1e-6);
    Ok(())
}

#[test]
fn a_warm_advance_allocates_nothing() -> Outcome {
    let mut world = floored_world();
    slab(&mut world, [2.0, 0.0], [9.0, 0.2]);
    slab(&mut world, [5.0, 0.0], [9.0, 9.0]);
    world.spawn(BodyDef::dynamic().position([1.0, 0.2]), ShapeDef::circle(0.2));
    world.spawn(BodyDef::kinematic().position([-3.0, 1.3]).linear_velocity([4.0, 0.0]), ShapeDef::rectangle(0.5, 1.0));
    let defs = [0.0, -1.0, 3.0, 3.7]
        .map(|x| CharacterDef::default().position([x, 0.3]).pushbox(x > 2.0).corner_correction(0.1));
    let characters = defs.into_iter().map(|def| Character::new(&mut world, def)).collect::<Result<Vec<_>, _>>()?;
    for is_warm in [false, true] {
        let (mut world, mut characters, mut allocations) = (world.clone(), characters.clone(), 0);
        for frame in 0..120 {
            world.run(1);
            allocations += allocations_in(|| {
                for character in &mut characters {
                    character.set_velocity([5.0, if frame % 50 == 40 { 4.0 } else { character.velocity().y }])?;
                    character.advance(&mut world, DT)?;
                }
                Ok(())
            })?;
        }
        assert!(!is_warm || allocations == 0, "{allocations}");
    }
    Ok(())
}
