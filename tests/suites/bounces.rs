//! Restitution against conserved energy and symmetry.

use maul_core::*;

use crate::properties::for_all_seeds;
use crate::support::*;

/// The greatest of `value` over some steps.
fn peak(world: &mut World, steps: u32, value: impl Fn(&World) -> f64) -> f64 {
    let values = (0..steps).map(|_| {
        world.run(1);
        value(world)
    });
    values.max_by(f64::total_cmp).unwrap()
}

#[test]
fn a_perfect_ball_keeps_its_height_for_a_minute() {
    for (radius, drop) in [(0.5, 0.5), (0.5, 1.0), (0.05, 3.0), (2.0, 0.3)] {
        let mut world = floored_world();
        let start = BodyDef::dynamic().position([0.0, f64::from(radius) + drop]);
        let ball = world.spawn(start, ShapeDef::circle(radius).restitution(1.0));
        world.run(3600);
        let top = peak(&mut world, 120, |world| world.body(ball).unwrap().position().y - f64::from(radius));
        assert_near(top / drop, 1.0, 0.01);
    }
}

#[test]
fn a_tumbling_plank_neither_gains_energy_nor_loses_much() {
    let mut world = floored_world();
    let start = BodyDef::dynamic().position([0.0, 3.0]).rotation(Rot::from_angle(1.1));
    world.spawn(start, ShapeDef::rectangle(1.0, 0.1).friction(0.0).restitution(1.0));
    let before = energy(&world);
    assert!(peak(&mut world, 600, energy) < 1.005 * before && energy(&world) > 0.9 * before);
}

#[test]
fn a_blow_runs_down_a_row_of_balls() -> Outcome {
    for count in [4, 20] {
        let mut world = weightless_world();
        let ball = ShapeDef::circle(0.5).restitution(1.0);
        let mut balls =
            vec![world.spawn(BodyDef::dynamic().position([-2.0, 0.0]).linear_velocity([5.0, 0.0]), ball.clone())];
        balls.extend((0..count).map(|x| world.spawn(BodyDef::dynamic().position([f64::from(x), 0.0]), ball.clone())));
        world.run(30);
        for (place, &ball) in (0..).zip(&balls) {
            assert_near(world.body(ball)?.linear_velocity().x, if place == count { 5.0 } else { 0.0 }, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_ball_bounces_off_a_body_that_is_held_in_place() -> Outcome {
    // Were the crate free, the ball would keep (1 - r) / (1 + r) of its speed for a mass ratio r: 0 and 0.82.
    // Keeping it leaving after the crate has stopped gives at least 1 / (1 + r).
    for mass_ratio in [1.0, 0.1] {
        for is_welded in [false, true] {
            let mut world = weightless_world();
            let floor = world.spawn(BodyDef::fixed().position([0.0, -2.0]), ShapeDef::rectangle(5.0, 1.0));
            let target = world.spawn(BodyDef::dynamic().position([0.0, -0.5]), ShapeDef::rectangle(0.5, 0.5));
            if is_welded {
                world.create_joint(WeldJointDef::new(floor, target).local_anchor_a([0.0, 1.5]))?;
            }
            let shape = ShapeDef::circle(0.1).density(mass_ratio / (0.01 * std::f32::consts::PI)).restitution(1.0);
            let ball = world.spawn(BodyDef::dynamic().position([0.0, 1.0]).linear_velocity([0.0, -4.0]), shape);
            world.run(30);
            let kept = world.body(ball)?.linear_velocity().y / 4.0;
            assert!((1.0 / (1.0 + mass_ratio)..1.001).contains(&kept), "{kept} at a mass ratio of {mass_ratio}");
        }
    }
    Ok(())
}

#[test]
fn a_post_that_is_dropped_upright_leaves_without_spin() -> Outcome {
    let mut world = floored_world();
    let post = world.spawn(BodyDef::dynamic().position([0.0, 3.0]), ShapeDef::rectangle(0.1, 1.0).restitution(0.8));
    assert!(peak(&mut world, 240, |world| world.body(post).unwrap().angular_velocity().abs().into()) < 1e-3);
    Ok(())
}

#[test]
fn a_symmetric_impact_gives_no_spin() {
    for_all_seeds(|random| {
        let mut world = weightless_world();
        // One slab, or two that meet anywhere under the body.
        let seam = if random.chance(0.5) { 9.0 } else { f64::from(random.between(-0.3, 0.3)) };
        for side in [-10.0, 10.0] {
            world.spawn(BodyDef::fixed().position([seam + side, -1.0]), ShapeDef::rectangle(10.0, 1.0));
        }
        let (speed, restitution) = (random.between(2.0, 30.0), random.between(0.1, 1.0));
        let body = world.create_body(BodyDef::dynamic().position([0.0, 2.0]).linear_velocity([0.0, -speed]))?;
        let (half_width, half_height) = (random.between(0.05, 1.0), random.between(0.05, 1.0));
        let geometries: Vec<Geometry> = match random.below(4) {
            0 => vec![Polygon::rectangle(half_width, half_height).into()],
            1 => vec![Polygon::rectangle(half_width, half_height).rounded(0.1).into()],
            2 => vec![Capsule::new([-half_width, 0.0], [half_width, 0.0], half_height).into()],
            _ => [-half_width, half_width].map(|x| Circle::new([x, 0.0], half_height).into()).to_vec(),
        };
        for geometry in geometries {
            world.create_shape(body, ShapeDef::new(geometry).restitution(restitution))?;
        }
        world.run(90);
        let (velocity, spin) =
            (world.body(body)?.linear_velocity() / speed, world.body(body)?.angular_velocity() / speed);
        at_most("the spin for each m/s", spin.abs(), 1e-3)?;
        at_most("the velocity's error", velocity.distance(Vec2::new(0.0, restitution)), 1e-3)
    });
}

#[test]
fn random_bouncing_shapes_never_gain_energy() {
    for_all_seeds(|random| {
        let mut world = floored_world();
        for side in [-1.0, 1.0] {
            let wall =
                BodyDef::fixed().position([side * 6.0, 20.0]).rotation(Rot::from_angle(random.between(-0.02, 0.02)));
            world.spawn(wall, ShapeDef::rectangle(1.0, 30.0));
        }
        let (is_perfect, count) = (random.chance(0.5), 1 + random.below(8));
        for place in 0..count {
            let at =
                [2.2 * f64::from(place % 4) - 3.3, 2.2 * f64::from(place / 4) + f64::from(random.between(2.5, 2.7))];
            let velocity = [random.between(-4.0, 4.0), random.between(-4.0, 4.0)];
            let body = BodyDef::dynamic().position(at).rotation(Rot::from_angle(random.between(0.0, 6.3)));
            let (friction, restitution) =
                if is_perfect { (0.0, 1.0) } else { (random.between(0.0, 1.0), random.between(-0.3, 1.3)) };
            let shape = random_shape(random, 1.0).density(random.between(0.3, 3.0));
            world.spawn(
                body.linear_velocity(velocity),
                shape.friction(friction).restitution(restitution.clamp(0.0, 1.0)),
            );
        }
        let before = energy(&world);
        at_most("the gain", peak(&mut world, 600, energy) / before - 1.0, 0.01)
    });
}

#[test]
fn a_lower_threshold_lets_a_slow_ball_bounce_and_a_pile_still_sleeps() -> Outcome {
    let mut world = floored_world();
    world.set_bounce_threshold(0.0)?;
    let start = BodyDef::dynamic().position([0.0, 0.6]).linear_velocity([3.0, -0.1]).gravity_scale(0.0);
    let pong = world.spawn(start, ShapeDef::circle(0.5).restitution(1.0).friction(0.0));
    let pile = [0.6, 1.7, 2.8]
        .map(|y| world.spawn(BodyDef::dynamic().position([-9.0, y]), ShapeDef::rectangle(0.5, 0.5).restitution(0.6)));
    world.run(600);
    assert_near(world.body(pong)?.linear_velocity().distance(Vec2::new(3.0, 0.1)), 0.0, 1e-5);
    assert!(!world.body(pile[2])?.is_awake());
    assert_eq!(World::new(World::from_snapshot(&world.snapshot())?.def())?.bounce_threshold(), 0.0);
    Ok(())
}

#[test]
fn a_bumper_throws_a_ball_back_faster() -> Outcome {
    let mut world = weightless_world();
    world.spawn(BodyDef::fixed(), ShapeDef::circle(0.5).restitution(2.5));
    let ball = world.spawn(BodyDef::dynamic().position([2.0, 0.0]).linear_velocity([-4.0, 0.0]), ShapeDef::circle(0.2));
    world.run(30);
    assert_near(world.body(ball)?.linear_velocity().x, 10.0, 1e-4);
    Ok(())
}
