//! The `maul` command: tools for tapes, which need none of the game's code.

mod info;
mod verify;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use maul_core::Backend;

/// Tools for Maul tapes.
#[derive(Parser)]
#[command(
    name = "maul",
    version,
    after_help = "Exit status: 0 for success, 1 for a difference found, 2 for bad usage or bad input."
)]
struct Options {
    /// Print one JSON value on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Summarise a tape
    Info { tape: PathBuf },
    /// Replay tapes and check each frame's hash
    Verify {
        #[arg(required = true, value_name = "TAPE")]
        tapes: Vec<PathBuf>,
        /// scalar, sse2, avx2, neon or simd128 [default: the best available]
        #[arg(long, value_parser = supported_backend)]
        backend: Option<Backend>,
    },
}

fn supported_backend(name: &str) -> Result<Backend, String> {
    let backend: Backend = name.parse().map_err(|error: maul_core::Error| error.to_string())?;
    let available: Vec<_> = Backend::available().map(Backend::name).collect();
    if backend.is_supported() {
        Ok(backend)
    } else {
        Err(format!("this machine can run only {}", available.join(", ")))
    }
}

/// The exit status. With several tapes, the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Success = 0,
    Difference = 1,
    BadInput = 2,
}

/// Like `println!`, but a closed pipe is no reason to panic.
fn print_line(text: impl std::fmt::Display) {
    _ = writeln!(std::io::stdout(), "{text}");
}

fn main() -> ExitCode {
    let Options { json, command } = Options::parse();
    let outcome = match command {
        Command::Info { tape } => info::run(&tape, json),
        Command::Verify { tapes, backend } => verify::run(&tapes, backend.unwrap_or_else(Backend::best), json),
    };
    ExitCode::from(outcome as u8)
}
