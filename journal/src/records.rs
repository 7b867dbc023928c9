//! What the blocks of a tape hold.

use maul_core::{FrameNumber, Hash, HashParts, OpLog, SIMULATION_REVISION, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Preface, describe};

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

/// The whole state before one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Keyframe {
    /// The frame that is played next.
    pub frame: FrameNumber,
    /// The world's snapshot.
    pub world: Vec<u8>,
    /// The game's own state, in whatever form the game reads. Empty in a journal.
    pub game: Vec<u8>,
    pub(crate) description: String,
}

impl Keyframe {
    /// `world` and the serialised `game`, as they are before `frame`.
    pub fn new(frame: impl Into<FrameNumber>, world: &World, game: Vec<u8>) -> Self {
        Self { frame: frame.into(), world: world.snapshot(), game, description: String::new() }
    }

    #[doc(hidden)]
    pub fn from_parts(frame: FrameNumber, world: Vec<u8>, game: Vec<u8>, description: String) -> Self {
        Self { frame, world, game, description }
    }

    /// Adds the game's state in a form that tools can read without the game's code.
    ///
    /// # Errors
    /// [`Error::Game`] if it does not serialise.
    pub fn described(self, game: &impl Serialize) -> Result<Self, Error> {
        Ok(Self { description: describe_game(game)?, ..self })
    }

    /// The serde path and the value of each field of the game's state, if it was
    /// [described](Self::described). A session describes a tape's first keyframe, and those around
    /// a desync.
    pub fn game_fields(&self) -> impl Iterator<Item = (&str, &str)> {
        describe::entries(&self.description)
    }

    /// The hash of the game's state, as a [`FrameRecord`] holds it.
    pub fn game_hash(&self) -> Hash {
        hash_game(&self.game)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        KeyframeRef { frame: self.frame, world: &self.world, game: &self.game, description: &self.description }.encode()
    }
}

/// The payload of a whole keyframe. That of a patch has the same form.
#[derive(Clone, Copy)]
pub(crate) struct KeyframeRef<'a> {
    pub frame: FrameNumber,
    pub world: &'a [u8],
    pub game: &'a [u8],
    pub description: &'a str,
}

impl<'a> KeyframeRef<'a> {
    pub(crate) fn encode(self) -> Vec<u8> {
        let mut payload = Vec::new();
        encode(&(self.frame, Bytes(self.world), Bytes(self.game), self.description), &mut payload);
        payload
    }

    pub(crate) fn decode(mut payload: &'a [u8], offset: usize) -> Result<Self, Error> {
        let (frame, world, game, description) = decode(&mut payload, offset)?;
        Ok(Self { frame, world, game, description })
    }

    pub(crate) fn to_keyframe(self) -> Keyframe {
        Keyframe::from_parts(self.frame, self.world.to_vec(), self.game.to_vec(), self.description.to_owned())
    }
}

#[doc(hidden)]
pub fn describe_game(game: &impl Serialize) -> Result<String, Error> {
    describe::describe(game).map_err(|cause| Error::Game { cause: cause.to_string() })
}

/// The hash of a game's serialised state: xxh3, or zero if there is none.
pub fn hash_game(state: &[u8]) -> Hash {
    Hash(if state.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(state) })
}

/// One frame of a tape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameRecord {
    /// Bit `n` is set if player `n` was in the match.
    pub present: u8,
    /// Every player's input, in order. Empty in a journal.
    pub inputs: Vec<u8>,
    /// What the frame did to the world, for [`Op::decode`](maul_core::Op::decode).
    pub ops: Vec<u8>,
    /// The hashes of the world that the frame ended in.
    pub parts: HashParts,
    /// The [hash](hash_game) of the game's state that the frame ended in.
    pub game: Hash,
    /// One line for each op.
    sites: String,
}

impl FrameRecord {
    /// A frame in which `ops` brought a world to `parts`. Set the other fields for a match.
    pub fn new(ops: &OpLog, parts: HashParts) -> Self {
        Self { ops: ops.as_bytes().to_vec(), parts, ..Self::default() }
    }

    /// Adds the call sites of `ops`. They differ between builds, so a match's tape has none.
    pub fn with_sites(self, ops: &OpLog) -> Self {
        let lines = ops.sites().iter().map(|site| format!("{}:{}\n", site.file().replace('\n', " "), site.line()));
        Self { sites: lines.collect(), ..self }
    }

    /// For each op, the `file:line` that made it; nothing if that was not recorded.
    pub fn sites(&self) -> impl Iterator<Item = &str> {
        self.sites.lines()
    }

    /// Whether both frames ended in the same state.
    pub fn ends_like(&self, other: &Self) -> bool {
        self.parts == other.parts && self.game == other.game
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        encode(&(self.present, Bytes(&self.inputs), Bytes(&self.ops), self.parts, self.game, &self.sites), out);
    }

    /// It decodes by borrowing, so that no length on a tape can cause an allocation.
    pub(crate) fn decode(payload: &mut &[u8], offset: usize) -> Result<Self, Error> {
        let (present, inputs, ops, parts, game, sites): (_, &[u8], &[u8], _, _, &str) = decode(payload, offset)?;
        Ok(Self { present, inputs: inputs.to_vec(), ops: ops.to_vec(), parts, game, sites: sites.to_owned() })
    }
}

/// Serialises in one piece, where a slice goes byte by byte.
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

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

/// The same for `what` holds owned strings, and so gets a limit that bounds the allocation.
pub(crate) fn decode_owned<T: DeserializeOwned>(payload: &mut &[u8], offset: usize, what: &str) -> Result<T, Error> {
    let (value, used) = bincode::serde::decode_from_slice(payload, ENCODING.with_limit::<MAX_HEADER_BYTES>())
        .map_err(|cause| Error::damaged(offset, format_args!("{what} does not parse: {cause}")))?;
    *payload = &payload[used..];
    Ok(value)
}

pub(crate) fn decode_header(mut payload: &[u8], format: u32, offset: usize) -> Result<(Header, Preface), Error> {
    let header = decode_owned(&mut payload, offset, "the header")?;
    let preface = if format > 1 { decode_owned(&mut payload, offset, "the header")? } else { Preface::default() };
    Ok((header, preface))
}

pub(crate) const MAX_HEADER_BYTES: usize = 1 << 16;
