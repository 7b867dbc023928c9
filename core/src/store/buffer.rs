//! Zeroed memory that is read both as bytes and as rows.
#![allow(unsafe_code, reason = "a checked cast would test the alignment at every access to a row")]

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::error::Error;

/// Zeroed memory that the system maps only once it is touched, so unused capacity is free.
pub(super) fn zeroed<T: Zeroable>(len: usize) -> Result<Box<[T]>, Error> {
    bytemuck::try_zeroed_slice_box(len).map_err(|()| Error::OutOfMemory)
}

/// Bytes that are aligned for any row.
pub(super) struct Buffer {
    words: Box<[u64]>,
    /// In bytes, and within `words`.
    len: usize,
}

impl Buffer {
    pub(super) fn new(len: usize) -> Result<Self, Error> {
        Ok(Self { words: zeroed(len.div_ceil(size_of::<u64>()))?, len })
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.len]
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[..self.len]
    }

    /// Panics unless the row at `index` is within the buffer, and aligned.
    #[inline(always)]
    fn require_row<R>(&self, index: u32) {
        const { assert!(align_of::<R>() <= align_of::<u64>()) };
        if (index as u64 + 1) * size_of::<R>() as u64 > self.len as u64 {
            out_of_bounds();
        }
    }

    #[inline(always)]
    pub(super) fn row<R: Pod>(&self, index: u32) -> &R {
        self.require_row::<R>(index);
        // SAFETY: the row is within `words` and aligned, and any bytes are a valid `R`.
        unsafe { &*self.words.as_ptr().cast::<R>().add(index as usize) }
    }

    #[inline(always)]
    pub(super) fn row_mut<R: Pod>(&mut self, index: u32) -> &mut R {
        self.require_row::<R>(index);
        // SAFETY: as in `row`. An `R` has no padding, so writing one leaves every byte defined.
        unsafe { &mut *self.words.as_mut_ptr().cast::<R>().add(index as usize) }
    }
}

#[cold]
#[inline(never)]
fn out_of_bounds() -> ! {
    panic!("a row is beyond the end of its table")
}
