//! Lets the host lend its threads to the long loops of a step.

use std::sync::Mutex;

use super::Thresholds;
use crate::math::with_default_float_mode;

/// The most threads that a step uses.
pub(crate) const MAX_WORKERS: usize = 16;

/// Runs a step's jobs on several threads: see [`World::set_executor`](crate::World::set_executor).
///
/// A large step makes about a hundred calls, each worth some microseconds, so the threads should spin for a
/// while between them and not sleep. The results are the same bits however the jobs are run.
pub trait Executor: Send + Sync {
    /// How many jobs it can run at once, the calling thread included. A step uses at most 16.
    fn workers(&self) -> usize;

    /// Calls `job` once with each number below `count`, on any threads and in any order, and returns when all
    /// the calls have. Giving a number to the same thread each time keeps its data in that thread's cache.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

/// The threads that one step may use.
#[derive(Clone, Copy)]
pub(crate) struct Workers<'a> {
    executor: Option<&'a dyn Executor>,
    /// Asked once, so that every loop of the step is split alike.
    count: usize,
    pub thresholds: &'a Thresholds,
}

impl<'a> Workers<'a> {
    pub(crate) fn new(executor: Option<&'a dyn Executor>, thresholds: &'a Thresholds) -> Self {
        Self { executor, thresholds, count: executor.map_or(1, |executor| executor.workers().clamp(1, MAX_WORKERS)) }
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    /// The length of the parts to split `len` items into, so that there are none to spare and none of fewer
    /// than about `least`.
    #[inline]
    pub(crate) fn part_len(self, len: usize, least: usize) -> usize {
        if self.count == 1 { len } else { len.div_ceil((len / least).clamp(1, self.count)) }.max(1)
    }

    /// Does `job` for each of at most [`Self::count`] parts.
    #[inline]
    pub(crate) fn each<Part: Send>(self, parts: impl ExactSizeIterator<Item = Part>, job: impl Fn(Part) + Sync) {
        let Some(executor) = self.executor.filter(|_| parts.len() > 1) else { return parts.for_each(job) };
        let mut parts = parts.fuse();
        let count = parts.len();
        let slots: [Mutex<Option<Part>>; MAX_WORKERS] = std::array::from_fn(|_| Mutex::new(parts.next()));
        // Taking a part out of its slot means that no executor, however wrong, can run it twice or skip it.
        let serve = |index: usize| {
            let part = slots.get(index).and_then(|slot| slot.lock().ok()?.take());
            part.into_iter().for_each(|part| with_default_float_mode(|| job(part)));
        };
        executor.run(count, &serve);
        (0..count).for_each(serve);
    }
}
