//! A member's side toward outsiders. They only ever get what is agreed, and nothing waits for them.

use std::time::Duration;

use maul_core::Hash;
use maul_journal::TapeWriter;

use super::Online;
use crate::Error;
use crate::net::{MAX_TRANSFER_BYTES, Message, Refusal, Roster};
use crate::stage::Stage;

/// Up to this frame, a newcomer plays the match from its start and needs no transfer.
const EARLY_FRAMES: u32 = 120;
/// A state is packed at most this often, however many ask.
const TRANSFER_LIFETIME: Duration = Duration::from_secs(1);
/// While this much is on its way to a follower, further frames wait in the ledger.
const MAX_FEED_BACKLOG: usize = 1 << 16;

/// What an outsider gets.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Service {
    #[default]
    None,
    Requested {
        next: u32,
        check: Option<Hash>,
    },
    /// Its own state is no good.
    AwaitsState,
    Fed {
        next: u32,
    },
    Refused,
}

impl Service {
    /// Only the first request of a link counts.
    pub(super) fn request(&mut self, next: u32, check: Option<Hash>) {
        if *self == Self::None {
            *self = Self::Requested { next, check };
        }
    }

    pub(super) fn is_active(self) -> bool {
        matches!(self, Self::AwaitsState | Self::Fed { .. })
    }
}

/// An agreed state, packed as a tape.
pub(super) struct Transfer {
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

impl Online {
    pub(super) fn serve_followers(&mut self, stage: &Stage) {
        self.transfer.take_if(|transfer| self.net.now - transfer.made_at > TRANSFER_LIFETIME);
        for index in 0..self.net.links.len() {
            let link = &mut self.net.links[index];
            if link.is_member || !link.state.is_greeted || self.roster == Roster::default() {
                continue;
            }
            // The roster goes ahead of the frames that it agreed on.
            if std::mem::replace(&mut link.state.shown_roster, self.roster) != self.roster {
                link.post(&Message::Roster(self.roster), &[]);
            }
            if link.state.dismissed_at.is_none() && self.has_started() {
                let served = self.serve(index, stage);
                let link = &mut self.net.links[index];
                link.state.service = served.unwrap_or_else(|refusal| {
                    link.post(&Message::Refusal(refusal), &[]);
                    Service::Refused
                });
            }
        }
    }

    fn serve(&mut self, index: usize, stage: &Stage) -> Result<Service, Refusal> {
        let agreed = stage.simulation.agreed.0;
        let mut next = match self.net.links[index].state.service {
            Service::Requested { .. } if self.is_full_for(index) => return Err(Refusal::Full),
            Service::Requested { next: 0, .. }
                if agreed > EARLY_FRAMES || self.ledger.first() > 0 || self.recoveries > 0 =>
            {
                self.send_state(index, stage)?
            }
            Service::Requested { next, check } => {
                let ours = self.ledger.before(next).and_then(|entry| entry.check);
                if !(self.ledger.first()..=self.ledger.end()).contains(&next)
                    || ours.zip(check).is_some_and(|(a, b)| a != b)
                {
                    return Err(Refusal::LostTrack);
                }
                self.net.links[index].post(&Message::Welcome, &[]);
                next
            }
            Service::AwaitsState => self.send_state(index, stage)?,
            Service::Fed { next } => next,
            idle @ (Service::None | Service::Refused) => return Ok(idle),
        };
        let link = &mut self.net.links[index];
        while next < agreed && link.backlog() < MAX_FEED_BACKLOG {
            let check = self.ledger.get(next).and_then(|entry| entry.check).ok_or(Refusal::LostTrack)?;
            link.post(&Message::Agreed { check: check.into() }, &self.ledger.encode(next..next + 1));
            next += 1;
        }
        Ok(Service::Fed { next })
    }

    fn is_full_for(&self, index: usize) -> bool {
        let watching =
            self.net.links.iter().filter(|link| !self.has_players(link.peer) && link.state.service.is_active());
        !self.has_players(self.net.links[index].peer) && watching.count() >= self.settings.spectators.into()
    }

    /// Returns the frame that follows the state.
    fn send_state(&mut self, index: usize, stage: &Stage) -> Result<u32, Refusal> {
        let transfer = self.transfer.get_or_insert_with(|| Transfer {
            made_at: self.net.now,
            frame: stage.simulation.agreed.0,
            bytes: pack(stage).ok().filter(|bytes| bytes.len() <= MAX_TRANSFER_BYTES),
        });
        self.net.links[index].post(&Message::Welcome, transfer.bytes.as_ref().ok_or(Refusal::TooLarge)?);
        Ok(transfer.frame)
    }
}
