//! Datagrams between sessions of one process.

use std::io;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::{PeerId, Transport, unknown_peer};

/// Like a socket's buffer, an inbox that nobody empties loses what comes on top.
const INBOX_DATAGRAMS: usize = 1024;

/// A perfect link inside one process, for tests. Wrap it in a [`FaultyLink`](crate::FaultyLink) to
/// spoil it.
#[derive(Debug)]
pub struct MemoryTransport {
    me: PeerId,
    inbox: Receiver<(PeerId, Vec<u8>)>,
    outboxes: Vec<SyncSender<(PeerId, Vec<u8>)>>,
}

impl MemoryTransport {
    /// One transport for each of `peers` peers, in order, each joined to all the others.
    pub fn mesh(peers: u8) -> Vec<Self> {
        let (outboxes, inboxes): (Vec<_>, Vec<_>) = (0..peers).map(|_| sync_channel(INBOX_DATAGRAMS)).unzip();
        (0..peers).zip(inboxes).map(|(me, inbox)| Self { me: PeerId(me), inbox, outboxes: outboxes.clone() }).collect()
    }
}

impl Transport for MemoryTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let outbox = self.outboxes.get(usize::from(to.0)).ok_or_else(|| unknown_peer(to))?;
        _ = outbox.try_send((self.me, datagram.to_vec()));
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.inbox.try_recv().ok().map(|(from, datagram)| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (from, len)
        }))
    }
}
