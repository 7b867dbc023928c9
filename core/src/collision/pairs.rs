//! Which shapes may pair, and the making and ending of their contacts.

use bytemuck::Zeroable;

use super::touches;
use crate::geometry::Convex;
use crate::math::{each_side, max};
use crate::solver::colours;
use crate::state::{Contact, ContactLink, PairRow, State};
use crate::types::{BodySlot, ContactSlot, End, JointSlot, Mixing, ShapeSlot};

/// Whether two shapes of enabled bodies get a contact when their fat boxes overlap.
#[inline]
pub(crate) fn may_pair(state: &State, a: ShapeSlot, b: ShapeSlot) -> bool {
    let (row_a, row_b) = (&state.shapes.rows[a], &state.shapes.rows[b]);
    if row_a.body == row_b.body || !row_a.filter().admits(row_b.filter()) {
        return false;
    }
    let (a_dynamic, b_dynamic) =
        (state.bodies.rows[row_a.body].is_dynamic(), state.bodies.rows[row_b.body].is_dynamic());
    let kinds_meet = match (row_a.sensor.get(), row_b.sensor.get()) {
        (true, true) => state.shapes.sees(a, b) || state.shapes.sees(b, a),
        // Two lines have no inside to push each other out of.
        (false, false) => {
            (a_dynamic || b_dynamic)
                && (state.shapes.convex[a].thickness > 0.0 || state.shapes.convex[b].thickness > 0.0)
        }
        _ => true,
    };
    kinds_meet && !is_kept_apart(state, row_a.body, row_b.body)
}

#[inline]
fn is_kept_apart(state: &State, a: BodySlot, b: BodySlot) -> bool {
    let joints = &state.joints;
    let parts =
        |end: End<JointSlot>, other| joints.other_body(end) == other && !joints.rows[end.slot].collide_connected.get();
    joints.of_body.side_by_side([a, b]).any(|(of_a, of_b)| parts(of_a, b) || parts(of_b, a))
}

/// Makes a contact for two shapes, unless the pool is full.
#[inline]
pub(super) fn create(state: &mut State, a: ShapeSlot, b: ShapeSlot) -> Option<ContactSlot> {
    let contact = state.contacts.allocate(state.capacities[()].contacts)?;
    state.contacts.rows[contact] = Contact { shapes: [a.min(b), a.max(b)], outdated: true.into(), ..Contact::zeroed() };
    attach(state, contact);
    Some(contact)
}

/// Derives a contact's link and list entries from its row.
#[inline]
pub(crate) fn attach(state: &mut State, contact: ContactSlot) {
    let shapes = state.contacts.rows[contact].shapes;
    state.contacts.links[contact] = link_for(state, shapes);
    state.contacts.active.insert(contact);
    for side in 0..2 {
        state.contacts.of_shape.push(shapes[side], End { slot: contact, side });
    }
}

#[inline]
pub(crate) fn restitution_of(state: &State, shapes: [ShapeSlot; 2]) -> f32 {
    let rules = each_side!(side => state.shapes.traits[shapes[side]].mixing()[1]);
    let [a, b] = each_side!(side => state.shapes.rows[shapes[side]].restitution);
    max(rules[0], rules[1]).mix(Mixing::Max, a, b)
}

#[inline]
pub(crate) fn link_for(state: &State, shapes: [ShapeSlot; 2]) -> ContactLink {
    let [a, b] = each_side!(side => &state.shapes.rows[shapes[side]]);
    let [convex_a, convex_b] = each_side!(side => &state.shapes.convex[shapes[side]]);
    let rank = |convex: &Convex| (convex.is_one_sided(), convex.count() > 1, convex.reach);
    let follower_is_b = rank(convex_b) <= rank(convex_a);
    let [rules_a, rules_b] = each_side!(side => state.shapes.traits[shapes[side]].mixing());
    let dynamic = each_side!(side => state.bodies.rows[[a.body, b.body][side]].is_dynamic());
    let are_characters = state.bodies.is_character(a.body) && state.bodies.is_character(b.body);
    let resistances = each_side!(side => state.shapes.traits[shapes[side]].rolling_resistance);
    let radii = each_side!(side => if dynamic[side] { state.shapes.convex[shapes[side]].radius } else { 0.0 });
    let (rolling_resistance, rolling_radius) = (max(resistances[0], resistances[1]), max(radii[0], radii[1]));
    ContactLink {
        material: [
            max(rules_a[0], rules_b[0]).mix(Mixing::GeometricMean, a.friction, b.friction),
            restitution_of(state, shapes),
            a.tangent_speed + b.tangent_speed,
            if are_characters { ContactLink::INERT } else { rolling_resistance * rolling_radius },
        ],
        bodies: [a.body, b.body],
        reach: if follower_is_b { convex_b.reach } else { convex_a.reach },
        dynamic: each_side!(side => dynamic[side].into()),
        sensor: (a.sensor.get() || b.sensor.get()).into(),
        follower_is_b: follower_is_b.into(),
    }
}

/// Removes a contact. If it was touching, the next step reports its end.
#[inline]
pub(crate) fn destroy(state: &mut State, contact: ContactSlot) {
    let row = state.contacts.rows[contact];
    if row.is_touching() {
        touches::end(state, contact);
    }
    for side in 0..2 {
        state.contacts.of_shape.remove(row.shapes[side], End { slot: contact, side });
    }
    state.contacts.release(contact);
}

/// Destroys those of a shape's contacts that `doomed` picks.
pub(crate) fn destroy_where(state: &mut State, shape: ShapeSlot, doomed: impl Fn(&State, ShapeSlot) -> bool) {
    let queued = state.events.queued_ends.as_slice().len();
    state.for_each_contact(shape, |state, end| {
        if doomed(state, state.contacts.other_shape(end)) {
            destroy(state, end.slot);
        }
    });
    // The order of a shape's list is derived, so it must not show in the queue.
    PairRow::sort(state.events.queued_ends.unsorted_from(queued));
}

/// Ends the pairs that a shape may no longer have, and has the next step look for new ones.
pub(crate) fn refilter(state: &mut State, shape: ShapeSlot) {
    state.shapes.note_edit(shape);
    destroy_where(state, shape, |state, other| !may_pair(state, shape, other));
    if state.bodies.rows[state.shapes.rows[shape].body].enabled.get() {
        state.shapes.moved.insert(shape);
    }
}

/// Takes up a change to a shape's material or geometry.
pub(crate) fn relink(state: &mut State, shape: ShapeSlot) {
    state.shapes.note_edit(shape);
    state.for_each_contact(shape, |state, end| {
        let link = link_for(state, state.contacts.rows[end.slot].shapes);
        state.contacts.links.set(end.slot, link);
    });
}

/// Takes up a change of a body's kind, which changes where its contacts need colours.
pub(crate) fn recolour(state: &mut State, body: BodySlot) {
    let mut pressing: Vec<_> = state.contacts.pressing_of_body.of(body).map(|end| end.slot).collect();
    state.contacts.sort_by_pair(&mut pressing);
    pressing.iter().for_each(|&contact| colours::release(&mut state.contacts, contact));
    state.for_each_shape(body, relink);
    pressing.iter().for_each(|&contact| colours::assign(&mut state.contacts, contact));
}

/// Has the next step collide a shape afresh with all its partners, asleep or not.
pub(crate) fn outdate(state: &mut State, shape: ShapeSlot) {
    state.for_each_contact(shape, |state, end| {
        let row = &mut state.contacts.rows[end.slot];
        (row.outdated, row.slack) = (true.into(), 0.0);
        state.contacts.active.insert(end.slot);
    });
}
