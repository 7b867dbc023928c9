//! Signs datagrams, and turns away those that are forged, damaged, repeated or from another match.

use std::fmt;
use std::hash::{BuildHasher, Hasher, RandomState};

use bytemuck::{Pod, Zeroable};
use siphasher::sip::SipHasher24;

use crate::PeerId;

/// Rises whenever peers of two releases could not understand each other. Every version keeps this
/// byte first and the signature last, so that a mismatch can be reported.
pub(super) const PROTOCOL_VERSION: u8 = 1;
const SIGNATURE_BYTES: usize = 8;

/// The secret that a match's datagrams are signed with (SipHash-2-4). The game hands the same key
/// to every peer, for example through its lobby.
///
/// The default key is public: it catches damage, but not forgery.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MatchKey([u8; 16]);

impl MatchKey {
    /// A key from 16 secret, random bytes.
    pub fn new(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The route is signed too, so a datagram cannot be reflected or passed on to a third peer.
    fn sign(self, from: PeerId, to: PeerId, bytes: &[u8]) -> [u8; SIGNATURE_BYTES] {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        hasher.write(&[from.0, to.0]);
        hasher.write(bytes);
        hasher.finish().to_le_bytes()
    }
}

impl fmt::Debug for MatchKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MatchKey(..)")
    }
}

/// Tells one session's end of a link from every earlier one on the same address. Zero is unknown.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Epoch(u32);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Head {
    version: u8,
    sender: Epoch,
    receiver: Epoch,
    sequence: u32,
}

#[derive(Debug, PartialEq)]
pub(super) enum Opened<'a> {
    /// `newest` says that it has overtaken every datagram before it.
    Body {
        bytes: &'a [u8],
        newest: bool,
    },
    /// Sound, but not known to be of this match.
    Unconfirmed,
    Repeated,
    Unsigned,
    OtherVersion(u8),
}

/// One end of the signed link to one peer.
///
/// A body is believed only if its datagram echoes this end's random epoch. That proves it is not a
/// leftover of an earlier match, and it fixes the epoch of the other end.
pub(super) struct Envelope {
    key: MatchKey,
    me: PeerId,
    peer: PeerId,
    mine: Epoch,
    theirs: Epoch,
    confirmed: bool,
    sent: u32,
    newest: u32,
    /// Bit `n` is set if datagram `newest - n` has arrived.
    arrived: u64,
}

impl Envelope {
    pub(super) fn new(key: MatchKey, me: PeerId, peer: PeerId) -> Self {
        let mine = Epoch((RandomState::new().hash_one(me) as u32).max(1));
        Self { key, me, peer, mine, theirs: Epoch(0), confirmed: false, sent: 0, newest: 0, arrived: 0 }
    }

    /// Replaces `datagram` by a signed one whose body `write_body` appends.
    pub(super) fn seal(&mut self, datagram: &mut Vec<u8>, write_body: impl FnOnce(&mut Vec<u8>)) {
        self.sent = self.sent.saturating_add(1);
        let head = Head { version: PROTOCOL_VERSION, sender: self.mine, receiver: self.theirs, sequence: self.sent };
        datagram.clear();
        datagram.extend_from_slice(bytemuck::bytes_of(&head));
        write_body(datagram);
        datagram.extend(self.key.sign(self.me, self.peer, datagram));
    }

    pub(super) fn open<'a>(&mut self, datagram: &'a [u8]) -> Opened<'a> {
        let Some((signed, &signature)) = datagram.split_last_chunk::<SIGNATURE_BYTES>() else {
            return Opened::Unsigned;
        };
        // One comparison of whole words, so that timing tells nothing about a near miss.
        if u64::from_le_bytes(self.key.sign(self.peer, self.me, signed)) != u64::from_le_bytes(signature) {
            return Opened::Unsigned;
        }
        if let Some(&version) = signed.first().filter(|&&version| version != PROTOCOL_VERSION) {
            return Opened::OtherVersion(version);
        }
        let Some((head, bytes)) = signed.split_at_checked(size_of::<Head>()) else { return Opened::Unsigned };
        let Head { sender, receiver, sequence, .. } = bytemuck::pod_read_unaligned(head);
        if !self.confirmed {
            (self.theirs, self.confirmed) = (sender, receiver == self.mine);
        }
        if receiver != self.mine || sender != self.theirs {
            return Opened::Unconfirmed;
        }

        let newest = sequence > self.newest;
        if newest {
            self.arrived = self.arrived.unbounded_shl(sequence - self.newest);
            self.newest = sequence;
        }
        let bit = 1u64.unbounded_shl(self.newest - sequence);
        if bit & !self.arrived == 0 {
            return Opened::Repeated;
        }
        self.arrived |= bit;
        Opened::Body { bytes, newest }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sealed(envelope: &mut Envelope) -> Vec<u8> {
        let mut datagram = Vec::new();
        envelope.seal(&mut datagram, |body| body.extend(b"hello"));
        datagram
    }

    /// Peer 1 has heard peer 0, so its next datagram is believed.
    fn acquainted() -> [Envelope; 2] {
        let [mut first, mut second] =
            [0, 1].map(|me| Envelope::new(MatchKey::new([7; 16]), PeerId(me), PeerId(1 - me)));
        assert_eq!(second.open(&sealed(&mut first)), Opened::Unconfirmed);
        [first, second]
    }

    #[test]
    fn any_damage_a_reflection_or_another_key_is_refused() {
        let [mut first, mut second] = acquainted();
        let datagram = sealed(&mut second);
        for bit in 0..8 * datagram.len() {
            let mut flipped = datagram.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(first.open(&flipped), Opened::Unsigned);
            assert_eq!(first.open(&datagram[..bit / 8]), Opened::Unsigned);
        }
        assert_eq!(second.open(&datagram), Opened::Unsigned);
        assert_eq!(Envelope::new(MatchKey::default(), PeerId(0), PeerId(1)).open(&datagram), Opened::Unsigned);
        assert_eq!(first.open(&datagram), Opened::Body { bytes: b"hello", newest: true });
    }

    #[test]
    fn each_datagram_counts_once_in_any_order() {
        let [mut first, mut second] = acquainted();
        let (early, late) = (sealed(&mut second), sealed(&mut second));
        assert_eq!(first.open(&late), Opened::Body { bytes: b"hello", newest: true });
        assert_eq!(first.open(&early), Opened::Body { bytes: b"hello", newest: false });
        assert_eq!([first.open(&early), first.open(&late)], [Opened::Repeated, Opened::Repeated]);
    }

    #[test]
    fn leftovers_of_an_earlier_match_are_not_believed() {
        let leftover = sealed(&mut acquainted()[1]);
        let [mut first, mut second] = acquainted();
        assert_eq!(first.open(&leftover), Opened::Unconfirmed);
        assert!(matches!(first.open(&sealed(&mut second)), Opened::Body { .. }));
    }
}
