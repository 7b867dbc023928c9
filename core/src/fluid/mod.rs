//! Particles, water volumes, wind and explosions.

mod bonds;
mod coupling;
pub(crate) mod explosion;
mod neighbours;
pub(crate) mod particles;
mod pressure;
mod solver;
mod volume;
mod water;
mod wet_part;

pub(crate) use solver::ParticleSolver;
pub(crate) use water::Water;
