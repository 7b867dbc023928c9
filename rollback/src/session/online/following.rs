//! An outsider's side: finding the match, following a member's agreed frames, and asking for a seat.

use maul_core::Hash;
use maul_journal::Tape;

use super::membership::INTERRUPTION;
use super::{Fault, Flow, Online, PeerState};
use crate::net::LEDGER_FRAMES;
use crate::net::{Instance, Link, MAX_UNPACKED_BYTES, Message, Refusal, Roster};
use crate::stage::Stage;
use crate::{Desync, Error, Event, PeerId, Sides};

/// A spectator plays one more frame a tick for every so many that wait.
const SPECTATOR_SLACK: u32 = 20;
const MAX_FRAMES_PER_TICK: u32 = 16;
/// A peer asks for a seat once it is this close to its feeder, so the members barely wait for it.
const CLOSE_ENOUGH: u32 = 64;

#[derive(Default)]
pub(super) struct Following {
    feeder: Option<(PeerId, Instance)>,
    is_welcome: bool,
    /// As the feeder last showed it.
    pub roster: Roster,
}

impl Online {
    fn is_feeder(&self, link: &Link<PeerState>) -> bool {
        self.following.feeder == Some((link.peer, link.instance)) && self.roster == Roster::default()
    }

    /// Whether it has said hello, and can be counted on to answer.
    fn is_at_hand(&self, link: &Link<PeerState>) -> bool {
        link.state.is_introduced && link.state.dismissed_at.is_none() && self.net.silence(link) < INTERRUPTION
    }

    /// Follows a match that is under way, or proposes to start one once every peer is here.
    pub(super) fn seek_match(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        self.keep_feeder();
        if self.following.feeder.is_none() && !self.choose_feeder() {
            if self.has_started() || self.net.links.iter().any(|link| link.state.refusal.is_some()) {
                return self.give_up_following(stage);
            }
            self.propose_first_roster(stage)?;
        }
        Ok(Flow::Go)
    }

    fn propose_first_roster(&mut self, stage: &mut Stage) -> Result<(), Error> {
        let mut roster = Roster::default();
        let idle = self.net.links.iter().filter(|link| self.is_at_hand(link) && link.state.its_roster.is_none());
        let candidates = idle.map(|link| (link.peer, link.instance)).chain([(self.net.me, self.net.instance)]);
        candidates
            .filter(|&(peer, _)| self.has_players(peer))
            .for_each(|(peer, instance)| roster.admit(peer, instance));
        if self.has_players(self.net.me) && roster.members().count() == self.settings.peers().len() {
            self.return_to_beginning(stage)?;
            self.set_roster(roster);
            self.propose();
        }
        Ok(())
    }

    /// Lets go of a feeder that has restarted, refused, left or fallen silent.
    fn keep_feeder(&mut self) {
        let Some(index) = self.net.links.iter().position(|link| self.is_feeder(link)) else {
            return self.following.feeder = None;
        };
        let link = &self.net.links[index];
        self.following.roster = link.state.its_roster.unwrap_or_default();
        let is_sound = link.state.refusal.is_none() && link.state.dismissed_at.is_none();
        if !is_sound
            || !self.following.roster.seats(link.peer, link.instance)
            || self.net.silence(link) > self.settings.timeout
        {
            self.following.feeder = None;
            // Its feed may yet go on, and could not be told from a new one.
            self.net.links[index].state.has_fed = true;
        }
    }

    /// The members that could feed this peer. Once it has followed one side of a split, it stays there.
    fn possible_feeders(&self) -> impl Iterator<Item = (usize, &Link<PeerState>)> {
        self.net.links.iter().enumerate().filter(|(_, link)| {
            let seats_it = |roster: Roster| roster.seats(link.peer, link.instance);
            let is_of_our_side = !self.has_started()
                || seats_it(self.following.roster.merged(link.state.its_roster.unwrap_or_default()));
            link.state.its_roster.is_some_and(seats_it)
                && is_of_our_side
                && !link.state.has_fed
                && link.state.dismissed_at.is_none()
        })
    }

    fn choose_feeder(&mut self) -> bool {
        let company = |link: &Link<PeerState>| link.state.its_roster.map(|roster| roster.members().count());
        let best =
            self.possible_feeders().filter(|(_, link)| self.is_at_hand(link)).max_by_key(|(_, link)| company(link));
        let Some((index, _)) = best else { return false };
        // Whatever a peer that is to play has followed so far may be of another match.
        let next = if self.has_started() { self.ledger.end() } else { 0 };
        let check = self.ledger.before(next).and_then(|entry| entry.check);
        let link = &mut self.net.links[index];
        link.post(&Message::Follow { next, check: check.map(Into::into) }, &[]);
        (self.following.feeder, self.following.is_welcome) = (Some((link.peer, link.instance)), false);
        true
    }

    /// Ends the session once nobody is left to ask, and the frames at hand have been played.
    fn give_up_following(&self, stage: &Stage) -> Result<Flow, Error> {
        let may_yet_feed = |peer| match self.net.link(peer) {
            Some(link) => {
                !link.state.has_fed
                    && link.state.dismissed_at.is_none()
                    && self.net.silence(link) <= self.settings.timeout
            }
            None => false,
        };
        if stage.simulation.frame.0 < self.ledger.end()
            || self.following.roster.members().any(|(peer, _)| may_yet_feed(peer))
        {
            return Ok(Flow::Go);
        }
        let mut refusals = self.net.links.iter().filter_map(|link| Some((link.peer, link.state.refusal?)));
        match (refusals.next(), self.following.roster.members().next()) {
            (Some((peer, refusal)), _) => Err(Error::Refused { peer, cause: refusal.cause() }),
            (None, Some((peer, _))) if !self.has_seen_all_leave() => Err(self.timed_out(peer)),
            (None, _) => Ok(Flow::Stop),
        }
    }

    fn has_seen_all_leave(&self) -> bool {
        let shown = self.net.links.iter().filter_map(|link| link.state.its_roster);
        shown.fold(self.following.roster, Roster::merged).members().next().is_none()
    }

    pub(super) fn take_welcome(&mut self, index: usize, stage: &mut Stage, payload: Vec<u8>) -> Result<(), Fault> {
        if !self.is_feeder(&self.net.links[index]) {
            return Ok(());
        }
        if !payload.is_empty() {
            let tape = Tape::from_bytes_within(payload, MAX_UNPACKED_BYTES);
            let state = tape.and_then(|tape| tape.keyframe(tape.frame_range().start));
            let state = state.map_err(|_| Fault::Theirs("the state that it sent is damaged"))?;
            stage.load(&state).map_err(|error| match error {
                Error::Game(_) if !self.has_started() => Fault::Fatal(error),
                _ => Fault::Theirs("the state that it sent does not load"),
            })?;
            self.ledger.restart_at(state.frame.0);
        } else if !self.has_started() {
            let following = std::mem::take(&mut self.following);
            self.return_to_beginning(stage)?;
            self.following = following;
        }
        self.following.is_welcome = true;
        if !self.has_players(self.net.me) && self.beginning.take().is_some() {
            stage.start();
        }
        Ok(())
    }

    pub(super) fn take_agreed(&mut self, index: usize, stage: &Stage, check: Hash, inputs: &[u8]) -> Result<(), Fault> {
        let (frame, link) = (self.ledger.end(), &self.net.links[index]);
        if !self.is_feeder(link) || !self.following.is_welcome || link.state.refusal.is_some() {
            return Ok(());
        }
        if frame - stage.simulation.frame.0 >= LEDGER_FRAMES {
            self.net.links[index].state.refusal = Some(Refusal::LostTrack);
            return Ok(());
        }
        self.ledger.adopt(frame, inputs, stage.simulation.limit.0.min(frame + 1));
        self.ledger.set_check(frame, check);
        if self.ledger.end() > frame {
            Ok(())
        } else {
            Err(Fault::Theirs("it sent a frame that this match does not have"))
        }
    }

    /// One tick of a follower.
    pub(super) fn follow(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        let waiting = self.ledger.end() - stage.simulation.frame.0;
        let pace = if self.has_started() { 1 + waiting / SPECTATOR_SLACK } else { waiting };
        for _ in 0..pace.min(MAX_FRAMES_PER_TICK) {
            let frame = stage.simulation.frame;
            let Some(entry) = self.ledger.get(frame.0).filter(|_| !stage.simulation.is_at_end()) else { break };
            let expected = entry.check;
            stage.play(entry.inputs.clone())?;
            if Some(self.finalise(stage)?) != expected && expected.is_some() {
                let feeder = self.following.feeder.map_or(PeerId(0), |(peer, _)| peer);
                let sides = Sides::Peers([feeder.min(self.net.me), feeder.max(self.net.me)]);
                stage.events.push(Event::Desync(Box::new(Desync::new(
                    frame,
                    sides,
                    stage.evidence(frame)?,
                    None,
                    false,
                ))));
                return Ok(Flow::Stop);
            }
            stage.agree();
        }
        if stage.is_played_out() {
            return Ok(Flow::Finish);
        }
        if self.is_ready_to_play(stage) {
            let mut roster = self.following.roster;
            roster.admit(self.net.me, self.net.instance);
            self.set_roster(roster);
            self.propose();
        }
        Ok(Flow::Go)
    }

    fn is_ready_to_play(&self, stage: &Stage) -> bool {
        let frame = stage.simulation.frame.0;
        let is_close = |link: &Link<PeerState>| self.is_feeder(link) && link.frame <= frame + CLOSE_ENOUGH;
        let can_reach = |(peer, instance)| {
            peer == self.net.me
                || self.net.link(peer).is_some_and(|link| link.instance == instance && self.is_at_hand(link))
        };
        self.has_players(self.net.me)
            && self.following.is_welcome
            && frame == self.ledger.end()
            && self.net.links.iter().any(is_close)
            && self.following.roster.members().all(can_reach)
    }

    /// Fails once play should have begun. The time that a transfer takes does not count.
    pub(super) fn check_deadline(&mut self) -> Result<(), Error> {
        if self.following.feeder.is_some()
            && !self.following.is_welcome
            && self.net.links.iter().any(|link| self.is_feeder(link) && link.is_receiving())
        {
            self.deadline = self.deadline.max(self.net.now.saturating_add(self.settings.timeout));
        }
        if self.has_started() || self.net.now <= self.deadline {
            return Ok(());
        }
        let absence = |&peer: &PeerId| self.net.link(peer).map_or(self.net.now, |link| self.net.silence(link));
        let missed = self.settings.peers().filter(|&peer| peer != self.net.me).max_by_key(absence);
        Err(self.timed_out(missed.unwrap_or_default()))
    }

    fn timed_out(&self, peer: PeerId) -> Error {
        let (link, trouble) = (self.net.link(peer), self.net.trouble[peer.index()]);
        let silence = link.map_or(self.net.now, |link| self.net.silence(link));
        let unsigned = if link.is_none() { trouble.unsigned } else { 0 };
        Error::TimedOut { peer, silence, unsigned, no_address: trouble.no_address && link.is_none() }
    }
}
