//! What a new shape is made from.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::argument::fixed_fields;
use super::def::def;
use crate::geometry::{Capsule, Circle, Geometry, Polygon, Segment};
use crate::math::domain::{COEFFICIENT, DENSITY, VELOCITY};

/// Decides which shapes can touch.
///
/// Two shapes of the same group always can if it is positive, and never if it is negative.
/// Otherwise, each one's category must share a bit with the other's mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// What the shape is. Default 1.
    pub category: u64,
    /// What it can touch. By default, everything.
    pub mask: u64,
    /// Its group. The default, 0, is none.
    pub group: i32,
}

impl Default for Filter {
    fn default() -> Self {
        Self::new(1, u64::MAX)
    }
}

impl Filter {
    /// A filter without a group.
    pub const fn new(category: u64, mask: u64) -> Self {
        Self { category, mask, group: 0 }
    }

    #[inline]
    pub(crate) fn admits(self, other: Self) -> bool {
        if self.group == other.group && self.group != 0 {
            self.group > 0
        } else {
            self.category & other.mask != 0 && other.category & self.mask != 0
        }
    }
}

fixed_fields!(Filter { category, mask, group });

def! {
    /// The geometry, material and filter of a new shape.
    #[doc(alias = "m2DefaultShapeDef")]
    pub struct ShapeDef {
        /// The outline, in the body's frame. By default, a circle of radius 0.5 m.
        geometry: Geometry = Circle::new(Vec2::ZERO, 0.5).into(),
        /// Mass per area (kg/m²). Default 1.
        density: f32 [DENSITY] = 1.0,
        /// A contact uses the geometric mean of its two frictions. Default 0.6.
        friction: f32 [COEFFICIENT] = 0.6,
        /// The share of its speed that an impact gives back. Default 0; above 1, the shape is a bumper. A contact uses the greater of its two restitutions.
        restitution: f32 [COEFFICIENT] = 0.0,
        /// The speed at which the surface runs clockwise, like a conveyor belt (m/s).
        tangent_speed: f32 [VELOCITY] = 0.0,
        /// Which shapes it can touch.
        filter: Filter = Filter::default(),
        /// A sensor reports overlaps and pushes nothing. It still has mass.
        sensor: bool = false,
        /// Any value that the game likes.
        user_data: u64 = 0,
        /// Makes a one-way platform, which holds only what comes onto it from this direction in its body's
        /// frame: `[0.0, 1.0]` for a ledge. With the default, zero, it is solid all round.
        one_way: Vec2 = Vec2::ZERO,
        /// Has a sensor report other sensors too, as a hitbox reports hurtboxes.
        sees_sensors: bool = false,
        /// Has a sensor report all that it passes through during a step, turning included, in that step.
        swept: bool = false,
    }
}

impl ShapeDef {
    /// A shape of any geometry.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self::default().geometry(geometry)
    }

    /// A disc about the body's origin.
    pub fn circle(radius: f32) -> Self {
        Self::new(Circle::new(Vec2::ZERO, radius))
    }

    /// A box about the body's origin.
    pub fn rectangle(half_width: f32, half_height: f32) -> Self {
        Self::new(Polygon::rectangle(half_width, half_height))
    }

    /// An upright capsule about the body's origin, `2 * (half_length + radius)` tall.
    pub fn capsule(half_length: f32, radius: f32) -> Self {
        Self::new(Capsule::upright(half_length, radius))
    }

    /// A sensor without mass that is swept and sees other sensors.
    pub fn hitbox(geometry: impl Into<Geometry>) -> Self {
        Self::new(geometry).density(0.0).sensor(true).sees_sensors(true).swept(true)
    }

    /// A two-sided line from `a` to `b`.
    pub fn segment(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        Self::new(Segment::new(a, b))
    }
}
