//! The views of live objects. Their methods are in a file for each kind of object.

use std::fmt;

use super::World;
use crate::error::Error;
use crate::op::Submit;
use crate::state::State;
use crate::types::*;

/// Declares a view of one live object, and its counterpart that can change the object.
macro_rules! views {
    ($(#[$meta:meta])* $view:ident, $(#[$mut_meta:meta])* $view_mut:ident, $id:ident, $slot:ident in $group:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        pub struct $view<'world> {
            pub(super) state: &'world State,
            pub(super) slot: $slot,
        }

        impl $view<'_> {
            /// Its id.
            #[inline]
            pub fn id(&self) -> $id {
                self.state.$group.pool.id(self.slot)
            }
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.id().fmt(f)
            }
        }

        $(#[$mut_meta])*
        ///
        /// Every setter refuses a NaN with [`Error::Invalid`], and a value past its
        /// [limit](crate::limits) with [`Error::Limit`]. A refused call changes nothing.
        pub struct $view_mut<'world> {
            pub(super) world: &'world mut World,
            pub(super) id: $id,
            pub(super) slot: $slot,
        }

        impl $view_mut<'_> {
            /// The view for reading.
            pub fn view(&self) -> $view<'_> {
                $view { state: self.world.state(), slot: self.slot }
            }

            #[track_caller]
            #[inline]
            pub(super) fn submit<O: Submit<Target = $id>>(&mut self, op: O) -> Result<O::Output, Error> {
                self.world.submit(self.id, op)
            }
        }

        impl fmt::Debug for $view_mut<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.id.fmt(f)
            }
        }
    };
}

views! {
    /// A live body, from [`World::body`](crate::World::body).
    Body,
    /// A live body that can be changed, from [`World::body_mut`](crate::World::body_mut).
    BodyMut,
    BodyId, BodySlot in bodies
}

views! {
    /// A live shape, from [`World::shape`](crate::World::shape).
    Shape,
    /// A live shape that can be changed, from [`World::shape_mut`](crate::World::shape_mut).
    ShapeMut,
    ShapeId, ShapeSlot in shapes
}

views! {
    /// A live chain, from [`World::chain`](crate::World::chain).
    Chain,
    /// A live chain that can be changed, from [`World::chain_mut`](crate::World::chain_mut).
    ChainMut,
    ChainId, ChainSlot in chains
}

views! {
    /// A live joint, from [`World::joint`](crate::World::joint).
    Joint,
    /// A live joint that can be changed, from [`World::joint_mut`](crate::World::joint_mut).
    JointMut,
    JointId, JointSlot in joints
}

views! {
    /// A live particle, from [`World::particle`].
    Particle,
    /// A live particle that can be changed, from [`World::particle_mut`].
    ParticleMut,
    ParticleId, ParticleSlot in particles
}

views! {
    /// A live water volume, from [`World::water_volume`].
    WaterVolume,
    /// A live water volume that can be changed, from [`World::water_volume_mut`].
    WaterVolumeMut,
    WaterVolumeId, VolumeSlot in volumes
}
