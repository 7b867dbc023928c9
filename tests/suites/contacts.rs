//! Who touches whom, and what is reported about it.

use maul_core::{BodyDef, BodyKind, Error, Filter, RevoluteJointDef, Rot, ShapeDef, Vec2, World, WorldDef};

use crate::support::*;

fn touching(first: (BodyDef, ShapeDef), second: (BodyDef, ShapeDef)) -> (usize, usize) {
    let mut world = weightless_world();
    world.spawn(first.0, first.1);
    world.spawn(second.0.position([0.3, 0.0]), second.1);
    world.run(1);
    (world.contact_events().begins().count(), world.sensor_events().begins().count())
}

#[test]
fn groups_overrule_categories_and_masks() {
    let pairs = |a: Filter, b: Filter| {
        let ball = |filter| (BodyDef::dynamic(), ShapeDef::circle(0.5).filter(filter));
        touching(ball(a), ball(b)).0 == 1
    };
    let grouped = |group, mask| Filter { group, ..Filter::new(1, mask) };
    assert!(pairs(Filter::new(1, 2), Filter::new(2, 1)));
    assert!(!pairs(Filter::new(1, 2), Filter::new(2, 4)));
    assert!(pairs(grouped(3, 0), grouped(3, 0)));
    assert!(!pairs(grouped(-3, 1), grouped(-3, 1)));
    assert!(pairs(grouped(-3, 1), grouped(-4, 1)));
}

#[test]
fn solids_need_a_dynamic_body_and_sensors_see_every_kind() {
    let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
    for (a, b) in kinds.into_iter().flat_map(|a| kinds.map(|b| (a, b))) {
        let ball = |kind, sensor| (BodyDef::default().kind(kind), ShapeDef::circle(0.5).sensor(sensor));
        let solid = usize::from(a == BodyKind::Dynamic || b == BodyKind::Dynamic);
        assert_eq!(touching(ball(a, false), ball(b, false)), (solid, 0), "{a:?} and {b:?}");
        assert_eq!(touching(ball(a, true), ball(b, false)), (0, 1), "{a:?} sensor and {b:?}");
        assert_eq!(touching(ball(a, true), ball(b, true)), (0, 0), "{a:?} and {b:?} sensors");
    }
}

#[test]
fn two_segments_never_collide() {
    let line = |end: [f32; 2]| (BodyDef::dynamic(), ShapeDef::segment(-Vec2::from(end), end));
    assert_eq!(touching(line([1.0, 0.3]), line([0.1, 1.0])), (0, 0));
}

#[test]
fn a_begin_event_describes_the_impact() -> Outcome {
    let mut world = weightless_world();
    let ball =
        world.spawn(BodyDef::dynamic().position([2.0, 0.51]).linear_velocity([1.0, -3.0]), ShapeDef::circle(0.5));
    let floor = world.spawn(BodyDef::fixed(), ShapeDef::segment([-5.0, 0.0], [5.0, 0.0]));
    world.run(1);
    let begin = world.contact_events().begins().next().ok_or("no event")?;
    assert_eq!((begin.shape_a, begin.shape_b, begin.step), (world.shape_of(ball), world.shape_of(floor), 0));
    assert_eq!((begin.normal, begin.approach_speed, begin.points().len()), (-Vec2::Y, 3.0, 1));
    assert_near(begin.points()[0].distance([2.0, 0.005].into()), 0.0, 1e-6);
    Ok(())
}

#[test]
fn a_joint_keeps_its_bodies_apart_only_while_it_says_so() -> Outcome {
    let mut world = weightless_world();
    let [a, b] = [0, 1].map(|_| world.spawn(BodyDef::dynamic(), ShapeDef::circle(0.5)));
    let hinge = world.create_joint(RevoluteJointDef::new(a, b))?;
    let changes = |world: &mut World| {
        world.run(1);
        (world.contact_events().begins().count(), world.contact_events().ends().count())
    };
    assert_eq!(changes(&mut world), (0, 0));
    world.joint_mut(hinge)?.set_collide_connected(true)?;
    assert_eq!(changes(&mut world), (1, 0));
    world.joint_mut(hinge)?.set_collide_connected(false)?;
    assert_eq!(changes(&mut world), (0, 1));
    world.destroy_joint(hinge)?;
    assert_eq!(changes(&mut world), (1, 0));
    Ok(())
}

#[test]
fn contacts_without_room_are_counted_and_made_once_there_is_some() -> Outcome {
    let mut world = World::new(WorldDef::default().contact_capacity(2).gravity([0.0, 0.0]))?;
    world.spawn(BodyDef::fixed(), ShapeDef::segment([-9.0, 0.0], [9.0, 0.0]));
    let balls = [0.0, 2.0, 4.0, 6.0].map(|x| world.spawn(BodyDef::dynamic().position([x, 0.5]), ShapeDef::circle(0.5)));
    let supported = |world: &World| balls.map(|ball| world.body(ball).unwrap().contacts().count());
    assert_eq!(world.step(DT, SUBSTEPS)?.contacts_dropped, 2);
    assert_eq!(supported(&world), [1, 1, 0, 0]);
    world.body_mut(balls[0])?.set_enabled(false)?;
    assert_eq!(world.step(DT, SUBSTEPS)?.contacts_dropped, 1);
    assert_eq!(supported(&world), [0, 1, 1, 0]);
    Ok(())
}

#[test]
fn a_body_with_more_contacts_than_there_are_colours_carries_them_all() -> Outcome {
    let mut world = floored_world();
    let tray = world.spawn(BodyDef::dynamic().position([0.0, 0.5]), ShapeDef::rectangle(40.0, 0.5));
    let cups: Vec<_> = (-35..35).flat_map(|x| world.stack([x.into(), 1.0], 0.25, 1)).collect();
    world.run(120);
    assert_eq!(world.body(tray)?.contacts().count(), 71);
    cups.iter().for_each(|&cup| assert_near(world.body(cup).unwrap().position().y, 1.25, 0.005));
    Ok(world.validate()?)
}

#[test]
fn refusals_name_their_cause_and_change_nothing() -> Outcome {
    let mut world = World::new(WorldDef::default().body_capacity(2))?;
    let (wall, gone) = (world.create_body(BodyDef::fixed())?, world.create_body(BodyDef::dynamic())?);
    world.destroy_body(gone)?;
    let ball = world.spawn(BodyDef::dynamic(), ShapeDef::circle(0.5));
    let before = world.snapshot();
    let refusals: [(Result<(), Error>, &str); 9] = [
        (world.create_body(BodyDef::fixed()).map(drop), "a pool of 2 is full: raise `WorldDef::body_capacity`"),
        (world.destroy_body(gone), "body 2 (generation 1) does not exist"),
        (world.step(f32::NAN, 4).map(drop), "`dt` is NaN, but must be a number"),
        (world.step(DT, 65).map(drop), "`substeps` is 65.0, past its limit of 64.0"),
        (
            world.create_shape(ball, ShapeDef::circle(0.5).friction(-1.0)).map(drop),
            "`friction` is -1, but must be 0 or more",
        ),
        (world.create_shape(ball, ShapeDef::circle(0.001)).map(drop), "`circle radius` must be at least 0.005 m"),
        (world.body_mut(wall)?.apply_impulse([1.0, 0.0]), "`body` must be dynamic"),
        (
            world.body_mut(ball)?.set_transform([0.0, 0.0], Rot { cos: 2.0, sin: 0.0 }),
            "`rotation` must be of unit length",
        ),
        (world.create_joint(RevoluteJointDef::new(ball, ball)).map(drop), "`body_b` must differ from `body_a`"),
    ];
    for (refusal, message) in refusals {
        assert_eq!(refusal.unwrap_err().to_string(), message);
    }
    assert_eq!(world.snapshot(), before);
    Ok(())
}
