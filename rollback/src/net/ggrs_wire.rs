//! A mirror of ggrs 0.13's private message format, to read its messages and to write ones for it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ggrs_input::PeerInput;

/// ggrs filters by this number once it is synchronised. Any but zero will do.
const MAGIC: u16 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ConnectionStatus {
    disconnected: bool,
    last_frame: ggrs::Frame,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Wire {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<ConnectionStatus>, disconnect: bool, first: ggrs::Frame, ack: ggrs::Frame, packed: Vec<u8> },
    InputAck(ggrs::Frame),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport(u128, ggrs::Frame),
    KeepAlive,
}

/// As ggrs does, with bincode 1.
fn serialise(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    bincode::serde::encode_into_std_write(value, &mut bytes, bincode::config::legacy())
        .expect("it is plain data, and a vector takes any write");
    bytes
}

fn transcode<T: DeserializeOwned>(value: &impl Serialize) -> T {
    let decoded = bincode::serde::decode_from_slice(&serialise(value), bincode::config::legacy());
    decoded.expect("the mirror matches the pinned ggrs").0
}

impl Wire {
    pub(super) fn read(message: &ggrs::Message) -> Self {
        transcode::<(u16, Self)>(message).1
    }

    pub(super) fn message(&self) -> ggrs::Message {
        transcode(&(MAGIC, self))
    }
}

/// Writes one peer's inputs as its own ggrs session would: each XORed with the one before it, in runs.
pub(super) struct InputEncoder {
    handles: usize,
    last: Vec<u8>,
}

impl InputEncoder {
    pub(super) fn new(handles: usize) -> Self {
        Self { handles, last: Vec::new() }
    }

    /// Consecutive inputs from the frame `first`, with every player connected.
    pub(super) fn encode(&mut self, first: u32, ack: ggrs::Frame, inputs: impl IntoIterator<Item = PeerInput>) -> Wire {
        let mut packed = Vec::new();
        for input in inputs {
            let input = serialise(&input);
            // Each is one literal run, whose header is twice its length as a varint.
            let header = 2 * (size_of::<u16>() + input.len());
            if header < 0x80 {
                packed.push(header as u8)
            } else {
                packed.extend([header as u8 | 0x80, (header >> 7) as u8])
            }
            packed.extend((input.len() as u16).to_le_bytes());
            self.last.resize(input.len(), 0);
            packed.extend(input.iter().zip(&self.last).map(|(new, old)| new ^ old));
            self.last = input;
        }
        let statuses = vec![ConnectionStatus { disconnected: false, last_frame: ggrs::NULL_FRAME }; self.handles];
        Wire::Input { statuses, disconnect: false, first: first as ggrs::Frame, ack, packed }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use ggrs::{GgrsRequest, InputStatus, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder};

    use super::*;
    use crate::PeerId;
    use crate::net::MAX_INPUT_BYTES;
    use crate::net::ggrs_input::Config;

    /// Keeps what ggrs sends, and hands it what the test has put in.
    #[derive(Clone, Default)]
    struct Tap {
        sent: Arc<Mutex<Vec<ggrs::Message>>>,
        waiting: Arc<Mutex<Vec<Wire>>>,
    }

    impl NonBlockingSocket<PeerId> for Tap {
        fn send_to(&mut self, message: &ggrs::Message, _: &PeerId) {
            self.sent.lock().unwrap().push(message.clone());
            if let Wire::SyncRequest(nonce) = Wire::read(message) {
                self.waiting.lock().unwrap().push(Wire::SyncReply(nonce));
            }
        }

        fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
            self.waiting.lock().unwrap().drain(..).map(|wire| (PeerId(1), wire.message())).collect()
        }
    }

    fn running() -> (P2PSession<Config>, Tap) {
        let builder = SessionBuilder::new().with_desync_detection_mode(ggrs::DesyncDetection::On { interval: 1 });
        let builder = builder.add_player(PlayerType::Local, 0).unwrap();
        let (builder, tap) = (builder.add_player(PlayerType::Remote(PeerId(1)), 1).unwrap(), Tap::default());
        let mut session = builder.start_p2p_session(tap.clone()).unwrap();
        (0..8).for_each(|_| session.poll_remote_clients());
        (session, tap)
    }

    /// The remote player's input in the frame that it plays.
    fn advance(session: &mut P2PSession<Config>) -> (PeerInput, InputStatus) {
        session.add_local_input(0, PeerInput::new(&[7], &|_| {})).unwrap();
        let mut played = None;
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, Some(9)),
                GgrsRequest::AdvanceFrame { inputs } => played = Some(inputs[1]),
                GgrsRequest::LoadGameState { .. } => {}
            }
        }
        played.unwrap()
    }

    #[test]
    fn ggrs_reads_inputs_of_every_width_and_guesses_what_they_bring() {
        for width in 1..=MAX_INPUT_BYTES {
            let ((mut session, tap), mut encoder) = (running(), InputEncoder::new(2));
            let input = |frame: usize| {
                let bytes = Vec::from_iter((0..width).map(|place| (frame * 37 + place * frame) as u8));
                PeerInput::new(&bytes, &|guess| guess.fill(5))
            };
            tap.waiting.lock().unwrap().extend(
                [0, 3].map(|first| encoder.encode(first as u32, ggrs::NULL_FRAME, (first..first + 3).map(input))),
            );
            assert!((0..6).all(|frame| advance(&mut session) == (input(frame), InputStatus::Confirmed)), "{width}");
            assert!(advance(&mut session) == (PeerInput::new(&vec![5; width], &|_| {}), InputStatus::Predicted));
        }
    }

    #[test]
    fn what_ggrs_sends_reads_as_the_same_kind_and_the_same_bytes() {
        let (mut session, tap) = running();
        let inputs = InputEncoder::new(2).encode(0, ggrs::NULL_FRAME, [PeerInput::new(&[1], &|_| {}); 4]);
        tap.waiting.lock().unwrap().extend([
            Wire::SyncRequest(11),
            Wire::QualityReport(0, 12),
            Wire::KeepAlive,
            inputs,
        ]);
        (0..4).for_each(|_| _ = advance(&mut session));
        let sent = tap.sent.lock().unwrap();
        let wires = Vec::from_iter(sent.iter().map(Wire::read));
        for (message, wire) in sent.iter().zip(&wires) {
            assert_eq!(serialise(message)[size_of_val(&MAGIC)..], serialise(wire));
        }
        let has = |is_it: fn(&Wire) -> bool| wires.iter().any(is_it);
        assert!(has(|wire| matches!(wire, Wire::SyncReply(11))) && has(|wire| matches!(wire, Wire::QualityReply(12))));
        assert!(
            has(|wire| matches!(wire, Wire::InputAck(3))) && has(|wire| matches!(wire, Wire::ChecksumReport(9, 1)))
        );
        assert!(has(|wire| matches!(wire, Wire::Input { first: 0, disconnect: false, .. })));
    }
}
