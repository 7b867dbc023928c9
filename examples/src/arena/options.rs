//! The command line.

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
    /// Write each player's tape to DIR/player-N.tape
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Print one JSON value on standard output
    #[arg(long)]
    pub json: bool,
}

fn percentage(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=100.0).contains(value)).ok_or("it must be a number from 0 to 100")
}

impl Options {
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

    pub(crate) fn tape_path(&self, player: u8) -> Option<PathBuf> {
        self.record.as_ref().map(|folder| folder.join(format!("player-{player}.tape")))
    }
}
