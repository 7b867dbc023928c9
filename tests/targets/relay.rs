//! Hands worlds from one target to another.
//!
//! `relay write DIR` plays random ops, and stores a tape and a snapshot of the first half and the hash at the
//! end. `relay continue DIR` plays the second half from each, on every backend, and must reach that hash.
//! `relay continue-hostile DIR` does so on a thread that flushes subnormals and rounds toward zero.

use std::fs::{self, File};
use std::path::Path;

use maul_core::testing::{OpGenerator, with_hostile_float_mode};
use maul_core::{Backend, Replayer, World};
use maul_journal::{Recorder, Tape};
use maul_tests::{DT, SUBSTEPS};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SEEDS: u64 = 4;
/// Enough for a tape to have a second keyframe.
const FRAMES: u32 = 250;

fn play(world: &mut World, seed: u64, mut end_frame: impl FnMut(&mut World) -> Outcome) -> Outcome {
    let mut generator = OpGenerator::new(seed, if seed % 2 == 1 { 0.03 } else { 0.0 });
    for _ in 0..FRAMES {
        for _ in 0..4 {
            let op = generator.any(world);
            _ = Replayer::default().apply(world, &op);
        }
        world.step(DT, SUBSTEPS)?;
        end_frame(world)?;
    }
    Ok(())
}

fn second_half(mut world: World, seed: u64) -> Outcome<String> {
    play(&mut world, SEEDS + seed, |_| Ok(()))?;
    Ok(format!("{:?}", world.hash_parts()))
}

fn write(stem: &Path, seed: u64) -> Outcome {
    let mut world = World::new(OpGenerator::world_def())?;
    let mut recorder = Recorder::start(&mut world, File::create(stem.with_extension("tape"))?)?;
    play(&mut world, seed, |world| Ok(recorder.end_frame(world)?))?;
    recorder.finish(&mut world)?;
    fs::write(stem.with_extension("snapshot"), world.snapshot())?;
    Ok(fs::write(stem.with_extension("hash"), second_half(world, seed)?)?)
}

fn carry_on(stem: &Path, seed: u64) -> Outcome {
    let (tape, snapshot) = (Tape::open(stem.with_extension("tape"))?, fs::read(stem.with_extension("snapshot"))?);
    let expected = fs::read_to_string(stem.with_extension("hash"))?;
    for backend in Backend::available() {
        for (source, mut world) in [("tape", tape.verify(backend)?), ("snapshot", World::from_snapshot(&snapshot)?)] {
            world.set_backend(backend)?;
            if second_half(world, seed)? != expected {
                return Err(format!("from {source} {seed}, {backend} ends in another state").into());
            }
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [command, folder] = &arguments[..] else { return Err("give a command and a folder".into()) };
    for (stem, seed) in (0..SEEDS).map(|seed| (Path::new(folder).join(seed.to_string()), seed)) {
        let mut outcome = Err(format!("there is no command `{command}`").into());
        match command.as_str() {
            "write" => outcome = write(&stem, seed),
            "continue" => outcome = carry_on(&stem, seed),
            "continue-hostile" => with_hostile_float_mode(&mut || outcome = carry_on(&stem, seed)),
            _ => {}
        }
        outcome?;
    }
    Ok(())
}
