//! The legal values of each kind of quantity. Ops, defs and stored rows all name one of these.

use super::limits::*;
use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Any,
    NonNegative,
    Positive,
    NonZero,
}

/// A set of legal numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Domain {
    pub sign: Sign,
    /// Bounds on the magnitude of a value other than zero.
    pub min: f32,
    pub max: f32,
    /// Whether a value above `max` is meaningless, as opposed to too large for the engine.
    pub closed: bool,
    /// An everyday magnitude, for the op generator.
    pub typical: f32,
}

impl Domain {
    const fn new(sign: Sign, max: f32, typical: f32) -> Self {
        Self { sign, min: 0.0, max, closed: false, typical }
    }

    const fn at_least(self, min: f32) -> Self {
        Self { min, ..self }
    }

    /// This domain and zero, for a field that some rows leave unused.
    pub(crate) const fn or_zero(self) -> Self {
        Self { sign: if matches!(self.sign, Sign::Positive) { Sign::NonNegative } else { Sign::Any }, ..self }
    }

    /// The numbers from 0 to `max`.
    pub(crate) const fn up_to(max: f32) -> Self {
        Self { closed: true, ..Self::new(Sign::NonNegative, max, max) }
    }

    #[inline]
    pub(crate) fn check(self, argument: &'static str, value: f32) -> Result<(), Error> {
        let size = value.abs();
        if self.allows_sign_of(value) && size <= self.max && (size >= self.min || value == 0.0) {
            Ok(())
        } else {
            Err(self.refusal(argument, value))
        }
    }

    #[inline]
    pub(crate) fn check_axes(self, argument: &'static str, value: glam::Vec2) -> Result<(), Error> {
        self.check(argument, value.x)?;
        self.check(argument, value.y)
    }

    fn allows_sign_of(self, value: f32) -> bool {
        match self.sign {
            Sign::Any => true,
            Sign::NonNegative => value >= 0.0,
            Sign::Positive => value > 0.0,
            Sign::NonZero => value != 0.0,
        }
    }

    #[cold]
    fn refusal(self, argument: &'static str, value: f32) -> Error {
        let must_be = |wanted: &str| Error::invalid(argument, format!("is {value}, but must be {wanted}"));
        if value.is_nan() {
            must_be("a number")
        } else if !self.allows_sign_of(value) {
            must_be(match self.sign {
                Sign::Positive => "above 0",
                Sign::NonZero => "other than 0",
                _ => "0 or more",
            })
        } else if value.abs() < self.min {
            Error::Limit { argument, value, limit: self.min }
        } else if !self.closed {
            Error::Limit { argument, value, limit: self.max }
        } else if self.max == f32::MAX {
            must_be("finite")
        } else {
            must_be(&format!("at most {}", self.max))
        }
    }
}

pub(crate) const FINITE: Domain = Domain { closed: true, ..Domain::new(Sign::Any, f32::MAX, 4.0) };
pub(crate) const NON_NEGATIVE: Domain = Domain { sign: Sign::NonNegative, ..FINITE };
pub(crate) const FRACTION: Domain = Domain::up_to(1.0);
pub(crate) const VELOCITY: Domain = Domain::new(Sign::Any, MAX_SPEED, 6.0);
pub(crate) const SPEED: Domain = Domain::new(Sign::NonNegative, MAX_SPEED, 0.5);
pub(crate) const ACCELERATION: Domain = Domain::new(Sign::Any, MAX_ACCELERATION, 12.0);
pub(crate) const GRAVITY_SCALE: Domain = Domain::new(Sign::Any, MAX_GRAVITY_SCALE, 2.0);
pub(crate) const RATE: Domain = Domain::new(Sign::NonNegative, MAX_RATE, 6.0);
pub(crate) const DENSITY: Domain = Domain::new(Sign::NonNegative, MAX_DENSITY, 4.0);
pub(crate) const FORCE: Domain = Domain::new(Sign::Any, MAX_FORCE, 40.0);
pub(crate) const EFFORT: Domain = Domain::new(Sign::NonNegative, MAX_FORCE, 40.0);
pub(crate) const IMPULSE: Domain = Domain::new(Sign::Any, MAX_IMPULSE, 3.0);
pub(crate) const LOCAL: Domain = Domain::new(Sign::Any, MAX_LOCAL, 0.8);
pub(crate) const RADIUS: Domain = Domain::new(Sign::NonNegative, MAX_LOCAL, 0.6);
pub(crate) const REACH: Domain = Domain::new(Sign::Any, MAX_REACH, 2.0);
pub(crate) const COEFFICIENT: Domain = Domain::new(Sign::NonNegative, MAX_COEFFICIENT, 1.2);
pub(crate) const ANGLE: Domain = Domain::new(Sign::Any, MAX_ANGLE, 1.5);
pub(crate) const MASS: Domain = Domain::new(Sign::Positive, MAX_MASS, 4.0).at_least(MIN_MASS);
pub(crate) const INERTIA: Domain = Domain::new(Sign::NonNegative, MAX_INERTIA, 1.0).at_least(MIN_INERTIA);
pub(crate) const LENGTH: Domain = Domain::new(Sign::Positive, MAX_REACH, 3.0);
pub(crate) const DISTANCE: Domain = Domain { sign: Sign::NonNegative, ..LENGTH };
pub(crate) const GEAR_RATIO: Domain = Domain::new(Sign::NonZero, MAX_RATIO, 3.0).at_least(MIN_RATIO);
pub(crate) const PULLEY_RATIO: Domain = Domain { sign: Sign::Positive, ..GEAR_RATIO };
pub(crate) const TOOTH: Domain = Domain::new(Sign::NonZero, MAX_ANGLE, 0.8).at_least(MIN_RATCHET_TOOTH);
pub(crate) const BREAK_LOAD: Domain = Domain { typical: 300.0, max: f32::INFINITY, ..NON_NEGATIVE };
pub(crate) const LIFETIME: Domain = Domain { typical: 0.3, ..NON_NEGATIVE };
pub(crate) const PARTICLE_RADIUS: Domain = Domain::new(Sign::Positive, MAX_LOCAL, 0.4).at_least(MIN_PARTICLE_RADIUS);
pub(crate) const PARTICLE_DENSITY: Domain = Domain { sign: Sign::Positive, ..DENSITY };
pub(crate) const OPTIONAL_CAPACITY: Domain = Domain::new(Sign::NonNegative, MAX_CAPACITY as f32, 64.0);
pub(crate) const STEP: Domain = Domain::new(Sign::Positive, MAX_STEP, 0.04).at_least(MIN_STEP);
pub(crate) const SUBSTEPS: Domain = Domain::new(Sign::Positive, MAX_SUBSTEPS as f32, 5.0);
pub(crate) const SLOPE: Domain = Domain::up_to(1.5);
pub(crate) const STRENGTH: Domain = Domain { sign: Sign::NonNegative, ..ACCELERATION };
pub(crate) const FROZEN_STEPS: Domain = Domain::new(Sign::NonNegative, MAX_FROZEN_STEPS as f32, 8.0);
pub(crate) const CAPACITY: Domain = Domain::new(Sign::Positive, MAX_CAPACITY as f32, 64.0);
pub(crate) const CONTACT_CAPACITY: Domain = Domain::new(Sign::NonNegative, MAX_CONTACT_CAPACITY as f32, 64.0);
pub(crate) const HISTORY_FRAMES: Domain = Domain::new(Sign::Positive, MAX_HISTORY_FRAMES as f32, 8.0);
pub(crate) const TERRAIN_SIZE: Domain = Domain::new(Sign::NonNegative, MAX_TERRAIN_SIZE as f32, 64.0);
pub(crate) const CHUNK_INDEX: Domain = Domain { typical: 1.0, ..TERRAIN_SIZE };
pub(crate) const PIXEL: Domain = Domain::new(Sign::Any, MAX_PIXEL, 64.0);
/// With more, a pixel's side would be too near the shortest edge that a polygon may have.
pub(crate) const PIXELS_PER_METRE: Domain = Domain::new(Sign::Positive, 64.0, 32.0).at_least(1.0);

/// The domain named in a declaration, or any finite number where none is.
macro_rules! domain_or_finite {
    () => {
        $crate::math::domain::FINITE
    };
    ($domain:expr) => {
        $domain
    };
}
pub(crate) use domain_or_finite;
