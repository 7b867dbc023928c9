//! The scenarios about colliders: kinds, materials, filters, compounds and extremes.

use super::*;

#[test]
fn every_kind_of_collider_rests_or_holds_where_its_geometry_says() {
    let (mut lab, _) = Lab::floored();
    let mut expected = Vec::new();
    let dropped =
        [(ShapeType::Circle, 0.5), (ShapeType::Box, 0.5), (ShapeType::ConvexPolygon, 0.5), (ShapeType::Capsule, 0.3)];
    for (lane, (kind, height)) in (0..).map(f64::from).zip(dropped) {
        expected.push((
            lab.add([-90.0 + 5.0 * lane, 6.0 + lane], body(Dynamic, sample(kind))),
            -90.0 + 5.0 * lane,
            height,
        ));
    }
    let catchers = [
        (sample(ShapeType::StaticChain), 3.0, 3.3),
        (sample(ShapeType::Edge), 3.0, 3.3),
        (sample(ShapeType::StaticChainLoop), 4.0, 1.3),
        (plain(ColliderShape::capsule([-2.0, 0.0], [2.0, 0.0], 0.5)), 3.0, 3.8),
    ];
    for (x, (shape, y, height)) in [0.0, 20.0, 40.0, 60.0].into_iter().zip(catchers) {
        lab.add([x, y], body(Static, shape));
        expected.push((lab.add([x, 6.0], body(Dynamic, ball(0.3))), x, height));
    }
    lab.run_to(170);
    for (entity, x, height) in expected {
        assert_near(lab.at(entity).y, height, 0.15);
        assert_near(lab.at(entity).x, x, 0.35);
        assert!(lab.speed(entity) < 0.2 && lab.probe([x, height]) == [(entity, 0)], "{entity}");
    }
    assert!([[2.0, 3.0], [22.0, 3.0], [42.0, 1.0], [62.0, 3.0]].iter().all(|&point| lab.probe(point).len() == 1));
}

#[test]
fn restitution_and_friction_mix_as_they_should() {
    let (mut lab, _) = Lab::floored();
    let [bouncy, dead] = [(-90.0, 0.8), (-80.0, 0.0)]
        .map(|(x, restitution)| lab.add([x, 6.0], body(Dynamic, ball(0.5).restitution(restitution))));
    let [slick, rough] = [(0.0, 0.0), (50.0, 0.9)]
        .map(|(x, friction)| lab.launch([x, 0.5], [5.0, 0.0], body(Dynamic, cube().friction(friction))));
    // They land on tick 63.
    lab.run_to(70);
    let mut rebounds = [0.0; 2];
    while lab.ticks < 180 {
        lab.tick();
        rebounds = [(0, bouncy), (1, dead)]
            .map(|(place, ball)| if lab.at(ball).y > rebounds[place] { lab.at(ball).y } else { rebounds[place] });
    }
    // The greater restitution counts: 0.5 + 0.8² · 5.5.
    assert_near(rebounds[0], 4.02, 0.2);
    assert!(rebounds[1] < 0.75);
    assert_near(lab.speed(slick), 5.0, 0.05);
    // v² / 2μg, with μ = √(0.9 · 0.6).
    assert_near(lab.at(rough).x - 50.0, 1.70, 0.1);
    assert!(lab.speed(rough) < 0.01);
}

#[test]
fn density_decides_a_head_on_collision() {
    for (density, shared_speed) in [(10.0, 27.0 / 11.0), (1.0, 0.0)] {
        let mut lab = Lab::new();
        let pair = [
            lab.launch([-2.0, 0.0], [3.0, 0.0], floating(cube().density(density))),
            lab.launch([2.0, 0.0], [-3.0, 0.0], floating(cube())),
        ];
        lab.run_to(90);
        pair.iter().for_each(|&entity| assert_near(lab[entity].velocity.linear.x, shared_speed, 0.2));
    }
}

#[test]
fn filtering() -> Outcome {
    let filtered = |(category, mask, group): (u64, u64, i32)| {
        floating(cube().category_bits(category).mask_bits(mask).group_index(group))
    };
    let rows = [
        ((1, 2, 0), (2, 1, 0), true),
        ((1, 0, 7), (2, 0, 7), true),
        ((1 << 40, 1 << 40, 0), (1 << 40, 1 << 40, 0), true),
        ((1, 1, 3), (1, 1, -4), true),
        ((1, 1, 0), (2, 2, 0), false),
        ((1, 2, 0), (2, 4, 0), false),
        ((1, 1, -5), (1, 1, -5), false),
        ((1 << 40, 1 << 40, 0), (1 << 41, 1 << 41, 0), false),
    ];
    let mut lab = Lab::new();
    let pairs = (0..).map(|row| 5.0 * f64::from(row)).zip(rows).map(|(y, (left, right, collide))| {
        (lab.launch([-5.0, y], [2.0, 0.0], filtered(left)), lab.launch([5.0, y], [-2.0, 0.0], filtered(right)), collide)
    });
    let pairs: Vec<_> = pairs.collect();
    lab.run_to(240);
    for &(left, right, collide) in &pairs {
        assert_eq!(
            (!lab.between(left, right).is_empty(), lab.at(left).x < lab.at(right).x),
            (collide, collide),
            "{left}"
        );
        assert_near(lab.speed(left), if collide { 0.0 } else { 2.0 }, if collide { 0.2 } else { 1e-3 });
    }
    let ray = |category| {
        lab.physics.cast_ray(&lab.world, LANE - 5.0 * DVec2::X, LANE, Some(QueryFilter::default().category(category)))
    };
    assert_eq!((ray(0)?, ray(2)?.map(|hit| hit.collider.entity)), (None, Some(pairs[0].0)));
    Ok(())
}

#[test]
fn each_collider_of_a_compound_keeps_its_place_and_its_slot() {
    let mut lab = Lab::new();
    let row = lab.add([0.0, 0.0], PhysicsBody2D::new(Static, [-3.0, 0.0, 3.0].map(|x| cube().local_offset([x, 0.0]))));
    lab.add([20.0, 0.0], body(Static, slab(2.0, 0.2).local_rotation(FRAC_PI_4)));
    let dropped = lab.add([3.0, 1.5], body(Dynamic, ball(0.3)));
    lab.tick();
    let slots = [-3.0, -1.5, 0.0, 1.5, 3.0].map(|x| lab.ray([x, -5.0], [x, 0.0]).map(|hit| hit.collider.shape));
    assert_eq!(slots, [Some(0), None, Some(1), None, Some(2)]);
    assert_eq!(
        [[21.0, 1.0], [19.0, -1.0], [21.0, -1.0], [21.5, 0.0]].map(|point| lab.probe(point).len()),
        [1, 1, 0, 0]
    );
    lab.run_to(60);
    assert_eq!(lab.events_between(row, dropped).map(|event| event.a.shape).collect::<Vec<_>>(), [2]);
}

#[test]
fn the_colliders_of_a_compound_make_one_rigid_body() -> Outcome {
    let (mut lab, _) = Lab::floored();
    let pair = |densities: [f64; 2]| {
        PhysicsBody2D::new(
            Dynamic,
            [(-1.0, densities[0]), (1.0, densities[1])]
                .map(|(x, density)| cube().local_offset([x, 0.0]).density(density)),
        )
    };
    let (level, lopsided) =
        (lab.add([0.0, 3.0], pair([1.0, 1.0])), lab.add([20.0, 10.0], pair([1.0, 20.0]).gravity_scale(0.0)));
    lab[lopsided].velocity.angular = 4.0;
    lab.run_to(90);
    let spinning = lab.world.body(lab.physics.body(lopsided).ok_or("no body")?)?;
    assert_near(spinning.local_center().x.into(), 19.0 / 21.0, 0.01);
    assert_near(spinning.world_center().distance(LANE + DVec2::new(20.0 + 19.0 / 21.0, 10.0)), 0.0, 0.01);
    assert_near(lab[lopsided].velocity.angular, 4.0, 1e-3);
    assert_near(lab[lopsided].transform.rotation, 6.0 - 2.0 * PI, 0.05);
    lab.run_to(180);
    assert_near(lab[level].transform.rotation, 0.0, 0.02);
    assert_near(lab.at(level).y, 0.5, 0.1);
    Ok(())
}

#[test]
fn stability() {
    let (mut lab, _) = Lab::floored();
    let stack = Vec::from_iter(
        (0..10).map(|level| lab.add([0.0, 0.5 + 1.02 * f64::from(level)], body(Dynamic, cube().friction(0.6)))),
    );
    let overlapped = [20.0, 20.1].map(|x| lab.add([x, 20.0], floating(cube()).linear_damping(2.0)));
    lab.add([-6900.0, -1.0], body(Static, slab(10.0, 1.0)));
    lab.add([400.0, -5.0], body(Static, slab(100.0, 5.0)));
    let resting = [
        (lab.add([-10.0, 2.0], body(Dynamic, ball(0.01))), [-10.0, 0.01], 0.03),
        (lab.add([50.0, 5.5], body(Dynamic, slab(5.0, 5.0))), [50.0, 5.0], 0.05),
        (lab.add([400.0, 50.5], body(Dynamic, slab(50.0, 50.0))), [400.0, 50.0], 0.05),
        (lab.add([-6900.0, 3.0], body(Dynamic, ball(0.5))), [-6900.0, 0.5], 0.2),
        (lab.add([-20.0, 0.5], body(Dynamic, cube()).sleeping_allowed(false)), [-20.0, 0.5], 0.05),
    ];
    while lab.ticks < 200 {
        lab.tick();
        assert!(overlapped.iter().all(|&entity| lab.speed(entity) < 5.0));
    }
    assert!((0.9..1.6).contains(&lab.at(overlapped[0]).distance(lab.at(overlapped[1]))));
    lab.run_to(400);
    for (level, &entity) in (0..).map(f64::from).zip(&stack) {
        assert_near(lab.at(entity).y, 0.5 + level, 0.2);
        assert!(lab.at(entity).x.abs() < 0.3 && lab.speed(entity) < 0.05);
    }
    for (entity, place, tolerance) in resting {
        assert_near(lab.at(entity).distance(place.into()), 0.0, tolerance);
        assert!(lab.speed(entity) < 0.02 && lab[entity].velocity.angular.abs() < 0.02);
    }
}
