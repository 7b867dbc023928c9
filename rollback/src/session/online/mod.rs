//! A match over a network. `docs/protocol.md` explains how the parts fit.
//!
//! A peer is a *member* while it has a seat on the roster. Everyone else is an *outsider*, and one
//! that is fed a member's agreed frames is a *follower*: a spectator, or a peer about to rejoin.

mod followers;
mod following;
mod inquiry;
mod membership;
mod playing;
mod status;

use std::collections::VecDeque;
use std::time::Duration;

use crate::net::Ledger;
use followers::{Service, Transfer};
use inquiry::{Evidence, Inquiry};
use maul_core::{FrameNumber, Hash, Part, SIMULATION_REVISION};
use maul_journal::Keyframe;
use status::Meter;
pub use status::PeerStats;

use super::Flow;
use super::controls::Controls;
use super::settings::Settings;
use crate::net::{AcceptPolicy, Hello, InputQueue, Link, Message, Network, Outgoing, Refusal, Roster, Scheduler};
use crate::stage::Stage;
use crate::{Departure, Error, PeerId, Transport};

/// The longest that a closing session, or a link that is done with, waits to be acknowledged.
const LINGER: Duration = Duration::from_secs(2);
/// A closing session sends for at least this long, so that its own receipts get through.
const MIN_LINGER: Duration = Duration::from_millis(250);

/// What is known about the other end of a link.
#[derive(Default)]
struct PeerState {
    is_greeted: bool,
    /// Whether its hello has come, and is for this match.
    is_introduced: bool,
    /// When this peer stopped listening to it.
    dismissed_at: Option<Duration>,
    is_interrupted: bool,

    /// Its latest proposal, with its number of final frames.
    proposal: Option<(Roster, u32)>,
    /// Our latest proposal to it, with the first frame that went along.
    proposed: Option<(Roster, u32)>,
    /// It has at least this many final frames.
    final_frames: Option<u32>,
    /// It sends a check of every frame from this one on.
    checks_from: Option<u32>,
    checks: VecDeque<(u32, Hash)>,
    evidence: Option<Evidence>,

    /// The roster that we last showed it as an outsider, and the one that it last showed us.
    shown_roster: Roster,
    its_roster: Option<Roster>,
    service: Service,
    /// Why it does not feed this peer.
    refusal: Option<Refusal>,
    /// Whether this peer has followed it and moved on.
    has_fed: bool,
}

/// Why a message is not acted on.
enum Fault {
    /// The sender broke the protocol.
    Theirs(&'static str),
    /// The session cannot go on.
    Fatal(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) struct Online {
    settings: Settings,
    hello: Hello,
    net: Network<PeerState>,
    /// The starting state, until play begins. A peer that follows a match that then ends needs it.
    beginning: Option<Vec<u8>>,
    /// When waiting for play to begin becomes an error.
    deadline: Duration,

    /// The highest roster known, if this peer has had a seat on it; otherwise empty.
    roster: Roster,
    roster_changed_at: Duration,
    /// The last roster that all its members proposed.
    installed: Option<Roster>,
    ledger: Ledger,
    /// The local inputs of every frame that is not agreed. They outlast a change of roster.
    own_inputs: InputQueue,
    /// `None` while the roster or a desync is being settled.
    scheduler: Option<Scheduler>,
    inquiry: Option<Inquiry>,
    recoveries: u32,

    following: following::Following,
    transfer: Option<Transfer>,
    meter: Meter,
    closed_at: Option<Duration>,
}

impl Online {
    pub(super) fn new(
        me: PeerId,
        settings: Settings,
        stage: &mut Stage,
        transport: Box<dyn Transport + Send + Sync>,
    ) -> Result<Self, Error> {
        stage.simulation.game.remember_start();
        let (simulation, input_size) = (&stage.simulation, usize::from(stage.info.input_bytes));
        let start: Keyframe = simulation.keyframe(FrameNumber(0), false)?;
        let hello = Hello {
            revision: SIMULATION_REVISION,
            info: stage.info.clone(),
            players_per_peer: settings.players_per_peer.clone(),
            frames: settings.frames,
            on_desync: settings.on_desync,
            world: simulation.world.hash(),
            user_data: simulation.world.hash_parts().get(Part::UserData),
            game: start.game_hash(),
        };
        let input_bytes = settings.peers().map(|peer| settings.players_of(peer).len() * input_size).collect();
        Ok(Self {
            net: Network::new(me, settings.key, input_bytes, settings.transfer_rate, transport),
            beginning: Some(start.world),
            deadline: settings.connect_timeout,
            roster: Roster::default(),
            roster_changed_at: Duration::ZERO,
            installed: None,
            ledger: Ledger::new(usize::from(stage.info.players) * input_size),
            own_inputs: InputQueue::new(settings.players_of(me).len() * input_size),
            scheduler: None,
            inquiry: None,
            recoveries: 0,
            following: Default::default(),
            transfer: None,
            meter: Meter::default(),
            closed_at: None,
            settings,
            hello,
        })
    }

    pub(super) fn has_started(&self) -> bool {
        self.beginning.is_none()
    }

    fn has_players(&self, peer: PeerId) -> bool {
        peer.index() < self.settings.peers().len()
    }

    fn is_seated(&self) -> bool {
        self.roster.seats(self.net.me, self.net.instance)
    }

    fn members_mut(&mut self) -> impl Iterator<Item = &mut Link<PeerState>> {
        self.net.links.iter_mut().filter(|link| link.is_member)
    }

    /// A match that is ending lets nobody in, so that it is not mistaken for its rematch.
    fn policy(&self, stage: &Stage) -> AcceptPolicy {
        match () {
            () if self.closed_at.is_some() || self.inquiry.is_some() || stage.is_played_out() => AcceptPolicy::Refuse,
            () if !self.has_started() => AcceptPolicy::Connect,
            () if self.is_seated() => AcceptPolicy::Accept,
            () => AcceptPolicy::Reconnect,
        }
    }

    /// Takes in what has arrived, and does all that follows from it short of playing a new frame.
    pub(super) fn receive(&mut self, stage: &mut Stage, elapsed: Duration) -> Result<Flow, Error> {
        self.net.receive(elapsed, self.policy(stage))?;
        for index in 0..self.net.links.len() {
            match self.read_messages(index, stage) {
                Err(Fault::Theirs(cause)) => self.reject(index, cause)?,
                Err(Fault::Fatal(error)) => return Err(error),
                Ok(()) => {}
            }
        }
        let flow =
            if self.roster == Roster::default() { self.seek_match(stage)? } else { self.attend_to_match(stage)? };
        self.check_deadline()?;
        let (now, timeout, peers) = (self.net.now, self.settings.timeout, self.settings.peers().len());
        self.net.retire(|link| match link.state.dismissed_at {
            Some(then) => now - then > LINGER,
            None => link.peer.index() >= peers && now - link.heard_at > timeout,
        });
        Ok(flow)
    }

    fn attend_to_match(&mut self, stage: &mut Stage) -> Result<Flow, Error> {
        self.watch_members(stage);
        if !self.has_started() && (!self.is_seated() || self.roster.members().count() == 1) {
            self.start_over();
            return Ok(Flow::Go);
        }
        if self.pursue_inquiry(stage) == Flow::Stop {
            return Ok(Flow::Stop);
        }
        self.propose();
        if self.scheduler.is_none() && self.inquiry.is_none() && self.is_roster_agreed() {
            self.resume(stage)?;
        }
        self.compare_checks(stage)
    }

    fn read_messages(&mut self, index: usize, stage: &mut Stage) -> Result<(), Fault> {
        let link = &mut self.net.links[index];
        if !std::mem::replace(&mut link.state.is_greeted, true) {
            link.post(&Message::Hello(Box::new(self.hello.clone())), &[]);
        }
        while let Some((message, payload)) = self.net.links[index].next_message().map_err(Fault::Theirs)? {
            let link = &mut self.net.links[index];
            match (message, link.state.is_introduced) {
                _ if link.state.dismissed_at.is_some() => {}
                (Message::Hello(theirs), false) => self.take_hello(index, &theirs)?,
                (Message::Hello(_), true) | (_, false) => {
                    return Err(Fault::Theirs("it did not introduce itself exactly once"));
                }
                (Message::Proposal { roster, final_frames, first }, _) => {
                    self.take_proposal(index, stage, roster, final_frames, (first, &payload))?
                }
                (Message::Check { frame, check }, _) => playing::take_check(link, frame, check.into())?,
                (Message::Evidence { frame, check, is_last }, _) => {
                    Evidence::take(link, frame, check.into(), is_last, payload)
                }
                (Message::Roster(roster), _) => self.take_roster(index, roster),
                (Message::Follow { next, check }, _) => link.state.service.request(next, check.map(Into::into)),
                (Message::Refusal(refusal), _) => link.state.refusal = Some(refusal),
                (Message::Welcome, _) => self.take_welcome(index, stage, payload)?,
                (Message::Agreed { check }, _) => self.take_agreed(index, stage, check.into(), &payload)?,
            }
        }
        Ok(())
    }

    /// Nobody can end a match that is under way, or keep one from starting, by merely showing up.
    fn depends_on(&self, peer: PeerId) -> bool {
        !self.has_started() && self.roster == Roster::default() && self.has_players(peer)
    }

    fn take_hello(&mut self, index: usize, theirs: &Hello) -> Result<(), Error> {
        let peer = self.net.links[index].peer;
        match self.hello.compare(peer, theirs) {
            Ok(()) => self.net.links[index].state.is_introduced = true,
            Err(mismatch) if self.depends_on(peer) => return Err(mismatch),
            Err(_) => self.dismiss(index),
        }
        Ok(())
    }

    fn reject(&mut self, index: usize, cause: &'static str) -> Result<(), Error> {
        let Link { peer, instance, .. } = self.net.links[index];
        if self.depends_on(peer) {
            return Err(Error::Protocol { peer, cause });
        }
        if self.roster.seats(peer, instance) {
            self.vacate(peer, Departure::Misbehaved);
        }
        self.dismiss(index);
        Ok(())
    }

    fn dismiss(&mut self, index: usize) {
        self.net.links[index].state.dismissed_at.get_or_insert(self.net.now);
    }

    pub(super) fn tick(&mut self, stage: &mut Stage, controls: &mut Controls) -> Result<Flow, Error> {
        if self.roster == Roster::default() {
            return self.follow(stage);
        }
        self.play(stage, controls)?;
        self.compare_checks(stage)
    }

    pub(super) fn send(&mut self, stage: &mut Stage) -> Result<(), Error> {
        if self.closed_at.is_some() && !self.is_lingering() {
            return Ok(());
        }
        self.serve_followers(stage);
        self.ledger.trim(stage.simulation.agreed.0);
        let ours = Outgoing { frame: self.scheduled_frame(stage).0, inputs: &self.own_inputs };
        let sent = self.net.send(ours, self.policy(stage));
        self.measure(&mut stage.stats);
        sent
    }

    /// Unless the match is finished for all, the others are told to go on without this peer.
    pub(super) fn close(&mut self, stage: &Stage, is_finished: bool) {
        self.closed_at = Some(self.net.now);
        if self.is_seated() && !is_finished {
            self.roster.vacate(self.net.me, Departure::Quit);
            self.propose();
        }
        self.serve_followers(stage);
    }

    pub(super) fn linger(&mut self, stage: &Stage, elapsed: Duration) {
        if self.is_lingering() {
            // Play is over, so a fault changes nothing, and no message needs an answer.
            _ = self.net.receive(elapsed, self.policy(stage));
            self.net.links.iter_mut().for_each(|link| while let Ok(Some(_)) = link.next_message() {});
            if !self.is_lingering() {
                self.net.links.clear();
            }
        }
    }

    pub(super) fn is_lingering(&self) -> bool {
        let is_owed = |link: &Link<PeerState>| {
            link.backlog() > 0 && link.state.dismissed_at.is_none() && self.net.silence(link) < LINGER
        };
        let patience = if self.net.links.iter().any(is_owed) { LINGER } else { MIN_LINGER };
        self.closed_at.is_some_and(|then| self.net.now - then < patience)
    }
}
