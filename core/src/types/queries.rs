//! What queries take and give.

use glam::Vec2;

use super::{Filter, ShapeId};
use crate::math::Position;

/// Which shapes a query sees: those whose category meets its mask, and whose mask meets its
/// category. Groups do not count, and disabled bodies are never seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
#[doc(alias = "m2DefaultQueryFilter")]
pub struct QueryFilter {
    /// What the query is. Default 1.
    pub category: u64,
    /// What it can see. By default, everything.
    pub mask: u64,
    /// Whether it sees sensors. Default true.
    pub sensors: bool,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self { category: 1, mask: u64::MAX, sensors: true }
    }
}

impl QueryFilter {
    /// Sets what the query is.
    pub fn category(self, category: u64) -> Self {
        Self { category, ..self }
    }

    /// Sets what it can see.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// Sets whether it sees sensors.
    pub fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    pub(crate) fn sees(self, filter: Filter, is_sensor: bool) -> bool {
        Filter::new(self.category, self.mask).admits(filter) && (self.sensors || !is_sensor)
    }
}

/// Where a ray or a moving shape meets a shape.
///
/// One that starts inside the shape has fraction 0, a zero normal, and its own origin as the point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The shape that was hit.
    pub shape: ShapeId,
    /// The point on its surface (m).
    pub point: Position,
    /// The unit normal there.
    pub normal: Vec2,
    /// The share of the translation that lies before the hit, from 0 to 1.
    pub fraction: f32,
}

/// A surface that a mover touches or is about to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MoverPlane {
    /// The shape that it belongs to.
    pub shape: ShapeId,
    /// The unit normal, from the shape toward the mover.
    pub normal: Vec2,
    /// The gap between them; negative in overlap (m).
    pub separation: f32,
    /// The nearest point of the shape (m).
    pub point: Position,
}

impl MoverPlane {
    /// A plane of the game's own, which belongs to no shape.
    pub fn new(normal: impl Into<Vec2>, separation: f32) -> Self {
        Self { normal: normal.into(), separation, ..Self::default() }
    }
}

/// What [`solve_mover`](crate::solve_mover) makes of a wish.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MoverMove {
    /// The translation to make (m).
    pub translation: Vec2,
    /// Bit `i` is set if plane `i` stopped part of the wish. At most two are.
    pub pressed: u32,
}
