//! `maul-rooms`: introduces the players who have the same room code. No game traffic passes through it.

mod codes;
mod limits;
mod options;
mod rooms;
mod routes;
mod turn;
mod visit;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use clap::Parser;
use matchbox_signaling::SignalingServerBuilder;
use options::Options;
use rooms::Server;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use visit::RoomTopology;

/// A request that is half sent would otherwise be waited for without end.
const SHUTDOWN_TIME: Duration = Duration::from_secs(3);

#[tokio::main]
async fn main() -> ExitCode {
    let options = Options::parse();
    let level = if options.quiet { LevelFilter::WARN } else { LevelFilter::INFO };
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(log.with_filter(Targets::new().with_target("maul_rooms", level))).init();
    match serve(options).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("maul-rooms: {cause}");
            ExitCode::from(2)
        }
    }
}

async fn serve(options: Options) -> Result<(), String> {
    // Each member takes a file descriptor, and the usual soft limit is 1,024.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let (listen, page, (stop, stopped)) = (options.listen, options.serve.clone(), tokio::sync::oneshot::channel());
    let signal = stop_signal().map_err(|cause| format!("signals cannot be caught: {cause}"))?;
    let state = Server::new(options)?;
    let mut server = SignalingServerBuilder::new(listen, RoomTopology, state.clone())
        // matchbox's own routes take messages of up to 64 MiB, and keep 128 KiB for each member. Ours replace them.
        .on_connection_request(|_| Err(StatusCode::NOT_FOUND.into_response()))
        .with_shutdown(stopped)
        .mutate_router(routes::add)
        .build_with(|router| routes::with_page(router, page));
    let address = server.bind().map_err(|cause| format!("{listen}: {cause}"))?;
    _ = writeln!(std::io::stdout(), "listening on ws://{address}");
    if state.options().serve.is_some() {
        _ = writeln!(std::io::stdout(), "the page is at http://{address}/");
    }
    tokio::spawn(state.sweep());
    let deadline = async {
        signal.await;
        tracing::info!("shutting down");
        _ = stop.send(());
        tokio::time::sleep(SHUTDOWN_TIME).await;
    };
    tokio::select! {
        served = server.serve() => served.map_err(|cause| cause.to_string()),
        () = deadline => Ok(()),
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
