//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Parser, value_parser};

use crate::codes;

/// The room server of Maul. It introduces the players who have the same room code, and no game traffic passes through it.
#[derive(Parser)]
#[command(name = "maul-rooms", version, after_help = "GET /health tells how many rooms and members there are.")]
pub(crate) struct Options {
    /// Where to take connections. Players on other machines need 0.0.0.0, or a proxy
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3536")]
    pub listen: SocketAddr,
    /// A file with coturn's static-auth-secret. Each member is then given TURN credentials that expire
    #[arg(long, value_name = "FILE")]
    pub turn_secret_file: Option<PathBuf>,
    /// How long those last
    #[arg(long, value_name = "SECONDS", default_value_t = 43_200, value_parser = value_parser!(u32).range(1..))]
    pub turn_lifetime: u32,
    /// The most rooms
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    pub max_rooms: u32,
    /// The most members in a room
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u8).range(1..=32))]
    pub max_members: u8,
    /// The most attempts to enter a room from one address, in a minute
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    pub max_attempts: u32,
    /// The most connections from one address at a time
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..))]
    pub max_connections: u32,
    /// A room is closed once it has had a single member for so long
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = value_parser!(u32).range(1..))]
    pub idle: u32,
    /// Take a caller's address from the last entry of X-Forwarded-For. Only for a server that nothing but its proxy can reach
    #[arg(long)]
    pub behind_proxy: bool,
    /// Draw only codes that begin with one of these, so that a proxy can share the rooms among several servers
    #[arg(long, value_name = "LETTERS", default_value = codes::LETTERS, value_parser = codes::parse_letters)]
    pub first_letters: String,
    /// Also serve the files in this folder, such as a game's web page
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub serve: Option<PathBuf>,
    /// Log only refusals
    #[arg(long)]
    pub quiet: bool,
}

fn folder(path: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(path)).filter(|path| path.is_dir()).ok_or("it is not a folder")
}
