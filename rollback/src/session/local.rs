//! A match on one machine, with or without a sync test.

use maul_core::FrameNumber;
use maul_journal::{Ending, Tape};

use super::Flow;
use super::controls::Controls;
use super::input_clips::InputClips;
use super::take_over::TakeOver;
use crate::game::{Inputs, Sequel, all_present};
use crate::stage::{Simulation, Stage};
use crate::{Desync, Error, Event, Sides};

pub(super) struct Local {
    /// How far a sync test rolls back; zero in a plain match.
    pub distance: u8,
    /// How many frames are kept to be rewound.
    pub rewind_window: u32,
    pub clips: InputClips,
    pub take_over: Option<TakeOver>,
}

impl Local {
    pub(super) fn new(distance: u8, stage: &Stage) -> Self {
        Self { distance, rewind_window: 0, clips: InputClips::new(stage.info.input_bytes.into()), take_over: None }
    }

    fn next_inputs(&mut self, stage: &Stage, controls: &mut Controls) -> Inputs {
        let (simulation, width) = (&stage.simulation, stage.info.input_bytes.into());
        let present = all_present(stage.info.players) & !simulation.absent;
        let mut inputs = Inputs { present, bytes: controls.take().to_vec() };
        if let Some(take_over) = &mut self.take_over {
            take_over.apply(simulation.frame, &mut inputs, width);
        }
        self.clips.apply(&mut inputs.bytes);
        inputs.clear_absent(width);
        inputs
    }

    /// `copy` is a sync test's. The match that the game sees never rolls back, so whatever a rollback loses is missing
    /// from the copy alone, and both sides of a report are real.
    pub(super) fn tick(
        &mut self,
        stage: &mut Stage,
        controls: &mut Controls,
        mut copy: Option<&mut Simulation>,
    ) -> Result<Flow, Error> {
        if stage.is_played_out() {
            return Ok(Flow::Finish);
        }
        let inputs = self.next_inputs(stage, controls);
        stage.play(inputs)?;
        stage.finalise()?;
        if let Some(copy) = &mut copy
            && let Some(frame) = play_again(copy, stage)?
        {
            let second = Tape::from_bytes(copy.evidence(&stage.info, &stage.preface, frame)?)?;
            let desync = Desync::new(frame, Sides::SyncTest, stage.evidence(frame)?, Some(second), true);
            stage.events.push(Event::Desync(Box::new(desync)));
            return Ok(Flow::Stop(Ending::Desync));
        }
        let kept = if copy.is_some() {
            if stage.is_final_to_the_end() { 0 } else { self.distance.into() }
        } else {
            stage.record_until(stage.simulation.final_frames);
            if stage.simulation.awaits_world() { 0 } else { self.rewind_window }
        };
        while stage.simulation.final_frames - stage.simulation.agreed > kept {
            stage.agree()?;
            if let Some(copy) = &mut copy
                && copy.agree() == Sequel::NextWorld
            {
                copy.change_world()?;
            }
        }
        Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
    }
}

/// Rolls `copy` back as far as it can go, and returns the first frame that then ends differently.
fn play_again(copy: &mut Simulation, stage: &mut Stage) -> Result<Option<FrameNumber>, Error> {
    stage.stats.count_rollback(copy.frame.0 - copy.agreed.0);
    copy.rewind(copy.agreed)?;
    copy.game.round_trip()?;
    while let Some(first) = stage.simulation.played(copy.frame) {
        let frame = copy.frame;
        copy.play(first.inputs.clone())?;
        if copy.finalise()?.check != first.check {
            return Ok(Some(frame));
        }
    }
    Ok(None)
}
