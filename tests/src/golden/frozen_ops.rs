//! Golden scenes that replay random ops from a file, so that adding an op to the table changes none of them.
//!
//! A file is raw deflate of [`RUNS`] runs of [`ROUNDS`] ops each, refused ones too. Each run starts from a new world.

use maul_core::testing::{self, OpGenerator};
use maul_core::{Backend, Error, Op, ParticleSettings, Replayer, TerrainSettings, World, WorldDef};

use super::scenes::Digest;

pub(super) const EVERYDAY: &[u8] = include_bytes!("../../targets/ops/everyday.ops");
pub(super) const EXTREME: &[u8] = include_bytes!("../../targets/ops/extreme.ops");
pub(super) const CHARACTERS: &[u8] = include_bytes!("../../targets/ops/characters.ops");
pub(super) const MATERIALS: &[u8] = include_bytes!("../../targets/ops/materials.ops");

const RUNS: u64 = 8;
const ROUNDS: usize = 1500;
/// A run takes a snapshot this often. Its restores are stored empty, and go back to the latest.
const SNAPSHOT_ROUNDS: usize = 100;
const RESTORE: &str = "restore_snapshot";

/// The world that the files were made in, whatever becomes of the generator's own.
fn new_world() -> Result<World, Error> {
    let def = WorldDef::default().body_capacity(32).shape_capacity(80).joint_capacity(16).water_volume_capacity(2);
    let terrain = TerrainSettings::default().width(64).height(64).chunk_size(32).pixels_per_metre(16.0);
    let particles = ParticleSettings::default().radius(0.15);
    World::new(def.terrain(terrain.origin([-2.0, 2.0])).particle_capacity(40).particles(particles))
}

/// A new file, from today's table of ops. `wildness` is the chance that an argument is extreme or illegal.
///
/// # Errors
/// If there is no memory for a small world.
pub fn freeze(wildness: f32) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    for seed in 0..RUNS {
        let (mut world, mut generator) = (new_world()?, OpGenerator::new(seed, wildness));
        for round in 0..ROUNDS {
            if round % SNAPSHOT_ROUNDS == 0 {
                generator.remember(&world);
            }
            let op = generator.any(&world);
            _ = Replayer::default().apply(&mut world, &op);
            let stored = if op.name() == RESTORE { OpGenerator::new(0, 0.0).named(RESTORE, &world) } else { op };
            bytes.extend(testing::encode(&stored));
        }
    }
    Ok(miniz_oxide::deflate::compress_to_vec(&bytes, 10))
}

fn decode(file: &[u8]) -> Result<Vec<Op>, Error> {
    Op::decode(&miniz_oxide::inflate::decompress_to_vec(file).expect("a frozen log is deflated")).collect()
}

/// Refusals must agree too.
pub(super) fn replay(file: &[u8], backend: Backend) -> Result<u64, Error> {
    let mut digest = Digest::default();
    for run in decode(file)?.chunks(ROUNDS) {
        let (mut world, mut snapshot) = (new_world()?, Vec::new());
        world.set_backend(backend)?;
        for (round, op) in run.iter().enumerate() {
            if round % SNAPSHOT_ROUNDS == 0 {
                snapshot = world.snapshot();
            }
            let outcome =
                if op.name() == RESTORE { world.restore(&snapshot) } else { Replayer::default().apply(&mut world, op) };
            digest.add(outcome.is_ok().into());
            digest.add_world(&world);
        }
        let ray = world.cast_ray_all([-4.0, -3.0], [8.0, 5.0], Default::default())?;
        ray.iter().for_each(|hit| digest.add_floats(&[hit.fraction, hit.normal.x, hit.normal.y]));
        digest.add(world.kinetic_energy().to_bits());
        digest.add_world(&World::from_snapshot(&world.snapshot())?);
    }
    Ok(digest.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_op_is_in_a_frozen_log() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/targets/ops")).unwrap();
        let ops = files.flat_map(|file| decode(&std::fs::read(file.unwrap().path()).unwrap()).unwrap());
        let frozen = std::collections::BTreeSet::from_iter(ops.map(|op| op.name()));
        let missing = Vec::from_iter(OpGenerator::names().filter(|name| !frozen.contains(name)));
        assert!(missing.is_empty(), "{missing:?} are in no frozen log: see \"Adding an op\" in CONTRIBUTING.md");
    }
}
