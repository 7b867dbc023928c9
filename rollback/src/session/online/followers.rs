//! A member's side toward outsiders. They only ever get what is agreed, and nothing waits for them.

use std::time::Duration;

use maul_journal::TapeWriter;

use super::context::Context;
use super::peer_state::{Link, Service};
use crate::Error;
use crate::net::{LEDGER_FRAMES, MAX_TRANSFER_BYTES, Message, Refusal, Roster};
use crate::stage::Stage;

/// Up to this frame, a newcomer plays the match from its start and needs no transfer.
const EARLY_FRAMES: u32 = 120;
/// A state is packed at most this often, however many ask.
const TRANSFER_LIFETIME: Duration = Duration::from_secs(1);
/// While this much is on its way to a follower, further frames wait in the ledger.
const MAX_FEED_BACKLOG: usize = 1 << 16;

/// An agreed state, packed as a tape.
struct Transfer {
    made_at: Duration,
    frame: u32,
    /// `None` if it is too large, or cannot be made.
    bytes: Option<Vec<u8>>,
}

fn pack(stage: &Stage) -> Result<Vec<u8>, Error> {
    let mut tape = TapeWriter::for_match(Vec::new(), stage.info.clone())?;
    tape.push_keyframe(&stage.simulation.keyframe(stage.simulation.agreed, false)?)?;
    Ok(tape.finish()?)
}

fn is_outsider(link: &Link) -> bool {
    !link.is_member && link.state.is_greeted
}

/// Tells each outsider who is playing, unless it knows.
pub(super) fn show_roster(context: &mut Context, roster: Roster) {
    for link in context.net.links.iter_mut().filter(|link| is_outsider(link)) {
        if link.state.as_outsider.roster != roster {
            link.state.as_outsider.roster = roster;
            link.post(&Message::Roster(roster), &[]);
        }
    }
}

#[derive(Default)]
pub(super) struct Followers {
    transfer: Option<Transfer>,
    /// After a recovery, the inputs alone no longer lead from the start to the present.
    has_recovered: bool,
}

impl Followers {
    pub(super) fn serve(&mut self, context: &mut Context, stage: &Stage, roster: Roster) {
        self.transfer.take_if(|transfer| context.net.now() - transfer.made_at > TRANSFER_LIFETIME);
        // The roster goes ahead of the frames that it agreed on.
        show_roster(context, roster);
        for index in 0..context.net.links.len() {
            let link = &context.net.links[index];
            if is_outsider(link) && !link.state.is_dismissed() {
                let served = self.serve_one(context, stage, index);
                let link = &mut context.net.links[index];
                link.state.as_outsider.service = served.unwrap_or_else(|refusal| {
                    link.post(&Message::Refusal(refusal), &[]);
                    Service::Refused
                });
            }
        }
    }

    /// The match has recovered from a desync, so every follower needs the new state.
    pub(super) fn start_again(&mut self, context: &mut Context) {
        *self = Self { transfer: None, has_recovered: true };
        let services = context.net.links.iter_mut().map(|link| &mut link.state.as_outsider.service);
        services.filter(|service| service.is_active()).for_each(|service| *service = Service::AwaitsState);
    }

    fn serve_one(&mut self, context: &mut Context, stage: &Stage, index: usize) -> Result<Service, Refusal> {
        let agreed = stage.simulation.agreed.0;
        let mut next = match context.net.links[index].state.as_outsider.service {
            Service::Requested { .. } if is_full_for(context, index) => return Err(Refusal::Full),
            Service::Requested { next: 0, .. }
                if agreed > EARLY_FRAMES || context.inputs.ledger.first() > 0 || self.has_recovered =>
            {
                self.send_state(context, stage, index)?
            }
            Service::Requested { next, check } => {
                let ours = context.inputs.ledger.before(next).and_then(|entry| entry.check);
                if !(context.inputs.ledger.first()..=context.inputs.ledger.end()).contains(&next)
                    || ours.zip(check).is_some_and(|(a, b)| a != b)
                {
                    return Err(Refusal::LostTrack);
                }
                context.net.links[index].post(&Message::Welcome, &[]);
                next
            }
            Service::AwaitsState => self.send_state(context, stage, index)?,
            Service::Fed { next } => next,
            idle @ (Service::None | Service::Refused) => return Ok(idle),
        };
        let link = &mut context.net.links[index];
        while next < agreed && link.backlog() < MAX_FEED_BACKLOG {
            let check = context.inputs.ledger.get(next).and_then(|entry| entry.check).ok_or(Refusal::LostTrack)?;
            link.post(&Message::Agreed { check: check.into() }, &context.inputs.ledger.encode(next..next + 1));
            next += 1;
        }
        Ok(Service::Fed { next })
    }

    /// Returns the frame that follows the state.
    fn send_state(&mut self, context: &mut Context, stage: &Stage, index: usize) -> Result<u32, Refusal> {
        let transfer = self.transfer.get_or_insert_with(|| Transfer {
            made_at: context.net.now(),
            frame: stage.simulation.agreed.0,
            bytes: pack(stage).ok().filter(|bytes| bytes.len() <= MAX_TRANSFER_BYTES),
        });
        let bytes = transfer.bytes.as_ref().ok_or(Refusal::TooLarge)?;
        let frames_meanwhile =
            bytes.len() as u64 * u64::from(stage.info.tick_rate) / u64::from(context.settings.transfer_rate);
        if frames_meanwhile >= LEDGER_FRAMES.into() {
            return Err(Refusal::TooSlow);
        }
        context.net.links[index].post(&Message::Welcome, bytes);
        Ok(transfer.frame)
    }
}

fn is_full_for(Context { net, settings, .. }: &Context, index: usize) -> bool {
    let is_spectator = |link: &Link| !settings.has_players(link.peer);
    let watching = net.links.iter().filter(|link| is_spectator(link) && link.state.as_outsider.service.is_active());
    is_spectator(&net.links[index]) && watching.count() >= settings.spectators.into()
}
