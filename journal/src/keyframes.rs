//! The keyframes of an opened tape.

use std::borrow::Cow;

use maul_core::FrameNumber;

use crate::block::{Block, Kind, MAX_BYTES};
use crate::records::KeyframeRef;
use crate::{Error, Keyframe, delta, origin};

#[derive(Clone)]
struct Entry {
    /// The frame that it comes before.
    frame: FrameNumber,
    block: Block,
}

#[derive(Clone)]
pub(crate) struct Keyframes {
    entries: Vec<Entry>,
    /// The whole keyframes, which the others refer to. The first may be from before the start of the tape.
    origins: Vec<Entry>,
    /// The payload of the last of those.
    last_origin: Vec<u8>,
}

/// The last entry that is not after `frame`.
fn latest(entries: &[Entry], frame: FrameNumber) -> Option<&Entry> {
    entries[..entries.partition_point(|entry| entry.frame <= frame)].last()
}

fn read(block: &Block, tape: &[u8], origin: &[u8], limit: usize) -> Result<Keyframe, Error> {
    let limit = limit.min(MAX_BYTES);
    match block.kind {
        Kind::Patch => {
            origin::apply(KeyframeRef::decode(origin, block.offset)?, &block.unpack(tape)?, block.offset, limit)
        }
        Kind::Delta => {
            let payload = delta::expand(origin, &block.unpack(tape)?, limit).ok_or_else(|| {
                Error::damaged(block.offset, "its keyframe is too large, or does not follow from the first")
            })?;
            Ok(KeyframeRef::decode(&payload, block.offset)?.to_keyframe())
        }
        _ => Ok(KeyframeRef::decode(origin, block.offset)?.to_keyframe()),
    }
}

impl Keyframes {
    pub(crate) fn new(first: &Block, tape: &[u8]) -> Result<Self, Error> {
        let last_origin = first.unpack(tape)?;
        let entry = Entry { frame: KeyframeRef::decode(&last_origin, first.offset)?.frame, block: first.clone() };
        Ok(Self { entries: vec![entry.clone()], origins: vec![entry], last_origin })
    }

    /// Checks the keyframe in `block`, which comes before the frame `next`. If there have been no frames, it is the new
    /// start of the tape. `room` is what all that are stored as differences may yet expand to.
    pub(crate) fn add(&mut self, block: &Block, tape: &[u8], next: FrameNumber, room: &mut usize) -> Result<(), Error> {
        let frame = if block.kind == Kind::Keyframe {
            self.last_origin = block.unpack(tape)?;
            KeyframeRef::decode(&self.last_origin, block.offset)?.frame
        } else {
            let keyframe = read(block, tape, &self.last_origin, *room)?;
            // However little a patch leaves of its origin, applying it reads all of that.
            let read = if block.kind == Kind::Patch { self.last_origin.len() } else { 0 };
            let bytes = read.max(keyframe.world.len() + keyframe.game.len() + keyframe.description.len());
            *room = room.checked_sub(bytes).ok_or(Error::TooLarge { bytes, limit: *room })?;
            keyframe.frame
        };
        let is_new_start = next == self.start() && frame > next && block.kind != Kind::Delta;
        if is_new_start {
            self.entries.clear();
        } else if frame != next || self.contains(next) {
            return Err(Error::damaged(block.offset, "its keyframe is out of place"));
        }
        let entry = Entry { frame, block: block.clone() };
        if block.kind == Kind::Keyframe {
            self.origins.push(entry.clone());
        }
        self.entries.push(entry);
        Ok(())
    }

    pub(crate) fn start(&self) -> FrameNumber {
        self.entries[0].frame
    }

    /// Where the block of the starting state ends.
    pub(crate) fn start_bytes(&self) -> usize {
        self.entries[0].block.end
    }

    pub(crate) fn frames(&self) -> impl DoubleEndedIterator<Item = FrameNumber> {
        self.entries.iter().map(|entry| entry.frame)
    }

    pub(crate) fn contains(&self, frame: FrameNumber) -> bool {
        latest(&self.entries, frame).is_some_and(|entry| entry.frame == frame)
    }

    /// The frame of each whole keyframe.
    pub(crate) fn origins(&self) -> impl DoubleEndedIterator<Item = FrameNumber> {
        self.origins.iter().map(|entry| entry.frame)
    }

    /// The last that is not after `frame`.
    pub(crate) fn get(&self, frame: FrameNumber, tape: &[u8]) -> Option<Result<Keyframe, Error>> {
        let (entry, origin) = (latest(&self.entries, frame)?, latest(&self.origins, frame)?);
        let payload = if self.origins().next_back() == Some(origin.frame) {
            Ok(Cow::Borrowed(self.last_origin.as_slice()))
        } else {
            origin.block.unpack(tape).map(Cow::Owned)
        };
        Some(payload.and_then(|origin| read(&entry.block, tape, &origin, usize::MAX)))
    }
}

#[cfg(test)]
mod tests {
    use maul_core::{World, WorldDef};

    use super::*;
    use crate::block::BlockWriter;
    use crate::records::{self, Header};
    use crate::{Origin, Preface, Tape};

    /// A tape with an empty block of frames, and then patches to frames 500 and on.
    fn crafted(patches: u32, world_patch: &[u8]) -> Vec<u8> {
        let world = World::new(WorldDef::default()).unwrap();
        let origin = Origin::new(&world, Keyframe::new(0, &world, vec![0; 100_000])).unwrap();
        let (mut blocks, mut header) = (BlockWriter::new(Vec::new()).unwrap(), Vec::new());
        records::encode(&(Header::new(None), Preface::default()), &mut header);
        blocks.enqueue(Kind::Header, &header).unwrap();
        blocks.enqueue(Kind::Keyframe, &origin.as_keyframe().encode()).unwrap();
        blocks.enqueue(Kind::Frames, &[]).unwrap();
        for frame in (500..500 + patches).map(FrameNumber) {
            blocks.enqueue(Kind::Patch, &origin.patch(frame, world_patch, &[], "").payload).unwrap();
        }
        blocks.write_queued(usize::MAX).unwrap();
        blocks.sink
    }

    #[test]
    fn a_frame_before_a_later_start_is_not_on_the_tape() {
        assert!(matches!(Tape::from_bytes(crafted(1, &[])).unwrap().frame(499), Err(Error::NoSuchFrame { .. })));
    }

    #[test]
    fn patches_cannot_cause_more_work_than_the_limit_allows() {
        assert!(Tape::from_bytes_within(crafted(5, &[]), 1 << 20).is_ok());
        assert!(matches!(Tape::from_bytes_within(crafted(20, &[]), 1 << 20), Err(Error::TooLarge { .. })));
        // A new table with a zero at 128 MiB, for which no room need be made.
        let far_zero = [1, 1, b't', 0, 1, 1, 0x80, 0x80, 0x80, 0x40, 1, 0];
        assert!(Tape::from_bytes_within(crafted(1, &far_zero), 1 << 20).is_ok());
    }
}
