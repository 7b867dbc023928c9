//! A spectator, once it has a state: it plays the agreed frames, and turns to another member if its feeder goes.

use super::context::{Context, Fault, Received};
use super::feeder::{self, Feeder};
use crate::Error;
use crate::net::Roster;
use crate::session::Flow;
use crate::stage::Stage;

/// It plays one more frame a tick for every so many that wait.
const SLACK_FRAMES: u32 = 20;

pub(super) struct Watching {
    /// The present feeder, or the last.
    feeder: Feeder,
    is_fed: bool,
}

impl Watching {
    pub(super) fn new(feeder: Feeder) -> Self {
        Self { feeder, is_fed: true }
    }

    pub(super) fn take(&mut self, context: &mut Context, stage: &mut Stage, received: Received) -> Result<(), Fault> {
        if self.is_fed { self.feeder.take(context, stage, received, true) } else { Ok(()) }
    }

    pub(super) fn update(&mut self, context: &mut Context, stage: &Stage) -> Result<Flow, Error> {
        self.is_fed = self.is_fed && self.feeder.keep(context);
        if self.is_fed {
            return Ok(Flow::Go);
        }
        let (next, roster) = (context.inputs.ledger.end(), self.feeder.roster);
        if let Some(feeder) = Feeder::choose(context, next, Some(roster)) {
            *self = Self::new(feeder);
            return Ok(Flow::Go);
        }
        if stage.simulation.frame.0 < next || feeder::may_yet_be_fed(context, roster) {
            return Ok(Flow::Go);
        }
        if let Some(refusal) = feeder::refusal(context) {
            return Err(refusal);
        }
        let shown = context.net.links.iter().filter_map(|link| link.state.as_feeder.roster);
        match shown.fold(roster, Roster::merged).members().next() {
            Some((peer, _)) => Err(context.timed_out(peer)),
            None => Ok(Flow::Stop),
        }
    }

    pub(super) fn tick(&self, context: &mut Context, stage: &mut Stage) -> Result<Flow, Error> {
        let waiting = context.inputs.ledger.end() - stage.simulation.frame.0;
        feeder::play_fed(context, stage, 1 + waiting / SLACK_FRAMES, self.feeder.peer, self.feeder.roster)
    }
}
