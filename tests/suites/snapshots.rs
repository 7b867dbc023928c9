//! Snapshots that are damaged, or that do not fit.

use maul_core::{BodyDef, Error, ParticleDef, World, WorldDef};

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

#[test]
fn objects_whose_rows_are_all_zeros_outlast_a_snapshot() -> Outcome {
    let mut world = World::new(WorldDef::default().particle_capacity(40))?;
    let body = world.create_body(BodyDef::fixed().enabled(false).sleep_enabled(false).gravity_scale(0.0))?;
    for _ in 0..40 {
        world.create_particle(ParticleDef::default())?;
    }
    let mut loaded = World::from_snapshot(&world.snapshot())?;
    for world in [&mut world, &mut loaded] {
        world.set_gravity([0.0, -5.0])?;
        world.run(2);
    }
    assert_eq!((loaded.hash(), loaded.particle_count(), loaded.body(body).is_ok()), (world.hash(), 40, true));
    Ok(())
}
