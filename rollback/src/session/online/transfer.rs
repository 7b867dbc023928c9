//! An agreed state on its way to a follower: a patch to the start, which the follower has too, in compressed parts.

use super::context::{Context, Fault};
use crate::Error;
use crate::net::{MAX_UNPACKED_BYTES, Refusal, Transfer};
use crate::stage::Stage;

/// Each takes about 0.3 ms to compress.
const PART_BYTES: usize = 1 << 15;
/// So many are compressed in each tick, unless it would then take more ticks than the most.
const PARTS_PER_TICK: usize = 2;
const MAX_PACKING_TICKS: usize = 120;
/// Deflate's quickest.
const COMPRESSION_LEVEL: u8 = 1;

/// A transfer that is being compressed.
pub(super) struct Packing {
    plain: Vec<u8>,
    transfer: Transfer,
}

impl Packing {
    pub(super) fn begin(context: &Context, stage: &Stage) -> Result<Self, Refusal> {
        let patch = stage.simulation.patch(&context.start, false).map_err(|_| Refusal::TooLarge)?;
        let plain = patch.into_bytes();
        if plain.len() > MAX_UNPACKED_BYTES {
            return Err(Refusal::TooLarge);
        }
        Ok(Self { plain, transfer: Transfer { frame: stage.simulation.agreed, parts: Vec::new() } })
    }

    /// The size of the parts so far.
    pub(super) fn bytes(&self) -> usize {
        self.transfer.parts.iter().map(Vec::len).sum()
    }

    /// Does one tick's share.
    pub(super) fn advance(&mut self) {
        let (parts, packed) = (self.plain.chunks(PART_BYTES), &mut self.transfer.parts);
        let count = parts.len();
        for part in parts.skip(packed.len()).take(PARTS_PER_TICK.max(count.div_ceil(MAX_PACKING_TICKS))) {
            packed.push(miniz_oxide::deflate::compress_to_vec(part, COMPRESSION_LEVEL));
        }
    }

    /// The transfer, once it is complete.
    pub(super) fn finish(&mut self) -> Option<Transfer> {
        let is_complete = self.transfer.parts.len() == self.plain.len().div_ceil(PART_BYTES);
        is_complete.then(|| Transfer { parts: std::mem::take(&mut self.transfer.parts), ..self.transfer })
    }
}

/// Appends a part to those that have come.
pub(super) fn unpack_part(plain: &mut Vec<u8>, part: &[u8]) -> Result<(), Fault> {
    match miniz_oxide::inflate::decompress_to_vec_with_limit(part, PART_BYTES) {
        Ok(part) if plain.len() + part.len() <= MAX_UNPACKED_BYTES => {
            plain.extend(part);
            Ok(())
        }
        _ => Err(Fault::Theirs(DAMAGED)),
    }
}

const DAMAGED: &str = "the state that it sent is damaged";

/// Goes on from the state in `plain`, which is all the parts of a transfer.
pub(super) fn load(context: &mut Context, stage: &mut Stage, plain: &[u8], has_started: bool) -> Result<(), Fault> {
    let state = context.start.apply(plain, MAX_UNPACKED_BYTES).map_err(|_| Fault::Theirs(DAMAGED))?;
    stage.load(&state).map_err(|error| match error {
        Error::Game(_) if !has_started => Fault::Fatal(error),
        _ => Fault::Theirs("the state that it sent does not load"),
    })?;
    context.inputs.ledger.restart_at(state.frame.0);
    Ok(())
}
