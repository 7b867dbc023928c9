//! Rays and moving shapes.

use std::cell::Cell;

use glam::{DVec2, Vec2};

use super::{Probe, is_seen};
use crate::math::{Aabb, max, min, sort};
use crate::state::State;
use crate::types::{CastHit, QueryFilter, ShapeSlot};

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
                if let Some(hit) =
                    is_seen(state, shape, filter).then(|| against(state, shape, probe, translation)).flatten()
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
