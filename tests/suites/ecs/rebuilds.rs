//! The scenarios about starting again from the components.

use super::*;

#[test]
fn reset() {
    let (mut lab, _) = Lab::floored();
    let resting = [0.5, 1.5].map(|y| lab.add([0.0, y], body(Dynamic, cube())));
    let mover = lab.launch([0.0, 20.0], [1.0, 0.0], floating(cube().local_offset([1.0, 0.0])));
    // Its centre is off its origin, and each rebuild must not add its spin to its speed.
    let spinner = lab.add([-30.0, 20.0], floating(cube().local_offset([1.0, 0.0])));
    lab[spinner].velocity.angular = 2.0;
    lab.add([0.0, 1.5], body(Static, ball(0.2).is_sensor(true)));
    lab.run_to(450);
    let (before, events, fraction) =
        (lab.things.clone(), lab.events.len(), lab.ray([0.3, 9.0], [0.3, -1.0]).unwrap().fraction);
    assert_eq!((events, lab.physics.active_contacts().pairs.len()), (3, 3));

    lab.reset();
    assert_eq!((lab.ray([0.3, 9.0], [0.3, -1.0]), lab.world.bodies().count()), (None, 0));
    lab.tick();
    assert_eq!(lab.things, before);
    assert_near(lab.ray([0.3, 9.0], [0.3, -1.0]).unwrap().fraction, fraction, 1e-4);
    lab.run_to(520);
    assert_eq!((lab.events.len(), lab.speed(spinner)), (events, 0.0));
    resting.iter().for_each(|entity| {
        assert_near(lab[*entity].transform.position.distance(before[entity].transform.position), 0.0, 0.02)
    });
    assert_near(lab[mover].transform.position.x - before[&mover].transform.position.x, 69.0 / 60.0, 1e-3);
}

#[test]
fn what_changes_during_a_reset_gets_its_event() {
    let (mut lab, floor) = Lab::floored();
    let leaving = lab.add([0.0, 0.5], body(Dynamic, cube()));
    lab.run_to(10);
    lab.reset();
    lab.things.remove(&leaving);
    let arriving = lab.add([5.0, 0.5], body(Dynamic, cube()));
    lab.run_to(20);
    let events = lab.events.iter().map(|(tick, event)| (*tick, event.kind, event.a.entity, event.b.entity));
    assert_eq!(
        Vec::from_iter(events),
        [(0, ContactBegin, floor, leaving), (11, ContactEnd, floor, leaving), (11, ContactBegin, floor, arriving)]
    );
}

/// Every body differs from the defaults in something, and every kind of collider is there.
fn odd_scene() -> Lab {
    let (mut lab, _) = Lab::floored();
    for (place, &kind) in (0..).map(f64::from).zip(ShapeType::ALL) {
        let shape = sample(kind)
            .friction(0.45)
            .restitution(0.1)
            .density(2.5)
            .category_bits(1 << 50)
            .group_index(6)
            .local_offset([0.1, 0.0]);
        let has_mass = ![ShapeType::StaticChain, ShapeType::StaticChainLoop, ShapeType::Edge].contains(&kind);
        let body = body(if has_mass { Dynamic } else { Static }, shape)
            .gravity_scale(1.5)
            .linear_damping(0.2)
            .angular_damping(0.9);
        lab.add(
            [15.0 * place - 90.0, 4.0],
            body.bullet(place == 0.0).fixed_rotation(place == 1.0).sleeping_allowed(place != 2.0),
        );
    }
    lab.add([30.0, 9.0], body(Dynamic, cube()).awake(false));
    lab.launch([35.0, 9.0], [1.0, 2.0], body(Dynamic, cube()).active(false));
    lab.launch([40.0, 9.0], [0.25, 0.0], body(Kinematic, cube()).sleeping_allowed(false));
    lab.launch([50.0, 9.0], [3.0, 0.0], body(Manual, cube()).bullet(true));
    lab.add([50.0, 9.0], body(Static, ball(1.0).is_sensor(true).local_rotation(0.3)));
    lab
}

#[test]
fn stored_components_give_nearly_the_same_run_and_no_repeated_event() -> Outcome {
    let mut lab = odd_scene();
    lab.run_to(240);
    let original = (lab.things.clone(), lab.physics.active_contacts());
    let from_json = serde_json::from_str(&serde_json::to_string(&original)?)?;
    assert_eq!((&through_bincode(&original), &from_json), (&original, &original));
    let events = lab.events.len();
    lab.run_to(360);
    assert_eq!(lab.events.len(), events);

    // A baseline that does not say which side is the sensor serves as well, and so does none at all.
    let mut vague = original.1.clone();
    vague.pairs.iter_mut().for_each(|pair| pair.sensor_is_b = false);
    for (baseline, begins) in [
        (Some(&original.1), 0),
        (Some(&vague), 0),
        (None, 0),
        (Some(&ActiveContacts::default()), original.1.pairs.len()),
    ] {
        let Lab { mut physics, mut world, .. } = Lab::new();
        let (mut things, mut events) = (original.0.clone(), Vec::new());
        assert_eq!(physics.rebuild(&mut world, read(&things), baseline), []);
        (0..120)
            .try_for_each(|_| physics.tick(&mut world, write(&mut things)).map(|tick| events.extend(tick.events)))?;
        assert_eq!((events.len(), physics.active_contacts()), (begins, original.1.clone()));
        for (ours, theirs) in things.values().zip(lab.things.values()) {
            assert!(
                ours.transform.position.distance(theirs.transform.position) < 0.25 && ours.body == theirs.body,
                "{ours:?}\n{theirs:?}"
            );
            assert!(ours.body.awake || ours.velocity.linear.length() < 0.5);
        }
    }
    Ok(())
}
