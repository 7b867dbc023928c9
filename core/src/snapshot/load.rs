//! Turns a snapshot into a state: checks the primary rows, then derives everything else from them.

use super::checks::{check_pairs, check_rows};
use crate::collision::{fat_boxes, pairs};
use crate::error::Error;
use crate::objects::{joints, mass, shapes};
use crate::solver::colours;
use crate::state::{Capacities, State, TerrainLayout};
use crate::store::Tables;
use crate::store::image::Image;

pub(crate) fn load(snapshot: &[u8]) -> Result<State, Error> {
    let image = Image::parse(snapshot)?;
    let sizes: Capacities = image.single_row(Capacities::TABLE)?;
    let layout = image.section(TerrainLayout::TABLE).map(|_| image.single_row::<TerrainLayout>(TerrainLayout::TABLE));
    let terrain = layout.transpose()?.map(|layout| layout.settings()).unwrap_or_default();
    let mut state = State::new(&sizes.as_def().terrain(terrain)).map_err(|error| match error {
        Error::OutOfMemory => error,
        _ => Error::damaged("the world's settings", error),
    })?;
    image.load(state.tables_mut())?;
    state.events.begins.rebuild();
    state.events.ends.rebuild();
    state.events.queued_ends.rebuild();
    state.joints.breaks.rebuild();
    check_rows(&state)?;
    derive(&mut state);
    check_pairs(&state)?;
    Ok(state)
}

fn derive(state: &mut State) {
    state.bodies.awake.rebuild();
    state.shapes.moved.rebuild();
    state.shapes.end_of_step.rebuild();
    for body in state.bodies.overrides.keys() {
        state.bodies.overridden.insert(body);
    }
    state.shapes.swept_count[()] = state.shapes.traits.occupied().filter(|(_, row)| row.swept.get()).count() as u32;
    for particle in state.particles.pool.iter() {
        state.particles.live.insert(particle);
    }
    for chain in state.chains.pool.iter() {
        state.chains.of_body.insert_sorted(state.chains.rows[chain].body, chain);
    }
    for shape in state.shapes.pool.iter().collect::<Vec<_>>() {
        let body = state.shapes.rows[shape].body;
        state.shapes.of_body.insert_sorted(body, shape);
        if state.chains.pool.is_live(state.shapes.rows[shape].chain) {
            state.chains.links.insert_sorted(state.shapes.rows[shape].chain, shape);
        }
        shapes::derive_geometry(&mut state.shapes, shape);
        mass::count_in(state, shape);
        if state.bodies.rows[body].enabled.get() {
            fat_boxes::enter_tree(state, shape);
        }
    }
    for joint in state.joints.pool.iter().collect::<Vec<_>>() {
        joints::attach(state, joint);
    }
    for contact in state.contacts.iter().collect::<Vec<_>>() {
        state.contacts.claim(contact);
        pairs::attach(state, contact);
        if state.contacts.is_pressing(contact) {
            colours::register(&mut state.contacts, contact);
        }
    }
}
