//! Traces the edges of solid pixels, and straightens their staircases.
//!
//! Contours run along the pixels' sides, so pixels that meet only at a corner are apart, as they are
//! for the search for islands. Where solid goes on beyond the window, the edge is a seam and stays
//! exactly where it is, so that neighbouring tiles meet without a step or a gap.

use glam::{DVec2, IVec2};

use crate::geometry::nearest_on_line;
use crate::math::sort;

/// A corner is dropped if the contour then passes closer to it than this (px). A staircase's corners
/// all do, and a bump of one pixel does not.
const TOLERANCE: f32 = 0.999;

#[derive(Clone, Copy)]
struct Corner {
    at: IVec2,
    /// At the end of a seam, or between two walls that each go on straight.
    is_pinned: bool,
}

/// The outlines and holes of the solid pixels from (0, 0) up to `size`. Solid is on their right as
/// y runs down. `is_solid` is also asked about the two pixels beyond each side.
pub(super) fn trace(size: IVec2, is_solid: impl Fn(IVec2) -> bool) -> Vec<Vec<DVec2>> {
    let is_inside =
        |pixel: IVec2| (pixel.x as u32) < size.x as u32 && (pixel.y as u32) < size.y as u32 && is_solid(pixel);
    // The pixels on either side of the unit edge that leaves a corner.
    let right_of = |corner: IVec2, heading: IVec2| corner + (heading + heading.perp() - 1) / 2;
    let left_of = |corner: IVec2, heading: IVec2| corner + (heading - heading.perp() - 1) / 2;
    let is_surface = |corner, heading| is_solid(right_of(corner, heading)) && !is_solid(left_of(corner, heading));

    let (mut contours, mut has_top_traced) = (Vec::new(), vec![false; (size.x * size.y) as usize]);
    for start in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
        if !is_inside(start) || is_inside(start - IVec2::Y) || has_top_traced[(start.y * size.x + start.x) as usize] {
            continue;
        }
        let (mut corners, mut at, mut heading) = (Vec::new(), start, IVec2::X);
        loop {
            if heading == IVec2::X {
                has_top_traced[(at.y * size.x + at.x) as usize] = true;
            }
            let (came, was_seam) = (heading, !is_surface(at, heading));
            at += came;
            heading = match (is_inside(right_of(at, came)), is_inside(left_of(at, came))) {
                (false, _) => came.perp(),
                (true, true) => -came.perp(),
                (true, false) => came,
            };
            let is_seam = !is_surface(at, heading);
            if heading != came || is_seam != was_seam {
                let is_sharp = is_surface(at - 2 * came, came) && is_surface(at + heading, heading);
                corners.push(Corner { at, is_pinned: is_seam || was_seam || is_sharp });
            }
            if (at, heading) == (start, IVec2::X) {
                break;
            }
        }
        contours.push(corners);
    }
    let straightened = |tolerance: f32| Vec::from_iter(contours.iter().map(|corners| straighten(corners, tolerance)));
    let mut attempts = [TOLERANCE, 0.5 * TOLERANCE].into_iter().map(straightened);
    let chosen = attempts.find(|contours| !is_tangled(contours)).unwrap_or_else(|| straightened(0.0));
    chosen.into_iter().map(|contour| contour.into_iter().map(|point| point.as_dvec2()).collect()).collect()
}

/// Douglas and Peucker's simplification of each stretch between two pinned corners.
fn straighten(corners: &[Corner], tolerance: f32) -> Vec<IVec2> {
    let at = |place: usize| corners[place % corners.len()].at;
    let mut pins = Vec::from_iter((0..corners.len()).filter(|&place| corners[place].is_pinned));
    let first = pins.first().copied().unwrap_or(0);
    pins.extend([first, first + corners.len()]);
    sort::in_place(&mut pins, Ord::cmp);
    pins.dedup();

    // The stretches still to do, the next one last.
    let (mut kept, mut stretches) = (Vec::new(), Vec::from_iter(pins.windows(2).rev().map(|pair| (pair[0], pair[1]))));
    while let Some((start, end)) = stretches.pop() {
        let distance = |place: usize| {
            let (chord, point) = ((at(end) - at(start)).as_vec2(), (at(place) - at(start)).as_vec2());
            nearest_on_line(glam::Vec2::ZERO, chord, point).distance(point)
        };
        match (start + 1..end).max_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            Some(furthest) if distance(furthest) >= tolerance => stretches.extend([(furthest, end), (start, furthest)]),
            _ => kept.push(at(start)),
        }
    }
    if kept.len() >= 3 { kept } else { corners.iter().map(|corner| corner.at).collect() }
}

/// Whether two edges cross, or a corner lies on another edge, so that a thin wall or gap has closed.
fn is_tangled(contours: &[Vec<IVec2>]) -> bool {
    let ends = contours.iter().flat_map(|contour| contour.iter().zip(contour.iter().cycle().skip(1)));
    let mut edges = Vec::from_iter(ends.map(|(a, b)| if (a.x, a.y) < (b.x, b.y) { [*a, *b] } else { [*b, *a] }));
    sort::in_place(&mut edges, |a, b| a[0].x.cmp(&b[0].x));
    let side = |[a, b]: [IVec2; 2], point: IVec2| (b - a).perp_dot(point - a).signum();
    let is_on = |edge @ [a, b]: [IVec2; 2], point: IVec2| side(edge, point) == 0 && (a - point).dot(b - point) < 0;
    let straddles = |edge, [a, b]: [IVec2; 2]| side(edge, a) * side(edge, b) < 0;
    edges.iter().enumerate().any(|(place, &edge)| {
        edges[place + 1..].iter().take_while(|other| other[0].x <= edge[1].x).any(|&other| {
            let touch = (0..2).any(|end| is_on(edge, other[end]) || is_on(other, edge[end]));
            edge == other || touch || (straddles(edge, other) && straddles(other, edge))
        })
    })
}
