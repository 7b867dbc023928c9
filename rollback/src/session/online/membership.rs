//! Starting, leaving and rejoining, which are all one thing: members propose a roster to each other.
//!
//! A member whose roster changes stops making frames final, and sends the others the roster with the
//! final frames that they may lack. Once it holds the same proposal from every member, it has the
//! longest ledger among them, and play resumes from its end.

use std::time::Duration;

use maul_core::FrameNumber;

use super::{Fault, Online};
use crate::net::LEDGER_FRAMES;
use crate::net::{Instance, Message, Roster};
use crate::stage::{Source, Stage};
use crate::{Departure, Error, Event, PeerId};

/// The silence after which the game is told that a member is interrupted.
pub(super) const INTERRUPTION: Duration = Duration::from_millis(500);

impl Online {
    pub(super) fn set_roster(&mut self, roster: Roster) {
        if roster == self.roster {
            return;
        }
        (self.roster, self.roster_changed_at, self.scheduler) = (roster, self.net.now, None);
        self.mark_members();
    }

    fn mark_members(&mut self) {
        for link in &mut self.net.links {
            let is_member = self.roster.seats(link.peer, link.instance);
            if std::mem::replace(&mut link.is_member, is_member) && !is_member {
                link.state.dismissed_at.get_or_insert(self.net.now);
            }
        }
    }

    pub(super) fn vacate(&mut self, peer: PeerId, why: Departure) {
        let mut roster = self.roster;
        roster.vacate(peer, why);
        self.set_roster(roster);
    }

    /// Takes a seat in a new match, whatever this peer has followed meanwhile.
    pub(super) fn return_to_beginning(&mut self, stage: &mut Stage) -> Result<(), Error> {
        if let Some(world) = self.beginning.as_ref().filter(|_| self.ledger.end() > 0 || stage.simulation.frame.0 > 0) {
            stage.simulation.load(FrameNumber(0), world, Source::Start)?;
        }
        self.ledger.restart_at(0);
        self.following = Default::default();
        Ok(())
    }

    /// A peer that loses its seat, or all its company, before it has played, looks for the match anew.
    pub(super) fn start_over(&mut self) {
        self.net.start_over();
        (self.roster, self.following) = Default::default();
    }

    pub(super) fn take_proposal(
        &mut self,
        index: usize,
        stage: &mut Stage,
        theirs: Roster,
        final_frames: u32,
        (first, frames): (u32, &[u8]),
    ) -> Result<(), Fault> {
        let (me, peer, instance) = (self.net.me, self.net.links[index].peer, self.net.links[index].instance);
        if !self.has_players(peer) || theirs.members().any(|(member, _)| !self.has_players(member)) {
            return Err(Fault::Theirs("it proposed a seat that this match does not have"));
        }
        let merged = self.roster.merged(theirs);
        if self.roster == Roster::default() {
            // Only the first roster of a match seats a peer that has not asked.
            if !theirs.seats(me, self.net.instance) {
                return Ok(());
            }
            self.return_to_beginning(stage)?;
        } else if !self.roster.seats(peer, instance) {
            let could_have_followed =
                !self.has_started() || (self.ledger.first()..=self.ledger.end()).contains(&final_frames);
            if !(merged.seats(peer, instance) && merged.seats(me, self.net.instance) && could_have_followed) {
                self.dismiss(index);
                return Ok(());
            }
        } else if !merged.seats(me, self.net.instance) {
            self.part_from(peer);
            return Ok(());
        }

        // No frame can be final without this peer's input, once it plays.
        let furthest =
            if self.has_started() { self.own_inputs.end() } else { stage.simulation.frame.0 + 2 * LEDGER_FRAMES };
        if final_frames > furthest {
            return Err(Fault::Theirs("it claims frames that cannot be final"));
        }
        if self.installed != Some(merged) {
            self.ledger.adopt(first, frames, final_frames);
        }
        let state = &mut self.net.links[index].state;
        (state.proposal, state.final_frames) =
            (Some((theirs, final_frames)), state.final_frames.max(Some(final_frames)));
        state.checks_from.get_or_insert(final_frames);
        self.set_roster(merged);
        self.mark_members();
        Ok(())
    }

    /// Members show their roster only to outsiders, so one that does has put this peer out.
    pub(super) fn take_roster(&mut self, index: usize, theirs: Roster) {
        let link = &mut self.net.links[index];
        link.state.its_roster = Some(theirs);
        if self.roster.seats(link.peer, link.instance)
            && !self.roster.merged(theirs).seats(self.net.me, self.net.instance)
        {
            let peer = link.peer;
            self.part_from(peer);
        }
    }

    /// Being put out is mutual, and nobody else's seat is touched. So a peer that has gone deaf
    /// cannot take the others down with it.
    fn part_from(&mut self, peer: PeerId) {
        self.vacate(if self.has_started() { peer } else { self.net.me }, Departure::Split);
    }

    /// Puts out the members that have restarted or fallen silent.
    pub(super) fn watch_members(&mut self, stage: &mut Stage) {
        self.mark_members();
        let (me, now, timeout) = (self.net.me, self.net.now, self.settings.timeout);
        let silence = |(peer, instance): (PeerId, Instance)| match self.net.link(peer) {
            Some(link) if link.instance == instance => now - link.heard_at,
            _ => now - self.roster_changed_at,
        };
        let others = || self.roster.members().filter(|&(peer, _)| peer != me);
        // All who fell silent at about the same time go at once, or the first to go would be named
        // in a proposal that the next might still hear.
        let patience = if others().any(|member| silence(member) > timeout) { timeout / 2 } else { timeout };
        let mut roster = self.roster;
        for member @ (peer, instance) in others() {
            if self.net.is_retired(instance) {
                roster.vacate(peer, Departure::Restarted);
            } else if silence(member) > patience {
                roster.vacate(peer, Departure::Silent);
            }
        }
        self.set_roster(roster);

        let has_started = self.has_started();
        for link in self.members_mut().filter(|_| has_started) {
            let is_interrupted = now - link.heard_at > INTERRUPTION;
            if std::mem::replace(&mut link.state.is_interrupted, is_interrupted) != is_interrupted {
                stage.events.push(if is_interrupted {
                    Event::Interrupted(link.peer)
                } else {
                    Event::Resumed(link.peer)
                });
            }
        }
    }

    /// Sends each member the roster and the frames that it may lack, unless it has been sent those.
    pub(super) fn propose(&mut self) {
        let (roster, final_frames) = (self.roster, self.ledger.end());
        for link in self.net.links.iter_mut().filter(|link| link.is_member && link.state.is_greeted) {
            let first =
                link.state.final_frames.map_or(final_frames, |theirs| theirs.clamp(self.ledger.first(), final_frames));
            if link.state.proposed.is_none_or(|(proposed, sent_from)| proposed != roster || first < sent_from) {
                link.post(&Message::Proposal { roster, final_frames, first }, &self.ledger.encode(first..final_frames));
                link.state.proposed = Some((roster, first));
            }
        }
    }

    pub(super) fn is_roster_agreed(&self) -> bool {
        let agrees = |(roster, final_frames)| roster == self.roster && final_frames <= self.ledger.end();
        let agreeing = self.net.links.iter().filter(|link| link.is_member && link.state.proposal.is_some_and(agrees));
        1 + agreeing.count() == self.roster.members().count()
    }
}
