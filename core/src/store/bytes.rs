//! Reading and writing the integers and strings of snapshots and ops.

use crate::error::Error;

/// Appends `value` seven bits at a time, low bits first (LEB128).
pub(crate) fn write_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Appends `bytes` after their length.
pub(crate) fn write_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    write_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// A cursor over untrusted bytes. It borrows what it reads, so no claimed length allocates.
#[derive(Clone, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    total: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, total: bytes.len() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// An error at the present position.
    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(format_args!("byte {}", self.total - self.rest.len()), cause)
    }

    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.rest.split_at_checked(count).ok_or_else(|| self.damaged("the data ends too soon"))?;
        self.rest = rest;
        Ok(taken)
    }

    pub(crate) fn pod<T: bytemuck::Pod>(&mut self) -> Result<T, Error> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub(crate) fn varint<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let mut value = 0u128;
        for shift in (0..64).step_by(7) {
            let byte: u8 = self.pod()?;
            value |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                let fitting = u64::try_from(value).ok().and_then(|value| T::try_from(value).ok());
                return fitting.ok_or_else(|| self.damaged(format_args!("the number {value} is too large")));
            }
        }
        Err(self.damaged("a number does not end"))
    }

    /// Reads a count of items that each take a byte or more.
    pub(crate) fn count(&mut self) -> Result<usize, Error> {
        let count = self.varint()?;
        if count <= self.rest.len() { Ok(count) } else { Err(self.damaged("the data ends too soon")) }
    }

    pub(crate) fn counted(&mut self) -> Result<&'a [u8], Error> {
        let count = self.count()?;
        self.take(count)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, Error> {
        str::from_utf8(self.counted()?).map_err(|_| self.damaged("a name is not UTF-8"))
    }
}
