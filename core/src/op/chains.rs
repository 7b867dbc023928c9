//! The ops on chains.

use super::*;
use crate::objects::chains;
use crate::types::{BodySlot, ChainId};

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

edits! {
    DestroyChain => |_, state, chain| chains::destroy(state, chain);

    SetChainFriction => |op, state, chain| {
        state.chains.rows[chain].friction = op.friction;
        chains::for_each_link(state, chain, |state, link| Edit::apply(&SetFriction { friction: op.friction }, state, link));
    };

    SetChainRestitution => |op, state, chain| {
        state.chains.rows[chain].restitution = op.restitution;
        let for_link = SetRestitution { restitution: op.restitution };
        chains::for_each_link(state, chain, |state, link| Edit::apply(&for_link, state, link));
    };
}
