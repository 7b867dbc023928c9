//! Queries against brute force that shares no code with them: distances between sampled outlines.

use maul_core::*;

use crate::support::*;

/// A core's corners in the world, and its radius.
struct Outline(Vec<Position>, f64);

impl Outline {
    fn new(geometry: Geometry, at: Transform) -> Self {
        let (points, radius) = match geometry {
            Geometry::Circle(circle) => (vec![circle.center], circle.radius),
            Geometry::Capsule(capsule) => (capsule.ends.to_vec(), capsule.radius),
            Geometry::Polygon(polygon) => (polygon.vertices().to_vec(), polygon.radius()),
            Geometry::Segment(segment) => (segment.ends.to_vec(), 0.0),
            other => panic!("the scenes have no {other:?}"),
        };
        Self(
            points.into_iter().map(|point| at.position + at.rotation.rotate(point).as_dvec2()).collect(),
            radius.into(),
        )
    }

    fn of(shape: Shape) -> Self {
        Self::new(shape.geometry(), shape.body().transform())
    }

    /// Convex sets are as far apart as the widest gap between their shadows on any line. That line
    /// joins two corners, or is square to a line that does.
    fn distance(&self, other: &Self, shift: Position) -> f64 {
        let theirs: Vec<_> = other.0.iter().map(|&point| point + shift).collect();
        let all = || self.0.iter().chain(&theirs);
        let lines = all().flat_map(|&a| all().filter_map(move |&b| (b - a).try_normalize()));
        let gap = |line: Position| {
            least(theirs.iter().map(|point| point.dot(line))) + least(self.0.iter().map(|point| -point.dot(line)))
        };
        -least(lines.flat_map(|line| [-gap(line), -gap(line.perp())])) - self.1 - other.1
    }

    /// The least distance along a move, and the first fraction at which it is zero. The distance is
    /// convex in the fraction, so thirds and then halves find them.
    fn sweep(&self, mover: &Self, travel: Position) -> (f64, f64) {
        let at = |fraction: f64| self.distance(mover, fraction * travel);
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..24 {
            let third = (high - low) / 3.0;
            if at(low + third) < at(high - third) { high -= third } else { low += third }
        }
        let (deepest, mut clear) = (at(high), 0.0);
        for _ in 0..if deepest < 1e-3 { 24 } else { 0 } {
            let middle = 0.5 * (clear + high);
            if at(middle) > 1e-9 { clear = middle } else { high = middle }
        }
        (deepest, high)
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.min_by(f64::total_cmp).unwrap_or(0.0)
}

fn random_geometry(random: &mut Random, kinds: u32) -> Geometry {
    let (a, b) = (random.between(0.2, 1.0), random.between(0.2, 1.0));
    match random.below(kinds) {
        0 => Circle::new([b - 0.5, 0.0], a).into(),
        1 => Capsule::upright(a, 0.5 * b).into(),
        2 => Polygon::rectangle(a, b).into(),
        3 => Polygon::new(&[[-a, 0.0], [a, 0.0], [0.0, b]], 0.2).unwrap().into(),
        _ => Segment::new([-a, 0.0], [a, b]).into(),
    }
}

fn random_place(random: &mut Random) -> Transform {
    Transform::new(
        Position::splat(1e6) + Vec2::new(random.between(-6.0, 6.0), random.between(-6.0, 6.0)).as_dvec2(),
        Rot::from_angle(random.between(0.0, 6.3)),
    )
}

/// Scenes far from the origin, with every kind of body. Some have been stepped, teleported and restored.
fn scenes(mut check: impl FnMut(&World, &mut Random) -> Outcome) -> Outcome {
    for seed in 0..6 {
        let (mut world, mut random, mut history) = (weightless_world(), Random::new(seed), History::new(1)?);
        for index in 0..20 {
            let (at, kind) =
                (random_place(&mut random), [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][index % 3]);
            let body = world.spawn(
                BodyDef::default().kind(kind).position(at.position).rotation(at.rotation),
                ShapeDef::new(random_geometry(&mut random, 5)),
            );
            world.run(seed as u32 % 2);
            let at = random_place(&mut random);
            world.body_mut(body)?.set_transform(at.position, at.rotation)?;
        }
        history.save(&mut world, 0)?;
        world.run(10);
        if seed % 3 != 0 {
            history.restore(&mut world, 0)?;
        }
        (0..16).try_for_each(|_| check(&world, &mut random))?;
    }
    Ok(())
}

#[test]
fn rays_and_shape_casts_match_brute_force() -> Outcome {
    let mut hit_count = 0;
    scenes(|world, random| {
        let (start, filter) = (random_place(random), QueryFilter::default());
        let translation = (random_place(random).position - start.position).as_vec2();
        let (mover, hits, closest) = if random.chance(0.5) {
            let (all, closest) = (
                world.cast_ray_all(start.position, translation, filter)?,
                world.cast_ray(start.position, translation, filter)?,
            );
            for shape in world.shapes() {
                assert_eq!(
                    shape.cast_ray(start.position, translation)?,
                    all.iter().copied().find(|hit| hit.shape == shape.id())
                );
            }
            (Outline(vec![start.position], 0.0), all, closest)
        } else {
            let geometry = random_geometry(random, 4);
            (
                Outline::new(geometry, start),
                world.cast_shape_all(geometry, start, translation, filter)?,
                world.cast_shape(geometry, start, translation, filter)?,
            )
        };
        assert!(hits.is_sorted_by_key(|hit| (hit.fraction, hit.shape)) && closest == hits.first().copied());
        for shape in world.shapes() {
            let (target, hit) = (Outline::of(shape), hits.iter().find(|hit| hit.shape == shape.id()));
            let (deepest, fraction) = target.sweep(&mover, translation.as_dvec2());
            let Some(hit) = hit else {
                assert!(deepest > -1e-4, "{shape:?} was missed");
                continue;
            };
            hit_count += 1;
            // A ray only ever touches a segment, so the search finds that hit less exactly.
            assert!(deepest < 1e-3, "{hit:?} is no hit");
            assert_near(hit.fraction, fraction, if deepest < 0.0 { 1e-5 } else { 1e-3 });
            if hit.fraction > 0.0 {
                assert_near(target.distance(&Outline(vec![hit.point], 0.0), 0.25 * hit.normal.as_dvec2()), 0.25, 1e-4);
            } else {
                assert_eq!((hit.point, hit.normal), (start.position, Vec2::ZERO));
            }
        }
        Ok(())
    })?;
    assert!(hit_count > 100, "only {hit_count} hits");
    Ok(())
}

#[test]
fn overlaps_points_and_mover_planes_match_brute_force() -> Outcome {
    scenes(|world, random| {
        let (at, geometry, filter) = (random_place(random), random_geometry(random, 4), QueryFilter::default());
        let distances = |probe: Outline| {
            world.shapes().map(move |shape| (shape, Outline::of(shape).distance(&probe, Position::ZERO)))
        };
        let touching = distances(Outline::new(geometry, at)).filter(|&(_, distance)| distance <= 0.005);
        assert_eq!(
            world.overlap_shape(geometry, at, filter)?,
            touching.map(|(shape, _)| shape.id()).collect::<Vec<_>>()
        );

        let capsule = Capsule::upright(0.6, 0.3);
        let near: Vec<_> =
            distances(Outline::new(capsule.into(), at)).filter(|&(_, distance)| distance <= 0.02).collect();
        let planes = world.collide_mover(capsule, at, filter)?;
        assert!(planes.iter().map(|plane| plane.shape).eq(near.iter().map(|(shape, _)| shape.id())));
        for (plane, (shape, distance)) in planes.iter().zip(near) {
            assert_near(plane.separation, distance, 1e-5);
            let pushed_out = -f64::from(plane.separation) * plane.normal.as_dvec2();
            assert_near(Outline::of(shape).distance(&Outline::new(capsule.into(), at), pushed_out), 0.0, 1e-5);
        }

        for (shape, distance) in distances(Outline(vec![at.position], 0.0)) {
            assert_eq!(shape.contains(at.position)?, distance <= 0.005);
            assert_near(
                shape.closest_point(at.position)?.distance(at.position),
                if distance > 0.0 { distance } else { 0.0 },
                1e-5,
            );
        }

        let area = Aabb::new(at.position, at.position + 2.0);
        let in_area = |shape: &Shape| {
            let Outline(points, radius) = Outline::of(*shape);
            (0..2).all(|axis| {
                points.iter().any(|p| p[axis] + radius >= area.min[axis])
                    && points.iter().any(|p| p[axis] - radius <= area.max[axis])
            })
        };
        assert_eq!(
            world.overlap_aabb(area, filter)?,
            world.shapes().filter(in_area).map(|shape| shape.id()).collect::<Vec<_>>()
        );
        Ok(())
    })
}

#[test]
fn a_ray_is_right_after_a_create_a_restore_and_a_teleport_with_no_step() -> Outcome {
    let mut world = empty_world();
    let block = world.spawn(BodyDef::fixed(), ShapeDef::rectangle(10.0, 10.0));
    let height = |world: &World| {
        world.cast_ray([0.0, 20.0], [0.0, -40.0], QueryFilter::default()).unwrap().map(|hit| hit.point.y)
    };
    assert_eq!((height(&world), height(&World::from_snapshot(&world.snapshot())?)), (Some(10.0), Some(10.0)));
    world.body_mut(block)?.set_transform([100.0, 0.0], Rot::IDENTITY)?;
    assert_eq!(height(&world), None);
    Ok(())
}

#[test]
fn a_filter_picks_shapes_and_bad_arguments_are_refused() -> Outcome {
    let mut world = empty_world();
    let defs =
        [ShapeDef::circle(1.0).sensor(true), ShapeDef::circle(1.0).filter(Filter { group: -1, ..Filter::new(2, 1) })];
    let [sensor, solid] = defs.map(|def| world.spawn(BodyDef::fixed(), def)).map(|body| world.shape_of(body));
    world.spawn(BodyDef::fixed().enabled(false), ShapeDef::circle(1.0));
    let (seen, all) = (|filter| world.overlap_aabb(Aabb::default(), filter).unwrap(), QueryFilter::default());
    assert_eq!(
        [seen(all), seen(all.sensors(false)), seen(all.mask(1)), seen(all.category(4))],
        [vec![sensor, solid], vec![solid], vec![sensor], vec![sensor]]
    );
    assert!(
        world.cast_ray([f64::NAN, 0.0], Vec2::X, all).is_err()
            && world.cast_ray(Position::ZERO, Vec2::INFINITY, all).is_err()
    );
    assert!(world.overlap_aabb(Aabb::new([1.0, 0.0], [0.0, 1.0]), all).is_err());
    assert!(world.overlap_shape(Polygon::rectangle(-1.0, -1.0), Transform::default(), all).is_err());
    Ok(())
}

#[test]
fn the_mover_takes_the_nearest_allowed_move() {
    let mut random = Random::new(3);
    for _ in 0..100 {
        let planes = [(); 4].map(|()| {
            MoverPlane::new(Rot::from_angle(random.between(0.0, 6.3)).rotate(Vec2::X), random.between(0.0, 0.5))
        });
        let wish = Vec2::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0));
        let allowed = |step: &Vec2| planes.iter().all(|plane| plane.normal.dot(*step) + plane.separation >= -2e-5);
        let solved = solve_mover(wish, &planes);
        let grid = (-40..=40).flat_map(|x| (-40..=40).map(move |y| Vec2::new(x as f32, y as f32) / 40.0));
        assert!(
            allowed(&solved.translation) && (solved.pressed == 0) == allowed(&wish) && solved.pressed.count_ones() <= 2
        );
        assert!(grid.filter(allowed).all(|step| step.distance(wish) >= solved.translation.distance(wish) - 1e-4));
    }
    let wedged = [MoverPlane::new(Vec2::X, -0.3), MoverPlane::new(-Vec2::X, -0.1)];
    assert_near(solve_mover([5.0, 1.0], &wedged).translation.distance(Vec2::new(0.1, 1.0)), 0.0, 1e-4);
    assert_eq!(clip_mover_velocity([-3.0, 2.0], &wedged, 0b01), Vec2::new(0.0, 2.0));
}
