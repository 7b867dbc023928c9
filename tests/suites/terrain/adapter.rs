//! A game's own contours.

use super::*;

fn contour(points: &[[f32; 2]]) -> Vec<Vec2> {
    points.iter().copied().map(Vec2::from).collect()
}

fn rectangle([left, top, right, bottom]: [f32; 4]) -> Vec<Vec2> {
    contour(&[[left, top], [right, top], [right, bottom], [left, bottom]])
}

#[test]
fn chunks_are_rebuilt_listed_and_destroyed() -> Outcome {
    let mut world = terrain_world(sized(192, 64));
    let occupied = |world: &World| {
        Vec::from_iter(
            world.terrain().unwrap().chunks().filter(|chunk| chunk.body().is_some()).map(|chunk| chunk.id().x),
        )
    };
    let (outer, hole, line) =
        (rectangle([64.0, 0.0, 128.0, 64.0]), rectangle([80.0, 16.0, 96.0, 32.0]), contour(&[[0.0, 0.0], [9.0, 9.0]]));
    let mut terrain = world.terrain_mut()?;
    terrain.rebuild_chunk([1, 0], &[&hole, &line, &outer])?;
    terrain.rebuild_chunk([2, 0], &[rectangle([128.0, 0.0, 140.0, 9.0])])?;
    terrain.rebuild_chunk([0, 0], &[line.clone(), contour(&[[0.0, 0.0], [1.0, 1.0], [5.0, 5.0]])])?;
    let debris = terrain.create_debris(&[rectangle([0.0, 0.0, 9.0, 9.0])], ROCK)?.ok_or("no debris")?;
    assert_eq!(occupied(&world), [1, 2]);
    assert_eq!(ground_polygons(&world).iter().map(|polygon| -area(polygon)).sum::<f32>(), 4096.0 - 256.0 + 108.0);

    let before = world.hash();
    world.terrain_mut()?.rebuild_chunk([1, 0], &[outer, hole])?;
    assert_eq!(world.hash(), before, "the same contours made new shapes");
    world.terrain_mut()?.destroy_chunk([2, 0])?;
    assert_eq!(occupied(&world), [1]);
    world.terrain_mut()?.destroy_chunks()?;
    assert_eq!(Vec::from_iter(world.bodies().map(|body| body.id())), [debris]);
    Ok(())
}

#[test]
fn concave_debris_is_centred_on_its_centroid() -> Outcome {
    let mut world = terrain_world(sized(64, 64));
    let ell = contour(&[[0.0, 0.0], [32.0, 0.0], [32.0, 64.0], [96.0, 64.0], [96.0, 96.0], [0.0, 96.0]]);
    let body = world.terrain_mut()?.create_debris(&[ell], STEEL)?.ok_or("no debris")?;
    // Three squares of 1 m about (0.5, -1.5), and two about (2, -2.5).
    let body = world.body(body)?;
    assert!(body.position().distance(Position::new(1.1, -1.9)) < 1e-6 && (body.mass() - 40.0).abs() < 1e-4);
    assert_eq!(world.terrain_mut()?.create_debris(&[contour(&[[0.0, 0.0], [5.0, 0.0], [9.0, 0.0]])], ROCK)?, None);
    Ok(())
}

#[test]
fn no_area_is_lost_however_thin_or_tangled_the_contours() -> Outcome {
    let mut random = Random::new(1);
    for turn in 0..60 {
        let squash = Rot::from_angle(random.between(0.0, 3.0));
        let [length, width] = [[300.0, 300.0], [3000.0, 2.0], [100.0, 0.01], [0.2, 0.2]][turn % 4];
        let point = |_| squash.rotate([random.between(0.0, length), random.between(0.0, width)]);
        let (points, mut world) = (Vec::from_iter((0..3 + turn / 4).map(point)), terrain_world(sized(64, 64)));
        world.terrain_mut()?.rebuild_chunk([0, 0], &[&points])?;
        let polygons = ground_polygons(&world);
        for _ in 0..300 {
            let probe = squash.rotate([random.between(0.0, length), random.between(0.0, width)]);
            let crossings = edges(&points).filter(|&(a, b)| {
                (a.y <= probe.y) != (b.y <= probe.y) && ((b - a).perp_dot(probe - a) > 0.0) == (b.y > a.y)
            });
            let to_colliders =
                polygons.iter().map(|polygon| distance(polygon, probe)).min_by(f32::total_cmp).ok_or("nothing")?;
            // 0.011 m is 0.35 px.
            match crossings.count() % 2 {
                1 => assert!(to_colliders < 0.36, "turn {turn}: {probe} is {to_colliders} px from any collider"),
                _ => assert!(
                    to_colliders > 0.0 || edges(&points).any(|(a, b)| distance(&[a, b], probe) < 0.72),
                    "turn {turn}: {probe}"
                ),
            }
        }
    }
    Ok(())
}

#[test]
fn restored_bodies_sleep_only_with_support() -> Outcome {
    let mut world = terrain_world(sized(512, 512).chunk_size(512));
    world.terrain_mut()?.rebuild_chunk([0, 0], &[rectangle([0.0, 64.0, 512.0, 96.0])])?;
    let crates = [1.0, 3.0, 5.0, 7.0, 12.0, 15.0]
        .map(|x| world.spawn(BodyDef::dynamic().position([x, -1.5]), ShapeDef::rectangle(0.5, 0.5)));
    let [asleep, slow, fast, doomed, undermined, _] = crates;
    world.spawn(BodyDef::fixed().position([12.0, -2.0]), ShapeDef::circle(0.5).sensor(true));
    world.run(60);
    world.body_mut(slow)?.set_linear_velocity([0.09, 0.0])?;
    world.body_mut(fast)?.set_angular_velocity(0.11)?;
    let (captured, before) =
        (world.terrain_mut()?.capture_bodies([430.0, 0.0], [0.0, 70.0])?, world.motions(&[asleep, fast]));
    assert_eq!(Vec::from_iter(captured.iter().map(CapturedBody::body)), crates[..5]);

    world.terrain_mut()?.rebuild_chunk([0, 0], &[rectangle([0.0, 64.0, 300.0, 90.0])])?;
    world.destroy_body(doomed)?;
    world.body_mut(asleep)?.set_transform([0.0, 9.0], Rot::IDENTITY)?;
    world.terrain_mut()?.restore_bodies(&captured)?;
    assert_eq!(world.motions(&[asleep, fast]), before);
    world.run(5);
    assert_eq!(
        [asleep, slow, fast, undermined].map(|body| world.body(body).unwrap().is_awake()),
        [false, false, true, true]
    );
    assert!(world.body(undermined)?.linear_velocity().y < -0.5);
    Ok(())
}

#[test]
fn a_restored_body_stays_awake_where_sleep_is_forbidden() -> Outcome {
    for (in_world, in_body) in [(false, true), (true, false)] {
        let mut world = terrain_world(sized(512, 512).chunk_size(512));
        world.set_sleep_enabled(in_world)?;
        world.terrain_mut()?.rebuild_chunk([0, 0], &[rectangle([0.0, 64.0, 512.0, 96.0])])?;
        let def = BodyDef::dynamic().position([1.0, -1.5]).sleep_enabled(in_body);
        let body = world.spawn(def, ShapeDef::rectangle(0.5, 0.5));
        world.run(60);
        let captured = world.terrain_mut()?.capture_bodies([430.0, 0.0], [0.0, 70.0])?;
        world.terrain_mut()?.restore_bodies(&captured)?;
        assert!(captured.len() == 1 && world.body(body)?.is_awake());
    }
    Ok(())
}
