//! Trigonometry from `+ - * /` alone, because the platforms' libraries disagree in the last bit.
//!
//! The work is done in f64 by Taylor series on a reduced range, so that the one rounding to f32 is
//! the only error that shows.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, TAU};

/// Evaluates `c[0] + c[1]·x + c[2]·x² + …`.
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The nearest whole number, ties to even, for magnitudes below 2⁵¹.
pub(crate) fn nearest_whole(value: f64) -> f64 {
    // Sums this large have no bits left for a fraction.
    const SHIFT: f64 = 1.5 * (1u64 << 52) as f64;
    (value + SHIFT) - SHIFT
}

/// The sine and cosine of a finite angle (rad).
pub(crate) fn sin_cos(angle: f32) -> (f32, f32) {
    // The remainder is exact in IEEE arithmetic, and keeps the quadrant count small.
    let angle = if angle.abs() < 1e6 { f64::from(angle) } else { f64::from(angle) % TAU };
    let quadrant = nearest_whole(angle * FRAC_2_PI);
    let x = angle - quadrant * FRAC_PI_2;
    let sin = x * polynomial(x * x, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = polynomial(x * x, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0]);
    let (sin, cos) = (sin as f32, cos as f32);
    match quadrant as i64 & 3 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

/// The angle of (x, y) in [-π, π]; zero at the origin and for a NaN.
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    if x.is_nan() || y.is_nan() || (x == 0.0 && y == 0.0) {
        return 0.0;
    }
    let (run, rise) = (f64::from(x.abs()), f64::from(y.abs()));
    let slope = if rise == run { 1.0 } else { super::min(rise, run) / super::max(rise, run) };
    // atan t = π/4 + atan((t - 1) / (t + 1)) brings the argument within tan(π/8).
    let (base, t) = if slope > 0.414 { (FRAC_PI_4, (slope - 1.0) / (slope + 1.0)) } else { (0.0, slope) };
    let series = [1.0, -3.0, 5.0, -7.0, 9.0, -11.0, 13.0, -15.0, 17.0].map(|odd| 1.0 / odd);
    let octant = base + t * polynomial(t * t, series);
    let quadrant = if rise > run { FRAC_PI_2 - octant } else { octant };
    let half = if x < 0.0 { PI - quadrant } else { quadrant } as f32;
    if y < 0.0 { -half } else { half }
}

/// The angle nearest `estimate` that differs from `wrapped` by whole turns.
pub(crate) fn unwind(wrapped: f32, estimate: f64) -> f64 {
    let wrapped = f64::from(wrapped);
    wrapped + TAU * nearest_whole((estimate - wrapped) / TAU)
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the standard library is the yardstick")]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_are_within_one_rounding() {
        for angle in (-20_000..20_000).map(|i| i as f32 * 0.0037).chain([1e5, -99_999.9, 3e6]) {
            let (sin, cos) = sin_cos(angle);
            assert!((f64::from(sin) - f64::from(angle).sin()).abs() < 7e-8, "sin {angle}");
            assert!((f64::from(cos) - f64::from(angle).cos()).abs() < 7e-8, "cos {angle}");
        }
    }

    #[test]
    fn atan2_is_within_one_rounding() {
        for (y, x) in (-60..60).flat_map(|y| (-60..60).map(move |x| (y as f32 * 0.3, x as f32 * 0.7))) {
            let error = f64::from(atan2(y, x)) - f64::from(y).atan2(f64::from(x));
            assert!(error.abs() < 1.3e-7, "atan2({y}, {x}) is off by {error}");
        }
        assert_eq!(atan2(-0.0, -0.0).to_bits(), 0);
        assert_eq!(atan2(f32::INFINITY, f32::INFINITY), std::f32::consts::FRAC_PI_4);
    }
}
