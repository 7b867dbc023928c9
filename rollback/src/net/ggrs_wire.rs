//! A mirror of ggrs 0.13's private message format, to read its messages and to write ones for it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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

fn transcode<T: DeserializeOwned>(value: &impl Serialize) -> T {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::legacy());
    let decoded =
        bytes.ok().and_then(|bytes| bincode::serde::decode_from_slice(&bytes, bincode::config::legacy()).ok());
    decoded.expect("the mirror matches the pinned ggrs").0
}

impl Wire {
    pub(super) fn read(message: &ggrs::Message) -> Self {
        transcode::<(u16, Self)>(message).1
    }

    pub(super) fn message(&self) -> ggrs::Message {
        transcode(&(MAGIC, self))
    }

    /// Consecutive inputs from the frame `first`, with every player connected.
    pub(super) fn inputs<'a>(players: usize, first: u32, deltas: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut packed = Vec::new();
        for delta in deltas {
            // Each is one literal run, whose header is twice its length as a varint.
            let header = 2 * (2 + delta.len());
            if header < 0x80 {
                packed.push(header as u8)
            } else {
                packed.extend([header as u8 | 0x80, (header >> 7) as u8])
            }
            packed.extend((delta.len() as u16).to_le_bytes());
            packed.extend(delta);
        }
        let statuses = vec![ConnectionStatus { disconnected: false, last_frame: ggrs::NULL_FRAME }; players];
        Self::Input { statuses, disconnect: false, first: first as ggrs::Frame, ack: ggrs::NULL_FRAME, packed }
    }
}

/// Undoes ggrs's run-length coding. The result holds each input's delta after a two-byte length.
/// It is only ever given what the local ggrs wrote.
pub(super) fn unpack(packed: &[u8]) -> Vec<u8> {
    let (mut bytes, mut unpacked) = (packed.iter().copied(), Vec::new());
    while bytes.len() > 0 {
        let mut header = 0;
        for (shift, byte) in (0..).step_by(7).zip(bytes.by_ref()) {
            header |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        match header & 0b11 {
            0b01 => unpacked.extend(std::iter::repeat_n(0x00, header >> 2)),
            0b11 => unpacked.extend(std::iter::repeat_n(0xff, header >> 2)),
            _ => unpacked.extend(bytes.by_ref().take(header >> 1)),
        }
    }
    unpacked
}
