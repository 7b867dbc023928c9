//! A floor of chains, segments or tiles is the same as one slab.

use maul_core::*;

use crate::properties::for_all_seeds;
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Floor {
    Slab,
    Chain,
    Segments,
    Tiles,
}

const PIECED: [Floor; 3] = [Floor::Chain, Floor::Segments, Floor::Tiles];
/// To each side of the origin (m).
const REACH: f32 = 40.0;

/// The top is at y = 0, with a seam at every multiple of `pitch`.
fn build(floor: Floor, pitch: f32) -> Outcome<World> {
    let mut world = empty_world();
    let (ground, count) = (world.create_body(BodyDef::fixed())?, (REACH / pitch) as i32);
    let seams = Vec::from_iter((-count..=count).rev().map(|index| Vec2::new(index as f32 * pitch, 0.0)));
    match floor {
        Floor::Slab => _ = world.spawn(BodyDef::fixed().position([0.0, -0.5]), ShapeDef::rectangle(REACH, 0.5)),
        Floor::Chain => _ = world.create_chain(ground, ChainDef::polyline(seams))?,
        Floor::Segments => seams
            .windows(2)
            .try_for_each(|ends| world.create_shape(ground, ShapeDef::segment(ends[0], ends[1])).map(drop))?,
        Floor::Tiles => {
            for seam in seams {
                let middle = seam.as_dvec2() + Position::new(0.5 * f64::from(pitch), -0.5);
                world.spawn(BodyDef::fixed().position(middle), ShapeDef::rectangle(0.5 * pitch, 0.5));
            }
        }
    }
    Ok(world)
}

/// A shape that can lie flat, and how far below its origin it reaches.
fn lying_shape(random: &mut Random) -> (Geometry, f32) {
    let depth = random.between(0.1, 1.0);
    let half_width = depth * random.between(1.0, 2.0);
    let geometry = match random.below(4) {
        0 => Circle::new(Vec2::ZERO, depth).into(),
        1 => Capsule::new([-half_width, 0.0], [half_width, 0.0], depth).into(),
        2 => Polygon::rectangle(half_width, depth).into(),
        _ => Polygon::rectangle(half_width, 0.7 * depth).rounded(0.3 * depth).into(),
    };
    (geometry, depth)
}

/// Where a body is on each of 90 steps.
fn path(mut world: World, body: &BodyDef, shape: &ShapeDef) -> Vec<Position> {
    let body = world.spawn(body.clone(), shape.clone());
    let step = |_| {
        world.run(1);
        world.body(body).unwrap().position()
    };
    (0..90).map(step).collect()
}

#[test]
fn a_fast_disc_does_not_hop_on_a_flat_chain() -> Outcome {
    for (radius, speed, friction) in [(0.5, 10.0, 0.0), (0.5, 20.0, 0.6), (1.0, 13.0, 0.6), (2.0, 17.0, 0.0)] {
        let start = BodyDef::dynamic().position([0.0, radius.into()]).linear_velocity([speed, 0.0]);
        for at in path(build(Floor::Chain, 0.37)?, &start, &ShapeDef::circle(radius).friction(friction)) {
            assert_near(at.y, radius.into(), 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_body_slides_and_rolls_over_seams_as_over_a_slab() {
    for_all_seeds(|random| {
        let (pitch, (geometry, depth)) = (random.between(0.2, 2.0), lying_shape(random));
        let start = BodyDef::dynamic().position([random.between(-2.0, 2.0), depth].map(f64::from));
        let start = start.linear_velocity([random.between(-20.0, 20.0), 0.0]);
        let shape = ShapeDef::new(geometry).friction(if random.chance(0.5) { 0.0 } else { random.between(0.0, 0.6) });
        let on_slab = path(build(Floor::Slab, pitch)?, &start, &shape);
        for floor in PIECED {
            for (found, expected) in path(build(floor, pitch)?, &start, &shape).into_iter().zip(&on_slab) {
                at_most(&format!("on {floor:?}, the hop"), (found.y - expected.y).abs(), 1e-3)?;
                at_most(&format!("on {floor:?}, the lag"), (found.x - expected.x).abs(), 0.02)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_cast_that_meets_a_seam_gets_the_floors_normal() {
    for_all_seeds(|random| {
        let (pitch, (geometry, _)) = ([0.25, 0.3, 0.5, 1.0, 1.7][random.below(5) as usize], lying_shape(random));
        let rotation = if random.chance(0.5) { Rot::IDENTITY } else { Rot::from_angle(random.between(0.0, 6.3)) };
        let travel = Vec2::new([0.0, 3.0, -3.0, random.between(-9.0, 9.0)][random.below(4) as usize], -3.0);
        let is_ray = random.chance(0.2);
        let cast = |world: &World, from: Position| match is_ray {
            true => world.cast_ray_all(from, travel, QueryFilter::default()),
            false => world.cast_shape_all(geometry, Transform::new(from, rotation), travel, QueryFilter::default()),
        };
        // Shifted so that the point which first meets the slab is on a seam.
        let (slab, from) = (build(Floor::Slab, pitch)?, Position::new(0.0, 3.0));
        let expected = cast(&slab, from)?[0];
        let from = from + Position::X * (f64::from(pitch * random.below(9) as f32) - expected.point.x);
        for floor in PIECED {
            let hits = cast(&build(floor, pitch)?, from)?;
            at_most(
                &format!("on {floor:?}, the fraction's error"),
                (hits[0].fraction - expected.fraction).abs(),
                1e-5,
            )?;
            for hit in hits.iter().filter(|hit| hit.fraction <= hits[0].fraction) {
                at_most(&format!("on {floor:?}, the lean"), hit.normal.distance(Vec2::Y), 1e-4)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_box_that_is_cast_along_a_floor_meets_only_the_wall_that_stands_on_it() -> Outcome {
    for floor in PIECED {
        let mut world = build(floor, 0.5)?;
        world.spawn(BodyDef::fixed().position([5.5, 1.0]), ShapeDef::rectangle(0.5, 1.0));
        let (from, filter) = (Transform::at([0.1, 0.5]), QueryFilter::default());
        let hit = world.cast_shape(Polygon::rectangle(0.4, 0.5), from, [9.0, 0.0], filter)?.ok_or("no hit")?;
        assert_eq!((hit.fraction, hit.normal), (0.5, -Vec2::X), "{floor:?}");
    }
    Ok(())
}
