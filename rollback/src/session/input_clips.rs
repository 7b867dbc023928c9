//! Records one player's inputs offline, and plays them back in place of a pad.

use std::collections::BTreeMap;

use crate::Player;

struct Clip {
    inputs: Vec<u8>,
    is_looped: bool,
    /// The frames since it began. A rewind can make it negative.
    position: i64,
}

impl Clip {
    /// The input for the next frame, if the clip has one.
    fn next(&self, width: usize) -> Option<&[u8]> {
        let (position, len) = (usize::try_from(self.position).ok()?, self.inputs.len() / width);
        self.inputs.chunks(width).nth(if self.is_looped { position.checked_rem(len)? } else { position })
    }
}

pub(super) struct InputClips {
    /// The size of one input.
    width: usize,
    recording: BTreeMap<Player, Vec<u8>>,
    playing: BTreeMap<Player, Clip>,
}

impl InputClips {
    pub(super) fn new(width: usize) -> Self {
        Self { width, recording: BTreeMap::new(), playing: BTreeMap::new() }
    }

    pub(super) fn record(&mut self, player: Player) {
        self.recording.insert(player, Vec::new());
    }

    pub(super) fn take_recorded(&mut self, player: Player) -> Vec<u8> {
        self.recording.remove(&player).unwrap_or_default()
    }

    pub(super) fn play(&mut self, player: Player, inputs: &[u8], is_looped: bool) {
        self.playing.insert(player, Clip { inputs: inputs.to_vec(), is_looped, position: 0 });
    }

    pub(super) fn is_playing(&self, player: Player) -> bool {
        self.playing.get(&player).is_some_and(|clip| clip.next(self.width).is_some())
    }

    /// Takes the inputs of a new frame, and puts those of the clips in their places.
    pub(super) fn apply(&mut self, inputs: &mut [u8]) {
        for (player, input) in (0..).map(Player).zip(inputs.chunks_mut(self.width)) {
            if let Some(clip) = self.playing.get_mut(&player) {
                if let Some(next) = clip.next(self.width) {
                    input.copy_from_slice(next);
                }
                clip.position += 1;
            }
            if let Some(recorded) = self.recording.get_mut(&player) {
                recorded.extend_from_slice(input);
            }
        }
    }

    pub(super) fn rewind(&mut self, frames: u32) {
        for recorded in self.recording.values_mut() {
            recorded.truncate(recorded.len().saturating_sub(frames as usize * self.width));
        }
        self.playing.values_mut().for_each(|clip| clip.position -= i64::from(frames));
    }

    /// Has each clip play from its beginning again.
    pub(super) fn restart(&mut self) {
        self.playing.values_mut().for_each(|clip| clip.position = 0);
    }
}
