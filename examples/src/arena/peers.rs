//! Sets up each bot as a peer, and runs them in turn on one simulated clock.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;
use maul_rollback::physics::Random;
use maul_rollback::{Desync, Event, FaultyLink, PeerId, Player, Session, UdpTransport};

use crate::bot::Bot;
use crate::game::Arena;
use crate::options::Options;

pub(crate) const TICK_RATE: u32 = 60;

pub(crate) struct Peer {
    pub session: Session<Arena>,
    bot: Bot,
}

pub(crate) fn connect(options: &Options) -> Result<Vec<Peer>, Box<dyn Error>> {
    if options.backends.len() > options.players.into() {
        return Err(
            format!("--backends names {} backends for {} players", options.backends.len(), options.players).into()
        );
    }
    if let Some(backend) = options.backends.iter().find(|backend| !backend.is_supported()) {
        return Err(format!("--backends: this machine cannot run {backend}").into());
    }
    let sockets = (0..options.players).map(|_| UdpTransport::bind("127.0.0.1:0")).collect::<Result<Vec<_>, _>>()?;
    let addresses = sockets.iter().map(UdpTransport::local_address).collect::<Result<Vec<_>, _>>()?;
    let (mut peers, mut seeds) = (Vec::new(), Random::new(!options.seed));
    for (me, mut socket) in (0..).zip(sockets) {
        for (peer, &address) in (0..).zip(&addresses) {
            socket.set_peer(PeerId(peer), address)?;
        }
        let (arena, mut world) = Arena::new(options.players, options.seed)?;
        world.set_backend(options.backend(me))?;
        let mut builder = Session::builder(arena, world)
            .build(concat!("arena ", env!("CARGO_PKG_VERSION")))
            .players(options.players)
            .tick_rate(TICK_RATE)
            .frames(options.frames);
        if let Some(path) = options.tape_path(me) {
            builder = builder.record(create(&path).map_err(|error| format!("{}: {error}", path.display()))?);
        }
        let session = builder.online(PeerId(me), FaultyLink::new(socket, options.faults(), seeds.bits())?)?;
        peers.push(Peer { session, bot: Bot::new(Player(me), seeds.bits()) });
    }
    Ok(peers)
}

fn create(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

/// Plays to the end, and returns the desync if there was one.
pub(crate) fn play(peers: &mut [Peer], progress: &ProgressBar) -> Result<Option<Desync>, Box<dyn Error>> {
    let mut desync = None;
    while !peers.iter().all(|peer| peer.session.is_over()) {
        for (player, Peer { session, bot }) in peers.iter_mut().enumerate() {
            let pad = bot.play(session.game(), session.world());
            // A game with a window passes the time that has really gone by.
            for event in session.update(Duration::from_secs(1) / TICK_RATE, |_| pad)? {
                match event {
                    Event::Desync(found) => _ = desync.get_or_insert(found),
                    Event::RecordingFailed(error) => return Err(format!("player-{player}.tape: {error}").into()),
                    _ => {}
                }
            }
        }
        progress.set_position(peers[0].session.agreed_frames().0.into());
    }
    Ok(desync)
}
