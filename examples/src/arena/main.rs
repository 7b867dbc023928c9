//! `arena`: bots fight among loose props, each as a real peer of a rollback match.
//!
//! The game is `game.rs` and `fighter.rs`. `peer.rs` shows how to run it.

mod bot;
mod fighter;
mod game;
mod lobby;
mod options;
mod pad;
mod peer;
mod summary;

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use lobby::Lobby;
use options::Options;
use summary::Summary;

/// Returns whether the peers stayed in sync.
fn run(options: &Options) -> Result<bool, Box<dyn Error>> {
    options.check()?;
    let mut lobby = Lobby::new(options)?;
    if !options.json {
        writeln!(stdout(), "{}", summary::introduction(options))?;
    }
    // It draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames agreed")?;
    let progress = ProgressBar::new(options.frames.into()).with_style(style);
    let started = Instant::now();
    let outcome = lobby.play(&progress);
    progress.finish_and_clear();

    outcome?;
    let summary = Summary { options, peers: &lobby.peers, real_time: started.elapsed() };
    writeln!(stdout(), "{}", if options.json { summary.json() } else { summary.text() })?;
    Ok(summary.is_in_sync())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(in_sync) => ExitCode::from(u8::from(!in_sync)),
        Err(error) => {
            eprintln!("arena: {error}");
            ExitCode::from(2)
        }
    }
}
