//! The invariants of a state. One that passes can be stepped without a panic.

use std::collections::BTreeSet;

use glam::Vec2;

use crate::collision::pairs;
use crate::error::Error;
use crate::geometry::ShapeKind;
use crate::joint_kinds::{self, JointRef};
use crate::math::limits::MAX_LOCAL;
use crate::state::{Capacities, Colour, GeometryRow, Passage, State};
use crate::store::{Key, Occupied, Pool, Tables, image};
use crate::types::{BodySlot, ContactSlot, JointKind, JointSlot, ShapeSlot};

/// How far a fat box may reach from its body along each axis (m). The widest holds the largest shape at both ends of
/// a character's longest walk, and spans under 6 × [`MAX_LOCAL`]. Far from the origin, rounding can double that.
const MAX_FAT_REACH: f64 = 20.0 * MAX_LOCAL as f64;

/// Names the object in the error of each rule that it breaks.
pub(super) fn rules_for(kind: &'static str, slot: impl Key) -> impl Fn(bool, &str) -> Result<(), Error> {
    move |holds, broken| {
        if holds { Ok(()) } else { Err(Error::damaged(format_args!("{kind} {}", slot.index()), broken)) }
    }
}

/// Checks a pool, and that its tables hold nothing for a slot that is free.
fn check_pool<K: Key>(
    kind: &'static str,
    pool: &Pool<K>,
    capacity: u32,
    tables: &mut [Occupied<K>],
) -> Result<(), Error> {
    pool.validate(capacity).map_err(|cause| Error::damaged(format_args!("the {kind} pool"), cause))?;
    for slot in tables.iter_mut().flatten() {
        rules_for(kind, slot)(pool.is_live(slot), "its slot is free but its rows are not zero")?;
    }
    Ok(())
}

fn check_pools(state: &State) -> Result<(), Error> {
    let (sizes, State { bodies, shapes, joints, chains, particles, volumes, .. }) = (state.capacities[()], state);
    let mut tables = [
        bodies.rows.keys(),
        bodies.motion.keys(),
        bodies.loads.keys(),
        bodies.user_data.keys(),
        bodies.overrides.keys(),
        bodies.characters.keys(),
        bodies.awake.raised(),
    ];
    check_pool("body", &bodies.pool, sizes.bodies, &mut tables)?;
    let mut tables = [
        shapes.rows.keys(),
        shapes.geometry.keys(),
        shapes.fat_boxes.keys(),
        shapes.user_data.keys(),
        shapes.traits.keys(),
        shapes.moved.raised(),
        shapes.end_of_step.raised(),
    ];
    check_pool("shape", &shapes.pool, sizes.shapes, &mut tables)?;
    let mut tables = [
        joints.rows.keys(),
        joints.drives.keys(),
        joints.setups.keys(),
        joints.impulses.keys(),
        joints.user_data.keys(),
    ];
    check_pool("joint", &joints.pool, sizes.joints, &mut tables)?;
    check_pool("chain", &chains.pool, sizes.shapes, &mut [chains.rows.keys(), chains.user_data.keys()])?;
    let mut tables = [particles.motion.keys(), particles.bonds.keys(), particles.user_data.keys()];
    check_pool("particle", &particles.pool, sizes.particles, &mut tables)?;
    let mut tables = [volumes.rows.keys(), volumes.user_data.keys()];
    check_pool("water volume", &volumes.pool, sizes.water_volumes, &mut tables)
}

/// The checks that need no derived data. They make every stored index safe to follow.
pub(super) fn check_rows(state: &State) -> Result<(), Error> {
    image::check_fields(state.tables())?;
    let (sizes, State { bodies, shapes, joints, contacts, chains, particles, .. }) = (state.capacities[()], state);
    if sizes.contacts == 0 {
        return Err(Error::damaged(Capacities::TABLE, "there is no room for contacts"));
    }

    check_pools(state)?;
    if (sizes.particles > 0) != (particles.model[()].radius > 0.0) {
        return Err(Error::damaged("the particle settings", "exactly a world with room for particles has them"));
    }
    for chain in chains.pool.iter() {
        rules_for("chain", chain)(bodies.pool.is_live(chains.rows[chain].body), "its body does not exist")?;
    }

    bodies.pool.iter().try_for_each(|body| check_body(state, body))?;
    shapes.pool.iter().try_for_each(|shape| check_shape(state, shape))?;
    joints.pool.iter().try_for_each(|joint| check_joint(state, joint))?;
    contacts.iter().try_for_each(|contact| check_contact(state, contact))?;
    for contact in contacts.manifolds.keys().chain(contacts.impulses.keys()).chain(contacts.rolling_impulses.keys()) {
        rules_for("contact", contact)(contacts.is_pressing(contact), "it has points or impulses but does not touch")?;
    }
    for (contact, &passage) in contacts.passages.occupied() {
        let (row, is_known) = (&contacts.rows[contact], [Passage::PASSING, Passage::DROPPING].contains(&passage));
        let is_apart = shapes.pool.is_live(row.shapes[0]) && !row.is_touching();
        rules_for("contact", contact)(is_known && is_apart, "only shapes that do not touch can be passing")?;
    }
    check_terrain(state)?;
    check_events(state)
}

fn check_terrain(state: &State) -> Result<(), Error> {
    let (terrain, mut bodies) = (&state.terrain, BTreeSet::new());
    if !terrain.layout[()].is_canonical() {
        return Err(Error::damaged("the terrain", "it has settings but no size"));
    }
    for (chunk, row) in terrain.chunks.occupied().filter(|(_, row)| row.body.index > 0) {
        let ensure = rules_for("chunk", chunk);
        ensure(state.bodies.pool.has_issued(row.body), "its body has never existed")?;
        ensure(bodies.insert([row.body.index, row.body.generation]), "its body is another chunk's too")?;
    }
    Ok(())
}

fn check_body(state: &State, body: BodySlot) -> Result<(), Error> {
    let (ensure, row, motion) = (rules_for("body", body), &state.bodies.rows[body], &state.bodies.motion[body]);
    let awake = state.bodies.awake.contains(body);
    ensure(motion.rotation.is_normalized(), "its rotation is not of unit length")?;
    let character = &state.bodies.characters[body];
    ensure(
        character.advanced == 0 || character.rotation_before.is_normalized(),
        "its last rotation is not of unit length",
    )?;
    ensure(row.is_dynamic() == (row.mass > 0.0), "only a dynamic body has mass, and it always has")?;
    ensure(!awake || (row.enabled.get() && !row.is_static()), "it is awake but static or disabled")?;
    ensure(
        awake || motion.is_still() || !(row.enabled.get() || row.is_static()),
        "it has a velocity but is not awake",
    )?;
    ensure(motion.rest_time == 0.0 || (awake && row.is_dynamic()), "it has a rest time but cannot fall asleep")
}

fn check_shape(state: &State, shape: ShapeSlot) -> Result<(), Error> {
    let (ensure, shapes) = (rules_for("shape", shape), &state.shapes);
    let (body, stored, fat_box) = (shapes.rows[shape].body, shapes.geometry[shape], shapes.fat_boxes[shape]);
    ensure(state.bodies.pool.is_live(body), "its body does not exist")?;
    let geometry = stored.get().filter(|geometry| GeometryRow::new(geometry) == stored);
    match geometry.map(|geometry| geometry.check()) {
        None => ensure(false, "its geometry is of no known kind")?,
        Some(checked) => checked.or_else(|cause| ensure(false, &cause.to_string()))?,
    }
    let chain = shapes.rows[shape].chain;
    let chained = state.chains.pool.is_live(chain) && state.chains.rows[chain].body == body;
    let is_link = stored.kind == ShapeKind::ChainSegment as u8;
    ensure(if is_link { chained } else { chain.0 == 0 }, "exactly the links belong to a chain, of their own body")?;
    let (traits, is_sensor) = (shapes.traits[shape], shapes.rows[shape].sensor.get());
    ensure(is_sensor || !(traits.sees_sensors.get() || traits.swept.get()), "only a sensor is swept or sees sensors")?;
    ensure(is_sensor || !shapes.end_of_step.contains(shape), "only a sensor tests at the end of a step")?;
    let is_unit = (traits.one_way.length_squared() - 1.0).abs() < 1e-3;
    ensure(
        traits.one_way == Vec2::ZERO || (is_unit && !is_sensor),
        "it is one-way, but not solid toward a unit direction",
    )?;
    ensure(fat_box.min.cmple(fat_box.max).all(), "its fat box is inside out")?;
    if !state.bodies.rows[body].enabled.get() {
        return ensure(!shapes.moved.contains(shape), "it seeks pairs while disabled");
    }
    // Shapes pair up by their fat boxes, and the offset between their bodies is then cast to f32.
    let position = state.bodies.motion[body].position;
    let is_near = [fat_box.min, fat_box.max].iter().all(|&end| (end - position).abs().max_element() < MAX_FAT_REACH);
    ensure(is_near, "its fat box reaches far from its body")
}

fn check_joint(state: &State, joint: JointSlot) -> Result<(), Error> {
    let (ensure, row, drive) = (rules_for("joint", joint), &state.joints.rows[joint], &state.joints.drives[joint]);
    ensure(JointKind::from_code(row.kind).is_some(), "it is of no known kind")?;
    ensure(row.bodies.iter().all(|&body| state.bodies.pool.is_live(body)), "one of its bodies does not exist")?;
    ensure(row.bodies[0] != row.bodies[1], "it joins a body to itself")?;
    joint_kinds::check(JointRef { state, slot: joint }).or_else(|cause| ensure(false, cause))?;
    ensure(drive.lower <= drive.upper, "its limits are in the wrong order")
}

fn check_contact(state: &State, contact: ContactSlot) -> Result<(), Error> {
    let (ensure, row) = (rules_for("contact", contact), &state.contacts.rows[contact]);
    ensure((1..=state.capacities[()].contacts).contains(&contact.0), "its slot is outside the pool")?;
    ensure(row.shapes.iter().all(|&shape| state.shapes.pool.is_live(shape)), "one of its shapes does not exist")?;
    ensure(row.shapes[0] < row.shapes[1], "its shapes are in the wrong order")?;
    let shapes = row.shapes.map(|shape| &state.shapes.rows[shape]);
    ensure(shapes.iter().all(|shape| state.bodies.rows[shape.body].enabled.get()), "one of its bodies is disabled")?;
    let pressing = row.is_touching() && !shapes.iter().any(|shape| shape.sensor.get());
    ensure(pressing == (row.colour != Colour::NONE), "exactly the solid contacts that touch have a colour")?;
    ensure(!row.outdated.get() || row.slack == 0.0, "it is outdated but has slack")?;
    // This bounds the offsets that the next step casts to f32.
    let [a, b] = row.shapes.map(|shape| state.bodies.motion[state.shapes.rows[shape].body].position);
    let seeking = row.shapes.iter().any(|&shape| state.shapes.moved.contains(shape));
    ensure(seeking || (a - b).abs().max_element() < 1e7, "its bodies are far apart")
}

fn check_events(state: &State) -> Result<(), Error> {
    let events = &state.events;
    let begun = events.begins.as_slice().iter().map(|begin| &begin.pair);
    let mut pairs = begun.chain(events.ends.as_slice()).chain(events.queued_ends.as_slice());
    if !pairs.all(|pair| 0 < pair.shapes[0].index && pair.shapes[0].index < pair.shapes[1].index) {
        return Err(Error::damaged("the events", "one does not name two shapes in order"));
    }
    let touching = state.contacts.iter().filter(|&contact| state.contacts.rows[contact].is_touching()).count();
    if touching + events.queued_ends.as_slice().len() > state.capacities[()].contacts as usize {
        return Err(Error::damaged("the events", "more ends are queued than there can have been contacts"));
    }
    Ok(())
}

/// The checks on contacts that need derived data.
pub(super) fn check_pairs(state: &State) -> Result<(), Error> {
    let (mut pairs, mut colours) = (BTreeSet::new(), BTreeSet::new());
    for contact in state.contacts.iter() {
        let (ensure, row, link) =
            (rules_for("contact", contact), &state.contacts.rows[contact], &state.contacts.links[contact]);
        ensure(pairs::may_pair(state, row.shapes[0], row.shapes[1]), "its shapes may not pair")?;
        ensure(pairs.insert([row.shapes[0].0, row.shapes[1].0]), "its shapes have another contact")?;
        for side in (0..2).filter(|&side| link.dynamic[side].get() && row.colour.bit() != 0) {
            ensure(
                colours.insert([link.bodies[side].0, row.colour.0.into()]),
                "its body has another contact of its colour",
            )?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::math::{Random, Rot, Transform};
    use crate::objects::{bodies, characters};
    use crate::{BodyDef, Polygon, ShapeDef, World, WorldDef};

    const BODY: BodySlot = BodySlot(1);
    const SHAPE: ShapeSlot = ShapeSlot(1);

    fn state_with(polygon: Polygon) -> State {
        let mut world = World::new(WorldDef::default().body_capacity(1).shape_capacity(1)).unwrap();
        let body = world.create_body(BodyDef::default()).unwrap();
        world.create_shape(body, ShapeDef::new(polygon).density(1e-3)).unwrap();
        crate::snapshot::load(&world.snapshot()).unwrap()
    }

    #[test]
    fn a_fat_box_that_would_pair_distant_bodies_is_refused() {
        let spoilers: [fn(&mut State, DVec2); 4] = [
            |state, far| state.shapes.fat_boxes[SHAPE].max += far,
            |state, far| state.shapes.fat_boxes[SHAPE].min -= far,
            |state, far| state.bodies.motion[BODY].position += far,
            |state, far| state.bodies.motion[BODY].position -= far,
        ];
        for spoil in spoilers {
            for far in [1e7, 1e140, f64::MAX].into_iter().flat_map(|far| DVec2::AXES.map(|axis| far * axis)) {
                let mut state = state_with(Polygon::rectangle(0.5, 0.5));
                spoil(&mut state, far);
                let refusal = check_rows(&state).unwrap_err();
                assert_eq!(refusal, Error::damaged("shape 1", "its fat box reaches far from its body"));
            }
        }
    }

    #[test]
    fn the_largest_shape_passes_after_the_longest_walks_anywhere() {
        let mut state = state_with(Polygon::rectangle(MAX_LOCAL, MAX_LOCAL).rounded(MAX_LOCAL));
        let mut random = Random::new(1);
        // Rounding is at its worst near 2^70 m, where neighbouring positions are about a shape apart.
        for start in (0..80).chain([200, 1023]).map(|exponent| f64::from_bits((1023 + exponent) << 52)) {
            bodies::teleport(&mut state, BODY, Transform::at(DVec2::new(start, -start)));
            for _ in 0..50 {
                let stride = Vec2::from_array([(); 2].map(|()| MAX_LOCAL * random.between(-2.0, 2.0).clamp(-1.0, 1.0)));
                let position = state.bodies.motion[BODY].position + stride.as_dvec2();
                let rotation = Rot::from_angle(random.between(0.0, 6.3));
                characters::walk_to(&mut state, BODY, Transform::new(position, rotation));
                assert_eq!(check_rows(&state), Ok(()), "at {position}");
            }
        }
    }
}
