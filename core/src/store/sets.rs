//! Sets of slots that list their members in ascending order, at a cost that follows their number.

use super::{Derived, Flag, Key, Occupied, Part, Table, tables};
use crate::error::Error;

/// The key of the word that holds the bits of 64 `K`s.
#[derive(Clone, Copy)]
struct WordOf<K>(usize, std::marker::PhantomData<K>);

impl<K: Key> Key for WordOf<K> {
    const MAX_PAGE_ROWS: usize = 8;
    #[inline(always)]
    fn from_index(index: usize) -> Self {
        Self(index, std::marker::PhantomData)
    }
    #[inline(always)]
    fn index(self) -> usize {
        self.0
    }
}

#[inline(always)]
fn locate<K: Key>(key: K) -> (WordOf<K>, u64) {
    (WordOf::from_index(key.index() / 64), 1 << (key.index() % 64))
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

tables! {
    /// A derived set.
    struct BitSet<K: Key> {
        words: Derived<WordOf<K>, u64>,
        /// One bit for each word that is not zero.
        summary: Derived<WordOf<WordOf<K>>, u64>,
    }
}

impl<K: Key> BitSet<K> {
    pub(crate) fn new(len: usize) -> Result<Self, Error> {
        Ok(Self { words: Derived::new(len.div_ceil(64))?, summary: Derived::new(len.div_ceil(64 * 64))? })
    }

    #[inline(always)]
    pub(crate) fn contains(&self, key: K) -> bool {
        let (word, bit) = locate(key);
        self.words[word] & bit != 0
    }

    /// Returns whether the key is new.
    #[inline]
    pub(crate) fn insert(&mut self, key: K) -> bool {
        let (word, bit) = locate(key);
        let before = self.words[word];
        if before == 0 {
            let (group, flag) = locate(word);
            self.summary[group] |= flag;
        }
        self.words.set(word, before | bit);
        before & bit == 0
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: K) {
        let (word, bit) = locate(key);
        let before = self.words[word];
        if before == bit {
            let (group, flag) = locate(word);
            self.summary[group] &= !flag;
        }
        self.words.set(word, before & !bit);
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = K> {
        let groups = self.summary.used().iter().enumerate();
        let words = groups.flat_map(|(group, &flags)| ones(flags).map(move |flag| 64 * group + flag));
        words.flat_map(|word| ones(self.words[WordOf::from_index(word)]).map(move |bit| K::from_index(64 * word + bit)))
    }

    /// Replaces the contents of `list` with the members.
    #[inline]
    pub(crate) fn list_into(&self, list: &mut Vec<K>) {
        list.clear();
        self.iter().for_each(|key| list.push(key));
    }
}

tables! {
    /// A primary flag for each slot, with the derived set of those that are raised.
    struct FlagSet<K: Key> {
        flags: Table<K, Flag>,
        members: BitSet<K>,
    }
}

impl<K: Key> FlagSet<K> {
    pub(crate) fn new(name: &'static str, part: Part, len: usize) -> Result<Self, Error> {
        Ok(Self { flags: Table::new(name, part, len)?, members: BitSet::new(len)? })
    }

    #[inline(always)]
    pub(crate) fn contains(&self, key: K) -> bool {
        self.flags[key].get()
    }

    /// Returns whether the key is new.
    #[inline]
    pub(crate) fn insert(&mut self, key: K) -> bool {
        self.flags.set(key, true.into());
        self.members.insert(key)
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: K) {
        self.flags.clear(key);
        self.members.remove(key);
    }

    #[inline]
    pub(crate) fn members(&self) -> &BitSet<K> {
        &self.members
    }

    /// The raised flags, for checking a loaded set before it is rebuilt.
    pub(crate) fn raised(&self) -> Occupied<'_, K> {
        self.flags.keys()
    }

    pub(crate) fn rebuild(&mut self) {
        for key in self.flags.keys() {
            self.members.insert(key);
        }
    }
}
