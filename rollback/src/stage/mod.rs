//! What every kind of session shares: the simulation, and all that the game sees or keeps of it.

mod any_game;
mod desync;
mod effects;
mod event;
mod poses;
mod simulation;
mod stats;

use std::io::Write;
use std::time::Duration;

pub(crate) use any_game::{AnyGame, Source, TypedGame};
pub use desync::{Desync, Sides};
pub use effects::EffectId;
use effects::Effects;
pub use event::Event;
use maul_core::{FrameNumber, Hash};
use maul_journal::{FrameRecord, Keyframe, MatchInfo, Tape, TapeWriter};
use poses::Poses;
pub use poses::{Pose, Smoothing};
pub(crate) use simulation::{Played, Simulation};
pub use stats::Stats;

use crate::Error;
use crate::game::Inputs;

pub(crate) type Sink = Box<dyn Write + Send + Sync>;

pub(crate) struct Stage<G: ?Sized = dyn AnyGame> {
    pub info: MatchInfo,
    pub poses: Poses,
    pub stats: Stats,
    /// Their effects wait in the game's queue.
    pub events: Vec<Event<()>>,
    /// The furthest that the simulation has been.
    pub shown: FrameNumber,
    /// The first frame whose effects have had no verdict. `None` while nothing is to be announced.
    announced: Option<FrameNumber>,
    /// Whether the poses are older than a rollback.
    is_rewound: bool,
    pub effects: Effects,
    tape: Option<TapeWriter<Sink>>,
    pub simulation: Simulation<G>,
}

fn start_tape(sink: Option<Sink>, info: &MatchInfo) -> Result<Option<TapeWriter<Sink>>, Error> {
    Ok(sink.map(|sink| TapeWriter::for_match(sink, info.clone())).transpose()?)
}

impl<G> Stage<G> {
    pub(crate) fn new(simulation: Simulation<G>, info: MatchInfo, sink: Option<Sink>) -> Result<Self, Error> {
        Ok(Self {
            tape: start_tape(sink, &info)?,
            simulation,
            info,
            poses: Poses::default(),
            stats: Stats::default(),
            events: Vec::new(),
            shown: FrameNumber(0),
            announced: None,
            is_rewound: false,
            effects: Effects::default(),
        })
    }
}

impl Stage {
    /// From here on, frames are announced and recorded.
    pub(crate) fn start(&mut self) {
        self.events.push(Event::Started);
        self.unmute();
        self.record_keyframe();
    }

    pub(crate) fn mute(&mut self) {
        self.effects.cancel_before(FrameNumber(u32::MAX), &mut self.events);
        self.announced = None;
    }

    pub(crate) fn unmute(&mut self) {
        (self.announced, self.shown) = (Some(self.simulation.final_frames), self.simulation.frame);
        self.poses.reset(&self.simulation.world);
    }

    /// Whether the next frame to become final is news to the game.
    pub(crate) fn is_announcing(&self) -> bool {
        self.announced.is_some_and(|announced| self.simulation.final_frames >= announced)
    }

    /// Goes on from a stored or transferred state. A tape cannot have a gap, so one ends there.
    pub(crate) fn load(&mut self, state: &Keyframe) -> Result<(), Error> {
        self.load_state(state)?;
        if self.tape.as_ref().and_then(TapeWriter::next_frame).is_some_and(|next| next != state.frame) {
            self.finish_tape();
        }
        Ok(())
    }

    /// Takes another peer's `record` of the first frame that is not agreed, and the `state` after it.
    pub(crate) fn replace_frame(&mut self, record: &FrameRecord, state: &Keyframe) -> Result<(), Error> {
        self.load_state(state)?;
        if self.announced.is_some() {
            self.record(record);
            self.record_keyframe();
        }
        Ok(())
    }

    fn load_state(&mut self, state: &Keyframe) -> Result<(), Error> {
        self.simulation.load(state.frame, &state.world, Source::Serialised(&state.game))?;
        self.is_rewound = true;
        Ok(())
    }

    /// Plays the next frame, unless the match has none as things stand.
    pub(crate) fn play(&mut self, inputs: Inputs) -> Result<(), Error> {
        if self.simulation.is_at_end() {
            return Ok(());
        }
        let is_new = self.simulation.frame >= self.shown;
        if is_new {
            self.correct_poses();
        }
        let steps = self.simulation.world.step_count();
        self.simulation.play(inputs)?;
        if self.simulation.world.step_count() != steps {
            self.stats.contacts_dropped += u64::from(self.simulation.world.last_step().contacts_dropped);
        }
        self.watch_placed_bodies(self.simulation.frame.0 - 1);
        if is_new {
            self.shown = self.simulation.frame;
            self.poses.advance(&self.simulation.world, self.simulation.dt);
        }
        Ok(())
    }

    pub(crate) fn rewind(&mut self, frame: FrameNumber) -> Result<(), Error> {
        self.stats.count_rollback(self.simulation.frame.0.saturating_sub(frame.0));
        self.is_rewound |= frame < self.simulation.frame;
        (frame.0..self.simulation.frame.0).for_each(|undone| self.watch_placed_bodies(undone));
        self.simulation.rewind(frame)
    }

    fn watch_placed_bodies(&mut self, frame: u32) {
        if let Some(played) = self.simulation.played(FrameNumber(frame)) {
            self.poses.watch(&self.simulation.world, played.placed_bodies());
        }
    }

    fn correct_poses(&mut self) {
        if std::mem::take(&mut self.is_rewound) {
            self.poses.correct(&self.simulation.world);
        }
    }

    /// Makes the next frame final, and returns its check.
    ///
    /// # Errors
    /// [`Error::Step`] if the game's step failed in that frame.
    pub(crate) fn finalise(&mut self) -> Result<Hash, Error> {
        let (frame, is_news) = (self.simulation.final_frames, self.is_announcing());
        let played = self.simulation.finalise()?;
        played.error.take().map_or(Ok(()), |cause| Err(Error::Step { frame, cause: cause.into() }))?;
        let check = played.check;
        if is_news {
            self.effects.finalise(&mut self.simulation, frame, &mut self.events);
            self.announced = Some(frame.next());
        }
        Ok(check)
    }

    /// Whether the next frame to become final has failed, after one that is not agreed. A desync there would be the cause.
    pub(crate) fn is_failure_in_doubt(&self) -> bool {
        let Simulation { agreed, final_frames, .. } = self.simulation;
        agreed < final_frames && self.simulation.played(final_frames).is_some_and(|played| played.error.is_some())
    }

    /// Lets go of the oldest final frame, and records it.
    pub(crate) fn agree(&mut self) {
        let is_recording = self.tape.as_ref().is_some_and(|tape| tape.next_frame().is_some());
        if let Some(played) = self.simulation.played(self.simulation.agreed).filter(|_| is_recording) {
            self.record(&played.record());
        }
        self.simulation.agree();
        if self.tape.as_ref().is_some_and(|tape| tape.keyframe_due().is_some()) {
            self.record_keyframe();
        }
    }

    /// Whether the last frame is final.
    pub(crate) fn is_played_out(&self) -> bool {
        self.simulation.is_at_end() && self.simulation.final_frames == self.simulation.frame
    }

    /// This side's tape of a final frame that is in dispute.
    pub(crate) fn evidence(&self, disputed: FrameNumber) -> Result<Tape, Error> {
        Ok(Tape::from_bytes(self.simulation.evidence(&self.info, disputed)?)?)
    }

    pub(crate) fn begin_update(&mut self, elapsed: Duration) {
        self.poses.fade(elapsed);
    }

    /// Effects are delivered only now, so one that comes and goes within an update is never shown.
    pub(crate) fn end_update(&mut self) {
        self.correct_poses();
        let first = self.announced.map_or(u32::MAX, |announced| announced.max(self.simulation.final_frames).0);
        for frame in (first..self.simulation.frame.0).map(FrameNumber) {
            self.effects.deliver(&mut self.simulation, frame, &mut self.events);
        }
    }

    /// Cancels what will never be final, and completes the tape with all that is.
    pub(crate) fn close(&mut self) {
        self.mute();
        if self.tape.as_ref().is_some_and(|tape| tape.next_frame().is_none()) {
            self.record_keyframe();
        }
        (self.simulation.agreed.0..self.simulation.final_frames.0).map(FrameNumber).for_each(|frame| {
            self.simulation.played(frame).map(|played| played.record()).inspect(|record| self.record(record));
        });
        self.finish_tape();
    }

    fn record(&mut self, record: &FrameRecord) {
        let written = self.tape.as_mut().map(|tape| tape.push(record));
        self.report_tape(written);
    }

    fn record_keyframe(&mut self) {
        let written = self.tape.as_mut().map(|tape| {
            match self.simulation.keyframe(self.simulation.agreed, tape.next_frame().is_none()) {
                Ok(keyframe) => tape.push_keyframe(&keyframe),
                Err(error) => Err(std::io::Error::other(error).into()),
            }
        });
        self.report_tape(written);
    }

    fn finish_tape(&mut self) {
        let finished = self.tape.take().map(|tape| tape.finish().map(drop));
        self.report_tape(finished);
    }

    fn report_tape(&mut self, outcome: Option<Result<(), maul_journal::Error>>) {
        if let Some(Err(error)) = outcome {
            self.tape = None;
            self.events.push(Event::RecordingFailed(error.into()));
        }
    }
}
