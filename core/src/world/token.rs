//! Identity for saves and recordings.

use std::sync::atomic::{AtomicU64, Ordering};

/// Tells one save or recording from every other in the process. It is no part of any state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Token(u64);

impl Token {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
