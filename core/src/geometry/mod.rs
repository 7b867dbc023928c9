//! Shapes in their own frames: validity, mass, and how two of them touch.

mod convex;
mod hull;
pub(crate) mod link;
pub(crate) mod manifold;
mod mass;
mod outline;
mod placed;
mod primitives;
mod region;

pub(crate) use convex::{Convex, LocalBox};
pub use mass::MassData;
pub(crate) use mass::MassSum;
pub(crate) use placed::{Gap, Placed};
pub use primitives::{Capsule, ChainSegment, Circle, Geometry, Polygon, Segment, ShapeKind};
pub(crate) use region::convex_pieces;
