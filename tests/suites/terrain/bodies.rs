//! Bodies on ground that changes under them.

use super::*;

/// A crate of 1 m asleep at x = 2 on ground whose top is at y = -2, in chunks 8 m wide.
fn sleeping_crate() -> (World, BodyId) {
    let mut world = terrain_world(sized(256, 256).chunk_size(256));
    deposit(&mut world, block([0, 64], [256, 256]), ROCK);
    let body = world.spawn(BodyDef::dynamic().position([2.1, -1.5]), ShapeDef::rectangle(0.5, 0.5));
    world.run(60);
    assert!(!world.body(body).unwrap().is_awake());
    (world, body)
}

#[test]
fn a_crate_falls_into_a_new_pit_and_a_rollback_brings_back_ground_and_sleep() -> Outcome {
    let ((mut world, body), mut history) = (sleeping_crate(), History::new(2)?);
    let before = world.snapshot();
    history.save(&mut world, 0)?;
    carve(&mut world, block([16, 64], [112, 128]));
    world.run(1);
    assert!(world.body(body)?.linear_velocity().y < 0.0);
    let landing = (2..100).find(|_| {
        world.run(1);
        world.contact_events().begins().count() > 0
    });
    // √(2 · 2 m / g) is 38 frames, and the step after that reports it.
    assert!(matches!(landing, Some(38..=39)), "{landing:?}");
    history.restore(&mut world, 0)?;
    assert!(world.snapshot() == before && world.terrain()?.is_solid([64, 64]));
    world.run(30);
    assert!(!world.body(body)?.is_awake());
    Ok(())
}

#[test]
fn holes_elsewhere_in_its_chunk_leave_a_sleeper_alone() -> Outcome {
    let ((mut world, body), mut random, mut changed) = (sleeping_crate(), Random::new(1), 0);
    let pose = world.motions(&[body]);
    for _ in 0..120 {
        let edit = carve(&mut world, Brush::circle([random.between(186.0, 256.0), random.between(60.0, 250.0)], 6.4));
        changed += edit.pixels_changed;
        edit.debris.iter().try_for_each(|debris| world.destroy_body(debris.body))?;
        world.run(1);
        assert!(!world.body(body)?.is_awake() && world.motions(&[body]) == pose);
        assert_eq!((world.contact_events().begins().count(), world.contact_events().ends().count()), (0, 0));
    }
    assert!(changed > 5000);
    Ok(())
}

#[test]
fn ground_that_is_heaped_on_a_sleeper_wakes_it() -> Outcome {
    let (mut world, body) = sleeping_crate();
    deposit(&mut world, block([200, 32], [220, 64]), ROCK);
    assert!(!world.body(body)?.is_awake());
    deposit(&mut world, block([30, 40], [56, 60]), ROCK);
    world.run(60);
    assert!(world.body(body)?.position().x > 2.2);
    Ok(())
}

#[test]
fn no_body_falls_through_in_ten_thousand_frames_of_carving() -> Outcome {
    let (mut world, mut random) = (terrain_world(sized(512, 256)), Random::new(1));
    let refill = |world: &mut World| {
        deposit(world, block([0, 96], [512, 256]), ROCK);
        // A steel tub, with a floor of only two pixels.
        for (min, max) in [([0, 254], [512, 256]), ([0, 0], [4, 256]), ([508, 0], [512, 256])] {
            deposit(world, block(min, max), STEEL);
        }
    };
    refill(&mut world);
    let shapes = [ShapeDef::rectangle(0.3, 0.2), ShapeDef::circle(0.12), ShapeDef::capsule(0.2, 0.1)];
    let bodies = Vec::from_iter((0..18).map(|place| world.spawn(BodyDef::dynamic(), shapes[place % 3].clone())));
    let (mut debris, mut carved) = (Vec::new(), 0);
    for frame in 0..10_000 {
        if frame % 1000 == 0 {
            debris.drain(..).try_for_each(|body| world.destroy_body(body))?;
            for (place, &body) in (1..).zip(&bodies) {
                world.body_mut(body)?.set_transform([0.8 * f64::from(place), -2.0], Rot::IDENTITY)?;
            }
            refill(&mut world);
        }
        // Mostly right under a body.
        let under = world.terrain()?.to_pixels(world.body(bodies[random.below(18) as usize])?.position());
        let center = under + Vec2::new(random.between(-25.0, 25.0), random.between(-5.0, 25.0));
        let edit = carve(&mut world, Brush::circle(center, random.between(1.0, 7.0)));
        carved += u32::from(edit.pixels_changed > 0);
        for piece in edit.debris {
            if piece.pixel_count < 30 { world.destroy_body(piece.body)? } else { debris.push(piece.body) }
        }
        world.run(1);
        for &body in &bodies {
            let (terrain, position) = (world.terrain()?, world.body(body)?.position());
            assert!(
                position.y > -8.0 && !terrain.is_solid(terrain.to_pixels(position).floor().as_ivec2()),
                "frame {frame}: {body:?} at {position}"
            );
        }
    }
    assert!(carved > 3000, "{carved}");
    Ok(())
}
