//! The values that cross the public API: ids, defs and events.

pub(crate) mod argument;
mod body_def;
mod def;
mod events;
mod ids;
mod joint_def;
#[cfg(feature = "testing")]
pub(crate) mod sampler;
mod shape_def;
mod world_def;

pub(crate) use argument::Argument;
pub use body_def::{BodyDef, BodyKind, MotionLocks};
pub use events::{ContactBegin, ContactData, ContactEnd, ContactPoint, SensorEvent, StepReport};
pub use ids::{BodyId, FrameNumber, JointId, ShapeId};
pub(crate) use ids::{BodySlot, ContactSlot, End, JointSlot, ShapeSlot};
pub use joint_def::{JointDef, JointKind, RevoluteJointDef};
pub use shape_def::{Filter, ShapeDef};
pub use world_def::WorldDef;
