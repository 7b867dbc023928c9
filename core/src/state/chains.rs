//! The tables of chains. Their links are shapes.

use super::Capacities;
use crate::error::Error;
use crate::math::domain::COEFFICIENT;
use crate::store::{Adjacency, Flag, Padding, Part, Pool, Table, row, tables};
use crate::types::{BodySlot, ChainSlot, ShapeSlot};

row! {
    struct Chain {
        body: BodySlot,
        /// As last set for the whole chain. Each link has its own.
        friction: f32 [COEFFICIENT],
        restitution: f32 [COEFFICIENT],
        is_loop: Flag,
        padding: Padding<3>,
    }
}

tables! {
    /// There is a chain slot for each shape slot.
    struct Chains {
        pub pool: Pool<ChainSlot>,
        pub rows: Table<ChainSlot, Chain>,
        pub user_data: Table<ChainSlot, u64>,

        /// Both in ascending order.
        pub of_body: Adjacency<BodySlot, ChainSlot>,
        pub links: Adjacency<ChainSlot, ShapeSlot>,
    }
}

impl Chains {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.shapes as usize + 1;
        Ok(Self {
            pool: Pool::new(["chain.pool", "chain.slot"], Part::Bodies, sizes.shapes)?,
            rows: Table::new("chain", Part::Bodies, len)?,
            user_data: Table::new("chain.user_data", Part::UserData, len)?,
            of_body: Adjacency::new(sizes.bodies as usize + 1, len)?,
            links: Adjacency::new(len, len)?,
        })
    }
}
