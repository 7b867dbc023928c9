//! A member who follows the host's roll, and turns to the next on it if the host goes.

use std::time::Duration;

use super::contact::{Contact, Switchboard, absence_of};
use super::message::Update;
use super::roll::{MemberId, Roll};
use crate::MatchKey;

pub(super) struct Guest {
    pub me: MemberId,
    pub roll: Roll,
}

impl Guest {
    /// With the first update from the host whom it has called. Any other channels were of the time before.
    pub(super) fn enter(board: &mut Switchboard, update: Update) -> Self {
        board.retire(|channel| !channel.contact.is_call);
        for host in &mut board.channels {
            host.contact.is_call = false;
            host.contact.member = Some(update.roll.host());
        }
        let mut guest = Self { me: update.you, roll: update.roll.clone() };
        guest.adopt(board, update);
        guest
    }

    /// Returns who is host by now, which may be this member. Nobody else's roll counts.
    pub(super) fn update(&mut self, board: &mut Switchboard, timeout: Duration) -> MemberId {
        let now = board.now();
        for member in Vec::from_iter(self.roll.members.iter().map(|entry| entry.id)) {
            if member == self.me {
                break;
            }
            let absence = absence_of(board, member, timeout);
            let Some(channel) = board.channels.iter_mut().rfind(|channel| channel.contact.member == Some(member))
            else {
                continue;
            };
            if let Some(why) = absence {
                channel.contact.close(why, now);
            }
            // A host's last word counts too, since it may have started a match.
            if let Some(update) = channel.contact.update.take() {
                if update.you == self.me {
                    self.adopt(board, *update);
                }
                return member;
            }
            if absence.is_none() {
                return member;
            }
        }
        self.me
    }

    fn adopt(&mut self, board: &mut Switchboard, Update { roll, introductions, .. }: Update) {
        for introduction in introductions {
            let member = introduction.member;
            if member != self.me && roll.entry(member).is_some() {
                let known = board.channels.iter().position(|channel| channel.contact.member == Some(member));
                let index = known.unwrap_or_else(|| board.expect(Contact::of_member(member)));
                board.give_ticket(index, MatchKey::new(introduction.ticket), &introduction.address);
            }
        }
        self.roll = roll;
    }
}
