//! Islands sleep and wake as one.

use maul_core::{BodyDef, BodyId, BodyKind, Error, Filter, Polygon, RevoluteJointDef, Rot, ShapeDef, Vec2, World};

use crate::support::*;

fn awake(world: &World, bodies: &[BodyId]) -> Vec<bool> {
    bodies.iter().map(|&body| world.body(body).unwrap().is_awake()).collect()
}

#[test]
fn a_still_body_sleeps_after_half_a_second() -> Outcome {
    let mut world = empty_world();
    let body = world.spawn(BodyDef::dynamic().gravity_scale(0.0).linear_velocity([0.04, 0.0]), ShapeDef::circle(0.5));
    world.run(29);
    assert!(world.body(body)?.is_awake());
    world.run(2);
    assert!(!world.body(body)?.is_awake());
    assert_eq!(world.body(body)?.linear_velocity(), Vec2::ZERO);
    Ok(())
}

#[test]
fn waking_spreads_through_the_island_in_one_step_and_no_further() -> Outcome {
    let mut world = floored_world();
    let (stack, other) = (world.stack([0.0, 0.0], 0.5, 4), world.stack([5.0, 0.0], 0.5, 2));
    let tethered = world.stack([-5.0, 0.0], 0.5, 1)[0];
    world.create_joint(RevoluteJointDef::new(stack[0], tethered).local_anchor_a([-5.0, 0.0]))?;
    world.run(180);
    world.body_mut(stack[3])?.set_awake(true)?;
    assert_eq!(awake(&world, &stack), [false, false, false, true]);
    world.run(1);
    assert_eq!(awake(&world, &[stack[0], stack[1], tethered, other[0], other[1]]), [true, true, true, false, false]);
    assert_eq!(world.contact_events().begins().count() + world.contact_events().ends().count(), 0);
    Ok(())
}

#[test]
fn one_restless_body_keeps_its_island_awake() -> Outcome {
    let mut world = floored_world();
    let stack = world.stack([0.0, 0.0], 0.5, 3);
    world.body_mut(stack[2])?.set_sleep_enabled(false)?;
    world.run(180);
    assert_eq!(awake(&world, &stack), [true; 3]);
    Ok(())
}

#[test]
fn a_kinematic_body_wakes_its_rider_only_above_its_threshold() -> Outcome {
    let mut world = empty_world();
    let lift = world.spawn(BodyDef::kinematic().position([0.0, -0.5]), ShapeDef::rectangle(5.0, 0.5));
    let rider = world.stack([0.0, 0.0], 0.5, 1);
    world.run(60);
    for (speed, woken) in [(0.04, false), (0.06, true)] {
        world.body_mut(lift)?.set_linear_velocity([speed, 0.0])?;
        world.run(60);
        assert_eq!(awake(&world, &rider), [woken], "at {speed} m/s");
    }
    Ok(())
}

#[test]
fn a_sleeper_falls_however_its_support_goes() -> Outcome {
    type Removal = fn(&mut World, BodyId) -> Result<(), Error>;
    let removals: [Removal; 6] = [
        |world, support| world.destroy_body(support),
        |world, support| world.destroy_shape(world.shape_of(support)),
        |world, support| world.body_mut(support)?.set_enabled(false),
        |world, support| world.body_mut(support)?.set_transform([9.0, 0.0], Rot::IDENTITY),
        |world, support| world.shape_mut(world.shape_of(support))?.set_filter(Filter::new(1, 0)),
        |world, support| world.body_mut(support)?.set_linear_velocity([0.0, -0.045]),
    ];
    for (index, remove) in removals.into_iter().enumerate() {
        let mut world = empty_world();
        let support = world.spawn(BodyDef::kinematic().position([0.0, -0.5]), ShapeDef::rectangle(1.0, 0.5));
        let rider = world.stack([0.0, 0.0], 0.5, 1)[0];
        world.run(60);
        assert!(!world.body(rider)?.is_awake());
        remove(&mut world, support)?;
        world.run(120);
        assert!(world.body(rider)?.position().y < 0.46, "removal {index} left it hanging");
    }
    Ok(())
}

#[test]
fn new_ground_under_a_sleeper_does_not_wake_it() -> Outcome {
    let mut world = floored_world();
    let sleeper = world.stack([0.0, 0.0], 0.5, 1);
    world.run(60);
    world.spawn(BodyDef::fixed(), ShapeDef::segment([-1.0, 0.0], [1.0, 0.0]));
    world.run(1);
    assert_eq!((world.contact_events().begins().count(), awake(&world, &sleeper)), (1, vec![false]));
    Ok(())
}

#[test]
fn a_slowly_turning_body_sleeps_only_if_its_furthest_point_is_slow() -> Outcome {
    // At 0.1 rad/s, the tips move at 1 m/s and at 0.03 m/s.
    for (half_length, stays_awake) in [(10.0, true), (0.3, false)] {
        let mut world = empty_world();
        let frame = world.create_body(BodyDef::fixed())?;
        let beam = world.spawn(BodyDef::dynamic(), ShapeDef::rectangle(half_length, 0.1));
        let motor = RevoluteJointDef::new(frame, beam).motor_enabled(true).motor_speed(0.1).max_motor_torque(1e6);
        world.create_joint(motor)?;
        world.run(300);
        assert_eq!(awake(&world, &[beam]), [stays_awake]);
        assert_near(world.body(beam)?.rotation().angle(), if stays_awake { 0.5 } else { 0.05 }, 0.005);
    }
    Ok(())
}

#[test]
fn a_slowly_turning_kinematic_beam_lifts_a_sleeper_at_its_tip() -> Outcome {
    let mut world = empty_world();
    let beam = world.spawn(BodyDef::kinematic().position([0.0, -0.1]), ShapeDef::rectangle(10.0, 0.1));
    let rider = world.stack([9.0, 0.0], 0.5, 1)[0];
    world.run(60);
    world.body_mut(beam)?.set_angular_velocity(0.1)?;
    world.run(60);
    assert_near(world.body(rider)?.position().y, 0.5 + 9.0 * 0.1, 0.01);
    Ok(())
}

#[test]
fn a_sleeper_is_pushed_out_of_whatever_appears_in_it() -> Outcome {
    // Each puts the door's right side at x = -0.2, which is 0.3 m inside the crate.
    type Arrival = fn(&mut World, BodyId) -> Result<(), Error>;
    let (near, far, door) = (BodyDef::default().position([-0.7, 0.5]), [-5.0, 0.5], ShapeDef::rectangle(0.5, 0.5));
    let arrivals: [(BodyDef, ShapeDef, Arrival); 5] = [
        (near.clone().position(far), door.clone(), |world, door| {
            world.body_mut(door)?.set_transform([-0.7, 0.5], Rot::IDENTITY)
        }),
        (near.clone(), ShapeDef::circle(0.1), |world, door| {
            world.shape_mut(world.shape_of(door))?.set_geometry(Polygon::rectangle(0.5, 0.5))
        }),
        (near.clone().enabled(false), door.clone(), |world, door| world.body_mut(door)?.set_enabled(true)),
        (near.clone(), door.clone().filter(Filter::new(1, 0)), |world, door| {
            world.shape_mut(world.shape_of(door))?.set_filter(Filter::default())
        }),
        (near, door.one_way([0.0, 1.0]), |world, door| world.shape_mut(world.shape_of(door))?.set_one_way([0.0, 0.0])),
    ];
    for kind in [BodyKind::Static, BodyKind::Kinematic] {
        for (index, (body, shape, arrive)) in arrivals.clone().into_iter().enumerate() {
            let mut world = floored_world();
            let (door, sleeper) = (world.spawn(body.kind(kind), shape), world.stack([0.0, 0.0], 0.5, 1));
            world.run(60);
            assert_eq!(awake(&world, &sleeper), [false]);
            arrive(&mut world, door)?;
            world.run(60);
            assert!(world.body(sleeper[0])?.position().x > 0.29, "{kind:?}, arrival {index}");
        }
    }
    Ok(())
}

#[test]
fn a_creeping_wall_shoves_a_sleeper_along() -> Outcome {
    let mut world = floored_world();
    let sleeper = world.stack([0.0, 0.0], 0.5, 1)[0];
    world.spawn(BodyDef::kinematic().position([-1.1, 0.5]).linear_velocity([0.04, 0.0]), ShapeDef::rectangle(0.5, 0.5));
    world.run(900);
    // The wall closes the gap of 0.1 m and goes on for 0.5 m. A sleeper lets it in by 0.02 m.
    assert_near(world.body(sleeper)?.position().x, 0.5, 0.025);
    Ok(())
}
