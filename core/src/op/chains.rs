//! The ops on chains.

use super::Simulation;
use super::operation::{Edit, Operation};
use super::table::*;
use crate::error::Error;
use crate::objects::{chains, mass};
use crate::state::State;
use crate::types::{BodySlot, ChainId, ChainSlot};

impl Operation for CreateChain {
    type Plan = ();
    type Output = ChainId;
    fn check(&self, state: &State, _: BodySlot) -> Result<(), Error> {
        chains::check(state, &self.def)
    }
    fn apply(&self, Simulation { state, .. }: &mut Simulation, body: BodySlot, (): ()) -> ChainId {
        let chain = chains::create(state, body, &self.def);
        state.chains.pool.id(chain)
    }
}

impl Edit for DestroyChain {
    fn apply(&self, state: &mut State, chain: ChainSlot) {
        let body = state.chains.rows[chain].body;
        chains::destroy(state, chain);
        mass::mass_changed(state, body);
    }
}

impl Edit for SetChainFriction {
    fn apply(&self, state: &mut State, chain: ChainSlot) {
        state.chains.rows[chain].friction = self.friction;
        chains::for_each_link(state, chain, |state, link| {
            Edit::apply(&SetFriction { friction: self.friction }, state, link)
        });
    }
}

impl Edit for SetChainRestitution {
    fn apply(&self, state: &mut State, chain: ChainSlot) {
        state.chains.rows[chain].restitution = self.restitution;
        let for_link = SetRestitution { restitution: self.restitution };
        chains::for_each_link(state, chain, |state, link| Edit::apply(&for_link, state, link));
    }
}

impl Edit for SetChainUserData {
    fn apply(&self, state: &mut State, chain: ChainSlot) {
        state.chains.user_data.set(chain, self.user_data);
        chains::for_each_link(state, chain, |state, link| state.shapes.user_data.set(link, self.user_data));
    }
}
