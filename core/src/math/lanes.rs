//! Eight f32 values at a time. No operation mixes lanes, so a result never depends on its lane.

use std::ops::{Add, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};
pub(crate) use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec2;

pub(crate) const LANES: usize = 8;

pub(crate) type Wide<S> = f32x8<S>;

/// Four values of one object, such as a body's velocity and spin: the unit of a gather.
pub(crate) type Quad = [f32; 4];

/// A [`Wide`] at rest in memory.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::simd_from(simd, self.0)
    }
}

impl<S: Simd> From<Wide<S>> for Lanes {
    #[inline(always)]
    fn from(wide: Wide<S>) -> Self {
        Self(wide.into())
    }
}

/// A [`Wide2`] at rest in memory.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lanes2 {
    pub x: Lanes,
    pub y: Lanes,
}

impl Lanes2 {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide2<S> {
        Wide2::new(self.x.load(simd), self.y.load(simd))
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x.0[lane], self.y.0[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, value: Vec2) {
        (self.x.0[lane], self.y.0[lane]) = (value.x, value.y);
    }
}

impl<S: Simd> From<Wide2<S>> for Lanes2 {
    #[inline(always)]
    fn from(wide: Wide2<S>) -> Self {
        Self { x: wide.x.into(), y: wide.y.into() }
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::splat(simd, value)
}

/// The lane-wise [`super::min`], with the same caveat about a literal zero.
#[inline(always)]
pub(crate) fn min<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    a.simd_lt(b).select(a, b)
}

#[inline(always)]
pub(crate) fn max<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    a.simd_gt(b).select(a, b)
}

#[inline(always)]
pub(crate) fn clamp<S: Simd>(value: Wide<S>, low: Wide<S>, high: Wide<S>) -> Wide<S> {
    min(max(value, low), high)
}

/// `1 / value`, or zero where the value is too small to invert.
#[inline(always)]
pub(crate) fn inverse_or_zero<S: Simd>(value: Wide<S>) -> Wide<S> {
    value.simd_gt(1e-30).select(1.0 / value, splat(value.simd, 0.0))
}

/// Replaces magnitudes above `limit` and NaNs by zero, and -0 by +0.
#[inline(always)]
pub(crate) fn bounded_or_zero<S: Simd>(value: Wide<S>, limit: f32) -> Wide<S> {
    value.abs().simd_le(limit).select(value + 0.0, splat(value.simd, 0.0))
}

/// The rotations by eight angles (rad), as (cos, sin).
#[inline(always)]
pub(crate) fn rotation<S: Simd>(angle: Wide<S>) -> Wide2<S> {
    use std::f32::consts::TAU;
    // Sums this large have no bits left for a fraction.
    const SHIFT: f32 = 1.5 * (1 << 23) as f32;
    let turns = (angle * (1.0 / TAU) + SHIFT) - SHIFT;
    // Taylor series for the half angle, which is within π/2, and then the double-angle formulas.
    let x = (angle - turns * TAU) * 0.5;
    let xx = x * x;
    let sin_tail = 1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362_880.0 - xx * (1.0 / 39_916_800.0)));
    let sin = x + x * xx * (-1.0 / 6.0 + xx * sin_tail);
    let cos_tail = -1.0 / 720.0 + xx * (1.0 / 40_320.0 - xx * (1.0 / 3_628_800.0));
    let cos = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * cos_tail));
    Wide2::new(1.0 - 2.0 * sin * sin, 2.0 * sin * cos)
}

/// Eight vectors, or eight rotations as (cos, sin).
#[derive(Clone, Copy)]
pub(crate) struct Wide2<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
}

impl<S: Simd> Wide2<S> {
    #[inline(always)]
    pub(crate) fn new(x: Wide<S>, y: Wide<S>) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec2) -> Self {
        Self::new(splat(simd, value.x), splat(simd, value.y))
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Wide<S> {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn counter-clockwise.
    #[inline(always)]
    pub(crate) fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The product on each axis.
    #[inline(always)]
    pub(crate) fn scale(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y)
    }

    /// Turns `v` by this rotation.
    #[inline(always)]
    pub(crate) fn rotate(self, v: Self) -> Self {
        Self::new(self.x * v.x - self.y * v.y, self.y * v.x + self.x * v.y)
    }
}

impl<S: Simd> Add for Wide2<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<S: Simd> Sub for Wide2<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide2<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Wide<S>) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl<S: Simd> Neg for Wide2<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

/// Builds an array by evaluating `$value` for each lane. `array::from_fn` may not be inlined.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        each_lane!(@ $lane, $value, 0 1 2 3 4 5 6 7)
    };
    (@ $lane:ident, $value:expr, $($index:literal)*) => {
        [$({ let $lane: usize = $index; $value }),*]
    };
}
pub(crate) use each_lane;

/// Turns eight rows into four columns.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, rows: [Quad; LANES]) -> [Wide<S>; 4] {
    let r = each_lane!(lane => f32x4::simd_from(simd, rows[lane]));
    transpose_halves([r[0].combine(r[4]), r[1].combine(r[5]), r[2].combine(r[6]), r[3].combine(r[7])])
}

/// Turns four columns into eight rows.
#[inline(always)]
pub(crate) fn rows<S: Simd>(columns: [Wide<S>; 4]) -> [Quad; LANES] {
    let [a, b, c, d] = transpose_halves(columns);
    let ((r0, r4), (r1, r5), (r2, r6), (r3, r7)) = (a.split(), b.split(), c.split(), d.split());
    [r0.into(), r1.into(), r2.into(), r3.into(), r4.into(), r5.into(), r6.into(), r7.into()]
}

/// Transposes the 4x4 block in the low halves, and the one in the high halves.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((x, y), (z, w)) = (interleave_halves(ac_low, bd_low), interleave_halves(ac_high, bd_high));
    [x, y, z, w]
}

#[inline(always)]
fn interleave_halves<S: Simd>(a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = a.simd.level() {
        let (low, high) = avx2::unpack(avx2, a.into(), b.into());
        return (low.simd_into(a.simd), high.simd_into(a.simd));
    }
    let ((a0, a1), (b0, b1)) = (a.split(), b.split());
    let ((low0, high0), (low1, high1)) = (a0.interleave(b0), a1.interleave(b1));
    (low0.combine(low1), high0.combine(high1))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn unpack(avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
            (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Backend, Kernels, trig, with_lanes};

    #[test]
    fn transposes_move_each_value_to_its_place_on_every_backend() {
        let table: [Quad; LANES] = each_lane!(row => [0.0, 1.0, 2.0, 3.0].map(|c| 10.0 * row as f32 + c));
        for backend in Backend::available() {
            let kernels = Kernels::new(backend).unwrap();
            let (third, back): ([f32; 8], _) = with_lanes!(kernels, simd => {
                let columns = columns(simd, table);
                (columns[2].into(), rows(columns))
            });
            assert_eq!(third, table.map(|row| row[2]), "{backend}");
            assert_eq!(back, table, "{backend}");
        }
    }

    #[test]
    fn rotations_match_the_scalar_trigonometry() {
        for angle in (-700..700).map(|i| i as f32 * 0.01) {
            let wide = Lanes2::from(rotation(splat(fearless_simd::Fallback::new(), angle))).get(0);
            let (sin, cos) = trig::sin_cos(angle);
            assert!(wide.distance(Vec2::new(cos, sin)) < 2e-6, "at {angle}: {wide}");
        }
    }
}
