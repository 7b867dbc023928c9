//! Recorded ops, in memory.

use std::fmt;
use std::panic::Location;

use super::{AnyOp, Call};
use crate::error::Error;
use crate::store::bytes::{Reader, write_varint};
use crate::types::Argument;

/// The calls that changed a world, in order, with every float's exact bits.
#[derive(Clone, Debug, Default)]
pub struct OpLog {
    bytes: Vec<u8>,
    sites: Vec<&'static Location<'static>>,
}

impl OpLog {
    /// The encoded ops, which [`Op::decode`] reads. They hold no call sites, so they are the same
    /// for every build of a game.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// For each op, the place in the caller's source that made it.
    pub fn sites(&self) -> &[&'static Location<'static>] {
        &self.sites
    }

    /// Empties the log, and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.sites.clear();
    }

    /// Puts all but the first `kept` ops down to `site`.
    pub(crate) fn reattribute(&mut self, kept: usize, site: &'static Location<'static>) {
        self.sites[kept..].fill(site);
    }

    pub(crate) fn push<C: Call>(&mut self, target: C::Target, op: &C, site: &'static Location<'static>) {
        write_varint(&mut self.bytes, C::OPCODE.into());
        target.encode(&mut self.bytes);
        op.encode(&mut self.bytes);
        self.sites.push(site);
    }
}

/// One recorded call. It prints with its arguments, and a [`Replayer`](crate::Replayer) applies it.
#[derive(Clone)]
pub struct Op(pub(crate) AnyOp);

impl Op {
    /// Reads the ops in the bytes of an [`OpLog`]. It stops after the first [`Error::Damaged`].
    pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Result<Self, Error>> {
        let mut reader = Reader::new(bytes);
        std::iter::from_fn(move || {
            let op = (!reader.is_empty()).then(|| AnyOp::decode(&mut reader))?;
            Some(op.map(Self).inspect_err(|_| reader = Reader::new(&[])))
        })
    }

    /// The op's stable name, such as `apply_impulse`.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Whether both call the same function on the same object, whatever their arguments.
    pub fn is_same_call(&self, other: &Self) -> bool {
        self.0.encoded()[0] == other.0.encoded()[0]
    }
}

/// Floats are compared by their bits.
impl PartialEq for Op {
    fn eq(&self, other: &Self) -> bool {
        self.0.encoded() == other.0.encoded()
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            AnyOp::RestoreSnapshot((), op) => write!(f, "{}({} bytes)", self.name(), op.snapshot.len()),
            op => op.fmt(f),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
