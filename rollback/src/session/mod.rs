//! One peer's side of a match.

mod builder;
mod pacing;
mod report;
mod simulation;

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

pub use builder::SessionBuilder;
use builder::{Settings, Sink};
use maul_core::{FrameNumber, Hash, Part, SIMULATION_REVISION, World};
use maul_journal::{MatchInfo, TapeWriter};
use pacing::Pacer;
pub use report::{Desync, Event, Stats, Status};
use simulation::Simulation;
use xxhash_rust::xxh3::xxh3_64;

use crate::net::{Hello, Link, Message, Scheduler};
use crate::{Error, Game, MAX_DATAGRAM_BYTES, PeerId, Player, Transport, game};

/// ggrs counts frames in an `i32`, and needs some to spare.
const MAX_FRAMES: u32 = 2_000_000_000;
/// The match waits rather than get further than this beyond the last frame that all agree on.
const MAX_UNAGREED_FRAMES: usize = 120;
/// The longest that a closing session waits for its last datagrams to be acknowledged.
const LINGER: Duration = Duration::from_secs(2);
/// A closing session sends for at least this long, so that its own acknowledgements get through.
const MIN_LINGER: Duration = Duration::from_millis(250);
/// So that a flood cannot keep an update from returning.
const MAX_DATAGRAMS_PER_UPDATE: usize = 4096;

enum Phase<G: Game> {
    Connecting,
    Running(Box<Scheduler<G::Input>>),
    /// The error, if there is one, is returned when the session is over.
    Closing {
        since: Duration,
        error: Option<Error>,
    },
    Over,
}

/// One peer's side of a match: it runs the [`Game`], talks to the other peers, and rolls back.
///
/// It reads no clock. All its timing comes from the time passed to [`Self::update`].
pub struct Session<G: Game> {
    me: PeerId,
    settings: Settings,
    hello: Hello,
    phase: Phase<G>,
    simulation: Simulation<G>,
    transport: Box<dyn Transport + Send>,
    links: Vec<Link>,
    /// The checks of the final frames that some peer has yet to agree on.
    unagreed: VecDeque<Hash>,
    tape: Option<TapeWriter<Sink>>,
    now: Duration,
    pacer: Pacer,
    stats: Stats,
    events: Vec<Event>,
    datagram: Vec<u8>,
}

impl<G: Game> Session<G> {
    /// Begins to set up a match that starts from `game` and `world`.
    pub fn builder(game: G, world: World) -> SessionBuilder<G> {
        SessionBuilder::new(game, world)
    }

    fn new(builder: SessionBuilder<G>, me: PeerId, transport: Box<dyn Transport + Send>) -> Result<Self, Error> {
        let SessionBuilder { game, world, settings, sink } = builder;
        let simulation = Simulation::new(game, world, &settings)?;
        let (world, mut state) = (&simulation.world, Vec::new());
        game::serialise(&simulation.game, &mut state)?;
        let hello = Hello {
            revision: SIMULATION_REVISION,
            info: MatchInfo::new(&settings.build, settings.players, size_of::<G::Input>() as u16, settings.tick_rate),
            frames: settings.frames,
            world: world.hash(),
            user_data: world.hash_parts().get(Part::UserData),
            game: Hash(xxh3_64(&state)),
            input_delay: settings.input_delay,
        };
        let others = (0..settings.players).map(PeerId).filter(|&peer| peer != me);
        Ok(Self {
            links: others.map(|peer| Link::new(settings.key, me, peer, &hello)).collect(),
            tape: sink.map(|sink| TapeWriter::for_match(sink, hello.info.clone(), world, &state)).transpose()?,
            pacer: Pacer::new(settings.tick_rate),
            me,
            settings,
            hello,
            phase: Phase::Connecting,
            simulation,
            transport,
            unagreed: VecDeque::new(),
            now: Duration::ZERO,
            stats: Stats::default(),
            events: Vec::new(),
            datagram: Vec::new(),
        })
    }

    /// Moves the session on by `elapsed`: receives, corrects wrong guesses, plays the frames that
    /// are due, and sends. Call it once for each frame that the game draws, until [`Self::is_over`].
    ///
    /// `read_input` is asked once for each new frame, and not while the session waits.
    ///
    /// # Errors
    /// [`Error::Mismatch`], [`Error::TimedOut`], [`Error::Protocol`], [`Error::Network`], or what
    /// [`Game::step`] returned in a final frame. The session is then over.
    pub fn update(
        &mut self,
        elapsed: Duration,
        mut read_input: impl FnMut(Player) -> G::Input,
    ) -> Result<Vec<Event>, Error> {
        if self.is_over() {
            return Ok(std::mem::take(&mut self.events));
        }
        self.now = self.now.saturating_add(elapsed);
        let ticks = self.pacer.advance(elapsed);
        let played = self.receive(elapsed).and_then(|()| self.play(ticks, &mut read_input));
        let sent = if ticks > 0 { self.send() } else { Ok(()) };
        if let Err(error) = played.and(sent) {
            self.close(Some(error));
        }

        if let Phase::Closing { since, error } = &mut self.phase {
            let (lingered, flushed) = (self.now - *since, self.links.iter().all(Link::is_flushed));
            if lingered >= if flushed { MIN_LINGER } else { LINGER } {
                let error = error.take();
                self.phase = Phase::Over;
                error.map_or(Ok(()), Err)?;
            }
        }
        Ok(std::mem::take(&mut self.events))
    }

    fn receive(&mut self, elapsed: Duration) -> Result<(), Error> {
        self.transport.advance(elapsed)?;
        let (mut buffer, frame) = ([0; MAX_DATAGRAM_BYTES], self.scheduled_frame());
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((from, len)) = self.transport.receive(&mut buffer)? else { break };
            if let Some(link) = self.links.iter_mut().find(|link| link.peer == from) {
                link.read(&buffer[..len.min(MAX_DATAGRAM_BYTES)], self.now, frame)?;
            }
        }
        Ok(())
    }

    fn send(&mut self) -> Result<(), Error> {
        let frame = self.scheduled_frame();
        for link in &mut self.links {
            link.write(&mut self.datagram, self.now, frame);
            self.transport.send(link.peer, &self.datagram)?;
            self.stats.bytes_sent += self.datagram.len() as u64;
        }
        Ok(())
    }

    fn scheduled_frame(&self) -> u32 {
        match &self.phase {
            Phase::Running(scheduler) => scheduler.frame(),
            _ => self.simulation.frame.0,
        }
    }

    fn play(&mut self, ticks: u32, read_input: &mut impl FnMut(Player) -> G::Input) -> Result<(), Error> {
        match self.phase {
            Phase::Connecting => self.shake_hands(),
            Phase::Running(_) => {
                (0..ticks).try_for_each(|_| self.tick(read_input))?;
                self.compare_checks();
                // A peer that began later may still be waiting for a third one.
                let patience =
                    if self.simulation.settled.0 == 0 { self.settings.connect_timeout } else { self.settings.timeout };
                self.links.iter().try_for_each(|link| link.check_alive(self.now, patience))
            }
            Phase::Closing { .. } | Phase::Over => Ok(()),
        }
    }

    fn shake_hands(&mut self) -> Result<(), Error> {
        for link in &self.links {
            link.hello.as_ref().map_or(Ok(()), |theirs| self.hello.compare(link.peer, theirs))?;
        }
        self.links.iter().try_for_each(|link| link.check_alive(self.now, self.settings.connect_timeout))?;
        if self.links.iter().all(|link| link.hello.is_some()) {
            self.phase = Phase::Running(Box::new(Scheduler::start(
                self.me,
                &self.hello,
                self.settings.prediction,
                &mut self.links,
            )?));
            self.events.push(Event::Started);
        }
        Ok(())
    }

    fn tick(&mut self, read_input: &mut impl FnMut(Player) -> G::Input) -> Result<(), Error> {
        let Phase::Running(scheduler) = &mut self.phase else { return Ok(()) };
        if self.simulation.settled == self.simulation.end {
            return Ok(());
        }
        let before = scheduler.frame();
        if self.unagreed.len() < MAX_UNAGREED_FRAMES && !self.links.iter().any(Link::is_congested) {
            for request in scheduler.tick(&mut self.links, || read_input(Player(self.me.0)))? {
                self.simulation.serve(request, &mut self.stats)?;
            }
        }
        let (frame, final_frames) = (scheduler.frame(), scheduler.final_frames());
        self.stats.stalled_ticks += u64::from(frame == before);
        let furthest_ahead = self.links.iter().map(|link| link.frames_ahead(frame)).max_by(f32::total_cmp);
        self.pacer.observe(furthest_ahead.unwrap_or(0.0));

        while let Some(played) = self.simulation.settle(final_frames)? {
            let check = played.check();
            self.unagreed.push_back(check);
            self.links.iter_mut().for_each(|link| link.post(&Message::Check(check.0.to_le_bytes())));
            let inputs = bytemuck::cast_slice(&played.inputs);
            if let Some(Err(error)) =
                self.tape.as_mut().map(|tape| tape.push(inputs, played.ops.as_bytes(), played.parts, played.game))
            {
                self.tape = None;
                self.events.push(Event::RecordingFailed(error));
            }
        }
        Ok(())
    }

    /// A frame is judged once every peer's check of it is here, so all peers name the same one.
    fn compare_checks(&mut self) {
        while let Some(&ours) = self.unagreed.front()
            && self.links.iter().all(|link| !link.checks.is_empty())
        {
            if let Some(link) = self.links.iter().find(|link| link.checks[0] != ours) {
                self.events.push(Event::Desync(Desync { frame: self.agreed_frames(), peer: link.peer }));
                return self.close(None);
            }
            self.unagreed.pop_front();
            self.links.iter_mut().for_each(|link| _ = link.checks.pop_front());
        }
        if self.agreed_frames() == self.simulation.end {
            self.events.push(Event::Finished);
            self.close(None);
        }
    }

    /// Stops play and completes the tape. Only the first reason counts.
    fn close(&mut self, error: Option<Error>) {
        if matches!(self.phase, Phase::Connecting | Phase::Running(_)) {
            self.phase = Phase::Closing { since: self.now, error };
            if let Some(Err(error)) = self.tape.take().map(TapeWriter::finish) {
                self.events.push(Event::RecordingFailed(error));
            }
        }
    }

    /// The game's state as it is predicted to be now.
    pub fn game(&self) -> &G {
        &self.simulation.game
    }

    /// The world as it is predicted to be now.
    pub fn world(&self) -> &World {
        &self.simulation.world
    }

    /// The frame that is played next.
    pub fn frame(&self) -> FrameNumber {
        self.simulation.frame
    }

    /// The first frame on whose outcome the peers have not yet agreed.
    pub fn agreed_frames(&self) -> FrameNumber {
        FrameNumber(self.simulation.settled.0 - self.unagreed.len() as u32)
    }

    /// Where the session stands.
    pub fn status(&self) -> Status {
        match self.phase {
            Phase::Connecting => Status::Connecting,
            Phase::Running(_) => Status::Running,
            Phase::Closing { .. } => Status::Closing,
            Phase::Over => Status::Over,
        }
    }

    /// Whether the session has nothing left to play or send.
    pub fn is_over(&self) -> bool {
        self.status() == Status::Over
    }

    /// The totals so far.
    pub fn stats(&self) -> Stats {
        Stats { datagrams_refused: self.links.iter().map(|link| link.refused).sum(), ..self.stats }
    }
}

/// A match that is abandoned still leaves a complete tape of its final frames.
impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        self.close(None);
    }
}

impl<G: Game> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("me", &self.me)
            .field("status", &self.status())
            .field("frame", &self.frame())
            .finish_non_exhaustive()
    }
}
