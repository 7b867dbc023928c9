//! Loading and checking a whole state.

mod checks;
mod load;
mod validate;

pub(crate) use load::load;
pub(crate) use validate::validate;
