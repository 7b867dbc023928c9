//! The scenarios about contacts and triggers.

use maul_core::Filter;

use super::*;

#[test]
fn a_ball_falls_through_a_sensor() {
    let mut lab = Lab::new();
    let (dropped, sensor) =
        (lab.add([0.0, 10.0], body(Dynamic, ball(0.5))), lab.add([0.0, 0.0], body(Static, ball(2.0).is_sensor(true))));
    lab.add([0.0, -15.0], body(Static, slab(5.0, 1.0)));
    lab.run_to(240);
    assert_eq!(lab.between(dropped, sensor), [TriggerBegin, TriggerEnd]);
    assert!(
        lab.events_between(dropped, sensor)
            .all(|event| (event.a.entity, event.normal, event.point) == (sensor, None, None))
    );
    assert_near(lab.at(dropped).y, -13.5, 0.2);
}

#[test]
fn sensors_see_every_kind_of_visitor_but_sensors_and_inactive_bodies() {
    let (mut lab, sensing) = (Lab::new(), || ball(1.0).is_sensor(true));
    let compound = lab.add([0.0, 0.0], PhysicsBody2D::new(Static, [cube().local_offset([-5.0, 0.0]), sensing()]));
    let sensors = [10.0, 20.0, 30.0, 40.0]
        .map(|x| lab.add([x, 0.0], body(if x == 20.0 { Dynamic } else { Static }, sensing()).awake(false)));
    lab.run_to(30);
    let hand = lab.add([0.0, 5.0], body(Manual, cube()));
    let visitors = [
        (10.0, body(Static, cube())),
        (20.0, body(Manual, cube())),
        (30.0, floating(cube()).active(false)),
        (40.0, floating(sensing())),
    ];
    let visitors = visitors.map(|(x, body)| lab.add([x, 0.0], body));
    lab.tick();
    lab[hand].transform.position.y = 0.0;
    lab.run_to(120);
    assert_eq!(
        Vec::from_iter(lab.events_between(compound, hand).map(|event| (event.kind, event.a.shape))),
        [(TriggerBegin, 1)]
    );
    assert_eq!([0, 1, 2, 3].map(|place| lab.between(sensors[place], visitors[place]).len()), [1, 1, 0, 0]);
    lab.things.remove(&sensors[0]);
    lab.tick();
    assert_eq!(lab.between(sensors[0], visitors[0]), [TriggerBegin, TriggerEnd]);
}

#[test]
fn a_landing_carries_its_normal_point_and_filters() {
    // With either as the lower entity, and with the shapes made in the other order.
    for floor_key in [Entity(0), Entity(9)] {
        let mut lab = Lab::new();
        let dropped = lab.add([0.0, 2.0], body(Dynamic, ball(0.5).category_bits(0x200).group_index(-2)));
        lab.tick();
        let floor = lab.add([0.0, -1.0], body(Static, slab(50.0, 1.0).category_bits(0x100).group_index(3)));
        let floor = lab.things.remove(&floor).unwrap();
        lab.things.insert(floor_key, floor);
        lab.run_to(60);
        let [(_, event)] = lab.events[..] else { panic!("{:?}", lab.events) };
        let ([floor_side, ball_side], upward) =
            if floor_key < dropped { ([event.a, event.b], 1.0) } else { ([event.b, event.a], -1.0) };
        assert_eq!(
            (floor_side.entity, floor_side.filter),
            (floor_key, Filter { category: 0x100, mask: u64::MAX, group: 3 })
        );
        assert_eq!(
            (ball_side.entity, ball_side.filter),
            (dropped, Filter { category: 0x200, mask: u64::MAX, group: -2 })
        );
        assert!(
            event.normal.unwrap().distance(upward * DVec2::Y) < 0.01 && event.point.unwrap().distance(LANE) < 0.1,
            "{event:?}"
        );
    }
}

#[test]
fn each_touch_has_one_begin_and_one_end() {
    let (mut lab, floor) = Lab::floored();
    let [resting, launched] = [0.0, 5.0].map(|x| lab.add([x, 0.5], body(Dynamic, cube())));
    let bouncing = lab.add([10.0, 7.5], body(Dynamic, ball(0.5).restitution(0.75)));
    lab.run_to(100);
    // The end must have the filter as it is by then.
    lab[launched].body.shapes[0].group_index = 12;
    lab.tick();
    lab[launched].velocity.linear.y = 9.0;
    lab.run_to(130);
    assert_eq!(
        Vec::from_iter(lab.events_between(floor, launched).map(|event| (event.kind, event.b.filter.group))),
        [(ContactBegin, 0), (ContactEnd, 12)]
    );
    lab.run_to(300);
    assert_eq!(lab.between(floor, resting), [ContactBegin]);
    assert!(lab.between(floor, bouncing).starts_with(&[ContactBegin, ContactEnd, ContactBegin]));
}

#[test]
fn neither_the_links_of_a_chain_nor_new_geometry_cause_events() {
    let mut lab = Lab::new();
    let ground = lab.add(
        [0.0, 0.0],
        body(Static, plain(ColliderShape::chain((-20..=20).map(|x| [-0.5 * f64::from(x), 0.0]))).friction(0.0)),
    );
    let slider = lab.launch([-8.0, 0.5], [4.0, 0.0], body(Dynamic, cube()));
    lab.run_to(60);
    lab[slider].body.shapes[0].half_extents.x = 0.7;
    lab[ground].body.shapes[0].chain_points[0].y = 1.0;
    lab.run_to(120);
    assert!(lab.at(slider).x > -0.1 && lab.between(ground, slider) == [ContactBegin], "{:?}", lab.events);

    lab[slider].body.shapes[0].is_sensor = true;
    lab.tick();
    assert_eq!(lab.between(ground, slider), [ContactBegin, ContactEnd, TriggerBegin]);
}

#[test]
fn random_scenes_keep_their_events_paired_through_any_edit() {
    for seed in 0..6 {
        let ((mut lab, _), mut random) = (Lab::floored(), Random::new(seed));
        let mut open = std::collections::BTreeSet::new();
        lab.expects_errors = true;
        for _ in 0..200 {
            let shape = sample(ShapeType::ALL[random.below(7) as usize]).is_sensor(random.chance(0.2));
            let (body_type, place) = (
                [Dynamic, Dynamic, Static, Kinematic, Manual][random.below(5) as usize],
                [(); 2].map(|()| f64::from(random.between(0.0, 4.0))),
            );
            let entity = *lab.things.keys().nth(random.below(lab.things.len() as u32) as usize).unwrap();
            match random.below(20) {
                0..4 => _ = lab.add(place, body(body_type, shape)),
                _ if entity == Entity(1) => {}
                4 => _ = lab.things.remove(&entity),
                5 => lab[entity].body.shapes.insert(0, shape),
                6 => lab[entity].body.shapes = vec![shape],
                7 => lab[entity].body.body_type = body_type,
                8 => lab[entity].body.active ^= true,
                9 => lab[entity].body.awake ^= true,
                10 => lab[entity].body.shapes[0].mask_bits ^= u64::MAX,
                11 => lab[entity].transform.position = LANE + DVec2::from(place),
                12 if random.chance(0.3) => lab.reset(),
                _ => {}
            }
            lab.tick();
            for (_, event) in lab.events.drain(..) {
                let mut sides = [event.a, event.b].map(|side| (side.entity, side.shape));
                sides.sort();
                let pair = (sides, matches!(event.kind, TriggerBegin | TriggerEnd));
                assert!(
                    if matches!(event.kind, ContactBegin | TriggerBegin) {
                        open.insert(pair)
                    } else {
                        open.remove(&pair)
                    },
                    "seed {seed}: {event:?}"
                );
            }
            let active = lab.physics.active_contacts().pairs.into_iter();
            let active =
                active.map(|pair| ([(pair.entity_a, pair.shape_a), (pair.entity_b, pair.shape_b)], pair.is_sensor));
            assert!(active.eq(open.iter().copied()), "seed {seed}");
        }
        lab.run_to(202);
        let touching = lab
            .world
            .contacts()
            .map(|contact| [contact.shape_a, contact.shape_b].map(|shape| lab.physics.collider(shape).unwrap()));
        let touching: std::collections::BTreeSet<_> = touching.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        assert_eq!(touching.len(), lab.physics.active_contacts().pairs.iter().filter(|pair| !pair.is_sensor).count());
    }
}
