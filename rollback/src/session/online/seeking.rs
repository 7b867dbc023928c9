//! Looking for the match: one that is under way, or all the peers for a new one.

use std::time::Duration;

use super::catching_up::CatchingUp;
use super::context::Context;
use super::feeder::{self, Feeder};
use super::joining::Joining;
use super::member::Member;
use super::role::{Next, Role};
use super::seating::Seating;
use crate::Error;
use crate::net::Roster;
use crate::stage::Stage;

pub(super) struct Seeking {
    /// When waiting for play to begin becomes an error.
    pub deadline: Duration,
    /// As a feeder last showed it, if this peer has had one.
    pub roster: Roster,
}

impl Seeking {
    pub(super) fn new(deadline: Duration) -> Self {
        Self { deadline, roster: Roster::default() }
    }

    pub(super) fn update(&self, context: &mut Context, stage: &mut Stage) -> Result<Next, Error> {
        // Whatever it has followed so far may be of another match, so it asks for this one from the start.
        if let Some(feeder) = Feeder::choose(context, 0, None) {
            return Ok(Next::Become(Role::CatchingUp(CatchingUp { deadline: self.deadline, feeder })));
        }
        if let Some(refusal) = feeder::refusal(context) {
            if !feeder::may_yet_be_fed(context, self.roster) {
                return Err(refusal);
            }
        } else if let Some(roster) = first_roster(context) {
            context.return_to_start(stage)?;
            if roster.members().count() == 1 {
                let seating = Seating::new(context, roster);
                return Ok(Next::Become(Role::Member(Box::new(Member::begin(context, stage, seating)?))));
            }
            return Ok(Next::Become(Role::Joining(Joining::propose(context, roster, self.deadline))));
        }
        context.check_deadline(self.deadline)?;
        Ok(Next::GO)
    }
}

/// The roster of a new match, once every peer that it waits for is here and is playing no other.
fn first_roster(context: &Context) -> Option<Roster> {
    if !context.settings.is_founder(context.net.me) {
        return None;
    }
    let mut roster = Roster::default();
    roster.admit(context.net.me, context.net.instance);
    for peer in context.settings.peers().filter(|&peer| peer != context.net.me && context.settings.is_founder(peer)) {
        let link = context.net.link(peer)?;
        if !context.is_at_hand(link) || link.state.as_feeder.roster.is_some() {
            return None;
        }
        roster.admit(peer, link.instance);
    }
    Some(roster)
}
