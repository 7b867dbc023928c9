//! The one home of a match's inputs. Each waits in its peer's queue until its frame is final, and is then in the ledger.

use super::{InputQueue, Ledger};
use crate::PeerId;

pub(crate) struct InputStore {
    pub ledger: Ledger,
    /// The local players' inputs for every frame that is not agreed. They outlast a change of roster.
    pub own: InputQueue,
    /// By peer, for those that have players: what has arrived and is not final.
    remote: Vec<InputQueue>,
}

impl InputStore {
    /// `widths` has the bytes of one frame's inputs for each peer that has players.
    pub(crate) fn new(me: PeerId, widths: &[usize]) -> Self {
        Self {
            ledger: Ledger::new(widths.iter().sum()),
            own: InputQueue::new(widths.get(me.index()).copied().unwrap_or(0)),
            remote: widths.iter().map(|&width| InputQueue::new(width)).collect(),
        }
    }

    /// `None` for a spectator.
    pub(crate) fn of(&self, peer: PeerId) -> Option<&InputQueue> {
        self.remote.get(peer.index())
    }

    pub(super) fn of_mut(&mut self, peer: PeerId) -> Option<&mut InputQueue> {
        self.remote.get_mut(peer.index())
    }

    /// Drops a peer's inputs for the frames that are final, and does not wait for those that never came.
    pub(crate) fn drop_final(&mut self, peer: PeerId) {
        if let Some(queue) = self.remote.get_mut(peer.index()) {
            queue.skip_to(self.ledger.end());
        }
    }
}
