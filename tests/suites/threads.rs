//! However a step's work is shared out, it gives the bits of a single thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use maul_core::testing::{lower_thread_thresholds, poison_scratch, with_hostile_float_mode};
use maul_core::{BodyDef, Executor, HashParts, History, RevoluteJointDef, ShapeDef, ThreadPool, World, WorldDef};
use maul_tests::{Scene, Stage};

use crate::allocation::allocations_in;
use crate::properties::{random_frame, replay_frame, seeds, setting};
use crate::support::*;

type Job<'a> = &'a (dyn Fn(usize) + Sync);
type Run = fn(usize, Job);

/// Runs the jobs as it is told to, and counts its calls.
struct Custom {
    workers: usize,
    run: Run,
    calls: AtomicUsize,
}

impl Custom {
    fn new(workers: usize, run: Run) -> Arc<Self> {
        Arc::new(Self { workers, run, calls: AtomicUsize::new(0) })
    }
}

impl Executor for Custom {
    fn workers(&self) -> usize {
        self.workers
    }

    fn run(&self, count: usize, job: Job) {
        self.calls.fetch_add(1, Relaxed);
        (self.run)(count, job);
    }
}

/// A wall of 3,200 bouncy bricks on a moving belt, with a hinge, a frozen brick and a falling ball in it.
fn wall() -> Outcome<World> {
    let mut world = World::new(WorldDef::default().body_capacity(3300).shape_capacity(3300))?;
    let belt = BodyDef::kinematic().position([0.0, -10.0]).linear_velocity([0.5, 0.0]);
    world.spawn(belt, ShapeDef::rectangle(450.0, 10.0));
    let mut bricks = Vec::new();
    for (row, column) in (0..8).flat_map(|row| (0..400).map(move |column| (f64::from(row), f64::from(column)))) {
        let place = BodyDef::dynamic().position([column + 0.5 * (row % 2.0), row + 0.5]);
        bricks.push(world.spawn(place, ShapeDef::rectangle(0.5, 0.5).restitution(0.2)));
    }
    world.create_joint(RevoluteJointDef::new(bricks[7], bricks[8]).local_anchor_a([1.0, 0.0]))?;
    world.body_mut(bricks[900])?.freeze(10)?;
    world.spawn(BodyDef::dynamic().position([50.0, 10.0]).linear_velocity([0.0, -30.0]), ShapeDef::circle(1.5));
    // A step takes on threads only once it has been large.
    world.run(1);
    Ok(world)
}

fn hashes(world: &World, executor: Option<Arc<dyn Executor>>) -> Vec<HashParts> {
    let mut world = world.clone();
    world.set_executor(executor);
    let step = |_| {
        poison_scratch(&mut world);
        world.run(1);
        world.hash_parts()
    };
    (0..16).map(step).collect()
}

#[test]
fn any_number_of_threads_gives_the_same_bits() -> Outcome {
    let world = wall()?;
    let expected = hashes(&world, None);
    for workers in [1, 2, 3, 16] {
        assert_eq!(hashes(&world, Some(Arc::new(ThreadPool::new(workers)?))), expected, "{workers} workers");
    }
    Ok(())
}

#[test]
fn no_executor_can_change_a_result() -> Outcome {
    let runs: [(&str, usize, Run); 5] = [
        ("backwards", 5, |count, job| (0..count).rev().for_each(job)),
        ("twice, and too far", 4, |count, job| (0..2 * count + 99).for_each(|number| job(number / 2))),
        ("not at all", 2, |_, _| {}),
        ("with too many workers", usize::MAX, |count, job| (0..count).for_each(job)),
        ("in another rounding mode", 2, |count, job| with_hostile_float_mode(&mut || (0..count).for_each(job))),
    ];
    let world = wall()?;
    let expected = hashes(&world, None);
    for (name, workers, run) in runs {
        let executor = Custom::new(workers, run);
        assert_eq!(hashes(&world, Some(executor.clone())), expected, "{name}");
        assert!(executor.calls.load(Relaxed) > 16 * 20, "{name}: the solver did not share its work");
    }
    assert_eq!(hashes(&world, Some(Custom::new(0, |_, _| unreachable!("it has no workers")))), expected);
    Ok(())
}

/// Every job gets a thread of its own, so that a race detector sees them all side by side.
#[test]
fn random_ops_give_the_same_bits_with_all_their_work_divided() {
    let executor = Custom::new(3, |count, job| {
        std::thread::scope(|scope| (0..count).for_each(|number| _ = scope.spawn(move || job(number))));
    });
    let mut steps = 0;
    for seed in seeds().take(8) {
        let (mut plain, mut generator) = setting(seed);
        // A heap on the ground, since random shapes alone seldom have two contacts of one colour.
        plain.spawn(BodyDef::fixed().position([0.0, -4.0]), ShapeDef::rectangle(9.0, 1.0));
        (0..4).for_each(|column| _ = plain.stack([f64::from(column) - 1.5, -3.0], 0.5, 3));
        let mut divided = plain.clone();
        divided.set_executor(Some(executor.clone()));
        lower_thread_thresholds(&mut divided);
        for frame in 0..30 {
            let ops = random_frame(&mut plain, &mut generator, 6);
            replay_frame(&mut divided, &ops);
            assert_eq!(divided.hash_parts(), plain.hash_parts(), "seed {seed}, frame {frame}");
        }
        steps += plain.step_count() as usize;
    }
    // The survey of the narrow phase makes one call a step, and the rest are the solver's.
    let calls = executor.calls.load(Relaxed);
    assert!(calls > 5 * steps, "{calls} calls in {steps} steps");
}

#[test]
fn a_small_scene_never_calls_on_other_threads() -> Outcome {
    let (scene, executor) = (Scene::named("brawl").ok_or("no scene")?, Custom::new(8, |_, _| {}));
    let mut stage = Stage::new(&scene)?;
    stage.world.set_executor(Some(executor.clone()));
    (0..300).try_for_each(|frame| stage.advance(&scene, frame))?;
    assert_eq!(executor.calls.load(Relaxed), 0);
    Ok(())
}

#[test]
fn the_executor_outlasts_restores_and_its_steps_allocate_nothing() -> Outcome {
    let (mut world, mut history, executor) = (wall()?, History::new(2)?, Custom::new(2, |_, _| {}));
    world.set_executor(Some(executor.clone()));
    history.save(&mut world, 0)?;
    history.restore(&mut world, 0)?;
    world.restore(&world.snapshot())?;
    world.run(1);
    assert!(executor.calls.load(Relaxed) > 0);

    let mut world = wall()?;
    world.set_executor(Some(Arc::new(ThreadPool::new(2)?)));
    assert_eq!(allocations_in(|| Ok(_ = world.step(DT, SUBSTEPS)?))?, 0);
    Ok(())
}

#[test]
fn two_worlds_can_share_a_pool_at_once() -> Outcome {
    let (world, pool) = (wall()?, Arc::new(ThreadPool::new(2)?));
    let expected = hashes(&world, None);
    std::thread::scope(|scope| {
        (0..2).for_each(|_| _ = scope.spawn(|| assert_eq!(hashes(&world, Some(pool.clone())), expected)));
    });
    Ok(())
}

#[test]
fn a_pool_runs_each_job_once_and_survives_a_panic() -> Outcome {
    let pool = ThreadPool::new(3)?;
    assert!(catch_unwind(AssertUnwindSafe(|| pool.run(3, &|number| assert_ne!(number, 1)))).is_err());
    for count in [0, 1, 3, 50] {
        let runs = Vec::from_iter((0..count).map(|_| AtomicUsize::new(0)));
        pool.run(count, &|number| _ = runs[number].fetch_add(1, Relaxed));
        assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1));
    }
    assert_eq!(ThreadPool::new(0).unwrap_err().to_string(), "`workers` is 0, but must be from 1 to 16");
    Ok(())
}
