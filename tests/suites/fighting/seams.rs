//! Bodies that slide and roll over flush shapes.

use super::*;

/// Lays 100 m of floor whose top is the x axis of `frame`, from x = -5.
type Paver = fn(&mut World, Transform);

fn tiles(world: &mut World, frame: Transform, width: f32, tile: impl Fn(u32) -> Vec<ShapeDef>) {
    for index in 0..(100.0 / width) as u32 {
        let place = frame.position + frame.rotation.rotate([(index as f32 + 0.5) * width - 5.0, 0.0]).as_dvec2();
        let body = world.create_body(BodyDef::fixed().position(place).rotation(frame.rotation)).unwrap();
        tile(index).into_iter().for_each(|shape| _ = world.create_shape(body, shape).unwrap());
    }
}

fn brick(half_width: f32, half_height: f32) -> ShapeDef {
    ShapeDef::new(Polygon::rectangle(half_width, half_height).transformed([0.0, -half_height], Rot::IDENTITY))
}

fn triangle(points: [[f32; 2]; 3]) -> ShapeDef {
    ShapeDef::new(Polygon::new(&points, 0.0).unwrap())
}

const FLOORS: [(&str, Paver); 8] = [
    ("tiles", |world, frame| tiles(world, frame, 1.0, |_| vec![brick(0.5, 0.5)])),
    ("small tiles", |world, frame| tiles(world, frame, 0.25, |_| vec![brick(0.125, 0.125)])),
    ("uneven tiles", |world, frame| tiles(world, frame, 1.0, |index| vec![brick(0.5, 0.05 + (index % 3) as f32)])),
    ("overlapping tiles", |world, frame| tiles(world, frame, 1.0, |_| vec![brick(0.7, 0.5)])),
    ("tiles 2 mm apart", |world, frame| tiles(world, frame, 1.0, |_| vec![brick(0.499, 0.5)])),
    ("triangles", |world, frame| {
        let [left, right] = [-0.5, 0.5].map(|x| [x, 0.0]);
        tiles(world, frame, 1.0, |_| {
            vec![triangle([left, [0.0, -1.0], right]), triangle([right, [0.0, -1.0], [1.0, -1.0]])]
        })
    }),
    ("segments and tiles", |world, frame| {
        tiles(world, frame, 1.0, |index| {
            vec![if index % 3 == 0 { brick(0.5, 0.5) } else { ShapeDef::segment([-0.5, 0.0], [0.5, 0.0]) }]
        })
    }),
    ("one-way and solid tiles", |world, frame| {
        tiles(world, frame, 1.0, |index| vec![brick(0.5, 0.1).one_way(if index % 3 == 0 { [0.0; 2] } else { UP })])
    }),
];

/// Each with its height above the floor, and its spin for each m/s.
fn riders() -> [(&'static str, ShapeDef, MotionLocks, f32, f32); 5] {
    let (upright, free) = (MotionLocks::ROTATION, MotionLocks::default());
    [
        ("upright box", ShapeDef::rectangle(0.4, 0.9).friction(0.0), upright, 0.9, 0.0),
        ("crate", ShapeDef::rectangle(0.3, 0.2).friction(0.0), free, 0.2, 0.0),
        ("plank", ShapeDef::rectangle(1.7, 0.1).friction(0.0), free, 0.1, 0.0),
        ("capsule", ShapeDef::capsule(0.6, 0.3).friction(0.0), upright, 0.9, 0.0),
        ("wheel", ShapeDef::circle(0.5), free, 0.5, -2.0),
    ]
}

/// The speed along the floor must hold within 0.1%, and that off it stay under 0.01 m/s.
fn assert_glides(world: &mut World, frame: Transform, rider: usize, speed: f32, frames: u32, floor: &str) -> Outcome {
    let (name, shape, locks, height, spin) = riders()[rider].clone();
    let start = frame.position + frame.rotation.rotate([if speed > 0.0 { 0.03 } else { 90.03 }, height]).as_dvec2();
    let body = BodyDef::dynamic().position(start).rotation(frame.rotation).locks(locks).angular_velocity(spin * speed);
    let body = world.spawn(body.linear_velocity(frame.rotation.rotate([speed, 0.0])), shape);
    simulate(world, frames, leave_alone, |world, step| {
        let velocity = frame.rotation.inverse().rotate(world.body(body)?.linear_velocity());
        let is_smooth = (velocity.x / speed - 1.0).abs() < 1e-3 && velocity.y.abs() < 0.01;
        assert!(is_smooth, "a {name} on {floor} has {velocity} in frame {step}");
        Ok(())
    })
}

#[test]
fn everything_glides_over_every_kind_of_floor() -> Outcome {
    for ((floor, pave), rider) in FLOORS.into_iter().flat_map(|floor| (0..5).map(move |rider| (floor, rider))) {
        for (speed, frames) in [(8.0, if floor == "tiles" { 600 } else { 150 }), (-0.9, 150), (-37.0, 100)] {
            let mut world = empty_world();
            pave(&mut world, Transform::default());
            assert_glides(&mut world, Transform::default(), rider, speed, frames, floor)?;
        }
    }
    Ok(())
}

#[test]
fn so_it_does_along_walls_ceilings_and_slopes_far_from_the_origin() -> Outcome {
    for (degrees, rider) in
        [90.0f32, 180.0, -33.0].into_iter().flat_map(|degrees| (0..5).map(move |rider| (degrees, rider)))
    {
        let frame = Transform::new([3000.0, -700.0], Rot::from_angle(degrees.to_radians()));
        let mut world = World::new(WorldDef::default().gravity(frame.rotation.rotate([0.0, -10.0])))?;
        FLOORS[0].1(&mut world, frame);
        assert_glides(&mut world, frame, rider, 8.0, if rider == 0 { 600 } else { 150 }, "turned tiles")?;
    }
    Ok(())
}

#[test]
fn so_it_does_over_the_chunks_of_terrain() -> Outcome {
    for rider in 0..5 {
        let ground = TerrainSettings::default().width(3200).height(64).chunk_size(64).origin([-5.0, 0.5]);
        let mut world = World::new(WorldDef::default().terrain(ground))?;
        world.terrain_mut()?.fill([0, 16], 200, 16, [1; 600])?;
        // Caves just under the surface cut it into many thin pieces.
        for cave in 0..40 {
            world.terrain_mut()?.carve(Brush::circle([170.0 + 23.0 * cave as f32, 26.0], 7.0))?;
        }
        assert_glides(&mut world, Transform::default(), rider, 8.0, 240, "terrain")?;
    }
    Ok(())
}

#[test]
fn a_box_pressed_into_a_corner_of_tiles_slides_along_both() -> Outcome {
    let mut world = World::new(WorldDef::default().gravity([-30.0, -10.0]))?;
    for (x, y) in (-1..3).flat_map(|x| (-1..12).map(move |y| (x as f32, y as f32))).filter(|&(x, y)| x < 0.0 || y < 0.0)
    {
        slab(&mut world, [x, y], [x + 1.0, y + 1.0]);
    }
    let start = BodyDef::dynamic().position([0.4, 0.9]).locks(MotionLocks::ROTATION).linear_velocity([0.0, 12.0]);
    let body = world.spawn(start, ShapeDef::rectangle(0.4, 0.9).friction(0.0));
    simulate(&mut world, 200, leave_alone, |world, frame| {
        let (velocity, free) = (world.body(body)?.linear_velocity(), 12.0 - G * f64::from(frame + 1) / 60.0);
        assert_near(velocity.x, 0.0, 0.01);
        if frame < 140 {
            assert_near(velocity.y, free, 1e-3);
        }
        Ok(())
    })?;
    assert_near(world.body(body)?.position().distance([0.4, 0.9].into()), 0.0, 0.002);
    Ok(())
}

#[test]
fn real_edges_and_steps_are_still_felt() -> Outcome {
    // A step of 3 cm stops a box, unless the box's filter lets it through.
    for (mask, is_stopped) in [(u64::MAX, true), (1, false)] {
        let mut world = empty_world();
        FLOORS[0].1(&mut world, Transform::default());
        let step = slab(&mut world, [2.0, -1.0], [3.0, 0.03]);
        world.shape_mut(world.shape_of(step))?.set_filter(Filter::new(2, u64::MAX))?;
        let start = BodyDef::dynamic().position([0.0, 0.9]).locks(MotionLocks::ROTATION).linear_velocity([3.0, 0.0]);
        let body = world.spawn(start, riders()[0].1.clone().filter(Filter::new(1, mask)));
        world.run(120);
        assert_near(world.body(body)?.position().x, if is_stopped { 1.6 } else { 6.0 }, 0.01);
    }

    // A plank that overhangs two tiles at both ends lies still, and sleeps.
    let mut world = empty_world();
    let tiles = [-1.0, 0.0].map(|x| slab(&mut world, [x, -1.0], [x + 1.0, 0.0]));
    let plank = world.spawn(
        BodyDef::dynamic().position([0.3, 0.2]).rotation(Rot::from_angle(0.02)),
        riders()[2].1.clone().friction(0.6),
    );
    world.run(120);
    assert!(!world.body(plank)?.is_awake());
    assert_near(world.body(plank)?.position().y, 0.1, 0.001);

    // A ball beside a seam falls when its own tile goes.
    world.destroy_body(plank)?;
    let ball = world.spawn(BodyDef::dynamic().position([0.1, 0.4]), ShapeDef::circle(0.4));
    world.run(60);
    world.destroy_body(tiles[1])?;
    world.run(120);
    assert!(world.body(ball)?.position().y < -2.0);
    Ok(())
}

#[test]
fn bodies_that_tumble_down_hills_of_tiles_never_sink_in() -> Outcome {
    let (mut world, mut random) = (empty_world(), Random::new(5));
    let heights =
        Vec::from_iter((-12..=12).map(|x: i32| 0.04 * (x * x) as f32 + [0.0, 0.0, 0.3][random.below(3) as usize]));
    let ground = world.create_body(BodyDef::fixed())?;
    for (x, pair) in (-12..).map(|x| x as f32).zip(heights.windows(2)) {
        let column = [[x, pair[0]], [x, -1.0], [x + 1.0, -1.0], [x + 1.0, pair[1]]];
        world.create_shape(ground, ShapeDef::new(Polygon::new(&column, 0.0)?))?;
    }
    let bodies = Vec::from_iter((0..30).map(|place| {
        let shape =
            riders()[[0, 1, 3, 4][place % 4]].1.clone().friction(random.between(0.0, 0.5)).filter(Filter::new(2, 1));
        world.spawn(BodyDef::dynamic().position([random.between(-10.0, 10.0).into(), 6.0]).angular_velocity(2.0), shape)
    }));
    for frame in 0..600 {
        world.run(1);
        for shape in bodies.iter().map(|&body| world.shape(world.shape_of(body)).unwrap()) {
            let (center, down) = (shape.body().position(), QueryFilter::default().mask(1));
            let hit = world.cast_ray(center, [0.0, -20.0], down)?.ok_or("it fell through")?;
            assert!(hit.fraction > 0.0, "{shape:?} is in the ground in frame {frame}");
        }
    }
    let deepest = world.contacts().flat_map(|contact| Vec::from(contact.points())).map(|point| point.separation);
    assert!(deepest.min_by(f32::total_cmp) > Some(-0.01));
    Ok(())
}

#[test]
fn a_character_runs_over_every_kind_of_floor_at_its_own_speed() -> Outcome {
    for (floor, pave) in FLOORS {
        let mut world = empty_world();
        pave(&mut world, Transform::default());
        let mut hero = characters_at(&mut world, &[[0.0, 0.0]]);
        steer(&mut world, &mut hero, 150, running(7.3), |world, hero, frame| {
            let expected = Position::new(7.3 * f64::from(frame + 1) / 60.0, 0.005);
            assert!(
                feet(world, &hero[0]).distance(expected) < 1e-3,
                "on {floor}: {} in frame {frame}",
                feet(world, &hero[0])
            );
            assert!(hero[0].ground().is_some() && hero[0].wall().is_none());
            Ok(())
        })?;
    }
    Ok(())
}
