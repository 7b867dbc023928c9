//! Exact distances and straight casts between convex shapes, for queries and sweeps.
//!
//! The work is in f64, about an origin near the shapes, so that a long ray keeps its precision.

use glam::DVec2;

use super::Convex;
use crate::math::lanes::LANES;
use crate::math::{Aabb, Rot, clamp, max};

/// Lengths below this are zero (m).
const NOTHING: f64 = 1e-9;
/// A face reaches this share of its length beyond its ends, so no ray slips through a corner.
const OVERHANG: f64 = 1e-6;

/// A [`Convex`] along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    points: [DVec2; LANES],
    normals: [DVec2; LANES],
    count: usize,
    pub radius: f64,
}

/// How two shapes stand.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// Between the surfaces. In overlap, minus the shortest move that parts them (m).
    pub distance: f64,
    /// The unit direction from the first shape to the second.
    pub normal: DVec2,
    /// On the surface of the first.
    pub point: DVec2,
}

/// Where a moving shape first meets another.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    /// The share of the move that it makes.
    pub fraction: f64,
    /// The unit normal of the surface that it meets, and the point there.
    pub normal: DVec2,
    pub point: DVec2,
}

impl Placed {
    pub(crate) fn new(convex: &Convex, origin: DVec2, rotation: Rot) -> Self {
        let turn = rotation.direction().as_dvec2();
        let mut placed = Self { count: convex.count(), ..Self::disc(origin, convex.radius.into()) };
        for index in 0..convex.count() {
            placed.points[index] = origin + turn.rotate(convex.vertex(index).as_dvec2());
            placed.normals[index] = turn.rotate(convex.normal(index).as_dvec2());
        }
        placed
    }

    pub(crate) fn disc(center: DVec2, radius: f64) -> Self {
        Self { points: [center; LANES], normals: [DVec2::ZERO; LANES], count: 1, radius }
    }

    pub(crate) fn points(&self) -> &[DVec2] {
        &self.points[..self.count]
    }

    /// Each face's start, end and normal. A disc has none.
    pub(crate) fn faces(&self) -> impl Iterator<Item = (DVec2, DVec2, DVec2)> {
        let next = |face: usize| if face + 1 == self.count { 0 } else { face + 1 };
        (0..if self.count > 1 { self.count } else { 0 })
            .map(move |face| (self.points[face], self.points[next(face)], self.normals[face]))
    }

    pub(crate) fn moved(mut self, by: DVec2) -> Self {
        self.points[..self.count].iter_mut().for_each(|point| *point += by);
        self
    }

    /// Turned about the origin by the unit vector `turn`.
    pub(crate) fn turned(mut self, turn: DVec2) -> Self {
        for index in 0..self.count {
            (self.points[index], self.normals[index]) =
                (turn.rotate(self.points[index]), turn.rotate(self.normals[index]));
        }
        self
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { radius: self.radius + margin, ..self }
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let first = Aabb { min: self.points[0], max: self.points[0] };
        let core = self.points().iter().fold(first, |bounds, &point| bounds.union(Aabb { min: point, max: point }));
        Aabb { min: core.min - self.radius, max: core.max + self.radius }
    }

    /// A point well inside.
    pub(crate) fn middle(&self) -> DVec2 {
        self.points().iter().sum::<DVec2>() / self.count as f64
    }

    /// Whether `point` is behind the first face, which is the solid one of a chain's link.
    pub(crate) fn has_behind(&self, point: DVec2) -> bool {
        self.normals[0].dot(point - self.points[0]) < 0.0
    }

    /// The face that `other`'s core is furthest outside: how far, its normal, and that core's deepest point.
    fn best_face(&self, other: &Self) -> (f64, DVec2, DVec2) {
        let mut best = (f64::MIN, DVec2::Y, other.points[0]);
        for (start, _, normal) in self.faces() {
            let depths = other.points().iter().map(|&point| (normal.dot(point - start), normal, point));
            let deepest = depths.reduce(|deepest, next| if next.0 < deepest.0 { next } else { deepest });
            best = deepest.filter(|deepest| deepest.0 > best.0).unwrap_or(best);
        }
        best
    }

    /// The nearest pair of a point of this outline and a vertex of `other`, after its squared length.
    fn nearest_to_vertices(&self, other: &Self) -> (f64, DVec2, DVec2) {
        let mut best = (self.points[0].distance_squared(other.points[0]), self.points[0], other.points[0]);
        for (start, end, _) in self.faces() {
            let (line, scale) = (end - start, 1.0 / start.distance_squared(end));
            for &vertex in other.points() {
                let nearest = start + clamp((vertex - start).dot(line) * scale, 0.0, 1.0) * line;
                if nearest.distance_squared(vertex) < best.0 {
                    best = (nearest.distance_squared(vertex), nearest, vertex);
                }
            }
        }
        best
    }

    pub(crate) fn gap_to(&self, other: &Self) -> Gap {
        let (own, theirs) = (self.best_face(other), other.best_face(self));
        let faceless = self.count == 1 && other.count == 1;
        let (mut core_gap, mut normal, mut point) = if faceless {
            (0.0, DVec2::Y, self.points[0])
        } else if own.0 >= theirs.0 {
            (own.0, own.1, own.2 - own.0 * own.1)
        } else {
            (theirs.0, -theirs.1, theirs.2)
        };
        // Faces measure overlaps exactly, but only bound distances.
        if core_gap > -NOTHING {
            let (forward, backward) = (self.nearest_to_vertices(other), other.nearest_to_vertices(self));
            let (near, far) = if forward.0 <= backward.0 { (forward.1, forward.2) } else { (backward.2, backward.1) };
            let distance = near.distance(far);
            if distance > NOTHING {
                (core_gap, normal, point) = (distance, (far - near) / distance, near);
            }
        }
        Gap { distance: core_gap - self.radius - other.radius, normal, point: point + self.radius * normal }
    }

    /// Where `mover`, which must not overlap this shape, first meets it while moving by `travel`.
    ///
    /// First contact is always between a vertex of one core and the other, grown by both radii. So
    /// this is a ray from each vertex, with no iteration.
    pub(crate) fn first_impact(&self, mover: &Self, travel: DVec2) -> Option<Impact> {
        let (radii, mut first) = (self.radius + mover.radius, None::<Impact>);
        let mut offer = |impact: Impact| {
            if impact.fraction <= 1.0 && first.is_none_or(|first| impact.fraction < first.fraction) {
                first = Some(impact);
            }
        };
        for &vertex in mover.points() {
            let on_corners = self.points().iter().filter_map(|&corner| ray_to_disc(vertex - corner, travel, radii));
            for (fraction, normal) in self.ray_to_faces(vertex, travel, radii).chain(on_corners) {
                offer(Impact { fraction, normal, point: vertex + fraction * travel - mover.radius * normal });
            }
        }
        for &vertex in self.points() {
            for (fraction, normal) in mover.ray_to_faces(vertex, -travel, radii) {
                offer(Impact { fraction, normal: -normal, point: vertex - self.radius * normal });
            }
        }
        first
    }

    /// Where a ray enters the faces, each moved out by `radius`.
    fn ray_to_faces(&self, origin: DVec2, travel: DVec2, radius: f64) -> impl Iterator<Item = (f64, DVec2)> {
        self.faces().filter_map(move |(start, end, normal)| {
            let (height, closing) = (normal.dot(origin - start) - radius, -normal.dot(travel));
            if closing <= 0.0 || height < -1e3 * NOTHING {
                return None;
            }
            let fraction = max(height, 0.0) / closing;
            let along = (origin + fraction * travel - start).dot(end - start) / start.distance_squared(end);
            (-OVERHANG..=1.0 + OVERHANG).contains(&along).then_some((fraction, normal))
        })
    }
}

/// Where a ray from `offset` enters the disc about the origin.
fn ray_to_disc(offset: DVec2, travel: DVec2, radius: f64) -> Option<(f64, DVec2)> {
    // Going back from the closest approach avoids the cancellation in the quadratic formula.
    let closest = -offset.dot(travel) / travel.length_squared();
    let half_chord_squared = radius * radius - (offset + closest * travel).length_squared();
    (closest > 0.0 && half_chord_squared > 0.0).then(|| {
        let fraction = max(closest - (half_chord_squared / travel.length_squared()).sqrt(), 0.0);
        (fraction, (offset + fraction * travel).normalize_or_zero())
    })
}
