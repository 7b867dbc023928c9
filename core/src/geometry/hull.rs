//! The convex hull of loose points.

use glam::Vec2;

use super::{Polygon, nearest_on_line};
use crate::error::{Error, require, require_at_most};
use crate::math::domain::LOCAL;
use crate::math::limits::{MAX_HULL_POINTS, MAX_POLYGON_VERTICES};
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{max, sort, with_default_float_mode};

/// Points closer than this become one (m).
const WELD_DISTANCE: f32 = 4.0 * LINEAR_SLOP;
/// The furthest that a dropped vertex lies from the edge that replaces it (m).
const MERGE_DISTANCE: f32 = 2.0 * LINEAR_SLOP;

impl Polygon {
    /// The convex hull of up to 256 points in any order, which does not affect the result. Points
    /// within 0.02 m are welded, and a vertex within 0.01 m of a straight edge is dropped.
    ///
    /// # Errors
    /// [`Error::Limit`] for too many points, or a hull that needs more than 8 vertices;
    /// [`Error::Invalid`] if the points are all in a line. Also those of [`Self::new`].
    #[doc(alias = "m2ComputeHull")]
    pub fn hull(points: &[impl Into<Vec2> + Copy], radius: f32) -> Result<Self, Error> {
        require_at_most(points.len(), "points.len()", MAX_HULL_POINTS)?;
        Self::hull_of(points.iter().map(|&point| point.into()).collect(), radius)
    }

    fn hull_of(mut sorted: Vec<Vec2>, radius: f32) -> Result<Self, Error> {
        with_default_float_mode(|| {
            // Adding zero makes the two zeros sort as one.
            sorted.iter_mut().for_each(|point| *point += 0.0);
            sorted.iter().try_for_each(|&point| LOCAL.check_axes("points", point))?;
            sort::in_place(&mut sorted, |a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
            let mut welded: Vec<Vec2> = Vec::new();
            for point in sorted {
                if welded.iter().all(|kept| kept.distance(point) >= WELD_DISTANCE) {
                    welded.push(point);
                }
            }
            let outline = merge_flat_corners(&[half_hull(welded.iter()), half_hull(welded.iter().rev())].concat());
            require(outline.len() >= 3, "points", "have no hull: they are too few, too close or all in a line")?;
            require_at_most(outline.len(), "vertices of the hull", MAX_POLYGON_VERTICES)?;
            Self::new(&outline, radius)
        })
    }
}

/// Andrew's monotone chain: the left turns through sorted points, without the last point.
fn half_hull<'a>(sorted: impl Iterator<Item = &'a Vec2>) -> Vec<Vec2> {
    let mut chain: Vec<Vec2> = Vec::new();
    for &point in sorted {
        while chain.last_chunk().is_some_and(|&[a, b]| (b - a).as_dvec2().perp_dot((point - a).as_dvec2()) <= 0.0) {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

/// Drops the flattest vertex for as long as every dropped one stays near the outline.
fn merge_flat_corners(hull: &[Vec2]) -> Vec<Vec2> {
    let mut kept: Vec<usize> = (0..hull.len()).collect();
    while kept.len() >= 3 {
        let deviation = |place: usize| {
            let (from, to) = (kept[(place + kept.len() - 1) % kept.len()], kept[(place + 1) % kept.len()]);
            let between = (from + 1..).map(|index| index % hull.len()).take_while(|&index| index != to);
            between.map(|index| nearest_on_line(hull[from], hull[to], hull[index]).distance(hull[index])).fold(0.0, max)
        };
        match (0..kept.len()).map(|place| (deviation(place), place)).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((deviation, place)) if deviation <= MERGE_DISTANCE => kept.remove(place),
            _ => break,
        };
    }
    kept.into_iter().map(|index| hull[index]).collect()
}
