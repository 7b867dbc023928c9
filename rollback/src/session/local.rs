//! A match on one machine, with or without a sync test.

use maul_core::FrameNumber;
use maul_journal::{Ending, Tape};

use super::Flow;
use super::controls::Controls;
use crate::game::{Inputs, Sequel};
use crate::stage::{Simulation, Stage};
use crate::{Desync, Error, Event, Sides};

/// `copy` is a sync test's. The match that the game sees never rolls back, so whatever a rollback loses is missing
/// from the copy alone, and both sides of a report are real. The copy goes `distance` frames back.
pub(super) fn tick(
    stage: &mut Stage,
    controls: &mut Controls,
    mut copy: Option<&mut Simulation>,
    distance: u8,
) -> Result<Flow, Error> {
    stage.play(Inputs { present: u8::MAX >> (8 - stage.info.players), bytes: controls.take().to_vec() })?;
    stage.finalise()?;
    if let Some(copy) = &mut copy
        && let Some(frame) = play_again(copy, stage)?
    {
        let second = Tape::from_bytes(copy.evidence(&stage.info, &stage.preface, frame)?)?;
        let desync = Desync::new(frame, Sides::SyncTest, stage.evidence(frame)?, Some(second), true);
        stage.events.push(Event::Desync(Box::new(desync)));
        return Ok(Flow::Stop(Ending::Desync));
    }
    let kept = if stage.is_final_to_the_end() { 0 } else { distance.into() };
    while stage.simulation.final_frames.0 - stage.simulation.agreed.0 > kept {
        stage.agree()?;
        if let Some(copy) = &mut copy
            && copy.agree() == Sequel::NextWorld
        {
            copy.change_world()?;
        }
    }
    Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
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
