//! Destructible terrain. An edit is planned on a draft of the pixels, down to each shape that it will
//! make and destroy, and is applied only if all of that fits.

mod colliders;
mod contours;
mod debris;
mod draft;
mod islands;
mod plan;

pub(crate) use colliders::ChunkChange;
pub(crate) use debris::DebrisPlan;
pub(crate) use islands::unanchored;
pub(crate) use plan::Plan;
