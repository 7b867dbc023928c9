//! Which shapes have been edited lately, for the reuse of results. None of it influences one.

use bytemuck::{Pod, Zeroable};

use crate::error::Error;
use crate::math::Aabb;
use crate::store::{Derived, Flag, tables};
use crate::types::{BodySlot, ShapeSlot};

/// With more between two steps, as when a level is built, they are no longer told apart.
const MAX_PENDING: u32 = 128;

/// Names one state of all shapes: their outlines, materials, filters and solid sides, and where the static ones are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ShapesVersion(pub u64);

impl ShapesVersion {
    /// Nothing is noted meanwhile. A loaded snapshot has it.
    pub(crate) const UNKNOWN: Self = Self(0);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShapeEdit {
    /// Its fat box, if it is static.
    pub region: Aabb,
    pub shape: ShapeSlot,
    pub body: BodySlot,
    pub is_static: Flag,
    pub padding: [u8; 7],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Before the pending edits.
    version: ShapesVersion,
    pending: u64,
}

tables! {
    /// It rolls back with the shapes.
    struct ShapeEdits {
        header: Derived<(), Header>,
        pending: Derived<u32, ShapeEdit>,
    }
}

impl ShapeEdits {
    pub(super) fn new() -> Result<Self, Error> {
        Ok(Self { header: Derived::new(1)?, pending: Derived::new(MAX_PENDING as usize)? })
    }

    #[inline]
    pub(crate) fn version(&self) -> ShapesVersion {
        self.header[()].version
    }

    /// The edits since that version.
    pub(crate) fn pending(&self) -> impl Iterator<Item = ShapeEdit> {
        (0..self.header[()].pending as u32).map(|index| self.pending[index])
    }

    /// Names the present state.
    pub(crate) fn set_version(&mut self, version: ShapesVersion) {
        self.header.set((), Header { version, pending: 0 });
    }

    pub(super) fn push(&mut self, edit: ShapeEdit) {
        let count = self.header[()].pending as u32;
        // One op often notes a shape several times.
        if count > 0 && bytemuck::bytes_of(&self.pending[count - 1]) == bytemuck::bytes_of(&edit) {
            return;
        }
        if count == MAX_PENDING {
            return self.set_version(ShapesVersion::UNKNOWN);
        }
        self.pending[count] = edit;
        self.header[()].pending += 1;
    }
}
