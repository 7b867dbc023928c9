//! Entities that cannot have a body. Each is named with its field, and harms no other.

use super::*;

#[test]
fn a_bad_entity_is_reported_on_every_tick_until_it_is_mended() {
    let with = |shape| PhysicsBody2D::new(Static, [cube(), shape]);
    let three = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]];
    let mut unused_nan = cube();
    unused_nan.radius = f64::NAN;
    let nonagon = (0..9).map(|corner| [f64::from(corner), f64::from(corner * corner)]);
    let cases = [
        (with(ColliderShape::chain(three)), "shapes[1].chain_points"),
        (with(ColliderShape::chain_loop(three[..2].to_vec())), "shapes[1].chain_points"),
        (with(ball(0.0)), "shapes[1].radius: must be at least 0.005 m"),
        (with(ball(-1.0)), "shapes[1].radius"),
        (with(ball(1e300)), "shapes[1].radius"),
        (with(slab(0.0, 0.0)), "shapes[1].half_extents: must be above zero"),
        (with(slab(-1.0, -1.0)), "shapes[1].half_extents"),
        (with(ColliderShape::polygon([[0.0; 2]; 0])), "shapes[1].vertices"),
        (with(ColliderShape::polygon(three[..2].to_vec())), "shapes[1].vertices"),
        (with(ColliderShape::polygon(nonagon)), "shapes[1].vertices: are 9"),
        (with(ColliderShape::capsule([1.0, 1.0], [1.0, 1.0], 0.5)), "shapes[1].capsule_center2"),
        (with(ColliderShape::edge([1.0, 1.0], [1.0, 1.0])), "shapes[1].edge_vertices"),
        (with(sample(ShapeType::StaticChain).is_sensor(true)), "shapes[1].is_sensor"),
        (with(cube().density(-1.0)), "shapes[1].density"),
        (with(cube().friction(-1.0)), "shapes[1].friction"),
        (with(cube().restitution(-0.5)), "shapes[1].restitution"),
        (with(cube().local_offset([1e9, 0.0])), "shapes[1].local_offset"),
        (with(unused_nan), "shapes[1].radius: must be finite"),
        (body(Dynamic, sample(ShapeType::StaticChain)), "shapes[0].shape_type: static_chain has no mass"),
        (body(Dynamic, sample(ShapeType::Edge)), "shapes[0].shape_type"),
        (PhysicsBody2D::new(Dynamic, []), "shapes: must not be empty"),
        (with(cube()).linear_damping(-1.0), "linear_damping"),
        (with(cube()).gravity_scale(1e30), "gravity_scale"),
    ];
    // As a new entity, and as a change to a sound one.
    for ((bad, message), was_sound) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        let (mut lab, floor) = Lab::floored();
        let earlier = was_sound.then(|| lab.add([10.0, 5.0], with(cube())));
        lab.run_to(5);
        let (entity, bystander) =
            (earlier.unwrap_or_else(|| lab.add([10.0, 5.0], bad.clone())), lab.add([0.0, 0.6], body(Dynamic, cube())));
        (lab[entity].body, lab.expects_errors) = (bad.clone(), true);
        while lab.ticks < 20 {
            lab.tick();
            let expected = format!("{entity}: physics_body_2d.{message}");
            assert!(
                matches!(&lab.errors[..], [error] if error.to_string().starts_with(&expected)),
                "{expected}: {:?}",
                lab.errors
            );
            assert_eq!((lab.world.bodies().count(), lab.world.shapes().count()), (2, 2));
        }
        assert_eq!(lab.between(floor, bystander), [ContactBegin]);
        (lab[entity].body, lab.expects_errors) = (body(Static, ColliderShape::chain_loop(three)), false);
        lab.tick();
        assert_eq!(lab.probe([11.0, 5.0]), [(entity, 0)]);
    }
}

#[test]
fn bad_poses_and_velocities_and_full_pools_name_their_field() {
    let mut lab = Lab::with(Config::default().body_capacity(5).shape_capacity(8));
    let [lost, fast, spun] = [0.0, 5.0, 10.0].map(|x| lab.add([x, 0.0], floating(cube())));
    lab.tick();
    (lab[lost].transform.rotation, lab[fast].velocity.linear.y, lab[spun].velocity.angular) = (f64::NAN, 1e200, -1e9);
    // Nine links do not fit, and none of them may stay.
    lab.add([0.0, 9.0], body(Static, ColliderShape::chain((0..12).map(|x| [f64::from(x), 0.0]))));
    (0..6).for_each(|x| _ = lab.add([f64::from(x), 20.0], body(Static, cube())));
    lab.expects_errors = true;
    lab.run_to(3);
    let fields = Vec::from_iter(lab.errors.iter().map(|error| error.problem.field.as_str()));
    assert_eq!(
        fields,
        ["transform_2d.rotation", "velocity_2d.linear", "velocity_2d.angular", "physics_body_2d", "physics_body_2d"]
    );
    assert!(lab.errors[4].to_string().ends_with("raise `WorldDef::body_capacity`") && lab.world.shapes().count() == 5);
}

#[test]
fn a_key_that_is_given_twice_gets_no_body_in_any_order() {
    let mut lab = Lab::new();
    let [twice, _] = [0.0, 5.0].map(|x| lab.add([x, 0.0], floating(cube())));
    for was_known in [false, true] {
        if was_known {
            assert_eq!(lab.physics.reconcile(&mut lab.world, read(&lab.things)), []);
        }
        let errors = lab.physics.reconcile(&mut lab.world, read(&lab.things).chain(read(&lab.things).take(1)));
        assert_eq!(
            Vec::from_iter(errors.iter().map(ToString::to_string)),
            [format!("{twice}: id: is given more than once")]
        );
        assert_eq!((lab.physics.body(twice), lab.world.bodies().count()), (None, 1));
    }
}

#[test]
fn an_entity_that_is_destroyed_during_a_contact_gets_its_end() {
    let (mut lab, floor) = Lab::floored();
    let doomed = lab.add([0.0, 0.5], body(Dynamic, cube()));
    lab.run_to(90);
    lab.things.remove(&doomed);
    lab.tick();
    assert_eq!(lab.between(floor, doomed), [ContactBegin, ContactEnd]);
}
