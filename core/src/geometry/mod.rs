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
mod rings;
mod triangulation;

pub(crate) use convex::{Convex, LocalBox};
pub use mass::MassData;
pub(crate) use mass::{MassSum, MassTally};
pub(crate) use placed::{Gap, Placed};
pub use primitives::{Capsule, ChainSegment, Circle, Geometry, Polygon, Segment, ShapeKind};
pub(crate) use region::convex_pieces;

/// The point of the line from `a` to `b` that is nearest `point`.
pub(crate) fn nearest_on_line(a: glam::Vec2, b: glam::Vec2, point: glam::Vec2) -> glam::Vec2 {
    let line = b - a;
    // A line of no length gives 0/0, which `clamp` turns into 0.
    a + crate::math::clamp((point - a).dot(line) / line.length_squared(), 0.0, 1.0) * line
}
