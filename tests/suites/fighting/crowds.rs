//! Characters among each other, and under what falls on them.

use super::*;

fn heavy_world() -> Outcome<World> {
    let mut world = floored_world();
    world.set_gravity([0.0, -20.0])?;
    Ok(world)
}

#[test]
fn what_lands_on_its_head_moves_it_by_centimetres_at_most() -> Outcome {
    // A crate of 32 times its mass topples off, and shoves it aside by at most the crate's half diagonal and its radius.
    let props = [
        (Some(ShapeDef::rectangle(0.4, 0.4)), 0.1),
        (Some(ShapeDef::circle(0.4)), 0.1),
        (None, 0.1),
        (Some(ShapeDef::rectangle(0.4, 0.4).density(50.0)), 0.4 * 2f64.sqrt() + 0.305),
    ];
    for ((prop, most), offset) in props.iter().flat_map(|prop| [1e-4, -1e-6, 0.01].map(|offset| (prop, offset))) {
        let mut world = heavy_world()?;
        [-2.0, 1.9].into_iter().for_each(|x| _ = slab(&mut world, [x, 0.0], [x + 0.1, 9.0]));
        let mut characters = characters_at(&mut world, &[[0.0, 0.0]]);
        match prop {
            Some(prop) => _ = world.spawn(BodyDef::dynamic().position([offset, 2.931]), prop.clone()),
            None => characters.extend(characters_at(&mut world, &[[offset, 2.931]])),
        }
        steer(&mut world, &mut characters, 180, running(0.0), |world, characters, frame| {
            let place = feet(world, &characters[0]);
            assert!(
                place.distance([0.0, 0.005].into()) < *most,
                "{place} in frame {frame}, under {prop:?} at {offset}"
            );
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn one_that_lands_on_another_stands_there_whichever_advances_first() -> Outcome {
    for upper in [0, 1] {
        let mut world = floored_world();
        let mut pair =
            characters_at(&mut world, &[0, 1].map(|who| if who == upper { [0.02, 3.0] } else { [0.0, 0.0] }));
        steer(&mut world, &mut pair, 600, idle, unwatched)?;
        // Two round ends of radius 0.3 and a skin between them, 0.02 m off centre.
        let lift = (0.605f64 * 0.605 - 0.02 * 0.02).sqrt() - 0.6;
        assert_near(feet(&world, &pair[1 - upper]).distance([0.0, 0.005].into()), 0.0, 1e-3);
        assert_near(feet(&world, &pair[upper]).distance([0.02, 1.805 + lift].into()), 0.0, 1e-3);
        assert_eq!(pair[upper].ground().map(|ground| ground.shape), Some(pair[1 - upper].shape()));
    }
    Ok(())
}

#[test]
fn two_that_walk_into_each_other_meet_in_the_middle_and_stay() -> Outcome {
    for (speed, start) in [(3.0, 1.0), (3.0, 1.013), (40.0, 0.9)] {
        let mut world = floored_world();
        let mut pair = characters_at(&mut world, &[[-start, 0.0], [start, 0.0]]);
        let charge = |_: &mut World, pair: &mut [Character], _| {
            pair[0].set_velocity([speed, 0.0])?;
            Ok(pair[1].set_velocity([-speed, 0.0])?)
        };
        steer(&mut world, &mut pair, 600, charge, |world, pair, _| {
            assert_near(feet(world, &pair[0]).x + feet(world, &pair[1]).x, 0.0, 1e-5);
            assert!(feet(world, &pair[1]).x > 0.3);
            Ok(())
        })?;
        assert_near(feet(&world, &pair[1]).x, 0.3025, 0.003);
    }
    Ok(())
}

#[test]
fn a_rider_goes_along_with_a_walker_but_not_with_its_teleport() -> Outcome {
    for upper in [0, 1] {
        let (mut world, lower) = (floored_world(), 1 - upper);
        let mut pair = characters_at(&mut world, &[0, 1].map(|who| [0.0, if who == upper { 1.81 } else { 0.0 }]));
        let lead = |world: &mut World, pair: &mut [Character], frame| {
            if frame == 90 {
                world.body_mut(pair[lower].body())?.set_transform([33.0, 0.005], Rot::IDENTITY)?;
            }
            Ok(pair[lower].set_velocity([if (10..70).contains(&frame) { 3.0 } else { 0.0 }, 0.0])?)
        };
        steer(&mut world, &mut pair, 150, lead, unwatched)?;
        assert_near(feet(&world, &pair[lower]).x, 33.0, 1e-6);
        assert_near(feet(&world, &pair[upper]).distance([3.0, 0.005].into()), 0.0, 0.01);
    }
    Ok(())
}

fn pushboxes(world: &mut World, feet: [[f64; 2]; 2]) -> Outcome<Vec<Character>> {
    let def = CharacterDef::default().shape(CharacterShape::Box).pushbox(true);
    Ok(feet.into_iter().map(|feet| Character::new(world, def.clone().position(feet))).collect::<Result<_, _>>()?)
}

#[test]
fn a_pushbox_shoves_another_at_half_its_speed_as_far_as_the_corner() -> Outcome {
    for walker in [0, 1] {
        let mut world = floored_world();
        slab(&mut world, [3.0, 0.0], [4.0, 9.0]);
        let mut pair = pushboxes(&mut world, [0, 1].map(|who| [if who == walker { 0.0 } else { 0.6 }, 0.0]))?;
        let shove = |_: &mut World, pair: &mut [Character], _| Ok(pair[walker].set_velocity([4.0, 0.0])?);
        steer(&mut world, &mut pair, 120, shove, |world, pair, frame| {
            let expected = (0.6 + 2.0 * f64::from(frame + 1) / 60.0).clamp(0.0, 2.695);
            assert_near(feet(world, &pair[1 - walker]).x, expected, 1e-3);
            assert_near(feet(world, &pair[walker]).x, expected - 0.6, 1e-3);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn pushboxes_never_stand_on_each_other_or_change_sides_and_the_corner_is_kept() -> Outcome {
    for (jumper, wall) in [(0, -1.0f32), (1, -1.0), (0, 1.0), (1, 1.0)] {
        let mut world = floored_world();
        slab(&mut world, [wall * 0.805 - 0.5, 0.0], [wall * 0.805 + 0.5, 9.0]);
        let mut pair = pushboxes(&mut world, [0, 1].map(|who| [0.0, if who == jumper { 3.0 } else { 0.0 }]))?;
        steer(&mut world, &mut pair, 90, idle, unwatched)?;
        assert_near(feet(&world, &pair[1 - jumper]).distance([0.0, 0.005].into()), 0.0, 1e-3);
        assert_near(feet(&world, &pair[jumper]).distance([-0.6 * f64::from(wall), 0.005].into()), 0.0, 1e-3);
    }
    let mut world = floored_world();
    let mut pair = pushboxes(&mut world, [[-0.5, 0.0], [0.5, 0.0]])?;
    pair[0].set_velocity([90.0, 0.0])?;
    pair[1].set_velocity([-90.0, 0.0])?;
    steer(&mut world, &mut pair, 5, idle, unwatched)?;
    assert_near(feet(&world, &pair[0]).x, -0.3, 1e-3);
    assert_near(feet(&world, &pair[1]).x, 0.3, 1e-3);
    Ok(())
}
