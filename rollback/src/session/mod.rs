//! One machine's side of a match.

mod builder;
mod controls;
mod exclusive;
mod local;
mod online;
mod pacing;
mod replay;

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

pub use builder::{OnDesync, SessionBuilder};
use controls::Controls;
use local::Local;
use maul_core::{Body, BodyId, FrameNumber, World};
use maul_journal::Tape;
use online::Online;
pub use online::PeerStats;
use pacing::Pacer;
use replay::Replay;

use crate::stage::Stage;
use crate::{Error, Event, Game, Player, Pose, Smoothing, Stats};

/// Where a session stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Waiting for the other peers, or catching up with them.
    Connecting,
    /// Playing.
    Running,
    /// Play has stopped. For at most two seconds, the session goes on sending what the other peers
    /// need to reach the same conclusion.
    Closing,
    /// Further updates do nothing.
    Over,
}

/// Whether play goes on.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
enum Flow {
    Go,
    Stop,
    /// The match has been played to its end.
    Finish,
}

enum Mode<G: Game> {
    Local(Box<Local<G>>),
    Replay(Box<Replay>),
    Online(Box<Online<G>>),
}

/// One machine's side of a match: it runs the [`Game`], talks to the other peers, and rolls back.
///
/// All its timing comes from the time passed to [`Self::update`]. With the `sync-send` feature it is `Send`
/// and `Sync`, if the game and its effects are.
pub struct Session<G: Game> {
    stage: Stage<G>,
    mode: Mode<G>,
    controls: Controls<G>,
    pacer: Pacer,
    /// Whether the latest tick showed a new frame. If not, there is nothing to move toward.
    is_moving: bool,
    is_closed: bool,
    /// Returned once the session has nothing else to do or say.
    error: Option<Error>,
}

impl<G: Game> Session<G> {
    /// Begins to set up a match that starts from `game` and `world`.
    pub fn builder(game: G, world: World) -> SessionBuilder<G> {
        SessionBuilder::new(game, world)
    }

    /// Plays a recorded match again from its inputs, with its effects and poses. A game that no
    /// longer does what the tape says gets an [`Event::Desync`].
    ///
    /// A tape of another simulation revision gets an [`Event::Approximate`], and no desyncs. It plays from each
    /// keyframe to the next, and takes the world and the game's state from the tape there. If the game's step fails
    /// on the way, or ends the match, it skips to the next keyframe, or after the last one finishes.
    ///
    /// # Errors
    /// [`Error::Setting`] or [`Error::Game`] for a tape of another game.
    pub fn replay(tape: Tape) -> Result<Self, Error> {
        let (replay, stage) = Replay::open(tape)?;
        Ok(Self::new(0..0, stage, Mode::Replay(Box::new(replay))))
    }

    fn new(local_players: Range<u8>, stage: Stage<G>, mode: Mode<G>) -> Self {
        let (controls, pacer) = (Controls::new(local_players), Pacer::new(stage.info.tick_rate));
        Self { stage, mode, controls, pacer, is_moving: false, is_closed: false, error: None }
    }

    /// Moves the session on by `elapsed`: receives, corrects wrong guesses, plays the frames that
    /// are due, and sends. Call it once for each frame that the game draws, until [`Self::is_over`].
    ///
    /// While the session runs, `read_input` is asked for each local player once for every tick that
    /// is due, and at least once. Readings that fall into one frame are [latched](Game::latch).
    ///
    /// # Errors
    /// [`Error::Step`] if [`Game::step`] failed in a final frame, or [`Error::Network`]. Before play begins, and
    /// for a spectator, also [`Error::Mismatch`], [`Error::TimedOut`], [`Error::Refused`] and
    /// [`Error::Protocol`]. The session is then over.
    pub fn update(
        &mut self,
        elapsed: Duration,
        mut read_input: impl FnMut(Player) -> G::Input,
    ) -> Result<Vec<Event<G::Effect>>, Error> {
        self.update_scripted(elapsed, |player, _| read_input(player))
    }

    /// [`Self::update`] for scripted players: `read_input` is also told which frame the input is for, so a script
    /// plays the same match however the time is divided.
    ///
    /// # Errors
    /// Those of [`Self::update`].
    pub fn update_scripted(
        &mut self,
        elapsed: Duration,
        mut read_input: impl FnMut(Player, FrameNumber) -> G::Input,
    ) -> Result<Vec<Event<G::Effect>>, Error> {
        // A browser's `Instant` panics.
        let began = (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now);
        let ticks = self.pacer.advance(elapsed);
        self.stage.begin_update(elapsed);
        if !self.is_closed {
            let outcome = self.run(elapsed, ticks, &mut read_input);
            self.conclude(outcome);
            self.stage.end_update();
        } else if let Mode::Online(online) = &mut self.mode {
            online.linger(&self.stage, elapsed);
        }
        if let Mode::Online(online) = &mut self.mode
            && ticks > 0
        {
            let sent = online.send(&mut self.stage);
            self.conclude(sent.map(|()| Flow::Go));
        }
        if let Some(time) = began.and_then(|began| began.elapsed().checked_div(ticks)).filter(|_| !self.is_closed) {
            let stats = &mut self.stage.stats;
            (stats.frame_time, stats.slowest_frame_time) = (time, stats.slowest_frame_time.max(time));
        }
        let is_done = self.stage.events.is_empty() && !self.is_lingering();
        self.error.take_if(|_| is_done).map_or_else(|| Ok(std::mem::take(&mut self.stage.events)), Err)
    }

    fn run(
        &mut self,
        elapsed: Duration,
        ticks: u32,
        read_input: &mut impl FnMut(Player, FrameNumber) -> G::Input,
    ) -> Result<Flow, Error> {
        let is_running = self.status() == Status::Running;
        if let Mode::Online(online) = &mut self.mode
            && let flow @ (Flow::Stop | Flow::Finish) = online.receive(&mut self.stage, elapsed)?
        {
            return Ok(flow);
        }
        if !is_running && self.status() == Status::Running {
            // The game hears that play has begun before it is asked for input.
            return Ok(Flow::Go);
        }
        for tick in 0..ticks.max(1) {
            if is_running {
                let frame = self.input_frame();
                self.controls.read(&mut |player| read_input(player, frame));
            }
            if tick < ticks
                && let flow @ (Flow::Stop | Flow::Finish) = self.tick()?
            {
                return Ok(flow);
            }
        }
        Ok(Flow::Go)
    }

    fn tick(&mut self) -> Result<Flow, Error> {
        let (shown, stage) = (self.stage.shown, &mut self.stage);
        let flow = match &mut self.mode {
            Mode::Local(local) => local.tick(stage, &mut self.controls)?,
            Mode::Replay(replay) => replay.tick(stage)?,
            Mode::Online(online) => {
                let flow = online.tick(stage, &mut self.controls)?;
                self.pacer.observe(online.frames_ahead(stage));
                stage.stats.stalled_ticks +=
                    u64::from(online.has_started() && stage.shown == shown && !stage.simulation.is_at_end());
                flow
            }
        };
        self.is_moving = stage.shown != shown;
        Ok(flow)
    }

    /// Stops play unless it goes on. Only the first reason counts.
    fn conclude(&mut self, outcome: Result<Flow, Error>) {
        if self.is_closed || matches!(outcome, Ok(Flow::Go)) {
            return;
        }
        let is_finished = matches!(outcome, Ok(Flow::Finish));
        (self.is_closed, self.is_moving, self.error) = (true, false, outcome.err());
        if let Mode::Online(online) = &mut self.mode {
            online.close(&self.stage, is_finished);
        }
        self.stage.close();
        self.stage.events.extend(is_finished.then_some(Event::Finished));
    }

    fn is_lingering(&self) -> bool {
        matches!(&self.mode, Mode::Online(online) if online.is_lingering())
    }

    /// Quits the match and completes the tape. The other peers play on without waiting for a
    /// timeout, provided that updates go on until [`Self::is_over`]. Dropping a session does the
    /// same, but says goodbye only once.
    pub fn leave(&mut self) {
        self.conclude(Ok(Flow::Stop));
    }

    /// In a [replay](Self::replay), goes to just before `frame`, also after the end. The frames on
    /// the way emit no effects.
    ///
    /// # Errors
    /// [`Error::NotAReplay`], or [`Error::Tape`] for a frame that is not on the tape, and then
    /// nothing changes. The errors and desyncs of the frames on the way come from [`Self::update`].
    pub fn seek(&mut self, frame: impl Into<FrameNumber>) -> Result<(), Error> {
        let (Mode::Replay(replay), frame) = (&mut self.mode, frame.into()) else { return Err(Error::NotAReplay) };
        replay.wind_back(&mut self.stage, frame)?;
        self.stage.mute();
        let mut outcome = Ok(Flow::Go);
        while self.stage.simulation.frame < frame && matches!(outcome, Ok(Flow::Go)) {
            outcome = replay.tick(&mut self.stage);
        }
        self.stage.unmute();
        (self.is_closed, self.is_moving, self.error) = (false, false, None);
        self.conclude(outcome);
        Ok(())
    }

    /// False in a [replay](Self::replay) of another simulation revision, between its keyframes.
    pub fn is_exact(&self) -> bool {
        !matches!(&self.mode, Mode::Replay(replay) if !replay.is_exact_at(self.frame()))
    }

    /// The game's state as it is predicted to be now.
    pub fn game(&self) -> &G {
        &self.stage.simulation.game
    }

    /// The world as it is predicted to be now.
    pub fn world(&self) -> &World {
        &self.stage.simulation.world
    }

    /// Every body with the pose to draw it in: interpolated, with corrections smoothed and teleports
    /// snapped. A rollback may give an id to another body, so keep sprites by user data.
    pub fn poses(&self) -> impl Iterator<Item = (Body<'_>, Pose)> {
        self.world().bodies().map(|body| (body, self.stage.poses.of(body, self.blend())))
    }

    /// The pose to draw one body of [`Self::world`] in.
    ///
    /// # Errors
    /// [`Error::World`] for a stale id.
    pub fn pose(&self, body: BodyId) -> Result<Pose, Error> {
        Ok(self.stage.poses.of(self.world().body(body)?, self.blend()))
    }

    /// How far the drawn poses are from the previous frame, 0, to the present one, 1. Use it to
    /// interpolate whatever is not a body.
    pub fn blend(&self) -> f32 {
        if self.is_moving { self.pacer.progress() } else { 1.0 }
    }

    /// Sets how the poses hide corrections.
    pub fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.stage.poses.smoothing = smoothing;
    }

    /// The players whose inputs this session reads.
    pub fn local_players(&self) -> impl Iterator<Item = Player> {
        self.controls.players()
    }

    /// The frame that is played next.
    pub fn frame(&self) -> FrameNumber {
        self.stage.simulation.frame
    }

    /// The frame that the next local input is for.
    pub fn input_frame(&self) -> FrameNumber {
        match &self.mode {
            Mode::Online(online) => online.input_frame(),
            Mode::Local(_) | Mode::Replay(_) => self.frame(),
        }
    }

    /// The first frame on whose outcome the peers have not yet agreed.
    pub fn agreed_frames(&self) -> FrameNumber {
        self.stage.simulation.agreed
    }

    /// Where the session stands.
    pub fn status(&self) -> Status {
        match &self.mode {
            _ if self.is_lingering() || self.error.is_some() => Status::Closing,
            _ if self.is_closed && self.stage.events.is_empty() => Status::Over,
            _ if self.is_closed => Status::Closing,
            Mode::Online(online) if !online.has_started() => Status::Connecting,
            _ => Status::Running,
        }
    }

    /// Whether the session has nothing left to play, send or report.
    pub fn is_over(&self) -> bool {
        self.status() == Status::Over
    }

    /// The session's figures so far.
    pub fn stats(&self) -> Stats {
        self.stage.stats
    }

    /// Each peer and spectator that this one is in touch with.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats> {
        let online = if let Mode::Online(online) = &self.mode { Some(online) } else { None };
        online.into_iter().flat_map(|online| online.peers(&self.stage))
    }
}

/// A match that is abandoned still leaves a complete tape of its final frames.
impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        if !self.is_closed && !std::thread::panicking() {
            self.leave();
            if let Mode::Online(online) = &mut self.mode {
                _ = online.send(&mut self.stage);
            }
        }
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("status", &self.status()).field("frame", &self.frame()).finish_non_exhaustive()
    }
}
