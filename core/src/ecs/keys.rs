//! How a game names its entities and their colliders.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::whole;

/// The game's key for an entity. It must be the same on every peer and after a rollback, which an
/// ECS's own ids may not be. It becomes the user data of the entity's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Entity(#[serde(deserialize_with = "whole")] pub u64);

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entity {}", self.0)
    }
}

/// One collider of one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Collider {
    /// Whose it is.
    pub entity: Entity,
    /// Its place among the body's shapes.
    pub shape: u32,
}
