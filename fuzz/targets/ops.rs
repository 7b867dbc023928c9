//! Any sequence of ops leaves a valid world, a refusal changes nothing, and all of it rolls back.
#![no_main]

use maul_core::testing::{OpGenerator, hash_from_scratch};
use maul_core::{Backend, Op, Replayer, World};
use maul_fuzz::{repair, step};

const MAX_OPS: usize = 300;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    repair::snapshots_within(&mut bytes);
    let ops = Vec::from_iter(Op::decode(&bytes).map_while(Result::ok).take(MAX_OPS));
    let (mut world, mut replayer) = (World::new(OpGenerator::world_def()).unwrap(), Replayer::default());
    for op in &ops {
        let before = world.hash_parts();
        if replayer.apply(&mut world, op).is_err() {
            assert_eq!(world.hash_parts(), before, "{op} was refused, but changed the world");
        }
    }
    world.validate().unwrap();
    let mut twin = World::from_snapshot(&world.snapshot()).unwrap();
    twin.set_backend(Backend::Scalar).unwrap();
    let (mut history, before) = (maul_core::History::default(), world.hash_parts());
    history.save(&mut world, 0).unwrap();
    for _ in 0..2 {
        step(&mut world);
        step(&mut twin);
    }
    assert_eq!(world.hash_parts(), hash_from_scratch(&twin));
    world.validate().unwrap();
    history.restore(&mut world, 0).unwrap();
    assert_eq!(world.hash_parts(), before);
});
