//! The rules of the frame history and the ring.

use maul_core::{BodyDef, Error, FrameNumber, History, Random, ShapeDef};
use maul_rollback::Ring;
use maul_tests::{Scene, Stage};

use crate::support::*;

#[test]
fn any_order_of_saves_and_restores_matches_a_list_of_snapshots() -> Outcome {
    let (scene, mut random) = (Scene::named("duel").ok_or("no scene")?, Random::new(5));
    for capacity in [1, 2, 5] {
        let (mut stage, mut ring) = (Stage::new(&scene)?, Ring::new(capacity)?);
        let mut model: Vec<(u32, Vec<u8>)> = Vec::new();
        for round in 0..400 {
            (0..random.below(3)).try_for_each(|_| stage.advance(&scene, round))?;
            let (world, frame) =
                (&mut stage.world, (model.last().map_or(0, |held| held.0) + random.below(7)).saturating_sub(3));
            let place = model.iter().position(|held| held.0 == frame);
            if random.chance(0.6) {
                ring.save(world, frame, frame)?;
                model.retain(|held| held.0 < frame);
                model.push((frame, world.snapshot()));
                model.drain(..model.len().saturating_sub(capacity as usize));
            } else if let Some(place) = place {
                let live = world.hash();
                assert!(ring.history().world_at(world, frame)?.snapshot() == model[place].1);
                assert_eq!(world.hash(), live);
                assert_eq!(ring.restore(world, frame)?, &frame);
                assert!(world.snapshot() == model[place].1);
                model.truncate(place + 1);
            } else {
                assert!(matches!(ring.restore(world, frame), Err(Error::FrameNotHeld { .. })));
            }
            assert!(ring.history().frames().eq(model.iter().map(|held| FrameNumber(held.0))));
            assert!(model.iter().all(|(frame, _)| ring.state_at(*frame) == Some(frame)));
        }
        stage.world.validate()?;
    }
    Ok(())
}

#[test]
fn a_history_refuses_a_world_that_it_does_not_follow() -> Outcome {
    let (mut world, mut first, mut second) = (floored_world(), History::new(4)?, History::new(4)?);
    first.save(&mut world, 0)?;
    assert_eq!(first.restore(&mut floored_world(), 0), Err(Error::ForeignHistory));
    second.save(&mut world, 0)?;
    assert_eq!(first.restore(&mut world, 0), Err(Error::ForeignHistory));
    assert_eq!(first.save(&mut world, 1), Err(Error::ForeignHistory));
    first.clear();
    Ok(first.save(&mut world, 1)?)
}

#[test]
fn a_world_and_its_history_can_be_cloned_together() -> Outcome {
    let (mut world, mut history) = (floored_world(), History::new(4)?);
    world.spawn(BodyDef::dynamic().position([0.0, 1.0]), ShapeDef::circle(0.5));
    let start = world.hash();
    for frame in 0..3 {
        history.save(&mut world, frame)?;
        world.run(10);
    }
    for (mut world, mut history) in [(world.clone(), history.clone()), (world, history)] {
        history.restore(&mut world, 0)?;
        assert_eq!(world.hash(), start);
    }
    Ok(())
}

#[test]
fn a_ring_of_64_frames_on_the_level_takes_under_8_mb() -> Outcome {
    let scene = Scene::named("level").ok_or("no scene")?;
    let (mut stage, mut history) = (Stage::new(&scene)?, History::new(64)?);
    for frame in 0..900 {
        if frame >= 600 {
            history.save(&mut stage.world, frame)?;
        }
        stage.advance(&scene, frame)?;
    }
    assert!(history.memory_bytes() < 8_000_000, "{} bytes", history.memory_bytes());
    Ok(())
}

#[test]
fn several_threads_can_hash_one_world_at_once() -> Outcome {
    let scene = Scene::named("brawl").ok_or("no scene")?;
    let mut stage = Stage::new(&scene)?;
    for frame in 0..50 {
        stage.advance(&scene, frame)?;
        let (world, expected) = (&stage.world, maul_core::testing::hash_from_scratch(&stage.world));
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| assert_eq!(world.hash_parts(), expected))));
    }
    Ok(())
}
