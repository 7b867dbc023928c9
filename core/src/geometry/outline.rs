//! Splits a concave outline into convex polygons: triangles first, which are then merged.

use std::collections::BTreeMap;

use glam::Vec2;

use super::Polygon;
use super::region::{convex_pieces, cover};
use super::rings::{self, Ring, turn};
use super::triangulation::{Edge, triangulate};
use crate::error::{Error, require_at_most};
use crate::math::limits::{MAX_OUTLINE_POINTS, MAX_POLYGON_VERTICES};
use crate::math::{min, sort, with_default_float_mode};

/// A vertex this near the line through its neighbours is no corner (m).
const FLAT: f64 = 1e-5;
/// Only the strips that cover slivers can add up to more.
const MAX_PIECES: usize = 4 * MAX_OUTLINE_POINTS;
/// The sweep stops at each crossing, so its time can grow with the cube of this.
const MAX_CROSSING_POINTS: usize = 256;

/// Indices into the points, counter-clockwise.
type Piece = Vec<usize>;

impl Polygon {
    /// Splits an outline of up to 4,096 points, in either winding, into convex polygons.
    ///
    /// Nothing is left out. The cover is exact, except that a polygon has no edge under 0.01 m: where points are
    /// closer than that, or a part is narrower, it is true to within 0.011 m. Such a part takes one or two polygons
    /// for each metre of its length.
    ///
    /// # Errors
    /// [`Error::Limit`] for too many points or one too far out; [`Error::Invalid`] if the outline
    /// touches or crosses itself, or if its narrow parts bring it to over 16,384 polygons.
    #[doc(alias = "m2DecomposeOutline")]
    pub fn decompose(outline: &[impl Into<Vec2> + Copy]) -> Result<Vec<Self>, Error> {
        Self::decompose_with_holes(outline, &[[Vec2::ZERO; 0]; 0])
    }

    /// [`Self::decompose`] for an outline with holes, each in either winding. Their points count toward the limit.
    ///
    /// # Errors
    /// Also [`Error::Invalid`] for a hole that touches, crosses or lies in another, or is not inside the outline.
    pub fn decompose_with_holes<Point: Into<Vec2> + Copy>(
        outline: &[impl Into<Vec2> + Copy],
        holes: &[impl AsRef<[Point]>],
    ) -> Result<Vec<Self>, Error> {
        let count = holes.iter().fold(outline.len(), |count, hole| count.saturating_add(hole.as_ref().len().max(1)));
        require_at_most(count, "points of the outline and its holes", MAX_OUTLINE_POINTS)?;
        let holes = Vec::from_iter(holes.iter().map(|hole| hole.as_ref().iter().map(|&point| point.into()).collect()));
        decompose(&Vec::from_iter(outline.iter().map(|&point| point.into())), &holes)
    }

    /// Covers what an outline goes around an odd number of times, so it may touch or cross itself. For the level
    /// importers, which are in another crate. Not part of the stable API.
    #[doc(hidden)]
    pub fn fill_even_odd(outline: &[Vec2]) -> Result<Vec<Self>, Error> {
        require_at_most(outline.len(), "points of an outline that crosses itself", MAX_CROSSING_POINTS)?;
        with_default_float_mode(|| {
            let contour = Ring::new(outline, None)?.points().map(|point| point.as_dvec2()).collect();
            let polygons = convex_pieces(&[contour], MAX_PIECES).filter(|polygons| !polygons.is_empty());
            polygons.ok_or_else(|| Error::invalid("outline", "has no inside, or too many pieces"))
        })
    }
}

fn decompose(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Vec<Polygon>, Error> {
    with_default_float_mode(|| {
        let mut given = vec![Ring::new(outline, None)?];
        for (place, hole) in holes.iter().enumerate() {
            given.push(Ring::new(hole, Some(place))?);
        }
        rings::check(&given)?;
        let polygons = match given.iter().map(Ring::simplified).collect::<Option<Vec<_>>>() {
            Some(simplified) if rings::check(&simplified).is_ok() => split(&simplified),
            // Some part is so narrow that dropping a point closes it. The sweep thickens such parts.
            _ => {
                let contours = given.iter().map(|ring| ring.points().map(|point| point.as_dvec2()).collect());
                convex_pieces(&Vec::from_iter(contours), MAX_PIECES)
            }
        };
        let polygons = polygons.filter(|polygons| !polygons.is_empty());
        polygons.ok_or_else(|| Error::invalid("outline", "is too thin for too much of its length"))
    })
}

fn split(rings: &[Ring]) -> Option<Vec<Polygon>> {
    let (mut points, mut boundary) = (Vec::new(), Vec::new());
    for ring in rings {
        let (first, len) = (points.len(), ring.points().len());
        boundary.extend((0..len).map(|corner| [first + corner, first + (corner + 1) % len]));
        points.extend(ring.points());
    }
    let mut polygons = Vec::new();
    for piece in merge(&points, &triangulate(&points, boundary)?) {
        match polygon_of(&points, &piece) {
            Some(polygon) => polygons.push(polygon),
            None => cover(&Vec::from_iter(piece.iter().map(|&at| points[at].as_dvec2())), &mut polygons, MAX_PIECES)?,
        }
    }
    Some(polygons)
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

fn edges_of(piece: &[usize]) -> impl Iterator<Item = Edge> {
    (0..piece.len()).map(|place| [piece[place], piece[(place + 1) % piece.len()]])
}

/// Removes each chord whose two pieces make a valid polygon (Hertel and Mehlhorn, 1983). Those that leave the
/// sharpest corners go first, since they leave the most room for more.
fn merge(points: &[Vec2], triangles: &[[usize; 3]]) -> Vec<Piece> {
    let mut pieces = Vec::from_iter(triangles.iter().map(|triangle| triangle.to_vec()));
    let mut piece_left_of = BTreeMap::new();
    for (place, piece) in pieces.iter().enumerate() {
        piece_left_of.extend(edges_of(piece).map(|edge| (edge, place)));
    }
    // Each with the least cosine of the two corners that removing it would make.
    let mut chords = Vec::new();
    for (&[a, b], &left) in piece_left_of.iter().filter(|([a, b], _)| a < b) {
        if let Some(&right) = piece_left_of.get(&[b, a]) {
            let apexes = [left, right].map(|place| points[triangles[place].iter().sum::<usize>() - a - b]);
            let cosine = |end: usize| (apexes[0] - points[end]).normalize().dot((apexes[1] - points[end]).normalize());
            chords.push((min(cosine(a), cosine(b)), [a, b]));
        }
    }
    sort::stable(&mut chords, |x, y| y.0.total_cmp(&x.0));

    let is_sliver = |piece: &Piece| polygon_of(points, piece).is_none_or(|polygon| !polygon.is_stout());
    // Slivers first, while they still have neighbours small enough to take them in.
    for slivers_only in [true, false] {
        for &(_, [a, b]) in &chords {
            let (Some(&left), Some(&right)) = (piece_left_of.get(&[a, b]), piece_left_of.get(&[b, a])) else {
                continue;
            };
            if slivers_only && !is_sliver(&pieces[left]) && !is_sliver(&pieces[right]) {
                continue;
            }
            let union = Vec::from_iter(up_to_chord(&pieces[left], b).chain(up_to_chord(&pieces[right], a)));
            if polygon_of(points, &union).is_some() {
                piece_left_of.remove(&[a, b]);
                piece_left_of.extend(edges_of(&union).map(|edge| (edge, left)));
                pieces[left] = union;
                pieces[right].clear();
            }
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// A piece's vertices from the end of a chord on, without the chord's start.
fn up_to_chord(piece: &Piece, end: usize) -> impl Iterator<Item = usize> {
    piece.iter().copied().cycle().skip_while(move |&vertex| vertex != end).take(piece.len() - 1)
}
