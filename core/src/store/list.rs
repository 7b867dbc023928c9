//! A list of primary rows with a fixed capacity.

use super::{Derived, Part, Schema, Table, tables};
use crate::error::Error;

tables! {
    /// No row in the list may be all zeros, so its length follows from the rows.
    struct List<R: Schema> {
        rows: Table<u32, R>,
        len: Derived<(), u32>,
    }
}

impl<R: Schema> List<R> {
    pub(crate) fn new(name: &'static str, part: Part, capacity: u32) -> Result<Self, Error> {
        Ok(Self { rows: Table::new(name, part, capacity as usize)?, len: Derived::new(1)? })
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[R] {
        &self.rows.used()[..self.len[()] as usize]
    }

    pub(crate) fn push(&mut self, row: R) {
        self.rows[self.len[()]] = row;
        self.len[()] += 1;
    }

    /// Sorts the rows from `start` on. No two may have the same key.
    pub(crate) fn sort_from<Order: Ord>(&mut self, start: usize, key: impl Fn(&R) -> Order) {
        let end = self.len[()] as usize;
        if end > start + 1 {
            self.rows.slice_mut(start..end).sort_unstable_by_key(key);
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        (0..self.len[()]).for_each(|index| self.rows[index] = R::zeroed());
        self.len.clear(());
    }

    /// Finds the length of a loaded list. A gap becomes a row of zeros, for its owner to refuse.
    pub(crate) fn rebuild(&mut self) {
        self.len[()] = self.rows.keys().last().map_or(0, |index| index + 1);
    }
}
