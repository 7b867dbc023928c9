//! The scenarios about a body's own fields: defaults, types and flags.

use serde_json::json;

use super::*;

#[test]
fn defaults() -> Outcome {
    let mut lab = Lab::new();
    let from_json = serde_json::from_value(json!({"body_type": 2, "shapes": [ball(0.5)]}))?;
    let all_zero = floating(ball(0.5)).active(false).awake(false).sleeping_allowed(false);
    let [built, parsed, zero] = [(0.0, body(Dynamic, ball(0.5))), (5.0, from_json), (10.0, all_zero.clone())]
        .map(|(x, body)| lab.add([x, 20.0], body));
    lab.run_to(90);
    assert!(lab.at(built).y < 12.0);
    assert_near(lab.at(parsed).y, lab.at(built).y, 1e-6);
    assert_near(lab.at(zero).y, 20.0, 1e-9);
    assert_eq!(serde_json::from_str::<PhysicsBody2D>(&serde_json::to_string(&all_zero)?)?, all_zero);

    let bare: ColliderShape = serde_json::from_value(json!({"shape_type": 1, "radius": 1}))?;
    assert_eq!((bare.density, bare.friction, bare.category_bits, bare.mask_bits), (0.0, 0.0, 0, 0));
    Ok(())
}

#[test]
fn components_have_their_names_in_json() -> Outcome {
    let names =
        [Transform2D::NAME, Velocity2D::NAME, <PhysicsBody2D>::NAME, PhysicsSingletonTag::NAME, ActiveContacts::NAME];
    assert_eq!(names, ["transform_2d", "velocity_2d", "physics_body_2d", "physics_singleton_tag", "active_contacts"]);
    let zero = json!({"x": 0.0, "y": 0.0});
    assert_eq!(
        json!((Transform2D::default(), Velocity2D::default())),
        json!([{"position": zero, "rotation": 0.0}, {"linear": zero, "angular": 0.0}])
    );
    let shape = json!({
        "shape_type": 1, "local_offset": zero, "local_rotation": 0.0, "is_sensor": false, "radius": 2.0,
        "friction": 0.6, "restitution": 0.0, "density": 1.0, "category_bits": 1, "mask_bits": u64::MAX,
    });
    let expected = json!({
        "body_type": 4, "linear_damping": 0.0, "angular_damping": 0.0, "gravity_scale": 1.0, "active": true, "awake": true,
        "sleeping_allowed": true, "bullet": false, "fixed_rotation": false, "shapes": [shape],
    });
    assert_eq!(json!(body(Manual, ColliderShape::circle(2.0))), expected);

    let pair = json!({"a": 1, "sa": 2, "b": 3, "sb": 4, "sensor": true, "fa_cat": 5, "fa_mask": 6, "fa_grp": -7, "fb_cat": 8, "fb_mask": 9, "fb_grp": 10});
    let ContactPair { entity_b, shape_b, group_a, mask_b, .. } =
        serde_json::from_value::<ActiveContacts>(json!({"pairs": [pair]}))?.pairs[0];
    assert_eq!((entity_b, shape_b, group_a, mask_b), (Entity(3), 4, -7, 9));

    let padded =
        [json!({"x": 1}), json!({"y": 1}), json!({"x": -1})].into_iter().chain(vec![zero; 5]).collect::<Vec<_>>();
    let triangle: ColliderShape =
        serde_json::from_value(json!({"shape_type": 3, "vertices": padded, "vertex_count": 3}))?;
    assert_eq!(triangle.vertices, [DVec2::X, DVec2::Y, DVec2::NEG_X]);
    Ok(())
}

#[test]
fn kinematic_static_and_manual_bodies_move_only_as_they_should() {
    let (mut lab, _) = Lab::floored();
    let glider = lab.launch([-20.0, 5.0], [0.5, 0.0], body(Kinematic, cube()));
    let (pusher, pushed) =
        (lab.launch([0.0, 0.5], [1.0, 0.0], body(Kinematic, cube())), lab.add([1.5, 0.5], body(Dynamic, cube())));
    let owned = [(20.0, Static), (30.0, Manual)].map(|(x, kind)| lab.launch([x, 5.0], [3.1, 4.1], body(kind, cube())));
    owned.iter().for_each(|&entity| (lab[entity].transform.rotation, lab[entity].velocity.angular) = (7.3, 2.0));
    let before = owned.map(|entity| lab[entity].clone());
    lab.run_to(120);
    assert_near(lab.at(glider).x, -19.0, 0.02);
    assert_near(lab.at(glider).y, 5.0, 1e-6);
    assert!(lab.at(pushed).x > 2.9 && lab.at(pushed).x - lab.at(pusher).x > 0.95);
    assert_eq!(owned.map(|entity| lab[entity].clone()), before);
    assert_eq!([lab.probe([20.0, 5.0]), lab.probe([30.0, 5.0])], owned.map(|entity| vec![(entity, 0)]));
}

#[test]
fn a_manual_body_pushes_a_ball_awake_or_asleep_and_passes_through_a_wall() {
    for (other, is_pushed) in
        [(floating(ball(0.5)), true), (floating(ball(0.5)).awake(false), true), (body(Static, cube()), false)]
    {
        let mut lab = Lab::new();
        let (hand, other) = (lab.add([0.0, 0.0], body(Manual, cube())), lab.add([1.5, 0.0], other));
        // From 0.5 m away to 0.4 m inside.
        for _ in 0..18 {
            lab[hand].transform.position.x += 0.05;
            lab.tick();
        }
        lab.run_to(60);
        assert_eq!((lab.between(hand, other).contains(&ContactBegin), lab.at(other).x > 1.6), (is_pushed, is_pushed));
        assert_near(lab.at(hand).x, 0.9, 1e-9);
    }
}

#[test]
fn gravity_scale_active_and_awake() {
    let mut lab = Lab::new();
    let usual = || body(Dynamic, ball(0.5));
    let bodies =
        [usual(), usual().gravity_scale(2.0), usual().gravity_scale(-1.0), usual().active(false), usual().awake(false)];
    let mut x = 0.0;
    let [plain, heavy, light, inactive, asleep] = bodies.map(|body| {
        x += 5.0;
        lab.add([x, 0.0], body)
    });
    let sleepless = lab.add([-5.0, 0.0], usual().awake(false).sleeping_allowed(false));
    lab.run_to(30);
    assert_near(lab.at(heavy).y / lab.at(plain).y, 2.0, 0.02);
    assert_near(lab.at(light).y / lab.at(plain).y, -1.0, 0.02);
    assert_eq!([lab.at(inactive).y, lab.at(asleep).y, lab.at(sleepless).y], [0.0, 0.0, lab.at(plain).y]);
    let fall = lab.at(plain).y;
    (lab[inactive].body.active, lab[asleep].body.awake) = (true, true);
    lab.run_to(60);
    assert_eq!([lab.at(inactive).y, lab.at(asleep).y], [fall; 2]);
}

#[test]
fn sleep_is_written_back_and_a_change_wakes_unless_the_same_tick_forbids_it() {
    let (mut lab, _) = Lab::floored();
    let boxes = [0.0, 3.0, 6.0, 9.0].map(|x| lab.add([x, 0.5], body(Dynamic, cube()).sleeping_allowed(x < 9.0)));
    let awake = |lab: &Lab| boxes.map(|entity| lab[entity].body.awake);
    lab.run_to(60);
    assert_eq!(awake(&lab), [false, false, false, true]);
    lab[boxes[0]].body.linear_damping = 0.1;
    lab[boxes[1]].transform.position.y = 3.0;
    lab.tick();
    assert_eq!(awake(&lab), [true, true, false, true]);
    (lab[boxes[1]].transform.position.y, lab[boxes[1]].body.gravity_scale, lab[boxes[1]].body.awake) =
        (4.0, 2.0, false);
    lab.run_to(70);
    assert_eq!((lab.at(boxes[1]).y, lab.speed(boxes[1]), lab[boxes[1]].body.awake), (4.0, 0.0, false));
}

#[test]
fn fast_bodies_stop_at_thin_walls_and_have_a_top_speed() {
    for (wall_type, is_bullet) in [(Static, false), (Kinematic, true)] {
        let mut lab = Lab::new();
        let (shot, wall) = (
            lab.launch([0.0, 0.0], [300.0, 0.0], floating(ball(0.25)).bullet(is_bullet)),
            lab.add([10.0, 0.0], body(wall_type, slab(0.02, 3.0))),
        );
        let rocket = lab.launch([0.0, 50.0], [1000.0, 0.0], floating(ball(0.25)));
        lab.run_to(6);
        assert!(lab.at(shot).x < 10.0 && lab.between(shot, wall).contains(&ContactBegin));
        assert_near(lab.speed(rocket), 400.0, 1.0);
    }
}

#[test]
fn damping_and_fixed_rotation() {
    let mut lab = Lab::new();
    let bodies = [(0.0, floating(ball(0.5))), (5.0, floating(ball(0.5)).linear_damping(0.5).angular_damping(1.0))];
    let [free, damped] = bodies.map(|(y, body)| lab.launch([0.0, y], [5.0, 0.0], body));
    let locked = lab.add([0.0, 10.0], floating(cube()).fixed_rotation(true));
    [(free, 10.0), (damped, 10.0), (locked, 5.0)]
        .into_iter()
        .for_each(|(entity, spin)| lab[entity].velocity.angular = spin);
    lab.run_to(120);
    assert_near(lab.speed(free), 5.0, 1e-3);
    assert_near(lab[free].velocity.angular, 10.0, 1e-3);
    // 5·e⁻¹ and 10·e⁻², which are well under the 4.5 and 9 that would show any damping at all.
    assert_near(lab.speed(damped), 1.839, 0.01);
    assert_near(lab[damped].velocity.angular, 1.353, 0.01);
    assert_eq!((lab[locked].velocity.angular, lab[locked].transform.rotation), (0.0, 0.0));
}

#[test]
fn every_body_type_with_every_shape_type_and_every_set_of_flags() {
    let mut combinations = 0;
    for (&body_type, &shape_type) in
        BodyType::ALL.iter().flat_map(|body| ShapeType::ALL.iter().map(move |shape| (body, shape)))
    {
        let mut lab = Lab::new();
        let flagged = |flags: u8| {
            let [active, awake, sleeps, bullet, fixed] = [0, 1, 2, 3, 4].map(|bit| flags >> bit & 1 == 1);
            body(body_type, sample(shape_type))
                .active(active)
                .awake(awake)
                .sleeping_allowed(sleeps)
                .bullet(bullet)
                .fixed_rotation(fixed)
        };
        let entities =
            Vec::from_iter((0..32).map(|flags| lab.launch([20.0 * f64::from(flags), 0.0], [1.0, 0.0], flagged(flags))));
        entities.iter().for_each(|&entity| lab[entity].velocity.angular = 1.0);
        let is_refused = body_type == Dynamic
            && [ShapeType::StaticChain, ShapeType::StaticChainLoop, ShapeType::Edge].contains(&shape_type);
        lab.expects_errors = is_refused;
        lab.run_to(12);
        assert_eq!(lab.errors.len(), if is_refused { 32 } else { 0 });
        for (flags, &entity) in (0..).zip(&entities) {
            let given = flagged(flags);
            let sleeps = body_type == Dynamic && !given.awake && given.sleeping_allowed;
            let moves = [Dynamic, Kinematic].contains(&body_type) && given.active && !sleeps && !is_refused;
            let (moved, turned) =
                (lab.at(entity) - DVec2::new(20.0 * f64::from(flags), 0.0), lab[entity].transform.rotation);
            let observed = [moved.x > 0.1, moved.y < -0.1, turned > 0.1, moved != DVec2::ZERO];
            assert_eq!(
                observed,
                [moves, moves && body_type == Dynamic, moves && !given.fixed_rotation, moves],
                "{given:?}"
            );
            combinations += 1;
        }
    }
    assert_eq!(combinations, 896);
}
