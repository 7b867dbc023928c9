//! Finds which shapes are near each other and which touch, and reports the changes.

pub(crate) mod fat_boxes;
mod narrow_phase;
mod pairing;
pub(crate) mod pairs;
mod sweeps;
mod time_of_impact;
pub(crate) mod touches;

pub(crate) use narrow_phase::NarrowPhase;
pub(crate) use pairing::PairFinder;
pub(crate) use sweeps::Sweeper;
