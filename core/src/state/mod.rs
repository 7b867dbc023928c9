//! The rows and tables of a world: everything that a rollback restores.

mod bodies;
mod capacities;
mod chains;
mod contacts;
mod events;
mod fluids;
mod joints;
mod shape_edits;
mod shapes;
mod terrain;

pub(crate) use bodies::{Bodies, Body, CharacterRow, Load, Motion, Override};
use bytemuck::Zeroable;
pub(crate) use capacities::Capacities;
pub(crate) use chains::{Chain, Chains};
pub(crate) use contacts::{Colour, Contact, ContactImpulse, ContactLink, Contacts, Passage};
pub(crate) use events::{BeginRow, Events, PairRow};
pub(crate) use fluids::{BOND_OFFSETS, ParticleModel, ParticleMotion, Particles, Volume, Volumes};
use glam::Vec2;
pub(crate) use joints::{BreakRow, Channel, Joint, JointDrive, JointImpulse, JointSetup, Joints};
pub(crate) use shape_edits::{ShapeEdit, ShapeEdits, ShapesVersion};
pub(crate) use shapes::{GeometryRow, Shape, ShapeBounds, ShapeTraits, Shapes};
pub(crate) use terrain::{AnchorRow, MaterialRow, Strip, TILE, Terrain, TerrainLayout, Tile};

use crate::error::Error;
use crate::math::Transform;
use crate::math::domain::*;
use crate::math::limits::MAX_CONTACT_CAPACITY;
use crate::math::tuning::BOUNCE_THRESHOLD;
use crate::store::{Flag, Padding, Part, Table, row, tables};
use crate::types::*;

row! {
    struct Settings {
        gravity: Vec2 [ACCELERATION],
        wind: Vec2 [VELOCITY],
        wind_drag: f32 [RATE],
        sleep_enabled: Flag,
        /// Whether the threshold below is in use, in place of the default.
        has_bounce_threshold: Flag,
        padding: Padding<2>,
        bounce_threshold: f32 [SPEED],
    }

    struct Clock {
        steps: u64,
        /// The length of the last step's substeps (s), over which the stored impulses acted.
        substep: f32 [NON_NEGATIVE],
        padding: Padding<4>,
    }
}

impl Settings {
    /// Slower impacts do not bounce (m/s).
    pub(crate) fn bounce_threshold(&self) -> f32 {
        if self.has_bounce_threshold.get() { self.bounce_threshold } else { BOUNCE_THRESHOLD }
    }

    pub(crate) fn set_bounce_threshold(&mut self, speed: f32) {
        self.has_bounce_threshold = (speed != BOUNCE_THRESHOLD).into();
        self.bounce_threshold = if speed != BOUNCE_THRESHOLD { speed } else { 0.0 };
    }
}

tables! {
    struct State {
        pub capacities: Table<(), Capacities>,
        pub settings: Table<(), Settings>,
        pub clock: Table<(), Clock>,
        pub bodies: Bodies,
        pub shapes: Shapes,
        pub chains: Chains,
        pub contacts: Contacts,
        pub events: Events,
        pub joints: Joints,
        pub particles: Particles,
        pub volumes: Volumes,
        pub terrain: Terrain,
    }
}

/// A character as the last step left it.
pub(crate) struct CharacterBefore {
    pub pose: Transform,
    /// Of its body (m/s).
    pub velocity: Vec2,
    /// How far it moved itself in the frame before that step (m).
    pub stride: Vec2,
}

impl State {
    pub(crate) fn new(def: &WorldDef) -> Result<Self, Error> {
        def.check("def", FINITE)?;
        let model = ParticleModel::new(&def.particles);
        MASS.check("mass of one particle", model.mass())?;
        let sizes = Capacities {
            particles: def.particle_capacity,
            water_volumes: def.water_volume_capacity,
            bodies: def.body_capacity,
            shapes: def.shape_capacity,
            joints: def.joint_capacity,
            contacts: match def.contact_capacity {
                0 => (12 * def.shape_capacity).min(MAX_CONTACT_CAPACITY),
                given => given,
            },
        };
        let mut state = Self {
            capacities: Table::new(Capacities::TABLE, Part::World, 1)?,
            settings: Table::new("world.settings", Part::World, 1)?,
            clock: Table::new("world.clock", Part::World, 1)?,
            bodies: Bodies::new(sizes)?,
            shapes: Shapes::new(sizes)?,
            contacts: Contacts::new(sizes)?,
            events: Events::new(sizes)?,
            joints: Joints::new(sizes)?,
            chains: Chains::new(sizes)?,
            particles: Particles::new(sizes)?,
            volumes: Volumes::new(sizes)?,
            terrain: Terrain::new(&def.terrain)?,
        };
        state.capacities[()] = sizes;
        if sizes.particles > 0 {
            state.particles.model[()] = model;
        }
        state.settings[()] =
            Settings { gravity: def.gravity, sleep_enabled: def.sleep_enabled.into(), ..Settings::zeroed() };
        state.settings[()].set_bounce_threshold(def.bounce_threshold);
        Ok(state)
    }

    /// Whether a character has advanced since the last step.
    pub(crate) fn has_advanced(&self, body: BodySlot) -> bool {
        self.bodies.characters[body].advanced == self.clock[()].steps.wrapping_add(1)
    }

    /// The same whether or not it has advanced since. `None` if the body is no character's.
    pub(crate) fn character_before(&self, body: BodySlot) -> Option<CharacterBefore> {
        let (row, motion) = (&self.bodies.characters[body], &self.bodies.motion[body]);
        if !row.is_character.get() || !self.bodies.rows[body].is_dynamic() {
            None
        } else if self.has_advanced(body) {
            let pose = Transform { position: row.position_before, rotation: row.rotation_before };
            Some(CharacterBefore { pose, velocity: row.velocity_before, stride: row.earlier_stride })
        } else {
            let stride = if row.advanced == self.clock[()].steps { row.stride } else { Vec2::ZERO };
            Some(CharacterBefore { pose: motion.transform(), velocity: motion.linear_velocity, stride })
        }
    }

    /// The contacts of a body's shapes, in no particular order.
    #[inline]
    pub(crate) fn contacts_of(&self, body: BodySlot) -> impl Iterator<Item = End<ContactSlot>> {
        self.shapes.of_body.of(body).flat_map(|shape| self.contacts.of_shape.of(shape))
    }

    /// Visits a body's shapes in ascending order. `visit` may destroy the one that it is given.
    #[inline(always)]
    pub(crate) fn for_each_shape(&mut self, body: BodySlot, mut visit: impl FnMut(&mut Self, ShapeSlot)) {
        let mut next = self.shapes.of_body.first(body);
        while let Some(shape) = next {
            next = self.shapes.of_body.next(shape);
            visit(self, shape);
        }
    }

    /// Visits a shape's contacts in no particular order. `visit` may destroy the one that it is given.
    #[inline(always)]
    pub(crate) fn for_each_contact(&mut self, shape: ShapeSlot, mut visit: impl FnMut(&mut Self, End<ContactSlot>)) {
        let mut next = self.contacts.of_shape.first(shape);
        while let Some(end) = next {
            next = self.contacts.of_shape.next(end);
            visit(self, end);
        }
    }

    /// Visits a body's joints in ascending order. `visit` may destroy the one that it is given.
    #[inline(always)]
    pub(crate) fn for_each_joint(&mut self, body: BodySlot, mut visit: impl FnMut(&mut Self, End<JointSlot>)) {
        let mut next = self.joints.of_body.first(body);
        while let Some(end) = next {
            next = self.joints.of_body.next(end);
            visit(self, end);
        }
    }
}

/// An id that can be looked up in a world.
pub(crate) trait Resolve: Copy {
    type Slot: Copy;
    /// False for what the world can destroy without telling anyone.
    const STALE_IS_MISUSE: bool = true;
    fn resolve(self, state: &State) -> Result<Self::Slot, Error>;
}

/// The world itself.
impl Resolve for () {
    type Slot = ();
    fn resolve(self, _: &State) -> Result<(), Error> {
        Ok(())
    }
}

macro_rules! resolve_in {
    ($($id:ident => $slot:ident in $group:ident $(, misuse = $misuse:literal)?);*) => {$(
        impl Resolve for $id {
            type Slot = $slot;
            $(const STALE_IS_MISUSE: bool = $misuse;)?
            #[inline]
            fn resolve(self, state: &State) -> Result<$slot, Error> {
                match state.$group.pool.find(self.raw()) {
                    Some(slot) => Ok(slot),
                    None => Err(Error::Stale { kind: Self::KIND, index: self.index(), generation: self.generation() }),
                }
            }
        }
    )*};
}
resolve_in! {
    BodyId => BodySlot in bodies;
    ShapeId => ShapeSlot in shapes;
    ChainId => ChainSlot in chains;
    JointId => JointSlot in joints;
    ParticleId => ParticleSlot in particles, misuse = false;
    WaterVolumeId => VolumeSlot in volumes
}
