//! Primary tables as bytes, with their schema, and the checks that the schema allows.
//!
//! The layout is in `docs/formats.md`.

use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Reader, write_counted, write_varint};
use super::raw_table::{RawTable, is_zero};
use super::schema::{Layout, Scalar, Schema};
use crate::error::Error;

const MAGIC: &[u8; 8] = b"MAULSNAP";
const FORMAT: u32 = 1;

/// Appends the image of every primary table that is not empty.
pub(crate) fn write(tables: &[RawTable], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(MAGIC);
    out.extend_from_slice(&FORMAT.to_le_bytes());
    for table in tables {
        let Some(identity) = table.identity() else { continue };
        let rows = table.trimmed();
        if rows.is_empty() {
            continue;
        }
        write_counted(out, identity.name.as_bytes());
        let leaves = identity.layout.leaves();
        write_varint(out, leaves.len() as u64);
        for leaf in leaves {
            write_counted(out, leaf.name.as_bytes());
            out.push(leaf.scalar as u8);
            write_varint(out, leaf.offset as u64);
        }
        write_varint(out, table.row_size() as u64);
        write_counted(out, rows);
    }
    let checksum = xxh3_64(&out[start..]);
    out.extend_from_slice(&checksum.to_le_bytes());
}

/// Stored tables, split up but not yet believed.
pub(crate) struct Image<'a> {
    pub sections: Vec<Section<'a>>,
}

pub(crate) struct Section<'a> {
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
const MAX_TABLES: usize = 256;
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
        let (row_size, rows) = (reader.varint()?, reader.counted()?);
        if row_size == 0 || rows.is_empty() || rows.len() % row_size != 0 {
            return Err(reader.damaged("the rows do not fill their table"));
        }
        if let Some(field) = fields.iter().find(|field| field.offset.saturating_add(field.scalar.size()) > row_size) {
            return Err(reader.damaged(format_args!("field {:?} lies outside its row", field.name)));
        }
        Ok(Self { name, fields, row_size, rows })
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
