//! What the records' lists have in common.

use bytemuck::{Pod, bytes_of};

/// Bit for bit, so that 0 and -0 differ.
#[inline(always)]
pub(super) fn same<T: Pod>(a: &T, b: &T) -> bool {
    // Comparing the slices would call the C library for all but the shortest rows.
    let ((a_words, a_rest), (b_words, b_rest)) = (bytes_of(a).as_chunks(), bytes_of(b).as_chunks());
    let words = a_words.iter().zip(b_words).map(|(&a, &b)| u64::from_ne_bytes(a) ^ u64::from_ne_bytes(b));
    (words.fold(0, |differences, word| differences | word) == 0) & (a_rest == b_rest)
}

/// Empties a list that is to hold `len` items. It grows with a quarter to spare, so a warm one seldom does.
pub(super) fn start<T>(list: &mut Vec<T>, len: usize) {
    list.clear();
    if list.capacity() < len {
        list.reserve_exact(len + len / 4 + 4);
    }
}

/// Loose bodies settle into heaps with about three contacts to every two of them.
pub(super) fn contact_room(contacts: usize, bodies: usize) -> usize {
    contacts.max(3 * bodies / 2)
}

pub(super) fn memory_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
