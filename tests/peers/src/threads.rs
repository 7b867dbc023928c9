//! What a second thread does for a step, by wall time.

use std::sync::Arc;

use maul_core::{Executor, ThreadPool};
use maul_tests::{Scene, Stage};

use crate::measure::{Outcome, WARM_UP, keep_least, wall_us};

/// The mean time of a step (µs), after as many that warm the caches.
fn time_steps(scene: &Scene, mut stage: Stage, executor: Option<Arc<dyn Executor>>) -> f64 {
    let steps = if scene.sleeping { 240 } else { 32 };
    stage.world.set_executor(executor);
    let mut run = |first: u32| (first..first + steps).for_each(|frame| stage.advance(scene, frame).unwrap());
    run(WARM_UP);
    wall_us(|| run(WARM_UP + steps)) / f64::from(steps)
}

pub fn run(repeats: u32) -> Outcome {
    let pool: Arc<dyn Executor> = Arc::new(ThreadPool::new(2)?);
    println!("scene    step µs on one thread   on two  speed-up");
    for scene in Scene::NAMES.into_iter().filter_map(Scene::named) {
        let (mut stage, mut least) = (Stage::new(&scene)?, [f64::MAX; 2]);
        (0..WARM_UP).try_for_each(|frame| stage.advance(&scene, frame))?;
        for _ in 0..repeats {
            keep_least(&mut least[0], time_steps(&scene, stage.clone(), None));
            keep_least(&mut least[1], time_steps(&scene, stage.clone(), Some(pool.clone())));
        }
        let [one, two] = least;
        println!("{:8} {one:21.1} {two:8.1} {:9.2}", scene.name, one / two);
    }
    Ok(())
}
