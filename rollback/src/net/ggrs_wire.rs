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
