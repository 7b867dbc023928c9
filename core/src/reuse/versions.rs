//! The family tree of a world's shapes: each edit makes a new version, and a rollback starts a new branch.

use std::collections::VecDeque;

use crate::state::{ShapeEdit, ShapeEdits, ShapesVersion};

/// Older edits are forgotten, and with them the way to their versions.
const MAX_EDITS: usize = 1024;

#[derive(Clone, Default)]
pub(super) struct Versions {
    /// The last that has been given out.
    newest: u64,
    /// What made each of the newest versions, and of which. A root has nothing.
    origins: VecDeque<Option<(ShapesVersion, ShapeEdit)>>,
}

impl Versions {
    /// Gives the shapes' present state a version.
    #[inline]
    pub(super) fn name(&mut self, edits: &mut ShapeEdits) -> ShapesVersion {
        let mut version = edits.version();
        if version == ShapesVersion::UNKNOWN {
            version = self.add(None);
        }
        for edit in edits.pending() {
            version = self.add(Some((version, edit)));
        }
        edits.set_version(version);
        version
    }

    fn add(&mut self, origin: Option<(ShapesVersion, ShapeEdit)>) -> ShapesVersion {
        if origin.is_some() {
            self.origins.reserve_exact(MAX_EDITS - self.origins.len());
        }
        if self.origins.len() == MAX_EDITS {
            self.origins.pop_front();
        }
        self.origins.push_back(origin);
        self.newest += 1;
        ShapesVersion(self.newest)
    }

    /// Visits the edits on the way from each version back to their common ancestor. Returns `None` if there is none.
    pub(super) fn between(&self, mut versions: [ShapesVersion; 2], mut visit: impl FnMut(&ShapeEdit)) -> Option<()> {
        while versions[0] != versions[1] {
            let later = &mut versions[usize::from(versions[1] > versions[0])];
            let age = usize::try_from(self.newest.checked_sub(later.0)?).ok()?;
            let (parent, edit) = self.origins.iter().rev().nth(age)?.as_ref()?;
            visit(edit);
            *later = *parent;
        }
        Some(())
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.origins.capacity() * size_of::<Option<(ShapesVersion, ShapeEdit)>>()
    }
}
