//! The components of an entity that has a body, and of the one that holds the active contacts.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::error::{numbers, require_finite};
use super::text::{setters, tags, whole, xy};
use super::{ColliderShape, Entity, FieldError};

/// One of the physics components.
pub trait Component {
    /// Its name in JSON and in errors.
    const NAME: &'static str;

    /// Checks that its numbers are finite and its lists of a possible length. Signs, sizes and
    /// convexity are checked when its body is made.
    ///
    /// # Errors
    /// The first field that fails.
    fn validate(&self) -> Result<(), FieldError> {
        Ok(())
    }
}

/// Where an entity is. Writing it teleports the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transform2D {
    /// Of the body's origin (m).
    #[serde(with = "xy")]
    pub position: DVec2,
    /// Counter-clockwise (rad). A step writes it back between -π and π.
    pub rotation: f64,
}

impl Transform2D {
    /// Unturned, at `position`.
    pub fn at(position: impl Into<DVec2>) -> Self {
        Self { position: position.into(), rotation: 0.0 }
    }
}

impl Component for Transform2D {
    const NAME: &'static str = "transform_2d";

    fn validate(&self) -> Result<(), FieldError> {
        require_finite([("position", numbers(&[self.position])), ("rotation", &[self.rotation])])
            .map_err(FieldError::within(Self::NAME))
    }
}

/// How an entity moves. A static or manual body keeps it, but it has no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Velocity2D {
    /// Of the centre of mass (m/s).
    #[serde(with = "xy")]
    pub linear: DVec2,
    /// Counter-clockwise (rad/s).
    pub angular: f64,
}

impl Velocity2D {
    /// Moving at `linear` and spinning at `angular`.
    pub fn new(linear: impl Into<DVec2>, angular: f64) -> Self {
        Self { linear: linear.into(), angular }
    }
}

impl Component for Velocity2D {
    const NAME: &'static str = "velocity_2d";

    fn validate(&self) -> Result<(), FieldError> {
        require_finite([("linear", numbers(&[self.linear])), ("angular", &[self.angular])])
            .map_err(FieldError::within(Self::NAME))
    }
}

tags! {
    /// What moves a body.
    BodyType {
        /// Nothing but a write to its transform.
        Static = 1 "static",
        /// Forces and contacts.
        Dynamic = 2 "dynamic",
        /// Its velocity alone. It pushes dynamic bodies.
        Kinematic = 3 "kinematic",
        /// The game, by writing its transform. It wakes and pushes the dynamic bodies that it lands
        /// on, and sets off sensors, but has no contacts with other bodies.
        Manual = 4 "manual",
    }
}

impl BodyType {
    /// Whether a step owns its transform and velocity.
    pub(super) fn is_simulated(self) -> bool {
        matches!(self, Self::Dynamic | Self::Kinematic)
    }
}

fn one() -> f64 {
    1.0
}

fn yes() -> bool {
    true
}

/// A body and its colliders. In JSON, only `body_type` has no default.
///
/// `Shape` differs only while a scene file is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PhysicsBody2D<Shape = ColliderShape> {
    /// What moves it.
    pub body_type: BodyType,
    /// In 1/s. Default 0.
    #[serde(default)]
    pub linear_damping: f64,
    /// In 1/s. Default 0.
    #[serde(default)]
    pub angular_damping: f64,
    /// Multiplies the world's gravity. Default 1.
    #[serde(default = "one")]
    pub gravity_scale: f64,
    /// If not, it neither moves nor touches anything. Default true.
    #[serde(default = "yes")]
    pub active: bool,
    /// Write it to wake a dynamic body, or to stop it and put it to sleep. Steps write it back.
    /// Default true.
    #[serde(default = "yes")]
    pub awake: bool,
    /// Default true.
    #[serde(default = "yes")]
    pub sleeping_allowed: bool,
    /// Whether it is swept against moving bodies too, and not only static ones. Default false.
    #[serde(default)]
    pub bullet: bool,
    /// Default false.
    #[serde(default)]
    pub fixed_rotation: bool,
    /// At least one. Events and queries name a collider by its place here.
    #[serde(default = "Vec::new")]
    pub shapes: Vec<Shape>,
}

impl PhysicsBody2D {
    /// A body with the default of every other field.
    pub fn new(body_type: BodyType, shapes: impl IntoIterator<Item = ColliderShape>) -> Self {
        Self {
            body_type,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            active: true,
            awake: true,
            sleeping_allowed: true,
            bullet: false,
            fixed_rotation: false,
            shapes: shapes.into_iter().collect(),
        }
    }
}

setters!(PhysicsBody2D {
    linear_damping: f64,
    angular_damping: f64,
    gravity_scale: f64,
    active: bool,
    awake: bool,
    sleeping_allowed: bool,
    bullet: bool,
    fixed_rotation: bool,
});

impl Component for PhysicsBody2D {
    const NAME: &'static str = "physics_body_2d";

    fn validate(&self) -> Result<(), FieldError> {
        let own = [
            ("linear_damping", &self.linear_damping),
            ("angular_damping", &self.angular_damping),
            ("gravity_scale", &self.gravity_scale),
        ];
        require_finite(own.map(|(field, value)| (field, std::slice::from_ref(value))))
            .and(if self.shapes.is_empty() { Err(FieldError::invalid("shapes", "must not be empty")) } else { Ok(()) })
            .map_err(FieldError::within(Self::NAME))?;
        self.shapes.iter().enumerate().try_for_each(|(slot, shape)| shape.validate().map_err(in_slot(slot)))
    }
}

/// Puts an error down to one of a body's colliders.
pub(super) fn in_slot(slot: usize) -> impl Fn(FieldError) -> FieldError {
    move |error| FieldError::within(format_args!("{}.shapes[{slot}]", <PhysicsBody2D as Component>::NAME))(error)
}

/// Marks the one entity that holds the [`ActiveContacts`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PhysicsSingletonTag {}

impl Component for PhysicsSingletonTag {
    const NAME: &'static str = "physics_singleton_tag";
}

/// The pairs that have had their begin event and not their end. Store it with the other components,
/// and a [rebuild](super::Reconciler::rebuild) from them neither repeats nor loses an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ActiveContacts {
    /// In ascending order of their entities and colliders.
    pub pairs: Vec<ContactPair>,
}

impl Component for ActiveContacts {
    const NAME: &'static str = "active_contacts";
}

/// Two colliders that touch or overlap. A is the one with the lower entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ContactPair {
    /// A's entity.
    #[serde(rename = "a")]
    pub entity_a: Entity,
    /// A's place among its body's shapes.
    #[serde(rename = "sa", deserialize_with = "whole")]
    pub shape_a: u32,
    /// B's entity.
    #[serde(rename = "b")]
    pub entity_b: Entity,
    /// B's place among its body's shapes.
    #[serde(rename = "sb", deserialize_with = "whole")]
    pub shape_b: u32,
    /// Whether one of them is a sensor.
    #[serde(rename = "sensor")]
    pub is_sensor: bool,
    /// Whether that one is B.
    pub sensor_is_b: bool,
    /// A's category bits.
    #[serde(rename = "fa_cat", deserialize_with = "whole")]
    pub category_a: u64,
    /// A's mask bits.
    #[serde(rename = "fa_mask", deserialize_with = "whole")]
    pub mask_a: u64,
    /// A's group.
    #[serde(rename = "fa_grp", deserialize_with = "whole")]
    pub group_a: i32,
    /// B's category bits.
    #[serde(rename = "fb_cat", deserialize_with = "whole")]
    pub category_b: u64,
    /// B's mask bits.
    #[serde(rename = "fb_mask", deserialize_with = "whole")]
    pub mask_b: u64,
    /// B's group.
    #[serde(rename = "fb_grp", deserialize_with = "whole")]
    pub group_b: i32,
}
