//! Single numbers: extremes, bounds and mixing, with the same bits on every target.

// The standard `min` and `max` may return either zero for +0 against -0. These always return `b`
// on a tie or a NaN. Pass a constant as `b`, and never a literal zero to `min`: for aarch64, LLVM
// turns that into `fminnm`, which keeps a -0 that every other target drops.

#[inline(always)]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn clamp<T: PartialOrd>(value: T, low: T, high: T) -> T {
    min(max(value, low), high)
}

/// Bounds a magnitude by `limit`. A NaN becomes zero and -0 becomes +0, so the result is fit for
/// hashed state whatever went in.
#[inline(always)]
pub(crate) fn saturate(value: f32, limit: f32) -> f32 {
    if value.abs() <= limit {
        value + 0.0
    } else if value > 0.0 {
        limit
    } else if value < 0.0 {
        -limit
    } else {
        0.0
    }
}

/// [`saturate`] on each axis.
#[inline(always)]
pub(crate) fn saturate_axes(value: glam::Vec2, limit: f32) -> glam::Vec2 {
    glam::Vec2::new(saturate(value.x, limit), saturate(value.y, limit))
}

/// `1 / value`, where zero stands for infinity.
#[inline(always)]
pub(crate) fn inverse_or_zero(value: f32) -> f32 {
    if value > 0.0 { 1.0 / value } else { 0.0 }
}

/// A bijection on 64 bits with full avalanche that maps zero to zero (SplitMix64's finaliser).
#[inline(always)]
pub(crate) const fn mix64(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// 2⁶⁴ divided by the golden ratio: an odd step whose multiples spread evenly.
pub(crate) const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// Builds an array by evaluating `$value` for sides 0 and 1. In hot loops, `array::map` is not inlined.
macro_rules! each_side {
    ($side:ident => $value:expr) => {
        [
            {
                let $side: usize = 0;
                $value
            },
            {
                let $side: usize = 1;
                $value
            },
        ]
    };
}
pub(crate) use each_side;
