//! The closed lines of an outline and its holes: checking them, and readying them to be split.

use glam::{DVec2, Vec2};

use crate::error::{Error, require};
use crate::math::clamp;
use crate::math::domain::LOCAL;
use crate::math::tuning::MIN_EDGE;

/// A point this near another, or a line, is on it (m).
const ON: f64 = 1e-6;

/// Twice the signed area of a triangle.
pub(super) fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    (b.as_dvec2() - a.as_dvec2()).perp_dot(c.as_dvec2() - a.as_dvec2())
}

/// Whether each edge has the other's ends strictly on opposite sides.
pub(super) fn cross([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0
}

fn is_on([a, b]: [Vec2; 2], point: Vec2) -> bool {
    let (line, offset): (DVec2, DVec2) = (b.as_dvec2() - a.as_dvec2(), point.as_dvec2() - a.as_dvec2());
    (offset - clamp(offset.dot(line) / line.length_squared(), 0.0, 1.0) * line).length_squared() < ON * ON
}

#[derive(Clone, Copy)]
struct Corner {
    at: Vec2,
    /// Its place in the caller's list.
    given: usize,
}

pub(super) struct Ring {
    corners: Vec<Corner>,
    /// Its place among the holes. The outline has none.
    hole: Option<usize>,
}

impl Ring {
    /// Leaves out repeated points, such as a first one that is also given as the last.
    pub(super) fn new(points: &[Vec2], hole: Option<usize>) -> Result<Self, Error> {
        let corners = points.iter().enumerate().map(|(given, &at)| Corner { at, given }).collect();
        let mut ring = Self { corners, hole };
        points.iter().try_for_each(|&point| LOCAL.check_axes(ring.argument(), point))?;
        ring.thin_out(ON as f32);
        require(ring.corners.len() >= 3, ring.argument(), "needs three different points or more")?;
        Ok(ring)
    }

    fn argument(&self) -> &'static str {
        if self.hole.is_some() { "holes" } else { "outline" }
    }

    fn name(&self, corner: usize) -> String {
        let given = self.corners[corner].given;
        self.hole.map_or(format!("point {given}"), |hole| format!("point {given} of hole {hole}"))
    }

    pub(super) fn points(&self) -> impl ExactSizeIterator<Item = Vec2> {
        self.corners.iter().map(|corner| corner.at)
    }

    fn edges(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.points().zip(self.points().skip(1).chain(self.points().take(1))).map(<[Vec2; 2]>::from)
    }

    fn twice_area(&self) -> f64 {
        self.edges().map(|[a, b]| turn(self.corners[0].at, a, b)).sum()
    }

    /// By the number of edges that pass `point` on its right.
    fn encloses(&self, point: Vec2) -> bool {
        let passes =
            |&[a, b]: &[Vec2; 2]| (a.y > point.y) != (b.y > point.y) && (turn(a, b, point) > 0.0) == (b.y > a.y);
        self.edges().filter(passes).count() % 2 == 1
    }

    /// Drops each point that is nearer than `least` to the last one kept.
    fn thin_out(&mut self, least: f32) {
        self.corners.dedup_by(|corner, kept| corner.at.distance(kept.at) < least);
        while let [first, .., last] = self.corners[..]
            && first.at.distance(last.at) < least
        {
            self.corners.pop();
        }
    }

    /// Runs with the inside on its left, and without the points that no polygon could keep: those on a straight
    /// line, and those that make an edge too short. `None` if too few are left.
    pub(super) fn simplified(&self) -> Option<Self> {
        let mut corners: Vec<Corner> = Vec::new();
        for (corner, [_, next]) in self.corners.iter().zip(self.edges()) {
            let before = corners.last().unwrap_or(&self.corners[self.corners.len() - 1]);
            if !is_on([before.at, next], corner.at) {
                corners.push(*corner);
            }
        }
        if (self.twice_area() > 0.0) == self.hole.is_some() {
            corners.reverse();
        }
        let mut ring = Self { corners, hole: self.hole };
        ring.thin_out(MIN_EDGE);
        let is_whole = ring.corners.len() >= 3 && (ring.twice_area() > 0.0) == ring.hole.is_none();
        is_whole.then_some(ring)
    }
}

/// Refuses rings that touch or cross, and holes that are not in the solid part. The first ring is the outline.
pub(super) fn check(rings: &[Ring]) -> Result<(), Error> {
    let mut edges = Vec::new();
    for ring in rings {
        edges.extend(ring.edges().enumerate().map(|(corner, ends)| (ring, corner, ends)));
    }
    for &(ring, corner, [a, b]) in &edges {
        let [low, high] = [Vec2::select(a.cmplt(b), a, b) - MIN_EDGE, Vec2::select(a.cmplt(b), b, a) + MIN_EDGE];
        for &(other, other_corner, [c, d]) in &edges {
            if ((c.cmplt(low) & d.cmplt(low)) | (c.cmpgt(high) & d.cmpgt(high))).any() {
                continue;
            }
            let is_own_end =
                other.hole == ring.hole && [corner, (corner + 1) % ring.corners.len()].contains(&other_corner);
            let fault = if !is_own_end && is_on([a, b], c) {
                format!("touches itself: {} is on the edge from {}", other.name(other_corner), ring.name(corner))
            } else if cross([a, b], [c, d]) {
                format!("crosses itself, in the edges from {} and {}", ring.name(corner), other.name(other_corner))
            } else {
                continue;
            };
            return Err(Error::invalid("outline", fault));
        }
    }
    for hole in &rings[1..] {
        let mut around = rings.iter().filter(|ring| ring.hole != hole.hole && ring.encloses(hole.corners[0].at));
        if around.next().is_none_or(|ring| ring.hole.is_some()) || around.next().is_some() {
            return Err(Error::invalid(
                "holes",
                format!("have {} outside the outline, or in another hole", hole.name(0)),
            ));
        }
    }
    Ok(())
}
