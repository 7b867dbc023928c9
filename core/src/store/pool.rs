//! Hands out slots under generation-checked ids. Which id comes next is primary state.

use bytemuck::Zeroable;

use super::{Flag, Key, Padding, Part, Table, row, tables};
use crate::error::Error;

row! {
    /// A slot, counted from 1, and how many objects have lived in it.
    struct RawId {
        index: u32,
        generation: u32,
    }

    struct SlotRow {
        generation: u32,
        /// The slot that was freed next after this one.
        next_free: u32,
        live: Flag,
        padding: Padding<3>,
    }

    struct PoolRow {
        capacity: u32,
        /// Slots beyond this one have never been used.
        touched: u32,
        live: u32,
        /// The queue of freed slots, oldest first.
        free: u32,
        first_free: u32,
        last_free: u32,
    }
}

tables! {
    /// Freed slots are reused oldest first, and before fresh ones, which keeps the rows dense.
    struct Pool<K: Key> {
        header: Table<(), PoolRow>,
        slots: Table<K, SlotRow>,
    }
}

impl<K: Key> Pool<K> {
    /// `names` are those of the header table and of the slot table.
    pub(crate) fn new(names: [&'static str; 2], part: Part, capacity: u32) -> Result<Self, Error> {
        let mut header = Table::new(names[0], part, 1)?;
        header.set((), PoolRow { capacity, ..PoolRow::zeroed() });
        Ok(Self { header, slots: Table::new(names[1], part, capacity as usize + 1)? })
    }

    pub(crate) fn len(&self) -> u32 {
        self.header[()].live
    }

    /// Every slot that has been used is below this. A table's used rows may end sooner, since a live object's row
    /// can be all zeros, and a snapshot leaves those out.
    pub(crate) fn slot_bound(&self) -> usize {
        self.header[()].touched as usize + 1
    }

    /// Refuses unless `count` more objects fit. `setting` names the capacity to raise.
    pub(crate) fn require_room(&self, count: usize, setting: &'static str) -> Result<(), Error> {
        let PoolRow { capacity, touched, free, .. } = self.header[()];
        if count <= (capacity - touched + free) as usize { Ok(()) } else { Err(Error::Capacity { setting, capacity }) }
    }

    /// Takes a slot. There must be room.
    pub(crate) fn allocate(&mut self) -> K {
        let header = &mut self.header[()];
        let slot = if header.free > 0 {
            let slot = K::from_index(header.first_free as usize);
            header.free -= 1;
            header.first_free = self.slots[slot].next_free;
            if header.free == 0 {
                header.last_free = 0;
            }
            slot
        } else {
            header.touched += 1;
            K::from_index(header.touched as usize)
        };
        header.live += 1;
        let generation = self.slots[slot].generation + 1;
        self.slots[slot] = SlotRow { generation, live: true.into(), ..SlotRow::zeroed() };
        slot
    }

    /// Frees a live slot. One whose generation would wrap retires, so no id ever names two objects.
    pub(crate) fn release(&mut self, slot: K) {
        let header = &mut self.header[()];
        header.live -= 1;
        self.slots[slot].live = false.into();
        if self.slots[slot].generation < u32::MAX {
            let index = slot.index() as u32;
            match header.last_free {
                0 => header.first_free = index,
                last => self.slots[K::from_index(last as usize)].next_free = index,
            }
            header.last_free = index;
            header.free += 1;
        }
    }

    #[inline]
    pub(crate) fn find(&self, id: RawId) -> Option<K> {
        let row = self.slots.used().get(id.index as usize)?;
        (row.live.get() && row.generation == id.generation).then(|| K::from_index(id.index as usize))
    }

    /// Whether releasing a live slot makes room for another object.
    pub(crate) fn is_reusable(&self, slot: K) -> bool {
        self.slots[slot].generation < u32::MAX
    }

    /// Whether an id is live or stale, as opposed to one that may yet be issued.
    pub(crate) fn has_issued(&self, id: RawId) -> bool {
        self.slots.used().get(id.index as usize).is_some_and(|row| id.generation <= row.generation)
    }

    /// Any index may be asked about.
    pub(crate) fn is_live(&self, slot: K) -> bool {
        self.slots.used().get(slot.index()).is_some_and(|row| row.live.get())
    }

    #[inline]
    pub(crate) fn id<Id: From<RawId>>(&self, slot: K) -> Id {
        RawId { index: slot.index() as u32, generation: self.slots[slot].generation }.into()
    }

    /// The live slots, in ascending order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = K> {
        let rows = self.slots.used().iter().enumerate();
        rows.filter(|(_, row)| row.live.get()).map(|(index, _)| K::from_index(index))
    }

    /// Checks that the header, the slots and the queue tell one story.
    pub(crate) fn validate(&self, capacity: u32) -> Result<(), &'static str> {
        let (header, rows) = (self.header[()], self.slots.used());
        let in_use = self.slots.occupied().map(|(slot, row)| (slot.index(), row.generation > 0));
        if header.capacity != capacity
            || header.touched > capacity
            || !in_use.eq((1..=header.touched as usize).map(|index| (index, true)))
        {
            return Err("the slots in use do not match the header");
        }
        let is_free = |row: &&SlotRow| !row.live.get() && (1..u32::MAX).contains(&row.generation);
        if self.iter().count() != header.live as usize || rows.iter().filter(is_free).count() != header.free as usize {
            return Err("the counts do not match the slots");
        }
        // A walk that ends after exactly `free` free slots has met each of them once.
        let (mut last, mut next) = (0, header.first_free);
        for _ in 0..header.free {
            let row = rows.get(next as usize).filter(is_free).ok_or("the queue holds a slot that is not free")?;
            (last, next) = (next, row.next_free);
        }
        if (last, next) == (header.last_free, 0) { Ok(()) } else { Err("the queue does not end where it should") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_retires_before_its_generation_wraps() {
        let mut pool = Pool::<u32>::new(["header", "slots"], Part::Bodies, 1).unwrap();
        let slot = pool.allocate();
        pool.slots[slot].generation = u32::MAX;
        pool.release(slot);
        assert_eq!(pool.require_room(1, "size"), Err(Error::Capacity { setting: "size", capacity: 1 }));
        assert_eq!(pool.validate(1), Ok(()));
    }
}
