//! Makes checksums right, so that a mutation reaches the code behind them. `docs/formats.md` has the layouts.

use std::hash::Hasher;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const SNAPSHOT: &[u8; 8] = b"MAULSNAP";
const TAPE_PREAMBLE: &[u8; 12] = b"MAULTAPE\x02\0\0\0";
const REPLAY_PREAMBLE: &[u8; 12] = b"MAULPLAY\x02\0\0\0";
/// The kind of a replay's block whose payload is deflated, after the 4 bytes of a frame.
const JOINED: u8 = 6;
const BLOCK_HEAD_BYTES: usize = 21;

pub fn snapshot(bytes: &mut [u8]) {
    if let Some((body, checksum)) = bytes.split_last_chunk_mut::<8>() {
        *checksum = xxh3_64(body).to_le_bytes();
    }
}

/// Repairs each snapshot that follows its length: 8 bytes in a keyframe, or a varint of 2 or 3 in an op.
pub fn snapshots_within(bytes: &mut [u8]) {
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(SNAPSHOT) {
            let len = match bytes[..start] {
                [.., a, b, c, 0, 0, 0, 0, 0] => u32::from_le_bytes([a, b, c, 0]) as usize,
                [.., a @ 128..=255, b @ 128..=255, c] => {
                    usize::from(a & 127) | usize::from(b & 127) << 7 | usize::from(c) << 14
                }
                [.., a, b] => usize::from(a & 127) | usize::from(b) << 7,
                _ => 0,
            };
            bytes[start..].get_mut(..len).map(snapshot);
        }
    }
}

/// Packs a *loose* tape, in which a block is its kind, its length as 2 bytes, and its plain payload.
pub fn tape(mut loose: &[u8]) -> Vec<u8> {
    let (mut tape, mut checksum) = (TAPE_PREAMBLE.to_vec(), 2);
    while let [kind, low, high, rest @ ..] = loose {
        let (payload, after) = rest.split_at(rest.len().min(u16::from_le_bytes([*low, *high]).into()));
        let mut payload = payload.to_vec();
        snapshots_within(&mut payload);
        // With the top bit of its kind, the payload stands for its own deflate stream.
        let packed = if kind & 128 == 0 { miniz_oxide::deflate::compress_to_vec(&payload, 0) } else { payload.clone() };
        checksum = xxh3_64_with_seed(&packed, checksum);
        let start = tape.len();
        tape.push(kind & 127);
        tape.extend([packed.len(), payload.len()].map(|len| (len as u32).to_le_bytes()).as_flattened());
        tape.extend(checksum.to_le_bytes());
        tape.extend((xxh3_64(&tape[start..]) as u32).to_le_bytes());
        tape.extend(packed);
        loose = after;
    }
    tape
}

/// The inverse of [`tape`], for a sound one.
pub fn loosen(tape: &[u8]) -> Vec<u8> {
    let (mut loose, mut rest) = (Vec::new(), &tape[TAPE_PREAMBLE.len()..]);
    while let Some((head, after)) = rest.split_first_chunk::<BLOCK_HEAD_BYTES>() {
        let packed;
        (packed, rest) = after.split_at(u32::from_le_bytes([head[1], head[2], head[3], head[4]]) as usize);
        let payload = miniz_oxide::inflate::decompress_to_vec(packed).expect("the tape is sound");
        loose.push(head[0]);
        loose.extend(u16::try_from(payload.len()).expect("a seed is small").to_le_bytes());
        loose.extend(payload);
    }
    loose
}

/// Packs a loose replay, whose blocks are those of a loose tape.
pub fn replay(mut loose: &[u8]) -> Vec<u8> {
    let (mut replay, mut checksum) = (REPLAY_PREAMBLE.to_vec(), 2);
    while let [kind, low, high, rest @ ..] = loose {
        let payload;
        (payload, loose) = rest.split_at(rest.len().min(u16::from_le_bytes([*low, *high]).into()));
        let payload = match payload.split_at_checked(4) {
            Some((frame, state)) if *kind == JOINED => {
                [frame, &miniz_oxide::deflate::compress_to_vec(state, 0)].concat()
            }
            _ => payload.to_vec(),
        };
        let len = (payload.len() + 1) as u16;
        let block = [&len.to_le_bytes()[..], &(!len).to_le_bytes(), &[*kind], &payload].concat();
        checksum = xxh3_64_with_seed(&block, checksum);
        replay.extend(block);
        replay.extend((checksum as u32).to_le_bytes());
    }
    replay
}

/// The inverse of [`replay`], for a sound one.
pub fn loosen_replay(replay: &[u8]) -> Vec<u8> {
    let (mut loose, mut rest) = (Vec::new(), &replay[REPLAY_PREAMBLE.len()..]);
    while let [low, high, _, _, kind, after @ ..] = rest {
        let (payload, after) = after.split_at(usize::from(u16::from_le_bytes([*low, *high])) - 1);
        let payload = match *kind {
            JOINED => {
                [&payload[..4], &miniz_oxide::inflate::decompress_to_vec(&payload[4..]).expect("it is sound")].concat()
            }
            _ => payload.to_vec(),
        };
        loose.push(*kind);
        loose.extend(u16::try_from(payload.len()).expect("a seed is small").to_le_bytes());
        loose.extend(payload);
        rest = &after[4..];
    }
    loose
}

/// The key of a session that has not been given one, and of a lobby's greetings.
pub const DEFAULT_KEY: [u8; 16] = [0; 16];

/// The key of a lobby's channel, in one direction, from the nonces of its two ends.
pub fn channel_key(sender: &[u8; 16], receiver: &[u8]) -> [u8; 16] {
    siphasher::sip128::SipHasher24::new_with_key(sender).hash(receiver).as_bytes()
}

pub fn sign(datagram: &mut Vec<u8>, key: &[u8; 16]) {
    let mut hasher = siphasher::sip::SipHasher24::new_with_key(key);
    hasher.write(datagram);
    datagram.extend(hasher.finish().to_le_bytes());
}
