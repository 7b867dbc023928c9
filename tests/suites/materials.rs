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
