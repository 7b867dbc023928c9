//! The settings of a match.

use std::fmt;
use std::io::Write;
use std::time::Duration;

use maul_core::World;

use super::Session;
use crate::net::{MAX_INPUT_BYTES, MAX_INPUT_DELAY, MAX_PREDICTION};
use crate::{Error, Game, MatchKey, PeerId, Transport};

pub(super) type Sink = Box<dyn Write + Send>;

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub build: String,
    pub players: u8,
    pub tick_rate: u32,
    pub frames: Option<u32>,
    pub input_delay: u8,
    pub prediction: u8,
    pub key: MatchKey,
    pub connect_timeout: Duration,
    pub timeout: Duration,
}

/// The settings of a match, from [`Session::builder`].
///
/// The handshake refuses a peer whose build, players, tick rate, length or starting state differ.
/// Each peer chooses its own input delay, prediction window and timeouts.
#[must_use]
pub struct SessionBuilder<G> {
    pub(super) game: G,
    pub(super) world: World,
    pub(super) settings: Settings,
    pub(super) sink: Option<Sink>,
}

impl<G: Game> SessionBuilder<G> {
    pub(super) fn new(game: G, world: World) -> Self {
        let settings = Settings {
            build: String::new(),
            players: 2,
            tick_rate: 60,
            frames: None,
            input_delay: 2,
            prediction: 8,
            key: MatchKey::default(),
            connect_timeout: Duration::from_secs(30),
            timeout: Duration::from_secs(10),
        };
        Self { game, world, settings, sink: None }
    }

    /// Names the game's build, in up to 256 bytes. Change it whenever the game's step changes.
    pub fn build(mut self, name: impl Into<String>) -> Self {
        self.settings.build = name.into();
        self
    }

    /// The number of players, from 2, the default, to 4. Peer `n` plays player `n`.
    pub fn players(mut self, players: u8) -> Self {
        self.settings.players = players;
        self
    }

    /// Frames per second, from 1 to 1,000. Default 60.
    pub fn tick_rate(mut self, hertz: u32) -> Self {
        self.settings.tick_rate = hertz;
        self
    }

    /// Ends the match after this many frames. By default it has no end.
    pub fn frames(mut self, frames: u32) -> Self {
        self.settings.frames = Some(frames);
        self
    }

    /// How many frames late the local input takes effect, from 0 to 16. Each one spares the other
    /// peers a frame of rollback. Default 2.
    pub fn input_delay(mut self, frames: u8) -> Self {
        self.settings.input_delay = frames;
        self
    }

    /// The most frames to play on guessed inputs before waiting, from 2 to 32. Default 8.
    pub fn prediction_window(mut self, frames: u8) -> Self {
        self.settings.prediction = frames;
        self
    }

    /// The secret that signs the match's datagrams.
    pub fn key(mut self, key: MatchKey) -> Self {
        self.settings.key = key;
        self
    }

    /// How long to wait for the other peers at the start. Default 30 s.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.settings.connect_timeout = timeout;
        self
    }

    /// How long a peer may be silent during the match. Default 10 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Writes the final frames to a tape as the match goes. Every peer writes the same bytes.
    pub fn record(mut self, sink: impl Write + Send + 'static) -> Self {
        self.sink = Some(Box::new(sink));
        self
    }

    /// Joins the match as peer `me`. The handshake runs during the first calls of [`Session::update`].
    ///
    /// # Errors
    /// [`Error::Setting`]; [`Error::Tape`] if the tape cannot be started; [`Error::World`] if the
    /// world is already recording.
    pub fn online(self, me: PeerId, transport: impl Transport + Send + 'static) -> Result<Session<G>, Error> {
        let settings = &self.settings;
        Error::unless_within("players", settings.players, 2..=4)?;
        Error::unless_within("me", me.0, 0..=settings.players - 1)?;
        Error::unless_within("tick_rate", settings.tick_rate, 1..=1000)?;
        Error::unless_within("frames", settings.frames.unwrap_or(1), 1..=super::MAX_FRAMES)?;
        Error::unless_within("input_delay", settings.input_delay, 0..=MAX_INPUT_DELAY)?;
        Error::unless_within("prediction_window", settings.prediction, 2..=MAX_PREDICTION)?;
        Error::unless_within("build.len()", settings.build.len(), 0..=256)?;
        Error::unless_within("size_of::<Input>()", size_of::<G::Input>(), 1..=MAX_INPUT_BYTES)?;
        Session::new(self, me, Box::new(transport))
    }
}

impl<G> fmt::Debug for SessionBuilder<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
