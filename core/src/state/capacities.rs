//! How much a world has room for.

use crate::math::domain::{CAPACITY, CONTACT_CAPACITY, OPTIONAL_CAPACITY};
use crate::store::row;
use crate::types::WorldDef;

row! {
    /// The sizes of the pools. A snapshot is loaded into tables made from these.
    struct Capacities {
        bodies: u32 [CAPACITY],
        shapes: u32 [CAPACITY],
        joints: u32 [CAPACITY],
        contacts: u32 [CONTACT_CAPACITY],
        particles: u32 [OPTIONAL_CAPACITY],
        water_volumes: u32 [OPTIONAL_CAPACITY],
    }
}

impl Capacities {
    pub(crate) const TABLE: &str = "world.capacities";

    pub(crate) fn as_def(self) -> WorldDef {
        WorldDef::default()
            .body_capacity(self.bodies)
            .shape_capacity(self.shapes)
            .joint_capacity(self.joints)
            .contact_capacity(self.contacts)
            .particle_capacity(self.particles)
            .water_volume_capacity(self.water_volumes)
    }
}
