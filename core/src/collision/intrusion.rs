//! Wakes a sleeper that something has got inside of.
//!
//! A contact wakes a sleeper only if the other body is awake and moving. A shape that is teleported, grown, enabled
//! or refiltered arrives without moving, so the op that puts it there looks for itself.

use fearless_simd::Fallback;
use glam::DVec2;

use super::pairs;
use crate::geometry::Placed;
use crate::math::tuning::LINEAR_SLOP;
use crate::state::State;
use crate::store::Bounds;
use crate::types::{BodySlot, ShapeSlot};
use crate::waking;

fn is_asleep(state: &State, body: BodySlot) -> bool {
    state.bodies.rows[body].is_dynamic() && !state.bodies.awake.contains(body)
}

/// Whether two shapes whose fat boxes overlap are further inside each other than the slop.
fn are_embedded(state: &State, shapes: [ShapeSlot; 2]) -> bool {
    let [a, b] = shapes.map(|shape| state.bodies.transform(state.shapes.rows[shape].body));
    let first = Placed::new(&state.shapes.convex[shapes[0]], DVec2::ZERO, a.rotation);
    let second = Placed::new(&state.shapes.convex[shapes[1]], b.position - a.position, b.rotation);
    first.gap_to(&second).distance < f64::from(-LINEAR_SLOP)
}

/// Wakes the sleepers that `shape` is embedded in, and its own body if that sleeps inside anything.
pub(crate) fn wake_embedded(state: &mut State, shape: ShapeSlot) {
    let (shapes, body) = (&state.shapes, state.shapes.rows[shape].body);
    let is_awake_and_dynamic = state.bodies.rows[body].is_dynamic() && state.bodies.awake.contains(body);
    if is_awake_and_dynamic || shapes.rows[shape].sensor.get() || !state.bodies.rows[body].enabled.get() {
        return;
    }
    let (fat_box, mut sleepers) = (shapes.fat_boxes[shape], Vec::new());
    let mut consider = |other: ShapeSlot| {
        let asleep = [body, shapes.rows[other].body].into_iter().filter(|&body| is_asleep(state, body));
        if asleep.clone().next().is_some()
            && !shapes.rows[other].sensor.get()
            && shapes.fat_boxes[other].overlaps(&fat_box)
            && pairs::may_pair(state, shape, other)
            && are_embedded(state, [shape, other])
        {
            sleepers.extend(asleep);
        }
    };
    let bounds = Bounds::around(&fat_box);
    shapes.movable_tree.search(|node| node.overlapping(Fallback::new(), bounds), &mut consider);
    if is_asleep(state, body) {
        shapes.static_tree.search(|node| node.overlapping(Fallback::new(), bounds), &mut consider);
    }
    for sleeper in sleepers {
        waking::wake(state, sleeper);
    }
}
