//! Checks a live state against a fresh load of itself.

use fearless_simd::Fallback;

use super::checks::rules_for;
use super::load;
use crate::error::Error;
use crate::math::sort;
use crate::state::State;
use crate::store::{Bounds, EarlierPages, Key, Tables, image};
use crate::types::{ContactSlot, End, ShapeSlot};

/// Checks the primary rows, and that the derived ones agree with those of a fresh load.
pub(crate) fn validate(state: &State) -> Result<(), Error> {
    let snapshot = image::write(state.tables(), &EarlierPages::default());
    check_derived(state, &load(&snapshot)?)
}

fn check_derived(state: &State, fresh: &State) -> Result<(), Error> {
    let same_members = state.bodies.awake.members().iter().eq(fresh.bodies.awake.members().iter())
        && state.bodies.overridden.iter().eq(fresh.bodies.overridden.iter())
        && state.shapes.swept_count[()] == fresh.shapes.swept_count[()]
        && state.shapes.end_of_step.members().iter().eq(fresh.shapes.end_of_step.members().iter())
        && state.particles.live.iter().eq(fresh.particles.live.iter())
        && state.chains.pool.iter().all(|chain| state.chains.links.of(chain).eq(fresh.chains.links.of(chain)))
        && state.shapes.moved.members().iter().eq(fresh.shapes.moved.members().iter());
    if !same_members {
        return Err(Error::damaged("the work lists", "they do not match their flags"));
    }
    for body in state.bodies.pool.iter() {
        let ensure = rules_for("body", body);
        let joints = |state: &State| state.joints.of_body.of(body).map(Key::index).collect::<Vec<_>>();
        let contacts = |state: &State| in_order(&mut state.contacts_of(body));
        ensure(state.shapes.of_body.of(body).eq(fresh.shapes.of_body.of(body)), "its list of shapes is wrong")?;
        let tally = |state: &State| bytemuck::bytes_of(&state.bodies.mass_tallies[body]).to_vec();
        ensure(tally(state) == tally(fresh), "the tally of its mass is wrong")?;
        let pressing = |state: &State| in_order(&mut state.contacts.pressing_of_body.of(body));
        ensure(pressing(state) == pressing(fresh), "its list of touching contacts is wrong")?;
        ensure(joints(state) == joints(fresh), "its list of joints is wrong")?;
        ensure(contacts(state) == contacts(fresh), "its list of contacts is wrong")?;
        ensure(state.contacts.colours_of_body[body] == fresh.contacts.colours_of_body[body], "its colours are wrong")?;
        let active = state.contacts_of(body).all(|end| state.contacts.active.contains(end.slot))
            && state.joints.of_body.of(body).all(|end| state.joints.active.contains(end.slot));
        ensure(active || !state.bodies.awake.contains(body), "it is awake but has an idle constraint")?;
    }
    for contact in state.contacts.iter() {
        let ensure = rules_for("contact", contact);
        ensure(state.contacts.links[contact] == fresh.contacts.links[contact], "its link is out of date")?;
        ensure(
            state.contacts.active.contains(contact) || !state.contacts.rows[contact].outdated.get(),
            "it is outdated but idle",
        )?;
    }
    state.shapes.pool.iter().try_for_each(|shape| check_trees(state, fresh, shape))
}

fn check_trees(state: &State, fresh: &State, shape: ShapeSlot) -> Result<(), Error> {
    let neighbours = |state: &State| {
        [&state.shapes.static_tree, &state.shapes.movable_tree].map(|tree| {
            let mut found = Vec::new();
            tree.overlaps(Fallback::new(), Bounds::around(&state.shapes.fat_boxes[shape]), &mut found);
            sort::numbers(&mut found);
            found
        })
    };
    rules_for("shape", shape)(neighbours(state) == neighbours(fresh), "a tree does not hold its neighbours")
}

/// The members of a list whose own order is derived.
fn in_order(ends: &mut dyn Iterator<Item = End<ContactSlot>>) -> Vec<u32> {
    let mut ends = Vec::from_iter(ends.map(|end| end.index() as u32));
    sort::numbers(&mut ends);
    ends
}
