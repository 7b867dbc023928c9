//! Fast bodies do not pass through things, and chains have no seams.

use maul_core::*;

use crate::support::*;

#[test]
fn opposed_bullets_collide_on_frame_3_and_never_swap_sides() -> Outcome {
    let mut world = weightless_world();
    let balls = [-1.0, 1.0].map(|side: f32| {
        let def = BodyDef::dynamic().position(Vec2::X * 5.5 * side).linear_velocity(Vec2::X * -120.0 * side);
        world.spawn(def.bullet(true), ShapeDef::circle(0.1))
    });
    let mut begins = Vec::new();
    for _ in 0..30 {
        world.run(1);
        begins.extend(world.contact_events().begins().map(|begin| begin.step));
        assert!(world.body(balls[0])?.position().x < world.body(balls[1])?.position().x);
    }
    assert_eq!(begins, [3]);
    Ok(())
}

#[test]
fn no_shape_at_any_speed_or_spin_passes_a_thin_wall() -> Outcome {
    let shapes = [
        ShapeDef::circle(0.05),
        ShapeDef::rectangle(0.4, 0.03),
        ShapeDef::capsule(0.3, 0.05),
        ShapeDef::rectangle(0.2, 0.2),
    ];
    let mut random = Random::new(1);
    for trial in 0..3000 {
        let mut world = weightless_world();
        // A static wall stops every body, and a moving one stops bullets.
        let bullet = trial % 3 == 2;
        let wall = if bullet {
            BodyDef::kinematic().linear_velocity([random.between(-20.0, 3.0), 0.0])
        } else {
            BodyDef::fixed()
        };
        let wall = world.spawn(
            wall,
            if trial % 3 == 0 {
                ShapeDef::segment([0.0, -900.0], [0.0, 900.0])
            } else {
                ShapeDef::rectangle(0.02, 4.0)
            },
        );
        let def = BodyDef::dynamic()
            .position([random.between(-6.0, -1.0).into(), 0.0])
            .rotation(Rot::from_angle(random.between(0.0, 6.0)));
        let def = def.linear_velocity([random.between(10.0, 390.0), 0.0]).angular_velocity(random.between(-60.0, 60.0));
        let body = world.spawn(def.bullet(bullet), shapes[trial % 4].clone().restitution(random.between(0.0, 1.0)));
        for frame in 0..40 {
            world.run(1);
            let offset = world.body(body)?.position() - world.body(wall)?.position();
            if offset.y.abs() > 3.0 {
                break;
            }
            assert!(offset.x < 0.0, "trial {trial} got through on frame {frame}");
        }
    }
    Ok(())
}

#[test]
fn a_sweep_heeds_filters_and_sensors_and_spares_a_plain_body_moving_walls() -> Outcome {
    let walls = [
        (BodyDef::fixed(), ShapeDef::rectangle(0.02, 2.0).sensor(true)),
        (BodyDef::fixed(), ShapeDef::rectangle(0.02, 2.0).filter(Filter::new(1, 0))),
        (BodyDef::kinematic(), ShapeDef::rectangle(0.02, 2.0)),
    ];
    for (wall, shape) in walls {
        let mut world = weightless_world();
        world.spawn(wall, shape);
        let ball =
            world.spawn(BodyDef::dynamic().position([-2.5, 0.0]).linear_velocity([300.0, 0.0]), ShapeDef::circle(0.25));
        world.run(1);
        assert_near(world.body(ball)?.position().x, 2.5, 1e-5);
    }
    Ok(())
}

/// A frictionless floor of 1 m links with its top at y = 0, from x = 120 to -5.
fn chain_floor() -> (World, ChainId) {
    let mut world = empty_world();
    let ground = world.create_body(BodyDef::fixed()).unwrap();
    let chain =
        world.create_chain(ground, ChainDef::open((-6..=121).rev().map(|x| [x as f32, 0.0])).friction(0.0)).unwrap();
    (world, chain)
}

#[test]
fn bodies_slide_over_a_chain_without_catching_or_stuttering() -> Outcome {
    for (shape, speed) in [
        (ShapeDef::rectangle(0.4, 0.5), 8.0),
        (ShapeDef::circle(0.5), 8.0),
        (ShapeDef::capsule(0.2, 0.3), 8.0),
        (ShapeDef::rectangle(0.4, 0.5), 50.0),
    ] {
        let (mut world, _) = chain_floor();
        let def = BodyDef::dynamic().position([0.0, 0.5]).linear_velocity([speed, 0.0]).locks(MotionLocks::ROTATION);
        let body = world.spawn(def, shape);
        for frame in 1..=120 {
            world.run(1);
            assert_near(world.body(body)?.linear_velocity().distance(Vec2::new(speed, 0.0)), 0.0, 0.01);
            assert_near(world.body(body)?.position().x, f64::from(speed) * f64::from(frame) / 60.0, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_chain_is_solid_from_one_side_only() -> Outcome {
    let (mut world, _) = chain_floor();
    let body = world
        .spawn(BodyDef::dynamic().position([3.0, -2.0]).linear_velocity([0.0, 12.0]), ShapeDef::rectangle(0.2, 0.2));
    world.run(240);
    assert_near(world.body(body)?.position().y, 0.2, 1e-3);
    let filter = QueryFilter::default();
    assert!(world.cast_ray([9.5, -1.0], [0.0, 2.0], filter)?.is_none());
    assert!(world.cast_ray([9.5, 1.0], [0.0, -2.0], filter)?.is_some());
    let overlaps =
        |y| world.overlap_shape(Circle::new(Vec2::ZERO, 0.3), Transform::at([9.5, y]), filter).map(|found| found.len());
    assert_eq!((overlaps(0.1)?, overlaps(-0.1)?), (1, 0));
    Ok(())
}

#[test]
fn a_clockwise_loop_holds_things_in_and_a_counter_clockwise_one_keeps_them_out() -> Outcome {
    let mut world = empty_world();
    let ground = world.create_body(BodyDef::fixed())?;
    let ring = |radius: f32, turn: f32| {
        ChainDef::closed((0..12).map(move |i| Rot::from_angle(turn * i as f32).rotate([radius, 0.0])))
    };
    world.create_chain(ground, ring(5.0, -std::f32::consts::FRAC_PI_6))?;
    world.create_chain(ground, ring(1.5, std::f32::consts::FRAC_PI_6))?;
    let (shapes, mut random) =
        ([ShapeDef::circle(0.2), ShapeDef::rectangle(0.25, 0.15), ShapeDef::capsule(0.2, 0.1)], Random::new(2));
    for index in 0..12 {
        let def = BodyDef::dynamic().position(Rot::from_angle(0.5 * index as f32).rotate([3.0, 0.0]));
        world.spawn(
            def.linear_velocity([random.between(-40.0, 40.0), random.between(-40.0, 40.0)]),
            shapes[index % 3].clone().restitution(0.8),
        );
    }
    for frame in 0..600 {
        world.run(1);
        assert!(world.bodies().skip(1).all(|body| (1.4..5.0).contains(&body.position().length())), "frame {frame}");
    }
    Ok(())
}

#[test]
fn a_chain_is_made_whole_or_not_at_all_and_is_changed_as_one() -> Outcome {
    let mut small = World::new(WorldDef::default().shape_capacity(3))?;
    let ground = small.create_body(BodyDef::fixed())?;
    let refusal = small.create_chain(ground, ChainDef::open((0..7).map(|x| [x as f32, 0.0])));
    assert!(matches!(refusal, Err(Error::Capacity { setting: "shape_capacity", .. })) && small.shapes().count() == 0);

    let (mut world, chain) = chain_floor();
    let sleeper = world.stack([3.0, 0.0], 0.3, 1)[0];
    world.run(60);
    world.chain_mut(chain)?.set_friction(0.9)?;
    let links: Vec<_> =
        world.chain(chain)?.links().map(|link| (link.friction(), link.chain().map(|parent| parent.id()))).collect();
    assert_eq!(links, [(0.9, Some(chain)); 125]);
    world.destroy_chain(chain)?;
    assert!(world.body(sleeper)?.is_awake() && world.shapes().count() == 1);
    Ok(())
}

#[test]
fn making_or_destroying_a_chain_ends_a_mass_override() -> Outcome {
    let mut world = empty_world();
    let body = world.spawn(BodyDef::dynamic(), ShapeDef::rectangle(0.5, 0.5).density(2.0));
    let heavy = MassData { mass: 50.0, center: Vec2::ZERO, inertia: 1.0 };
    world.body_mut(body)?.set_mass_data(heavy)?;
    let chain = world.create_chain(body, ChainDef::closed([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))?;
    assert_eq!(world.body(body)?.mass(), 2.0);
    world.body_mut(body)?.set_mass_data(heavy)?;
    world.destroy_chain(chain)?;
    assert_eq!(world.body(body)?.mass(), 2.0);
    Ok(())
}

#[test]
fn a_chain_hands_its_user_data_to_its_links() -> Outcome {
    let (mut world, chain) = chain_floor();
    world.chain_mut(chain)?.set_user_data(7)?;
    assert!(world.chain(chain)?.user_data() == 7 && world.chain(chain)?.links().all(|link| link.user_data() == 7));
    Ok(())
}

#[test]
fn a_polyline_keeps_its_end_links_and_a_ball_rolls_off_it_as_off_a_slab() -> Outcome {
    let landing = |is_chain: bool, speed: f32| {
        let mut world = empty_world();
        let ground = world.create_body(BodyDef::fixed())?;
        if is_chain {
            let chain = world.create_chain(ground, ChainDef::polyline([[1.0, 0.0], [0.0, 0.0], [-1.0, 0.0]]))?;
            assert_eq!(world.chain(chain)?.links().count(), 2);
        } else {
            let slab = Polygon::rectangle(1.0, 0.5).transformed([0.0, -0.5], Rot::IDENTITY);
            world.create_shape(ground, ShapeDef::new(slab))?;
        }
        let ball =
            world.spawn(BodyDef::dynamic().position([0.0, 0.5]).linear_velocity([speed, 0.0]), ShapeDef::circle(0.5));
        world.run(150);
        Outcome::Ok(world.body(ball)?.position())
    };
    for speed in [-1.0, 1.0] {
        let (off_chain, off_slab) = (landing(true, speed)?, landing(false, speed)?);
        assert!(off_slab.y < -0.5 && off_chain.distance(off_slab) < 0.01, "{off_chain} and {off_slab}");
    }
    Ok(())
}

#[test]
fn a_long_thin_floor_is_solid_to_its_ends() -> Outcome {
    for (length, depth) in [(210.0, 0.7), (300.0, 1.0), (10_000.0, 1.0), (200.0, 0.02), (20_000.0, 1.0)] {
        let mut world = empty_world();
        let floor = BodyDef::fixed().position([0.0, f64::from(-0.5 * depth)]);
        world.spawn(floor, ShapeDef::rectangle(0.5 * length, 0.5 * depth));
        let end = f64::from(0.5 * length) - 1.0;
        let shapes = [ShapeDef::circle(0.25), ShapeDef::rectangle(0.25, 0.25), ShapeDef::rectangle(0.25, 0.25)];
        let thrown = [(-end, 200.0), (0.0, 200.0), (end, 0.0)].into_iter().zip(shapes).map(|((x, speed), shape)| {
            world.spawn(BodyDef::dynamic().position([x, 5.0]).linear_velocity([0.0, -speed]), shape)
        });
        let thrown = Vec::from_iter(thrown);
        world.run(180);
        for body in thrown {
            assert_near(world.body(body)?.position().y, 0.25, 1e-3);
            assert!(!world.body(body)?.is_awake());
        }
        let hit = world.cast_ray([end + 0.5, 1.0], [0.0, -4.0], QueryFilter::default())?.ok_or("no hit")?;
        assert_eq!((hit.fraction, hit.normal), (0.25, Vec2::Y));
    }
    Ok(())
}
