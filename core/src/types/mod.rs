//! The values that cross the public API: ids, defs and events.

pub(crate) mod argument;
mod body_def;
mod chain_def;
mod character_def;
mod def;
mod diagnostics;
mod events;
mod fluid_def;
mod ids;
mod joint_def;
mod joint_def_macro;
mod queries;
#[cfg(feature = "testing")]
pub(crate) mod sampler;
mod shape_def;
mod terrain_def;
mod timing;
mod world_def;

pub(crate) use argument::Argument;
pub use body_def::{BodyDef, BodyKind, MotionLocks};
pub use chain_def::ChainDef;
pub use character_def::{CharacterDef, CharacterShape};
pub use diagnostics::{Counters, Profile, ReuseStats};
pub use events::{ContactBegin, ContactData, ContactEnd, ContactPoint, Crush, JointBreak, SensorEvent, StepReport};
pub use fluid_def::{ExplosionDef, ParticleDef, ParticleFlags, ParticleSettings, WaterVolumeDef};
pub use ids::{BodyId, ChainId, FrameNumber, JointId, ParticleId, ShapeId, WaterVolumeId};
pub(crate) use ids::{BodySlot, ChainSlot, ContactSlot, End, JointSlot, ParticleSlot, ShapeSlot, VolumeSlot};
pub use joint_def::*;
pub use queries::{CastHit, MoverMove, MoverPlane, QueryFilter};
pub use shape_def::{Filter, Mixing, ShapeDef};
pub use terrain_def::{Brush, ChunkId, Debris, Island, TerrainEdit, TerrainMaterial, TerrainSettings};
pub(crate) use terrain_def::{Contours, Grid, Stroke};
pub(crate) use timing::Timing;
pub use world_def::WorldDef;
