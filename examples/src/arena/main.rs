//! `arena`: a small platform fighter, for bots and for people.
//!
//! The game is `game.rs`, `fighter.rs`, `props.rs` and `stage.rs`. `peer.rs` shows how to run it, and
//! `window` how to draw it.

mod bot;
mod fighter;
mod game;
mod lobby;
mod options;
mod pad;
mod peer;
mod props;
mod stage;
mod summary;
mod tags;
#[cfg(feature = "window")]
mod window;

use std::error::Error;
use std::io::{Write, stdout};
use std::process::exit;
use std::time::{Duration, Instant};

use clap::Parser;
use game::TICK_RATE;
use indicatif::{ProgressBar, ProgressStyle};
use lobby::Lobby;
use options::Options;
use pad::Pad;
use summary::Summary;

/// Runs the peers on a simulated clock, or in real time if some are in other processes.
fn play_headless(mut lobby: Lobby) -> Result<Lobby, Box<dyn Error>> {
    if !lobby.options.json {
        writeln!(stdout(), "{}", summary::introduction(&lobby.options))?;
    }
    // It draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames")?;
    let (progress, mut last) = (ProgressBar::new(lobby.options.frames.into()).with_style(style), Instant::now());
    while !lobby.is_over() {
        let mut elapsed = Duration::from_secs(1) / TICK_RATE;
        if lobby.options.seat().is_some() {
            std::thread::sleep(elapsed / 4);
            (elapsed, last) = (last.elapsed(), Instant::now());
        }
        for line in lobby.update(elapsed, &|_| Pad::default())? {
            progress.suspend(|| eprintln!("{line}"));
        }
        progress.set_position(lobby.frames_reached().into());
    }
    Ok(lobby)
}

/// Prints how the match went, and exits with the status for that.
fn finish(outcome: Result<Lobby, Box<dyn Error>>) {
    let is_in_sync = outcome.and_then(|lobby| {
        let summary = Summary { options: &lobby.options, peers: &lobby.peers, real_time: lobby.opened.elapsed() };
        writeln!(stdout(), "{}", if lobby.options.json { summary.json() } else { summary.text() })?;
        Ok(summary.is_in_sync())
    });
    exit(is_in_sync.inspect_err(|error| eprintln!("arena: {error}")).map_or(2, |is_in_sync| i32::from(!is_in_sync)))
}

fn main() {
    match Lobby::new(Options::parse()) {
        #[cfg(feature = "window")]
        Ok(lobby) if lobby.options.play => window::play(lobby, finish),
        lobby => finish(lobby.and_then(play_headless)),
    }
}
