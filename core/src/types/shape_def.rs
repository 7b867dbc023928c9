//! What a new shape is made from.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::argument::{Argument, fixed_fields, sampled_as};
use super::def::def;
use crate::error::Error;
use crate::geometry::{Capsule, Circle, Geometry, Polygon, Segment};
use crate::math::domain::{COEFFICIENT, DENSITY, Domain, VELOCITY};
use crate::math::{max, min};
use crate::store::bytes::Reader;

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

/// How a contact makes one friction, or one restitution, of those of its two shapes. If they ask for different rules,
/// the later in this list is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mixing {
    /// The other shape decides. If neither does, friction takes the geometric mean and restitution the greater.
    #[default]
    Unset,
    /// √(a · b)
    GeometricMean,
    /// (a + b) / 2
    Average,
    /// The lesser, as for ice or a cushion.
    Min,
    /// a · b
    Product,
    /// The greater, as for glue or a trampoline.
    Max,
}

impl Mixing {
    const ALL: [Self; 6] = [Self::Unset, Self::GeometricMean, Self::Average, Self::Min, Self::Product, Self::Max];
    /// Of the codes that rows and tapes store.
    pub(crate) const CODES: Domain = Domain::up_to(Self::ALL.len() as f32 - 1.0);

    #[inline]
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).copied()
    }

    /// `usual` stands in for [`Self::Unset`].
    #[inline]
    pub(crate) fn mix(self, usual: Self, a: f32, b: f32) -> f32 {
        match if self == Self::Unset { usual } else { self } {
            Self::Unset | Self::GeometricMean => (a * b).sqrt(),
            Self::Average => 0.5 * (a + b),
            Self::Min => min(a, b),
            Self::Product => a * b,
            Self::Max => max(a, b),
        }
    }
}

impl Argument for Mixing {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(*self as u8);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        Self::from_code(reader.pod()?).ok_or_else(|| reader.damaged("a rule of mixing is of no known kind"))
    }
    sampled_as!(|sampler, _| sampler.one_of(&Self::ALL));
}

def! {
    /// The geometry, material and filter of a new shape.
    #[doc(alias = "m2DefaultShapeDef")]
    pub struct ShapeDef {
        /// The outline, in the body's frame. By default, a circle of radius 0.5 m.
        geometry: Geometry = Circle::new(Vec2::ZERO, 0.5).into(),
        /// Mass per area (kg/m²). Default 1.
        density: f32 [DENSITY] = 1.0,
        /// The coefficient of friction. Default 0.6.
        friction: f32 [COEFFICIENT] = 0.6,
        /// The share of its speed that an impact gives back. Default 0; above 1, the shape is a bumper.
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
        /// How its friction mixes with another shape's. By default, as their geometric mean.
        friction_mixing: Mixing = Mixing::Unset,
        /// How its restitution mixes with another shape's. By default, as the greater.
        restitution_mixing: Mixing = Mixing::Unset,
        /// Brakes rolling, with a torque of up to this times the load and the rolling shape's radius. A disc slows by
        /// two thirds of this share of gravity. A contact uses the greater of its two. Default 0.
        rolling_resistance: f32 [COEFFICIENT] = 0.0,
        /// Has a sensor test only where things end a step, and report that in the same step, as frame data expects. What
        /// it starts the step in or passes through is no hit, even if either shape is `swept`.
        end_of_step: bool = false,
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
