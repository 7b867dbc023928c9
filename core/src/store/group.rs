//! Structs that are made of tables alone, and can be walked as a slice of them.
#![allow(
    unsafe_code,
    reason = "a walk by calls is either compiled anew for each use, or costs a tenth of a small frame"
)]

use super::raw_table::RawTable;
use super::table::Rows;

/// A group of tables. Saving, restoring, hashing and storing all take this one walk.
///
/// # Safety
/// The type must have the layout of an array of [`RawTable`], and be valid whatever tables that holds.
pub(crate) unsafe trait Tables: Sized {
    const COUNT: usize;

    fn tables(&self) -> &[RawTable] {
        const { assert!(size_of::<Self>() == Self::COUNT * size_of::<RawTable>()) };
        // SAFETY: the implementor vouches for the layout.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), Self::COUNT) }
    }

    fn tables_mut(&mut self) -> &mut [RawTable] {
        // SAFETY: the implementor vouches for the layout, and for whatever is written.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::from_mut(self).cast(), Self::COUNT) }
    }
}

// SAFETY: it is a transparent `RawTable`, and checks each access against that table's length in bytes.
unsafe impl<K, R, const PRIMARY: bool> Tables for Rows<K, R, PRIMARY> {
    const COUNT: usize = 1;
}

/// Declares a struct made of tables alone, so that no field can be left out of the walk.
macro_rules! tables {
    ($(#[$meta:meta])* struct $name:ident $(<$($generic:ident: $bound:path),*>)? {
        $($(#[$field_meta:meta])* $visibility:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone)]
        #[repr(C)]
        pub(crate) struct $name $(<$($generic: $bound),*>)? {
            $($(#[$field_meta])* $visibility $field: $type,)*
        }

        #[allow(unsafe_code)]
        // SAFETY: each field is an array of tables, or `COUNT` would not compile, and `repr(C)` puts them end to end.
        unsafe impl $(<$($generic: $bound),*>)? $crate::store::Tables for $name $(<$($generic),*>)? {
            const COUNT: usize = 0 $(+ <$type as $crate::store::Tables>::COUNT)*;
        }
    };
}
pub(crate) use tables;
