//! Numbers and lanes that give the same bits on every target.

mod aabb;
mod backend;
pub(crate) mod domain;
mod exact_sum;
pub(crate) mod float_mode;
mod hash64;
pub(crate) mod lanes;
pub mod limits;
mod random;
mod rotation;
mod scalar;
mod softness;
pub(crate) mod sort;
mod transform;
pub(crate) mod trig;
pub(crate) mod tuning;

pub use aabb::Aabb;
pub use backend::Backend;
pub(crate) use backend::{Kernels, with_lanes};
pub(crate) use exact_sum::ExactSum;
pub use float_mode::with_default_float_mode;
pub use hash64::hash64;
pub use random::Random;
pub use rotation::{Rot, atan2};
pub(crate) use scalar::{GOLDEN_GAMMA, clamp, each_side, inverse_or_zero, max, min, mix64, saturate, saturate_axes};
pub(crate) use softness::Softness;
pub use transform::{Position, Transform};
pub(crate) use transform::{RelativePose, offset_between};
