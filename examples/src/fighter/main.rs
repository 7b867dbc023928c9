//! `fighter`: a small traditional fighting game. `docs/training.md` walks through it.

mod cpu;
mod fighter;
mod game;
mod moves;
mod pad;
#[cfg(test)]
mod tests;
#[cfg(any(feature = "window", test))]
mod training;
#[cfg(feature = "window")]
mod window;

use std::error::Error;
use std::fs::File;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use cpu::Cpu;
use game::{Cue, Duel, PLAYERS, Phase, TICK_RATE};
use maul_rollback::journal::{MatchFile, Metadata};
use maul_rollback::{Event, Session};
use moves::MOVES;
use pad::Pad;

/// A small traditional fighter. By default two CPUs play, without a window.
#[derive(Parser)]
#[command(name = "fighter", version)]
struct Options {
    /// Open a window. It needs `--features window`
    #[arg(long, value_name = "MODE")]
    window: Option<Mode>,
    /// Decides the CPUs' whims
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the match to this new file, as a compact replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play this replay, in place of a new match
    #[arg(long, value_name = "FILE", conflicts_with = "record", required_if_eq("window", "replay"))]
    replay: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Fight the CPU
    Versus,
    /// Practise on a dummy
    Training,
    /// Watch the --replay, and take over player 0 at any frame
    Replay,
}

fn about<E: Error>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn start(options: &Options) -> Result<Session<Duel>, Box<dyn Error>> {
    if options.window.is_some() && !cfg!(feature = "window") {
        return Err("--window needs a build with `--features window`".into());
    }
    let phase = if options.window == Some(Mode::Training) { Phase::Training } else { Phase::NEW_ROUND };
    let mut builder = game::setup(serde_json::from_str(MOVES)?, phase)?;
    match (&options.replay, options.window) {
        (Some(path), None | Some(Mode::Replay)) => {
            return Ok(builder.replay(MatchFile::open(path).map_err(about(path))?).map_err(about(path))?);
        }
        (Some(_), _) => return Err("--replay is watched with `--window replay`".into()),
        (None, Some(Mode::Training)) if options.record.is_some() => return Err("training cannot be recorded".into()),
        (None, _) => {}
    }
    if let Some(path) = &options.record {
        let first = if options.window.is_some() { "a person" } else { "the CPU" };
        let names = Metadata::new().with("player 0", first).with("player 1", "the CPU");
        builder = builder.metadata(names).record_replay(File::create_new(path).map_err(about(path))?);
    }
    Ok(builder.offline()?)
}

/// The cues of some events. A failed recording or a replay that is false is an error.
fn cues(events: Vec<Event<Cue>>) -> Result<Vec<Cue>, Box<dyn Error>> {
    let mut cues = Vec::new();
    for event in events {
        match event {
            Event::Effect(_, cue) => cues.push(cue),
            Event::Desync(desync) => return Err(desync.to_string().into()),
            Event::RecordingFailed(error) => return Err(error.into()),
            _ => {}
        }
    }
    Ok(cues)
}

fn play_headless(mut session: Session<Duel>, seed: u64) -> Result<(), Box<dyn Error>> {
    let (mut cpus, mut pads) =
        (PLAYERS.map(|player| Cpu::new(player, seed ^ u64::from(player) << 32)), [Pad::NEUTRAL; 2]);
    while !session.is_over() {
        for player in Vec::from_iter(session.local_players()) {
            pads[player.index()] = cpus[player.index()].play(&mut session)?;
        }
        for cue in cues(session.advance(|player| pads[player.index()])?)? {
            if let Cue::RoundWon(player) = cue {
                let (seconds, health) = (session.frame().0 / TICK_RATE, session.game().fighters[player.index()].health);
                writeln!(stdout(), "After {seconds} s, {player} takes a round with {health} health left.")?;
            }
        }
    }
    Ok(())
}

fn report(outcome: Result<(), Box<dyn Error>>) -> u8 {
    outcome.inspect_err(|error| eprintln!("fighter: {error}")).map_or(2, |()| 0)
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = start(&options).and_then(|session| match options.window {
        #[cfg(feature = "window")]
        Some(mode) => window::open(session, mode, options.seed),
        _ => play_headless(session, options.seed),
    });
    report(outcome).into()
}
