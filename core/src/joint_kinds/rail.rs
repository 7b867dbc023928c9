//! The line on A that a prismatic or wheel joint keeps B's anchor on.
//!
//! For a unit direction u that turns with A, whether along the rail or across it:
//!
//! ```text
//! C = u · d
//! Ċ = u · ḋ + ω_a u⊥ · d
//! J = (-u, -(r_a + d) × u, u, r_b × u)
//! ```

use glam::Vec2;

use super::{Coordinate, JointRef, Measure, NewJoint};
use crate::error::{Error, require};
use crate::math::Rot;

#[derive(Clone, Copy)]
pub(crate) struct Rail<'a>(pub JointRef<'a>);

impl Rail<'_> {
    /// The anchors must be set.
    pub(super) fn plan(new: &mut NewJoint, local_axis: Vec2) -> Result<(), Error> {
        new.setup.axis = Rot::from_direction(local_axis).to_unit().direction();
        new.setup.length = new.setup.axis.dot(new.poses[0].rotation.unapply(new.gap()));
        require(local_axis != Vec2::ZERO, "local_axis_a", "must not be zero")
    }

    /// Its direction in A's frame.
    pub(crate) fn local_axis(self) -> Vec2 {
        self.0.setup().axis
    }

    /// Its direction along the world's axes.
    fn axis(self) -> Vec2 {
        self.0.state.bodies.motion[self.0.row().bodies[0]].rotation.apply(self.local_axis())
    }

    /// How far along it B's anchor was when the joint was made (m).
    fn start(self) -> f32 {
        self.0.setup().length
    }

    /// How far B's anchor has moved along it since then (m).
    pub(crate) fn travel(self) -> f32 {
        self.axis().dot(self.0.anchors().gap) - self.start()
    }

    /// How far B's anchor is from it (m).
    pub(super) fn distance(self) -> f32 {
        self.axis().perp_dot(self.0.anchors().gap).abs()
    }

    /// The travel along it, and the distance across it.
    pub(super) fn coordinates(self) -> [Coordinate; 2] {
        let (anchors, axis) = (self.0.anchors(), self.axis());
        let toward = |axis| Coordinate::new(Measure::Slide { anchors, axis });
        [toward(axis).minus(self.start()), toward(axis.perp())]
    }
}
