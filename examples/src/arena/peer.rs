//! One machine in the match: a session, and the bot at its pad.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use maul_rollback::physics::FrameNumber;
use maul_rollback::{Desync, Event, PeerId, Player, Session, Transport};

use crate::bot::Bot;
use crate::game::Arena;
use crate::options::Options;
use crate::pad::Pad;

pub(crate) const TICK_RATE: u32 = 60;

pub(crate) struct Peer {
    pub id: PeerId,
    pub session: Session<Arena>,
    pub desync: Option<Desync>,
    pub has_finished: bool,
    /// `None` for a spectator.
    bot: Option<Bot>,
}

impl Peer {
    /// Peers from `options.players` on are spectators. `tape` names the recording.
    pub(crate) fn new(
        options: &Options,
        id: PeerId,
        tape: &str,
        link: impl Transport + Send + 'static,
        seed: u64,
    ) -> Result<Self, Box<dyn Error>> {
        let (mut arena, mut world) = Arena::new(options.players, options.seed)?;
        arena.glitch = options.inject_desync.filter(|_| id == PeerId(1)).map(FrameNumber);
        world.set_backend(options.backend(id.0))?;
        let mut builder = Session::builder(arena, world)
            .build(concat!("arena ", env!("CARGO_PKG_VERSION")))
            .players(options.players)
            .tick_rate(TICK_RATE)
            .frames(options.frames);
        let bot = (id.0 < options.players).then(|| Bot::new(Player(id.0), seed));
        if let Some(path) = options.tape_path(tape).filter(|_| bot.is_some()) {
            builder = builder.record(create(&path)?);
        }
        let session = if bot.is_some() { builder.online(id, link)? } else { builder.spectate(id, link)? };
        Ok(Self { id, session, desync: None, has_finished: false, bot })
    }

    /// Returns a line for each thing that a player would be told.
    pub(crate) fn update(&mut self, options: &Options, elapsed: Duration) -> Result<Vec<String>, Box<dyn Error>> {
        let pad = self.bot.as_mut().map_or(Pad::default(), |bot| bot.play(self.session.game(), self.session.world()));
        let mut news = Vec::new();
        for event in self.session.update(elapsed, |_| pad)? {
            match event {
                Event::Left { peer, frame, reason, .. } => {
                    news.push(format!("frame {frame}: {peer} is out, as {reason}"))
                }
                Event::Joined { peer, frame, .. } => news.push(format!("frame {frame}: {peer} is back")),
                Event::Started if options.me.is_some() => news.push("the match is on".to_owned()),
                Event::Desync(desync) => {
                    if let Some(path) = options.tape_path(&format!("desync-{}", self.id.0)) {
                        create(&path)?.write_all(desync.tape.as_bytes()).map_err(|error| about(&path, &error))?;
                    }
                    self.desync = Some(*desync);
                }
                Event::RecordingFailed(error) => return Err(format!("player-{}.tape: {error}", self.id.0).into()),
                Event::Finished => self.has_finished = true,
                _ => {}
            }
        }
        Ok(news)
    }
}

fn create(path: &Path) -> Result<File, String> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path))
        .map_err(|error| about(path, &error))
}

fn about(path: &Path, error: &io::Error) -> String {
    format!("{}: {error}", path.display())
}
