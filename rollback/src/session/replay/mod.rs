//! A match that takes its inputs from a tape.

use std::collections::VecDeque;

use maul_core::{FrameNumber, World};
use maul_journal::{Ending, FrameRecord, Keyframe, MatchInfo, Tape};

use super::Flow;
use crate::game::{Inputs, MAX_PLAYERS};
use crate::stage::{Source, Stage, WorldSource};
use crate::{Desync, Error, Event, Sides};

/// How many frames are unpacked at a time.
const READ_AHEAD: usize = 60;

pub(super) struct Replay {
    tape: Tape,
    upcoming: VecDeque<FrameRecord>,
    /// Whether the tape is of another simulation revision, and so exact only at its keyframes.
    is_foreign: bool,
}

impl Replay {
    /// The match on the tape and its first keyframe, if a game with inputs of this size could have recorded it.
    pub(super) fn read_start(tape: &Tape, input_bytes: usize) -> Result<(MatchInfo, Keyframe), Error> {
        let refuse = |setting, value: &dyn ToString, allowed: &str| {
            Err(Error::Setting { setting, value: value.to_string(), allowed: allowed.to_owned() })
        };
        let Some(info) = tape.header().match_info.clone() else {
            return refuse("tape", &"the journal of a single world", "of a match, with its inputs");
        };
        if usize::from(info.input_bytes) != input_bytes {
            return refuse("size_of::<Input>()", &input_bytes, &format!("the tape's {}", info.input_bytes));
        }
        Error::unless_within("the tape's players", info.players, 1..=MAX_PLAYERS)?;
        Error::unless_within("the tape's tick rate", info.tick_rate, 1..=1000)?;
        Ok((info, tape.keyframe(tape.frame_range().start)?))
    }

    pub(super) fn new(tape: Tape, start: &Keyframe, stage: &mut Stage) -> Result<Self, Error> {
        load(&tape, start, stage)?;
        stage.start();
        let is_foreign = tape.require_this_revision().is_err();
        if is_foreign {
            stage.events.push(Event::Approximate { revision: tape.header().revision });
        }
        Ok(Self { tape, upcoming: VecDeque::new(), is_foreign })
    }

    /// Whether the state before `frame` is the one that was recorded.
    pub(super) fn is_exact_at(&self, frame: FrameNumber) -> bool {
        !self.is_foreign || self.tape.keyframes().any(|keyframe| keyframe == frame)
    }

    pub(super) fn tick(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        let frame = stage.simulation.frame;
        if self.upcoming.is_empty() {
            self.upcoming.extend(self.tape.frames_from(frame).take(READ_AHEAD));
        }
        let Some(record) = self.upcoming.pop_front().filter(|_| !stage.is_played_out()) else {
            return Ok(Flow::Finish);
        };
        stage.play(Inputs { present: record.present, bytes: record.inputs.clone() })?;
        if self.is_foreign {
            return self.finalise_approximately(stage);
        }
        stage.finalise()?;
        if stage.simulation.played(frame).is_some_and(|played| !played.record().ends_like(&record)) {
            let desync = Desync::new(frame, Sides::Replay, stage.evidence(frame)?, Some(self.tape.clone()), false);
            stage.events.push(Event::Desync(Box::new(desync)));
            return Ok(Flow::Stop(Ending::Desync));
        }
        stage.agree()?;
        Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
    }

    /// Ends a frame that cannot be checked. The next keyframe takes over once it is reached, or at once if the
    /// game's step has failed or has ended the match too soon.
    fn finalise_approximately(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        let is_stuck = match stage.finalise() {
            Ok(_) | Err(Error::Step { .. }) => stage.agree().is_err() || stage.is_played_out(),
            Err(other) => return Err(other),
        };
        let frame = stage.simulation.frame;
        let next = self.tape.keyframes().find(|&keyframe| keyframe >= frame);
        match next {
            Some(keyframe) if keyframe == frame || is_stuck => {
                let is_shown = stage.is_announcing();
                self.wind_back(stage, keyframe)?;
                if is_stuck && is_shown {
                    stage.unmute();
                }
            }
            None if is_stuck => return Ok(Flow::Finish),
            _ => {}
        }
        Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
    }

    /// Loads the last keyframe that is not after `frame`.
    pub(super) fn wind_back(&mut self, stage: &mut Stage, frame: FrameNumber) -> Result<(), Error> {
        let keyframe = self.tape.keyframe(frame)?;
        stage.simulation.limit = self.tape.frame_range().end;
        load(&self.tape, &keyframe, stage)?;
        self.upcoming.clear();
        Ok(())
    }
}

fn load(tape: &Tape, keyframe: &Keyframe, stage: &mut Stage) -> Result<(), Error> {
    let since = tape.world_since(keyframe.frame);
    let world = if since == stage.simulation.world_since {
        WorldSource::Snapshot(&keyframe.world)
    } else {
        WorldSource::Other { world: World::from_snapshot(&keyframe.world)?.into(), since }
    };
    stage.load(keyframe.frame, world, Source::Serialised(&keyframe.game))
}
