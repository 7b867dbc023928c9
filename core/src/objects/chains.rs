//! The life of a chain.

use bytemuck::Zeroable;

use super::mass::mass_changed;
use super::shapes;
use crate::error::{Error, require};
use crate::geometry::{ChainSegment, Geometry};
use crate::state::{Chain, State};
use crate::types::{BodySlot, ChainDef, ChainSlot, ShapeDef, ShapeSlot};

fn links_of(def: &ChainDef) -> impl ExactSizeIterator<Item = Geometry> {
    let (len, first) = (def.points.len(), if def.is_loop { def.points.len().saturating_sub(1) } else { 0 });
    (0..if def.is_loop { len } else { len.saturating_sub(3) }).map(move |link| {
        let [before, a, b, after] = [0, 1, 2, 3].map(|offset| def.points[(first + link + offset) % len]);
        Geometry::ChainSegment(ChainSegment { ends: [a, b], ghosts: [before, after] })
    })
}

pub(crate) fn check(state: &State, def: &ChainDef) -> Result<(), Error> {
    let fewest = if def.is_loop { 3 } else { 4 };
    require(
        def.points.len() >= fewest,
        "points",
        "must be at least four for an open chain, three for a loop, and two for a polyline",
    )?;
    links_of(def).try_for_each(|link| link.check())?;
    state.chains.pool.require_room(1, "shape_capacity")?;
    state.shapes.pool.require_room(links_of(def).len(), "shape_capacity")
}

/// The def must have passed [`check`].
pub(crate) fn create(state: &mut State, body: BodySlot, def: &ChainDef) -> ChainSlot {
    let (chain, ChainDef { friction, restitution, filter, user_data, .. }) = (state.chains.pool.allocate(), def);
    let (friction, restitution) = (*friction, *restitution);
    state.chains.rows[chain] = Chain { body, friction, restitution, is_loop: def.is_loop.into(), ..Chain::zeroed() };
    state.chains.user_data.set(chain, *user_data);
    state.chains.of_body.insert_sorted(body, chain);
    let material = ShapeDef::default().density(0.0).friction(friction).restitution(restitution);
    let material = material.friction_mixing(def.friction_mixing).restitution_mixing(def.restitution_mixing);
    let link_def = material.rolling_resistance(def.rolling_resistance).filter(*filter).user_data(*user_data);
    for geometry in links_of(def) {
        let link = shapes::add(state, body, &link_def.clone().geometry(geometry));
        state.shapes.rows[link].chain = chain;
        state.chains.links.insert_sorted(chain, link);
    }
    mass_changed(state, body);
    chain
}

/// `visit` may destroy the link that it is given.
pub(crate) fn for_each_link(state: &mut State, chain: ChainSlot, mut visit: impl FnMut(&mut State, ShapeSlot)) {
    let mut next = state.chains.links.first(chain);
    while let Some(link) = next {
        next = state.chains.links.next(link);
        visit(state, link);
    }
}

/// Leaves its body's mass as it is.
pub(crate) fn destroy(state: &mut State, chain: ChainSlot) {
    for_each_link(state, chain, shapes::remove);
    let chains = &mut state.chains;
    chains.of_body.remove(chains.rows[chain].body, chain);
    chains.rows.clear(chain);
    chains.user_data.clear(chain);
    chains.pool.release(chain);
}
