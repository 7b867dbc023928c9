//! What the blocks of a tape hold.

use maul_core::{Hash, HashParts, SIMULATION_REVISION};
use serde::{Deserialize, Serialize};

use crate::Error;

/// What a tape says about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The simulation revision that recorded it.
    pub revision: u32,
    /// Present on the tape of a match, and absent on the journal of a single world.
    pub match_info: Option<MatchInfo>,
}

impl Header {
    pub(crate) fn new(match_info: Option<MatchInfo>) -> Self {
        Self { revision: SIMULATION_REVISION, match_info }
    }
}

/// The terms of a match, which are the same for all of its peers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchInfo {
    /// The name that the game gives its build.
    pub build: String,
    /// The number of players.
    pub players: u8,
    /// The size of one player's input for one frame.
    pub input_bytes: u16,
    /// Frames per second.
    pub tick_rate: u32,
}

impl MatchInfo {
    /// The terms of a match.
    pub fn new(build: impl Into<String>, players: u8, input_bytes: u16, tick_rate: u32) -> Self {
        Self { build: build.into(), players, input_bytes, tick_rate }
    }
}

/// The state that the frames start from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Keyframe<'a> {
    pub world: &'a [u8],
    /// The game's own serialised state. Empty in a journal.
    pub game: &'a [u8],
}

/// One frame of a tape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameRecord {
    /// Every player's input, in order. Empty in a journal.
    pub inputs: Vec<u8>,
    /// What the frame did to the world, for [`Op::decode`](maul_core::Op::decode).
    pub ops: Vec<u8>,
    /// The hashes of the world that the frame ended in.
    pub parts: HashParts,
    /// The hash of the game's state that the frame ended in. Zero in a journal.
    pub game: Hash,
}

/// A [`FrameRecord`] that borrows its bytes, so that no length on a tape can cause an allocation.
pub(crate) type StoredFrame<'a> = (&'a [u8], &'a [u8], HashParts, Hash);

/// Fixed-width integers, since hashes do not shrink and deflate takes care of the lengths.
const ENCODING: bincode::config::Configuration<bincode::config::LittleEndian, bincode::config::Fixint> =
    bincode::config::legacy();

pub(crate) fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, out, ENCODING)
        .expect("a record is plain data, and a vector takes any write");
}

/// Reads one value from the front of the payload of the block at `offset`.
pub(crate) fn decode<'a, T: Deserialize<'a>>(payload: &mut &'a [u8], offset: usize) -> Result<T, Error> {
    const LIMIT: usize = crate::block::MAX_BYTES;
    let (value, used) = bincode::serde::borrow_decode_from_slice(payload, ENCODING.with_limit::<LIMIT>())
        .map_err(|cause| Error::damaged(offset, format_args!("its contents do not parse: {cause}")))?;
    *payload = &payload[used..];
    Ok(value)
}

/// A header holds an owned string, so it gets a limit that bounds the allocation.
pub(crate) fn decode_header(payload: &[u8], offset: usize) -> Result<Header, Error> {
    let decoded = bincode::serde::decode_from_slice(payload, ENCODING.with_limit::<MAX_HEADER_BYTES>());
    decoded
        .map(|(header, _)| header)
        .map_err(|cause| Error::damaged(offset, format_args!("the header does not parse: {cause}")))
}

pub(crate) const MAX_HEADER_BYTES: usize = 1 << 16;
