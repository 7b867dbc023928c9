//! Slides a wished move along the planes that a character touches.

use glam::{DVec2, Vec2};

use crate::math::limits::MAX_MOVER_PLANES;
use crate::math::{max, with_default_float_mode};
use crate::types::{MoverMove, MoverPlane};

/// A move may cross a plane by this much (m).
const TOLERANCE: f64 = 1e-5;
/// Halvings in the search for the least overlap.
const SEARCH_STEPS: usize = 32;

/// The half-plane `normal · move + room ≥ 0`, after its bit in [`MoverMove::pressed`].
type Bound = (u32, DVec2, f64);

/// The translation nearest `wish` (m) that leaves the mover outside every plane. If it is wedged and
/// there is none, the one with the least overlap.
///
/// Planes beyond the first 16, and any that is not finite, are ignored. A wish that is not finite
/// counts as zero.
#[doc(alias = "m2SolveMover")]
pub fn solve_mover(wish: impl Into<Vec2>, planes: &[MoverPlane]) -> MoverMove {
    solve(wish.into(), planes, u32::MAX, |plane| plane.separation)
}

/// Removes the part of `velocity` that points into the planes that a move has `pressed`.
#[doc(alias = "m2ClipMoverVelocity")]
pub fn clip_mover_velocity(velocity: impl Into<Vec2>, planes: &[MoverPlane], pressed: u32) -> Vec2 {
    solve(velocity.into(), planes, pressed, |_| 0.0).translation
}

fn solve(wish: Vec2, planes: &[MoverPlane], chosen: u32, room: impl Fn(&MoverPlane) -> f32) -> MoverMove {
    with_default_float_mode(|| {
        let wish = if wish.is_finite() { wish.as_dvec2() } else { DVec2::ZERO };
        let bounds = (0..MAX_MOVER_PLANES)
            .zip(planes)
            .map(|(index, plane)| (1 << index, plane.normal.as_dvec2(), f64::from(room(plane))));
        let bounds = bounds.filter(|&(bit, normal, room)| {
            chosen & bit != 0 && normal.is_finite() && normal != DVec2::ZERO && room.is_finite()
        });
        let (translation, pressed) = nearest_allowed(wish, bounds.clone(), 0.0).unwrap_or_else(|| {
            // Allowing the deepest overlap leaves standing still possible, so the search starts there.
            let (mut too_little, mut enough) = (0.0, bounds.clone().map(|(.., room)| -room).fold(0.0, max));
            for _ in 0..SEARCH_STEPS {
                let middle = 0.5 * (too_little + enough);
                *(if nearest_allowed(wish, bounds.clone(), middle).is_some() {
                    &mut enough
                } else {
                    &mut too_little
                }) = middle;
            }
            nearest_allowed(wish, bounds, enough).unwrap_or_default()
        });
        MoverMove { translation: translation.as_vec2(), pressed }
    })
}

/// In the plane, the nearest point of a convex region is the wish itself, its projection on one
/// bound, or the corner of two. Each bound is eased by `overlap`.
fn nearest_allowed(wish: DVec2, bounds: impl Iterator<Item = Bound> + Clone, overlap: f64) -> Option<(DVec2, u32)> {
    let bounds = bounds.map(move |(bit, normal, room)| (bit, normal, room + overlap));
    let projections = bounds
        .clone()
        .map(|(bit, normal, room)| (wish - normal * (normal.dot(wish) + room) / normal.length_squared(), bit));
    let corners = bounds.clone().flat_map(|(bit_a, a, room_a)| {
        let crossing = bounds.clone().filter(move |&(bit_b, b, _)| bit_b > bit_a && a.perp_dot(b).abs() > 1e-6);
        crossing.map(move |(bit_b, b, room_b)| ((b * room_a - a * room_b).perp() / a.perp_dot(b), bit_a | bit_b))
    });
    let candidates = std::iter::once((wish, 0)).chain(projections).chain(corners);
    let allowed =
        candidates.filter(|&(point, _)| bounds.clone().all(|(_, normal, room)| normal.dot(point) + room >= -TOLERANCE));
    allowed.min_by(|a, b| a.0.distance_squared(wish).total_cmp(&b.0.distance_squared(wish)))
}
