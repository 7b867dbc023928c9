//! Plays a tape, and checks every frame against it.

use std::collections::VecDeque;

use maul_core::FrameNumber;
use maul_journal::{Ending, FrameRecord, Tape};

use super::{READ_AHEAD, flow_after_frame, load};
use crate::game::Inputs;
use crate::session::Flow;
use crate::stage::{Sinks, Stage};
use crate::{Desync, Error, Event, Sides};

pub(crate) struct TapePlayer {
    pub tape: Tape,
    upcoming: VecDeque<FrameRecord>,
    /// Whether the tape is of another build or simulation revision, and so exact only at its keyframes.
    is_foreign: bool,
}

impl TapePlayer {
    pub(super) fn new(tape: Tape, is_foreign: bool, stage: &mut Stage, sinks: Sinks) -> Result<Self, Error> {
        let first = tape.frame_range().start;
        if is_foreign {
            sinks.refuse("the tape is of another build and plays only approximately")?;
        } else if first.0 > 0 && sinks.replay.is_some() {
            sinks.refuse("the tape lacks the start of its match")?;
        }
        let mut player = Self { tape, upcoming: VecDeque::new(), is_foreign };
        player.wind_back(stage, first, true)?;
        stage.record_to(sinks)?;
        stage.start();
        if is_foreign {
            stage.events.push(Event::Approximate { revision: player.tape.header().revision });
        }
        Ok(player)
    }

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
        Ok(flow_after_frame(stage, self.tape.frame_range().end))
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
                self.wind_back(stage, keyframe, false)?;
                if is_stuck && is_shown {
                    stage.unmute();
                }
            }
            None if is_stuck => return Ok(Flow::Finish),
            _ => {}
        }
        Ok(flow_after_frame(stage, self.tape.frame_range().end))
    }

    pub(super) fn wind_back(&mut self, stage: &mut Stage, frame: FrameNumber, has_strayed: bool) -> Result<(), Error> {
        let keyframe = self.tape.keyframe(frame)?;
        let since = self.tape.world_since(keyframe.frame);
        // Another build may have made another world at the same frame.
        let may_differ = self.is_foreign && since == keyframe.frame && since.0 > 0;
        load(stage, self.tape.summary(), &keyframe, since, has_strayed || may_differ)?;
        self.upcoming.clear();
        Ok(())
    }
}
