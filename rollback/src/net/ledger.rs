//! The inputs of the final frames: what members hand each other when the roster changes, and what
//! followers are fed. It only ever grows at its end, so no final frame is taken back.

use std::collections::VecDeque;

use maul_core::Hash;

use crate::game::Inputs;

/// How far behind a follower may be, and how many frames may wait to be played.
pub(crate) const LEDGER_FRAMES: u32 = 4096;

pub(crate) struct Entry {
    pub inputs: Inputs,
    /// How the frame ended: here, or for a follower among the members.
    pub check: Option<Hash>,
}

pub(crate) struct Ledger {
    /// The bytes of all players' inputs for a frame.
    width: usize,
    first: u32,
    entries: VecDeque<Entry>,
}

impl Ledger {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, first: 0, entries: VecDeque::new() }
    }

    /// Empties it, for a state that comes without the frames before it.
    pub(crate) fn restart_at(&mut self, frame: u32) {
        self.first = frame;
        self.entries.clear();
    }

    pub(crate) fn first(&self) -> u32 {
        self.first
    }

    /// The number of final frames.
    pub(crate) fn end(&self) -> u32 {
        self.first + self.entries.len() as u32
    }

    pub(crate) fn get(&self, frame: u32) -> Option<&Entry> {
        self.entries.get(frame.checked_sub(self.first)? as usize)
    }

    /// The entry of the frame before `frame`.
    pub(crate) fn before(&self, frame: u32) -> Option<&Entry> {
        self.get(frame.checked_sub(1)?)
    }

    pub(crate) fn push(&mut self, inputs: Inputs, check: Option<Hash>) {
        self.entries.push_back(Entry { inputs, check });
    }

    pub(crate) fn set_check(&mut self, frame: u32, check: Hash) {
        if let Some(entry) = frame.checked_sub(self.first).and_then(|place| self.entries.get_mut(place as usize)) {
            entry.check = Some(check);
        }
    }

    /// Keeps [`LEDGER_FRAMES`] behind the frame `agreed`.
    pub(crate) fn trim(&mut self, agreed: u32) {
        while self.first + LEDGER_FRAMES < agreed && self.entries.pop_front().is_some() {
            self.first += 1;
        }
    }

    /// The last final frame's input bytes, or zeros.
    pub(crate) fn latest_inputs(&self) -> Vec<u8> {
        self.entries.back().map_or_else(|| vec![0; self.width], |entry| entry.inputs.bytes.clone())
    }

    /// Each frame's byte of presence and its inputs.
    pub(crate) fn encode(&self, frames: std::ops::Range<u32>) -> Vec<u8> {
        let inputs = frames.map_while(|frame| self.get(frame)).map(|entry| &entry.inputs);
        inputs.flat_map(|inputs| std::iter::once(&inputs.present).chain(&inputs.bytes)).copied().collect()
    }

    /// Whether any of the encoded frames from `first` on was played otherwise here.
    pub(crate) fn contradicts(&self, first: u32, encoded: &[u8]) -> bool {
        let mut frames = (first..u32::MAX).zip(encoded.chunks_exact(1 + self.width));
        frames.any(|(number, theirs)| {
            self.get(number).is_some_and(|ours| ours.inputs.present != theirs[0] || ours.inputs.bytes != theirs[1..])
        })
    }

    /// Appends those of the encoded frames from `first` on that come next, up to the frame `end`.
    pub(crate) fn adopt(&mut self, first: u32, encoded: &[u8], end: u32) {
        let Some(known) = self.end().checked_sub(first) else { return };
        let room = end.saturating_sub(self.end());
        for frame in encoded.chunks_exact(1 + self.width).skip(known as usize).take(room as usize) {
            self.push(Inputs { present: frame[0], bytes: frame[1..].to_vec() }, None);
        }
    }
}
