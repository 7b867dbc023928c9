//! The memory of a world with a ring of ten frames, each engine in a process of its own.
//!
//! *Resident* is what the system has had to map. *Allocated* is what the engine says that it holds, which for
//! Maul includes the unused ends of its pools.

use std::process::Command;

use maul_tests::Scene;

use crate::engines::{Box2d, Engine, Maul};
use crate::measure::{Outcome, RING_FRAMES, WARM_UP, advance, correct, scene_named};

const ROLLBACKS: u32 = 30;

/// The anonymous pages that are mapped, but for the stack.
fn resident_bytes() -> Outcome<usize> {
    let maps = std::fs::read_to_string("/proc/self/smaps")?;
    let lines = maps.lines().take_while(|line| !line.ends_with("[stack]"));
    let sizes = lines.filter_map(|line| line.strip_prefix("Anonymous:")?.strip_suffix("kB"));
    Ok(1024 * sizes.map(|size| size.trim().parse::<usize>()).sum::<Result<usize, _>>()?)
}

fn resident_and_allocated<E: Engine>(scene: &Scene) -> Outcome<[usize; 2]> {
    let before = resident_bytes()?;
    let mut engine = E::new(scene, RING_FRAMES);
    (0..WARM_UP).for_each(|frame| advance(&mut engine, scene, frame));
    engine.save(WARM_UP);
    (WARM_UP..WARM_UP + ROLLBACKS).for_each(|from| correct(&mut engine, scene, from));
    let allocated = engine.world_bytes().zip(engine.ring_bytes()).ok_or("the engine cannot tell")?;
    Ok([resident_bytes()? - before, allocated.0 + allocated.1])
}

/// Prints one engine's figures for [`run`].
pub fn weigh(engine: &str, scene: &str) -> Outcome {
    let weigh = if engine == Maul::NAME { resident_and_allocated::<Maul> } else { resident_and_allocated::<Box2d> };
    println!("{:?}", weigh(&scene_named(scene)?)?);
    Ok(())
}

pub fn run() -> Outcome {
    println!("         resident MB                 allocated MB");
    println!("scene       maul    box2d    ratio      maul    box2d    ratio");
    for scene in Scene::NAMES {
        let weigh = |engine| -> Outcome<[f64; 2]> {
            let output = Command::new(std::env::current_exe()?).args(["--weigh", engine, scene]).output()?;
            let bytes: [f64; 2] = serde_json::from_slice(&output.stdout)
                .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?;
            Ok(bytes.map(|bytes| bytes / 1e6))
        };
        let (ours, theirs) = (weigh(Maul::NAME)?, weigh(Box2d::NAME)?);
        let [resident, allocated] =
            [0, 1].map(|i| format!("{:7.2} {:8.2} {:8.2}", ours[i], theirs[i], ours[i] / theirs[i]));
        println!("{scene:8} {resident}   {allocated}");
    }
    Ok(())
}
