//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, value_parser};
use maul_rollback::LinkFaults;
use maul_rollback::physics::Backend;

/// Plays a rollback match between bots, without a window and as fast as it can. Each bot is a real
/// peer, with its own world and its own UDP socket on 127.0.0.1, behind a simulated bad link.
#[derive(Parser)]
#[command(
    name = "arena",
    version,
    after_help = "Exit status: 0 if the peers stayed in sync, 1 after a desync, 2 for any other failure."
)]
pub(crate) struct Options {
    /// The number of bots
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(2..=4))]
    pub players: u8,
    /// The number of peers that only watch
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u8).range(..=8))]
    pub spectators: u8,
    /// The length of the match, at 60 frames a second
    #[arg(long, value_name = "N", default_value_t = 3600, value_parser = value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Decides the props, the bots' moves and the link's faults
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The link's delay, one way, in game time
    #[arg(long, value_name = "MS", default_value_t = 60, value_parser = value_parser!(u64).range(..=2000))]
    pub latency: u64,
    /// The most that the delay varies
    #[arg(long, value_name = "MS", default_value_t = 15, value_parser = value_parser!(u64).range(..=2000))]
    pub jitter: u64,
    /// The share of datagrams that are lost
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, value_parser = percentage)]
    pub loss: f32,
    /// The share of datagrams that are damaged
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = percentage)]
    pub corrupt: f32,
    /// Each player's backend: scalar, sse2, avx2, neon or simd128. A short list repeats [default: the best available]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub backends: Vec<Backend>,
    /// Write each player's tape to DIR/player-N.tape, and its evidence of a desync to DIR/desync-N.tape
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// That player vanishes on reaching that frame
    #[arg(long, value_name = "PLAYER@FRAME", value_parser = departure)]
    pub drop: Option<(u8, u32)>,
    /// The dropped player returns, as a fresh instance, once the others reach this frame
    #[arg(long, value_name = "FRAME", requires = "drop")]
    pub rejoin: Option<u32>,
    /// In this frame, player 1's game code passes the world a slightly different value
    #[arg(long, value_name = "FRAME")]
    pub inject_desync: Option<u32>,
    /// Run only this player, in real time, and leave the others to other processes
    #[arg(long, value_name = "N", requires = "addresses", conflicts_with_all = ["drop", "spectators"])]
    pub me: Option<u8>,
    /// With --me, the UDP address of each player in turn
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "me")]
    pub addresses: Vec<SocketAddr>,
    /// Print one JSON value on standard output
    #[arg(long)]
    pub json: bool,
}

fn percentage(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=100.0).contains(value)).ok_or("it must be a number from 0 to 100")
}

fn departure(text: &str) -> Result<(u8, u32), &'static str> {
    let parsed = text.split_once('@').and_then(|(player, frame)| player.parse().ok().zip(frame.parse().ok()));
    parsed.ok_or("it must be a player and a frame, such as 1@600")
}

impl Options {
    /// Checks the options against each other and against this machine.
    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { players, frames, .. } = *self;
        let require = |holds: bool, complaint: String| if holds { Ok(()) } else { Err(complaint) };
        let (backends, addresses) = (self.backends.len(), self.addresses.len());
        require(backends <= players.into(), format!("--backends names {backends} backends for {players} players"))?;
        for backend in &self.backends {
            require(backend.is_supported(), format!("--backends: this machine cannot run {backend}"))?;
        }
        let is_addressed = self.me.is_none() || addresses == usize::from(players);
        require(is_addressed, format!("--addresses names {addresses} addresses for {players} players"))?;
        let (dropped, drop_frame) = self.drop.unzip();
        for (option, player) in [("--me", self.me), ("--drop", dropped)] {
            require(player < Some(players), format!("{option}: the players are 0 to {}", players - 1))?;
        }
        for (option, frame) in
            [("--drop", drop_frame), ("--rejoin", self.rejoin), ("--inject-desync", self.inject_desync)]
        {
            require(frame < Some(frames), format!("{option}: the frames are 0 to {}", frames - 1))?;
        }
        require(self.rejoin.is_none() || self.rejoin >= drop_frame, "--rejoin is before --drop".to_owned())
    }

    pub(crate) fn faults(&self) -> LinkFaults {
        LinkFaults::default()
            .latency(Duration::from_millis(self.latency))
            .jitter(Duration::from_millis(self.jitter))
            .loss(self.loss / 100.0)
            .corruption(self.corrupt / 100.0)
    }

    pub(crate) fn backend(&self, player: u8) -> Backend {
        self.backends.iter().copied().cycle().nth(player.into()).unwrap_or_else(Backend::best)
    }

    pub(crate) fn tape_path(&self, name: &str) -> Option<PathBuf> {
        self.record.as_ref().map(|folder| folder.join(format!("{name}.tape")))
    }
}
