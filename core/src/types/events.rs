//! What a step reports.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{BodyId, JointId, ShapeId};
use crate::math::{Position, hash64};
use crate::store::RawId;

/// How a step went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// New pairs of shapes that found no room, and so passed through each other in this step.
    /// They are tried again in the next. Raise
    /// [`WorldDef::contact_capacity`](crate::WorldDef::contact_capacity) if this is not zero.
    pub contacts_dropped: u32,
    /// Neighbouring particles that ignored each other, because one already had 12 later neighbours.
    pub particle_pairs_dropped: u32,
    /// Shapes that a particle ignored, because four others were nearer.
    pub particle_contacts_dropped: u32,
    /// The touching contacts and the joints that the step worked on.
    pub constraints: u32,
    /// The colours that those contacts had.
    pub colours: u32,
    /// Contacts of bodies that had run out of colours. Each body's are solved one after another.
    pub overflow_constraints: u32,
    /// Dynamic bodies that were slowed to 400 m/s, or to π/4 rad in a substep. If ordinary play counts any, the
    /// game is probably measuring in pixels: scale it so that a character is one or two metres tall.
    pub bodies_capped: u32,
}

/// Two solid shapes came within 0.02 m of each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactBegin {
    /// The shape with the lower index.
    pub shape_a: ShapeId,
    /// The other shape.
    pub shape_b: ShapeId,
    /// The step that found it, counted from 0.
    pub step: u64,
    /// The unit normal from A to B.
    pub normal: Vec2,
    /// How fast the shapes were closing at the first point (m/s); never negative.
    pub approach_speed: f32,
    pub(crate) points: [Position; 2],
    pub(crate) point_count: u8,
}

impl ContactBegin {
    /// The one or two places where they touch.
    pub fn points(&self) -> &[Position] {
        &self.points[..self.point_count.into()]
    }
}

/// Two solid shapes stopped touching, for whatever reason. Their ids may be stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ContactEnd {
    /// The shape with the lower index.
    pub shape_a: ShapeId,
    /// The other shape.
    pub shape_b: ShapeId,
    /// The step that reported it, counted from 0.
    pub step: u64,
}

/// A shape entered or left a sensor. When it has left, the ids may be stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SensorEvent {
    /// The sensor.
    pub sensor: ShapeId,
    /// The shape that entered or left it.
    pub visitor: ShapeId,
    /// The step that reported it, counted from 0.
    pub step: u64,
}

/// A joint carried more than its break limits, and is gone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBreak {
    /// Its id, which is already stale.
    pub joint: JointId,
    /// The step that broke it, counted from 0.
    pub step: u64,
    /// The force that it carried (N).
    pub force: f32,
    /// The torque that it carried (N·m).
    pub torque: f32,
}

/// A body is being squeezed between two shapes, and has no room left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crush {
    /// The body in between.
    pub body: BodyId,
    /// The shape that is driven into it.
    pub by: ShapeId,
    /// The shape on its other side.
    pub against: ShapeId,
    /// How much room is lacking: more than 0.05 m.
    pub depth: f32,
}

/// Two solid shapes that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactData {
    /// The shape with the lower index.
    pub shape_a: ShapeId,
    /// The other shape.
    pub shape_b: ShapeId,
    /// The unit normal from A to B.
    pub normal: Vec2,
    /// The push along the normal over the whole of the last step, bounce included (N·s): the
    /// measure of how hard a hit was.
    pub total_normal_impulse: f32,
    pub(crate) points: [ContactPoint; 2],
    pub(crate) point_count: u8,
}

impl ContactData {
    /// The one or two places where they touch.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.point_count.into()]
    }
}

/// One point of a [`ContactData`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Midway between the two surfaces.
    pub position: Position,
    /// The gap between the surfaces; negative in overlap (m).
    pub separation: f32,
    /// The push on B along the normal in the last substep (N·s).
    pub normal_impulse: f32,
    /// The friction on B in the last substep (N·s), along the normal turned clockwise.
    pub tangent_impulse: f32,
}

macro_rules! keys {
    ($($event:ident = $kind:literal: $($id:ident),*;)*) => {$(
        impl $event {
            /// A number that tells this event from the others of its step, and is the same each
            /// time that a rollback brings the event about again. It suits the key of an effect.
            pub fn key(&self) -> u64 {
                hash64($kind, bytemuck::cast_slice::<RawId, u8>(&[$(self.$id.raw()),*]))
            }
        }
    )*};
}
keys! {
    ContactBegin = 1: shape_a, shape_b;
    ContactEnd = 2: shape_a, shape_b;
    SensorEvent = 3: sensor, visitor;
    JointBreak = 4: joint;
}
