//! Splits a concave outline into convex polygons.

use glam::Vec2;

use super::{Polygon, nearest_on_line};
use crate::error::{Error, require, require_at_most};
use crate::math::domain::LOCAL;
use crate::math::limits::{MAX_OUTLINE_POINTS, MAX_POLYGON_VERTICES};
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{min, sort, with_default_float_mode};

/// A vertex this near the line through its neighbours is no corner (m).
const FLAT: f64 = 1e-5;

/// Indices into the outline, counter-clockwise.
type Piece = Vec<usize>;

impl Polygon {
    /// Splits a counter-clockwise outline of up to 64 points, without holes, into convex polygons
    /// that cover it exactly. Only a part too thin to be any polygon is left out.
    ///
    /// # Errors
    /// [`Error::Limit`] for too many points or one too far out; [`Error::Invalid`] if the outline
    /// is clockwise, crosses itself, comes within 0.005 m of itself, or is too thin throughout.
    #[doc(alias = "m2DecomposeOutline")]
    pub fn decompose(outline: &[impl Into<Vec2> + Copy]) -> Result<Vec<Self>, Error> {
        require_at_most(outline.len(), "outline.len()", MAX_OUTLINE_POINTS)?;
        Self::pieces_of(outline.iter().map(|&point| point.into()).collect())
    }

    fn pieces_of(points: Vec<Vec2>) -> Result<Vec<Self>, Error> {
        with_default_float_mode(|| {
            check_simple(&points)?;
            let mut pieces = triangulate(&points);
            // Slivers first, while they still have neighbours small enough to take them in.
            for slivers_only in [true, false] {
                while merge_one(&points, &mut pieces, slivers_only) {}
            }
            let polygons: Vec<_> = pieces.iter().filter_map(|piece| polygon_of(&points, piece)).collect();
            require(!polygons.is_empty(), "outline", "is too thin for any polygon")?;
            Ok(polygons)
        })
    }
}

/// Twice the signed area of a triangle.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    (b.as_dvec2() - a.as_dvec2()).perp_dot(c.as_dvec2() - a.as_dvec2())
}

fn check_simple(points: &[Vec2]) -> Result<(), Error> {
    points.iter().try_for_each(|&point| LOCAL.check_axes("outline", point))?;
    require(points.len() >= 3, "outline", "needs three points or more")?;
    let edge = |index: usize| (points[index], points[(index + 1) % points.len()]);
    for (i, j) in (0..points.len()).flat_map(|i| (0..points.len()).map(move |j| (i, j))).filter(|(i, j)| i != j) {
        let ((a, b), (c, d)) = (edge(i), edge(j));
        if j != (i + 1) % points.len() && nearest_on_line(a, b, c).distance(c) < LINEAR_SLOP {
            return Err(Error::invalid("outline", format!("has point {j} within 0.005 m of the edge from point {i}")));
        }
        if turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0 {
            return Err(Error::invalid("outline", format!("crosses itself, in the edges from points {i} and {j}")));
        }
    }
    let twice_area: f64 = (0..points.len()).map(edge).map(|(a, b)| turn(points[0], a, b)).sum();
    require(twice_area > 0.0, "outline", "must run counter-clockwise")
}

/// The triangulation whose thinnest triangle is fattest, by dynamic programming over chords.
///
/// Triangles that all run counter-clockwise and add up to a simple outline cannot overlap or stick
/// out, since the winding number counts them. So no chord needs a test against the edges.
fn triangulate(points: &[Vec2]) -> Vec<Piece> {
    let count = points.len();
    // For the part cut off by the chord from i to j: its thinnest triangle's fatness, and the apex on the chord.
    let mut best = vec![vec![(f64::INFINITY, 0); count]; count];
    for (i, j) in (2..count).flat_map(|span| (0..count - span).map(move |i| (i, i + span))) {
        let through = |k: usize| {
            let [a, b, c] = [points[i], points[k], points[j]];
            let perimeter = f64::from(a.distance(b) + b.distance(c) + c.distance(a));
            (min(turn(a, b, c) / (perimeter * perimeter), min(best[i][k].0, best[k][j].0)), k)
        };
        best[i][j] =
            (i + 2..j).map(through).fold(through(i + 1), |best, next| if next.0 > best.0 { next } else { best });
    }
    let (mut triangles, mut chords) = (Vec::new(), vec![(0, count - 1)]);
    while let Some((i, j)) = chords.pop() {
        if j > i + 1 {
            let k = best[i][j].1;
            triangles.push(vec![i, k, j]);
            chords.extend([(i, k), (k, j)]);
        }
    }
    triangles
}

/// The valid polygon that a piece makes without its flat vertices, if there is one.
fn polygon_of(points: &[Vec2], piece: &Piece) -> Option<Polygon> {
    let at = |place: usize| points[piece[place % piece.len()]];
    let is_corner = |&place: &usize| {
        turn(at(place), at(place + 1), at(place + 2)).abs() > FLAT * f64::from(at(place).distance(at(place + 2)))
    };
    let corners: Vec<_> = (0..piece.len()).filter(is_corner).map(|place| at(place + 1)).collect();
    let polygon = (corners.len() <= MAX_POLYGON_VERTICES).then(|| Polygon::unchecked(corners.into_iter(), 0.0));
    polygon.filter(|polygon| polygon.check().is_ok())
}

/// Removes one chord whose two pieces make a valid polygon (Hertel and Mehlhorn, 1983).
fn merge_one(points: &[Vec2], pieces: &mut Vec<Piece>, slivers_only: bool) -> bool {
    for first in 0..pieces.len() {
        if slivers_only && polygon_of(points, &pieces[first]).is_some() {
            continue;
        }
        for second in (0..pieces.len()).filter(|&second| second != first) {
            if let Some(union) =
                join(&pieces[first], &pieces[second]).filter(|union| polygon_of(points, union).is_some())
            {
                pieces[first] = union;
                pieces.remove(second);
                return true;
            }
        }
    }
    false
}

/// The outline of two pieces that share a chord. Since no piece has a vertex inside the outline,
/// that is simply their indices in order.
fn join(first: &Piece, second: &Piece) -> Option<Piece> {
    (first.iter().filter(|index| second.contains(index)).count() == 2).then(|| {
        let mut union = [first.as_slice(), second].concat();
        sort::in_place(&mut union, Ord::cmp);
        union.dedup();
        union
    })
}
