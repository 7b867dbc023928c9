//! Working memory that lasts for one step, and is always written before it is read.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::error::Error;

/// A vector that has its room from the start, and whose clones are empty.
pub(crate) struct ScratchList<T>(Vec<T>);

impl<T: Pod> ScratchList<T> {
    pub(crate) fn new(capacity: u32) -> Result<Self, Error> {
        let mut list = Vec::new();
        list.try_reserve_exact(capacity as usize).map_err(|_| Error::OutOfMemory)?;
        Ok(Self(list))
    }

    /// Makes the first `len` items addressable, and leaves in them whatever was there.
    #[inline]
    pub(crate) fn reach(&mut self, len: usize) -> &mut [T] {
        if self.0.len() < len {
            self.0.resize(len, T::zeroed());
        }
        &mut self.0[..len]
    }

    /// Replaces the contents by `len` copies of `value`.
    #[inline]
    pub(crate) fn reset(&mut self, len: usize, value: T) {
        self.0.clear();
        self.0.resize(len, value);
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.0.capacity() * size_of::<T>()
    }

    /// Fills the list with NaNs and wild indices, to prove that nothing reads it first.
    #[cfg(feature = "testing")]
    pub(crate) fn poison(&mut self) {
        self.reach((self.0.len() + 3).min(self.0.capacity()));
        bytemuck::cast_slice_mut::<T, u8>(&mut self.0).fill(0xff);
    }
}

impl<T> Clone for ScratchList<T> {
    fn clone(&self) -> Self {
        Self(Vec::with_capacity(self.0.capacity()))
    }
}

impl<T> Deref for ScratchList<T> {
    type Target = Vec<T>;
    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for ScratchList<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

/// Declares a struct made of scratch alone, so that no field can escape being poisoned.
macro_rules! scratch {
    ($(#[$meta:meta])* struct $name:ident {
        $($(#[$field_meta:meta])* $visibility:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone)]
        pub(crate) struct $name {
            $($(#[$field_meta])* $visibility $field: $type,)*
        }

        impl $name {
            pub(crate) fn memory_bytes(&self) -> usize {
                0 $(+ self.$field.memory_bytes())*
            }

            #[cfg(feature = "testing")]
            pub(crate) fn poison(&mut self) {
                $(self.$field.poison();)*
            }
        }
    };
}
pub(crate) use scratch;
