//! Random ops with random rollbacks. The ops come from the op table, so a new one joins by itself.
//!
//! `MAUL_SEEDS=N` runs seeds 0 to N - 1. A failure names its seed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use maul_core::testing::{self, OpGenerator};
use maul_core::{Backend, Baseline, History, Op, Part, Random, Replayer, ShapeId, ThreadPool, World};
use maul_journal::{Playback, Recorder, Tape};

use crate::support::*;

const FRAMES: usize = 90;
const WINDOW: usize = 8;

pub(crate) fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MAUL_SEEDS").map_or(24, |count| count.parse().expect("MAUL_SEEDS is a number"))
}

/// Tries `property` on every seed, and fails with all the seeds that it refuses.
pub(crate) fn for_all_seeds(property: impl Fn(&mut Random) -> Outcome) {
    let failures = seeds().filter_map(|seed| Some(format!("seed {seed}: {}", property(&mut Random::new(seed)).err()?)));
    let failures = Vec::from_iter(failures);
    assert!(failures.is_empty(), "{} seeds failed:\n{}", failures.len(), failures[..failures.len().min(20)].join("\n"));
}

/// Pools small enough to fill up. Odd seeds also use extreme and illegal arguments.
pub(crate) fn setting(seed: u64) -> (World, OpGenerator) {
    let def = OpGenerator::world_def().contact_capacity(if seed % 4 == 3 { 24 } else { 0 });
    (World::new(def).unwrap(), OpGenerator::new(seed, if seed % 2 == 1 { 0.04 } else { 0.0 }))
}

/// Applies a few random ops and a step, and returns the ops. A refusal must change nothing.
pub(crate) fn random_frame(world: &mut World, generator: &mut OpGenerator, count: u32) -> Vec<Op> {
    let mut accepted = Vec::new();
    for _ in 0..count {
        let (op, before) = (generator.any(world), world.hash_parts());
        match Replayer::default().apply(world, &op) {
            Ok(()) => accepted.push(op),
            Err(error) => assert_eq!(world.hash_parts(), before, "{op} was refused ({error}) but changed the world"),
        }
    }
    world.step(DT, SUBSTEPS).unwrap();
    accepted
}

pub(crate) fn replay_frame(world: &mut World, ops: &[Op]) {
    ops.iter().for_each(|op| Replayer::default().apply(world, op).unwrap_or_else(|error| panic!("{op}: {error}")));
    world.step(DT, SUBSTEPS).unwrap();
}

/// What two worlds in the same state must share.
fn face(world: &World) -> (maul_core::HashParts, String) {
    (world.hash_parts(), world.events())
}

/// The true timeline: each frame's ops, and how a world that never rolled back looked after it.
struct Twin {
    frames: Vec<Vec<Op>>,
    faces: Vec<(maul_core::HashParts, String)>,
}

impl Twin {
    fn play(seed: u64) -> Self {
        let (mut world, mut generator) = setting(seed);
        let mut twin = Self { frames: Vec::new(), faces: vec![face(&world)] };
        for frame in 0..FRAMES {
            if frame % 10 == 0 {
                generator.remember(&world);
            }
            twin.frames.push(random_frame(&mut world, &mut generator, if frame < 3 { 60 } else { 6 }));
            twin.faces.push(face(&world));
            world.validate().unwrap_or_else(|error| panic!("seed {seed}, frame {frame}: {error}"));
        }
        twin
    }
}

#[test]
fn rolled_back_loaded_and_replayed_worlds_match_one_that_never_rolled_back() -> Outcome {
    let (backends, mut used): (Vec<_>, _) = (Backend::available().collect(), BTreeSet::new());
    let pool = Arc::new(ThreadPool::new(2)?);
    for seed in seeds() {
        let (twin, mut random) = (Twin::play(seed), Random::new(seed));
        used.extend(twin.frames.iter().flatten().map(Op::name));
        let (mut world, mut mispredictor) = (setting(seed).0, setting(seed + 1000).1);
        // Half of the seeds, wild ones among them, roll back on threads.
        if seed % 4 >= 2 {
            world.set_executor(Some(pool.clone()));
            testing::lower_thread_thresholds(&mut world);
        }
        let mut recorder = Recorder::start(&mut world, Vec::new())?;
        let (mut history, mut taped_frames) = (History::new(WINDOW as u32 + 1)?, Vec::new());
        history.save(&mut world, 0)?;

        for newest in 0..FRAMES {
            let mut from = newest;
            if random.chance(0.5) {
                mispredictor.remember(&world);
                for wrong in 1..=random.below(3) {
                    random_frame(&mut world, &mut mispredictor, 8);
                    history.save(&mut world, newest as u32 + wrong)?;
                }
                let held: Vec<_> = history.frames().filter(|frame| frame.0 as usize <= newest).collect();
                from = held[random.below(held.len() as u32) as usize].0 as usize;
                history.restore(&mut world, from as u32)?;
                assert_eq!(face(&world), twin.faces[from], "seed {seed}: restored to frame {from}");
            }
            for frame in from..=newest {
                let place = format!("seed {seed}, frame {frame}");
                let mut loaded = World::from_snapshot(&world.snapshot())?;
                assert_eq!(face(&loaded), twin.faces[frame], "{place}: just loaded");
                loaded.set_backend(backends[frame % backends.len()])?;
                replay_frame(&mut loaded, &twin.frames[frame]);
                assert_eq!(face(&loaded), twin.faces[frame + 1], "{place}: loaded from bytes");

                testing::poison_scratch(&mut world);
                replay_frame(&mut world, &twin.frames[frame]);
                assert_eq!(face(&world), twin.faces[frame + 1], "{place}: rolled back, with poisoned scratch");
                assert_eq!(world.hash_parts(), testing::hash_from_scratch(&world), "{place}: hash from scratch");
                // Saved frames need not be consecutive.
                if frame == newest || random.chance(0.8) {
                    history.save(&mut world, frame as u32 + 1)?;
                }
                recorder.end_frame(&mut world)?;
                taped_frames.push(frame);
            }
        }
        world.validate()?;

        let tape = Tape::from_bytes(recorder.finish(&mut world)?)?;
        let mut playback = Playback::new(&tape, backends[seed as usize % backends.len()])?;
        for frame in taped_frames {
            assert!(playback.advance()?);
            assert_eq!(face(playback.world()), twin.faces[frame + 1], "seed {seed}, frame {frame}: from the tape");
        }
    }
    let unused: Vec<_> = OpGenerator::names().filter(|name| !used.contains(name)).collect();
    assert!(unused.is_empty(), "never accepted: {unused:?}");
    Ok(())
}

#[test]
fn every_field_but_user_data_changes_the_hash_on_every_frame() {
    for seed in seeds().take(3) {
        let ((mut world, mut generator), mut random) = (setting(seed), Random::new(seed));
        for _ in 0..FRAMES {
            random_frame(&mut world, &mut generator, 12);
            let before = world.hash_parts();
            for field in testing::sample_fields(&world, &mut random) {
                let bit = random.below(64);
                testing::flip_bit(&mut world, &field, bit);
                let changed: Vec<_> = Part::ALL
                    .iter()
                    .copied()
                    .filter(|&part| world.hash_parts().get(part) != before.get(part))
                    .collect();
                assert_eq!(changed, [field.part], "seed {seed}: {}", field.path);
                assert_eq!(world.hash() == before.world(), field.part == Part::UserData, "seed {seed}: {}", field.path);
                testing::flip_bit(&mut world, &field, bit);
            }
            assert_eq!(world.hash_parts(), before);
        }
    }
}

#[test]
fn every_begin_gets_exactly_one_end_and_the_open_ones_are_the_contacts() {
    for seed in seeds() {
        let (mut world, mut generator) = setting(seed);
        // Each open pair, and whether it is solid.
        let mut open: BTreeMap<[ShapeId; 2], bool> = BTreeMap::new();
        let mut steps = 0;
        for _ in 0..1500 {
            // With no snapshot remembered, the op that would jump in time is refused.
            let op = generator.any(&world);
            _ = Replayer::default().apply(&mut world, &op);
            if std::mem::replace(&mut steps, world.step_count()) == world.step_count() {
                continue;
            }
            let (solid, sensed) = (world.contact_events(), world.sensor_events());
            for pair in solid
                .ends()
                .map(|end| [end.shape_a, end.shape_b])
                .chain(sensed.ends().map(|end| [end.sensor, end.visitor]))
            {
                assert!(open.remove(&pair).is_some(), "seed {seed}: {pair:?} ended without a begin");
            }
            let begun = solid.begins().map(|begin| ([begin.shape_a, begin.shape_b], true));
            for (pair, is_solid) in begun.chain(sensed.begins().map(|begin| ([begin.sensor, begin.visitor], false))) {
                assert!(open.insert(pair, is_solid).is_none(), "seed {seed}: {pair:?} began twice");
            }
            let contacts = world.contacts().map(|contact| ([contact.shape_a, contact.shape_b], true));
            let overlaps = world
                .shapes()
                .flat_map(|sensor| sensor.sensor_overlaps().map(move |visitor| ([sensor.id(), visitor.id()], false)));
            assert_eq!(open, contacts.chain(overlaps).collect(), "seed {seed}");
        }
    }
}

#[test]
fn a_snapshot_with_any_bit_changed_is_refused_or_steps_without_a_panic() {
    let (mut refused, mut stepped) = (0, 0);
    for seed in seeds().take(6) {
        let ((mut world, mut generator), mut random) = (setting(seed), Random::new(seed));
        (0..20).for_each(|_| _ = random_frame(&mut world, &mut generator, 20));
        for field in testing::sample_fields(&world, &mut random) {
            let mut tampered = world.clone();
            testing::flip_bit(&mut tampered, &field, random.below(64));
            match World::from_snapshot(&tampered.snapshot()) {
                Err(_) => refused += 1,
                Ok(mut loaded) => {
                    (0..2).for_each(|_| _ = random_frame(&mut loaded, &mut generator, 4));
                    stepped += 1;
                }
            }
        }
    }
    assert!(refused > 100 && stepped > 100, "{refused} refused, {stepped} stepped");
}

#[test]
fn a_patch_stands_for_the_snapshot_of_any_held_frame_and_depends_on_nothing_else() -> Outcome {
    for seed in seeds() {
        let ((mut world, mut generator), mut history) = (setting(seed), History::new(WINDOW as u32)?);
        random_frame(&mut world, &mut generator, 20 * (seed as u32 % 3));
        let baseline = Baseline::new(&world, world.snapshot())?;
        for frame in 0..30 {
            history.save(&mut world, frame)?;
            random_frame(&mut world, &mut generator, 12);
            let held = history.frames().nth(frame as usize % history.frames().len()).unwrap();
            let snapshot = history.world_at(&world, held)?.snapshot();
            let patch = history.patch_at(&world, held, &baseline)?;
            assert!(history.snapshot_at(&world, held)? == snapshot, "seed {seed}, frame {frame}");
            assert!(
                Baseline::apply(baseline.snapshot(), &patch, usize::MAX)? == snapshot,
                "seed {seed}, frame {frame}"
            );
            assert!(baseline.patch(&World::from_snapshot(&snapshot)?) == patch, "seed {seed}, frame {frame}");
        }
    }
    Ok(())
}
