//! Derived lists of the items that belong to each owner, such as the shapes of a body.

use bytemuck::{Pod, Zeroable};

use super::{Derived, Key, tables};
use crate::error::Error;

/// Item indices, with zero for none. In an owner's row, `next` is its first item and `previous`
/// its last.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    previous: u32,
    next: u32,
}

tables! {
    struct Adjacency<Owner: Key, Item: Key> {
        ends: Derived<Owner, Link>,
        links: Derived<Item, Link>,
    }
}

impl<Owner: Key, Item: Key> Adjacency<Owner, Item> {
    pub(crate) fn new(owners: usize, items: usize) -> Result<Self, Error> {
        Ok(Self { ends: Derived::new(owners)?, links: Derived::new(items)? })
    }

    #[inline(always)]
    fn item(index: u32) -> Option<Item> {
        (index != 0).then(|| Item::from_index(index as usize))
    }

    #[inline(always)]
    pub(crate) fn first(&self, owner: Owner) -> Option<Item> {
        Self::item(self.ends[owner].next)
    }

    #[inline(always)]
    pub(crate) fn next(&self, item: Item) -> Option<Item> {
        Self::item(self.links[item].next)
    }

    #[inline(always)]
    pub(crate) fn of(&self, owner: Owner) -> impl Iterator<Item = Item> + Clone {
        std::iter::successors(self.first(owner), |&item| self.next(item))
    }

    /// The items of two owners side by side, for as long as both have some. Whatever is in both lists, such as the
    /// joint between two bodies, turns up at the cost of the shorter.
    #[inline(always)]
    pub(crate) fn side_by_side(&self, [a, b]: [Owner; 2]) -> impl Iterator<Item = (Item, Item)> {
        self.of(a).zip(self.of(b))
    }

    /// Adds `item` at the end. The order then depends on history, so no result may depend on it.
    #[inline]
    pub(crate) fn push(&mut self, owner: Owner, item: Item) {
        self.insert_after(owner, self.ends[owner].previous, item);
    }

    /// Adds `item` to a list that is in ascending order.
    pub(crate) fn insert_sorted(&mut self, owner: Owner, item: Item) {
        let mut previous = self.ends[owner].previous;
        while previous as usize > item.index() {
            previous = self.links[Item::from_index(previous as usize)].previous;
        }
        self.insert_after(owner, previous, item);
    }

    #[inline]
    pub(crate) fn remove(&mut self, owner: Owner, item: Item) {
        let Link { previous, next } = std::mem::replace(&mut self.links[item], Link::zeroed());
        self.link(owner, previous).next = next;
        self.link(owner, next).previous = previous;
    }

    #[inline]
    fn insert_after(&mut self, owner: Owner, previous: u32, item: Item) {
        let index = item.index() as u32;
        let next = std::mem::replace(&mut self.link(owner, previous).next, index);
        self.link(owner, next).previous = index;
        self.links[item] = Link { previous, next };
    }

    #[inline(always)]
    fn link(&mut self, owner: Owner, index: u32) -> &mut Link {
        match Self::item(index) {
            Some(item) => &mut self.links[item],
            None => &mut self.ends[owner],
        }
    }
}
