//! The states of an online session, and which of them answers to what.

use maul_core::FrameNumber;

use super::catching_up::CatchingUp;
use super::closing::Closing;
use super::context::{Context, Fault, Received};
use super::followers::show_roster;
use super::joining::Joining;
use super::member::Member;
use super::seating::Seating;
use super::seeking::Seeking;
use super::watching::Watching;
use crate::net::{AcceptPolicy, Message};
use crate::session::Flow;
use crate::session::controls::Controls;
use crate::stage::Stage;
use crate::{Error, PeerId};

pub(super) enum Role {
    Seeking(Seeking),
    CatchingUp(CatchingUp),
    Joining(Joining),
    Member(Box<Member>),
    Watching(Watching),
    Closing(Closing),
}

#[must_use]
pub(super) enum Next {
    Stay(Flow),
    Become(Role),
}

impl Next {
    pub(super) const GO: Self = Self::Stay(Flow::Go);
}

impl Role {
    /// Acts on a message, and returns the role that it leads to, if that is another.
    pub(super) fn take(
        &mut self,
        context: &mut Context,
        stage: &mut Stage,
        received: Received,
    ) -> Result<Option<Self>, Fault> {
        match (self, &received.message) {
            (
                Self::Seeking(Seeking { deadline, .. }) | Self::CatchingUp(CatchingUp { deadline, .. }),
                &Message::Proposal(proposal),
            ) => {
                let joining =
                    Joining::if_seated(context, stage, received.link, proposal, &received.payload, *deadline)?;
                return Ok(joining.map(Self::Joining));
            }
            (Self::CatchingUp(catching_up), _) => {
                return catching_up.take(context, stage, received);
            }
            (Self::Joining(joining), _) => joining.take(context, stage, received)?,
            (Self::Member(member), _) => member.take(context, received)?,
            (Self::Watching(watching), _) => watching.take(context, stage, received)?,
            (Self::Seeking(_) | Self::Closing(_), _) => {}
        }
        Ok(None)
    }

    /// Does what follows from the messages and the time.
    pub(super) fn update(&mut self, context: &mut Context, stage: &mut Stage) -> Result<Next, Error> {
        match self {
            Self::Seeking(seeking) => seeking.update(context, stage),
            Self::CatchingUp(catching_up) => catching_up.update(context),
            Self::Joining(joining) => joining.update(context, stage),
            Self::Member(member) => member.update(context, stage).map(Next::Stay),
            Self::Watching(watching) => watching.update(context, stage).map(Next::Stay),
            Self::Closing(_) => Ok(Next::GO),
        }
    }

    pub(super) fn tick(
        &mut self,
        context: &mut Context,
        stage: &mut Stage,
        controls: &mut Controls,
    ) -> Result<Next, Error> {
        match self {
            Self::CatchingUp(catching_up) => catching_up.tick(context, stage),
            Self::Member(member) => member.tick(context, stage, controls).map(Next::Stay),
            Self::Watching(watching) => watching.tick(context, stage).map(Next::Stay),
            Self::Seeking(_) | Self::Joining(_) | Self::Closing(_) => Ok(Next::GO),
        }
    }

    pub(super) fn serve_outsiders(&mut self, context: &mut Context, stage: &Stage) {
        match self {
            Self::Joining(joining) => show_roster(context, joining.seating.roster()),
            Self::Member(member) => member.followers.serve(context, stage, member.seating.roster()),
            Self::Closing(closing) => closing.serve_outsiders(context, stage),
            Self::Seeking(_) | Self::CatchingUp(_) | Self::Watching(_) => {}
        }
    }

    /// A match that is ending lets nobody in, so that it is not mistaken for its rematch.
    pub(super) fn accept_policy(&self, stage: &Stage) -> AcceptPolicy {
        match self {
            _ if stage.is_played_out() => AcceptPolicy::Refuse,
            Self::Seeking(_) | Self::CatchingUp(_) | Self::Joining(_) => AcceptPolicy::Connect,
            Self::Watching(_) => AcceptPolicy::Reconnect,
            Self::Member(member) if !member.is_inquiring() => AcceptPolicy::Accept,
            Self::Member(_) | Self::Closing(_) => AcceptPolicy::Refuse,
        }
    }

    /// Whether a fault of `peer` ends the session. Nobody can end a match that is under way, or keep one from starting,
    /// by merely showing up.
    pub(super) fn depends_on(&self, context: &Context, peer: PeerId) -> bool {
        matches!(self, Self::Seeking(_) | Self::CatchingUp(_)) && context.is_awaited(peer)
    }

    pub(super) fn seating_mut(&mut self) -> Option<&mut Seating> {
        match self {
            Self::Joining(joining) => Some(&mut joining.seating),
            Self::Member(member) => Some(&mut member.seating),
            Self::Seeking(_) | Self::CatchingUp(_) | Self::Watching(_) | Self::Closing(_) => None,
        }
    }

    /// The frame that this peer's clock is at.
    pub(super) fn frame(&self, stage: &Stage) -> FrameNumber {
        match self {
            Self::Member(member) => member.frame(stage),
            _ => stage.simulation.frame,
        }
    }
}
