//! An opened tape.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use maul_core::{Backend, Op, World};

use crate::block::{self, Block, Kind};
use crate::records::{self, FrameRecord, Header, Keyframe, StoredFrame};
use crate::{Error, Playback};

/// A tape whose checksums all match and whose frames all parse.
///
/// One that was cut short, by a crash for instance, opens with the frames that are whole: see
/// [`Self::is_complete`].
#[derive(Clone)]
pub struct Tape {
    bytes: Vec<u8>,
    format: u32,
    header: Header,
    keyframe: Block,
    frame_blocks: Vec<Block>,
    frame_count: u32,
    op_counts: BTreeMap<&'static str, u64>,
    complete: bool,
}

impl Tape {
    /// Reads the tape in a file.
    ///
    /// # Errors
    /// [`Error::Io`], and those of [`Self::from_bytes`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_bytes(std::fs::read(path)?)
    }

    /// Reads a tape.
    ///
    /// # Errors
    /// [`Error::NotATape`]; [`Error::Format`]; [`Error::Damaged`] with the place and the cause.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        let (format, blocks) = block::scan(&bytes)?;
        let complete = blocks.last().is_some_and(|block| block.kind == Kind::End);
        let mut blocks = blocks[..blocks.len() - usize::from(complete)].iter().cloned();
        let expect = |block: Option<Block>, kind: Kind| match block {
            Some(block) if block.kind == kind => Ok(block),
            Some(block) => Err(Error::damaged(
                block.offset,
                format_args!("it is a {:?} block where a {kind:?} block belongs", block.kind),
            )),
            None => Err(Error::damaged(bytes.len(), "the tape ends before its starting state does")),
        };
        let header = expect(blocks.next(), Kind::Header)?;
        let header = records::decode_header(&header.unpack(&bytes)?, header.offset)?;
        let keyframe = expect(blocks.next(), Kind::Keyframe)?;
        let frame_blocks = blocks.map(|block| expect(Some(block), Kind::Frames)).collect::<Result<_, _>>()?;
        let mut tape = Self {
            bytes,
            format,
            header,
            keyframe,
            frame_blocks,
            frame_count: 0,
            op_counts: BTreeMap::new(),
            complete,
        };
        tape.take_stock()?;
        Ok(tape)
    }

    /// Parses every frame and op once, so that damage is reported before any of it is used.
    fn take_stock(&mut self) -> Result<(), Error> {
        let input_bytes =
            self.header.match_info.as_ref().map_or(0, |info| usize::from(info.players) * usize::from(info.input_bytes));
        for block in &self.frame_blocks {
            for frame in frames_in(block, &self.bytes)? {
                let in_frame = |cause: &dyn fmt::Display| {
                    Error::damaged(block.offset, format_args!("in frame {}: {cause}", self.frame_count))
                };
                if frame.inputs.len() != input_bytes {
                    return Err(in_frame(&"the inputs are not of the size that the header gives"));
                }
                for op in Op::decode(&frame.ops) {
                    *self.op_counts.entry(op.map_err(|cause| in_frame(&cause))?.name()).or_default() += 1;
                }
                self.frame_count =
                    self.frame_count.checked_add(1).ok_or_else(|| in_frame(&"there are too many frames"))?;
            }
        }
        Ok(())
    }

    /// The version of its file format.
    pub fn format(&self) -> u32 {
        self.format
    }

    /// What it says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether its writer finished it. If not, frames may be missing from its end.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The number of whole frames.
    pub fn frame_count(&self) -> u32 {
        self.frame_count
    }

    /// How often each op occurs, in alphabetical order of name.
    pub fn op_counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.op_counts.iter().map(|(&name, &count)| (name, count))
    }

    /// Its size in bytes.
    pub fn byte_len(&self) -> usize {
        self.bytes.len()
    }

    /// Its frames, from frame 0 on.
    pub fn frames(&self) -> impl Iterator<Item = FrameRecord> {
        (0..).map_while(|index| self.frame_block(index)).flatten()
    }

    pub(crate) fn frame_block(&self, index: usize) -> Option<Vec<FrameRecord>> {
        self.frame_blocks
            .get(index)
            .map(|block| frames_in(block, &self.bytes).expect("the block parsed when the tape was opened"))
    }

    /// The world before frame 0, and the game's serialised state.
    ///
    /// # Errors
    /// [`Error::Damaged`] or [`Error::World`] if the stored state does not load.
    pub fn start(&self) -> Result<(World, Vec<u8>), Error> {
        let payload = self.keyframe.unpack(&self.bytes)?;
        let keyframe: Keyframe = records::decode(&mut payload.as_slice(), self.keyframe.offset)?;
        Ok((World::from_snapshot(keyframe.world)?, keyframe.game.to_vec()))
    }

    /// Replays every frame, checks its hashes, and returns the world that the last one ends in.
    ///
    /// # Errors
    /// Those of [`Playback::new`] and [`Playback::advance`].
    pub fn verify(&self, backend: Backend) -> Result<World, Error> {
        let mut playback = Playback::new(self, backend)?;
        while playback.advance()? {}
        Ok(playback.into_world())
    }

    /// Brings `world` to the state that the tape ends in, by replaying and checking all of it. If
    /// anything fails, the world stays as it was.
    ///
    /// # Errors
    /// Those of [`Self::verify`]; [`Error::Damaged`] if the tape was cut short; [`Error::World`] if
    /// the world is recording or has other capacities.
    #[doc(alias = "m2World_ReplayJournal")]
    pub fn replay_into(&self, world: &mut World) -> Result<(), Error> {
        if world.is_recording() {
            return Err(maul_core::Error::AlreadyRecording.into());
        }
        if !self.complete {
            return Err(Error::damaged(self.bytes.len(), "the tape was cut short"));
        }
        Ok(world.restore(&self.verify(world.backend())?.snapshot())?)
    }
}

fn frames_in(block: &Block, tape: &[u8]) -> Result<Vec<FrameRecord>, Error> {
    let (payload, mut frames) = (block.unpack(tape)?, Vec::new());
    let mut rest = payload.as_slice();
    while !rest.is_empty() {
        let (inputs, ops, parts, game): StoredFrame = records::decode(&mut rest, block.offset)?;
        frames.push(FrameRecord { inputs: inputs.to_vec(), ops: ops.to_vec(), parts, game });
    }
    Ok(frames)
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tape = f.debug_struct("Tape");
        tape.field("header", &self.header).field("frames", &self.frame_count).field("complete", &self.complete);
        tape.finish_non_exhaustive()
    }
}
