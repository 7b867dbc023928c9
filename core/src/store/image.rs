//! Primary tables as bytes, with their schema, and the checks that the schema allows.
//!
//! The layout is in `docs/formats.md`.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Reader, write_counted, write_varint};
use super::raw_table::{Identity, RawTable, is_zero};
use super::schema::{Layout, Scalar, Schema};
use super::timeline::EarlierPages;
use crate::error::Error;

const MAGIC: &[u8; 8] = b"MAULSNAP";
const FORMAT: u32 = 1;

/// Builds an image, table by table.
pub(crate) struct ImageWriter(Vec<u8>);

impl ImageWriter {
    pub(crate) fn new() -> Self {
        Self([MAGIC.as_slice(), &FORMAT.to_le_bytes()].concat())
    }

    /// Adds a table with the [head](write_head) that `write` appends, unless all its rows are zero.
    pub(crate) fn add(&mut self, write: impl FnOnce(&mut Vec<u8>), row_size: usize, rows: &[u8]) {
        if let Some(last) = rows.iter().rposition(|&byte| byte != 0) {
            write(&mut self.0);
            write_counted(&mut self.0, &rows[..(last + 1).next_multiple_of(row_size)]);
        }
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.0.extend(xxh3_64(&self.0).to_le_bytes());
        self.0
    }
}

/// A table's name, its fields and the size of a row.
pub(super) fn write_head(identity: &Identity, row_size: usize, out: &mut Vec<u8>) {
    write_counted(out, identity.name.as_bytes());
    let leaves = identity.layout.leaves();
    write_varint(out, leaves.len() as u64);
    for leaf in leaves {
        write_counted(out, leaf.name.as_bytes());
        out.push(leaf.scalar as u8);
        write_varint(out, leaf.offset as u64);
    }
    write_varint(out, row_size as u64);
}

/// The image of every primary table that is not empty, with some `earlier` pages in place of the present ones.
pub(crate) fn write(tables: &[RawTable], earlier: &EarlierPages) -> Vec<u8> {
    let mut image = ImageWriter::new();
    for (place, table) in tables.iter().enumerate() {
        let Some(identity) = table.identity() else { continue };
        let mut rows = Cow::Borrowed(table.used());
        for (page, bytes) in earlier.of(place) {
            rows.to_mut()[page * bytes.len()..][..bytes.len()].copy_from_slice(bytes);
        }
        image.add(|out| write_head(identity, table.row_size(), out), table.row_size(), &rows);
    }
    image.finish()
}

/// Stored tables, split up but not yet believed.
pub(crate) struct Image<'a> {
    pub sections: Vec<Section<'a>>,
}

pub(crate) struct Section<'a> {
    /// All that [`write_head`] wrote.
    pub head: &'a [u8],
    pub name: &'a str,
    /// Each lies within a row.
    pub fields: Vec<StoredField<'a>>,
    pub row_size: usize,
    pub rows: &'a [u8],
}

pub(crate) struct StoredField<'a> {
    pub name: &'a str,
    pub scalar: Scalar,
    pub offset: usize,
}

/// Far more than any release has, and few enough that parsing cannot multiply a file's size.
pub(super) const MAX_TABLES: usize = 256;
const MAX_FIELDS: usize = 256;

impl<'a> Image<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if !bytes.starts_with(MAGIC) {
            return Err(Error::damaged("byte 0", "this is not a Maul snapshot"));
        }
        let (body, checksum) = bytes.split_at(bytes.len() - 8);
        let mut reader = Reader::new(body);
        reader.take(MAGIC.len())?;
        let found = reader.pod()?;
        if found > FORMAT {
            return Err(Error::Format { found, supported: FORMAT });
        }
        if xxh3_64(body).to_le_bytes() != checksum {
            let place = format_args!("byte {}", body.len());
            return Err(Error::damaged(place, "the checksum does not match: the snapshot was changed or cut short"));
        }
        let mut sections: Vec<Section> = Vec::new();
        while !reader.is_empty() {
            let section = Section::parse(&mut reader)?;
            if sections.len() == MAX_TABLES || sections.iter().any(|earlier| earlier.name == section.name) {
                return Err(reader.damaged(format_args!("table {:?} is one too many", section.name)));
            }
            sections.push(section);
        }
        Ok(Self { sections })
    }

    pub(crate) fn section(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// The only row of the table `name`, unchecked.
    pub(crate) fn single_row<R: Schema>(&self, name: &str) -> Result<R, Error> {
        let section = self.section(name).ok_or_else(|| Error::damaged(name, "the table is missing"))?;
        let bytes = section.convert(R::LAYOUT, size_of::<R>(), 1)?;
        Ok(bytemuck::pod_read_unaligned(&bytes))
    }

    /// Fills the tables by name. What the image lacks becomes zero; what they lack is an error.
    pub(crate) fn load(mut self, tables: &mut [RawTable]) -> Result<(), Error> {
        for table in tables {
            let Some(&identity) = table.identity() else { continue };
            let rows = match self.sections.iter().position(|section| section.name == identity.name) {
                Some(place) => {
                    self.sections.remove(place).convert(identity.layout, table.row_size(), table.row_capacity())?
                }
                None => Vec::new(),
            };
            table.assign(&rows);
        }
        self.sections.first().map_or(Ok(()), |section| Err(section.damaged("this release has no such table")))
    }
}

impl<'a> Section<'a> {
    fn parse(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let mut section = Self::parse_head(reader)?;
        section.rows = reader.counted()?;
        if section.rows.is_empty() || section.rows.len() % section.row_size != 0 {
            return Err(reader.damaged("the rows do not fill their table"));
        }
        Ok(section)
    }

    /// It has no rows.
    pub(super) fn parse_head(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let start = reader.rest();
        let name = reader.text()?;
        let count = reader.count()?;
        if count > MAX_FIELDS {
            return Err(reader.damaged(format_args!("a row has {count} fields")));
        }
        let field = |_| {
            let name = reader.text()?;
            let scalar = Scalar::from_code(reader.pod()?).ok_or_else(|| reader.damaged("a field has no known type"))?;
            Ok(StoredField { name, scalar, offset: reader.varint()? })
        };
        let fields: Vec<_> = (0..count).map(field).collect::<Result<_, Error>>()?;
        let row_size = reader.varint()?;
        if row_size == 0 {
            return Err(reader.damaged("the rows do not fill their table"));
        }
        if let Some(field) = fields.iter().find(|field| field.offset.saturating_add(field.scalar.size()) > row_size) {
            return Err(reader.damaged(format_args!("field {:?} lies outside its row", field.name)));
        }
        Ok(Self { head: &start[..start.len() - reader.rest().len()], name, fields, row_size, rows: &[] })
    }

    pub(crate) fn row_count(&self) -> usize {
        self.rows.len() / self.row_size
    }

    pub(crate) fn row(&self, index: usize) -> Option<&'a [u8]> {
        self.rows.chunks_exact(self.row_size).nth(index)
    }

    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(format_args!("table {:?}", self.name), cause)
    }

    /// The stored rows in today's layout.
    fn convert(&self, layout: &Layout, row_size: usize, capacity: usize) -> Result<Vec<u8>, Error> {
        let count = self.row_count();
        if count > capacity {
            return Err(self.damaged(format_args!("{count} rows do not fit in {capacity}")));
        }
        let leaves = layout.leaves();
        let mut rows = vec![0; count * row_size];
        for field in &self.fields {
            let leaf = leaves.iter().find(|leaf| leaf.name == field.name && leaf.scalar == field.scalar);
            let leaf = leaf.ok_or_else(|| self.damaged(format_args!("this release has no field {:?}", field.name)))?;
            for (to, from) in rows.chunks_exact_mut(row_size).zip(self.rows.chunks_exact(self.row_size)) {
                to[leaf.span()].copy_from_slice(&from[field.offset..][..leaf.scalar.size()]);
            }
        }
        Ok(rows)
    }
}

/// Checks every field of every row in use against its type and domain.
pub(crate) fn check_fields(tables: &[RawTable]) -> Result<(), Error> {
    tables.iter().try_for_each(check_table)
}

fn check_table(table: &RawTable) -> Result<(), Error> {
    let Some(identity) = table.identity() else { return Ok(()) };
    let rows = table.trimmed();
    let leaves = if rows.is_empty() { Vec::new() } else { identity.layout.leaves() };
    let leaves = Vec::from_iter(leaves.into_iter().filter(|leaf| leaf.can_be_wrong()));
    for (index, row) in rows.chunks_exact(table.row_size()).enumerate().filter(|(_, row)| !is_zero(row)) {
        for leaf in &leaves {
            leaf.check(row)
                .map_err(|cause| Error::damaged(format_args!("{}[{index}].{}", identity.name, leaf.name), cause))?;
        }
    }
    Ok(())
}
