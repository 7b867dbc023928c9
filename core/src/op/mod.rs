//! Every mutation as a value: checked, recorded, applied.

mod bodies;
mod chains;
mod fluids;
mod joints;
mod log;
mod operation;
mod recorded;
mod shapes;
mod simulation;
mod table;
mod terrain;
mod world;

pub(crate) use joints::require_kind;
pub use log::OpLog;
pub(crate) use operation::{Call, Submit};
pub use recorded::Op;
pub(crate) use simulation::Simulation;
pub(crate) use table::*;
