//! After a mismatch: the members exchange evidence, report, and then stop or go on from one state.

use std::cmp::Reverse;
use std::time::Duration;

use maul_core::{FrameNumber, Hash};
use maul_journal::{FrameRecord, Tape};

use super::followers::Service;
use super::{Flow, Online, PeerState};
use crate::net::{Link, MAX_TRANSFER_BYTES, MAX_UNPACKED_BYTES, Message};
use crate::stage::{Played, Stage};
use crate::{Desync, Error, Event, OnDesync, PeerId, Sides};

/// The longest that the exchange may take while the other members are still heard.
const PATIENCE: Duration = Duration::from_secs(20);
/// A bug that keeps coming back stops the match after this many recoveries.
const MAX_RECOVERIES: u32 = 8;

/// One member's account of a frame.
pub(super) struct Evidence {
    pub frame: FrameNumber,
    check: Hash,
    is_last: bool,
    /// `None` if it was too large to send, or does not open.
    tape: Option<Tape>,
}

impl Evidence {
    pub(super) fn take(link: &mut Link<PeerState>, frame: u32, check: Hash, is_last: bool, payload: Vec<u8>) {
        if link.is_member {
            let (frame, tape) = (FrameNumber(frame), Tape::from_bytes_within(payload, MAX_UNPACKED_BYTES).ok());
            link.state.checks.retain(|&(checked, _)| checked <= frame.0);
            let tape = tape.filter(|tape| tape.frame_range().start == frame);
            link.state.evidence = Some(Self { frame, check, is_last, tape });
        }
    }
}

struct Witness {
    peer: PeerId,
    check: Option<Hash>,
    evidence: Option<Evidence>,
}

impl Witness {
    fn tape(&self) -> Option<&Tape> {
        self.evidence.as_ref()?.tape.as_ref()
    }
}

pub(super) struct Inquiry {
    frame: FrameNumber,
    opened_at: Duration,
    ours: Tape,
    /// In ascending order of peer, this one included.
    witnesses: Vec<Witness>,
}

impl Inquiry {
    /// How many witnesses ended the frame as `witness` did.
    fn support(&self, witness: &Witness) -> usize {
        self.witnesses.iter().filter(|other| other.check == witness.check).count()
    }

    fn odd_one_out(&self) -> Option<PeerId> {
        let others = self.witnesses.len() - 1;
        let is_lopsided = others > 1 && self.witnesses.iter().any(|witness| self.support(witness) == others);
        let odd = self.witnesses.iter().find(|witness| witness.check.is_some() && self.support(witness) == 1);
        odd.filter(|_| is_lopsided).map(|witness| witness.peer)
    }

    /// Members that hold the same accounts choose the same one. If a witness leaves after reaching
    /// only some, they may not, and the next frame's inquiry settles that.
    fn source(&self, answer: OnDesync) -> Option<&Witness> {
        let candidates = || self.witnesses.iter().filter(|witness| witness.tape().is_some());
        let majority = candidates().min_by_key(|witness| Reverse(self.support(witness)));
        let chosen = match answer {
            OnDesync::Stop => None,
            OnDesync::FollowMajority => majority,
            OnDesync::Follow(peer) => candidates().find(|witness| witness.peer == peer).or(majority),
        };
        let mut accounts = self.witnesses.iter().filter_map(|witness| witness.evidence.as_ref());
        chosen.filter(|_| accounts.all(|evidence| !evidence.is_last && evidence.tape.is_some()))
    }

    fn report(&self, me: PeerId) -> Desync {
        let ours = self.witnesses.iter().find(|witness| witness.peer == me).and_then(|witness| witness.check);
        let others = self.witnesses.iter().filter(|witness| witness.peer != me);
        let other = others.min_by_key(|witness| (witness.check == ours, witness.tape().is_none()));
        let (peer, tape) = other.map_or((me, None), |other| (other.peer, other.tape().cloned()));
        let sides = Sides::Peers([me.min(peer), me.max(peer)]);
        Desync { odd_one_out: self.odd_one_out(), ..Desync::new(self.frame, sides, self.ours.clone(), tape, me < peer) }
    }
}

impl Online {
    /// Stops play, and sends the members this peer's account of the first frame that is not agreed.
    pub(super) fn open_inquiry(&mut self, stage: &Stage) -> Result<(), Error> {
        let frame = stage.simulation.agreed;
        let Some(&Played { check, is_last, .. }) = stage.simulation.played(frame) else { return Ok(()) };
        let ours = stage.evidence(frame)?;
        let sendable = Some(&ours).filter(|tape| tape.as_bytes().len() <= MAX_TRANSFER_BYTES);
        let evidence = Some(Evidence { frame, check, is_last, tape: sendable.cloned() });
        let mut witnesses = vec![Witness { peer: self.net.me, check: Some(check), evidence }];
        let others = self.witnesses_of(frame);
        witnesses.extend(others.map(|link| Witness { peer: link.peer, check: link.check_of(frame), evidence: None }));
        let message = Message::Evidence { frame: frame.0, check: check.into(), is_last };
        self.members_mut().for_each(|link| link.post(&message, sendable.map_or(&[], Tape::as_bytes)));
        witnesses.sort_by_key(|witness| witness.peer);
        (self.inquiry, self.scheduler) = (Some(Inquiry { frame, opened_at: self.net.now, ours, witnesses }), None);
        Ok(())
    }

    /// Reports once every member that is still there has this peer's account, and has given its own.
    pub(super) fn pursue_inquiry(&mut self, stage: &mut Stage) -> Flow {
        let Some(inquiry) = &mut self.inquiry else { return Flow::Go };
        let mut is_complete = true;
        for link in &mut self.net.links {
            let Some(witness) = inquiry.witnesses.iter_mut().find(|witness| witness.peer == link.peer) else {
                continue;
            };
            if let Some(evidence) = link.state.evidence.take_if(|evidence| evidence.frame == inquiry.frame) {
                (witness.check, witness.evidence) = (Some(evidence.check), Some(evidence));
            }
            is_complete &= !link.is_member || (witness.evidence.is_some() && link.backlog() == 0);
        }
        let now = self.net.now;
        let Some(inquiry) = self.inquiry.take_if(|inquiry| is_complete || now - inquiry.opened_at > PATIENCE) else {
            return Flow::Go;
        };
        let source =
            inquiry.source(self.settings.on_desync).filter(|_| is_complete && self.recoveries < MAX_RECOVERIES);
        let resumed_from = source.and_then(|source| self.recover(stage, inquiry.frame, source).map(|()| source.peer));
        let peers_are_players = self.settings.players_per_peer.iter().all(|&count| count == 1);
        stage.events.push(Event::Desync(Box::new(Desync {
            resumed_from,
            peers_are_players,
            ..inquiry.report(self.net.me)
        })));
        if resumed_from.is_some() { Flow::Go } else { Flow::Stop }
    }

    /// Takes `source`'s end of the disputed frame. The final frames after it keep their inputs, and
    /// are played again when play resumes.
    fn recover(&mut self, stage: &mut Stage, frame: FrameNumber, source: &Witness) -> Option<()> {
        let tape = source.tape()?;
        let state = tape.keyframe(frame.next()).ok().filter(|state| state.frame == frame.next())?;
        let (theirs, mut record): (_, FrameRecord) = (tape.frames().next()?, stage.simulation.played(frame)?.record());
        (record.ops, record.parts, record.game) = (theirs.ops, theirs.parts, theirs.game);
        stage.replace_frame(&record, &state).ok()?;
        self.ledger.set_check(frame.0, source.check?);
        (self.recoveries, self.transfer) = (self.recoveries + 1, None);
        for link in self.net.links.iter_mut().filter(|link| link.state.service.is_active()) {
            link.state.service = Service::AwaitsState;
        }
        Some(())
    }
}
