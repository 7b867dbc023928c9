//! A sleeping entity answers to every change that would move it.

use super::*;

/// A crate that has fallen asleep on the floor, at x = 0.
fn sleeping_crate() -> (Lab, Entity) {
    let (mut lab, _) = Lab::floored();
    let sleeper = lab.add([0.0, 0.5], body(Dynamic, cube()));
    lab.run_to(60);
    assert!(!lab[sleeper].body.awake);
    (lab, sleeper)
}

#[test]
fn a_sleeper_is_pushed_out_of_a_body_that_is_spawned_refiltered_or_grown_into_it() {
    // Each ends with its right side at x = -0.2, which is 0.3 m inside the crate.
    let arrivals = [
        (Manual, None),
        (Kinematic, None),
        (Manual, Some(cube().mask_bits(0))),
        (Static, Some(cube().mask_bits(0))),
        (Static, Some(ball(0.1))),
    ];
    for (body_type, before) in arrivals {
        let (mut lab, sleeper) = sleeping_crate();
        let door = lab.add([-0.7, 0.5], body(body_type, before.clone().unwrap_or_else(cube)));
        lab.tick();
        lab[door].body.shapes[0] = cube();
        lab.run_to(150);
        assert!(lab.at(sleeper).x > 0.29, "{body_type:?}, from {before:?}");
    }
}

#[test]
fn a_velocity_that_is_written_to_a_sleeper_survives_a_rebuild() {
    let mut lab = Lab::new();
    let sleeper = lab.add([0.0, 0.0], body(Dynamic, cube()).awake(false));
    lab.tick();
    lab[sleeper].velocity.linear.y = 9.0;
    lab.reset();
    lab.run_to(3);
    assert_near(lab[sleeper].velocity.linear.y, 9.0 - 10.0 / 60.0, 1e-4);
}

#[test]
fn a_mover_that_is_told_to_sleep_does_so_through_a_rebuild() {
    let mut lab = Lab::new();
    let mover = lab.launch([0.0, 0.0], [3.0, 0.0], body(Dynamic, cube()));
    lab.tick();
    lab[mover].body.awake = false;
    assert_eq!(lab.physics.rebuild(&mut lab.world, read(&lab.things), None), []);
    assert!(lab.world.bodies().all(|body| !body.is_awake()));
}

#[test]
fn a_sleeper_slides_when_it_or_its_slope_loses_its_friction() {
    for slick in 0..2 {
        let mut lab = Lab::new();
        let pair = [([0.0, 0.0], Static, slab(20.0, 0.5)), ([0.0, 1.03], Dynamic, cube())]
            .map(|(at, body_type, shape)| lab.add(at, body(body_type, shape.friction(0.6).local_rotation(0.2))));
        lab.run_to(90);
        assert!(!lab[pair[1]].body.awake);
        lab[pair[slick]].body.shapes[0].friction = 0.0;
        lab.run_to(150);
        assert_near(lab.speed(pair[1]), 10.0 * f64::from(maul_core::Rot::from_angle(0.2).sin), 0.01);
    }
}

#[test]
fn a_sleeper_that_is_made_kinematic_is_awake_while_it_moves() {
    let (mut lab, sleeper) = sleeping_crate();
    (lab[sleeper].body.body_type, lab[sleeper].velocity.linear.x) = (Kinematic, 2.0);
    lab.run_to(90);
    assert!(lab[sleeper].body.awake);
    assert_near(lab.at(sleeper).x, 1.0, 1e-3);
}
