//! Hulls, decomposition and shattering.

use maul_core::*;

use crate::support::*;

fn area(points: &[Vec2]) -> f64 {
    (0..points.len()).map(|i| 0.5 * points[i].as_dvec2().perp_dot(points[(i + 1) % points.len()].as_dvec2())).sum()
}

fn on_circle(count: u32, mut radius: impl FnMut() -> f32) -> Vec<Vec2> {
    (0..count)
        .map(|i| Rot::from_angle(std::f32::consts::TAU * i as f32 / count as f32).rotate([radius(), 0.0]))
        .collect()
}

#[test]
fn a_hull_welds_merges_and_ignores_order() -> Outcome {
    let mut cloud = vec![[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0], [1.0, 0.5], [1.0, -0.008], [2.01, 1.01]];
    let hull = Polygon::hull(&cloud, 0.0)?;
    assert_eq!(hull.vertices(), [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]].map(Vec2::from));
    cloud.reverse();
    assert_eq!(Polygon::hull(&cloud, 0.0)?, hull);
    assert!(matches!(Polygon::hull(&on_circle(9, || 1.0), 0.0), Err(Error::Limit { .. })));
    assert!(matches!(Polygon::hull(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], 0.0), Err(Error::Invalid { .. })));
    assert!(Polygon::hull(&[Vec2::ZERO; 0], 0.0).is_err());
    Ok(())
}

#[test]
fn decomposing_keeps_all_the_area() -> Outcome {
    let mut random = Random::new(1);
    let comb = [[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let mut outlines = vec![on_circle(64, || 2.0), comb.map(|[x, y]| Vec2::new(x as f32, y as f32)).to_vec()];
    outlines.extend((4..40).map(|count| on_circle(count, || random.between(1.0, 3.0))));
    for outline in outlines {
        let pieces = Polygon::decompose(&outline)?;
        assert_near(pieces.iter().map(|piece| area(piece.vertices())).sum::<f64>(), area(&outline), 1e-5);
        assert!(
            pieces.len() <= outline.len() - 2 && pieces.iter().all(|piece| Polygon::new(piece.vertices(), 0.0).is_ok())
        );
    }
    Ok(())
}

#[test]
fn a_bad_outline_is_refused_with_its_fault() {
    let outlines: [(&[[f32; 2]], &str); 5] = [
        (&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]], "counter-clockwise"),
        (&[[0.0, 0.0], [2.0, 0.0], [0.0, 1.0], [1.0, 1.0]], "crosses itself"),
        (&[[0.0, 0.0], [2.0, 0.0], [1.0, 0.0], [1.0, 1.0]], "within 0.005 m"),
        (&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [1.0, 1.0]], "within 0.005 m"),
        (&[[0.0, 0.0], [900.0, 0.0], [900.0, 0.02], [0.0, 0.02]], "too thin"),
    ];
    for (outline, fault) in outlines {
        let refusal = Polygon::decompose(outline).unwrap_err().to_string();
        assert!(refusal.contains(fault), "{refusal}");
    }
}

#[test]
fn shattering_conserves_mass_momentum_and_energy() -> Outcome {
    let mut world = World::new(WorldDef::default().body_capacity(4))?;
    let def = BodyDef::dynamic()
        .position([5.0, 1.0])
        .rotation(Rot::from_angle(1.0))
        .linear_velocity([2.0, 1.0])
        .angular_velocity(3.0);
    let slab = world.spawn(def, ShapeDef::rectangle(1.0, 0.5).density(2.0).friction(0.2));
    let halves = [-0.5, 0.5].map(|x| Polygon::rectangle(0.5, 0.5).transformed([x, 0.0], Rot::IDENTITY));
    let (energy, hash) = (world.kinetic_energy(), world.hash());
    assert_near(energy, 0.5 * 4.0 * 5.0 + 0.5 * (4.0 * 5.0 / 12.0) * 9.0, 1e-5);
    assert!(world.shatter(slab, &[halves, halves].concat()).is_err() && world.hash() == hash);

    let pieces = world.shatter(slab, &halves)?;
    assert!(world.body(slab).is_err() && pieces.len() == 2 && world.shapes().all(|shape| shape.friction() == 0.2));
    assert_near(
        world.bodies().map(|body| body.mass() * body.linear_velocity()).sum::<Vec2>().distance(Vec2::new(8.0, 4.0)),
        0.0,
        1e-5,
    );
    assert_near(world.kinetic_energy(), energy, 1e-4);
    Ok(())
}
