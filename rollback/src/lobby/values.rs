//! The game's own types in a lobby: to bytes and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message::decode;
use super::roll::{Entry, Launch, MemberId};
use crate::{Error, PeerId, game_bytes};

/// A profile, the settings or a message: any type that serde can write and read back without knowing its fields' names.
pub trait LobbyValue: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> LobbyValue for T {}

pub(super) fn fits<T: LobbyValue, const LIMIT: usize>(bytes: &[u8]) -> bool {
    bytes.len() <= LIMIT && decode::<T>(bytes).is_some()
}

pub(super) fn to_bytes<T: LobbyValue>(name: &'static str, value: &T, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let is_written = game_bytes::serialise(value, &mut bytes).is_ok();
    if bytes.len() > limit {
        let value = format!("{} bytes when serialised", bytes.len());
        return Err(Error::Setting { setting: name, value, allowed: format!("at most {limit}") });
    }
    if !is_written || decode::<T>(&bytes).is_none() {
        return Err(Error::game(format!(
            "the {name} cannot be serialised and read back. It may not use serde's `flatten`, `untagged`, `tag` or \
             `skip_serializing_if`"
        )));
    }
    Ok(bytes)
}

/// Someone in a [`Lobby`](crate::Lobby).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member<Profile> {
    /// Who.
    pub id: MemberId,
    /// What it says about itself. It is another person's text, so show it as no more than text.
    pub profile: Profile,
    /// Its peer number in a match. Without one, it can watch.
    pub seat: Option<PeerId>,
    /// Whether it is ready for a match with the present settings.
    pub is_ready: bool,
    /// Whether it plays in the match that is under way.
    pub is_playing: bool,
}

impl<Profile: LobbyValue> Member<Profile> {
    pub(super) fn read(&Entry { id, ref profile, seat, is_ready, is_playing, .. }: &Entry) -> Option<Self> {
        Some(Self { id, profile: decode(profile)?, seat, is_ready, is_playing })
    }
}

/// What a match was started with. It is the same for every member, also one who comes later, so build the start from this alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MatchTerms<Profile, Settings> {
    /// The lobby's settings at the time.
    pub settings: Settings,
    /// The profile of whoever was in each seat. Someone who takes an empty one later must tell the game through its inputs.
    pub seats: Vec<Option<Profile>>,
}

impl<Profile: LobbyValue, Settings: LobbyValue> MatchTerms<Profile, Settings> {
    pub(super) fn read(launch: &Launch) -> Option<Self> {
        let seats = launch.founders.iter().map(|founder| founder.as_ref().and_then(|(_, profile)| decode(profile)));
        Some(Self { settings: decode(&launch.settings)?, seats: seats.collect() })
    }
}
