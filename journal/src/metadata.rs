//! What a game says about a match.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The length of a stored text takes this much room.
const LENGTH_BYTES: usize = 8;

/// Texts by name, such as the players, their characters or the winner. Tools show them without the game's code.
///
/// ```
/// let metadata = maul_journal::Metadata::new().with("stage", "pier").with("seed", 7);
/// assert_eq!(metadata.get("seed"), Some("7"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Metadata(BTreeMap<String, String>);

impl Metadata {
    /// The most that a file takes at each end, counting 16 bytes for each entry besides its texts.
    pub const MAX_BYTES: usize = 1 << 14;

    /// With no entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an entry.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.0.insert(name.into(), value.to_string());
        self
    }

    /// The text of an entry.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Each name and its text, in ascending order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What counts toward [`Self::MAX_BYTES`].
    fn bytes(&self) -> usize {
        self.iter().map(|(name, value)| name.len() + value.len() + 2 * LENGTH_BYTES).sum()
    }

    #[doc(hidden)]
    pub fn check_size(&self) -> Result<(), Error> {
        match self.bytes() {
            bytes if bytes > Self::MAX_BYTES => Err(Error::TooLarge { bytes, limit: Self::MAX_BYTES }),
            _ => Ok(()),
        }
    }
}
