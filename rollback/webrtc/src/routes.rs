//! Which member of the room each peer number stands for. A member keeps its key when it reconnects, and so its number.

use std::collections::BTreeMap;

use maul_rollback::PeerId;

use crate::protocol::MemberKey;

#[derive(Default)]
pub(crate) struct Routes {
    keys: BTreeMap<PeerId, MemberKey>,
    last_stranger: Option<MemberKey>,
}

impl Routes {
    pub(crate) fn key_of(&self, peer: PeerId) -> Option<MemberKey> {
        if peer == PeerId::STRANGER { self.last_stranger } else { self.keys.get(&peer).copied() }
    }

    pub(crate) fn number_of(&self, key: MemberKey) -> Option<PeerId> {
        self.keys.iter().find(|&(_, &known)| known == key).map(|(&peer, _)| peer)
    }

    /// Who a datagram from that member is said to be from.
    pub(crate) fn sender(&mut self, key: MemberKey) -> PeerId {
        self.number_of(key).unwrap_or_else(|| {
            self.last_stranger = Some(key);
            PeerId::STRANGER
        })
    }

    /// Returns the member's number, which is `peer` unless it has one.
    pub(crate) fn bind(&mut self, peer: PeerId, key: MemberKey) -> PeerId {
        self.number_of(key).unwrap_or_else(|| {
            self.keys.insert(peer, key);
            peer
        })
    }
}
