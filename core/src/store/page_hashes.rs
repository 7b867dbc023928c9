//! The hash of one table, kept up to date page by page.
//!
//! A table's hash is the sum of its pages' hashes, each keyed by its table and position, so one
//! page can be replaced without reading the others. A page of zeros counts for nothing, which makes
//! unused capacity and empty tables free.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use xxhash_rust::xxh3::xxh3_64;

use super::buffer::zeroed;
use crate::error::Error;
use crate::math::{GOLDEN_GAMMA, mix64};

/// Scrambles `hash` in a way that is particular to `position`. Only zero gives zero.
#[inline(always)]
pub(super) fn keyed(hash: u64, position: u64) -> u64 {
    mix64(hash.wrapping_mul(position.wrapping_mul(GOLDEN_GAMMA) << 1 | 1))
}

/// One table's page hashes, and the pages written since they were taken.
///
/// The atomics let a reader refresh them. The world's lock orders those readers.
pub(super) struct PageHashes {
    table_key: u64,
    zero_page: u64,
    pages: Box<[AtomicU64]>,
    sum: AtomicU64,
    queue: Vec<u32>,
    /// Whether `queue` has been served. A reader cannot empty it, so the next writer does.
    served: AtomicBool,
}

impl PageHashes {
    pub(super) fn new(name: &str, pages: usize, page_bytes: usize) -> Result<Self, Error> {
        let mut queue = Vec::new();
        queue.try_reserve_exact(pages).map_err(|_| Error::OutOfMemory)?;
        Ok(Self {
            table_key: xxh3_64(name.as_bytes()),
            zero_page: xxh3_64(&zeroed(page_bytes)?),
            pages: zeroed(pages)?,
            sum: AtomicU64::new(0),
            queue,
            served: AtomicBool::new(true),
        })
    }

    #[inline(always)]
    pub(super) fn queue(&mut self, page: usize) {
        if std::mem::take(self.served.get_mut()) {
            self.queue.clear();
        }
        self.queue.push(page as u32);
    }

    /// The sum, unless pages are waiting to be hashed.
    #[inline(always)]
    pub(super) fn cached(&self) -> Option<u64> {
        self.served.load(Relaxed).then(|| self.sum.load(Relaxed))
    }

    /// Hashes the queued pages again, and returns the sum.
    pub(super) fn refresh<'a>(&self, take_page: impl Fn(usize) -> &'a [u8]) -> u64 {
        let mut sum = self.sum.load(Relaxed);
        for &page in &self.queue {
            let page = page as usize;
            let hash = self.page_hash(page, take_page(page));
            sum = sum.wrapping_sub(self.pages[page].load(Relaxed)).wrapping_add(hash);
            self.pages[page].store(hash, Relaxed);
        }
        self.sum.store(sum, Relaxed);
        self.served.store(true, Relaxed);
        sum
    }

    #[cfg(feature = "testing")]
    pub(super) fn sum_of<'a>(&self, pages: impl Iterator<Item = &'a [u8]>) -> u64 {
        pages.enumerate().fold(0, |sum, (page, bytes)| sum.wrapping_add(self.page_hash(page, bytes)))
    }

    /// As of the last refresh.
    pub(super) fn of_page(&self, page: usize) -> u64 {
        self.pages[page].load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn page_hash(&self, page: usize, bytes: &[u8]) -> u64 {
        keyed(xxh3_64(bytes) ^ self.zero_page, self.table_key.wrapping_add(page as u64))
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&*self.pages) + 4 * self.queue.capacity()
    }
}
