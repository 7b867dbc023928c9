//! Creating, changing and destroying objects, and loading and checking a whole state.

pub(crate) mod bodies;
pub(crate) mod chains;
pub(crate) mod joint_plan;
pub(crate) mod joints;
mod load;
pub(crate) mod shapes;
mod validate;

pub(crate) use load::load;
pub(crate) use validate::validate;
