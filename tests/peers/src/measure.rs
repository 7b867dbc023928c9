//! The method, the same for every engine. `docs/performance.md` describes it.

use std::collections::BTreeMap;
use std::hint::black_box;

use maul_tests::{Scene, Stage};
use serde::Serialize;

use crate::engines::{Engine, Maul, Reuse};
use crate::quality::Quality;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const WARM_UP: u32 = 600;
pub const RING_FRAMES: u32 = 10;
pub const ROLLBACK_DEPTH: u32 = 8;
const WRONG_STEPS: u32 = 4;
const LONG_RING_FRAMES: u32 = 64;

/// Times are microseconds of this thread's CPU time, each the least of its repeats.
#[derive(Serialize)]
pub struct Row {
    pub scene: String,
    pub engine: &'static str,
    pub step_us: f64,
    pub save_us: f64,
    pub restore_us: f64,
    pub hash_us: f64,
    pub frame_us: f64,
    pub correction_us: f64,
    pub exact: bool,
    pub quality: BTreeMap<&'static str, f64>,
    /// What a ring of 64 frames holds, on `level` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ring_64_bytes: Option<usize>,
}

impl Row {
    fn new<E: Engine>(scene: &Scene) -> Self {
        Self {
            scene: scene.name.clone(),
            engine: E::NAME,
            step_us: f64::MAX,
            save_us: f64::MAX,
            restore_us: f64::MAX,
            hash_us: f64::MAX,
            frame_us: f64::MAX,
            correction_us: f64::MAX,
            exact: false,
            quality: BTreeMap::new(),
            ring_64_bytes: None,
        }
    }
}

/// An engine that has been warmed up. Repeats of different engines alternate, so that a slow spell
/// of the machine falls on all of them.
pub trait Contender {
    fn repeat(&mut self);
    fn finish(self: Box<Self>) -> Row;
}

struct Bench<'scene, E: Engine> {
    engine: E,
    scene: &'scene Scene,
    start: E::Checkpoint,
    row: Row,
}

pub fn cpu_us() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    now.tv_sec as f64 * 1e6 + now.tv_nsec as f64 / 1e3
}

/// Wall time, for several threads and for single calls that are shorter than a reading of the CPU clock.
pub fn wall_us(work: impl FnOnce()) -> f64 {
    let start = std::time::Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

pub fn keep_least(best: &mut f64, time: f64) {
    if time < *best {
        *best = time;
    }
}

pub fn scene_named(name: &str) -> Outcome<Scene> {
    Ok(Scene::named(name).ok_or_else(|| format!("there is no scene `{name}`"))?)
}

pub fn advance(engine: &mut impl Engine, scene: &Scene, frame: u32) {
    scene.kicks(frame).for_each(|(body, change)| engine.kick(body, change));
    engine.step();
}

pub fn enter<'scene, E: Engine + 'scene>(scene: &'scene Scene) -> Box<dyn Contender + 'scene> {
    let (mut engine, mut quality) = (E::new(scene, RING_FRAMES), Quality::default());
    for frame in 0..WARM_UP {
        advance(&mut engine, scene, frame);
        quality.observe(&engine, scene, frame + 1);
    }
    let row = Row {
        quality: quality.figures(&engine, scene),
        ring_64_bytes: (scene.name == "level").then(|| long_ring_bytes::<E>(scene)).flatten(),
        ..Row::new::<E>(scene)
    };
    let mut bench = Bench { start: engine.checkpoint(), engine, scene, row };
    bench.row.exact = bench.resimulates_exactly();
    Box::new(bench)
}

/// Restores `from`, and then steps, saves and hashes as often as a rollback frame does.
pub fn roll_back(engine: &mut impl Engine, scene: &Scene, from: u32) {
    engine.restore(from);
    for frame in from..from + ROLLBACK_DEPTH {
        advance(engine, scene, frame);
        engine.save(frame + 1);
        black_box(engine.hash());
    }
}

/// The same, with a wrong guess in all frames but the first.
pub fn correct(engine: &mut impl Engine, scene: &Scene, from: u32) {
    let (body, change) = scene.guess(from);
    engine.restore(from);
    for frame in from..from + ROLLBACK_DEPTH {
        if frame > from {
            engine.kick(body, change);
        }
        advance(engine, scene, frame);
        engine.save(frame + 1);
        black_box(engine.hash());
    }
}

/// The least time of a rollback frame (µs) for each of several Maul worlds, which take turns.
pub fn rollback_frames<const N: usize>(worlds: [(&Scene, Stage); N], repeats: u32) -> [f64; N] {
    let mut benches = worlds.map(|(scene, stage)| {
        let mut engine = Maul::on_stage(stage, RING_FRAMES);
        (0..WARM_UP).for_each(|frame| advance(&mut engine, scene, frame));
        Bench { start: engine.checkpoint(), engine, scene, row: Row::new::<Maul>(scene) }
    });
    (0..repeats).for_each(|_| benches.iter_mut().for_each(Bench::time_frames));
    benches.map(|bench| bench.row.frame_us)
}

fn long_ring_bytes<E: Engine>(scene: &Scene) -> Option<usize> {
    let mut engine = E::new(scene, LONG_RING_FRAMES);
    engine.ring_bytes()?;
    for frame in 0..WARM_UP + 4 * LONG_RING_FRAMES {
        if frame >= WARM_UP {
            engine.save(frame);
        }
        advance(&mut engine, scene, frame);
    }
    engine.ring_bytes()
}

impl<E: Engine> Bench<'_, E> {
    /// The steps, and the rollback frames, in a batch.
    fn batch(&self) -> (u32, u32) {
        match self.scene.name.as_str() {
            "duel" | "brawl" => (240, 120),
            "level" => (240, 8),
            _ => (16, 2),
        }
    }

    /// Returns to the warm state, by way of a few frames that fill the ring and warm the caches.
    fn reset(&mut self, reuse: Reuse) {
        self.engine.rewind(&self.start);
        self.engine.set_reuse(reuse);
        for frame in WARM_UP..WARM_UP + ROLLBACK_DEPTH {
            self.engine.save(frame);
            self.engine.hash();
            advance(&mut self.engine, self.scene, frame);
        }
        self.engine.save(WARM_UP + ROLLBACK_DEPTH);
    }

    fn time_frames(&mut self) {
        let frames = self.batch().1;
        self.reset(Reuse::Off);
        let start = cpu_us();
        (WARM_UP..WARM_UP + frames).for_each(|from| roll_back(&mut self.engine, self.scene, from));
        keep_least(&mut self.row.frame_us, (cpu_us() - start) / f64::from(frames));
    }

    fn time_corrections(&mut self) {
        let frames = self.batch().1;
        self.reset(Reuse::On);
        let start = cpu_us();
        (WARM_UP..WARM_UP + frames).for_each(|from| correct(&mut self.engine, self.scene, from));
        keep_least(&mut self.row.correction_us, (cpu_us() - start) / f64::from(frames));
    }

    fn fingerprint(&mut self) -> (u64, Vec<[u64; 8]>) {
        let dynamic = self.scene.bodies.iter().enumerate().filter(|(_, plan)| plan.dynamic);
        (self.engine.hash(), dynamic.map(|(body, _)| self.engine.body(body).bits()).collect())
    }

    /// Compares every resimulated frame with a run that was never restored. The engine must not
    /// have been restored yet.
    fn resimulates_exactly(&mut self) -> bool {
        let (scene, frames) = (self.scene, self.batch().1);
        let mut straight = Vec::new();
        for frame in WARM_UP..WARM_UP + frames + ROLLBACK_DEPTH {
            advance(&mut self.engine, scene, frame);
            straight.push(self.fingerprint());
        }
        self.reset(Reuse::On);
        let last_body = scene.bodies.len() - 1;
        (WARM_UP..WARM_UP + frames).all(|from| {
            for wrong in 0..WRONG_STEPS {
                // Three of the scenes have no kicks of their own to get wrong.
                self.engine.kick(last_body, [3.0, 1.0].into());
                advance(&mut self.engine, scene, 7 * from + wrong);
            }
            self.engine.restore(from);
            (from..from + ROLLBACK_DEPTH).all(|frame| {
                advance(&mut self.engine, scene, frame);
                self.engine.save(frame + 1);
                self.fingerprint() == straight[(frame - WARM_UP) as usize]
            })
        })
    }
}

impl<E: Engine> Contender for Bench<'_, E> {
    fn repeat(&mut self) {
        let (scene, (steps, frames)) = (self.scene, self.batch());

        self.reset(Reuse::Off);
        self.engine.restore(WARM_UP);
        let start = cpu_us();
        (WARM_UP..WARM_UP + steps).for_each(|frame| advance(&mut self.engine, scene, frame));
        keep_least(&mut self.row.step_us, (cpu_us() - start) / f64::from(steps));

        self.time_frames();
        self.time_corrections();

        // The same frames again, with a clock around each part.
        self.reset(Reuse::Off);
        let (mut restore, mut save, mut hash) = (0.0, 0.0, 0.0);
        for from in WARM_UP..WARM_UP + frames {
            restore += wall_us(|| self.engine.restore(from));
            for frame in from..from + ROLLBACK_DEPTH {
                advance(&mut self.engine, scene, frame);
                save += wall_us(|| self.engine.save(frame + 1));
                hash += wall_us(|| _ = black_box(self.engine.hash()));
            }
        }
        keep_least(&mut self.row.restore_us, restore / f64::from(frames));
        keep_least(&mut self.row.save_us, save / f64::from(frames * ROLLBACK_DEPTH));
        keep_least(&mut self.row.hash_us, hash / f64::from(frames * ROLLBACK_DEPTH));
    }

    fn finish(self: Box<Self>) -> Row {
        self.row
    }
}
