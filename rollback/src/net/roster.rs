//! Who is in the match.
//!
//! A roster only ever rises, and two merge into the least that is above both. So peers that keep
//! merging each other's rosters come to the same one, with no leader and in any order, and a run
//! that has been put out never gets back in.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Instance;
use crate::PeerId;

pub(crate) const MAX_PEERS: usize = 8;

/// Why a peer is no longer in the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Departure {
    /// It was silent for longer than some peer's timeout.
    Silent,
    /// It went on without this side of the match, which it could not hear.
    Split,
    /// It started again, and has not rejoined yet.
    Restarted,
    /// It broke the protocol.
    Misbehaved,
    /// It left on purpose, or its session ended in an error.
    Quit,
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Silent => "it fell silent",
            Self::Split => "the network split",
            Self::Restarted => "it restarted",
            Self::Misbehaved => "it broke the protocol",
            Self::Quit => "it quit",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Seat {
    /// How often the seat has been taken.
    turn: u32,
    /// The run that holds it, or why that one no longer does.
    holder: Result<Instance, Departure>,
}

impl Default for Seat {
    fn default() -> Self {
        Self { turn: 0, holder: Err(Departure::Silent) }
    }
}

impl Seat {
    fn merge(self, other: Self) -> Self {
        if self.turn != other.turn {
            return if self.turn > other.turn { self } else { other };
        }
        let holder = match (self.holder, other.holder) {
            (Ok(a), Ok(b)) if a == b => Ok(a),
            // The least reason, or the order of merging would matter.
            (Ok(_), Ok(_)) => Err(Departure::Silent),
            (Err(a), Err(b)) => Err(a.max(b)),
            (Err(why), Ok(_)) | (Ok(_), Err(why)) => Err(why),
        };
        Self { holder, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster([Seat; MAX_PEERS]);

impl Roster {
    pub(crate) fn holder(&self, peer: PeerId) -> Result<Instance, Departure> {
        self.0.get(peer.index()).copied().unwrap_or_default().holder
    }

    pub(crate) fn seats(&self, peer: PeerId, instance: Instance) -> bool {
        self.holder(peer) == Ok(instance)
    }

    /// In ascending order of peer.
    pub(crate) fn members(&self) -> impl Iterator<Item = (PeerId, Instance)> + use<> {
        (0..).map(PeerId).zip(self.0).filter_map(|(peer, seat)| Some((peer, seat.holder.ok()?)))
    }

    /// Gives a seat to a new run, whoever had it.
    pub(crate) fn admit(&mut self, peer: PeerId, instance: Instance) {
        let seat = &mut self.0[peer.index()];
        *seat = Seat { turn: seat.turn.saturating_add(1), holder: Ok(instance) };
    }

    pub(crate) fn vacate(&mut self, peer: PeerId, why: Departure) {
        if let Some(seat) = self.0.get_mut(peer.index()).filter(|seat| seat.holder.is_ok()) {
            seat.holder = Err(why);
        }
    }

    #[must_use]
    pub(crate) fn merged(self, other: Self) -> Self {
        Self(std::array::from_fn(|peer| self.0[peer].merge(other.0[peer])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_merging_does_not_matter() {
        let holders = [Ok(Instance::draw()), Ok(Instance::draw()), Err(Departure::Silent), Err(Departure::Quit)];
        let seats: Vec<_> = (1..3).flat_map(|turn| holders.map(|holder| Seat { turn, holder })).collect();
        for (&a, &b) in seats.iter().flat_map(|a| seats.iter().map(move |b| (a, b))) {
            assert_eq!((a.merge(a), a.merge(b)), (a, b.merge(a)));
            seats.iter().for_each(|&c| assert_eq!(a.merge(b).merge(c), a.merge(b.merge(c))));
        }
    }
}
