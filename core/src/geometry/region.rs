//! Splits a region with any number of outlines and holes into convex polygons, and loses none of it.
//!
//! A vertical line sweeps the region. Between two vertices it passes over trapezoids, and each joins
//! the piece on its left while that stays convex. A point is inside if an odd number of contours go
//! around it, so winding does not matter, and contours may touch or cross.

use glam::DVec2;

use super::Polygon;
use crate::math::limits::MAX_POLYGON_VERTICES;
use crate::math::{max, min, sort};

/// Lengths below this are rounding (m).
const EPSILON: f64 = 1e-9;
/// Just over a polygon's shortest edge (m).
const LEAST_EDGE: f64 = 0.0105;
/// A strip of [`LEAST_EDGE`] that is no longer than this is a valid polygon (m).
const LONGEST_STRIP: f64 = 1.0;

/// From left to right.
type Edge = [DVec2; 2];

fn height_at([a, b]: Edge, x: f64) -> f64 {
    if x == b.x { b.y } else { a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x)) }
}

/// The floor and the ceiling of a convex piece, each from left to right.
#[derive(Clone)]
struct Piece([Vec<DVec2>; 2]);

impl Piece {
    /// This piece and the trapezoid on its right, if they share a whole side and are convex together.
    fn joined(&self, trapezoid: &Self) -> Option<Self> {
        let [floor, ceiling] = [0, 1].map(|side| self.0[side][self.0[side].len() - 1]);
        if ceiling.y - floor.y < EPSILON
            || floor.distance(trapezoid.0[0][0]) + ceiling.distance(trapezoid.0[1][0]) > EPSILON
        {
            return None;
        }
        let mut joined = self.clone();
        for ((chain, next), inward) in joined.0.iter_mut().zip(&trapezoid.0).zip([1.0, -1.0]) {
            let (before, corner) = (chain[chain.len() - 2], chain[chain.len() - 1]);
            match inward * (corner - before).perp_dot(next[1] - corner) / before.distance(next[1]) {
                bend if bend < -EPSILON => return None,
                bend if bend <= EPSILON => _ = chain.pop(),
                _ => {}
            }
            chain.push(next[1]);
        }
        (joined.outline().len() <= MAX_POLYGON_VERTICES).then_some(joined)
    }

    /// Counter-clockwise.
    fn outline(&self) -> Vec<DVec2> {
        without_short_edges(self.0[0].iter().chain(self.0[1].iter().rev()).copied(), EPSILON)
    }
}

fn without_short_edges(points: impl Iterator<Item = DVec2>, least: f64) -> Vec<DVec2> {
    let mut kept = Vec::from_iter(points);
    kept.dedup_by(|point, before| point.distance(*before) < least);
    while kept.len() > 1 && kept[0].distance(kept[kept.len() - 1]) < least {
        kept.pop();
    }
    kept
}

/// Where two edges cross.
fn crossing(a: Edge, b: Edge) -> Option<f64> {
    let (left, right) = (max(a[0].x, b[0].x), min(a[1].x, b[1].x));
    let [first, second] = (left < right).then(|| [left, right].map(|x| height_at(a, x) - height_at(b, x)))?;
    (min(first, second) < -EPSILON && max(first, second) > EPSILON)
        .then(|| left + (right - left) * (first / (first - second)))
}

/// Polygons that cover the region to within 0.011 m, or `None` if that takes more than about `limit`.
/// Contours of fewer than three points enclose nothing.
pub(crate) fn convex_pieces(contours: &[Vec<DVec2>], limit: usize) -> Option<Vec<Polygon>> {
    let mut edges: Vec<Edge> = Vec::new();
    for contour in contours.iter().filter(|contour| contour.len() >= 3) {
        let ends = contour.iter().zip(contour.iter().cycle().skip(1));
        edges.extend(ends.filter(|(a, b)| a.x != b.x).map(|(&a, &b)| if a.x < b.x { [a, b] } else { [b, a] }));
    }
    sort::stable(&mut edges, |a, b| a[0].x.total_cmp(&b[0].x));
    let mut stops = Vec::from_iter(edges.as_flattened().iter().map(|end| end.x + 0.0));
    for (place, &edge) in edges.iter().enumerate() {
        let overlapping = edges[place + 1..].iter().take_while(|other| other[0].x < edge[1].x);
        stops.extend(overlapping.filter_map(|&other| crossing(edge, other)));
        if stops.len() > 2 * edges.len() + limit {
            return None;
        }
    }
    sort::in_place(&mut stops, f64::total_cmp);
    stops.dedup();

    let (mut polygons, mut open, mut active, mut waiting) =
        (Vec::new(), Vec::<Piece>::new(), Vec::<Edge>::new(), &edges[..]);
    for slab in stops.windows(2) {
        let starting = waiting.partition_point(|edge| edge[0].x <= slab[0]);
        active.extend(waiting.split_off(..starting)?);
        active.retain(|edge| edge[1].x > slab[0]);
        let across = |&edge: &Edge| Vec::from_iter(slab.iter().map(|&x| DVec2::new(x, height_at(edge, x))));
        let mut lines = Vec::from_iter(active.iter().map(across));
        sort::stable(&mut lines, |a, b| (a[0].y + a[1].y).total_cmp(&(b[0].y + b[1].y)));

        // Both lists run upward, so each trapezoid has only one piece to look at.
        let mut earlier = std::mem::take(&mut open).into_iter().peekable();
        for pair in
            lines.chunks_exact(2).filter(|pair| pair[1][0].y + pair[1][1].y - pair[0][0].y - pair[0][1].y > EPSILON)
        {
            let trapezoid = Piece([pair[0].clone(), pair[1].clone()]);
            let is_below = |piece: &Piece| piece.0[1][piece.0[1].len() - 1].y <= pair[0][0].y + EPSILON;
            while let Some(done) = earlier.next_if(is_below) {
                cover(&done.outline(), &mut polygons, limit)?;
            }
            let joined = earlier.peek().and_then(|piece| piece.joined(&trapezoid));
            open.push(joined.inspect(|_| _ = earlier.next()).unwrap_or(trapezoid));
        }
        earlier.try_for_each(|done| cover(&done.outline(), &mut polygons, limit))?;
    }
    open.iter().try_for_each(|done| cover(&done.outline(), &mut polygons, limit))?;
    Some(polygons)
}

/// Adds polygons for a convex outline. One that is not stout is halved until its parts
/// are, or else so short that a strip of the least width covers them.
pub(super) fn cover(outline: &[DVec2], polygons: &mut Vec<Polygon>, limit: usize) -> Option<()> {
    let valid = |points: &[DVec2]| {
        let polygon = Polygon::unchecked(points.iter().map(|point| point.as_vec2()), 0.0);
        (points.len() <= MAX_POLYGON_VERTICES && polygon.check().is_ok() && polygon.is_stout()).then_some(polygon)
    };
    let pairs = outline.iter().flat_map(|&a| outline.iter().map(move |&b| (a, b - a)));
    let longest = pairs.max_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
    let Some((start, span)) = longest.filter(|_| outline.len() >= 3) else { return Some(()) };

    if let Some(polygon) = valid(&without_short_edges(outline.iter().copied(), LEAST_EDGE)) {
        polygons.push(polygon);
    } else {
        let along = span.normalize();
        let sideways = || outline.iter().map(|&point| along.perp_dot(point - start));
        let (low, high) = (sideways().fold(0.0, min), sideways().fold(0.0, max));
        let is_strip = span.length() <= LONGEST_STRIP && high - low <= 2.0 * LEAST_EDGE;
        if is_strip || span.length() <= 4.0 * LEAST_EDGE {
            let middle = start + 0.5 * span + 0.5 * (low + high) * along.perp();
            // Far from the origin, f32 is too coarse for the least width.
            let least = LEAST_EDGE + 1e-6 * middle.length();
            let (half_length, half_width) =
                (0.5 * max(span.length(), least) * along, 0.5 * max(high - low, least) * along.perp());
            polygons.push(valid(
                &[
                    -half_length - half_width,
                    half_length - half_width,
                    half_length + half_width,
                    half_width - half_length,
                ]
                .map(|corner| middle + corner),
            )?);
        } else {
            [along, -along]
                .into_iter()
                .try_for_each(|side| cover(&clipped(outline, start + 0.5 * span, side), polygons, limit))?;
        }
    }
    (polygons.len() <= limit).then_some(())
}

/// The part of a convex outline that lies on the `side` of `point`.
fn clipped(outline: &[DVec2], point: DVec2, side: DVec2) -> Vec<DVec2> {
    let kept = outline.iter().zip(outline.iter().cycle().skip(1)).flat_map(|(&a, &b)| {
        let (from, to) = (side.dot(a - point), side.dot(b - point));
        [(from >= 0.0).then_some(a), (from * to < 0.0).then(|| a + (b - a) * (from / (from - to)))]
    });
    without_short_edges(kept.flatten(), EPSILON)
}
