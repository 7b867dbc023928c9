//! The report of a desync.

use std::fmt;

use maul_core::FrameNumber;
use maul_journal::{Difference, Tape};

use crate::PeerId;

/// The two runs that a [`Desync`] compares, in the order of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sides {
    /// Two peers, the lower number first. One of them is this peer.
    Peers([PeerId; 2]),
    /// The first playing of a frame in a sync test, and a playing after a rollback.
    SyncTest,
    /// A tape or a compact replay, and the game that replays its inputs.
    Replay,
}

/// Where and why two runs parted. It prints as a report for a developer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The first frame that ended in different states.
    pub frame: FrameNumber,
    /// What is compared.
    pub sides: Sides,
    /// With three or more peers, the one that differs from all the others, if they agree.
    pub odd_one_out: Option<PeerId>,
    /// The field and the cause. `None` without the other side's evidence.
    pub difference: Option<Difference>,
    /// This side's evidence. Write its [bytes](Tape::as_bytes) to a file for `maul diff` and `maul view`.
    pub tape: Tape,
    /// The other side's, if it arrived.
    pub other_tape: Option<Tape>,
    /// The peer whose state the match goes on from; `None` if it stops.
    pub resumed_from: Option<PeerId>,
    /// Whether both peers' numbers are also those of their only players.
    pub(crate) peers_are_players: bool,
}

impl Desync {
    /// Compares the evidence. `ours_first` says which of the `sides` is this one.
    pub(crate) fn new(
        frame: FrameNumber,
        sides: Sides,
        tape: Tape,
        other_tape: Option<Tape>,
        ours_first: bool,
    ) -> Self {
        let pair = other_tape.as_ref().map(|other| if ours_first { (&tape, other) } else { (other, &tape) });
        let difference = pair.and_then(|(first, second)| maul_journal::diff(first, second).ok().flatten());
        Self {
            frame,
            sides,
            odd_one_out: None,
            difference,
            tape,
            other_tape,
            resumed_from: None,
            peers_are_players: false,
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.peers_are_players { "player" } else { "peer" };
        write!(f, "Desync in frame {} between ", self.frame)?;
        match self.sides {
            Sides::Peers([a, b]) => writeln!(f, "{noun}s {} and {}", a.0, b.0)?,
            Sides::SyncTest => writeln!(f, "its first playing and one after a rollback")?,
            Sides::Replay => writeln!(f, "the tape and the game")?,
        }
        match (&self.difference, &self.other_tape) {
            (Some(difference), _) => write!(f, "{difference}")?,
            (None, Some(_)) => write!(f, "  no field differs: the step may have failed or finished on one side only")?,
            (None, None) if self.sides == Sides::Replay => write!(
                f,
                "  a compact replay is checked once a second, so the cause may be up to 60 frames earlier. Has the game's \
                 step changed while its build name has not?"
            )?,
            (None, None) => write!(f, "  the other side's evidence is missing: compare the tapes with `maul diff`")?,
        }
        self.odd_one_out.iter().try_for_each(|odd| write!(f, "\n  {noun} {} is the odd one out", odd.0))?;
        self.resumed_from.iter().try_for_each(|peer| write!(f, "\n  play goes on from the state of {noun} {}", peer.0))
    }
}
