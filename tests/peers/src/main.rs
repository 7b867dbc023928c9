//! Measures Maul beside Box2D and Rapier. Start it with `tests/peers/run`, which sets their flags.

mod agreement;
mod ecs;
mod engines;
mod measure;
mod particles;
mod quality;
mod terrain;

use std::process::ExitCode;

use clap::Parser;
use engines::{Box2d, Maul, Rapier};
use maul_tests::Scene;
use measure::{Row, enter};

#[derive(Parser)]
#[command(name = "tests/peers/run", about = "Measures Maul beside Box2D and Rapier")]
struct Options {
    /// Print one JSON list
    #[arg(long)]
    json: bool,
    /// Instead, check that small scenes move as they do in Box2D
    #[arg(long, conflicts_with_all = ["json", "scenes", "particles"])]
    agreement: bool,
    /// Instead, time Maul's particles
    #[arg(long, conflicts_with_all = ["json", "scenes"])]
    particles: bool,
    /// Instead, time Maul's ECS layer
    #[arg(long, conflicts_with_all = ["json", "scenes", "particles", "agreement"])]
    ecs: bool,
    /// Instead, time Maul's terrain
    #[arg(long, conflicts_with_all = ["json", "scenes", "particles", "agreement", "ecs"])]
    terrain: bool,
    /// Leave the peers out, for profiling
    #[arg(long)]
    maul_only: bool,
    /// How many times to take each figure; the least is kept
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The scenes to run [default: all]
    #[arg(value_parser = Scene::NAMES)]
    scenes: Vec<String>,
}

/// Left alone, glibc returns each freed snapshot to the system, which slows the peers' saves.
fn keep_freed_memory() {
    // SAFETY: these calls only set thresholds, before any other thread exists.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_MMAP_MAX, 0);
    }
}

fn measure(scene: &Scene, options: &Options) -> Vec<Row> {
    let mut contenders = vec![enter::<Maul>(scene)];
    if !options.maul_only {
        contenders.extend([enter::<Box2d>(scene), enter::<Rapier>(scene)]);
    }
    for _ in 0..options.repeats {
        contenders.iter_mut().for_each(|contender| contender.repeat());
    }
    contenders.into_iter().map(|contender| contender.finish()).collect()
}

/// `rows` are one scene's, with Maul's first.
fn print_scene(rows: &[Row]) {
    for row in rows {
        let mut notes: Vec<_> = row.quality.iter().map(|(name, value)| format!("{name} {value:.3}")).collect();
        notes.extend(row.ring_64_bytes.map(|bytes| format!("64-frame ring {:.2} MB", bytes as f64 / 1e6)));
        let Row { scene, engine, step_us, save_us, restore_us, hash_us, frame_us, exact, .. } = row;
        println!(
            "{scene:8} {engine:7} {step_us:9.1} {save_us:9.1} {restore_us:9.1} {hash_us:9.1} {frame_us:10.1} {:7.2}  {exact:5}  {}",
            frame_us / rows[0].frame_us,
            notes.join(", ")
        );
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    keep_freed_memory();
    if options.agreement {
        return ExitCode::from(u8::from(!agreement::run()));
    }
    if options.terrain {
        terrain::run(options.repeats).expect("the scenes are valid");
        return ExitCode::SUCCESS;
    }
    if options.ecs {
        ecs::run(options.repeats).expect("the scenes are valid");
        return ExitCode::SUCCESS;
    }
    if options.particles {
        particles::run(options.repeats).expect("the scenes are valid");
        return ExitCode::SUCCESS;
    }
    if !options.json {
        println!("Times are in microseconds. A frame is a restore, then 8 times a step, a save and a hash.");
        println!("scene    engine       step      save   restore      hash      frame  ÷ maul  exact  quality (m)");
    }
    let chosen =
        Scene::NAMES.into_iter().filter(|name| options.scenes.is_empty() || options.scenes.iter().any(|s| s == name));
    let mut all = Vec::new();
    for scene in chosen.filter_map(Scene::named) {
        let rows = measure(&scene, &options);
        if !options.json {
            print_scene(&rows);
        }
        all.extend(rows);
    }
    if options.json {
        println!("{}", serde_json::to_string_pretty(&all).expect("rows are plain data"));
    }
    ExitCode::from(u8::from(all.iter().any(|row| row.engine == "maul" && !row.exact)))
}
