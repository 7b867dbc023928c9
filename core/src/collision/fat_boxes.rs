//! Keeps each shape's fat box around it, and the trees around the fat boxes.

use glam::Vec2;

use crate::geometry::{Convex, MassSum};
use crate::math::tuning::SPECULATIVE_DISTANCE;
use crate::math::{Aabb, Transform, clamp, max, min, offset_between, saturate_axes};
use crate::state::{ShapeBounds, Shapes, State};
use crate::store::{Bounds, Tree};
use crate::types::{BodySlot, ShapeSlot};

/// With this much around each, shapes within the speculative distance are always paired (m).
const SKIN: f32 = 0.5 * SPECULATIVE_DISTANCE;
/// A margin is this share of the shape's longer side, within [`MARGIN_RANGE`] (m). A wider one
/// means fewer tree updates, but more pairs that do not touch.
const MARGIN_SHARE: f32 = 0.0625;
const MARGIN_RANGE: [f32; 2] = [0.02, 0.1];
/// A fresh box also reaches this many steps ahead, by at most [`MAX_LEAD`] margins.
const LEAD_STEPS: f32 = 4.0;
const MAX_LEAD: f32 = 4.0;

pub(crate) fn bounds_of(convex: &Convex) -> ShapeBounds {
    let local = convex.local_box();
    let side = 2.0 * (max(local.half.x, local.half.y) + local.radius);
    let margin = clamp(MARGIN_SHARE * side, MARGIN_RANGE[0], MARGIN_RANGE[1]);
    ShapeBounds { local, margin, thickness: convex.thickness, reach: convex.reach, area: MassSum::area_of(convex) }
}

fn tree_for(shapes: &mut Shapes, is_static: bool) -> &mut Tree<ShapeSlot> {
    if is_static { &mut shapes.static_tree } else { &mut shapes.movable_tree }
}

/// Gives a shape a fresh fat box, and has the next step look for its pairs. A disabled body's
/// shape gets neither.
pub(crate) fn place(state: &mut State, shape: ShapeSlot) {
    withdraw(&mut state.shapes, shape);
    let body = state.shapes.rows[shape].body;
    let row = state.bodies.rows[body];
    if row.enabled.get() {
        let pad = f64::from(SKIN + if row.is_static() { 0.0 } else { state.shapes.bounds[shape].margin });
        let tight = state.shapes.convex[shape].tight_box(state.bodies.transform(body));
        state.shapes.fat_boxes[shape] = Aabb { min: tight.min - pad, max: tight.max + pad };
        state.shapes.moved.insert(shape);
        enter_tree(state, shape);
        state.shapes.note_edit(shape);
    }
}

/// Files a shape's fat box in the tree for its body's kind.
pub(crate) fn enter_tree(state: &mut State, shape: ShapeSlot) {
    let is_static = state.bodies.rows[state.shapes.rows[shape].body].is_static();
    let bounds = Bounds::around(&state.shapes.fat_boxes[shape]);
    tree_for(&mut state.shapes, is_static).insert(shape, bounds);
}

pub(crate) fn withdraw(shapes: &mut Shapes, shape: ShapeSlot) {
    shapes.note_edit(shape);
    shapes.static_tree.remove(shape);
    shapes.movable_tree.remove(shape);
    shapes.fat_boxes.clear(shape);
    shapes.moved.remove(shape);
}

/// Renews the fat boxes that a body's shapes have left, after it moved by `displacement`.
#[inline(always)]
pub(crate) fn follow(state: &mut State, body: BodySlot, displacement: Vec2) {
    let Transform { position, rotation } = state.bodies.transform(body);
    state.for_each_shape(body, |state, shape| {
        let ShapeBounds { local, margin, .. } = state.shapes.bounds[shape];
        let (center, half) = local.rotated(rotation);
        let (low, high) = (center - half - SKIN, center + half + SKIN);
        if !state.shapes.fat_boxes[shape].contains(&Aabb::about(position, low, high)) {
            let lead = |travel: f32| min(max(LEAD_STEPS * travel, 0.0), MAX_LEAD * margin) + margin;
            let behind = Vec2::new(lead(-displacement.x), lead(-displacement.y));
            let ahead = Vec2::new(lead(displacement.x), lead(displacement.y));
            renew(&mut state.shapes, shape, Aabb::about(position, low - behind, high + ahead));
        }
    });
}

/// Has a body's fat boxes hold its shapes both where they are and where they were, at `from`.
pub(crate) fn cover_move(state: &mut State, body: BodySlot, from: Transform) {
    let to = state.bodies.transform(body);
    let lead = LEAD_STEPS * offset_between(from.position, to.position);
    state.for_each_shape(body, |state, shape| {
        let ShapeBounds { local, margin, .. } = state.shapes.bounds[shape];
        let [before, now] = [from, to].map(|Transform { position, rotation }| {
            let (center, half) = local.rotated(rotation);
            Aabb::about(position, center - half - SKIN, center + half + SKIN)
        });
        let needed = before.union(now);
        if !state.shapes.fat_boxes[shape].contains(&needed) {
            let lead = saturate_axes(lead, MAX_LEAD * margin).as_dvec2();
            renew(
                &mut state.shapes,
                shape,
                needed.union(Aabb { min: now.min + lead, max: now.max + lead }).grown(margin),
            );
        }
    });
}

fn renew(shapes: &mut Shapes, shape: ShapeSlot, fat_box: Aabb) {
    shapes.fat_boxes[shape] = fat_box;
    shapes.moved.insert(shape);
    shapes.movable_tree.update(shape, Bounds::around(&fat_box));
}
