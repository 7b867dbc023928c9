//! Rotations of the plane.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{trig, with_default_float_mode};

/// A rotation, held as the cosine and sine of its angle. Positive angles turn counter-clockwise.
///
/// Its methods give the same bits on every target, so game code may use them in place of the
/// standard library's trigonometry, which does not.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Rot {
    /// The cosine of the angle.
    pub cos: f32,
    /// The sine of the angle.
    pub sin: f32,
}

impl Default for Rot {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Rot {
    /// No rotation.
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    /// The rotation by `radians`. An angle that is not finite gives one that every call refuses.
    #[doc(alias = "m2MakeRot")]
    pub fn from_angle(radians: f32) -> Self {
        with_default_float_mode(|| {
            let (sin, cos) = if radians.is_finite() { trig::sin_cos(radians) } else { (0.0, 0.0) };
            Self { cos, sin }
        })
    }

    /// The angle (rad), in [-π, π].
    pub fn angle(self) -> f32 {
        atan2(self.sin, self.cos)
    }

    /// The unit rotation in this direction; the identity if this one is zero or not finite.
    #[doc(alias = "m2NormalizeRot")]
    #[must_use]
    pub fn normalize(self) -> Self {
        with_default_float_mode(|| {
            // In f64 the squares of all finite f32 values neither overflow nor vanish.
            let direction = self.direction().as_dvec2();
            let length = direction.length();
            if length > 0.0 && length.is_finite() {
                Self::from_direction((direction / length).as_vec2())
            } else {
                Self::IDENTITY
            }
        })
    }

    /// Whether cos² + sin² lies within four f32 epsilons of one.
    #[doc(alias = "m2IsNormalizedRot")]
    pub fn is_normalized(self) -> bool {
        with_default_float_mode(|| (self.direction().length_squared() - 1.0).abs() <= 4.0 * f32::EPSILON)
    }

    /// This rotation followed by `next`, renormalised so that chains of them do not drift.
    #[doc(alias = "m2MulRot")]
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        with_default_float_mode(|| self.compose(next).normalize())
    }

    /// The opposite rotation.
    #[must_use]
    #[inline]
    pub fn inverse(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }

    /// Turns `vector` by this rotation.
    pub fn rotate(self, vector: impl Into<Vec2>) -> Vec2 {
        let vector = vector.into();
        with_default_float_mode(|| self.apply(vector))
    }

    /// Like [`Self::normalize`], but a unit rotation keeps its bits, so that a world can be rebuilt
    /// from its readers.
    pub(crate) fn to_unit(self) -> Self {
        if self.is_normalized() { self } else { self.normalize() }
    }

    #[inline(always)]
    pub(crate) fn direction(self) -> Vec2 {
        Vec2::new(self.cos, self.sin)
    }

    #[inline(always)]
    pub(crate) fn from_direction(unit: Vec2) -> Self {
        Self { cos: unit.x, sin: unit.y }
    }

    #[inline(always)]
    pub(crate) fn apply(self, v: Vec2) -> Vec2 {
        Vec2::new(self.cos * v.x - self.sin * v.y, self.sin * v.x + self.cos * v.y)
    }

    #[inline(always)]
    pub(crate) fn unapply(self, v: Vec2) -> Vec2 {
        Vec2::new(self.cos * v.x + self.sin * v.y, self.cos * v.y - self.sin * v.x)
    }

    #[inline(always)]
    pub(crate) fn compose(self, other: Self) -> Self {
        Self::from_direction(self.apply(other.direction()))
    }

    /// The rotation that leads from this one to `other`.
    #[inline(always)]
    pub(crate) fn to(self, other: Self) -> Self {
        Self::from_direction(self.unapply(other.direction()))
    }

    /// [`Self::compose`], then one Newton step toward unit length, which is enough after rounding.
    #[inline(always)]
    pub(crate) fn turned_by(self, turn: Self) -> Self {
        let direction = self.apply(turn.direction());
        Self::from_direction(direction + direction * (0.5 * (1.0 - direction.length_squared())))
    }
}

/// The angle of the vector (x, y) in [-π, π], with the same bits on every target.
///
/// The origin and a NaN give zero.
#[doc(alias = "m2Atan2")]
pub fn atan2(y: f32, x: f32) -> f32 {
    with_default_float_mode(|| trig::atan2(y, x))
}
