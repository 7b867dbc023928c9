//! Hulls, decomposition and shattering.

use std::f32::consts::PI;

use maul_core::*;

use crate::properties::seeds;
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

/// Whether `point` is inside an odd number of the rings, and its distance from the nearest.
fn locate(rings: &[Vec<Vec2>], point: Vec2) -> (bool, f32) {
    let (mut is_inside, mut nearest) = (false, f32::MAX);
    for (&a, &b) in rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))) {
        is_inside ^= (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y);
        let share = ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
        let distance = point.distance(a + share * (b - a));
        nearest = if distance < nearest { distance } else { nearest };
    }
    (is_inside, nearest)
}

/// Checks the pieces against the region at random points, and by their area. The first ring is the outline.
#[track_caller]
fn assert_covered(rings: &[Vec<Vec2>], random: &mut Random, area_tolerance: f64) {
    let pieces = Polygon::decompose_with_holes(&rings[0], &rings[1..]).unwrap();
    assert!(pieces.iter().all(|piece| Polygon::new(piece.vertices(), 0.0).is_ok()));
    let expected = area(&rings[0]).abs() - rings[1..].iter().map(|hole| area(hole).abs()).sum::<f64>();
    assert_near(pieces.iter().map(|piece| area(piece.vertices())).sum::<f64>() / expected, 1.0, area_tolerance);
    let (corners, pieces) = (rings.concat(), Vec::from_iter(pieces.iter().map(|piece| [piece.vertices().to_vec()])));
    for _ in 0..40 {
        let [a, b] = [(); 2].map(|()| corners[random.below(corners.len() as u32) as usize]);
        let point = a + random.between(0.0, 1.0) * (b - a) + Vec2::new(random.between(-0.03, 0.03), 0.013);
        let (is_inside, distance) = locate(rings, point);
        let covers = pieces.iter().any(|piece| locate(piece, point).0);
        assert!(covers == is_inside || distance < 0.011, "{point} is {distance} m from the outline");
    }
}

#[test]
fn a_stroke_with_round_ends_keeps_its_area() {
    let cap = |side: f32| {
        (0..=16).map(move |i| side * (Vec2::X * 0.5 + Rot::from_angle((i - 8) as f32 * PI / 16.0).rotate([0.05, 0.0])))
    };
    // Its edges of 0.0098 m are taken two at a time, which costs each cap 2% of its area.
    assert_covered(&[cap(1.0).chain(cap(-1.0)).collect()], &mut Random::new(1), 0.002);
}

#[test]
fn an_outline_is_taken_as_editors_save_it() -> Outcome {
    let ell = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]].map(|[x, y]| Vec2::new(x as f32, y as f32)).to_vec();
    let dense = (0..6).flat_map(|edge| (0..600).map(move |step| (edge, step as f32 / 600.0)));
    let variants = [
        ell.iter().rev().copied().collect(),
        [&ell[..], &ell[..1]].concat(),
        ell.iter().flat_map(|&point| [point; 2]).collect(),
        Vec::from_iter(dense.map(|(edge, share)| ell[edge] + share * (ell[(edge + 1) % 6] - ell[edge]))),
    ];
    for outline in variants {
        let pieces = Polygon::decompose(&outline)?;
        assert_eq!((pieces.len(), pieces.iter().map(|piece| area(piece.vertices())).sum::<f64>()), (2, 3.0));
    }
    Ok(())
}

#[test]
fn random_outlines_with_holes_are_covered_whole() {
    for seed in seeds() {
        let mut random = Random::new(seed);
        let count = if seed % 24 == 5 { 1500 } else { 5 + random.below(120) };
        let (scale, roughness) =
            ([0.2, 1.0, 30.0][random.below(3) as usize], [0.0, 0.05, 1.0][random.below(3) as usize]);
        // The outline stays beyond 2.4, and each hole within its own square of a grid that ends before that.
        let mut rings = vec![on_circle(count, || 3.0 + random.between(0.0, 3.0 * roughness))];
        for cell in 0..random.below(10) {
            let (middle, corners) = (Vec2::new((cell % 3) as f32 - 1.0, (cell / 3) as f32 - 1.0), 3 + random.below(40));
            let hole = on_circle(corners, || random.between(0.1, 0.48));
            rings.push(hole.into_iter().map(|point| point + middle).collect());
        }
        for ring in &mut rings {
            ring.iter_mut().for_each(|point| *point *= scale);
            if random.chance(0.5) {
                ring.reverse();
            }
        }
        let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
        let perimeter: f32 = edges.map(|(a, b)| a.distance(*b)).sum();
        // At worst a band of 0.011 m along the edges, of an area of at least 10 at full scale. Large ones are exact.
        let tolerance = if scale > 1.0 { 1e-5 } else { 0.011 * perimeter / (10.0 * scale * scale) };
        println!("seed {seed}");
        assert_covered(&rings, &mut random, tolerance.into());
    }
}

#[test]
fn a_bad_outline_is_refused_with_its_fault() {
    let square = |x: f32, side: f32| vec![[x, 1.0], [x + side, 1.0], [x + side, 1.0 + side], [x, 1.0 + side]];
    let field = vec![[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]];
    let regions = [
        (
            vec![[0.0, 0.0], [2.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
            vec![],
            "crosses itself, in the edges from point 1 and point 3",
        ),
        (vec![[0.0, 0.0], [2.0, 0.0], [1.0, 0.0], [1.0, 1.0]], vec![], "point 2 is on the edge from point 0"),
        (vec![[0.0, 0.0], [1.0, 0.0], [0.0, 0.0]], vec![], "three different points"),
        (vec![[0.0, 0.0], [9e4, 0.0], [9e4, 0.002], [0.0, 0.002]], vec![], "too thin"),
        (vec![[0.0, 0.0]; 4097], vec![], "4096"),
        (field.clone(), vec![square(8.0, 2.0)], "crosses itself, in the edges from point 1 and point 0 of hole 0"),
        (field.clone(), vec![square(1.0, 1.0), square(12.0, 1.0)], "hole 1 outside the outline"),
        (
            field,
            vec![vec![[0.5, 0.5], [8.0, 0.5], [0.5, 8.0]], square(1.0, 1.0)],
            "hole 1 outside the outline, or in another",
        ),
    ];
    for (outline, holes, fault) in regions {
        let refusal = Polygon::decompose_with_holes(&outline, &holes).map(drop).unwrap_err().to_string();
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
