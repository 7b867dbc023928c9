//! Shapes in their own frames: validity, mass, and how two of them touch.

mod convex;
pub(crate) mod manifold;
mod mass;
mod primitives;

pub(crate) use convex::{Convex, LocalBox};
pub use mass::MassData;
pub(crate) use mass::MassSum;
pub use primitives::{Capsule, Circle, Geometry, Polygon, Segment, ShapeKind};
