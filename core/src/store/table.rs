//! A fixed array of plain rows: the typed index over a [`RawTable`], which does all the work.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::hash::Part;
use super::raw_table::{Identity, RawTable};
use super::schema::Schema;
use crate::error::Error;

/// What a table is indexed by.
pub(crate) trait Key: Copy {
    const MAX_PAGE_ROWS: usize = 32;
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

impl Key for u32 {
    #[inline(always)]
    fn from_index(index: usize) -> Self {
        index as u32
    }
    #[inline(always)]
    fn index(self) -> usize {
        self as usize
    }
}

/// The key of a table with a single row.
impl Key for () {
    const MAX_PAGE_ROWS: usize = 1;
    fn from_index(_: usize) {}
    #[inline(always)]
    fn index(self) -> usize {
        0
    }
}

/// Primary state: restored, hashed and stored in files.
pub(crate) type Table<K, R> = Rows<K, R, true>;
/// Derived state: restored, but rebuilt on load. It must never influence a result.
pub(crate) type Derived<K, R> = Rows<K, R, false>;

/// Smaller pages waste less on unchanged neighbours; larger ones spend less on bookkeeping.
const MAX_PAGE_BYTES: usize = 512;

#[repr(transparent)]
pub(crate) struct Rows<K, R, const PRIMARY: bool> {
    raw: RawTable,
    types: PhantomData<(K, R)>,
}

impl<K: Key, R: Schema> Table<K, R> {
    #[inline]
    pub(crate) fn new(name: &'static str, part: Part, len: usize) -> Result<Self, Error> {
        let identity = Identity { name, part, layout: R::LAYOUT };
        Ok(Self { raw: RawTable::new(len, size_of::<R>(), Self::PAGE_ROWS, Some(identity))?, types: PhantomData })
    }
}

impl<K: Key, R: Pod> Derived<K, R> {
    #[inline]
    pub(crate) fn new(len: usize) -> Result<Self, Error> {
        Ok(Self { raw: RawTable::new(len, size_of::<R>(), Self::PAGE_ROWS, None)?, types: PhantomData })
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> Rows<K, R, PRIMARY> {
    const PAGE_ROWS: usize = match MAX_PAGE_BYTES / size_of::<R>() {
        0 => 1,
        fitting if fitting >= K::MAX_PAGE_ROWS => K::MAX_PAGE_ROWS,
        fitting => 1 << fitting.ilog2(),
    };

    /// The leading rows, beyond which all are zero.
    #[inline]
    pub(crate) fn used(&self) -> &[R] {
        cast_slice(&self.raw.rows.bytes()[..self.raw.extent() * Self::PAGE_ROWS * size_of::<R>()])
    }

    /// The keys of the rows that are not zero, in ascending order.
    pub(crate) fn keys(&self) -> Occupied<'_, K> {
        Occupied { table: &self.raw, next: 0, key: PhantomData }
    }

    /// The same with their rows.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = (K, &R)> {
        self.keys().map(|key| (key, &self[key]))
    }

    /// Writes `row` only if its bits differ, which keeps an unchanged page out of saves and hashes.
    #[inline]
    pub(crate) fn set(&mut self, key: K, row: R) {
        if bytemuck::bytes_of(&self[key]) != bytemuck::bytes_of(&row) {
            self[key] = row;
        }
    }

    /// A run of rows, all noted as written.
    pub(crate) fn slice_mut(&mut self, rows: Range<usize>) -> &mut [R] {
        (rows.start / Self::PAGE_ROWS..rows.end.div_ceil(Self::PAGE_ROWS)).for_each(|page| self.raw.note_write(page));
        &mut cast_slice_mut(self.raw.rows.bytes_mut())[rows]
    }

    #[inline]
    pub(crate) fn clear(&mut self, key: K) {
        self.set(key, R::zeroed());
    }
}

/// From [`Rows::keys`].
pub(crate) struct Occupied<'a, K> {
    table: &'a RawTable,
    next: usize,
    key: PhantomData<K>,
}

impl<K: Key> Iterator for Occupied<'_, K> {
    type Item = K;
    fn next(&mut self) -> Option<K> {
        let row = self.table.next_occupied(self.next)?;
        self.next = row + 1;
        Some(K::from_index(row))
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> Index<K> for Rows<K, R, PRIMARY> {
    type Output = R;
    #[inline(always)]
    fn index(&self, key: K) -> &R {
        self.raw.rows.row(key.index() as u32)
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> IndexMut<K> for Rows<K, R, PRIMARY> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut R {
        self.raw.note_write(key.index() / Self::PAGE_ROWS);
        self.raw.rows.row_mut(key.index() as u32)
    }
}

impl<K, R, const PRIMARY: bool> Clone for Rows<K, R, PRIMARY> {
    #[inline]
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), types: PhantomData }
    }
}
