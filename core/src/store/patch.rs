//! An image as the pages in which it differs from a base. `docs/formats.md` gives the layout.
//!
//! The page hashes say which those are, so the pages that are the same are never read.

use std::ops::Range;

use super::bytes::{Reader, write_counted, write_varint};
use super::image::{Image, ImageWriter, MAX_TABLES, Section, write_head};
use super::raw_table::RawTable;
use super::timeline::EarlierPages;
use crate::error::Error;

/// One table of a base.
#[derive(Default)]
pub(crate) struct BaseTable {
    /// Where its rows are in the image.
    rows: Range<usize>,
    page_hashes: Vec<u64>,
}

/// By place in the walk. `base` must have the layout of `tables`.
pub(crate) fn index(tables: &[RawTable], base: &[u8]) -> Result<Vec<BaseTable>, Error> {
    let image = Image::parse(base)?;
    let index_table = |table: &RawTable| {
        let (Some(identity), Some(hashes)) = (table.identity(), table.page_hashes()) else {
            return Ok(BaseTable::default());
        };
        let Some(section) = image.section(identity.name) else { return Ok(BaseTable::default()) };
        let mut head = Vec::new();
        write_head(identity, table.row_size(), &mut head);
        if head != section.head {
            return Err(section.damaged("another release has written it"));
        }
        let (mut whole, mut page_hashes) = (Vec::new(), Vec::new());
        for (page, bytes) in section.rows.chunks(table.page_size()).enumerate() {
            whole.clear();
            whole.extend_from_slice(bytes);
            whole.resize(table.page_size(), 0);
            page_hashes.push(hashes.page_hash(page, &whole));
        }
        let start = section.rows.as_ptr().addr() - base.as_ptr().addr();
        Ok(BaseTable { rows: start..start + section.rows.len(), page_hashes })
    };
    tables.iter().map(index_table).collect()
}

/// The tables' page hashes must be up to date.
pub(crate) fn write(tables: &[RawTable], earlier: &EarlierPages, base: &[u8], index: &[BaseTable]) -> Vec<u8> {
    let mut out = Vec::new();
    for (place, (table, old)) in tables.iter().zip(index).enumerate() {
        let (Some(identity), Some(hashes)) = (table.identity(), table.page_hashes()) else { continue };
        let (mut earlier, mut changed) = (earlier.of(place).peekable(), Vec::new());
        for page in 0..table
            .extent()
            .max(old.page_hashes.len())
            .min(table.row_capacity() * table.row_size() / table.page_size())
        {
            let (hash, bytes) = match earlier.next_if(|&(written, _)| written == page) {
                Some((_, bytes)) => (hashes.page_hash(page, bytes), bytes),
                None => (hashes.of_page(page), table.page(page)),
            };
            // A page of zeros has the hash zero.
            if hash != old.page_hashes.get(page).copied().unwrap_or(0) {
                changed.push((page * bytes.len(), bytes));
            }
        }
        if changed.is_empty() && old.rows.is_empty() {
            continue;
        }
        out.push(old.rows.is_empty().into());
        if old.rows.is_empty() {
            write_head(identity, table.row_size(), &mut out);
        } else {
            write_counted(&mut out, identity.name.as_bytes());
        }
        write_varint(&mut out, changed.len() as u64);
        for (offset, bytes) in changed {
            write_varint(&mut out, offset as u64);
            write_counted(&mut out, bytes);
            // What is the same within a page becomes zeros, which pack well.
            let start = out.len() - bytes.len();
            xor(&mut out[start..], base[old.rows.clone()].get(offset..).unwrap_or_default());
        }
    }
    out
}

fn xor(bytes: &mut [u8], with: &[u8]) {
    bytes.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
}

/// The image that `patch` stands for, if its rows take at most `limit` bytes.
pub(crate) fn apply(base: &[u8], patch: &[u8], mut limit: usize) -> Result<Vec<u8>, Error> {
    let (base, mut reader, mut image) = (Image::parse(base)?, Reader::new(patch), ImageWriter::new());
    for _ in 0..MAX_TABLES {
        if reader.is_empty() {
            return Ok(image.finish());
        }
        let new;
        let section = if reader.pod::<u8>()? == 0 {
            base.section(reader.text()?).ok_or_else(|| reader.damaged("the base has no such table"))?
        } else {
            new = Section::parse_head(&mut reader)?;
            &new
        };
        let mut rows = Vec::new();
        let mut reach = |rows: &mut Vec<u8>, end: usize, reader: &Reader| {
            let growth =
                end.checked_next_multiple_of(section.row_size).unwrap_or(usize::MAX).saturating_sub(rows.len());
            limit = limit.checked_sub(growth).ok_or_else(|| reader.damaged("the snapshot would be too large"))?;
            rows.resize(rows.len() + growth, 0);
            Ok::<_, Error>(())
        };
        reach(&mut rows, section.rows.len(), &reader)?;
        rows.copy_from_slice(section.rows);
        let mut end = 0;
        for _ in 0..reader.count()? {
            let (offset, bytes): (usize, _) = (reader.varint()?, reader.counted()?);
            if offset < end {
                return Err(reader.damaged("its pages are out of order"));
            }
            end = offset.saturating_add(bytes.len());
            // So no room is made that the result does not keep.
            if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
                reach(&mut rows, offset.saturating_add(last + 1), &reader)?;
                xor(&mut rows[offset..], bytes);
            }
        }
        image.add(|out| out.extend_from_slice(section.head), section.row_size, &rows);
    }
    Err(reader.damaged("there are too many tables"))
}
