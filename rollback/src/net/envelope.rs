//! Signs datagrams, and turns away those that are forged, damaged or repeated.

use std::fmt;
use std::hash::{BuildHasher, Hasher, RandomState};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use crate::PeerId;

/// Rises whenever peers of two releases could not understand each other. Every version keeps the
/// [`Head`] and the signature as they are, so that a mismatch can be reported.
pub(crate) const PROTOCOL_VERSION: u8 = 2;
pub(super) const SIGNATURE_BYTES: usize = 8;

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

    /// A fresh key from the system's source of randomness.
    ///
    /// # Errors
    /// If the system has none.
    pub fn random() -> std::io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::getrandom(&mut bytes).map_err(|cause| std::io::Error::other(cause.to_string()))?;
        Ok(Self(bytes))
    }

    /// The bytes, to hand to the other peers.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Bytes that follow from `input`, and cannot be guessed without the key.
    pub(super) fn derive(self, input: &[u8]) -> [u8; 16] {
        siphasher::sip128::SipHasher24::new_with_key(&self.0).hash(input).as_bytes()
    }

    /// Puts a second signature over that of a signed datagram, in no more room, or takes it off again.
    pub(super) fn countersign(self, datagram: &mut [u8]) {
        if let Some((signed, signature)) = datagram.split_last_chunk_mut::<SIGNATURE_BYTES>() {
            *signature = (u64::from_le_bytes(*signature) ^ self.signature(signed)).to_le_bytes();
        }
    }

    fn signature(self, bytes: &[u8]) -> u64 {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        hasher.write(bytes);
        hasher.finish()
    }

    /// Replaces `datagram` by a signed one whose body `write_body` appends.
    pub(super) fn seal(self, head: impl Pod, datagram: &mut Vec<u8>, write_body: impl FnOnce(&mut Vec<u8>)) {
        datagram.clear();
        datagram.extend_from_slice(bytemuck::bytes_of(&head));
        write_body(datagram);
        datagram.extend(self.signature(datagram).to_le_bytes());
    }

    /// The head and the body of a datagram that was signed with this key.
    pub(super) fn open<H: Pod>(self, datagram: &[u8]) -> Option<(H, &[u8])> {
        let (signed, &signature) = datagram.split_last_chunk::<SIGNATURE_BYTES>()?;
        let (head, body) = signed.split_at_checked(size_of::<H>())?;
        // One comparison of whole words, so that timing tells nothing about a near miss.
        (self.signature(signed) == u64::from_le_bytes(signature)).then(|| (bytemuck::pod_read_unaligned(head), body))
    }
}

impl fmt::Debug for MatchKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MatchKey(..)")
    }
}

/// A random number that tells one run of a peer from every other. Zero is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub(crate) struct Instance([u8; 4]);

impl Instance {
    pub(crate) fn draw() -> Self {
        // In a browser, the standard library's seeds are the same on every run.
        let mut entropy = [0; 8];
        _ = getrandom::getrandom(&mut entropy);
        Self((RandomState::new().hash_one(entropy) as u32).max(1).to_le_bytes())
    }
}

/// A body is believed only if `receiver` is this run's instance. That proves it is no leftover of
/// an earlier match, and no reflection or copy of one that went elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Head {
    pub version: u8,
    pub from: u8,
    pub sender: Instance,
    pub receiver: Instance,
    /// Zero on a probe, which has no body, and on a [`PathCheck`].
    pub sequence: u32,
}

impl Head {
    /// Who a datagram says that it is from.
    pub(super) fn claimed_sender(datagram: &[u8]) -> Option<PeerId> {
        datagram.get(std::mem::offset_of!(Self, from)).copied().map(PeerId)
    }

    pub(super) fn probe(from: PeerId, sender: Instance, receiver: Instance) -> Self {
        Self { version: PROTOCOL_VERSION, from: from.0, sender, receiver, sequence: 0 }
    }
}

/// Proves that a peer can be reached at a new address. A copy of one of its datagrams could have come from anywhere.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum PathCheck {
    /// Sent to the new address. It differs for each of the link's moves, so an old response is no use.
    Challenge(u32),
    Response(u32),
}

/// Which of a link's last 64 datagrams have arrived.
#[derive(Default)]
pub(super) struct Arrivals {
    newest: u32,
    /// Bit `n` is set if datagram `newest - n` has arrived.
    arrived: u64,
}

impl Arrivals {
    /// `None` for a repeat; otherwise whether it has overtaken every datagram before it.
    pub(super) fn admit(&mut self, sequence: u32) -> Option<bool> {
        let newest = sequence > self.newest;
        if newest {
            self.arrived = self.arrived.unbounded_shl(sequence - self.newest);
            self.newest = sequence;
        }
        let bit = 1u64.unbounded_shl(self.newest - sequence) & !self.arrived;
        self.arrived |= bit;
        (bit != 0).then_some(newest)
    }

    /// Of those that it keeps track of, leaving out the latest, which may only be late.
    pub(super) fn missing_share(&self) -> f32 {
        const MAYBE_LATE: u32 = 16;
        let due = self.newest.min(u64::BITS).saturating_sub(MAYBE_LATE);
        due.saturating_sub((self.arrived >> MAYBE_LATE).count_ones()) as f32 / due.max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_damage_or_another_key_is_refused() {
        let (key, head) = (MatchKey::new([7; 16]), Head::probe(PeerId(1), Instance::draw(), Instance::draw()));
        let mut datagram = Vec::new();
        key.seal(head, &mut datagram, |body| body.extend(b"hello"));
        for bit in 0..8 * datagram.len() {
            let mut flipped = datagram.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!([key.open::<Head>(&flipped), key.open(&datagram[..bit / 8])], [None, None]);
        }
        assert_eq!(MatchKey::default().open::<Head>(&datagram), None);
        assert_eq!(key.open(&datagram), Some((head, &b"hello"[..])));
    }

    #[test]
    fn each_datagram_counts_once_in_any_order() {
        let mut arrivals = Arrivals::default();
        let verdicts = [2, 1, 1, 2, 100, 37, 36].map(|sequence| arrivals.admit(sequence));
        assert_eq!(verdicts, [Some(true), Some(false), None, None, Some(true), Some(false), None]);
    }
}
