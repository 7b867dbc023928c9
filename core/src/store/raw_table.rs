//! A table of any row type, as pages of bytes, that notes which pages are written.
//!
//! The first write to a page after a save copies the page's old bytes to an undo log, and the
//! first after a hash queues the page to be hashed again. Later writes cost one comparison.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice;

use super::buffer::{Buffer, zeroed};
use super::hash::{HashParts, Part};
use super::page_hashes::PageHashes;
use super::schema::Layout;
use crate::error::Error;

/// How files, hashes and reports know a primary table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    pub name: &'static str,
    pub part: Part,
    pub layout: &'static Layout,
}

/// The page's bytes at the last save are in the undo log.
const LOGGED: u8 = 1;
/// The page is queued to be hashed. A derived table ignores this mark.
const UNHASHED: u8 = 2;
/// Another write to the page needs no more bookkeeping.
const WRITTEN: u8 = LOGGED | UNHASHED;

/// In a sealed record, the number of each page takes this much room.
const PAGE_NUMBER_BYTES: usize = size_of::<u32>();

pub(crate) struct RawTable {
    /// Call [`Self::note_write`] before changing it.
    pub(super) rows: Buffer,
    row_size: usize,
    page_size: usize,
    /// Atomic only so that hashing, a reader, can clear [`UNHASHED`].
    marks: Box<[AtomicU8]>,
    /// Pages from here on have never been written.
    extent: usize,
    /// Off until the first save, so that a world without a history pays nothing.
    logging: bool,
    undo_pages: Vec<u32>,
    undo_bytes: Vec<u8>,
    primary: Option<(Identity, PageHashes)>,
}

pub(super) fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

impl RawTable {
    /// At least `len` rows of zeros. Without an identity, the table is derived.
    pub(super) fn new(
        len: usize,
        row_size: usize,
        page_rows: usize,
        identity: Option<Identity>,
    ) -> Result<Self, Error> {
        let (pages, page_size) = (len.div_ceil(page_rows), page_rows * row_size);
        let primary = match identity {
            Some(identity) => Some((identity, PageHashes::new(identity.name, pages, page_size)?)),
            None => None,
        };
        Ok(Self {
            rows: Buffer::new(pages.checked_mul(page_size).ok_or(Error::OutOfMemory)?)?,
            row_size,
            page_size,
            marks: zeroed(pages)?,
            extent: 0,
            logging: false,
            undo_pages: Vec::new(),
            undo_bytes: Vec::new(),
            primary,
        })
    }

    /// `None` for a derived table.
    #[inline]
    pub(crate) fn identity(&self) -> Option<&Identity> {
        self.primary.as_ref().map(|(identity, _)| identity)
    }

    pub(crate) fn row_size(&self) -> usize {
        self.row_size
    }

    pub(crate) fn row_capacity(&self) -> usize {
        self.rows.bytes().len() / self.row_size
    }

    /// The number of leading pages, beyond which all are zero.
    #[inline(always)]
    pub(super) fn extent(&self) -> usize {
        self.extent
    }

    pub(super) fn page_size(&self) -> usize {
        self.page_size
    }

    /// `None` for a derived table.
    pub(super) fn page_hashes(&self) -> Option<&PageHashes> {
        self.primary.as_ref().map(|(_, hashes)| hashes)
    }

    pub(super) fn used(&self) -> &[u8] {
        &self.rows.bytes()[..self.extent * self.page_size]
    }

    /// The rows up to the last that is not zero.
    pub(crate) fn trimmed(&self) -> &[u8] {
        let end = self.used().iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        &self.used()[..end.next_multiple_of(self.row_size)]
    }

    /// The first row from `start` on that is not zero.
    pub(super) fn next_occupied(&self, start: usize) -> Option<usize> {
        let zeros = self.used().get(start * self.row_size..)?.iter().position(|&byte| byte != 0)?;
        Some(start + zeros / self.row_size)
    }

    /// Makes the leading rows equal `bytes` and the rest zero, writing only the pages that differ.
    pub(crate) fn assign(&mut self, bytes: &[u8]) {
        let mut sources = bytes.chunks(self.page_size);
        for page in 0..self.extent.max(sources.len()) {
            let source = sources.next().unwrap_or_default();
            let (head, tail) = self.page(page).split_at(source.len());
            if head != source || !is_zero(tail) {
                self.note_write(page);
                let (head, tail) = self.page_mut(page).split_at_mut(source.len());
                head.copy_from_slice(source);
                tail.fill(0);
            }
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        let hashes = self.primary.as_ref().map_or(0, |(_, hashes)| hashes.memory_bytes());
        let log = PAGE_NUMBER_BYTES * self.undo_pages.capacity() + self.undo_bytes.capacity();
        self.rows.bytes().len() + self.marks.len() + hashes + log
    }

    #[inline]
    pub(super) fn page(&self, page: usize) -> &[u8] {
        &self.rows.bytes()[page * self.page_size..][..self.page_size]
    }

    #[inline]
    fn page_mut(&mut self, page: usize) -> &mut [u8] {
        &mut self.rows.bytes_mut()[page * self.page_size..][..self.page_size]
    }

    #[inline(always)]
    pub(super) fn note_write(&mut self, page: usize) {
        if *self.marks[page].get_mut() != WRITTEN {
            self.first_write(page);
        }
    }

    #[cold]
    #[inline(never)]
    fn first_write(&mut self, page: usize) {
        if self.logging && *self.marks[page].get_mut() & LOGGED == 0 {
            self.undo_pages.push(page as u32);
            self.undo_bytes.extend_from_slice(&self.rows.bytes()[page * self.page_size..][..self.page_size]);
        }
        self.queue_hash(page);
        *self.marks[page].get_mut() = WRITTEN;
        self.extent = self.extent.max(page + 1);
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
}

/// The hashes of a group of tables. Two threads must not take them at once.
pub(crate) fn hash_parts(tables: &[RawTable]) -> HashParts {
    let mut parts = HashParts::default();
    for table in tables {
        let Some((identity, hashes)) = &table.primary else { continue };
        let take_page = |page: usize| {
            table.marks[page].store(table.marks[page].load(Relaxed) & !UNHASHED, Relaxed);
            table.page(page)
        };
        parts.add(identity.part, hashes.cached().unwrap_or_else(|| hashes.refresh(take_page)));
    }
    parts
}

/// The same values, without the cached page hashes.
#[cfg(feature = "testing")]
pub(crate) fn hash_parts_from_scratch(tables: &[RawTable]) -> HashParts {
    let mut parts = HashParts::default();
    for table in tables {
        let Some((identity, hashes)) = &table.primary else { continue };
        parts.add(identity.part, hashes.sum_of(table.rows.bytes().chunks(table.page_size)));
    }
    parts
}

/// The undo log, and the records that it is sealed into: the numbers of some pages, and then their bytes.
impl RawTable {
    /// Starts an empty undo log from the present rows.
    #[inline]
    pub(super) fn start_log(&mut self) {
        self.forget_undo();
        if !self.logging {
            self.logging = true;
            // Until now, pages were marked without being logged.
            self.marks[..self.extent].iter_mut().for_each(|mark| *mark.get_mut() &= !LOGGED);
            self.undo_pages.reserve_exact(self.marks.len());
        }
    }

    #[inline]
    fn forget_undo(&mut self) {
        for &page in &self.undo_pages {
            *self.marks[page as usize].get_mut() &= !LOGGED;
        }
        self.undo_pages.clear();
        self.undo_bytes.clear();
    }

    /// The pages that have been written since the last save, as they were then.
    pub(super) fn logged_pages(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.undo_pages.iter().map(|&page| page as usize).zip(self.undo_bytes.chunks_exact(self.page_size))
    }

    /// The length of the record that [`Self::seal`] would write.
    #[inline]
    pub(super) fn log_size(&self) -> usize {
        self.undo_pages.len() * PAGE_NUMBER_BYTES + self.undo_bytes.len()
    }

    /// Moves the undo log into `record`.
    pub(super) fn seal(&mut self, record: &mut [u8]) {
        let (pages, bytes) = record.split_at_mut(PAGE_NUMBER_BYTES * self.undo_pages.len());
        pages.copy_from_slice(cast_slice(&self.undo_pages));
        bytes.copy_from_slice(&self.undo_bytes);
        self.forget_undo();
    }

    /// The pages of a record.
    #[inline]
    pub(super) fn entries<'a>(&self, record: &'a [u8]) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let (size, count) = (self.page_size, record.len() / (self.page_size + PAGE_NUMBER_BYTES));
        let (pages, bytes) = record.split_at(count * PAGE_NUMBER_BYTES);
        let pages = pages.as_chunks().0.iter().enumerate();
        pages.map(move |(entry, &page)| (u32::from_le_bytes(page) as usize, &bytes[entry * size..][..size]))
    }

    /// Takes the last record back into the log, as if the save that sealed it had not happened.
    pub(super) fn unseal(&mut self, record: &[u8]) {
        // Where both hold a page, the record's copy is the older one and wins.
        self.entries(record).for_each(|(page, _)| *self.marks[page].get_mut() &= !LOGGED);
        let mut kept = 0;
        for entry in 0..self.undo_pages.len() {
            let page = self.undo_pages[entry];
            if *self.marks[page as usize].get_mut() & LOGGED != 0 {
                let start = entry * self.page_size;
                self.undo_bytes.copy_within(start..start + self.page_size, kept * self.page_size);
                self.undo_pages[kept] = page;
                kept += 1;
            }
        }
        self.undo_pages.truncate(kept);
        self.undo_bytes.truncate(kept * self.page_size);
        for (page, bytes) in self.entries(record) {
            *self.marks[page].get_mut() |= LOGGED;
            self.undo_pages.push(page as u32);
            self.undo_bytes.extend_from_slice(bytes);
        }
    }

    /// Takes back the writes since the last save.
    #[inline]
    pub(super) fn undo_log(&mut self) {
        for entry in 0..self.undo_pages.len() {
            let (page, size) = (self.undo_pages[entry] as usize, self.page_size);
            self.rows.bytes_mut()[page * size..][..size].copy_from_slice(&self.undo_bytes[entry * size..][..size]);
            self.queue_hash(page);
        }
        self.forget_undo();
    }

    /// Takes back the writes of a record, but for the pages that an older one has just restored. The log must
    /// be empty before the first, and be started anew after the last.
    pub(super) fn undo_record(&mut self, record: &[u8]) {
        for (page, old) in self.entries(record) {
            if *self.marks[page].get_mut() & LOGGED == 0 {
                *self.marks[page].get_mut() |= LOGGED;
                self.undo_pages.push(page as u32);
                self.page_mut(page).copy_from_slice(old);
                self.queue_hash(page);
            }
        }
    }
}

impl Clone for RawTable {
    /// Copies the used rows only, with the undo log.
    fn clone(&self) -> Self {
        let mut copy =
            Self::new(self.row_capacity(), self.row_size, self.page_size / self.row_size, self.identity().copied())
                .unwrap_or_else(|_| std::alloc::handle_alloc_error(std::alloc::Layout::for_value(self.rows.bytes())));
        copy.rows.bytes_mut()[..self.used().len()].copy_from_slice(self.used());
        (0..self.extent).for_each(|page| copy.queue_hash(page));
        self.undo_pages.iter().for_each(|&page| *copy.marks[page as usize].get_mut() |= LOGGED);
        copy.undo_pages.reserve_exact(self.undo_pages.capacity());
        copy.undo_pages.extend_from_slice(&self.undo_pages);
        copy.undo_bytes.clone_from(&self.undo_bytes);
        (copy.extent, copy.logging) = (self.extent, self.logging);
        copy
    }
}
