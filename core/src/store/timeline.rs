//! Earlier states of a group of tables, as the pages that lead back to them.
//!
//! The live tables are the base. Their undo logs lead back to the newest save, and each sealed
//! record leads from one save to the one before it.

use std::collections::BTreeMap;

use super::arena::Arena;
use super::raw_table::RawTable;

/// A record is a run of sections, each after the table's place in the walk and its length.
type SectionHeader = [u32; 2];
const HEADER_BYTES: usize = size_of::<SectionHeader>();

/// The pages of primary tables that have been written since some save, as they were then.
#[derive(Default)]
pub(crate) struct EarlierPages<'a> {
    /// By the table's place in the walk, and the page.
    pages: BTreeMap<(usize, usize), &'a [u8]>,
}

impl<'a> EarlierPages<'a> {
    /// In ascending order of page.
    pub(super) fn of(&self, table: usize) -> impl Iterator<Item = (usize, &'a [u8])> {
        self.pages.range((table, 0)..(table + 1, 0)).map(|(&(_, page), &bytes)| (page, bytes))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Timeline {
    records: Arena,
}

impl Timeline {
    /// Makes the present state the only save.
    pub(crate) fn start(&mut self, tables: &mut [RawTable]) {
        self.records.clear();
        tables.iter_mut().for_each(RawTable::start_log);
    }

    /// Adds the present state as the newest save.
    pub(crate) fn push(&mut self, tables: &mut [RawTable]) {
        let sizes = tables.iter().map(RawTable::log_size).filter(|&size| size > 0);
        // The spare byte keeps a record from being empty.
        let mut rest = self.records.push(sizes.map(|size| HEADER_BYTES + size).sum::<usize>() + 1);
        for (place, table) in (0..).zip(tables) {
            let size = table.log_size();
            if size > 0 {
                let section;
                (section, rest) = rest.split_at_mut(HEADER_BYTES + size);
                section[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of::<SectionHeader>(&[place, size as u32]));
                table.seal(&mut section[HEADER_BYTES..]);
            }
        }
    }

    /// Forgets the oldest of two or more saves.
    pub(crate) fn forget_oldest(&mut self) {
        self.records.pop_oldest();
    }

    /// Forgets the newest of two or more saves, and leaves the rows as they are.
    pub(crate) fn forget_newest(&mut self, tables: &mut [RawTable]) {
        sections(self.records.pop_newest()).for_each(|(place, section)| tables[place].unseal(section));
    }

    /// Brings `tables` back to the save that has `later` saves after it.
    pub(crate) fn rewind(&self, tables: &mut [RawTable], later: usize) {
        tables.iter_mut().for_each(RawTable::undo_log);
        // The oldest copy of a page is the one that counts, so each is copied once.
        for record in self.records.newest_first().take(later).rev() {
            sections(record).for_each(|(place, section)| tables[place].undo_record(section));
        }
        tables.iter_mut().for_each(RawTable::start_log);
    }

    /// What [`Self::rewind`] would write.
    pub(crate) fn earlier_pages<'a>(&'a self, tables: &'a [RawTable], later: usize) -> EarlierPages<'a> {
        let mut pages = BTreeMap::new();
        for (place, table) in tables.iter().enumerate().filter(|(_, table)| table.identity().is_some()) {
            pages.extend(table.logged_pages().map(|(page, bytes)| ((place, page), bytes)));
        }
        for (place, section) in self.records.newest_first().take(later).flat_map(sections) {
            if tables[place].identity().is_some() {
                pages.extend(tables[place].entries(section).map(|(page, bytes)| ((place, page), bytes)));
            }
        }
        EarlierPages { pages }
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

/// The sections of a record, each after its table's place.
fn sections(mut record: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let (header, rest) = record.split_at_checked(HEADER_BYTES)?;
        let [place, size]: SectionHeader = bytemuck::pod_read_unaligned(header);
        record = &rest[size as usize..];
        Some((place as usize, &rest[..size as usize]))
    })
}
