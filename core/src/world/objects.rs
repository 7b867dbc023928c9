//! Creating, finding and destroying a world's objects.

use super::{Body, BodyMut, Joint, JointMut, Shape, ShapeMut, World};
use crate::error::Error;
use crate::op;
use crate::state::Resolve;
use crate::types::{BodyDef, BodyId, JointDef, JointId, ShapeDef, ShapeId};

impl World {
    /// Makes a body with no shapes. Until it has some, a dynamic one weighs 1 kg and cannot turn.
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::Limit`] for a bad field; [`Error::Capacity`].
    #[doc(alias = "m2CreateBody")]
    #[track_caller]
    pub fn create_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        self.submit((), op::CreateBody { def })
    }

    /// Destroys a body with its shapes and joints, and wakes what touched it. The next step reports
    /// the ends of its contacts.
    ///
    /// # Errors
    /// [`Error::Stale`].
    #[doc(alias = "m2DestroyBody")]
    #[track_caller]
    pub fn destroy_body(&mut self, body: BodyId) -> Result<(), Error> {
        self.submit(body, op::DestroyBody {})
    }

    /// Attaches a shape to a body. A dynamic body wakes, and takes its mass from all its shapes.
    ///
    /// # Errors
    /// [`Error::Stale`]; [`Error::Invalid`] or [`Error::Limit`] for a bad field; [`Error::Capacity`].
    #[doc(alias("m2CreateCircleShape", "m2CreateCapsuleShape", "m2CreatePolygonShape", "m2CreateSegmentShape"))]
    #[track_caller]
    pub fn create_shape(&mut self, body: BodyId, def: ShapeDef) -> Result<ShapeId, Error> {
        self.submit(body, op::CreateShape { def })
    }

    /// Destroys a shape, wakes what touched it, and updates its body's mass. The next step reports
    /// the ends of its contacts.
    ///
    /// # Errors
    /// [`Error::Stale`].
    #[doc(alias = "m2DestroyShape")]
    #[track_caller]
    pub fn destroy_shape(&mut self, shape: ShapeId) -> Result<(), Error> {
        self.submit(shape, op::DestroyShape {})
    }

    /// Joins two bodies and wakes them. They then sleep and wake together.
    ///
    /// # Errors
    /// [`Error::Stale`] for either body; [`Error::Invalid`] or [`Error::Limit`] for a bad field or
    /// the same body twice; [`Error::Capacity`].
    #[doc(alias = "m2CreateRevoluteJoint")]
    #[track_caller]
    pub fn create_joint(&mut self, def: impl Into<JointDef>) -> Result<JointId, Error> {
        self.submit((), op::CreateJoint { def: def.into() })
    }

    /// Destroys a joint and wakes its bodies.
    ///
    /// # Errors
    /// [`Error::Stale`].
    #[doc(alias = "m2DestroyJoint")]
    #[track_caller]
    pub fn destroy_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.submit(joint, op::DestroyJoint {})
    }
}

macro_rules! lookups {
    ($($kind:ident, $kind_mut:ident, $all:ident: $id:ident => $view:ident, $view_mut:ident; $is_valid:literal, $list:literal;)*) => {
        impl World {$(
            #[doc = concat!("A view for reading a ", stringify!($kind), ".")]
            ///
            /// # Errors
            /// [`Error::Stale`], which makes `is_ok` the test of whether an id is live.
            #[doc(alias = $is_valid)]
            #[inline]
            pub fn $kind(&self, id: $id) -> Result<$view<'_>, Error> {
                Ok($view { slot: id.resolve(self.state())?, state: self.state() })
            }

            #[doc = concat!("A view for changing a ", stringify!($kind), ".")]
            ///
            /// # Errors
            /// [`Error::Stale`].
            #[inline]
            pub fn $kind_mut(&mut self, id: $id) -> Result<$view_mut<'_>, Error> {
                Ok($view_mut { slot: id.resolve(self.state())?, id, world: self })
            }

            #[doc = concat!("Every ", stringify!($kind), ", in ascending order of index.")]
            #[doc(alias = $list)]
            pub fn $all(&self) -> impl Iterator<Item = $view<'_>> {
                let state = self.state();
                state.$all.pool.iter().map(move |slot| $view { state, slot })
            }
        )*}
    };
}

lookups! {
    body, body_mut, bodies: BodyId => Body, BodyMut; "m2Body_IsValid", "m2World_GetBodies";
    shape, shape_mut, shapes: ShapeId => Shape, ShapeMut; "m2Shape_IsValid", "all_shapes";
    joint, joint_mut, joints: JointId => Joint, JointMut; "m2Joint_IsValid", "m2World_GetJoints";
}
