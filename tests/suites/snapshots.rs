//! Snapshots that are damaged, or that do not fit.

use maul_core::{Error, World, WorldDef};

use crate::support::*;

#[test]
fn any_flipped_byte_or_lost_tail_is_refused_and_leaves_the_world_alone() {
    let mut world = floored_world();
    world.stack([0.0, 0.0], 0.5, 2);
    world.run(3);
    let snapshot = world.snapshot();
    world.run(3);
    let before = world.hash();
    for place in 0..snapshot.len() {
        let mut flipped = snapshot.clone();
        flipped[place] ^= 0x10;
        for bytes in [&flipped, &snapshot[..place]] {
            assert!(matches!(world.restore(bytes), Err(Error::Damaged { .. } | Error::Format { .. })), "byte {place}");
        }
    }
    assert_eq!(world.hash(), before);
}

#[test]
fn a_snapshot_of_other_capacities_loads_but_does_not_restore() -> Outcome {
    let small = World::new(WorldDef::default().body_capacity(3))?;
    let refusal = empty_world().restore(&small.snapshot()).unwrap_err();
    assert_eq!(refusal.to_string(), "`snapshot` comes from a world with other capacities");
    assert_eq!(World::from_snapshot(&small.snapshot())?.hash(), small.hash());
    Ok(())
}
