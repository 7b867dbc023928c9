//! Rays and moving shapes.

use std::cell::Cell;

use glam::{DVec2, Vec2};

use super::{Probe, is_seen};
use crate::collision::seams::Surroundings;
use crate::math::{Aabb, max, min, sort};
use crate::state::State;
use crate::types::{CastHit, QueryFilter, ShapeSlot};

/// A hit this near a corner is at it (m). Flush pieces differ by the rounding of their f32 coordinates.
const AT_CORNER: f64 = 1e-4;

/// Where `probe` first meets one shape while it moves by `translation`.
pub(crate) fn against(state: &State, shape: ShapeSlot, probe: &Probe, translation: Vec2) -> Option<CastHit> {
    let (target, mover, origin) = probe.facing(state, shape)?;
    let shape = state.shapes.pool.id(shape);
    if target.gap_to(&mover).distance < 0.0 {
        return Some(CastHit { shape, point: probe.transform.position, normal: Vec2::ZERO, fraction: 0.0 });
    }
    let impact = target.first_impact(&mover, translation.as_dvec2())?;
    Some(CastHit {
        shape,
        point: origin + impact.point,
        normal: impact.normal.as_vec2(),
        fraction: impact.fraction as f32,
    })
}

/// Where a probe meets a piece of ground exactly at a corner, the normals of a whole fan are true. If a flush piece
/// goes on from there, only that of the open face is the ground's, and a probe that moves along that face misses.
fn past_seams(
    state: &State,
    piece: ShapeSlot,
    probe: &Probe,
    translation: Vec2,
    filter: QueryFilter,
    hit: CastHit,
) -> Option<CastHit> {
    let row = &state.shapes.rows[piece];
    if hit.normal == Vec2::ZERO || row.sensor.get() || state.bodies.rows[row.body].is_dynamic() {
        return Some(hit);
    }
    let ((outline, mover, origin), travel) = (probe.beside(state, piece), translation.as_dvec2());
    let (visitor, point) = (mover.moved(f64::from(hit.fraction) * travel), hit.point - origin);
    // The fraction has the precision of an f32.
    let tolerance = AT_CORNER + 1e-7 * travel.length();
    let around = Surroundings::new(state, piece, mover, |other| is_seen(state, other, filter));
    for (start, end, normal) in outline.faces() {
        let (corner, other) = if point.distance(start) < point.distance(end) { (start, end) } else { (end, start) };
        let outward = (corner - other).normalize();
        let is_outside = |&vertex: &DVec2| normal.dot(vertex - start) - outline.radius - visitor.radius >= -tolerance;
        if point.distance(corner) <= outline.radius + tolerance
            && normal.as_vec2() != hit.normal
            && normal.dot(mover.middle() - start) >= -tolerance
            && visitor.points().iter().all(is_outside)
            && around.is_buried_along(point, outward)
            && !around.is_buried_along(point, normal)
        {
            return (normal.dot(travel) < -1e-6 * travel.length())
                .then_some(CastHit { normal: normal.as_vec2(), ..hit });
        }
    }
    Some(hit)
}

/// The nearer hit, and on a tie the lower index.
fn order(a: &CastHit, b: &CastHit) -> std::cmp::Ordering {
    a.fraction.total_cmp(&b.fraction).then(a.shape.cmp(&b.shape))
}

pub(crate) fn closest(state: &State, probe: &Probe, translation: Vec2, filter: QueryFilter) -> Option<CastHit> {
    let (mut best, horizon) = (None::<CastHit>, Cell::new(1.0));
    each_hit(state, probe, translation, filter, &horizon, |hit| {
        if best.is_none_or(|best| order(&hit, &best).is_lt()) {
            best = Some(hit);
            // A little further, so that every hit that rounds to the same fraction is still seen.
            horizon.set(f64::from(hit.fraction.next_up()));
        }
    });
    best
}

pub(crate) fn all(state: &State, probe: &Probe, translation: Vec2, filter: QueryFilter) -> Vec<CastHit> {
    let mut hits = Vec::new();
    each_hit(state, probe, translation, filter, &Cell::new(1.0), |hit| hits.push(hit));
    sort::in_place(&mut hits, order);
    hits
}

/// Reports at least the hits up to the fraction `horizon`.
fn each_hit(
    state: &State,
    probe: &Probe,
    translation: Vec2,
    filter: QueryFilter,
    horizon: &Cell<f64>,
    mut report: impl FnMut(CastHit),
) {
    let start = probe.convex.tight_box(probe.transform);
    for tree in [&state.shapes.static_tree, &state.shapes.movable_tree] {
        tree.search(
            |node| node.lanes_where(|bounds| is_met(&start, translation.as_dvec2(), horizon.get(), bounds)),
            |shape| {
                if is_seen(state, shape, filter)
                    && let Some(hit) = against(state, shape, probe, translation)
                    && let Some(hit) = past_seams(state, shape, probe, translation, filter, hit)
                {
                    report(hit);
                }
            },
        );
    }
}

/// Whether `moving` meets `fixed` within the fraction `horizon` of `travel`: the slab test.
fn is_met(moving: &Aabb, travel: DVec2, horizon: f64, fixed: &Aabb) -> bool {
    let (mut enter, mut leave) = (0.0, horizon);
    for axis in 0..2 {
        let (low, high) = (fixed.min[axis] - moving.max[axis], fixed.max[axis] - moving.min[axis]);
        if travel[axis] != 0.0 {
            let (a, b) = (low / travel[axis], high / travel[axis]);
            (enter, leave) = (max(enter, min(a, b)), min(leave, max(a, b)));
        } else if low > 0.0 || high < 0.0 {
            return false;
        }
    }
    enter <= leave
}
