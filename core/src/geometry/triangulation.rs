//! The constrained Delaunay triangulation of a region, by gift wrapping: the one whose least angle is greatest.
//!
//! The *front* is the boundary of what is left to fill, as edges with that part on their left. Each of its edges in
//! turn takes the vertex that sees it under the widest angle.

use glam::Vec2;

use super::rings::{cross, turn};

/// From one index into the points to another.
pub(super) type Edge = [usize; 2];

/// Counter-clockwise triangles that fill the region on the left of `front`, whose edges must not touch or cross.
/// `None` only if rounding has made that untrue.
pub(super) fn triangulate(points: &[Vec2], mut front: Vec<Edge>) -> Option<Vec<[usize; 3]>> {
    let mut triangles = Vec::new();
    while let Some([a, b]) = front.pop() {
        let apex = apex_for(points, &front, [a, b])?;
        triangles.push([a, b, apex]);
        for [from, to] in [[b, apex], [apex, a]] {
            match front.iter().position(|&edge| edge == [from, to]) {
                Some(closed) => _ = front.swap_remove(closed),
                None => front.push([to, from]),
            }
        }
    }
    Some(triangles)
}

fn apex_for(points: &[Vec2], front: &[Edge], base: Edge) -> Option<usize> {
    let [a, b] = base.map(|end| points[end]);
    // Each with the cotangent of its angle, which falls as that widens.
    let mut candidates = Vec::new();
    for &[vertex, _] in front {
        let (c, twice_area) = (points[vertex].as_dvec2(), turn(a, b, points[vertex]));
        if twice_area > 0.0 {
            candidates.push(((a.as_dvec2() - c).dot(b.as_dvec2() - c) / twice_area, vertex));
        }
    }
    let blocks = |edge: Edge, apex: usize| {
        let (c, [from, to]) = (points[apex], edge.map(|end| points[end]));
        let holds_start = turn(a, b, from) > 0.0 && turn(b, c, from) >= 0.0 && turn(c, a, from) >= 0.0;
        (holds_start && edge[0] != apex) || cross([a, c], [from, to]) || cross([b, c], [from, to])
    };
    loop {
        let &(_, apex) = candidates.iter().min_by(|x, y| x.0.total_cmp(&y.0))?;
        let Some(&blocker) = front.iter().find(|&&edge| blocks(edge, apex)) else { return Some(apex) };
        candidates.retain(|&(_, candidate)| !blocks(blocker, candidate));
    }
}
