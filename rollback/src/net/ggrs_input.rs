//! The one type of input that ggrs is given, whatever the game's. So a game compiles none of ggrs.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::MAX_INPUT_BYTES;
use crate::PeerId;

pub(super) struct Config;

impl ggrs::Config for Config {
    type Input = PeerInput;
    type InputPredictor = PeerInput;
    /// The stage holds the states.
    type State = ();
    type Address = PeerId;
}

/// One frame's input of a peer's players, compared as its bytes, so that -0.0 and NaN mean the same everywhere.
///
/// ggrs's predictor is a function of the last input alone, and cannot reach the game. So each input brings along the
/// game's guess at the next.
#[derive(Clone, Copy)]
pub(super) struct PeerInput {
    width: usize,
    /// The input, and then the guess.
    bytes: [u8; 2 * MAX_INPUT_BYTES],
}

impl PeerInput {
    pub(super) fn new(input: &[u8], predict: &dyn Fn(&mut [u8])) -> Self {
        let (width, mut bytes) = (input.len(), [0; 2 * MAX_INPUT_BYTES]);
        bytes[..width].copy_from_slice(input);
        bytes[width..2 * width].copy_from_slice(input);
        predict(&mut bytes[width..2 * width]);
        Self { width, bytes }
    }

    /// ggrs's default input has no bytes, and leaves `place` alone.
    pub(super) fn copy_to(&self, place: &mut [u8]) {
        place[..self.width].copy_from_slice(&self.bytes[..self.width]);
    }
}

impl ggrs::InputPredictor<Self> for PeerInput {
    fn predict(mut previous: Self) -> Self {
        previous.bytes.copy_within(previous.width..2 * previous.width, 0);
        previous
    }
}

impl Default for PeerInput {
    fn default() -> Self {
        Self { width: 0, bytes: [0; _] }
    }
}

impl PartialEq for PeerInput {
    fn eq(&self, other: &Self) -> bool {
        self.bytes[..self.width] == other.bytes[..other.width]
    }
}

impl Serialize for PeerInput {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes[..2 * self.width])
    }
}

impl<'de> Deserialize<'de> for PeerInput {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (both, mut bytes) = (<&[u8]>::deserialize(deserializer)?, [0; 2 * MAX_INPUT_BYTES]);
        bytes.get_mut(..both.len()).ok_or_else(|| D::Error::custom("an input is too long"))?.copy_from_slice(both);
        Ok(Self { width: both.len() / 2, bytes })
    }
}
