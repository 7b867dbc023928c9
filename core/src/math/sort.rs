//! Sorts that cost little to compile.
//!
//! The standard ones make up to 10 kB of code for each type and comparison, which only the long, hot lists repay.

use std::cmp::Ordering;

use bytemuck::{Pod, cast_slice_mut};

/// Sorts slots, or any other 32-bit numbers without a sign.
#[inline]
pub(crate) fn numbers<T: Pod + Ord>(items: &mut [T]) {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    #[inline(never)]
    fn sort(numbers: &mut [u32]) {
        numbers.sort_unstable();
    }
    sort(cast_slice_mut(items));
}

/// Sorts without allocating, by Shell's method (1959). Equal items end in any order, but the same on every target.
pub(crate) fn in_place<T: Copy>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    // The gaps 1, 4, 13, 40 and so on. A short list gets a plain insertion sort.
    let mut gap = 1;
    while gap < items.len() / 9 {
        gap = 3 * gap + 1;
    }
    while gap > 0 {
        for end in gap..items.len() {
            let (item, mut place) = (items[end], end);
            while place >= gap && compare(&item, &items[place - gap]).is_lt() {
                items[place] = items[place - gap];
                place -= gap;
            }
            items[place] = item;
        }
        gap /= 3;
    }
}

/// Sorts items of any size, and keeps the order of equal ones. It allocates, so it is not for a step.
pub(crate) fn stable<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (place, source) in swaps_to_sort(items.len(), &|a, b| compare(&items[a], &items[b])).into_iter().enumerate() {
        items.swap(place, source);
    }
}

/// For each place in turn, the place to swap it with.
fn swaps_to_sort(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..len);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..len {
        // An earlier swap may have moved the item on, to where that swap took its own from.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn both_agree_with_the_standard_sort() {
        let mut random = Random::new(5);
        for len in (0..40).chain([333, 5000]) {
            let items = Vec::from_iter((0..len).map(|place| (random.below(len / 2 + 1), place)));
            let (mut expected, mut by_key, mut whole) = (items.clone(), items.clone(), items);
            expected.sort();
            stable(&mut by_key, |a, b| a.0.cmp(&b.0));
            in_place(&mut whole, Ord::cmp);
            assert_eq!((&by_key, &whole), (&expected, &expected));
        }
    }
}
