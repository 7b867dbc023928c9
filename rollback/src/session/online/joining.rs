//! On a roster for the first time, and waiting for all its members to propose it too.

use std::time::Duration;

use super::context::{Context, Fault, Received};
use super::finality;
use super::member::Member;
use super::role::{Next, Role};
use super::seating::{Seating, Terms};
use super::seeking::Seeking;
use crate::net::{LEDGER_FRAMES, Message, Proposal, Roster};
use crate::stage::Stage;
use crate::{Departure, Error};

pub(super) struct Joining {
    /// When waiting for play to begin becomes an error.
    deadline: Duration,
    pub seating: Seating,
}

/// The terms of a peer that is at `frame`, and has not played.
fn terms(frame: u32) -> Terms {
    // The members may be a ledger ahead of what they have fed it, which may be a ledger ahead of what it has played.
    Terms { admits_sender: true, most_final_frames: frame + 2 * LEDGER_FRAMES, in_play: None }
}

impl Joining {
    pub(super) fn propose(context: &mut Context, roster: Roster, deadline: Duration) -> Self {
        let seating = Seating::new(context, roster);
        seating.propose(context);
        Self { deadline, seating }
    }

    /// Only the first roster of a match seats a peer that has not asked.
    pub(super) fn if_seated(
        context: &mut Context,
        stage: &mut Stage,
        link: usize,
        proposal: Proposal,
        frames: &[u8],
        deadline: Duration,
    ) -> Result<Option<Self>, Fault> {
        let sender = &context.net.links[link];
        if !context.is_seated_on(proposal.roster) || !proposal.roster.seats(sender.peer, sender.instance) {
            return Ok(None);
        }
        context.return_to_start(stage)?;
        let mut seating = Seating::new(context, Roster::default());
        seating.take_proposal(context, link, (proposal, frames), terms(0))?;
        Ok(Some(Self { deadline, seating }))
    }

    pub(super) fn take(&mut self, context: &mut Context, stage: &Stage, received: Received) -> Result<(), Fault> {
        if self.seating.is_put_out_by(context, received.link, &received.message) {
            self.seating.vacate(context, context.net.me, Departure::Split);
        } else if let Message::Proposal(proposal) = received.message {
            let terms = terms(stage.simulation.frame.0);
            self.seating.take_proposal(context, received.link, (proposal, &received.payload), terms)?;
        }
        Ok(())
    }

    pub(super) fn update(&mut self, context: &mut Context, stage: &mut Stage) -> Result<Next, Error> {
        self.seating.drop_absent(context);
        let roster = self.seating.roster();
        if !context.is_seated_on(roster) || roster.members().count() == 1 {
            // It has lost its seat, or all its company, and looks for the match anew.
            context.net.start_over();
            return Ok(Next::Become(Role::Seeking(Seeking::new(self.deadline))));
        }
        self.seating.propose(context);
        finality::drop_final_inputs(context);
        if self.seating.is_agreed(context) {
            return Ok(Next::Become(Role::Member(Box::new(Member::begin(context, stage, self.seating)?))));
        }
        context.check_deadline(self.deadline)?;
        Ok(Next::GO)
    }
}
