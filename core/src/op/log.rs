//! Recorded ops, in memory.

use std::panic::Location;

/// The calls that changed a world, in order, with every float's exact bits.
#[derive(Clone, Debug, Default)]
pub struct OpLog {
    bytes: Vec<u8>,
    sites: Vec<&'static Location<'static>>,
}

impl OpLog {
    /// The encoded ops, which [`Op::decode`](crate::Op::decode) reads. They hold no call sites, so they are the same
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

    /// Adds the op that `encode` appends.
    pub(crate) fn push(&mut self, site: &'static Location<'static>, encode: impl FnOnce(&mut Vec<u8>)) {
        encode(&mut self.bytes);
        self.sites.push(site);
    }
}
