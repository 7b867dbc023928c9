//! Reads the local pads on every update, and keeps what happened between two frames.

use std::ops::Range;

use maul_core::FrameNumber;

use crate::Player;
use crate::stage::AnyGame;

/// Writes a player's input for a frame.
pub(super) type ReadInput<'a> = &'a mut dyn FnMut(Player, FrameNumber, &mut [u8]);

/// Each list has the local players' inputs in turn.
pub(super) struct Controls {
    players: Range<u8>,
    /// What the last frame was given.
    given: Vec<u8>,
    /// What the next is to be given, and whether the pads have been read for it.
    pending: Vec<u8>,
    is_read: bool,
    /// Room for one input.
    reading: Vec<u8>,
}

impl Controls {
    pub(super) fn new(players: Range<u8>, input_bytes: usize) -> Self {
        let blank = vec![0; players.len() * input_bytes];
        Self { players, given: blank.clone(), pending: blank, is_read: false, reading: vec![0; input_bytes] }
    }

    pub(super) fn players(&self) -> impl Iterator<Item = Player> + use<> {
        self.players.clone().map(Player)
    }

    pub(super) fn read(&mut self, game: &dyn AnyGame, frame: FrameNumber, read_input: ReadInput) {
        let (players, reading) = (self.players(), self.reading.as_mut_slice());
        let latches = self.given.chunks(reading.len()).zip(self.pending.chunks_mut(reading.len()));
        for (player, (given, pending)) in players.zip(latches) {
            read_input(player, frame, reading);
            if self.is_read {
                if reading == given {
                    // A button that went down and up again is down for one frame.
                    continue;
                }
                game.latch(pending, reading);
            }
            pending.copy_from_slice(reading);
        }
        self.is_read = true;
    }

    /// Drops what has been read for the next frame.
    pub(super) fn forget(&mut self) {
        self.is_read = false;
    }

    /// The local players' inputs for a new frame.
    pub(super) fn take(&mut self) -> &[u8] {
        self.given.copy_from_slice(&self.pending);
        self.is_read = false;
        &self.given
    }
}
