//! Earlier states of a group of tables, as the pages that lead back to them.
//!
//! The live tables are the base. Their undo logs lead back to the newest save, and each sealed
//! record leads from one save to the one before it.

use super::arena::Arena;
use super::table::{AnyTable, Tables};

/// A record is a run of sections, each after the table's place in the walk and its length.
type SectionHeader = [u32; 2];
const HEADER_BYTES: usize = size_of::<SectionHeader>();
/// Ends a record: no table has this place.
const END: SectionHeader = [u32::MAX, 0];

#[derive(Clone, Default)]
pub(crate) struct Timeline {
    records: Arena,
}

impl Timeline {
    /// Makes the present state the only save.
    pub(crate) fn start(&mut self, tables: &mut impl Tables) {
        self.records.clear();
        tables.each_mut(&mut |table| table.start_log());
    }

    /// Adds the present state as the newest save.
    pub(crate) fn push(&mut self, tables: &mut impl Tables) {
        let mut len = HEADER_BYTES;
        tables.each(&mut |table| {
            if table.log_size() > 0 {
                len += HEADER_BYTES + table.log_size();
            }
        });
        let record = self.records.push(len);
        let (mut place, mut at) = (0, 0);
        tables.each_mut(&mut |table| {
            let size = table.log_size();
            if size > 0 {
                record[at..][..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&[place, size as u32]));
                table.seal(&mut record[at + HEADER_BYTES..][..size]);
                at += HEADER_BYTES + size;
            }
            place += 1;
        });
        record[at..].copy_from_slice(bytemuck::bytes_of(&END));
    }

    /// Forgets the oldest of two or more saves.
    pub(crate) fn forget_oldest(&mut self) {
        self.records.pop_oldest();
    }

    /// Forgets the newest of two or more saves, and leaves the rows as they are.
    pub(crate) fn forget_newest(&mut self, tables: &mut impl Tables) {
        each_section(tables, self.records.pop_newest(), |table, section| table.unseal(section));
    }

    /// Brings `tables` back to the save that has `later` saves after it.
    pub(crate) fn rewind(&self, tables: &mut impl Tables, later: usize) {
        tables.each_mut(&mut |table| table.undo_log());
        // The oldest copy of a page is the one that counts, so each is copied once.
        for record in self.records.newest_first().take(later).rev() {
            each_section(tables, record, |table, section| table.undo_record(section));
        }
        tables.each_mut(&mut |table| table.start_log());
    }

    /// Forgets the saves that a [`Self::rewind`] went past.
    pub(crate) fn truncate(&mut self, later: usize) {
        for _ in 0..later {
            self.records.pop_newest();
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.records.memory_bytes()
    }
}

fn each_section(tables: &mut impl Tables, mut record: &[u8], apply: impl Fn(&mut dyn AnyTable, &[u8])) {
    let mut place = 0;
    tables.each_mut(&mut |table| {
        let [owner, size]: SectionHeader = bytemuck::pod_read_unaligned(&record[..HEADER_BYTES]);
        if owner == place {
            let section;
            (section, record) = record[HEADER_BYTES..].split_at(size as usize);
            apply(table, section);
        }
        place += 1;
    });
}
