//! The whole state at once: as bytes, as a hash, and under inspection.

use std::sync::PoisonError;

use super::World;
use crate::error::Error;
use crate::math::with_default_float_mode;
use crate::store::{EarlierPages, Hash, HashParts, Tables, hash_parts, image};
use crate::{op, snapshot};

impl World {
    /// The whole state as bytes that every target and later release can load. Equal worlds give
    /// equal bytes.
    ///
    /// It costs time in proportion to the world. To save every frame, use a [`History`](crate::History).
    #[doc(alias("m2World_Snapshot", "m2World_GetSnapshotSize"))]
    pub fn snapshot(&self) -> Vec<u8> {
        image::write(self.state().tables(), &EarlierPages::default())
    }

    /// A new world that steps exactly as the one that made `snapshot` would.
    ///
    /// # Errors
    /// [`Error::Damaged`] with the place and the cause; [`Error::Format`] for a later release's
    /// format; [`Error::OutOfMemory`].
    pub fn from_snapshot(snapshot: &[u8]) -> Result<Self, Error> {
        with_default_float_mode(|| snapshot::load(snapshot)).and_then(Self::from_state)
    }

    /// Returns this world to a snapshot's instant, with that instant's ids and events. A history of
    /// this world stays valid, and a recording takes in the snapshot.
    ///
    /// # Errors
    /// Those of [`Self::from_snapshot`], and [`Error::Invalid`] if the capacities, the particle radius
    /// or the terrain settings differ.
    #[doc(alias = "m2World_Restore")]
    #[track_caller]
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.submit((), op::RestoreSnapshot { snapshot: snapshot.to_vec() })
    }

    /// The hash of all state but user data. Worlds with equal hashes step on to equal hashes.
    ///
    /// Only what changed since the last call is read, so calling it every frame is cheap.
    #[doc(alias = "m2World_Hash")]
    pub fn hash(&self) -> Hash {
        self.hash_parts().world()
    }

    /// The hash of each part of the state. The first part to differ tells where a desync began.
    #[doc(alias = "m2World_GetHashParts")]
    pub fn hash_parts(&self) -> HashParts {
        let _turn = self.hashing.lock().unwrap_or_else(PoisonError::into_inner);
        hash_parts(self.state().tables())
    }

    /// Checks every invariant of the state. It reads the whole world, so keep it for debugging.
    ///
    /// # Errors
    /// [`Error::Damaged`] for the first that is broken, which would be a bug in Maul.
    #[doc(alias = "m2World_Validate")]
    pub fn validate(&self) -> Result<(), Error> {
        with_default_float_mode(|| snapshot::validate(self.state()))
    }
}
