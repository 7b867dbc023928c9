//! Reading and changing a chain.

use super::{Body, Chain, ChainMut, Shape};
use crate::error::Error;
use crate::op;

impl<'world> Chain<'world> {
    /// The body that it is attached to.
    pub fn body(&self) -> Body<'world> {
        Body { state: self.state, slot: self.state.chains.rows[self.slot].body }
    }

    /// Its links, in ascending order of index.
    #[doc(alias("m2Chain_GetShapes", "m2Chain_GetSegmentCount"))]
    pub fn links(&self) -> impl Iterator<Item = Shape<'world>> + use<'world> {
        let state = self.state;
        state.chains.links.of(self.slot).map(move |slot| Shape { state, slot })
    }

    /// Whether its last point joins its first.
    #[doc(alias = "m2Chain_IsLoop")]
    pub fn is_loop(&self) -> bool {
        self.state.chains.rows[self.slot].is_loop.get()
    }

    /// The friction last set for the whole chain. A link may since have been given another.
    #[doc(alias = "m2Chain_GetFriction")]
    pub fn friction(&self) -> f32 {
        self.state.chains.rows[self.slot].friction
    }

    /// The restitution last set for the whole chain. A link may since have been given another.
    #[doc(alias = "m2Chain_GetRestitution")]
    pub fn restitution(&self) -> f32 {
        self.state.chains.rows[self.slot].restitution
    }

    /// The game's value.
    pub fn user_data(&self) -> u64 {
        self.state.chains.user_data[self.slot]
    }
}

impl ChainMut<'_> {
    /// Sets the friction of every link.
    #[doc(alias = "m2Chain_SetFriction")]
    #[track_caller]
    pub fn set_friction(&mut self, friction: f32) -> Result<(), Error> {
        self.submit(op::SetChainFriction { friction })
    }

    /// Sets the restitution of every link.
    #[doc(alias = "m2Chain_SetRestitution")]
    #[track_caller]
    pub fn set_restitution(&mut self, restitution: f32) -> Result<(), Error> {
        self.submit(op::SetChainRestitution { restitution })
    }

    /// Sets the game's value, for the chain and for every link.
    #[track_caller]
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.submit(op::SetChainUserData { user_data })
    }
}
