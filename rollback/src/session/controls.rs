//! Reads the local pads on every update, and keeps what happened between two frames.

use std::ops::Range;

use bytemuck::{Zeroable, bytes_of};

use crate::{Game, Player};

struct Latch<Input> {
    player: Player,
    /// What the last frame was given.
    given: Input,
    pending: Option<Input>,
}

pub(super) struct Controls<G: Game> {
    latches: Vec<Latch<G::Input>>,
}

impl<G: Game> Controls<G> {
    pub(super) fn new(players: Range<u8>) -> Self {
        let latch = |player| Latch { player: Player(player), given: Zeroable::zeroed(), pending: None };
        Self { latches: players.map(latch).collect() }
    }

    pub(super) fn players(&self) -> impl Iterator<Item = Player> {
        self.latches.iter().map(|latch| latch.player)
    }

    pub(super) fn read(&mut self, read_input: &mut impl FnMut(Player) -> G::Input) {
        for latch in &mut self.latches {
            let reading = read_input(latch.player);
            latch.pending = Some(match latch.pending {
                // A button that went down and up again is down for one frame.
                Some(earlier) if bytes_of(&reading) == bytes_of(&latch.given) => earlier,
                Some(earlier) => G::latch(earlier, reading),
                None => reading,
            });
        }
    }

    /// The local players' inputs for a new frame.
    pub(super) fn take(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for latch in &mut self.latches {
            latch.given = latch.pending.take().unwrap_or(latch.given);
            bytes.extend_from_slice(bytes_of(&latch.given));
        }
        bytes
    }
}
