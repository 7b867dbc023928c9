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
