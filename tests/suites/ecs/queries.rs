//! The scenario about rays, sweeps and boxes. Nothing in it moves, so every figure is geometry.

use super::*;

fn at(x: f64, y: f64) -> DVec2 {
    LANE + DVec2::new(x, y)
}

#[test]
fn rays_and_sweeps() -> Outcome {
    let mut lab = Lab::new();
    let sensor = lab.add([2.0, 0.0], body(Static, cube().is_sensor(true)));
    let [near, _, far] = [[5.0, 0.0], [8.0, 0.0], [10.0, 10.0]].map(|place| lab.add(place, body(Static, cube())));
    lab.add([5.0, 20.8], body(Static, ball(0.1)));
    lab.tick();
    // A body of the game's own is no entity, and hides none.
    let own = lab.world.create_body(maul_core::BodyDef::fixed().position(at(3.5, 0.0)))?;
    lab.world.create_shape(own, maul_core::ShapeDef::circle(0.2))?;

    let hit = lab.ray([0.0, 0.0], [20.0, 0.0]).ok_or("a miss")?;
    assert_near(hit.fraction, 0.225, 1e-3);
    assert!(
        hit.collider.entity == near
            && hit.point.distance(at(4.5, 0.0)) < 0.02
            && hit.normal.distance(DVec2::NEG_X) < 1e-3
    );
    assert_eq!(
        (
            lab.ray([5.0, 0.0], [5.0, 0.0]),
            lab.ray([5.0, 0.0], [9.0, 0.0]).map(|hit| (hit.collider.entity, hit.fraction))
        ),
        (None, Some((near, 0.0)))
    );
    let sensors_too = Some(QueryFilter::default().sensors(true));
    assert_eq!(
        lab.physics.cast_ray(&lab.world, at(0.0, 0.0), at(20.0, 0.0), sensors_too)?.map(|hit| hit.collider.entity),
        Some(sensor)
    );

    let sweep = |y, radius, cap| lab.physics.cast_circle(&lab.world, at(0.0, y), at(20.0, y), radius, cap, None);
    for cap in [0.0, -1.0, 0.5, 1.0, 7.0] {
        let hit = sweep(10.0, 0.5, cap)?.ok_or("a miss")?;
        assert!(hit.collider.entity == far && (hit.fraction - 0.45).abs() < 2e-3);
    }
    assert_eq!([sweep(10.0, 0.5, 0.225)?, sweep(10.0, 0.0, 1.0)?, sweep(10.0, -1.0, 1.0)?], [None; 3]);
    assert_eq!(sweep(0.0, 1e-9, 1.0)?.map(|hit| hit.collider.entity), Some(near));
    // (5 − √(1.1² − 0.8²)) / 20
    assert_near(sweep(20.0, 1.0, 1.0)?.ok_or("a miss")?.fraction, 0.2123, 5e-3);
    assert_eq!(lab.physics.cast_circle(&lab.world, at(5.0, 0.0), at(5.0, 0.0), 1.0, 1.0, None)?, None);
    assert!(
        sweep(f64::NAN, 1.0, 1.0).is_err()
            && lab.physics.cast_ray(&lab.world, at(0.0, 0.0), [f64::INFINITY; 2], None).is_err()
    );
    Ok(())
}

#[test]
fn a_box_meets_true_geometry_whatever_its_size() -> Outcome {
    let mut lab = Lab::new();
    let plank = lab.add([0.0, 0.0], body(Static, slab(2.0, 0.1)));
    lab[plank].transform.rotation = FRAC_PI_4;
    let others = [ball(1.0), sample(ShapeType::Capsule), sample(ShapeType::StaticChainLoop), cube().is_sensor(true)];
    let mut x = 0.0;
    let [disc, capsule, ring, _] = others.map(|shape| {
        x += 10.0;
        lab.add([x, 0.0], body(Static, shape))
    });
    lab.tick();
    assert_eq!((lab.probe([1.4, -1.4]), lab.probe([1.4, 1.4])), (vec![], vec![(plank, 0)]));
    let overlap = |a, b| {
        lab.physics
            .overlap_aabb(&lab.world, a, b, None)
            .map(|found| Vec::from_iter(found.iter().map(|collider| collider.entity)))
    };
    // The corner (0.7, 0.7) is just inside the disc, and (0.71, 0.71) just outside.
    assert_eq!(
        [overlap(at(10.7, 0.7), at(12.0, 2.0))?, overlap(at(10.71, 0.71), at(12.0, 2.0))?],
        [vec![disc], vec![]]
    );
    assert_eq!(
        [overlap(at(20.0, 2.0), at(20.1, 0.299))?, overlap(at(20.75, 2.0), at(21.0, 0.2))?],
        [vec![capsule], vec![]]
    );
    assert_eq!(
        [overlap(at(29.0, -1.0), at(31.0, 1.0))?, overlap(at(32.999, 0.0), at(35.0, 1.0))?],
        [vec![], vec![ring]]
    );
    let all = vec![plank, disc, capsule, ring];
    assert_eq!(
        [overlap(at(50.0, 1e-9), at(-5.0, 0.0))?, overlap(DVec2::splat(-1e300), DVec2::splat(1e300))?],
        [all.clone(), all]
    );
    assert_eq!([overlap(at(-5.0, 0.0), at(50.0, 0.0))?, overlap(at(10.0, -5.0), at(10.0, 5.0))?], [vec![], vec![]]);
    Ok(())
}
