//! A snapshot is refused, or else makes a world that can be read, stepped and stored again.
#![no_main]

use maul_core::{Fields, QueryFilter, World};
use maul_fuzz::{repair, step};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    repair::snapshot(&mut bytes);
    if let Ok(fields) = Fields::new(&bytes) {
        fields.iter().step_by(61).take(200).for_each(|(field, value)| _ = format!("{field}: {value}"));
    }
    let Ok(mut world) = World::from_snapshot(&bytes) else { return };
    _ = format!("{:?} {:?} {:?}", world.contact_events(), world.sensor_events(), Vec::from_iter(world.contacts()));
    world
        .joints()
        .for_each(|joint| _ = (joint.linear_separation(), joint.angular_separation(), joint.reaction_force()));
    world.cast_ray_all([-4.0, -3.0], [8.0, 5.0], QueryFilter::default()).unwrap();
    let mut twin = World::from_snapshot(&world.snapshot()).unwrap();
    for _ in 0..2 {
        step(&mut world);
        step(&mut twin);
    }
    assert_eq!(world.hash_parts(), twin.hash_parts());
    if let Some(body) = world.bodies().map(|body| body.id()).last() {
        world.destroy_body(body).unwrap();
    }
    step(&mut world);
    maul_core::testing::check_fields(&world).unwrap();
});
