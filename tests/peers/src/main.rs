//! Measures Maul beside Box2D and Rapier. Start it with `tests/peers/run`, which sets their flags.

mod agreement;
mod characters;
mod chart;
mod ecs;
mod engines;
mod growth;
mod measure;
mod memory;
mod particles;
mod quality;
mod scale;
mod scene_file;
mod session;
mod terrain;
mod threads;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use engines::{Box2d, Maul, Rapier};
use maul_tests::Scene;
use measure::{Outcome, Row, enter};

#[derive(Parser)]
#[command(name = "tests/peers/run", about = "Measures Maul beside Box2D and Rapier")]
struct Options {
    /// Print one JSON list
    #[arg(long)]
    json: bool,
    /// Also draw the rollback frames as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Leave the peers out, for profiling
    #[arg(long)]
    maul_only: bool,
    /// How many times to take each figure; the least is kept
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Run the scene in this JSON file. It may be repeated
    #[arg(long = "scene", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The scenes to run [default: all, unless there is a --scene]
    #[arg(value_parser = Scene::NAMES)]
    scenes: Vec<String>,
    #[command(flatten)]
    instead: Instead,
}

#[derive(Args)]
#[group(multiple = false, conflicts_with_all = ["json", "chart", "scenes", "files", "maul_only"])]
#[command(next_help_heading = "Instead")]
struct Instead {
    /// Check that small scenes move as they do in Box2D
    #[arg(long)]
    agreement: bool,
    /// Time Maul on one thread and on two
    #[arg(long)]
    threads: bool,
    /// Time Maul with ten times the scenery, the awake bodies and the capacity
    #[arg(long)]
    scale: bool,
    /// Time Maul where one object has thousands of partners, and ten times as many
    #[arg(long)]
    growth: bool,
    /// Compare the memory of a world and its ring with Box2D's
    #[arg(long)]
    memory: bool,
    /// Time what a session adds to its rollback frames
    #[arg(long)]
    session: bool,
    /// Time Maul's particles
    #[arg(long)]
    particles: bool,
    /// Time Maul's ECS layer
    #[arg(long)]
    ecs: bool,
    /// Time Maul's terrain
    #[arg(long)]
    terrain: bool,
    /// Time Maul's characters
    #[arg(long)]
    characters: bool,
    /// What `--memory` runs in a process of its own
    #[arg(long, hide = true, num_args = 2, value_names = ["ENGINE", "SCENE"])]
    weigh: Vec<String>,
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
        let Row { scene, engine, step_us, save_us, restore_us, hash_us, frame_us, correction_us, exact, .. } = row;
        println!(
            "{scene:8} {engine:7} {step_us:9.1} {save_us:9.1} {restore_us:9.1} {hash_us:9.1} {frame_us:10.1} {:7.2} {correction_us:10.1} {:7.2}  {exact:5}  {}",
            frame_us / rows[0].frame_us,
            correction_us / rows[0].correction_us,
            notes.join(", ")
        );
    }
}

/// Returns whether Maul resimulated every scene exactly.
fn compare(options: &Options) -> Outcome<bool> {
    let runs_all = options.scenes.is_empty() && options.files.is_empty();
    let chosen = Scene::NAMES.into_iter().filter(|name| runs_all || options.scenes.iter().any(|chosen| chosen == name));
    let files = options.files.iter().map(|path| scene_file::open(path)).collect::<Outcome<Vec<_>>>()?;
    if !options.json {
        println!("Times are in microseconds. A frame is a restore, then 8 times a step, a save and a hash.");
        println!("In a correction, seven of those steps have been played before, with another guess for one body.");
        println!(
            "scene    engine       step      save   restore      hash      frame  ÷ maul correction  ÷ maul  exact  quality (m)"
        );
    }
    let mut all = Vec::new();
    for scene in chosen.filter_map(Scene::named).chain(files) {
        let rows = measure(&scene, options);
        if !options.json {
            print_scene(&rows);
        }
        all.extend(rows);
    }
    if options.json {
        println!("{}", serde_json::to_string_pretty(&all)?);
    }
    if let Some(file) = &options.chart {
        std::fs::write(file, chart::draw(&all)).map_err(|cause| format!("{}: {cause}", file.display()))?;
    }
    Ok(all.iter().all(|row| row.engine != "maul" || row.exact))
}

/// Returns whether the checks passed.
fn run(options: &Options) -> Outcome<bool> {
    if let [engine, scene] = &options.instead.weigh[..] {
        return memory::weigh(engine, scene).map(|()| true);
    }
    keep_freed_memory();
    let repeats = options.repeats;
    match options.instead {
        Instead { agreement: true, .. } => return Ok(agreement::run()),
        Instead { threads: true, .. } => threads::run(repeats)?,
        Instead { scale: true, .. } => scale::run(repeats)?,
        Instead { growth: true, .. } => growth::run(repeats)?,
        Instead { memory: true, .. } => memory::run()?,
        Instead { session: true, .. } => session::run(repeats)?,
        Instead { particles: true, .. } => particles::run(repeats)?,
        Instead { ecs: true, .. } => ecs::run(repeats)?,
        Instead { terrain: true, .. } => terrain::run(repeats)?,
        Instead { characters: true, .. } => characters::run(repeats)?,
        _ => return compare(options),
    }
    Ok(true)
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
