//! The beginning and end of a touch, and a contact's points in the world.

use bytemuck::Zeroable;
use glam::Vec2;

use crate::math::limits::MAX_REACH;
use crate::math::{Position, each_side, max, offset_between, saturate};
use crate::solver::colours;
use crate::state::{BeginRow, PairRow, State};
use crate::types::{BodySlot, ContactData, ContactPoint, ContactSlot};

pub(super) fn pair_of(state: &State, contact: ContactSlot) -> PairRow {
    let shapes = state.contacts.rows[contact].shapes;
    PairRow {
        shapes: each_side!(side => state.shapes.pool.id(shapes[side])),
        sees: each_side!(side => state.shapes.sees(shapes[side], shapes[1 - side]).into()),
        ..PairRow::zeroed()
    }
}

/// Colours a contact that has begun to touch, and reports it. Calls must come in the order of the pairs.
pub(super) fn begin(state: &mut State, contact: ContactSlot) {
    let mut event = BeginRow { pair: pair_of(state, contact), ..BeginRow::zeroed() };
    if !event.pair.has_sensor() {
        colours::assign(&mut state.contacts, contact);
        let data = describe(state, contact);
        let closing = closing_speed(state, state.contacts.links[contact].bodies, data.normal, data.points[0].position);
        event.approach_speed = max(closing, 0.0);
        (event.normal, event.point_count) = (data.normal, data.point_count);
        event.points = [data.points[0].position, data.points[1].position];
    }
    state.events.begins.push(event);
}

/// How fast two bodies approach each other at `point`, along a normal from the first to the second (m/s).
pub(super) fn closing_speed(state: &State, bodies: [BodySlot; 2], normal: Vec2, point: Position) -> f32 {
    let [a, b] = each_side!(side => state.bodies.felt_velocity_at(bodies[side], point));
    normal.dot(a - b)
}

/// Queues the end of a touch, and frees its colour.
pub(super) fn end(state: &mut State, contact: ContactSlot) {
    colours::release(&mut state.contacts, contact);
    state.events.queued_ends.push(pair_of(state, contact));
}

/// Makes the queued ends this step's, in the order of their pairs.
pub(crate) fn publish_ends(state: &mut State) {
    let events = &mut state.events;
    events.ends.clear();
    events.queued_ends.as_slice().iter().for_each(|&pair| events.ends.push(pair));
    PairRow::sort(events.ends.unsorted_from(0));
    events.queued_ends.clear();
}

/// A solid, touching contact at the bodies' present poses.
pub(crate) fn describe(state: &State, contact: ContactSlot) -> ContactData {
    let contacts = &state.contacts;
    let (row, manifold, impulse) = (&contacts.rows[contact], &contacts.manifolds[contact], &contacts.impulses[contact]);
    let plane = usize::from(row.plane_on_b.get());
    let [reference, incident] =
        each_side!(side => state.bodies.transform(contacts.links[contact].bodies[side ^ plane]));
    let normal = reference.rotation.apply(manifold.normal);
    let offset = offset_between(reference.position, incident.position);

    let mut points = [ContactPoint::default(); 2];
    let load = impulse.normal[0] + impulse.normal[1];
    for (index, point) in points.iter_mut().enumerate().take(row.point_count.into()) {
        let disc: Vec2 = incident.rotation.apply(manifold.points[index]);
        let separation = saturate(normal.dot(disc + offset) - manifold.offset - manifold.radius, MAX_REACH);
        *point = ContactPoint {
            position: incident.position + (disc - normal * (manifold.radius + 0.5 * separation)).as_dvec2(),
            separation,
            normal_impulse: impulse.normal[index],
            // Each point's friction is bounded by its own load, so that is how they share it.
            tangent_impulse: if load > 0.0 { impulse.tangent * (impulse.normal[index] / load) } else { 0.0 },
        };
    }
    let [shape_a, shape_b] = each_side!(side => state.shapes.pool.id(row.shapes[side]));
    let normal = if plane == 0 { normal } else { -normal };
    ContactData {
        shape_a,
        shape_b,
        normal,
        total_normal_impulse: impulse.total_normal,
        points,
        point_count: row.point_count,
    }
}
