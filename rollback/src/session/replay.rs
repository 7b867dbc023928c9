//! A match that takes its inputs from a tape.

use std::collections::VecDeque;

use maul_core::{FrameNumber, World};
use maul_journal::{FrameRecord, Tape};

use super::Flow;
use crate::game::{self, Inputs, MAX_PLAYERS};
use crate::stage::{Simulation, Stage};
use crate::{Desync, Error, Event, Game, Sides};

/// How many frames are unpacked at a time.
const READ_AHEAD: usize = 60;

pub(super) struct Replay {
    tape: Tape,
    upcoming: VecDeque<FrameRecord>,
}

impl Replay {
    pub(super) fn open<G: Game>(tape: Tape) -> Result<(Self, Stage<G>), Error> {
        let refuse = |setting, value: &dyn ToString, allowed: &str| {
            Err(Error::Setting { setting, value: value.to_string(), allowed: allowed.to_owned() })
        };
        tape.require_this_revision()?;
        let Some(info) = tape.header().match_info.clone() else {
            return refuse("tape", &"the journal of a single world", "of a match, with its inputs");
        };
        if usize::from(info.input_bytes) != size_of::<G::Input>() {
            return refuse("size_of::<Input>()", &size_of::<G::Input>(), &format!("the tape's {}", info.input_bytes));
        }
        Error::unless_within("the tape's players", info.players, 1..=MAX_PLAYERS)?;
        Error::unless_within("the tape's tick rate", info.tick_rate, 1..=1000)?;
        let start = tape.keyframe(tape.frame_range().start)?;
        let (game, world) = (game::deserialise(&start.game)?, World::from_snapshot(&start.world)?);
        let mut stage = Stage::new(Simulation::new(game, world, info.tick_rate, tape.frame_range().end)?, info, None)?;
        stage.load(&start)?;
        stage.start();
        Ok((Self { tape, upcoming: VecDeque::new() }, stage))
    }

    pub(super) fn tick<G: Game>(&mut self, stage: &mut Stage<G>) -> Result<Flow, Error> {
        let frame = stage.simulation.frame;
        if self.upcoming.is_empty() {
            self.upcoming.extend(self.tape.frames_from(frame).take(READ_AHEAD));
        }
        let Some(record) = self.upcoming.pop_front().filter(|_| !stage.is_played_out()) else {
            return Ok(Flow::Finish);
        };
        stage.play(Inputs { present: record.present, bytes: record.inputs.clone() })?;
        stage.settle()?;
        if stage.simulation.played(frame).is_some_and(|played| !played.record().ends_like(&record)) {
            let desync = Desync::new(frame, Sides::Replay, stage.evidence(frame)?, Some(self.tape.clone()), false);
            stage.events.push(Event::Desync(Box::new(desync)));
            return Ok(Flow::Stop);
        }
        stage.agree();
        Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
    }

    /// Loads the last keyframe that is not after `frame`.
    pub(super) fn wind_back<G: Game>(&mut self, stage: &mut Stage<G>, frame: FrameNumber) -> Result<(), Error> {
        let keyframe = self.tape.keyframe(frame)?;
        stage.simulation.limit = self.tape.frame_range().end;
        stage.load(&keyframe)?;
        self.upcoming.clear();
        Ok(())
    }
}
