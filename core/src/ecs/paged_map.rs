//! A hash map whose clones share their pages, so that a save costs what is written after it.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PAGE_SLOTS: usize = 8;
const BOOK_PAGES: usize = 64;
const BOOK_SLOTS: usize = PAGE_SLOTS * BOOK_PAGES;
const LOOKAHEAD: usize = 32;

pub(super) trait MapKey: Copy + Ord {
    /// Keys that differ should mostly give different numbers. They need not look random.
    fn number(self) -> u64;
}

type Page<K, V> = [Option<(K, V)>; PAGE_SLOTS];
type Book<K, V> = [Arc<Page<K, V>>; BOOK_PAGES];

/// Open addressing with linear probing, at most 5/8 full. Where a key lies depends on the map's
/// history, so anything that is kept or returned goes through [`Self::sorted`].
#[derive(Clone)]
pub(super) struct PagedMap<K, V> {
    /// A power of two of them.
    books: Arc<Vec<Arc<Book<K, V>>>>,
    len: usize,
}

impl<K: MapKey, V: Copy> Default for PagedMap<K, V> {
    fn default() -> Self {
        Self::with_books(1)
    }
}

impl<K: MapKey, V: Copy> PagedMap<K, V> {
    fn with_books(count: usize) -> Self {
        let page = Arc::new([None; PAGE_SLOTS]);
        let book = Arc::new(std::array::from_fn(|_| page.clone()));
        Self { books: Arc::new(vec![book; count]), len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Every slot is below this.
    #[inline]
    pub(super) fn slots(&self) -> usize {
        self.books.len() * BOOK_SLOTS
    }

    #[inline]
    fn at(&self, slot: usize) -> &Option<(K, V)> {
        &self.books[slot / BOOK_SLOTS][slot / PAGE_SLOTS % BOOK_PAGES][slot % PAGE_SLOTS]
    }

    fn at_mut(&mut self, slot: usize) -> &mut Option<(K, V)> {
        let book = Arc::make_mut(&mut Arc::make_mut(&mut self.books)[slot / BOOK_SLOTS]);
        &mut Arc::make_mut(&mut book[slot / PAGE_SLOTS % BOOK_PAGES])[slot % PAGE_SLOTS]
    }

    /// Fibonacci hashing, under which consecutive keys hardly collide.
    #[inline]
    fn home(&self, key: K) -> usize {
        (key.number().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.slots().trailing_zeros())) as usize
    }

    /// The slot that holds `key` with its value, or else the free one where it belongs.
    #[inline]
    pub(super) fn find(&self, key: K) -> (usize, Option<&V>) {
        let mut slot = self.home(key);
        loop {
            match self.at(slot) {
                Some((held, value)) if *held == key => return (slot, Some(value)),
                Some(_) => slot = (slot + 1) & (self.slots() - 1),
                None => return (slot, None),
            }
        }
    }

    /// [`Self::find`] for each item in turn. It looks up several before it visits any, so that their cache
    /// misses overlap.
    #[inline]
    pub(super) fn find_each<Item: Copy>(
        &self,
        items: impl Iterator<Item = Item>,
        key: impl Fn(Item) -> K,
        mut visit: impl FnMut(Item, usize, Option<&V>),
    ) {
        let mut items = items.fuse().peekable();
        while let Some(&first) = items.peek() {
            let (mut group, mut len) = ([(first, (0, None)); LOOKAHEAD], 0);
            for (found, item) in group.iter_mut().zip(&mut items) {
                (*found, len) = ((item, self.find(key(item))), len + 1);
            }
            group[..len].iter().for_each(|&(item, (slot, value))| visit(item, slot, value));
        }
    }

    #[inline]
    pub(super) fn get(&self, key: K) -> Option<&V> {
        self.find(key).1
    }

    pub(super) fn insert(&mut self, key: K, value: V) {
        let (slot, old) = self.find(key);
        self.len += usize::from(old.is_none());
        *self.at_mut(slot) = Some((key, value));
        if 8 * self.len > 5 * self.slots() {
            let mut larger = Self::with_books(2 * self.books.len());
            self.iter().for_each(|(_, key, &value)| larger.insert(key, value));
            *self = larger;
        }
    }

    pub(super) fn remove(&mut self, key: K) -> Option<V> {
        let (mut gap, Some(&removed)) = self.find(key) else { return None };
        let (mask, mut slot) = (self.slots() - 1, gap);
        // Each later key of the run moves into the gap, unless that lies before its home.
        while let next = (slot + 1) & mask
            && let Some(entry) = *self.at(next)
        {
            slot = next;
            if slot.wrapping_sub(self.home(entry.0)) & mask >= slot.wrapping_sub(gap) & mask {
                *self.at_mut(std::mem::replace(&mut gap, slot)) = Some(entry);
            }
        }
        *self.at_mut(gap) = None;
        self.len -= 1;
        Some(removed)
    }

    /// With each one's slot, in no particular order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, K, &V)> {
        let slots = self.books.iter().flat_map(|book| book.iter()).flat_map(|page| page.iter()).enumerate();
        slots.filter_map(|(slot, entry)| entry.as_ref().map(|(key, value)| (slot, *key, value)))
    }

    pub(super) fn sorted(&self) -> Vec<(K, &V)> {
        let mut entries = Vec::with_capacity(self.len);
        self.iter().for_each(|(_, key, value)| entries.push((key, value)));
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries
    }
}

impl<K: MapKey + Serialize, V: Copy + Serialize> Serialize for PagedMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sorted().serialize(serializer)
    }
}

impl<'de, K: MapKey + Deserialize<'de>, V: Copy + Deserialize<'de>> Deserialize<'de> for PagedMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut map = Self::default();
        Vec::deserialize(deserializer)?.into_iter().for_each(|(key, value)| map.insert(key, value));
        Ok(map)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Random;

    /// Few distinct numbers, so that runs are long and wrap around.
    impl MapKey for u32 {
        fn number(self) -> u64 {
            (self % 97).into()
        }
    }

    #[test]
    fn it_behaves_as_a_map_and_its_clones_stay_as_they_were() {
        let (mut map, mut model, mut random, mut saves) =
            (PagedMap::default(), BTreeMap::new(), Random::new(1), Vec::new());
        for turn in 0..20_000 {
            let key = random.below(1500);
            if random.chance(0.6) {
                map.insert(key, turn);
                model.insert(key, turn);
            } else {
                assert_eq!(map.remove(key), model.remove(&key));
            }
            saves.extend((turn % 1000 == 0).then(|| (map.clone(), model.clone())));
        }
        for (map, model) in saves {
            assert!(
                map.len() == model.len() && map.sorted().into_iter().eq(model.iter().map(|(&key, value)| (key, value)))
            );
            assert!((0..1500).all(|key| map.get(key) == model.get(&key)));
        }
    }
}
