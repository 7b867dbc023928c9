//! ggrs, which queues and predicts inputs and schedules rollbacks, behind a socket of our own.
//!
//! No byte from the network reaches ggrs as it came: inputs are rebuilt into messages that it
//! cannot trip over. Its handshake and acknowledgements are answered on the spot, so its timers,
//! which read the real clock, never decide anything, and it never disconnects anyone.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionState};
use maul_core::FrameNumber;
use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::InputQueue;
use super::ggrs_wire::Wire;
use crate::game::Inputs;
use crate::{Error, PeerId};

/// ggrs's handshake takes five round trips.
const HANDSHAKE_POLLS: usize = 8;
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// ggrs is given inputs at most this far ahead. With the longest window, they fit its queues of 128.
const MAX_LEAD: u32 = 64;
/// ggrs keeps what it sends until it is acknowledged, which a peer's inputs do. This many frames may wait for them.
const MAX_UNACKNOWLEDGED: ggrs::Frame = 8;

/// What the game must do, in order. It saves every frame without being asked.
pub(crate) enum Request {
    Restore(FrameNumber),
    Advance(Inputs),
}

struct Remote {
    peer: PeerId,
    /// The next frame whose input ggrs lacks, and the input before it.
    next: u32,
    last: Vec<u8>,
    acknowledged: ggrs::Frame,
}

/// One ggrs session, which lasts while the same peers are present.
///
/// Its frame 0 stands for the last final frame before it, and is not played. That gives ggrs
/// something to predict from, so a button that is held stays held.
pub(crate) struct Scheduler<I: Pod + Send + Sync> {
    ggrs: P2PSession<Config<I>>,
    mailbox: Mailbox,
    /// The frame of the match that is ggrs's frame 1.
    start: u32,
    /// The player of each of ggrs's handles.
    players: Vec<u8>,
    local_handles: Range<usize>,
    remotes: Vec<Remote>,
    /// All zeros, with the players who are present.
    blank: Inputs,
}

fn refused(error: ggrs::GgrsError) -> Error {
    Error::Scheduler(error.to_string())
}

impl<I: Pod + Send + Sync> Scheduler<I> {
    /// Starts at the frame `start`, whose predecessor had the input bytes `before`.
    pub(crate) fn start(
        me: PeerId,
        members: &[(PeerId, Range<u8>)],
        prediction: u8,
        start: FrameNumber,
        before: &[u8],
    ) -> Result<Self, Error> {
        let players: Vec<u8> = members.iter().flat_map(|(_, players)| players.clone()).collect();
        let mut builder = ggrs::SessionBuilder::<Config<I>>::new()
            .with_max_prediction_window(prediction.into())
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER)
            .with_num_players(players.len());
        let (mut handles, mut local_handles, mut remotes, mut seeds) = (0..0, 0..0, Vec::new(), Vec::new());
        let mut own: &[u8] = &[];
        for (peer, players) in members.iter().cloned() {
            handles = handles.end..handles.end + players.len();
            let kind = if peer == me { PlayerType::Local } else { PlayerType::Remote(peer) };
            builder = handles.clone().fold(builder, |builder, handle| builder?.add_player(kind, handle));
            let seed = &before[usize::from(players.start) * size_of::<I>()..][..players.len() * size_of::<I>()];
            if peer == me {
                (local_handles, own) = (handles.clone(), seed);
            } else {
                remotes.push(Remote { peer, next: start.0, last: vec![0; seed.len()], acknowledged: ggrs::NULL_FRAME });
                seeds.push(seed);
            }
        }
        let mailbox = Mailbox::default();
        let mut ggrs = builder.and_then(|builder| builder.start_p2p_session(mailbox.clone())).map_err(refused)?;
        (0..HANDSHAKE_POLLS).for_each(|_| ggrs.poll_remote_clients());
        if ggrs.current_state() != SessionState::Running {
            return Err(refused(ggrs::GgrsError::NotSynchronized));
        }
        mailbox.lock().is_running = true;
        for (remote, seed) in remotes.iter_mut().zip(seeds) {
            mailbox.deliver(
                remote.peer,
                Wire::inputs(players.len(), 0, ggrs::NULL_FRAME, &mut remote.last, [seed].into_iter()),
            );
        }
        let present = players.iter().fold(0, |mask, player| mask | 1 << player);
        let blank = Inputs { present, bytes: vec![0; before.len()] };
        let mut scheduler = Self { ggrs, mailbox, start: start.0, players, local_handles, remotes, blank };
        scheduler.advance(own)?;
        Ok(scheduler)
    }

    /// The frame that is played next.
    pub(crate) fn frame(&self) -> FrameNumber {
        self.of_match(self.ggrs.current_frame())
    }

    /// The first frame that was played with a guess, or not at all. It is right only just after
    /// the requests of [`Self::tick`] have been served.
    pub(crate) fn first_guess(&self) -> FrameNumber {
        self.of_match((self.ggrs.confirmed_frame() + 1).min(self.ggrs.current_frame()))
    }

    fn of_match(&self, frame: ggrs::Frame) -> FrameNumber {
        FrameNumber(self.start + (frame as u32).saturating_sub(1))
    }

    /// Hands ggrs the inputs of `peer` that it lacks.
    pub(crate) fn feed(&mut self, peer: PeerId, arrived: &InputQueue) {
        let end = arrived.end().min(self.frame().0 + MAX_LEAD);
        if let Some(remote) = self.remotes.iter_mut().find(|remote| remote.peer == peer && remote.next < end) {
            let inputs = (remote.next..end).map_while(|frame| arrived.get(frame));
            let first = remote.next - self.start + 1;
            remote.acknowledged = self.ggrs.current_frame() - 1;
            let wire = Wire::inputs(self.players.len(), first, remote.acknowledged, &mut remote.last, inputs);
            self.mailbox.deliver(peer, wire);
            remote.next = end;
        }
    }

    /// Corrects wrong guesses and, unless too many frames are guesses already, plays
    /// [`Self::frame`] with the local players' input `own`.
    pub(crate) fn tick(&mut self, own: &[u8]) -> Result<Vec<Request>, Error> {
        let requests = self.advance(own)?.into_iter().filter_map(|request| match request {
            GgrsRequest::SaveGameState { .. } => None,
            GgrsRequest::LoadGameState { frame, .. } => Some(Request::Restore(self.of_match(frame))),
            GgrsRequest::AdvanceFrame { inputs: by_handle } => {
                let mut inputs = self.blank.clone();
                for (&player, (input, _)) in self.players.iter().zip(&by_handle) {
                    inputs.bytes[usize::from(player) * size_of::<I>()..][..size_of::<I>()]
                        .copy_from_slice(bytes_of(&input.0));
                }
                Some(Request::Advance(inputs))
            }
        });
        Ok(requests.collect())
    }

    fn advance(&mut self, own: &[u8]) -> Result<Vec<GgrsRequest<Config<I>>>, Error> {
        for (handle, bytes) in self.local_handles.clone().zip(own.chunks_exact(size_of::<I>())) {
            self.ggrs.add_local_input(handle, AsBytes(pod_read_unaligned(bytes))).map_err(refused)?;
        }
        let given = self.ggrs.current_frame();
        let requests = self.ggrs.advance_frame().map_err(refused)?;
        for remote in self.remotes.iter_mut().filter(|remote| given - remote.acknowledged > MAX_UNACKNOWLEDGED) {
            remote.acknowledged = given;
            self.mailbox.deliver(remote.peer, Wire::InputAck(given));
        }
        self.ggrs.events().for_each(drop);
        for request in &requests {
            if let GgrsRequest::SaveGameState { cell, frame } = request {
                cell.save(*frame, None, None);
            }
        }
        Ok(requests)
    }
}

#[derive(Default)]
struct Inbox {
    messages: Vec<(PeerId, ggrs::Message)>,
    /// From then on, nothing that ggrs sends needs an answer.
    is_running: bool,
}

/// ggrs owns its socket, so the inbox is shared. The lock is for ggrs's `sync-send` feature.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Inbox>>);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Inbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, from: PeerId, wire: Wire) {
        self.lock().messages.push((from, wire.message()));
    }
}

impl ggrs::NonBlockingSocket<PeerId> for Mailbox {
    fn send_to(&mut self, message: &ggrs::Message, peer: &PeerId) {
        let is_running = self.lock().is_running;
        if !is_running && let Wire::SyncRequest(nonce) = Wire::read(message) {
            self.deliver(*peer, Wire::SyncReply(nonce));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        std::mem::take(&mut self.lock().messages)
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
