//! Each joint against a closed form or a conserved quantity.

use std::f64::consts::{PI, TAU};

use maul_core::*;

use crate::support::*;

/// A static body at the origin, in a world where nothing sleeps.
fn rig(gravity: f32) -> (World, BodyId) {
    let mut world = World::new(WorldDef::default().gravity([0.0, -gravity]).sleep_enabled(false)).unwrap();
    let frame = world.create_body(BodyDef::fixed()).unwrap();
    (world, frame)
}

/// A unit square of this mass, whose inertia is a sixth of that.
fn block(world: &mut World, position: [f64; 2], mass: f32) -> BodyId {
    world.spawn(BodyDef::dynamic().position(position), ShapeDef::rectangle(0.5, 0.5).density(mass))
}

/// The period of `value`'s first three swings through zero (s).
fn period(world: &mut World, value: impl Fn(&World) -> f64) -> f64 {
    let (mut crossings, mut last) = (Vec::new(), value(world));
    for step in 1..=600 {
        world.run(1);
        let now = value(world);
        if last > 0.0 && now <= 0.0 {
            crossings.push((f64::from(step) + now / (last - now)) / 60.0);
        }
        last = now;
    }
    (crossings[3] - crossings[0]) / 3.0
}

/// How far a mass sags on a spring of this frequency: g / ω².
fn sag(hertz: f64) -> f64 {
    G / (TAU * hertz * TAU * hertz)
}

#[test]
fn a_distance_joint_is_a_rod_a_spring_or_a_rope() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let weight = block(&mut world, [0.0, -2.0], 3.0);
    let joint = world.create_joint(DistanceJointDef::new(frame, weight))?;
    let height = |world: &World| world.body(weight).unwrap().position().y;
    world.run(60);
    assert_near(height(&world), -2.0 - sag(60.0), 1e-5);
    assert_near(world.joint(joint)?.reaction_force(), 3.0 * G, 0.01);

    let mut spring = world.joint_mut(joint)?.distance()?;
    spring.set_spring_enabled(true)?;
    spring.set_spring(1.0, 0.0)?;
    assert_near(period(&mut world, |world| height(world) + 2.0 + sag(1.0)), 1.0, 0.002);

    let mut rope = world.joint_mut(joint)?.distance()?;
    rope.set_spring(0.0, 0.0)?;
    rope.set_length_range(4.0, 0.0)?;
    world.run(120);
    assert_near(height(&world), -4.0, 1e-3);
    world.body_mut(weight)?.set_linear_velocity([0.0, 5.0])?;
    world.run(30);
    assert_near(height(&world), -4.0 + 25.0 / (2.0 * G), 0.02);
    Ok(())
}

#[test]
fn a_hinge_has_a_torsion_spring_and_limits() -> Outcome {
    let (mut world, frame) = rig(0.0);
    let wheel = block(&mut world, [0.0, 0.0], 2.0);
    let joint = world.create_joint(RevoluteJointDef::new(frame, wheel).spring_enabled(true).spring_hertz(0.8))?;
    let angle = |world: &World| f64::from(world.joint(joint).unwrap().revolute().unwrap().angle());
    world.body_mut(wheel)?.set_angular_velocity(3.0)?;
    assert_near(period(&mut world, angle), 1.25, 0.002);

    let mut hinge = world.joint_mut(joint)?.revolute()?;
    hinge.set_spring_enabled(false)?;
    // More than a turn each way.
    hinge.set_limits(-7.0, 8.0)?;
    hinge.set_limit_enabled(true)?;
    for (torque, limit) in [(5.0, 8.0), (-5.0, -7.0)] {
        for _ in 0..150 {
            world.body_mut(wheel)?.apply_torque(torque)?;
            world.run(1);
        }
        assert_near(angle(&world), limit, 1e-3);
        assert_near(world.joint(joint)?.reaction_torque(), 5.0, 0.01);
    }
    Ok(())
}

#[test]
fn a_slider_runs_down_its_rail_stops_at_its_limit_and_is_driven_back() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let carriage = block(&mut world, [2.0, 0.0], 2.0);
    let rail = PrismaticJointDef::new(frame, carriage).local_anchor_b([-2.0, 0.0]).local_axis_a([4.0, -3.0]);
    let joint = world.create_joint(rail.limit_enabled(true).lower_translation(-9.0).upper_translation(4.0))?;
    world.run(60);
    assert_near(world.joint(joint)?.prismatic()?.translation(), 0.5 * 0.6 * G * (1.0 + H), 1e-3);
    world.run(120);
    let resting = world.joint(joint)?.prismatic()?;
    assert_near(resting.translation(), 4.0, 1e-3);
    assert_near(resting.linear_separation() + resting.angular_separation(), 0.0, 1e-3);
    // It carries the whole weight, on an arm of 2 m.
    assert_near(resting.reaction_force(), 2.0 * G, 0.02);
    assert_near(resting.reaction_torque(), 4.0 * G, 0.05);

    let mut motor = world.joint_mut(joint)?.prismatic()?;
    motor.set_motor_enabled(true)?;
    motor.set_motor_speed(-50.0)?;
    motor.set_max_motor_force(16.0)?;
    world.run(60);
    // 16 N against the 12 N of its weight along the rail.
    assert_near(world.body(carriage)?.linear_velocity().length(), 2.0, 0.01);
    Ok(())
}

#[test]
fn a_weld_holds_a_cantilever_and_bends_when_softened() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let tip = block(&mut world, [3.0, 0.0], 2.0);
    let joint = world.create_joint(WeldJointDef::new(frame, tip).local_anchor_b([-3.0, 0.0]))?;
    world.run(60);
    assert_near(world.body(tip)?.position().y, -sag(60.0), 1e-5);
    assert_near(world.joint(joint)?.reaction_force(), 2.0 * G, 0.01);
    assert_near(world.joint(joint)?.reaction_torque(), 6.0 * G, 0.03);

    // The spring's stiffness is I·ω², with I = 1/3.
    world.joint_mut(joint)?.weld()?.set_angular_spring(15.0, 4.0)?;
    world.run(900);
    assert_near(world.joint(joint)?.angular_separation(), 6.0 * sag(15.0) * 3.0, 2e-4);
    Ok(())
}

#[test]
fn welded_bodies_move_as_one_and_keep_their_momentum() -> Outcome {
    let (mut world, _) = rig(0.0);
    let (a, b) = (block(&mut world, [-1.0, 0.0], 1.0), block(&mut world, [1.0, 0.0], 1.0));
    world.create_joint(WeldJointDef::new(a, b).local_anchor_a([2.0, 0.0]))?;
    world.body_mut(b)?.apply_impulse([0.0, 1.0])?;
    world.run(30);
    // An angular momentum of 1 about the middle, and an inertia of 2·(1/6 + 1).
    [a, b].iter().for_each(|&body| assert_near(world.body(body).unwrap().angular_velocity(), 3.0 / 7.0, 1e-3));
    assert_near((world.body(a)?.linear_velocity() + world.body(b)?.linear_velocity()).distance(Vec2::Y), 0.0, 1e-5);
    Ok(())
}

#[test]
fn a_wheel_sags_on_its_suspension_and_spins_at_its_motor_speed() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let wheel = block(&mut world, [0.0, 0.0], 5.0);
    let joint = world
        .create_joint(WheelJointDef::new(frame, wheel).motor_enabled(true).motor_speed(-3.0).max_motor_torque(99.0))?;
    world.body_mut(wheel)?.set_linear_velocity([4.0, 0.0])?;
    world.run(180);
    assert_near(world.joint(joint)?.wheel()?.translation(), -sag(2.0), 1e-4);
    assert_near(world.body(wheel)?.position().x, 0.0, 1e-5);
    assert_near(world.body(wheel)?.angular_velocity(), -3.0, 1e-4);
    Ok(())
}

#[test]
fn a_filter_joint_only_stops_collision_and_shares_sleep() -> Outcome {
    let mut world = empty_world();
    let still = BodyDef::dynamic().gravity_scale(0.0);
    let [a, b] = [still.clone(), still.sleep_enabled(false)].map(|def| world.spawn(def, ShapeDef::circle(0.5)));
    let joint = world.create_joint(FilterJointDef::new(a, b))?;
    world.run(90);
    assert_eq!(
        (world.body(a)?.position(), world.body(a)?.is_awake(), world.contacts().count()),
        (Position::ZERO, true, 0)
    );
    assert!(world.joint_mut(joint)?.set_collide_connected(true).is_err());
    world.destroy_joint(joint)?;
    world.run(1);
    assert_eq!(world.contact_events().begins().count(), 1);
    Ok(())
}

#[test]
fn a_motor_joint_removes_its_share_of_the_error_within_its_budget() -> Outcome {
    let (mut world, frame) = rig(0.0);
    let platform = block(&mut world, [0.0, 0.0], 2.0);
    let servo = MotorJointDef::new(frame, platform).linear_offset([1.0, 0.0]).angular_offset(0.5);
    let joint = world.create_joint(servo.max_force(1e6).max_torque(1e6))?;
    world.run(3);
    assert_near(world.joint(joint)?.linear_separation(), 0.7 * 0.7 * 0.7, 1e-4);
    assert_near(world.joint(joint)?.angular_separation(), 0.5 * 0.7 * 0.7 * 0.7, 1e-4);

    world.run(120);
    let mut servo = world.joint_mut(joint)?.motor()?;
    servo.set_max_force(10.0)?;
    servo.set_offsets([61.0, 80.0], 0.5)?;
    world.run(30);
    assert_near(world.body(platform)?.linear_velocity().distance(2.5 * Vec2::new(0.6, 0.8)), 0.0, 1e-3);
    Ok(())
}

#[test]
fn a_mouse_joint_is_equally_stiff_wherever_it_grabs() -> Outcome {
    for grab in [[0.0, 0.0], [0.4, 0.3]] {
        let (mut world, _) = rig(10.0);
        let hand = world.create_body(BodyDef::dynamic().gravity_scale(0.0))?;
        let held = block(&mut world, [0.0, 0.0], 3.0);
        world.body_mut(held)?.set_angular_damping(8.0)?;
        let joint = world.create_joint(MouseJointDef::new(hand, held).target(grab).spring_hertz(2.0).max_force(1e3))?;
        world.joint_mut(joint)?.mouse()?.set_target([1.0, 1.0])?;
        world.run(600);
        assert_near(world.joint(joint)?.linear_separation(), sag(2.0), 1e-4);
        assert_eq!(world.body(hand)?.position(), Position::ZERO);
    }
    Ok(())
}

#[test]
fn gears_keep_their_ratio_over_many_turns() -> Outcome {
    for ratio in [2.5, -0.4] {
        let (mut world, frame) = rig(0.0);
        let wheels = [0.0, 3.0].map(|x| block(&mut world, [x, 0.0], 1.0));
        let driver = world.create_joint(
            RevoluteJointDef::new(frame, wheels[0]).motor_enabled(true).motor_speed(20.0).max_motor_torque(50.0),
        )?;
        let driven = world.create_joint(RevoluteJointDef::new(frame, wheels[1]).local_anchor_a([3.0, 0.0]))?;
        world.create_joint(GearJointDef::new(wheels[0], wheels[1]).ratio(ratio))?;
        world.run(1200);
        let [a, b] = [driver, driven].map(|hinge| f64::from(world.joint(hinge).unwrap().revolute().unwrap().angle()));
        assert!(a > 100.0 * PI);
        assert_near(f64::from(ratio) * a + b, 0.0, 1e-3);
    }
    Ok(())
}

#[test]
fn a_pulley_is_an_atwood_machine() -> Outcome {
    for (ratio, mass_b) in [(1.0, 3.0), (2.0, 2.0), (2.0, 5.0)] {
        let (mut world, _) = rig(10.0);
        let (a, b) = (block(&mut world, [-2.0, 0.0], 1.0), block(&mut world, [2.0, 0.0], mass_b));
        let rope = PulleyJointDef::new(a, b).ground_anchor_a([-2.0, 9.0]).ground_anchor_b([2.0, 9.0]).ratio(ratio);
        let joint = world.create_joint(rope)?;
        world.run(60);
        // A rises `ratio` times as fast as B falls, and B feels `ratio` times the tension.
        let (r, m) = (f64::from(ratio), f64::from(mass_b));
        let fall = G * (m - r) / (m + r * r);
        assert_near(world.body(b)?.linear_velocity().y, -fall, 1e-3);
        assert_near(world.joint(joint)?.reaction_force(), G + r * fall, 0.02);
        let [length_a, length_b] = world.joint(joint)?.pulley()?.lengths();
        assert_near(length_a + ratio * length_b, 9.0 + 9.0 * r, 1e-3);
    }
    Ok(())
}

#[test]
fn a_ratchet_falls_back_to_the_last_tooth_that_it_passed() -> Outcome {
    for free in [1.0, -1.0] {
        let (mut world, frame) = rig(0.0);
        let wheel = block(&mut world, [0.0, 0.0], 1.0);
        let joint = world.create_joint(RatchetJointDef::new(frame, wheel).tooth_angle(0.5 * free).phase(0.1 * free))?;
        for (spin, angle) in [(7.4, 7.4), (-3.0, 7.1)] {
            world.body_mut(wheel)?.set_angular_velocity(spin * free)?;
            world.run(60);
            assert_near(world.joint(joint)?.ratchet()?.angle() * free, angle, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_joint_breaks_just_above_the_load_that_it_reports() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let weight = block(&mut world, [0.0, -1.0], 4.0);
    let joint = world.create_joint(DistanceJointDef::new(frame, weight))?;
    world.run(30);
    let mut ahead = world.clone();
    ahead.run(1);
    let load = ahead.joint(joint)?.reaction_force();
    for (limit, breaks) in [(load, false), (load.next_down(), true)] {
        let mut world = world.clone();
        world.joint_mut(joint)?.set_break_limits(limit, 0.0)?;
        world.run(1);
        let events: Vec<_> = world.joint_breaks().map(|event| (event.joint, event.step, event.force)).collect();
        assert_eq!(
            (events, world.joint(joint).is_err()),
            (Vec::from_iter(breaks.then_some((joint, 30, load))), breaks)
        );
    }
    Ok(())
}

/// The stretch of ten 1 kg links of 0.5 m under 100 kg after ten seconds, as a share of their length.
fn chain_stretch(substeps: u32, with_rope: bool) -> Outcome<f64> {
    let (mut world, frame) = rig(10.0);
    let (mut previous, mut anchor) = (frame, [0.0, 0.0]);
    for link in 0..10 {
        let def = BodyDef::dynamic().position([0.0, -0.25 - 0.5 * f64::from(link)]);
        let body = world.spawn(def, ShapeDef::rectangle(0.05, 0.25).density(20.0));
        world.create_joint(RevoluteJointDef::new(previous, body).local_anchor_a(anchor).local_anchor_b([0.0, 0.25]))?;
        (previous, anchor) = (body, [0.0, -0.25]);
    }
    let weight = world.spawn(BodyDef::dynamic().position([0.0, -5.0]), ShapeDef::rectangle(0.05, 0.05).density(1e4));
    world.create_joint(RevoluteJointDef::new(previous, weight).local_anchor_a(anchor))?;
    if with_rope {
        world.create_joint(DistanceJointDef::new(frame, weight).spring_enabled(true).max_length(5.0))?;
    }
    (0..600).try_for_each(|_| world.step(DT, substeps).map(drop))?;
    Ok(-world.body(weight)?.position().y / 5.0 - 1.0)
}

#[test]
fn a_heavy_weight_stretches_a_light_chain_as_documented() -> Outcome {
    // Each joint is a spring of stiffness m'·ω², where m' is 1/2 kg between links and about 1 kg at the ends.
    let stretch = (2.0 * (101..110).sum::<i32>() as f64 + 110.0 + 101.0) * sag(60.0) / 5.0;
    assert_near(chain_stretch(4, false)?, stretch, 0.002);
    assert!(chain_stretch(4, true)? < 0.001);
    Ok(())
}

#[test]
fn a_sleeping_joint_keeps_its_load_and_an_idle_one_has_none() -> Outcome {
    let mut world = empty_world();
    let (frame, weight) = (world.create_body(BodyDef::fixed())?, block(&mut world, [0.0, -2.0], 1.0));
    let rope = world.create_joint(DistanceJointDef::new(frame, weight))?;
    world.run(60);
    world.step(DT / 10.0, SUBSTEPS)?;
    assert!(!world.body(weight)?.is_awake());
    assert_near(world.joint(rope)?.reaction_force(), G, 0.01);

    let mut pinned = world.clone();
    pinned.body_mut(weight)?.set_kind(BodyKind::Static)?;
    world.body_mut(weight)?.set_enabled(false)?;
    assert_eq!([world.joint(rope)?.reaction_force(), pinned.joint(rope)?.reaction_force()], [0.0; 2]);
    Ok(())
}

#[test]
fn an_infinite_break_limit_never_breaks() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let weight = block(&mut world, [0.0, -2.0], 1e5);
    let rope = world.create_joint(DistanceJointDef::new(frame, weight))?;
    world.joint_mut(rope)?.set_break_limits(f32::INFINITY, 5.0)?;
    world.run(10);
    assert_eq!(World::from_snapshot(&world.snapshot())?.joint(rope)?.break_limits(), (f32::INFINITY, 5.0));
    Ok(())
}

#[test]
fn a_slider_swings_on_its_spring() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let weight = block(&mut world, [0.0, 0.0], 3.0);
    let def = PrismaticJointDef::new(frame, weight).local_axis_a([0.0, 1.0]).spring_enabled(true).spring_hertz(1.0);
    let joint = world.create_joint(def)?;
    let height = |world: &World| world.body(weight).unwrap().position().y;
    assert_near(period(&mut world, |world| height(world) + sag(1.0)), 1.0, 0.002);
    world.joint_mut(joint)?.prismatic()?.set_spring(2.0, 1.0)?;
    world.run(120);
    assert_near(height(&world), -sag(2.0), 1e-4);
    assert_near(world.joint(joint)?.reaction_force(), 3.0 * G, 0.01);
    Ok(())
}

#[test]
fn a_winch_lifts_what_its_force_allows_as_far_as_its_range() -> Outcome {
    let (mut world, frame) = rig(10.0);
    let weight = block(&mut world, [0.0, -4.0], 3.0);
    let def = DistanceJointDef::new(frame, weight).min_length(1.0).motor_enabled(true).motor_speed(-1.0);
    let joint = world.create_joint(def.max_motor_force(100.0))?;
    world.run(60);
    assert_near(world.body(weight)?.linear_velocity().y, 1.0, 1e-4);
    assert_near(world.joint(joint)?.reaction_force(), 3.0 * G, 0.01);
    world.run(180);
    assert_near(world.body(weight)?.position().y, -1.0, 1e-3);
    world.joint_mut(joint)?.distance()?.set_max_motor_force(24.0)?;
    world.run(60);
    assert_near(world.body(weight)?.linear_velocity().y, 24.0 / 3.0 - G, 0.02);
    Ok(())
}
