//! A fixed array of plain rows that notes which pages are written.
//!
//! The first write to a page after a save copies the page's old bytes to an undo log, and the
//! first after a hash queues the page to be hashed again. Later writes cost one comparison.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::hash::{PageHashes, Part};
use super::schema::{Layout, Schema};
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

/// How files, hashes and reports know a primary table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    pub name: &'static str,
    pub part: Part,
    pub layout: &'static Layout,
}

/// Smaller pages waste less on unchanged neighbours; larger ones spend less on bookkeeping.
const MAX_PAGE_BYTES: usize = 512;

/// The page's bytes at the last save are in the undo log.
const LOGGED: u8 = 1;
/// The page is queued to be hashed.
const UNHASHED: u8 = 2;

pub(crate) struct Rows<K, R, const PRIMARY: bool> {
    rows: Box<[R]>,
    /// Atomic only so that hashing, a reader, can clear [`UNHASHED`].
    marks: Box<[AtomicU8]>,
    /// Pages from here on have never been written.
    extent: usize,
    /// Off until the first save, so that a world without a history pays nothing.
    logging: bool,
    undo_pages: Vec<u32>,
    undo_bytes: Vec<u8>,
    primary: Option<(Identity, PageHashes)>,
    key: PhantomData<K>,
}

/// Zeroed memory that the system maps only once it is touched, so unused capacity is free.
pub(super) fn zeroed<T: Zeroable>(len: usize) -> Result<Box<[T]>, Error> {
    bytemuck::try_zeroed_slice_box(len).map_err(|()| Error::OutOfMemory)
}

impl<K: Key, R: Schema> Table<K, R> {
    pub(crate) fn new(name: &'static str, part: Part, len: usize) -> Result<Self, Error> {
        Self::allocate(len, Some(Identity { name, part, layout: R::LAYOUT }))
    }
}

impl<K: Key, R: Pod> Derived<K, R> {
    pub(crate) fn new(len: usize) -> Result<Self, Error> {
        Self::allocate(len, None)
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> Rows<K, R, PRIMARY> {
    const PAGE_ROWS: usize = match MAX_PAGE_BYTES / size_of::<R>() {
        0 => 1,
        fitting if fitting >= K::MAX_PAGE_ROWS => K::MAX_PAGE_ROWS,
        fitting => 1 << fitting.ilog2(),
    };
    const PAGE_BYTES: usize = Self::PAGE_ROWS * size_of::<R>();
    const WRITTEN: u8 = if PRIMARY { LOGGED | UNHASHED } else { LOGGED };

    fn allocate(len: usize, identity: Option<Identity>) -> Result<Self, Error> {
        let pages = len.div_ceil(Self::PAGE_ROWS);
        let with_hashes = |identity: Identity| Ok((identity, PageHashes::new(identity.name, pages, Self::PAGE_BYTES)?));
        Ok(Self {
            rows: zeroed(pages * Self::PAGE_ROWS)?,
            marks: zeroed(pages)?,
            extent: 0,
            logging: false,
            undo_pages: Vec::new(),
            undo_bytes: Vec::new(),
            primary: identity.map(with_hashes).transpose()?,
            key: PhantomData,
        })
    }

    /// The leading rows, beyond which all are zero.
    #[inline]
    pub(crate) fn used(&self) -> &[R] {
        &self.rows[..self.extent * Self::PAGE_ROWS]
    }

    /// The rows that are not zero, in ascending order.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = (K, &R)> {
        let rows = self.used().iter().enumerate();
        rows.filter(|(_, row)| !is_zero(bytemuck::bytes_of(*row))).map(|(index, row)| (K::from_index(index), row))
    }

    /// Writes `row` only if its bits differ, which keeps an unchanged page out of saves and hashes.
    #[inline(always)]
    pub(crate) fn set(&mut self, key: K, row: R) {
        if bytemuck::bytes_of(&self[key]) != bytemuck::bytes_of(&row) {
            self[key] = row;
        }
    }

    /// A run of rows, all noted as written.
    pub(crate) fn slice_mut(&mut self, rows: Range<usize>) -> &mut [R] {
        (rows.start / Self::PAGE_ROWS..rows.end.div_ceil(Self::PAGE_ROWS)).for_each(|page| self.first_write(page));
        &mut self.rows[rows]
    }

    #[inline]
    pub(crate) fn clear(&mut self, key: K) {
        self.set(key, R::zeroed());
    }

    #[inline(always)]
    fn page(&self, page: usize) -> &[u8] {
        cast_slice(&self.rows[page * Self::PAGE_ROWS..][..Self::PAGE_ROWS])
    }

    #[inline(always)]
    fn page_mut(&mut self, page: usize) -> &mut [u8] {
        cast_slice_mut(&mut self.rows[page * Self::PAGE_ROWS..][..Self::PAGE_ROWS])
    }

    #[cold]
    #[inline(never)]
    fn first_write(&mut self, page: usize) {
        self.extent = self.extent.max(page + 1);
        if self.logging && *self.marks[page].get_mut() & LOGGED == 0 {
            self.undo_pages.push(page as u32);
            self.undo_bytes.extend_from_slice(cast_slice(&self.rows[page * Self::PAGE_ROWS..][..Self::PAGE_ROWS]));
        }
        self.queue_hash(page);
        *self.marks[page].get_mut() = Self::WRITTEN;
    }

    #[inline(always)]
    fn queue_hash(&mut self, page: usize) {
        let mark = self.marks[page].get_mut();
        if let Some((_, hashes)) = &mut self.primary
            && *mark & UNHASHED == 0
        {
            *mark |= UNHASHED;
            hashes.queue(page);
        }
    }

    fn forget_undo(&mut self) {
        for page in self.undo_pages.drain(..) {
            *self.marks[page as usize].get_mut() &= !LOGGED;
        }
        self.undo_bytes.clear();
    }

    /// The pages of a record that [`AnyTable::seal`] wrote.
    fn entries(record: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        let (pages, bytes) = record.split_at(record.len() / (Self::PAGE_BYTES + 4) * 4);
        let pages = pages.as_chunks().0.iter().map(|&page| u32::from_le_bytes(page) as usize);
        pages.zip(bytes.chunks_exact(Self::PAGE_BYTES))
    }
}

pub(super) fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

impl<K: Key, R: Pod, const PRIMARY: bool> Index<K> for Rows<K, R, PRIMARY> {
    type Output = R;
    #[inline(always)]
    fn index(&self, key: K) -> &R {
        &self.rows[key.index()]
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> IndexMut<K> for Rows<K, R, PRIMARY> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut R {
        let page = key.index() / Self::PAGE_ROWS;
        if *self.marks[page].get_mut() != Self::WRITTEN {
            self.first_write(page);
        }
        &mut self.rows[key.index()]
    }
}

/// A table of any row type, as bytes.
pub(crate) trait AnyTable {
    /// `None` for a derived table.
    fn identity(&self) -> Option<&Identity>;
    fn row_size(&self) -> usize;
    fn row_capacity(&self) -> usize;
    /// The rows up to the last that is not zero.
    fn trimmed(&self) -> &[u8];
    /// Makes the leading rows equal `bytes` and the rest zero, writing only the pages that differ.
    fn assign(&mut self, bytes: &[u8]);
    fn memory_bytes(&self) -> usize;

    /// The table's share of its part's hash. Two threads must not call it at once.
    fn hash(&self) -> u64;
    /// The same value, without the cached page hashes.
    #[cfg(feature = "testing")]
    fn hash_from_scratch(&self) -> u64;

    /// Starts an empty undo log from the present rows.
    fn start_log(&mut self);
    /// The length of the record that `seal` would write.
    fn log_size(&self) -> usize;
    /// Moves the undo log into `record`.
    fn seal(&mut self, record: &mut [u8]);
    /// Takes the last record back into the log, as if the save that sealed it had not happened.
    fn unseal(&mut self, record: &[u8]);
    /// Takes back the writes since the last save.
    fn undo_log(&mut self);
    /// Takes back the writes of a record, but for the pages that an older one has just restored. The log must
    /// be empty before the first, and be started anew after the last.
    fn undo_record(&mut self, record: &[u8]);
}

impl<K: Key, R: Pod, const PRIMARY: bool> AnyTable for Rows<K, R, PRIMARY> {
    #[inline]
    fn identity(&self) -> Option<&Identity> {
        self.primary.as_ref().filter(|_| PRIMARY).map(|(identity, _)| identity)
    }

    fn row_size(&self) -> usize {
        size_of::<R>()
    }

    fn row_capacity(&self) -> usize {
        self.rows.len()
    }

    fn trimmed(&self) -> &[u8] {
        let last = self.used().iter().rposition(|row| !is_zero(bytemuck::bytes_of(row)));
        cast_slice(&self.rows[..last.map_or(0, |last| last + 1)])
    }

    fn assign(&mut self, bytes: &[u8]) {
        let mut sources = bytes.chunks(Self::PAGE_BYTES);
        for page in 0..self.extent.max(sources.len()) {
            let source = sources.next().unwrap_or_default();
            let (head, tail) = self.page(page).split_at(source.len());
            if head != source || !is_zero(tail) {
                self.first_write(page);
                let (head, tail) = self.page_mut(page).split_at_mut(source.len());
                head.copy_from_slice(source);
                tail.fill(0);
            }
        }
    }

    fn memory_bytes(&self) -> usize {
        let hashes = self.primary.as_ref().map_or(0, |(_, hashes)| hashes.memory_bytes());
        let log = 4 * self.undo_pages.capacity() + self.undo_bytes.capacity();
        size_of_val(&*self.rows) + self.marks.len() + hashes + log
    }

    #[inline]
    fn hash(&self) -> u64 {
        let Some((_, hashes)) = &self.primary else { return 0 };
        hashes.refresh(|page| {
            self.marks[page].store(self.marks[page].load(Relaxed) & !UNHASHED, Relaxed);
            self.page(page)
        })
    }

    #[cfg(feature = "testing")]
    fn hash_from_scratch(&self) -> u64 {
        let pages = cast_slice(&self.rows).chunks(Self::PAGE_BYTES);
        self.primary.as_ref().map_or(0, |(_, hashes)| hashes.sum_of(pages))
    }

    #[inline]
    fn start_log(&mut self) {
        self.forget_undo();
        // Until now, pages were marked without being logged.
        if !std::mem::replace(&mut self.logging, true) {
            self.marks[..self.extent].iter_mut().for_each(|mark| *mark.get_mut() &= !LOGGED);
            self.undo_pages.reserve_exact(self.marks.len());
        }
    }

    #[inline]
    fn log_size(&self) -> usize {
        self.undo_pages.len() * (Self::PAGE_BYTES + 4)
    }

    fn seal(&mut self, record: &mut [u8]) {
        let (pages, bytes) = record.split_at_mut(4 * self.undo_pages.len());
        pages.copy_from_slice(cast_slice(&self.undo_pages));
        bytes.copy_from_slice(&self.undo_bytes);
        self.forget_undo();
    }

    fn unseal(&mut self, record: &[u8]) {
        // Where both hold a page, the record's copy is the older one and wins.
        Self::entries(record).for_each(|(page, _)| *self.marks[page].get_mut() &= !LOGGED);
        let mut kept = 0;
        for entry in 0..self.undo_pages.len() {
            let page = self.undo_pages[entry];
            if *self.marks[page as usize].get_mut() & LOGGED != 0 {
                let start = entry * Self::PAGE_BYTES;
                self.undo_bytes.copy_within(start..start + Self::PAGE_BYTES, kept * Self::PAGE_BYTES);
                self.undo_pages[kept] = page;
                kept += 1;
            }
        }
        self.undo_pages.truncate(kept);
        self.undo_bytes.truncate(kept * Self::PAGE_BYTES);
        for (page, bytes) in Self::entries(record) {
            *self.marks[page].get_mut() |= LOGGED;
            self.undo_pages.push(page as u32);
            self.undo_bytes.extend_from_slice(bytes);
        }
    }

    #[inline]
    fn undo_log(&mut self) {
        for entry in 0..self.undo_pages.len() {
            let page = self.undo_pages[entry] as usize;
            let old = &self.undo_bytes[entry * Self::PAGE_BYTES..][..Self::PAGE_BYTES];
            cast_slice_mut(&mut self.rows[page * Self::PAGE_ROWS..][..Self::PAGE_ROWS]).copy_from_slice(old);
            self.queue_hash(page);
        }
        self.forget_undo();
    }

    fn undo_record(&mut self, record: &[u8]) {
        for (page, old) in Self::entries(record) {
            if *self.marks[page].get_mut() & LOGGED == 0 {
                *self.marks[page].get_mut() |= LOGGED;
                self.undo_pages.push(page as u32);
                self.page_mut(page).copy_from_slice(old);
                self.queue_hash(page);
            }
        }
    }
}

impl<K: Key, R: Pod, const PRIMARY: bool> Clone for Rows<K, R, PRIMARY> {
    /// Copies the used rows only, with the undo log.
    fn clone(&self) -> Self {
        let mut copy = Self::allocate(self.rows.len(), self.identity().copied())
            .unwrap_or_else(|_| std::alloc::handle_alloc_error(std::alloc::Layout::for_value(&*self.rows)));
        copy.rows[..self.used().len()].copy_from_slice(self.used());
        (0..self.extent).for_each(|page| copy.queue_hash(page));
        self.undo_pages.iter().for_each(|&page| *copy.marks[page as usize].get_mut() |= LOGGED);
        let (mut undo_pages, undo_bytes) = (self.undo_pages.clone(), self.undo_bytes.clone());
        undo_pages.reserve_exact(self.undo_pages.capacity() - undo_pages.len());
        Self { extent: self.extent, logging: self.logging, undo_pages, undo_bytes, ..copy }
    }
}

/// A group of tables. Saving, restoring, hashing and storing all take this one walk.
pub(crate) trait Tables {
    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a dyn AnyTable));
    fn each_mut(&mut self, visit: &mut impl FnMut(&mut dyn AnyTable));
}

impl<K: Key, R: Pod, const PRIMARY: bool> Tables for Rows<K, R, PRIMARY> {
    #[inline(always)]
    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a dyn AnyTable)) {
        visit(self);
    }
    #[inline(always)]
    fn each_mut(&mut self, visit: &mut impl FnMut(&mut dyn AnyTable)) {
        visit(self);
    }
}

/// Declares a struct made of tables alone, so that no field can be left out of the walk.
macro_rules! tables {
    ($(#[$meta:meta])* struct $name:ident $(<$($generic:ident: $bound:path),*>)? {
        $($(#[$field_meta:meta])* $visibility:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone)]
        pub(crate) struct $name $(<$($generic: $bound),*>)? {
            $($(#[$field_meta])* $visibility $field: $type,)*
        }

        impl $(<$($generic: $bound),*>)? $crate::store::Tables for $name $(<$($generic),*>)? {
            #[inline]
            fn each<'a>(&'a self, visit: &mut impl FnMut(&'a dyn $crate::store::AnyTable)) {
                $(self.$field.each(visit);)*
            }
            #[inline]
            fn each_mut(&mut self, visit: &mut impl FnMut(&mut dyn $crate::store::AnyTable)) {
                $(self.$field.each_mut(visit);)*
            }
        }
    };
}
pub(crate) use tables;
