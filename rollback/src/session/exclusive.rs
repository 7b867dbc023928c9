//! Makes a transport or a sink `Sync`, so that a session can be.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crate::Transport;

/// It is reached only through `&mut`, so the lock is never taken.
pub(super) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub(super) fn new(inner: T) -> Self {
        Self(Mutex::new(inner))
    }

    fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Write> Write for Exclusive<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.get().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.get().flush()
    }
}

impl<T: Transport> Transport for Exclusive<T> {
    crate::transport::forward_transport!(this => this.get());
}

/// Compiles only if a session can be shared wherever its game can.
#[cfg(feature = "sync-send")]
fn _is_shareable<G: crate::Game<Effect: Send + Sync> + Send + Sync>(session: crate::Session<G>) -> impl Send + Sync {
    session
}
