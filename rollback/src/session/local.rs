//! A match on one machine, with or without a sync test.

use maul_core::FrameNumber;
use maul_journal::Tape;

use super::Flow;
use super::controls::Controls;
use crate::game::{self, Inputs};
use crate::stage::{Simulation, Stage};
use crate::{Desync, Error, Event, Game, Sides};

pub(super) struct Local<G: Game> {
    /// The match that the game sees never rolls back, so whatever a rollback loses is missing from
    /// this copy alone, and both sides of a report are real.
    copy: Option<Simulation<G>>,
    distance: u32,
}

impl<G: Game> Local<G> {
    pub(super) fn plain() -> Self {
        Self { copy: None, distance: 0 }
    }

    pub(super) fn with_sync_test(stage: &Stage<G>, distance: u8) -> Result<Self, Error> {
        let Simulation { game, world, limit, .. } = &stage.simulation;
        let copy = Simulation::new(game.clone(), world.clone(), stage.info.tick_rate, *limit)?;
        Ok(Self { copy: Some(copy), distance: distance.into() })
    }

    pub(super) fn tick(&mut self, stage: &mut Stage<G>, controls: &mut Controls<G>) -> Result<Flow, Error> {
        stage.play(Inputs { present: u8::MAX >> (8 - stage.info.players), bytes: controls.take() })?;
        stage.settle()?;
        if let Some(copy) = &mut self.copy
            && let Some(frame) = play_again(copy, stage)?
        {
            let second = Tape::from_bytes(copy.evidence(&stage.info, frame)?)?;
            let desync = Desync::new(frame, Sides::SyncTest, stage.evidence(frame)?, Some(second), true);
            stage.events.push(Event::Desync(Box::new(desync)));
            return Ok(Flow::Stop);
        }
        let kept = if stage.is_played_out() { 0 } else { self.distance };
        while stage.simulation.settled.0 - stage.simulation.agreed.0 > kept {
            stage.agree();
            self.copy.iter_mut().for_each(Simulation::agree);
        }
        Ok(if stage.is_played_out() { Flow::Finish } else { Flow::Go })
    }
}

/// Rolls `copy` back as far as it can go, and returns the first frame that then ends differently.
fn play_again<G: Game>(copy: &mut Simulation<G>, stage: &mut Stage<G>) -> Result<Option<FrameNumber>, Error> {
    stage.stats.count_rollback(copy.frame.0 - copy.agreed.0);
    copy.rewind(copy.agreed)?;
    let mut stored = Vec::new();
    game::serialise(&copy.game, &mut stored)?;
    copy.game = game::deserialise(&stored)?;
    while let Some(first) = stage.simulation.played(copy.frame) {
        let frame = copy.frame;
        copy.play(first.inputs.clone())?;
        if copy.settle()?.check != first.check {
            return Ok(Some(frame));
        }
    }
    Ok(None)
}
