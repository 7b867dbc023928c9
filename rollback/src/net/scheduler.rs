//! ggrs, which queues and predicts inputs and schedules rollbacks, behind a socket of our own.
//!
//! No byte from the network reaches ggrs as it came. Its outgoing inputs are unpacked and sent on
//! our links, and incoming ones are rebuilt into messages that it cannot trip over. Its handshake
//! and acknowledgements are answered on the spot, so its timers, which read the real clock, never
//! decide anything, and it never disconnects anyone.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytemuck::Pod;
use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionState};
use maul_core::FrameNumber;
use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ggrs_wire::{self, Wire};
use super::{Hello, Link};
use crate::{Error, PeerId};

/// ggrs's handshake takes five round trips.
const HANDSHAKE_POLLS: usize = 8;
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// What the game must do, in order.
pub(crate) enum Request<I> {
    Save(FrameNumber),
    Restore(FrameNumber),
    Advance(Vec<I>),
}

pub(crate) struct Scheduler<I: Pod + Send + Sync> {
    ggrs: P2PSession<Config<I>>,
    mailbox: Mailbox,
    me: PeerId,
    /// ggrs keeps the first input that it is given for a frame, so a stall must not ask for more.
    given: Option<(ggrs::Frame, I)>,
}

fn refused(error: ggrs::GgrsError) -> Error {
    Error::Scheduler(error.to_string())
}

impl<I: Pod + Send + Sync> Scheduler<I> {
    /// Every link must have its peer's hello.
    pub(crate) fn start(me: PeerId, ours: &Hello, prediction: u8, links: &mut [Link]) -> Result<Self, Error> {
        let mut builder = ggrs::SessionBuilder::<Config<I>>::new()
            .with_input_delay(ours.input_delay.into())
            .with_max_prediction_window(prediction.into())
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER)
            .with_num_players(ours.info.players.into())
            .and_then(|builder| builder.add_player(PlayerType::Local, me.0.into()));
        for link in links.iter_mut() {
            link.inputs.start(link.hello.as_ref().map_or(0, |hello| hello.input_delay));
            builder = builder.and_then(|builder| builder.add_player(PlayerType::Remote(link.peer), link.peer.0.into()));
        }
        let mailbox = Mailbox::default();
        let ggrs = builder.and_then(|builder| builder.start_p2p_session(mailbox.clone())).map_err(refused)?;
        let mut scheduler = Self { ggrs, mailbox, me, given: None };
        for _ in 0..HANDSHAKE_POLLS {
            scheduler.ggrs.poll_remote_clients();
            scheduler.answer(links);
        }
        match scheduler.ggrs.current_state() {
            SessionState::Running => Ok(scheduler),
            SessionState::Synchronizing => Err(refused(ggrs::GgrsError::NotSynchronized)),
        }
    }

    /// The frame that is played next.
    pub(crate) fn frame(&self) -> u32 {
        self.ggrs.current_frame() as u32
    }

    /// The number of frames that were played with true inputs only. It is right only just after
    /// the requests of [`Self::tick`] have been served.
    pub(crate) fn final_frames(&self) -> u32 {
        (self.ggrs.confirmed_frame() + 1).min(self.ggrs.current_frame()) as u32
    }

    /// Corrects wrong guesses, and plays one more frame unless too many are guesses already.
    pub(crate) fn tick(
        &mut self,
        links: &mut [Link],
        read_input: impl FnOnce() -> I,
    ) -> Result<Vec<Request<I>>, Error> {
        let players = self.ggrs.num_players();
        for link in links.iter_mut() {
            let arrived = link.inputs.drain_arrived(|first, deltas| Wire::inputs(players, first, deltas));
            self.mailbox.lock().incoming.extend(arrived.map(|wire| (link.peer, wire.message())));
        }
        let frame = self.ggrs.current_frame();
        let (_, input) = *self
            .given
            .insert(self.given.filter(|&(given, _)| given == frame).unwrap_or_else(|| (frame, read_input())));
        self.ggrs.add_local_input(self.me.0.into(), AsBytes(input)).map_err(refused)?;
        let requests = self.ggrs.advance_frame().map_err(refused)?;
        self.answer(links);
        self.ggrs.events().for_each(drop);

        Ok(requests
            .into_iter()
            .map(|request| match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, None);
                    Request::Save(FrameNumber(frame as u32))
                }
                GgrsRequest::LoadGameState { frame, .. } => Request::Restore(FrameNumber(frame as u32)),
                GgrsRequest::AdvanceFrame { inputs } => {
                    Request::Advance(inputs.into_iter().map(|(input, _)| input.0).collect())
                }
            })
            .collect())
    }

    /// Plays the part of each peer toward ggrs, and moves the local inputs to the links.
    fn answer(&mut self, links: &mut [Link]) {
        let Queues { incoming, outgoing } = &mut *self.mailbox.lock();
        for (peer, wire) in outgoing.drain(..) {
            match (wire, links.iter_mut().find(|link| link.peer == peer)) {
                (Wire::SyncRequest(nonce), _) => incoming.push((peer, Wire::SyncReply(nonce).message())),
                (Wire::Input { first, packed, .. }, Some(link)) => {
                    let known = link.inputs.next_own_frame() - first as u32;
                    let unpacked = ggrs_wire::unpack(&packed);
                    unpacked
                        .chunks(2 + size_of::<I>())
                        .skip(known as usize)
                        .for_each(|record| link.inputs.push(&record[2..]));
                    incoming.push((peer, Wire::InputAck(link.inputs.next_own_frame() as ggrs::Frame - 1).message()));
                }
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Queues {
    incoming: Vec<(PeerId, ggrs::Message)>,
    outgoing: Vec<(PeerId, Wire)>,
}

/// ggrs owns its socket, so the queues are shared. The lock is for ggrs's `sync-send` feature.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Queues>>);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<PeerId> for Mailbox {
    fn send_to(&mut self, message: &ggrs::Message, peer: &PeerId) {
        self.lock().outgoing.push((*peer, Wire::read(message)));
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        std::mem::take(&mut self.lock().incoming)
    }
}

struct Config<I>(PhantomData<I>);

impl<I: Pod + Send + Sync> ggrs::Config for Config<I> {
    type Input = AsBytes<I>;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The ring holds the states.
    type State = ();
    type Address = PeerId;
}

/// An input that is sent and compared as its bytes, so that -0.0 and NaN mean the same everywhere.
#[derive(Clone, Copy)]
struct AsBytes<I>(I);

impl<I: Pod> Default for AsBytes<I> {
    fn default() -> Self {
        Self(I::zeroed())
    }
}

impl<I: Pod> PartialEq for AsBytes<I> {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.0) == bytemuck::bytes_of(&other.0)
    }
}

impl<I: Pod> Serialize for AsBytes<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(size_of::<I>())?;
        bytemuck::bytes_of(&self.0).iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de, I: Pod> Deserialize<'de> for AsBytes<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(size_of::<I>(), Self::default())
    }
}

/// Fills itself in.
impl<'de, I: Pod> Visitor<'de> for AsBytes<I> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes", size_of::<I>())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut bytes: A) -> Result<Self, A::Error> {
        for byte in bytemuck::bytes_of_mut(&mut self.0) {
            *byte = bytes.next_element()?.ok_or_else(|| serde::de::Error::custom("an input is too short"))?;
        }
        Ok(self)
    }
}
