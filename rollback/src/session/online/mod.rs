//! A match over a network, as a state machine. `docs/protocol.md` has its diagram.
//!
//! A peer is a *member* while it has a seat on the roster. Everyone else is an *outsider*, and one
//! that is fed a member's agreed frames is a *follower*: a spectator, or a peer about to join.

mod catching_up;
mod closing;
mod context;
mod feeder;
mod finality;
mod followers;
mod input_delay;
mod inquiry;
mod joining;
mod member;
mod peer_state;
mod role;
mod seating;
mod seeking;
mod status;
#[cfg(test)]
mod tests;
mod time_sync;
mod transfer;
mod watching;

use std::ops::RangeInclusive;
use std::time::Duration;

use closing::{Closing, LINGER};
use context::{Context, Fault};
use maul_core::FrameNumber;
use role::{Next, Role};
use seeking::Seeking;
use status::Meter;
pub use status::PeerStats;

use super::Flow;
use super::controls::Controls;
use super::settings::Settings;
use crate::net::Outgoing;
use crate::stage::Stage;
use crate::{Error, PeerId, Transport};

pub(super) struct Online {
    context: Context,
    role: Role,
    meter: Meter,
}

impl Online {
    pub(super) fn new(
        me: PeerId,
        settings: Settings,
        stage: &mut Stage,
        transport: Box<dyn Transport + Send + Sync>,
    ) -> Result<Self, Error> {
        let role = Role::Seeking(Seeking::new(settings.connect_timeout));
        Ok(Self { context: Context::new(me, settings, stage, transport)?, role, meter: Meter::default() })
    }

    pub(super) fn has_started(&self) -> bool {
        matches!(self.role, Role::Member(_) | Role::Watching(_))
    }

    /// Has a match that has not started stop waiting for some peers.
    pub(super) fn start_without(&mut self, peers: &[PeerId]) {
        let settings = &mut self.context.settings;
        for &peer in peers {
            if matches!(self.role, Role::Seeking(_)) && settings.is_founder(peer) && peer != self.context.net.me {
                settings.empty_seats.push(peer);
            }
        }
    }

    pub(super) fn input_frame(&self) -> FrameNumber {
        FrameNumber(self.context.inputs.own.end())
    }

    pub(super) fn input_delay(&self) -> u8 {
        self.context.input_delay.frames()
    }

    pub(super) fn allow_input_delay(&mut self, frames: RangeInclusive<u8>) {
        self.context.input_delay.allowed = frames;
    }

    /// Takes in what has arrived, and does all that follows from it short of playing a new frame.
    pub(super) fn receive(&mut self, stage: &mut Stage, elapsed: Duration) -> Result<Flow, Error> {
        self.context.net.receive(elapsed, self.role.accept_policy(stage), &mut self.context.inputs)?;
        for index in 0..self.context.net.links.len() {
            match self.read_messages(index, stage) {
                Err(Fault::Theirs(cause)) => self.reject(index, cause)?,
                Err(Fault::Fatal(error)) => return Err(error),
                Ok(()) => {}
            }
        }
        let next = self.role.update(&mut self.context, stage)?;
        self.retire_links();
        Ok(self.follow(next))
    }

    fn read_messages(&mut self, index: usize, stage: &mut Stage) -> Result<(), Fault> {
        let peer = self.context.net.links[index].peer;
        while let Some(received) = self.context.next_message(index, self.role.depends_on(&self.context, peer))? {
            if let Some(role) = self.role.take(&mut self.context, stage, received)? {
                self.role = role;
            }
        }
        Ok(())
    }

    /// Stops listening to a peer that has broken the protocol.
    fn reject(&mut self, index: usize, cause: &'static str) -> Result<(), Error> {
        let peer = self.context.net.links[index].peer;
        if self.role.depends_on(&self.context, peer) {
            return Err(Error::Protocol { peer, cause });
        }
        if let Some(seating) = self.role.seating_mut() {
            seating.expel(&mut self.context, index);
        }
        self.context.dismiss(index);
        Ok(())
    }

    fn retire_links(&mut self) {
        let Context { net, settings, .. } = &mut self.context;
        let now = net.now();
        net.retire(|link| match link.state.dismissed_at {
            Some(then) => now - then > LINGER,
            None => !settings.has_players(link.peer) && now - link.heard_at > settings.timeout,
        });
    }

    fn follow(&mut self, next: Next) -> Flow {
        match next {
            Next::Stay(flow) => flow,
            Next::Become(role) => {
                self.role = role;
                Flow::Go
            }
        }
    }

    pub(super) fn tick(&mut self, stage: &mut Stage, controls: &mut Controls) -> Result<Flow, Error> {
        let next = self.role.tick(&mut self.context, stage, controls)?;
        Ok(self.follow(next))
    }

    /// See [`time_sync::measure_imbalance`].
    pub(super) fn measure_imbalance(&mut self, stage: &Stage) -> f32 {
        time_sync::measure_imbalance(&mut self.context, self.role.frame(stage))
    }

    /// Whether to send although no tick is due, as between those of a slow game.
    pub(super) fn is_keepalive_due(&self) -> bool {
        self.context.net.is_keepalive_due()
    }

    pub(super) fn send(&mut self, stage: &mut Stage) -> Result<(), Error> {
        if matches!(self.role, Role::Closing(_)) && !self.is_lingering() {
            return Ok(());
        }
        self.role.serve_outsiders(&mut self.context, stage);
        let Context { net, inputs, input_delay, .. } = &mut self.context;
        inputs.ledger.trim(stage.simulation.agreed.0);
        let ours = Outgoing { frame: self.role.frame(stage).0, input_delay: input_delay.frames(), inputs };
        let sent = net.send(ours, self.role.accept_policy(stage));
        self.meter.measure(&self.context, &mut stage.stats);
        sent
    }

    /// Unless the match is finished for all, the others are told to go on without this peer.
    pub(super) fn close(&mut self, stage: &Stage, is_finished: bool) {
        let mut closing = Closing::new(self.context.net.now());
        if let Some(seating) = self.role.seating_mut() {
            if !is_finished {
                seating.quit(&mut self.context);
            }
            closing.roster = Some(seating.roster());
        }
        if let Role::Member(member) = &mut self.role {
            closing.followers = Some(std::mem::take(&mut member.followers));
        }
        self.role = Role::Closing(closing);
        self.role.serve_outsiders(&mut self.context, stage);
    }

    pub(super) fn linger(&mut self, elapsed: Duration) {
        if let Role::Closing(closing) = &self.role {
            closing.receive(&mut self.context, elapsed);
        }
    }

    pub(super) fn is_lingering(&self) -> bool {
        matches!(&self.role, Role::Closing(closing) if closing.is_lingering(&self.context))
    }
}
