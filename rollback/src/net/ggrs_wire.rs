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
    let (mut bytes, encoding) = (Vec::with_capacity(128), bincode::config::legacy());
    let written = bincode::serde::encode_into_std_write(value, &mut bytes, encoding);
    let decoded = written.ok().and_then(|_| bincode::serde::decode_from_slice(&bytes, encoding).ok());
    decoded.expect("the mirror matches the pinned ggrs").0
}

impl Wire {
    pub(super) fn read(message: &ggrs::Message) -> Self {
        transcode::<(u16, Self)>(message).1
    }

    pub(super) fn message(&self) -> ggrs::Message {
        transcode(&(MAGIC, self))
    }

    /// Consecutive inputs from the frame `first`, with every player connected. Each is XORed with
    /// the one before it, and `last` carries that one from call to call.
    pub(super) fn inputs<'a>(
        players: usize,
        first: u32,
        ack: ggrs::Frame,
        last: &mut [u8],
        inputs: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        let mut packed = Vec::new();
        for input in inputs {
            // Each is one literal run, whose header is twice its length as a varint.
            let header = 2 * (2 + input.len());
            if header < 0x80 {
                packed.push(header as u8)
            } else {
                packed.extend([header as u8 | 0x80, (header >> 7) as u8])
            }
            packed.extend((input.len() as u16).to_le_bytes());
            packed.extend(input.iter().zip(&mut *last).map(|(&new, old)| new ^ std::mem::replace(old, new)));
        }
        let statuses = vec![ConnectionStatus { disconnected: false, last_frame: ggrs::NULL_FRAME }; players];
        Self::Input { statuses, disconnect: false, first: first as ggrs::Frame, ack, packed }
    }
}
