//! Creating, changing and destroying objects.

pub(crate) mod bodies;
pub(crate) mod chains;
pub(crate) mod characters;
pub(crate) mod joints;
pub(crate) mod mass;
pub(crate) mod shapes;
