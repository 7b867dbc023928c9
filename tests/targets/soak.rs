//! `soak [FRAMES [SEED]]` plays random ops on one world that keeps mispredicting and rolling back, and on a twin
//! that never does. Their hashes must be equal after every frame, and the world valid.

use std::collections::VecDeque;

use maul_core::testing::{OpGenerator, hash_from_scratch};
use maul_core::{Error, Hash, History, Op, Random, Replayer, World};
use maul_tests::{DT, SUBSTEPS};

const WINDOW: u32 = 8;
const OPS_PER_FRAME: usize = 3;
const FRAMES_BETWEEN_CHECKS: u32 = 500;

/// Returns the ops that were accepted.
fn play_anew(world: &mut World, generator: &mut OpGenerator) -> Result<Vec<Op>, Error> {
    let try_one = |_| Some(generator.any(world)).filter(|op| Replayer::default().apply(world, op).is_ok());
    let ops = (0..OPS_PER_FRAME).filter_map(try_one).collect();
    world.step(DT, SUBSTEPS).map(|_| ops)
}

/// Returns the last hash and the number of rollbacks.
fn soak(frames: u32, seed: u64) -> Result<(Hash, u32), Error> {
    let (mut twin, mut history) = (World::new(OpGenerator::world_def())?, History::new(WINDOW + 2)?);
    let (mut world, mut recent, mut rollbacks) = (twin.clone(), VecDeque::new(), 0);
    let (mut truth, mut guesses, mut random) =
        (OpGenerator::new(seed, 0.01), OpGenerator::new(!seed, 0.01), Random::new(seed));
    history.save(&mut world, 0)?;
    for newest in 0..frames {
        if newest % FRAMES_BETWEEN_CHECKS == 0 {
            world.validate().unwrap_or_else(|error| panic!("in frame {newest}: {error}"));
            truth.remember(&twin);
        }
        recent.truncate(WINDOW as usize - 1);
        recent.push_front(play_anew(&mut twin, &mut truth)?);
        let mut depth = 0;
        if random.chance(0.25) {
            play_anew(&mut world, &mut guesses)?;
            (depth, rollbacks) = (random.below(recent.len() as u32), rollbacks + 1);
            history.restore(&mut world, newest - depth)?;
        }
        for back in (0..=depth).rev() {
            recent[back as usize].iter().try_for_each(|op| Replayer::default().apply(&mut world, op))?;
            world.step(DT, SUBSTEPS)?;
            history.save(&mut world, newest - back + 1)?;
        }
        assert_eq!(world.hash_parts(), twin.hash_parts(), "in frame {newest}");
    }
    assert_eq!(world.hash_parts(), hash_from_scratch(&twin));
    world.validate().map(|()| (world.hash(), rollbacks))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |place, default| std::env::args().nth(place).map_or(Ok(default), |text| text.parse());
    let frames: u32 = argument(1, 1_000_000)?;
    let (hash, rollbacks) = soak(frames, argument(2, 1)?.into())?;
    println!("{frames} frames and {rollbacks} rollbacks ended in a valid world, with the hash {hash} on both sides");
    Ok(())
}

#[test]
fn a_short_soak_ends_valid_and_equal() {
    assert!(soak(1500, 1).unwrap().1 > 300);
}
