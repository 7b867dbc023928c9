//! A scene file is refused with a message, or else runs.
#![no_main]

use maul_fuzz::MAX_BODIES;
use maul_journal::{load_scene, parse_scene};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if parse_scene(bytes).is_ok_and(|scene| scene.entities.len() > MAX_BODIES as usize) {
        return;
    }
    match load_scene(bytes) {
        Ok(mut run) => {
            (0..3).for_each(|_| _ = run.tick().expect("a scene that starts can be stepped"));
            run.world.validate().unwrap();
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
