//! The physics against the textbook.

use std::f64::consts::PI;

use maul_core::{BodyDef, BodyId, MotionLocks, Position, RevoluteJointDef, Rot, ShapeDef, Vec2, World, WorldDef};

use crate::support::*;

#[test]
fn free_fall_follows_semi_implicit_euler() -> Outcome {
    let mut world = empty_world();
    let ball = world.spawn(BodyDef::dynamic(), ShapeDef::circle(0.5));
    world.run(60);
    // Velocity is updated first, so n substeps fall g·h²·n(n+1)/2. Rounding stays under 0.1 mm,
    // where updating position first would be off by 42 mm.
    assert_near(world.body(ball)?.position().y, -G * H * H * 240.0 * 241.0 / 2.0, 1e-4);
    assert_near(world.body(ball)?.linear_velocity().y, -G, 1e-4);
    Ok(())
}

/// A slope that falls toward +x, with a shape resting on it. Returns the shape's acceleration down
/// the slope, measured over the second half of a second, and its body.
fn slide(angle: f32, friction: f32, shape: ShapeDef, height: f32) -> (f64, World, BodyId) {
    let (mut world, tilt) = (World::new(WorldDef::default().sleep_enabled(false)).unwrap(), Rot::from_angle(-angle));
    world.spawn(BodyDef::fixed().rotation(tilt), ShapeDef::rectangle(50.0, 1.0).friction(friction));
    let body = world
        .spawn(BodyDef::dynamic().position(tilt.rotate([0.0, 1.0 + height])).rotation(tilt), shape.friction(friction));
    let [early, late] = [0, 1].map(|_| {
        world.run(30);
        world.body(body).unwrap().linear_velocity().dot(tilt.rotate(Vec2::X))
    });
    (f64::from(late - early) / 0.5, world, body)
}

fn sin_cos(angle: f32) -> (f64, f64) {
    let turn = Rot::from_angle(angle);
    (turn.sin.into(), turn.cos.into())
}

#[test]
fn a_box_slides_with_coulomb_friction() {
    for (angle, friction) in [(0.5, 0.0), (0.5, 0.3), (0.7, 0.6)] {
        let (sin, cos) = sin_cos(angle);
        let (acceleration, ..) = slide(angle, friction, ShapeDef::rectangle(0.5, 0.25), 0.25);
        assert_near(acceleration, G * (sin - f64::from(friction) * cos), 0.005);
    }
}

#[test]
fn a_box_holds_just_below_the_angle_of_friction_and_slips_just_above() -> Outcome {
    // tan 0.54 = 0.6
    let (_, world, body) = slide(0.52, 0.6, ShapeDef::rectangle(0.5, 0.25), 0.25);
    assert_near(world.body(body)?.linear_velocity().length(), 0.0, 1e-4);
    let (sin, cos) = sin_cos(0.56);
    assert_near(slide(0.56, 0.6, ShapeDef::rectangle(0.5, 0.25), 0.25).0, G * (sin - 0.6 * cos), 0.005);
    Ok(())
}

#[test]
fn a_disc_rolls_without_slipping() -> Outcome {
    let (acceleration, world, disc) = slide(0.4, 0.6, ShapeDef::circle(0.5), 0.5);
    // With I = m·r²/2, a third of the energy goes into the spin.
    assert_near(acceleration, 2.0 / 3.0 * G * sin_cos(0.4).0, 0.005);
    let disc = world.body(disc)?;
    assert_near(-0.5 * disc.angular_velocity(), disc.linear_velocity().length().into(), 0.005);
    Ok(())
}

#[test]
fn a_skidding_disc_keeps_two_thirds_of_its_speed() -> Outcome {
    let mut world = floored_world();
    let disc =
        world.spawn(BodyDef::dynamic().position([-50.0, 0.5]).linear_velocity([9.0, 0.0]), ShapeDef::circle(0.5));
    // Angular momentum about the floor is conserved, however long it then rolls.
    for _ in 0..3 {
        world.run(120);
        assert_near(world.body(disc)?.linear_velocity().x, 6.0, 0.01);
    }
    Ok(())
}

#[test]
fn restitution_scales_the_speed_of_impact() -> Outcome {
    for (shape, restitution) in
        [(ShapeDef::circle(0.5), 0.3), (ShapeDef::circle(0.5), 1.0), (ShapeDef::rectangle(0.5, 0.5), 0.7)]
    {
        let mut world = weightless_world();
        world.spawn(BodyDef::fixed().position([0.0, -1.0]), ShapeDef::rectangle(5.0, 1.0));
        let body = world.spawn(
            BodyDef::dynamic().position([0.0, 1.0]).linear_velocity([0.0, -4.0]),
            shape.restitution(restitution),
        );
        world.run(30);
        assert_near(world.body(body)?.linear_velocity().y, 4.0 * f64::from(restitution), 0.01);
        assert_near(world.body(body)?.angular_velocity(), 0.0, 0.01);
    }
    Ok(())
}

#[test]
fn a_slow_impact_does_not_bounce() -> Outcome {
    let mut world = weightless_world();
    world.spawn(BodyDef::fixed().position([0.0, -1.0]), ShapeDef::rectangle(5.0, 1.0));
    let ball = world.spawn(
        BodyDef::dynamic().position([0.0, 0.7]).linear_velocity([0.0, -0.9]),
        ShapeDef::circle(0.5).restitution(1.0),
    );
    world.run(60);
    assert_near(world.body(ball)?.linear_velocity().y, 0.0, 1e-4);
    Ok(())
}

#[test]
fn an_elastic_collision_follows_the_two_body_formula() -> Outcome {
    let mut world = weightless_world();
    let ball = ShapeDef::circle(0.5).restitution(1.0);
    let light = world.spawn(BodyDef::dynamic().linear_velocity([4.0, 0.0]), ball.clone());
    let heavy = world.spawn(BodyDef::dynamic().position([2.0, 0.0]), ball.density(3.0));
    world.run(60);
    // (m - M)/(m + M) and 2m/(m + M) of the speed.
    assert_near(world.body(light)?.linear_velocity().x, -2.0, 1e-3);
    assert_near(world.body(heavy)?.linear_velocity().x, 2.0, 1e-3);
    Ok(())
}

#[test]
fn a_pile_up_conserves_linear_and_angular_momentum() {
    let momenta = |world: &World| {
        world.bodies().fold((Position::ZERO, 0.0), |(linear, angular), body| {
            let own = f64::from(body.mass()) * body.linear_velocity().as_dvec2();
            (
                linear + own,
                angular + body.world_center().perp_dot(own) + f64::from(body.inertia() * body.angular_velocity()),
            )
        })
    };
    let mut world = weightless_world();
    let shapes = [
        ShapeDef::rectangle(0.5, 0.3),
        ShapeDef::circle(0.4).restitution(0.6),
        ShapeDef::capsule(0.4, 0.2).density(5.0),
    ];
    for index in 0..9 {
        let out = Rot::from_angle(0.7 * index as f32).rotate([3.0, 0.0]);
        let def = BodyDef::dynamic().position(out).linear_velocity(0.1 * out.perp() - 0.5 * out).angular_velocity(1.0);
        world.spawn(def, shapes[index % 3].clone());
    }
    let (before, mut hits) = (momenta(&world), 0);
    for _ in 0..180 {
        world.run(1);
        hits += world.contact_events().begins().count();
    }
    let after = momenta(&world);
    assert!(hits >= 9, "only {hits} collisions");
    assert_near(after.0.distance(before.0), 0.0, 1e-4);
    // Contact arms are held fixed for a step, and overlaps are pushed apart without velocity.
    assert_near(after.1, before.1, 0.01 * before.1);
}

#[test]
fn a_pendulum_has_the_period_of_a_compound_pendulum() -> Outcome {
    let (length, radius, swing) = (2.0, 0.25, 0.2);
    let mut world = World::new(WorldDef::default().sleep_enabled(false))?;
    let (pivot, tilt) = (world.create_body(BodyDef::fixed())?, Rot::from_angle(swing));
    let bob =
        world.spawn(BodyDef::dynamic().position(tilt.rotate([0.0, -length])).rotation(tilt), ShapeDef::circle(radius));
    let hinge = world.create_joint(RevoluteJointDef::new(pivot, bob).local_anchor_b([0.0, length]))?;

    let (mut crossings, mut last_x) = (Vec::new(), 1.0);
    for step in 1..=900 {
        world.run(1);
        let x = world.body(bob)?.position().x;
        if last_x > 0.0 && x <= 0.0 {
            crossings.push((f64::from(step) + x / (last_x - x)) / 60.0);
        }
        last_x = x;
        assert_near(world.joint(hinge)?.linear_separation(), 0.0, 1e-3);
    }
    // T = 2π·√(I / m·g·L), with the first correction for the amplitude.
    let (length, radius, swing) = (f64::from(length), f64::from(radius), f64::from(swing));
    let period =
        2.0 * PI * ((length * length + 0.5 * radius * radius) / (G * length)).sqrt() * (1.0 + swing * swing / 16.0);
    assert_near((crossings[4] - crossings[0]) / 4.0, period, 1e-3 * period);
    Ok(())
}

#[test]
fn a_motor_spins_up_at_its_torque_and_then_holds_its_speed() -> Outcome {
    let mut world = weightless_world();
    let (frame, wheel) = (world.create_body(BodyDef::fixed())?, world.spawn(BodyDef::dynamic(), ShapeDef::circle(1.0)));
    let motor =
        RevoluteJointDef::new(frame, wheel).motor_enabled(true).motor_speed(4.0).max_motor_torque(std::f32::consts::PI);
    let hinge = world.create_joint(motor)?;
    // I = π/2, so it gains 2 rad/s each second.
    world.run(60);
    assert_near(world.body(wheel)?.angular_velocity(), 2.0, 1e-3);
    world.run(240);
    assert_near(world.body(wheel)?.angular_velocity(), 4.0, 1e-4);
    // Two seconds at a mean of 2 rad/s, three at 4, and half a substep's lead from the integrator.
    assert_near(world.joint(hinge)?.revolute()?.angle(), 16.0 + 2.0 * H, 1e-3);
    Ok(())
}

#[test]
fn a_stack_ten_thousand_kilometres_out_stands_as_one_at_the_origin() -> Outcome {
    let settle = |origin: Position| -> Outcome<Vec<Position>> {
        let mut world = empty_world();
        world.spawn(BodyDef::fixed().position(origin - Position::Y), ShapeDef::rectangle(5.0, 1.0));
        let boxes = world.stack(origin.into(), 0.25, 10);
        // It would fall asleep before it had quite settled.
        world.set_sleep_enabled(false)?;
        world.run(600);
        world.set_sleep_enabled(true)?;
        world.run(31);
        assert!(world.bodies().skip(1).all(|body| !body.is_awake()));
        Ok(boxes.iter().map(|&body| world.body(body).unwrap().position() - origin).collect())
    };
    let (near, far) = (settle(Position::ZERO)?, settle(Position::splat(1e7))?);
    let mut sunk = 0.0;
    for (level, (near, far)) in (0..).zip(near.into_iter().zip(far)) {
        // An f64 resolves 2 nm there, where an f32 would resolve a metre.
        assert_near(far.distance(near), 0.0, 1e-5);
        // A contact is two springs of stiffness m'·ω². At a corner, the effective mass m' is m/5
        // between boxes, where ω is 2π·30/s, and 2m/5 on the ground, where ω is twice that.
        let (carried, omega) = (f64::from(10 - level), 2.0 * PI * 30.0);
        sunk += carried * G / (omega * omega) / if level == 0 { 0.8 * 4.0 } else { 0.4 };
        assert_near(far.y, 0.25 + 0.5 * f64::from(level) - sunk, 5e-4);
        assert_near(far.x, 0.0, 5e-3);
    }
    Ok(())
}

#[test]
fn a_resting_contact_carries_the_weight() -> Outcome {
    let mut world = floored_world();
    let boxes = world.stack([0.0, 0.0], 0.5, 3);
    world.run(120);
    let contact = world.body(boxes[0])?.contacts().next().ok_or("no contact")?;
    assert_eq!((contact.normal.y, contact.points().len()), (1.0, 2));
    assert_near(contact.points().iter().map(|point| point.normal_impulse).sum::<f32>(), 3.0 * G * H, 1e-3);
    assert_near(contact.total_normal_impulse, 3.0 * G / 60.0, 4e-3);
    Ok(())
}

#[test]
fn forces_impulses_and_damping_follow_their_definitions() -> Outcome {
    let mut world = weightless_world();
    // A mass of 4 kg and an inertia of 8/3 kg·m².
    let slab = world.spawn(BodyDef::dynamic().position([10.0, 0.0]), ShapeDef::rectangle(1.0, 1.0));
    world.body_mut(slab)?.apply_impulse_at([0.0, 8.0], [11.0, 0.0])?;
    world.body_mut(slab)?.apply_force([240.0, 0.0])?;
    world.body_mut(slab)?.apply_torque(-160.0)?;
    world.run(2);
    assert_near(world.body(slab)?.linear_velocity().distance(Vec2::new(1.0, 2.0)), 0.0, 1e-5);
    assert_near(world.body(slab)?.angular_velocity(), 3.0 - 1.0, 1e-5);

    world.body_mut(slab)?.set_linear_damping(3.0)?;
    world.run(60);
    let kept = (0..240).fold(1.0, |kept, _| kept / (1.0 + 3.0 * H));
    assert_near(world.body(slab)?.linear_velocity().y, 2.0 * kept, 1e-5);
    Ok(())
}

#[test]
fn forces_do_not_pile_up_on_a_disabled_body() -> Outcome {
    let mut world = weightless_world();
    let rocket = world.spawn(BodyDef::dynamic(), ShapeDef::circle(0.5));
    for _ in 0..10 {
        world.body_mut(rocket)?.apply_force([100.0, 0.0])?;
        world.body_mut(rocket)?.set_enabled(false)?;
        world.run(1);
    }
    world.body_mut(rocket)?.set_enabled(true)?;
    world.run(1);
    assert_eq!(world.body(rocket)?.linear_velocity(), Vec2::ZERO);
    Ok(())
}

#[test]
fn a_body_turns_about_its_centre_of_mass() -> Outcome {
    let mut world = weightless_world();
    let def = BodyDef::dynamic().angular_velocity(std::f32::consts::PI);
    let body = world.spawn(def, ShapeDef::new(maul_core::Circle::new([2.0, 0.0], 0.5)));
    world.run(60);
    assert_near(world.body(body)?.position().distance(Position::new(4.0, 0.0)), 0.0, 1e-4);
    Ok(())
}

#[test]
fn a_locked_axis_acts_as_a_wall_would() -> Outcome {
    let mut world = empty_world();
    world.spawn(
        BodyDef::fixed().rotation(Rot::from_angle(0.6)),
        ShapeDef::segment([-5.0, 0.0], [5.0, 0.0]).friction(0.0),
    );
    let locks = MotionLocks { x: true, ..MotionLocks::default() };
    let ball = world.spawn(BodyDef::dynamic().position([0.0, 1.0]).locks(locks), ShapeDef::circle(0.5));
    world.run(120);
    assert_eq!(world.body(ball)?.position().x, 0.0);
    assert_near(world.body(ball)?.position().y, 0.5 / sin_cos(0.6).1, 1e-3);
    Ok(())
}

#[test]
fn a_conveyor_brings_its_rider_up_to_speed() -> Outcome {
    let mut world = empty_world();
    world.spawn(BodyDef::fixed().position([0.0, -1.0]), ShapeDef::rectangle(50.0, 1.0).tangent_speed(3.0));
    let rider = world.stack([0.0, 0.0], 0.25, 1)[0];
    world.run(15);
    assert_near(world.body(rider)?.linear_velocity().x, 0.6 * G * 0.25, 0.02);
    world.run(60);
    assert_near(world.body(rider)?.linear_velocity().x, 3.0, 1e-3);
    Ok(())
}

#[test]
fn a_dominant_body_is_not_slowed_by_what_it_hits() -> Outcome {
    let mut world = weightless_world();
    let plough = world.spawn(BodyDef::dynamic().linear_velocity([2.0, 0.0]).dominance(1), ShapeDef::circle(0.5));
    let boulder = world.spawn(BodyDef::dynamic().position([1.5, 0.0]), ShapeDef::circle(0.5).density(1000.0));
    world.run(60);
    assert_eq!(world.body(plough)?.linear_velocity(), Vec2::new(2.0, 0.0));
    assert_near(world.body(boulder)?.linear_velocity().x, 2.0, 1e-3);
    Ok(())
}

#[test]
fn the_step_caps_speed_and_spin() -> Outcome {
    let mut world = weightless_world();
    let def = BodyDef::dynamic().linear_velocity([3e4, 4e4]).angular_velocity(1e5);
    let body = world.spawn(def, ShapeDef::circle(0.5));
    world.spawn(BodyDef::dynamic().position([0.0, -9.0]).linear_velocity([399.0, 0.0]), ShapeDef::circle(0.5));
    assert_eq!(world.step(DT, SUBSTEPS)?.bodies_capped, 1);
    assert_near(world.body(body)?.linear_velocity().distance(Vec2::new(240.0, 320.0)), 0.0, 1e-3);
    assert_near(world.body(body)?.angular_velocity(), PI / 4.0 / H, 1e-3);
    Ok(())
}
