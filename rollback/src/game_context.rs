//! What a game reads but never changes.

use std::any::{Any, type_name};
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use maul_core::Hash;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::Error;

/// Data that a step reads and that is no part of the state, such as frame data or levels. It is never saved, hashed again
/// or sent. Peers and recordings compare its fingerprint. A clone shares the data.
///
/// Give it to [`SessionBuilder::context`](crate::SessionBuilder::context), and read it with
/// [`Frame::context`](crate::Frame::context). It must not change during a match.
#[derive(Default)]
pub struct GameContext {
    /// The assertion holds since it is only read.
    data: AssertUnwindSafe<Option<Arc<dyn Any + Send + Sync>>>,
    fingerprint: Hash,
}

impl GameContext {
    /// Takes the fingerprint from the data's serialised form, which must have a fixed order. That rules out `HashMap`.
    ///
    /// # Errors
    /// [`Error::Game`] if it does not serialise.
    pub fn new<T: Serialize + Send + Sync + 'static>(data: T) -> Result<Self, Error> {
        let mut hasher = Xxh3::new();
        bincode::serde::encode_into_std_write(&data, &mut hasher, bincode::config::standard())
            .map_err(|cause| Error::game(format!("the game's context does not serialise: {cause}")))?;
        Ok(Self::with_fingerprint(data, hasher.digest()))
    }

    /// For data that has no serialised form. `fingerprint` must change whenever the data does, as the
    /// [`hash64`](maul_core::hash64) of the files that it was made from would.
    pub fn with_fingerprint<T: Send + Sync + 'static>(data: T, fingerprint: u64) -> Self {
        // Zero stands for no context.
        let fingerprint = Hash(if fingerprint == 0 { u64::MAX } else { fingerprint });
        Self { data: AssertUnwindSafe(Some(Arc::new(data))), fingerprint }
    }

    /// The data.
    ///
    /// # Errors
    /// [`Error::Context`] if there is none, or it is of another type.
    pub fn get<T: Send + Sync + 'static>(&self) -> Result<Arc<T>, Error> {
        let data = self.data.clone().and_then(|data| data.downcast().ok());
        data.ok_or(Error::Context { wanted: type_name::<T>() })
    }

    /// Zero for the default, which has no data.
    pub fn fingerprint(&self) -> Hash {
        self.fingerprint
    }
}

impl Clone for GameContext {
    fn clone(&self) -> Self {
        Self { data: AssertUnwindSafe(self.data.clone()), fingerprint: self.fingerprint }
    }
}

impl fmt::Debug for GameContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameContext").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}
