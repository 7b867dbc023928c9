//! What a lobby settles for a session, and learns from it.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{MatchKey, PeerId, Status, Transport};

pub(crate) struct Booking {
    pub me: PeerId,
    pub seats: u8,
    pub empty_seats: Vec<PeerId>,
    pub key: MatchKey,
    pub build: String,
    pub transport: Box<dyn Transport + Send + Sync>,
    pub status: SharedStatus,
}

/// A session's status, as of its last update.
#[derive(Clone)]
pub(crate) struct SharedStatus(Arc<Mutex<Status>>);

impl SharedStatus {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(Status::Connecting)))
    }

    pub(crate) fn get(&self) -> Status {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn set(&self, status: Status) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = status;
    }
}
