//! A member's frames: played on guesses, made final, and agreed.

use maul_core::{FrameNumber, Hash};

use super::{Fault, Flow, Online, PeerState};
use crate::net::LEDGER_FRAMES;
use crate::net::{Link, Message, Participant, Request, Scheduler};
use crate::session::controls::Controls;
use crate::stage::Stage;
use crate::{Departure, Error, Event};

/// The match waits rather than get further than this beyond the last frame that all agree on.
const MAX_UNAGREED_FRAMES: u32 = 120;

pub(super) fn take_check(link: &mut Link<PeerState>, frame: u32, check: Hash) -> Result<(), Fault> {
    if link.state.checks.len() > 3 * LEDGER_FRAMES as usize {
        return Err(Fault::Theirs("it checks frames that nobody has played"));
    }
    link.state.checks.push_back((frame, check));
    link.state.final_frames = link.state.final_frames.max(Some(frame.saturating_add(1)));
    Ok(())
}

impl Link<PeerState> {
    pub(super) fn check_of(&self, frame: FrameNumber) -> Option<Hash> {
        self.state.checks.front().filter(|&&(checked, _)| checked == frame.0).map(|&(_, check)| check)
    }
}

impl Online {
    pub(crate) fn input_frame(&self) -> FrameNumber {
        FrameNumber(self.own_inputs.end())
    }

    /// ggrs plays on while it waits for the last inputs. The game does not.
    pub(super) fn scheduled_frame(&self, stage: &Stage) -> FrameNumber {
        self.scheduler.as_ref().map_or(stage.simulation.frame, Scheduler::frame)
    }

    /// Plays the ledger to its end, and starts a ggrs session for the roster from there.
    pub(super) fn resume(&mut self, stage: &mut Stage) -> Result<(), Error> {
        stage.rewind(stage.simulation.final_frames)?;
        while let Some(entry) = self.ledger.get(stage.simulation.frame.0).filter(|_| !stage.simulation.is_at_end()) {
            stage.play(entry.inputs.clone())?;
            self.finalise(stage)?;
            self.agree_where_possible(stage);
        }
        let start = FrameNumber(self.ledger.end());
        if self.beginning.take().is_some() {
            self.own_inputs.skip_to(start.0);
            (0..self.settings.input_delay).for_each(|_| self.own_inputs.push(&[]));
            stage.start();
        }
        let width = usize::from(stage.info.input_bytes);
        let participants = self.roster.members().map(|(peer, _)| {
            let players = self.settings.players_of(peer);
            Participant { peer, bytes: usize::from(players.start) * width..usize::from(players.end) * width, players }
        });
        let (latest, predict) =
            (self.ledger.latest_inputs(), |inputs: &mut [u8]| stage.simulation.game.predict(inputs));
        self.scheduler = Some(Scheduler::start(
            self.net.me,
            participants.collect(),
            self.settings.prediction,
            start,
            &latest,
            &predict,
        )?);
        self.installed = Some(self.roster);
        // Back to the frame that the game last showed, with the inputs that were given for it.
        (start.0..stage.shown.0).try_for_each(|_| self.step(stage))
    }

    pub(super) fn play(&mut self, stage: &mut Stage, controls: &mut Controls) -> Result<(), Error> {
        let unagreed = stage.simulation.final_frames.0 - stage.simulation.agreed.0;
        let Some(scheduler) = self.scheduler.as_ref().filter(|_| unagreed < MAX_UNAGREED_FRAMES) else { return Ok(()) };
        if self.own_inputs.end() <= scheduler.frame().0 + u32::from(self.settings.input_delay) {
            self.own_inputs.push(controls.take());
        }
        self.step(stage)
    }

    /// One tick of ggrs.
    fn step(&mut self, stage: &mut Stage) -> Result<(), Error> {
        let Some(scheduler) = self.scheduler.as_mut().filter(|_| !stage.is_played_out()) else { return Ok(()) };
        let Some(own) = self.own_inputs.get(scheduler.frame().0) else { return Ok(()) };
        self.net
            .links
            .iter()
            .filter(|link| link.is_member)
            .for_each(|link| scheduler.feed(link.peer, &link.inputs, &|inputs| stage.simulation.game.predict(inputs)));
        for request in scheduler.tick(own)? {
            match request {
                Request::Restore(frame) => stage.rewind(frame)?,
                Request::Advance(inputs) => stage.play(inputs)?,
            }
        }
        let first_guess = scheduler.first_guess();
        while let Some(played) = stage
            .simulation
            .played(stage.simulation.final_frames)
            .filter(|_| stage.simulation.final_frames < first_guess)
        {
            self.ledger.push(played.inputs.clone(), None);
            self.finalise(stage)?;
        }
        Ok(())
    }

    /// Makes the next frame of the ledger final, tells the members how it ended, and returns that.
    pub(super) fn finalise(&mut self, stage: &mut Stage) -> Result<Hash, Error> {
        let frame = stage.simulation.final_frames;
        if stage.is_announcing() {
            self.announce_presence(frame, stage);
        }
        let check = stage.finalise()?;
        self.ledger.set_check(frame.0, check);
        self.members_mut().for_each(|link| link.post(&Message::Check { frame: frame.0, check: check.into() }, &[]));
        Ok(check)
    }

    fn announce_presence(&self, frame: FrameNumber, stage: &mut Stage) {
        let before =
            self.ledger.before(frame.0).map(|entry| entry.inputs.present).or((frame.0 == 0).then_some(u8::MAX));
        let (Some(before), Some(entry)) = (before, self.ledger.get(frame.0)) else { return };
        let roster = self.roster.merged(self.following.roster);
        for peer in self.settings.peers() {
            match [before, entry.inputs.present].map(|present| present >> self.settings.players_of(peer).start & 1) {
                [1, 0] => {
                    let reason = roster.holder(peer).err().unwrap_or(Departure::Restarted);
                    stage.events.push(Event::Left { peer, frame, reason });
                }
                [0, 1] => stage.events.push(Event::Joined { peer, frame }),
                _ => {}
            }
        }
    }

    /// The members whose checks are needed before `frame` is agreed. A peer that has joined since
    /// has no say in it, and needs nobody's.
    pub(super) fn witnesses_of(&self, frame: FrameNumber) -> impl Iterator<Item = &Link<PeerState>> {
        let present = self.ledger.get(frame.0).map_or(0, |entry| entry.inputs.present);
        let played = move |peer| present >> self.settings.players_of(peer).start & 1 == 1;
        let checks = move |link: &Link<PeerState>| link.state.checks_from.is_some_and(|first| first <= frame.0);
        self.net
            .links
            .iter()
            .filter(move |link| link.is_member && checks(link) && played(link.peer) && played(self.net.me))
    }

    /// Returns whether it stopped at a frame that is in dispute. A frame is judged only once every
    /// member's check of it is here, so that all name the same one.
    fn agree_where_possible(&mut self, stage: &mut Stage) -> bool {
        loop {
            let frame = stage.simulation.agreed;
            for link in &mut self.net.links {
                while link.state.checks.pop_front_if(|&mut (checked, _)| checked < frame.0).is_some() {}
            }
            let Some(ours) = stage.simulation.played(frame).filter(|_| frame < stage.simulation.final_frames) else {
                return false;
            };
            let witnesses = || self.witnesses_of(frame);
            if witnesses().any(|link| link.state.evidence.as_ref().is_some_and(|evidence| evidence.frame == frame)) {
                return true;
            }
            if witnesses().any(|link| link.check_of(frame).is_none()) {
                return false;
            }
            if witnesses().any(|link| link.check_of(frame) != Some(ours.check)) {
                return true;
            }
            stage.agree();
        }
    }

    pub(super) fn compare_checks(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        if self.inquiry.is_none() && self.agree_where_possible(stage) {
            self.open_inquiry(stage)?;
        }
        let (agreed, final_frames) = (stage.simulation.agreed, self.ledger.end());
        self.members_mut().for_each(|link| link.inputs.skip_to(final_frames));
        if self.has_started() {
            self.own_inputs.skip_to(agreed.0);
        }
        Ok(if stage.is_played_out() && agreed == stage.simulation.frame { Flow::Finish } else { Flow::Go })
    }
}
