//! ggrs, which queues and predicts inputs and schedules rollbacks, behind a socket of our own.
//!
//! No byte from the network reaches ggrs as it came: inputs are rebuilt into messages that it
//! cannot trip over. Its handshake and acknowledgements are answered on the spot, so its timers,
//! which read the real clock, never decide anything, and it never disconnects anyone.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionState};
use maul_core::FrameNumber;

use super::InputQueue;
use super::ggrs_input::{Config, PeerInput};
use super::ggrs_wire::{InputEncoder, Wire};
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

/// A peer that is present. Each is one player to ggrs.
#[derive(Clone)]
pub(crate) struct Participant {
    pub peer: PeerId,
    pub players: Range<u8>,
    /// Where its players' inputs lie among all of a frame's.
    pub bytes: Range<usize>,
}

/// Turns the inputs of a peer's players into the guess for its next frames.
pub(crate) type Predictor<'a> = &'a dyn Fn(&mut [u8]);

struct Remote {
    peer: PeerId,
    /// The next frame whose input ggrs lacks.
    next: u32,
    encoder: InputEncoder,
    acknowledged: ggrs::Frame,
}

/// One ggrs session, which lasts while the same peers are present.
///
/// Its frame 0 stands for the last final frame before it, and is not played. That gives ggrs
/// something to predict from, so a button that is held stays held.
pub(crate) struct Scheduler {
    ggrs: P2PSession<Config>,
    mailbox: Mailbox,
    /// The frame of the match that is ggrs's frame 1.
    start: u32,
    /// By ggrs's handle.
    participants: Vec<Participant>,
    local_handle: usize,
    remotes: Vec<Remote>,
    /// All zeros, with the players who are present.
    blank: Inputs,
}

fn refused(error: ggrs::GgrsError) -> Error {
    Error::Scheduler(error.to_string())
}

impl Scheduler {
    /// Starts at the frame `start`, whose predecessor had the input bytes `before`. `me` is among the participants.
    pub(crate) fn start(
        me: PeerId,
        participants: Vec<Participant>,
        prediction: u8,
        start: FrameNumber,
        before: &[u8],
        predict: Predictor,
    ) -> Result<Self, Error> {
        let mut builder = ggrs::SessionBuilder::<Config>::new()
            .with_max_prediction_window(prediction.into())
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER)
            .with_num_players(participants.len())
            .map_err(refused)?;
        let mut local_handle = 0;
        for (handle, participant) in participants.iter().enumerate() {
            let mut kind = PlayerType::Remote(participant.peer);
            if participant.peer == me {
                kind = PlayerType::Local;
                local_handle = handle;
            }
            builder = builder.add_player(kind, handle).map_err(refused)?;
        }
        let mailbox = Mailbox::default();
        let mut ggrs = builder.start_p2p_session(mailbox.clone()).map_err(refused)?;
        (0..HANDSHAKE_POLLS).for_each(|_| ggrs.poll_remote_clients());
        if ggrs.current_state() != SessionState::Running {
            return Err(refused(ggrs::GgrsError::NotSynchronized));
        }
        mailbox.lock().is_running = true;
        let mut remotes = Vec::new();
        for Participant { peer, bytes, .. } in participants.iter().filter(|other| other.peer != me).cloned() {
            let mut encoder = InputEncoder::new(participants.len());
            mailbox.deliver(peer, encoder.encode(0, ggrs::NULL_FRAME, [PeerInput::new(&before[bytes], predict)]));
            remotes.push(Remote { peer, next: start.0, encoder, acknowledged: ggrs::NULL_FRAME });
        }
        let players = participants.iter().flat_map(|participant| participant.players.clone());
        let blank =
            Inputs { present: players.fold(0, |mask, player| mask | 1 << player), bytes: vec![0; before.len()] };
        let own = &before[participants[local_handle].bytes.clone()];
        let mut scheduler = Self { ggrs, mailbox, start: start.0, participants, local_handle, remotes, blank };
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
    pub(crate) fn feed(&mut self, peer: PeerId, arrived: &InputQueue, predict: Predictor) {
        let end = arrived.end().min(self.frame().0 + MAX_LEAD);
        if let Some(remote) = self.remotes.iter_mut().find(|remote| remote.peer == peer && remote.next < end) {
            let inputs = (remote.next..end).map_while(|frame| Some(PeerInput::new(arrived.get(frame)?, predict)));
            let first = remote.next - self.start + 1;
            remote.acknowledged = self.ggrs.current_frame() - 1;
            self.mailbox.deliver(peer, remote.encoder.encode(first, remote.acknowledged, inputs));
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
                for (participant, (input, _)) in self.participants.iter().zip(&by_handle) {
                    input.copy_to(&mut inputs.bytes[participant.bytes.clone()]);
                }
                Some(Request::Advance(inputs))
            }
        });
        Ok(requests.collect())
    }

    fn advance(&mut self, own: &[u8]) -> Result<Vec<GgrsRequest<Config>>, Error> {
        self.ggrs.add_local_input(self.local_handle, PeerInput::new(own, &|_| {})).map_err(refused)?;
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
