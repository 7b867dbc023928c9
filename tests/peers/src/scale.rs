//! How the cost of a rollback frame grows with the scenery, the awake bodies and the capacity.

use maul_core::Vec2;
use maul_tests::{Scene, Stage};

use crate::measure::{Outcome, rollback_frames, scene_named};

const TIMES: u32 = 10;
/// Clear of any scene (m).
const SPACING: Vec2 = Vec2::new(0.0, 128.0);

fn compare(what: &str, scene: &Scene, larger: (&Scene, Stage), repeats: u32) -> Outcome {
    let [plain, large] = rollback_frames([(scene, Stage::new(scene)?), larger], repeats);
    println!("{:8} {what:29} {plain:9.1} {large:10.1} {:6.2}", scene.name, large / plain);
    Ok(())
}

pub fn run(repeats: u32) -> Outcome {
    println!("scene    with {TIMES} times                  frame µs     and then  ratio");
    let level = scene_named("level")?;
    // The props keep to a pen in this corner.
    let is_in_pen = |place: Vec2| place.x < 18.0 && place.y < 7.0;
    let larger = level.partly_tiled(TIMES, SPACING, |place| !is_in_pen(place));
    compare("static and sleeping bodies", &level, (&larger, Stage::new(&larger)?), repeats)?;
    let larger = level.partly_tiled(TIMES, SPACING, is_in_pen);
    compare("awake bodies", &level, (&larger, Stage::new(&larger)?), repeats)?;
    for name in ["duel", "brawl", "joints"] {
        let scene = scene_named(name)?;
        let larger = scene.tiled(TIMES, SPACING);
        compare("everything", &scene, (&larger, Stage::new(&larger)?), repeats)?;
    }
    for name in ["duel", "brawl", "level"] {
        let scene = scene_named(name)?;
        compare("capacity", &scene, (&scene, Stage::with_room(&scene, TIMES)?), repeats)?;
    }
    Ok(())
}
