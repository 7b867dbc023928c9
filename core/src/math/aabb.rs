//! Boxes aligned with the world's axes.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{Position, max, min};

/// A box aligned with the world's axes (m).
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Aabb {
    /// The corner with the least x and y.
    pub min: Position,
    /// The corner with the greatest x and y.
    pub max: Position,
}

impl Aabb {
    /// The box between two corners.
    pub fn new(min: impl Into<Position>, max: impl Into<Position>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The box from `origin + low` to `origin + high`.
    #[inline(always)]
    pub(crate) fn about(origin: Position, low: Vec2, high: Vec2) -> Self {
        Self { min: origin + low.as_dvec2(), max: origin + high.as_dvec2() }
    }

    #[inline(always)]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.x <= self.max.x)
            & (other.min.y <= self.max.y)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.x <= other.min.x)
            & (self.min.y <= other.min.y)
            & (other.max.x <= self.max.x)
            & (other.max.y <= self.max.y)
    }

    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - f64::from(margin), max: self.max + f64::from(margin) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: DVec2::new(min(self.min.x, other.min.x), min(self.min.y, other.min.y)),
            max: DVec2::new(max(self.max.x, other.max.x), max(self.max.y, other.max.y)),
        }
    }
}
