//! The one form in which collision code sees every geometry: a convex core grown by a radius.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::Geometry;
use crate::math::lanes::{LANES, Simd, SimdFrom, Wide, Wide2};
use crate::math::{Aabb, Rot, Transform, max, min};

/// A point, a line or a polygon, with a radius. A line has two faces, back to back.
///
/// Lanes beyond `count` repeat the first vertex and face. So they never win a search that takes
/// the lowest lane on a tie, and the vertex after `i` is always in lane `(i + 1) % 8`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Convex {
    x: [f32; LANES],
    y: [f32; LANES],
    /// The outward unit normal of the face that starts at each vertex.
    normal_x: [f32; LANES],
    normal_y: [f32; LANES],
    pub radius: f32,
    count: u16,
    /// One for a link of a chain, else zero.
    one_sided: u16,
    /// The distance from the body's origin to the furthest vertex (m).
    pub reach: f32,
    /// The distance from the middle to the nearest part of the surface (m).
    pub thickness: f32,
}

impl Convex {
    pub(crate) fn new(geometry: &Geometry) -> Self {
        let (points, radius) = geometry.core();
        Self { one_sided: matches!(geometry, Geometry::ChainSegment(_)).into(), ..Self::from_points(points, radius) }
    }

    pub(crate) fn from_points(points: &[Vec2], radius: f32) -> Self {
        let mut convex = Self { radius, count: points.len() as u16, ..Self::zeroed() };
        let middle = points.iter().fold(Vec2::ZERO, |sum, &point| sum + point) / points.len() as f32;
        let mut depth = f32::MAX;
        for lane in 0..LANES {
            let index = if lane < points.len() { lane } else { 0 };
            let vertex = points[index];
            let edge = points[(index + 1) % points.len()] - vertex;
            let normal = if points.len() > 1 { -edge.perp() / edge.length() } else { Vec2::Y };
            (convex.x[lane], convex.y[lane]) = vertex.into();
            (convex.normal_x[lane], convex.normal_y[lane]) = normal.into();
            convex.reach = max(convex.reach, vertex.length());
            depth = min(depth, normal.dot(vertex - middle).abs());
        }
        // A line has no depth, whatever the rounding says.
        convex.thickness = if points.len() > 2 { depth + radius } else { radius };
        convex
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.count as usize
    }

    /// Whether only its first face is solid.
    #[inline(always)]
    pub(crate) fn is_one_sided(&self) -> bool {
        self.one_sided != 0
    }

    /// A point well inside.
    pub(crate) fn middle(&self) -> Vec2 {
        self.vertices().sum::<Vec2>() / f32::from(self.count)
    }

    /// The index wraps, so that `vertex(i + 1)` ends face `i`.
    #[inline(always)]
    pub(crate) fn vertex(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index % LANES], self.y[index % LANES])
    }

    #[inline(always)]
    pub(crate) fn normal(&self, face: usize) -> Vec2 {
        Vec2::new(self.normal_x[face % LANES], self.normal_y[face % LANES])
    }

    pub(crate) fn vertices(&self) -> impl Iterator<Item = Vec2> {
        (0..self.count()).map(|index| self.vertex(index))
    }

    #[inline(always)]
    pub(crate) fn wide_vertices<S: Simd>(&self, simd: S) -> Wide2<S> {
        Wide2::new(Wide::simd_from(simd, self.x), Wide::simd_from(simd, self.y))
    }

    #[inline(always)]
    pub(crate) fn wide_normals<S: Simd>(&self, simd: S) -> Wide2<S> {
        Wide2::new(Wide::simd_from(simd, self.normal_x), Wide::simd_from(simd, self.normal_y))
    }

    /// The least and greatest coordinates of the core after a rotation.
    fn core_range(&self, rotation: Rot) -> (Vec2, Vec2) {
        let first = rotation.apply(self.vertex(0));
        self.vertices().map(|vertex| rotation.apply(vertex)).fold((first, first), |(low, high), v| {
            (Vec2::new(min(low.x, v.x), min(low.y, v.y)), Vec2::new(max(high.x, v.x), max(high.y, v.y)))
        })
    }

    pub(crate) fn tight_box(&self, transform: Transform) -> Aabb {
        let (low, high) = self.core_range(transform.rotation);
        Aabb::about(transform.position, low - self.radius, high + self.radius)
    }

    pub(crate) fn local_box(&self) -> LocalBox {
        let (low, high) = self.core_range(Rot::IDENTITY);
        LocalBox { center: 0.5 * (low + high), half: 0.5 * (high - low), radius: self.radius }
    }
}

/// A rounded box about a shape in its body's frame: cheap to bound after any rotation, and exact
/// for circles, and for boxes and capsules that are aligned with their body.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LocalBox {
    pub center: Vec2,
    pub half: Vec2,
    pub radius: f32,
}

impl LocalBox {
    /// A bound on the distance from `point` to any part of it (m).
    #[inline]
    pub(crate) fn reach_from(&self, point: Vec2) -> f32 {
        ((self.center - point).abs() + self.half).length() + self.radius
    }

    /// The centre and half extents after a rotation about the body's origin.
    #[inline(always)]
    pub(crate) fn rotated(&self, rotation: Rot) -> (Vec2, Vec2) {
        let (cos, sin) = (rotation.cos.abs(), rotation.sin.abs());
        let half = Vec2::new(cos * self.half.x + sin * self.half.y, sin * self.half.x + cos * self.half.y);
        (rotation.apply(self.center), half + self.radius)
    }
}
