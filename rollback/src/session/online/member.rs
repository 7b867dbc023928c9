//! A peer that plays: on guesses, until its frames become final and are agreed.

use maul_core::FrameNumber;
use maul_journal::Ending;

use super::context::{Context, Fault, INTERRUPTION, Received};
use super::finality;
use super::followers::Followers;
use super::inquiry::{Inquiry, Verdict};
use super::seating::{Seating, Terms};
use crate::net::{Message, Participant, Request, Roster, Scheduler};
use crate::session::Flow;
use crate::session::controls::Controls;
use crate::stage::Stage;
use crate::{Departure, Error, Event};

/// The match waits rather than get further than this beyond the last frame that all agree on.
const MAX_UNAGREED_FRAMES: u32 = 120;
/// A bug that keeps coming back stops the match after this many recoveries.
const MAX_RECOVERIES: u32 = 8;

pub(super) enum Phase {
    Playing(Box<Scheduler>),
    /// Waiting for every member to propose the roster.
    Negotiating,
    /// Exchanging evidence of a desync.
    Inquiring(Box<Inquiry>),
}

pub(super) struct Member {
    pub seating: Seating,
    pub followers: Followers,
    pub phase: Phase,
    /// The last roster that all its members proposed.
    in_play: Roster,
    recoveries: u32,
}

impl Member {
    /// Starts to play, with a roster that is agreed.
    pub(super) fn begin(context: &mut Context, stage: &mut Stage, seating: Seating) -> Result<Self, Error> {
        let in_play = seating.roster();
        finality::play_ledger(context, stage, in_play)?;
        context.inputs.own.skip_to(context.inputs.ledger.end());
        context.input_delay.start(context.ideal_delay());
        (0..context.input_delay.frames()).for_each(|_| context.inputs.own.push(&[]));
        stage.start();
        let mut member =
            Self { seating, followers: Followers::default(), phase: Phase::Negotiating, in_play, recoveries: 0 };
        member.resume(context, stage)?;
        Ok(member)
    }

    pub(super) fn is_inquiring(&self) -> bool {
        matches!(self.phase, Phase::Inquiring(_))
    }

    /// ggrs plays on while it waits for the last inputs. The game does not.
    pub(super) fn frame(&self, stage: &Stage) -> FrameNumber {
        if let Phase::Playing(scheduler) = &self.phase { scheduler.frame() } else { stage.simulation.frame }
    }

    pub(super) fn take(&mut self, context: &mut Context, received: Received) -> Result<(), Fault> {
        if self.seating.is_put_out_by(context, received.link, &received.message) {
            // Each side empties only the other's seat, so a peer that has gone deaf cannot take the rest down with it.
            self.seating.vacate(context, context.net.links[received.link].peer, Departure::Split);
        } else if let Message::Proposal(proposal) = received.message {
            let ledger = &context.inputs.ledger;
            let terms = Terms {
                admits_sender: (ledger.first()..=ledger.end()).contains(&proposal.final_frames),
                // No frame can be final without this peer's input.
                most_final_frames: context.inputs.own.end(),
                in_play: Some(self.in_play),
            };
            self.seating.take_proposal(context, received.link, (proposal, &received.payload), terms)?;
        }
        Ok(())
    }

    pub(super) fn update(&mut self, context: &mut Context, stage: &mut Stage) -> Result<Flow, Error> {
        self.seating.drop_absent(context);
        announce_interruptions(context, stage);
        match &mut self.phase {
            Phase::Playing(_) if self.seating.roster() != self.in_play => self.phase = Phase::Negotiating,
            Phase::Inquiring(inquiry) => match inquiry.pursue(context, stage, self.recoveries < MAX_RECOVERIES) {
                Verdict::Pending => {}
                Verdict::Stop => return Ok(Flow::Stop(Ending::Desync)),
                Verdict::Recovered => {
                    self.recoveries += 1;
                    self.followers.start_again(context);
                    self.phase = Phase::Negotiating;
                }
            },
            Phase::Playing(_) | Phase::Negotiating => {}
        }
        self.seating.propose(context);
        if matches!(self.phase, Phase::Negotiating) && self.seating.is_agreed(context) {
            self.resume(context, stage)?;
        }
        self.compare_checks(context, stage)
    }

    /// Plays the ledger to its end, and starts a ggrs session for the roster from there.
    fn resume(&mut self, context: &mut Context, stage: &mut Stage) -> Result<(), Error> {
        if !finality::play_ledger(context, stage, self.seating.roster())? {
            return Ok(());
        }
        self.in_play = self.seating.roster();
        let (start, width) = (FrameNumber(context.inputs.ledger.end()), usize::from(stage.info.input_bytes));
        let participants = self.in_play.members().map(|(peer, _)| {
            let players = context.settings.players_of(peer);
            Participant { peer, bytes: usize::from(players.start) * width..usize::from(players.end) * width, players }
        });
        self.phase = Phase::Playing(Box::new(Scheduler::start(
            context.net.me,
            participants.collect(),
            context.settings.prediction,
            start,
            &context.inputs.ledger.latest_inputs(),
            &|inputs| stage.simulation.game.predict(inputs),
        )?));
        // Back to the frame that the game last showed, with the inputs that were given for it.
        (start.0..stage.shown.0).try_for_each(|_| self.step(context, stage))
    }

    pub(super) fn tick(
        &mut self,
        context: &mut Context,
        stage: &mut Stage,
        controls: &mut Controls,
    ) -> Result<Flow, Error> {
        if let Phase::Playing(scheduler) = &self.phase
            && stage.simulation.final_frames.0 - stage.simulation.agreed.0 < MAX_UNAGREED_FRAMES
        {
            let mut frames = 1;
            if context.inputs.own.end() <= scheduler.frame().0 + u32::from(context.input_delay.frames()) {
                context.inputs.own.push(controls.take());
                frames = context.input_delay.adjust(context.ideal_delay(), context.net.now());
            }
            (0..frames).try_for_each(|_| self.step(context, stage))?;
        }
        self.compare_checks(context, stage)
    }

    /// One tick of ggrs.
    fn step(&mut self, context: &mut Context, stage: &mut Stage) -> Result<(), Error> {
        let Phase::Playing(scheduler) = &mut self.phase else { return Ok(()) };
        let Some(own) = context.inputs.own.get(scheduler.frame().0) else { return Ok(()) };
        if stage.is_final_to_the_end() {
            return Ok(());
        }
        for link in context.members() {
            if let Some(arrived) = context.inputs.of(link.peer) {
                scheduler.feed(link.peer, arrived, &|inputs| stage.simulation.game.predict(inputs));
            }
        }
        for request in scheduler.tick(own)? {
            match request {
                Request::Restore(frame) => stage.rewind(frame)?,
                Request::Advance(inputs) => stage.play(inputs)?,
            }
        }
        while stage.simulation.final_frames < scheduler.first_guess()
            && !stage.is_failure_in_doubt()
            && let Some(played) = stage.simulation.played(stage.simulation.final_frames)
        {
            context.inputs.ledger.push(played.inputs.clone(), None);
            finality::finalise(context, stage, self.in_play)?;
        }
        Ok(())
    }

    fn compare_checks(&mut self, context: &mut Context, stage: &mut Stage) -> Result<Flow, Error> {
        let world_since = stage.simulation.world_since;
        if !self.is_inquiring() && finality::agree_where_possible(context, stage)? {
            self.phase = Phase::Inquiring(Inquiry::open(context, stage)?.into());
        } else if stage.simulation.world_since != world_since && matches!(self.phase, Phase::Playing(_)) {
            // ggrs has run on past the end of the old world, through frames that were not played.
            self.resume(context, stage)?;
        }
        finality::drop_final_inputs(context);
        context.inputs.own.skip_to(stage.simulation.agreed.0);
        let is_finished = stage.is_played_out() && stage.simulation.agreed == stage.simulation.frame;
        Ok(if is_finished { Flow::Finish } else { Flow::Go })
    }
}

fn announce_interruptions(context: &mut Context, stage: &mut Stage) {
    let now = context.net.now();
    for link in context.net.links.iter_mut().filter(|link| link.is_member) {
        let is_interrupted = now - link.heard_at > INTERRUPTION;
        if link.state.as_member.is_interrupted != is_interrupted {
            link.state.as_member.is_interrupted = is_interrupted;
            stage.events.push(if is_interrupted { Event::Interrupted(link.peer) } else { Event::Resumed(link.peer) });
        }
    }
}
