//! `viewer_tapes DIR` writes the tapes that the viewer's tests need and `arena` cannot make. A pair parts in one frame.

use std::fs::File;
use std::path::Path;

use maul_rollback::journal::{FrameRecord, Keyframe, MatchInfo, TapeWriter, hash_game};
use maul_rollback::physics::{BodyDef, Brush, OpLog, ParticleDef, Polygon, ShapeDef, TerrainSettings, World, WorldDef};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The frame in which the second of a pair does something else.
const PARTING: u32 = 300;

#[derive(Default, serde::Serialize)]
struct Score {
    points: u32,
}

/// One frame, before its step.
struct Turn<'a> {
    world: &'a mut World,
    score: &'a mut Score,
    frame: u32,
    /// Whether this is the second of a pair, in the frame where they part.
    strays: bool,
}

fn record(path: &Path, mut world: World, frames: u32, is_second: bool, play: &dyn Fn(Turn) -> Outcome) -> Outcome {
    let mut tape = TapeWriter::for_match(File::create(path)?, MatchInfo::new("tapes", 1, 1, 60))?;
    let (mut score, mut ops) = (Score::default(), OpLog::default());
    world.start_recording()?;
    for frame in 0..frames {
        if frame == 0 || frame == PARTING + 1 || tape.keyframe_due().is_some() {
            tape.push_keyframe(&Keyframe::new(frame, &world, score.points.to_le_bytes().into()).described(&score)?)?;
        }
        play(Turn { world: &mut world, score: &mut score, frame, strays: is_second && frame == PARTING })?;
        world.step(1.0 / 60.0, 4)?;
        world.take_ops(&mut ops)?;
        let mut record = FrameRecord::new(&ops, world.hash_parts());
        (record.present, record.inputs, record.game) = (1, vec![0], hash_game(&score.points.to_le_bytes()));
        tape.push(&record)?;
    }
    Ok(tape.finish().map(drop)?)
}

/// A floor, and a ball that keeps rolling.
fn court(def: WorldDef) -> Outcome<World> {
    let mut world = World::new(def)?;
    let ball = world.create_body(BodyDef::dynamic().position([-5.0, 0.5]).linear_velocity([1.5, 0.0]))?;
    world.create_shape(ball, ShapeDef::circle(0.5))?;
    let floor = world.create_body(BodyDef::fixed().position([0.0, -0.5]))?;
    world.create_shape(floor, ShapeDef::rectangle(10.0, 0.5))?;
    Ok(world)
}

fn pairs(folder: &Path) -> Outcome {
    let pair = |name: &str, world: World, play: &dyn Fn(Turn) -> Outcome| {
        let side = |letter, is_second| {
            record(&folder.join(format!("{name}-{letter}.tape")), world.clone(), 400, is_second, play)
        };
        side('a', false).and_then(|()| side('b', true))
    };
    let mut world = World::new(WorldDef::default().terrain(TerrainSettings::default().width(256).height(128)))?;
    world.terrain_mut()?.fill([0, 32], 8, 32, [1; 24])?;
    pair("terrain", world, &|turn| match turn.strays {
        true => Ok(turn.world.terrain_mut()?.carve(Brush::circle([200.0, 36.0], 12.0)).map(drop)?),
        false => Ok(()),
    })?;
    let mut world = World::new(WorldDef::default().gravity([0.0, 0.0]).particle_capacity(400))?;
    world.create_particles(ParticleDef::default(), Polygon::rectangle(0.5, 0.5))?;
    pair("particles", world, &|Turn { world, strays, .. }| {
        let particles = Vec::from_iter(world.particles().map(|particle| particle.id()).filter(|_| strays));
        particles.into_iter().try_for_each(|particle| Ok(world.particle_mut(particle)?.set_velocity([1.0, 0.0])?))
    })?;
    pair("game", court(WorldDef::default())?, &|turn| {
        turn.score.points += 1 + u32::from(turn.strays);
        Ok(())
    })?;
    // A call that is missing from the tape looks like a fault of the engine.
    pair("engine", court(WorldDef::default())?, &|Turn { world, strays, .. }| {
        if strays {
            let ball = world.bodies().next().ok_or("the court has a ball")?.id();
            world.body_mut(ball)?.set_angular_velocity(9.0)?;
            world.take_ops(&mut OpLog::default())?;
        }
        Ok(())
    })?;
    pair("spawn", court(WorldDef::default())?, &|Turn { world, frame, strays, .. }| {
        for _ in 0..u32::from(frame == PARTING) + u32::from(strays) {
            let body = world.create_body(BodyDef::fixed().position([if strays { 3.5 } else { 3.0 }, 4.0]))?;
            world.create_shape(body, ShapeDef::circle(0.3))?;
        }
        Ok(())
    })
}

/// Two minutes of 20 crates that are thrown about on 10,000 static tiles.
fn tiles(path: &Path) -> Outcome {
    let mut world = World::new(WorldDef::default().body_capacity(10_100).shape_capacity(10_100))?;
    let mut add = |def: BodyDef| {
        world.create_body(def).and_then(|body| world.create_shape(body, ShapeDef::rectangle(0.5, 0.5)).map(|_| body))
    };
    (0..10_000).try_for_each(|tile| {
        add(BodyDef::fixed().position([f64::from(tile % 500), -f64::from(tile / 500)])).map(drop)
    })?;
    let crates = (0..20)
        .map(|place| add(BodyDef::dynamic().position([20.0 * f64::from(place + 1), 1.0])))
        .collect::<Result<Vec<_>, _>>()?;
    record(path, world, 7200, false, &|Turn { world, frame, .. }| match crates.get((frame % 120) as usize) {
        Some(&body) => {
            Ok(world.body_mut(body)?.set_linear_velocity([if frame % 240 < 120 { 2.0 } else { -2.0 }, 6.0])?)
        }
        None => Ok(()),
    })
}

/// More motion than a page holds the fields of: 4,000 bodies that fly apart, the first along +x at 14 m/s.
fn swarm(folder: &Path) -> Outcome {
    let mut world = World::new(WorldDef::default().gravity([0.0, 0.0]).body_capacity(4000))?;
    for place in 0..4000u16 {
        let def = BodyDef::dynamic().linear_velocity([14.0, 0.01 * f32::from(place)]).angular_velocity(3.0);
        world.create_body(def)?;
    }
    let play = |is_second| {
        move |Turn { world, frame, .. }: Turn| match is_second && frame == 1400 {
            true => Ok(world.set_gravity([0.0, 1.0])?),
            false => Ok(()),
        }
    };
    record(&folder.join("swarm-a.tape"), world.clone(), 1500, false, &play(false))?;
    record(&folder.join("swarm-b.tape"), world, 1500, false, &play(true))
}

fn main() -> Outcome {
    let folder = std::env::args_os().nth(1).ok_or("give the folder")?;
    let folder = Path::new(&folder);
    std::fs::create_dir_all(folder)?;
    pairs(folder)?;
    record(&folder.join("one.tape"), court(WorldDef::default())?, 1, false, &|_| Ok(()))?;
    tiles(&folder.join("tiles.tape"))?;
    swarm(folder)
}
