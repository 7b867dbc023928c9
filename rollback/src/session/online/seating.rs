//! Starting, leaving and joining, which are all one thing: members propose a roster to each other.
//!
//! A member whose roster changes stops making frames final, and sends the others the roster with the
//! final frames that they may lack. Once it holds the same proposal from every member, it has the
//! longest ledger among them, and play resumes from its end.

use std::time::Duration;

use super::context::{Context, Fault, INTERRUPTION};
use super::peer_state::Link;
use crate::net::{Instance, Message, Proposal, Roster};
use crate::{Departure, PeerId};

/// How a proposal is judged, which depends on whether this peer has played.
pub(super) struct Terms {
    /// Whether a new member with so many final frames can have followed this side of the match.
    pub admits_sender: bool,
    /// The most final frames that anyone can have.
    pub most_final_frames: u32,
    /// The roster that is in play, whose frames come from ggrs and not from proposals.
    pub in_play: Option<Roster>,
}

/// The highest roster that this peer knows. It has had a seat on it.
#[derive(Clone, Copy)]
pub(super) struct Seating {
    roster: Roster,
    changed_at: Duration,
}

impl Seating {
    pub(super) fn new(context: &mut Context, roster: Roster) -> Self {
        let seating = Self { roster, changed_at: context.net.now() };
        seating.mark_members(context);
        seating
    }

    pub(super) fn roster(&self) -> Roster {
        self.roster
    }

    fn set(&mut self, context: &mut Context, roster: Roster) {
        if roster != self.roster {
            self.roster = roster;
            self.changed_at = context.net.now();
        }
        self.mark_members(context);
    }

    fn mark_members(&self, context: &mut Context) {
        let now = context.net.now();
        for link in &mut context.net.links {
            let is_member = self.roster.seats(link.peer, link.instance);
            if link.is_member && !is_member {
                link.state.dismissed_at.get_or_insert(now);
            }
            link.is_member = is_member;
        }
    }

    pub(super) fn vacate(&mut self, context: &mut Context, peer: PeerId, why: Departure) {
        let mut roster = self.roster;
        roster.vacate(peer, why);
        self.set(context, roster);
    }

    /// Puts out the other end of a link, if it is a member, for breaking the protocol.
    pub(super) fn expel(&mut self, context: &mut Context, link: usize) {
        let Link { peer, instance, .. } = context.net.links[link];
        if self.roster.seats(peer, instance) {
            self.vacate(context, peer, Departure::Misbehaved);
        }
    }

    pub(super) fn quit(&mut self, context: &mut Context) {
        if context.is_seated_on(self.roster) {
            self.vacate(context, context.net.me, Departure::Quit);
            self.propose(context);
        }
    }

    /// Whether a member's message says that it goes on without this peer. It shows its roster only to outsiders.
    pub(super) fn is_put_out_by(&self, context: &Context, link: usize, message: &Message) -> bool {
        let (Message::Roster(theirs) | Message::Proposal(Proposal { roster: theirs, .. })) = *message else {
            return false;
        };
        let Link { peer, instance, .. } = context.net.links[link];
        self.roster.seats(peer, instance) && !context.is_seated_on(self.roster.merged(theirs))
    }

    /// Merges a proposal from a member, or from a peer that asks for a seat. `frames` is its payload.
    pub(super) fn take_proposal(
        &mut self,
        context: &mut Context,
        link: usize,
        (proposal, frames): (Proposal, &[u8]),
        terms: Terms,
    ) -> Result<(), Fault> {
        let Link { peer, instance, .. } = context.net.links[link];
        let merged = self.roster.merged(proposal.roster);
        let can_join = terms.admits_sender && merged.seats(peer, instance) && context.is_seated_on(merged);
        if !self.roster.seats(peer, instance) && !can_join {
            context.dismiss(link);
            return Ok(());
        }
        if context.inputs.ledger.contradicts(proposal.first, frames) {
            // A peer that is joining has followed the other side of a split. It is the one to start again.
            self.vacate(context, if terms.in_play.is_some() { peer } else { context.net.me }, Departure::Split);
            context.dismiss(link);
            return Ok(());
        }
        if proposal.final_frames > terms.most_final_frames {
            return Err(Fault::Theirs("it claims frames that cannot be final"));
        }
        if terms.in_play != Some(merged) {
            context.inputs.ledger.adopt(proposal.first, frames, proposal.final_frames);
        }
        let record = &mut context.net.links[link].state.as_member;
        record.proposal = Some(proposal);
        record.final_frames = record.final_frames.max(Some(proposal.final_frames));
        record.checks_from.get_or_insert(proposal.final_frames);
        self.set(context, merged);
        Ok(())
    }

    /// Puts out the members that have restarted or fallen silent.
    pub(super) fn drop_absent(&mut self, context: &mut Context) {
        let (net, timeout) = (&context.net, context.settings.timeout);
        let silence = |(peer, instance): (PeerId, Instance)| match net.link(peer) {
            Some(link) if link.instance == instance => net.silence(link),
            _ => net.now() - self.changed_at,
        };
        let others = || self.roster.members().filter(|&(peer, _)| peer != net.me);
        // A peer that has gone deaf must drop all the others at once, or the first to go would be named in a proposal
        // that the next still hears. So it waits until each is either heard or has timed out too.
        let is_in_doubt = |member| (INTERRUPTION..=timeout).contains(&silence(member));
        let patience = if others().any(is_in_doubt) { timeout.saturating_mul(2) } else { timeout };
        let mut roster = self.roster;
        for member @ (peer, instance) in others() {
            if net.is_retired(instance) {
                roster.vacate(peer, Departure::Restarted);
            } else if silence(member) > patience {
                roster.vacate(peer, Departure::Silent);
            }
        }
        self.set(context, roster);
    }

    /// Sends each member the roster and the frames that it may lack, unless it has been sent those.
    pub(super) fn propose(&self, context: &mut Context) {
        let (roster, ledger) = (self.roster, &context.inputs.ledger);
        let final_frames = ledger.end();
        for link in context.net.links.iter_mut().filter(|link| link.is_member && link.state.is_greeted) {
            let record = &mut link.state.as_member;
            // One frame that it has goes too, and shows whether both have the same past.
            let shared = record.final_frames.map_or(final_frames, |theirs| theirs.min(final_frames));
            let first = shared.saturating_sub(1).max(ledger.first());
            if record.proposed.is_none_or(|sent| sent.roster != roster || first < sent.first) {
                let proposal = Proposal { roster, final_frames, first };
                record.proposed = Some(proposal);
                link.post(&Message::Proposal(proposal), &ledger.encode(first..final_frames));
            }
        }
    }

    pub(super) fn is_agreed(&self, context: &Context) -> bool {
        let agrees =
            |theirs: Proposal| theirs.roster == self.roster && theirs.final_frames <= context.inputs.ledger.end();
        let agreeing = context.members().filter(|link| link.state.as_member.proposal.is_some_and(agrees));
        1 + agreeing.count() == self.roster.members().count()
    }
}
