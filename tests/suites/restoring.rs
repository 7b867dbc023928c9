//! Faults that users have reported when restoring other engines, each as a scene.

use std::collections::BTreeSet;

use maul_core::{
    BodyDef, BodyId, Brush, Filter, History, RevoluteJointDef, ShapeDef, TerrainSettings, World, WorldDef,
};

use crate::allocation::allocations_in;
use crate::support::*;

#[test]
fn a_pushed_pyramid_restores_exactly_from_every_frame() -> Outcome {
    let mut world = floored_world();
    for (row, column) in (0..10).flat_map(|row| (0..10 - row).map(move |column| (f64::from(row), f64::from(column)))) {
        world.spawn(
            BodyDef::dynamic().position([0.5 * column + 0.25 * row, 0.25 + 0.5 * row]),
            ShapeDef::rectangle(0.25, 0.25),
        );
    }
    world.spawn(BodyDef::kinematic().position([-4.5, 1.0]).linear_velocity([3.0, 0.0]), ShapeDef::rectangle(0.5, 1.0));
    let (mut history, mut hashes, mut snapshots) = (History::new(61)?, Vec::new(), Vec::new());
    for frame in 0..=360 {
        if (60..=120).contains(&frame) {
            history.save(&mut world, frame)?;
            snapshots.push((frame, world.snapshot()));
        }
        hashes.push(world.hash());
        world.run(1);
    }

    let run_on = |world: &mut World, from: u32| {
        for frame in from..=360 {
            assert_eq!(world.hash(), hashes[frame as usize], "frame {frame}, restored from {from}");
            world.run(1);
        }
    };
    for (frame, snapshot) in snapshots.into_iter().rev() {
        history.restore(&mut world, frame)?;
        run_on(&mut world, frame);
        world.restore(&snapshot)?;
        run_on(&mut world, frame);
        run_on(&mut World::from_snapshot(&snapshot)?, frame);
    }
    Ok(())
}

#[test]
fn a_stack_sleeps_and_wakes_on_the_same_frames_after_a_restore() -> Outcome {
    let mut world = floored_world();
    let stack = world.stack([0.0, 0.0], 0.25, 5);
    let trace = |world: &mut World| {
        let frames = (world.step_count()..400).map(|frame| {
            let snapshot = world.snapshot();
            if frame == 210 {
                let ball = ShapeDef::circle(0.25).density(16.0 / std::f32::consts::PI);
                world.spawn(BodyDef::dynamic().position([-0.51, 1.25]).linear_velocity([5.0, 0.0]), ball);
            }
            world.run(1);
            (world.body(stack[0]).unwrap().is_awake(), world.hash(), snapshot)
        });
        frames.collect::<Vec<_>>()
    };
    let straight = trace(&mut world);
    let sleep_frame = straight.iter().position(|(awake, ..)| !awake).ok_or("it never slept")?;
    assert!(sleep_frame < 200 && !straight[209].0 && straight[210].0);
    for from in [sleep_frame - 1, sleep_frame, 200] {
        world.restore(&straight[from].2)?;
        assert!(trace(&mut world) == straight[from..], "restored to frame {from}");
    }
    Ok(())
}

#[test]
fn saving_and_loading_a_hundred_times_changes_nothing() -> Outcome {
    let mut world = floored_world();
    (0..4).for_each(|x| _ = world.stack([x.into(), 0.0], 0.3, 5));
    for x in [1.0, 2.0] {
        world.spawn(BodyDef::fixed().position([x, 1.0]), ShapeDef::circle(1.5).sensor(true));
    }
    world.run(10);
    let (image, hash) = (world.snapshot(), world.hash());
    for _ in 0..100 {
        world = World::from_snapshot(&world.snapshot())?;
        world.restore(&world.snapshot())?;
        assert!((world.snapshot(), world.hash()) == (image.clone(), hash));
    }
    Ok(())
}

#[test]
fn one_restore_takes_back_every_kind_of_change() -> Outcome {
    let ground = TerrainSettings::default().width(64).height(32).chunk_size(32).origin([-8.0, 1.0]);
    let mut world = World::new(WorldDef::default().terrain(ground))?;
    world.spawn(BodyDef::fixed().position([0.0, -1.0]), ShapeDef::rectangle(100.0, 1.0));
    world.terrain_mut()?.fill([0, 0], 1, 32, [1])?;
    world.stack([-7.5, 1.0], 0.25, 1);
    let (stack, wheel) =
        (world.stack([0.0, 0.0], 0.5, 3), world.spawn(BodyDef::dynamic().position([5.0, 3.0]), ShapeDef::circle(1.0)));
    let floor = world.bodies().next().ok_or("no floor")?.id();
    let motor =
        RevoluteJointDef::new(floor, wheel).local_anchor_a([5.0, 4.0]).motor_enabled(true).max_motor_torque(50.0);
    let motor = world.create_joint(motor.motor_speed(1.0))?;
    world.run(100);
    let (mut twin, mut history) = (world.clone(), History::new(8)?);
    history.save(&mut world, 100)?;

    world.shape_mut(world.shape_of(stack[0]))?.set_friction(0.0)?;
    world.run(1);
    world.shape_mut(world.shape_of(stack[1]))?.set_filter(Filter::new(2, 2))?;
    world.run(2);
    world.set_gravity([3.0, -2.0])?;
    world.run(2);
    world.joint_mut(motor)?.revolute()?.set_motor_speed(-9.0)?;
    world.run(1);
    assert!(world.terrain_mut()?.carve(Brush::circle([16.0, 0.0], 14.0))?.pixels_changed > 0);
    world.run(1);
    world.body_mut(stack[2])?.apply_force([90.0, 0.0])?;

    history.restore(&mut world, 100)?;
    world.run(60);
    twin.run(60);
    assert!(world.snapshot() == twin.snapshot());
    Ok(())
}

#[test]
fn mispredicted_bullets_leave_no_trace_in_later_ids() -> Outcome {
    let (mut predictor, mut history) = (floored_world(), History::new(8)?);
    predictor.run(9);
    let mut other = predictor.clone();
    history.save(&mut predictor, 9)?;
    for _ in 10..=12 {
        predictor.run(1);
        predictor.spawn(BodyDef::dynamic().position([0.0, 1.0]).linear_velocity([50.0, 0.0]), ShapeDef::circle(0.1));
    }
    history.restore(&mut predictor, 9)?;
    let crates = [&mut predictor, &mut other].map(|world| {
        world.run(11);
        (world.stack([0.0, 0.0], 0.5, 1), world.hash())
    });
    assert_eq!(crates[0], crates[1]);
    Ok(())
}

#[test]
fn a_restore_removes_later_bodies_and_reissues_their_ids_in_order() -> Outcome {
    let mut world = empty_world();
    let make = |world: &mut World, count| {
        (0..count).map(|_| world.create_body(BodyDef::dynamic())).collect::<Result<Vec<_>, _>>()
    };
    let first = make(&mut world, 10)?;
    [7, 2, 5].into_iter().try_for_each(|number| world.destroy_body(first[number - 1]))?;
    let snapshot = world.snapshot();
    let later = make(&mut world, 3)?;
    assert_eq!(later.iter().map(|id| (id.index(), id.generation())).collect::<Vec<_>>(), [(7, 2), (2, 2), (5, 2)]);
    world.restore(&snapshot)?;
    assert!(later.iter().all(|&id| world.body(id).is_err()) && world.bodies().count() == 7);
    assert_eq!(make(&mut world, 3)?, later);
    Ok(())
}

/// A ball at 6 m/s, and a sensor of the given width about the origin.
fn ball_and_sensor(width: f32) -> (World, BodyId, BodyId) {
    let mut world = weightless_world();
    let sensor = world.spawn(BodyDef::fixed(), ShapeDef::rectangle(0.5 * width, 1.0).sensor(true));
    let ball =
        world.spawn(BodyDef::dynamic().position([-3.0, 0.0]).linear_velocity([6.0, 0.0]), ShapeDef::circle(0.25));
    (world, ball, sensor)
}

#[test]
fn three_sensor_crossings_survive_a_restore_near_the_first_exit() -> Outcome {
    // Plays on to `until`, and replaces the timeline's entries from the present frame on.
    let play = |world: &mut World, ball, timeline: &mut Vec<(u64, &str)>, until: u64| {
        timeline.retain(|&(step, _)| step < world.step_count());
        while world.step_count() < until {
            if world.step_count() % 60 == 59 {
                let mut ball = world.body_mut(ball).unwrap();
                ball.set_linear_velocity(-ball.view().linear_velocity()).unwrap();
            }
            world.run(1);
            timeline.extend(world.sensor_events().begins().map(|event| (event.step, "begin")));
            timeline.extend(world.sensor_events().ends().map(|event| (event.step, "end")));
        }
    };
    let ((mut world, ball, _), mut straight) = (ball_and_sensor(2.0), Vec::new());
    play(&mut world, ball, &mut straight, 180);
    assert!(straight.iter().map(|&(_, kind)| kind).eq(["begin", "end"].repeat(3)), "{straight:?}");

    let first_exit = straight[1].0;
    for frame in first_exit - 2..=first_exit + 2 {
        let ((mut world, ball, _), mut timeline, mut history) = (ball_and_sensor(2.0), Vec::new(), History::new(1)?);
        play(&mut world, ball, &mut timeline, frame);
        history.save(&mut world, frame as u32)?;
        play(&mut world, ball, &mut timeline, 100);
        history.restore(&mut world, frame as u32)?;
        play(&mut world, ball, &mut timeline, 180);
        assert_eq!(timeline, straight, "restored to frame {frame}");
    }
    Ok(())
}

#[test]
fn a_coin_ends_its_overlap_once_however_it_is_taken() -> Outcome {
    type Removal = fn(&mut World, BodyId) -> Result<(), maul_core::Error>;
    let removals: [Removal; 3] = [
        |world, coin| world.destroy_body(coin),
        |world, coin| world.body_mut(coin)?.set_enabled(false),
        |world, coin| world.shape_mut(world.shape_of(coin))?.set_filter(Filter::new(1, 0)),
    ];
    for remove in removals {
        // The ball's edge has come 1 m by the start of frame 10.
        let (mut world, _, coin) = ball_and_sensor(3.6);
        let (sensor, mut timeline) = (world.shape_of(coin), Vec::new());
        for frame in 0..30 {
            if frame == 11 {
                remove(&mut world, coin)?;
                // The queued end is state.
                world = World::from_snapshot(&world.snapshot())?;
            }
            world.run(1);
            timeline.extend(world.sensor_events().begins().map(|event| (event.step, "begin", event.sensor)));
            timeline.extend(world.sensor_events().ends().map(|event| (event.step, "end", event.sensor)));
        }
        assert_eq!(timeline, [(10, "begin", sensor), (11, "end", sensor)]);
        assert_eq!(world.shape(sensor).map_or(0, |sensor| sensor.sensor_overlaps().count()), 0);
    }
    Ok(())
}

#[test]
fn overlap_frames_do_not_depend_on_how_the_frames_are_run() -> Outcome {
    // Advances `batch` frames at a time, after going back `depth`.
    let overlap_frames = |batch: u32, depth: u32| -> Outcome<BTreeSet<u32>> {
        let ((mut world, _, sensor), mut history, mut inside) =
            (ball_and_sensor(1.0), History::new(16)?, BTreeSet::new());
        history.save(&mut world, 0)?;
        for now in (0..120u32).step_by(batch as usize) {
            let from = now.saturating_sub(depth);
            history.restore(&mut world, from)?;
            inside.retain(|&frame| frame < from);
            for frame in from..now + batch {
                world.run(1);
                history.save(&mut world, frame + 1)?;
                inside.extend(world.shape(world.shape_of(sensor))?.sensor_overlaps().map(|_| frame));
            }
        }
        Ok(inside)
    };
    // The centre is within 0.75 m of the origin from 22.5 to 37.5 frames on.
    let expected: BTreeSet<_> = (23..=37).collect();
    assert_eq!(
        [overlap_frames(1, 0)?, overlap_frames(8, 0)?, overlap_frames(1, 7)?],
        [(); 3].map(|()| expected.clone())
    );
    Ok(())
}

#[test]
fn the_cost_of_a_save_does_not_grow_with_static_content() -> Outcome {
    let ring_bytes = |segments: u32| -> Outcome<usize> {
        let mut world = World::new(WorldDef::default().shape_capacity(11_000).sleep_enabled(false))?;
        (0..80).for_each(|x| _ = world.stack([0.5 * f64::from(x), 0.0], 0.25, 10));
        let ground = world.create_body(BodyDef::fixed())?;
        for x in (0..segments).map(|index| 5.0 * index as f32 - 5.0) {
            world.create_shape(ground, ShapeDef::segment([x, 0.0], [x + 5.0, 0.0]))?;
        }
        world.run(30);
        let (mut straight, mut history) = (world.clone(), History::new(16)?);
        history.save(&mut world, 0)?;
        let mut roll_back = |frames: std::ops::Range<u32>| {
            for now in frames {
                let from = now.saturating_sub(7);
                history.restore(&mut world, from)?;
                for frame in from..=now {
                    world.run(1);
                    history.save(&mut world, frame + 1)?;
                }
                straight.run(1);
                assert_eq!(world.hash(), straight.hash());
            }
            Ok(())
        };
        roll_back(0..24)?;
        assert_eq!(allocations_in(|| roll_back(24..32))?, 0);
        Ok(history.memory_bytes())
    };
    // The bytes that the saves hold stand for their cost, since a save only copies them.
    let (few, many) = (ring_bytes(10)?, ring_bytes(10_000)?);
    assert!(many <= few + few / 50, "{few} bytes with 10 segments, {many} with 10,000");
    Ok(())
}
