//! The rules of mixing, and rolling resistance, against closed forms.

use maul_core::*;

use crate::support::*;

#[test]
fn the_later_of_two_rules_mixes_friction_and_restitution() -> Outcome {
    use Mixing::*;
    // For values of 0.2 and 0.8.
    let cases = [
        ([Unset, Unset], [0.4, 0.8]),
        ([GeometricMean, Unset], [0.4, 0.4]),
        ([Unset, Average], [0.5, 0.5]),
        ([Min, Average], [0.2, 0.2]),
        ([Min, Product], [0.16, 0.16]),
        ([Max, Product], [0.8, 0.8]),
    ];
    for ([of_floor, of_box], [friction, restitution]) in cases {
        let mut world = empty_world();
        let ground = world.create_body(BodyDef::fixed())?;
        let floor = ChainDef::polyline([[99.0, 0.0], [-99.0, 0.0]]).friction(0.2).restitution(0.2);
        world.create_chain(ground, floor.friction_mixing(of_floor).restitution_mixing(of_floor))?;
        let shape = ShapeDef::rectangle(0.5, 0.1).friction(0.8).restitution(0.8);
        let slider = world.spawn(BodyDef::dynamic().position([0.0, 0.1]).linear_velocity([9.0, 0.0]), shape.clone());
        let thrown = BodyDef::dynamic().position([-9.0, 1.0]).linear_velocity([0.0, -5.0]).gravity_scale(0.0);
        let bouncer = world.spawn(thrown, shape.restitution_mixing(of_box));
        world.shape_mut(world.shape_of(slider))?.set_mixing(of_box, Unset)?;
        world.run(30);
        assert_near(world.body(slider)?.linear_velocity().x, 9.0 - friction * G * 0.5, 0.01);
        assert_near(world.body(bouncer)?.linear_velocity().y, 5.0 * restitution, 1e-3);
    }
    Ok(())
}

#[test]
fn rolling_resistance_slows_a_disc_by_two_thirds_of_its_share_of_gravity_until_it_sleeps() -> Outcome {
    for (of_floor, of_disc, radius) in [(0.0, 0.15, 0.5), (0.15, 0.05, 0.1)] {
        let mut world = floored_world();
        let floor = world.shapes().next().ok_or("no floor")?.id();
        world.shape_mut(floor)?.set_rolling_resistance(of_floor)?;
        let rolling = BodyDef::dynamic().position([0.0, radius.into()]).linear_velocity([3.0, 0.0]);
        let disc =
            world.spawn(rolling.angular_velocity(-3.0 / radius), ShapeDef::circle(radius).rolling_resistance(of_disc));
        world.run(60);
        // The torque c·m·g·r acts on the inertia about the contact, 3/2·m·r².
        assert_near(world.body(disc)?.linear_velocity().x, 3.0 - 2.0 / 3.0 * 0.15 * G, 0.01);
        world.run(180);
        assert!(!world.body(disc)?.is_awake());
    }
    Ok(())
}

#[test]
fn a_disc_holds_on_a_slope_whose_tangent_is_below_its_rolling_resistance() -> Outcome {
    for (tangent, holds) in [(0.19, true), (0.21, false)] {
        let mut world = floored_world();
        world.set_gravity([10.0 * tangent, -10.0])?;
        world.set_sleep_enabled(false)?;
        let disc = world.spawn(BodyDef::dynamic().position([0.0, 0.5]), ShapeDef::circle(0.5).rolling_resistance(0.2));
        world.run(300);
        assert_eq!(world.body(disc)?.position().x < 0.01, holds);
    }
    Ok(())
}
