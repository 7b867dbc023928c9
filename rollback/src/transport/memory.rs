//! Datagrams between sessions of one process.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{PeerId, Transport, unknown_peer};

/// Like a socket's buffer, an inbox that nobody empties loses what comes on top.
const INBOX_DATAGRAMS: usize = 1024;

type Inbox = VecDeque<(PeerId, Vec<u8>)>;

/// A perfect link inside one process, for tests. Wrap it in a [`FaultyLink`](crate::FaultyLink) to
/// spoil it. A clone has the same address, as a program that restarts would.
#[derive(Clone, Debug)]
pub struct MemoryTransport {
    me: PeerId,
    inboxes: Arc<[Mutex<Inbox>]>,
}

impl MemoryTransport {
    /// One transport for each of `peers` peers, in order, each joined to all the others.
    pub fn mesh(peers: u8) -> Vec<Self> {
        let inboxes: Arc<[_]> = (0..peers).map(|_| Mutex::default()).collect();
        (0..peers).map(|me| Self { me: PeerId(me), inboxes: inboxes.clone() }).collect()
    }

    fn inbox(&self, peer: PeerId) -> io::Result<MutexGuard<'_, Inbox>> {
        let inbox = self.inboxes.get(peer.index()).ok_or_else(|| unknown_peer(peer))?;
        Ok(inbox.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Transport for MemoryTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let mut inbox = self.inbox(to)?;
        if inbox.len() < INBOX_DATAGRAMS {
            inbox.push_back((self.me, datagram.to_vec()));
        }
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.inbox(self.me)?.pop_front().map(|(from, datagram)| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (from, len)
        }))
    }
}
