//! Following a match before play has begun here. A spectator only waits for its welcome. A player plays the agreed
//! frames unseen, until it is close enough to ask for its seat.

use std::time::Duration;

use super::context::{Context, Fault, Received};
use super::feeder::{self, Feeder};
use super::joining::Joining;
use super::role::{Next, Role};
use super::seeking::Seeking;
use super::watching::Watching;
use crate::Error;
use crate::session::Flow;
use crate::stage::Stage;

/// A peer asks for a seat once it is this many frames behind its feeder, so the members barely wait for it.
const CLOSE_ENOUGH: u32 = 64;

pub(super) struct CatchingUp {
    /// When waiting for play to begin becomes an error.
    pub deadline: Duration,
    pub feeder: Feeder,
}

impl CatchingUp {
    pub(super) fn take(
        &mut self,
        context: &mut Context,
        stage: &mut Stage,
        received: Received,
    ) -> Result<Option<Role>, Fault> {
        self.feeder.take(context, stage, received, false)?;
        if self.feeder.is_welcome && context.is_spectator() {
            stage.start();
            return Ok(Some(Role::Watching(Watching::new(self.feeder))));
        }
        Ok(None)
    }

    pub(super) fn update(&mut self, context: &mut Context) -> Result<Next, Error> {
        if !self.feeder.keep(context) {
            return Ok(Next::Become(Role::Seeking(Seeking { deadline: self.deadline, roster: self.feeder.roster })));
        }
        // The time that a transfer takes does not count.
        if !self.feeder.is_welcome && self.feeder.link(context).is_some_and(|link| link.is_receiving()) {
            self.deadline = self.deadline.max(context.net.now().saturating_add(context.settings.timeout));
        }
        context.check_deadline(self.deadline)?;
        Ok(Next::GO)
    }

    pub(super) fn tick(&self, context: &mut Context, stage: &mut Stage) -> Result<Next, Error> {
        if !self.feeder.is_welcome {
            return Ok(Next::GO);
        }
        let mut roster = self.feeder.roster;
        let flow = feeder::play_fed(context, stage, u32::MAX, self.feeder.peer, roster)?;
        if flow != Flow::Go || !self.is_ready_to_play(context, stage) {
            return Ok(Next::Stay(flow));
        }
        roster.admit(context.net.me, context.net.instance);
        Ok(Next::Become(Role::Joining(Joining::propose(context, roster, self.deadline))))
    }

    fn is_ready_to_play(&self, context: &Context, stage: &Stage) -> bool {
        let frame = stage.simulation.frame.0;
        let can_reach = |(peer, instance)| {
            peer == context.net.me
                || context.net.link(peer).is_some_and(|link| link.instance == instance && context.is_at_hand(link))
        };
        frame == context.inputs.ledger.end()
            && (frame == 0 || context.inputs.ledger.before(frame).is_some())
            && self.feeder.link(context).is_some_and(|link| link.frame <= frame + CLOSE_ENOUGH)
            && self.feeder.roster.members().all(can_reach)
    }
}
