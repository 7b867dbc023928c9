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

    /// The rows from `start` on, for sorting. A single row is left out, so that its page is not written.
    pub(crate) fn unsorted_from(&mut self, start: usize) -> &mut [R] {
        let end = self.len[()] as usize;
        if end > start + 1 { self.rows.slice_mut(start..end) } else { &mut [] }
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
