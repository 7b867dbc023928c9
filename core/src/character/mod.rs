//! A character controller: a capsule or a box that walks, climbs steps, rides platforms and pushes props.
//!
//! `senses` asks the world what is around, `walker` moves the character among it, and `frame` puts the stages of
//! one frame in order. The other files add one ability each.

mod build;
mod carried;
mod frame;
mod gait;
mod impacts;
mod posture;
mod props;
mod pushbox;
mod scratch;
mod senses;
mod stored;
mod walker;

use build::Build;
use glam::Vec2;
use senses::{Contact, Senses};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::geometry::{Convex, MassSum};
use crate::math::domain::{ACCELERATION, FINITE, GRAVITY_SCALE, VELOCITY};
use crate::math::tuning::SPEED_CAP;
use crate::math::{Position, Rot, Transform, saturate_axes};
use crate::op::MoveCharacter;
use crate::types::Argument;
use crate::{BodyDef, BodyId, CharacterDef, CharacterShape, Crush, Error, MotionLocks, ShapeDef, ShapeId, World};

/// Somewhere that a character touches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// The shape that it belongs to.
    pub shape: ShapeId,
    /// The unit normal, toward the character. On the edge of a step, that of its top.
    pub normal: Vec2,
    /// The point of contact (m).
    pub point: Position,
}

impl Surface {
    fn of(senses: &Senses, contact: &Contact) -> Self {
        let (normal, point) = (senses.axes.to_world(contact.normal).as_vec2(), senses.axes.world_point(contact.point));
        Self { shape: senses.state.shapes.pool.id(contact.shape), normal, point }
    }
}

/// What a character stands on, and where that was at the end of its last frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Footing {
    surface: Surface,
    ground: Transform,
}

/// What a character of release 0.1.0 did not have. The default is how that one behaved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Extras {
    shape: CharacterShape,
    /// A unit vector.
    up: Vec2,
    /// In place of the world's (m/s²).
    gravity: Option<Vec2>,
    corner_correction: f32,
    feels_forces: bool,
    is_pushbox: bool,
    /// While it has joints, the part of its body's velocity that is its own (m/s, world axes).
    towed: Option<Vec2>,
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            shape: CharacterShape::Capsule,
            up: Vec2::Y,
            gravity: None,
            corner_correction: 0.0,
            feels_forces: false,
            is_pushbox: false,
            towed: None,
        }
    }
}

/// The unit vector along `up`.
fn unit_up(up: Vec2) -> Result<Vec2, Error> {
    require(up.is_finite() && up != Vec2::ZERO, "up", "must be finite and not zero")?;
    // The sum drops the sign of a zero.
    Ok(up.as_dvec2().normalize().as_vec2() + 0.0)
}

/// The rotation that turns +y to the unit vector `up`.
fn rotation_for(up: Vec2) -> Rot {
    Rot { cos: up.y, sin: 0.0 - up.x }
}

/// A player or an enemy that goes where the game steers it. It is a plain value: keep it in the
/// game's state, and it rolls back with the world.
///
/// Its [`body`](Self::body) has its origin at the feet. Sensors and queries see it, props bounce off it, and
/// hurtboxes can be added to it. Teleport, freeze, disable or destroy the character through that body.
///
/// ```
/// use maul_core::{BodyDef, Character, CharacterDef, ShapeDef, World, WorldDef};
///
/// let mut world = World::new(WorldDef::default())?;
/// let ground = world.create_body(BodyDef::fixed())?;
/// world.create_shape(ground, ShapeDef::segment([-9.0, 0.0], [9.0, 0.0]))?;
/// let mut hero = Character::new(&mut world, CharacterDef::default())?;
///
/// for frame in 0..60 {
///     world.step(1.0 / 60.0, 4)?;
///     let jumps = frame == 30 && hero.ground().is_some();
///     hero.set_velocity([5.0, if jumps { 8.0 } else { hero.velocity().y }])?;
///     hero.advance(&mut world, 1.0 / 60.0)?;
/// }
/// // Half a second into the jump: 8 t - 5 t² = 2.75 m.
/// assert!(world.body(hero.body())?.position().distance([5.0, 2.75].into()) < 0.01);
/// # Ok::<(), maul_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    body: BodyId,
    shape: ShapeId,
    build: Build,
    gravity_scale: f32,
    velocity: Vec2,
    is_dropping: bool,
    /// Where its last frame left the body, and the velocity with which its ground carried it then.
    left_at: Position,
    riding: Vec2,
    footing: Option<Footing>,
    wall: Option<Surface>,
    ceiling: Option<Surface>,
    crush: Option<Crush>,
    extras: Extras,
}

impl Character {
    /// Adds a character to the world. It finds its ground in its first [`Self::advance`].
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::Limit`] for a bad field; [`Error::Capacity`].
    #[track_caller]
    pub fn new(world: &mut World, def: CharacterDef) -> Result<Self, Error> {
        world.on_behalf_of_caller(|world| {
            def.check("def", FINITE)?;
            let (build, up) = (Build::new(&def), unit_up(def.up)?);
            let geometry = build.geometry(def.shape)?;
            world.require_room_for_shapes(1)?;

            let shape =
                ShapeDef::new(geometry).density(def.mass / MassSum::area_of(&Convex::new(&geometry))).friction(0.0);
            let shape = shape.filter(def.filter).user_data(def.user_data);
            shape.check("def", FINITE)?;
            let pose = Transform::new(def.position, rotation_for(up));
            let body = BodyDef::dynamic().position(pose.position).rotation(pose.rotation).locks(MotionLocks::ROTATION);
            let body = world.create_body(body.gravity_scale(0.0).user_data(def.user_data))?;
            let CharacterDef { corner_correction, feels_forces, pushbox: is_pushbox, .. } = def;
            let character = Self {
                body,
                shape: world.create_shape(body, shape)?,
                build,
                gravity_scale: def.gravity_scale,
                velocity: Vec2::ZERO,
                is_dropping: false,
                left_at: def.position,
                riding: Vec2::ZERO,
                footing: None,
                wall: None,
                ceiling: None,
                crush: None,
                extras: Extras {
                    shape: def.shape,
                    up,
                    corner_correction,
                    feels_forces,
                    is_pushbox,
                    ..Extras::default()
                },
            };
            world.move_character(body, character.motion(pose, false))?;
            Ok(character)
        })
    }

    fn rotation(&self) -> Rot {
        rotation_for(self.extras.up)
    }

    /// The velocity that its last frame left its body with (m/s).
    fn body_velocity(&self) -> Vec2 {
        self.extras.towed.map_or(self.riding, |own| saturate_axes(self.riding + own, SPEED_CAP))
    }

    /// The op that puts its body at `pose`.
    fn motion(&self, pose: Transform, ends_frame: bool) -> MoveCharacter {
        let is_dragged = self.extras.feels_forces && self.extras.towed.is_none();
        let own_velocity =
            if is_dragged { saturate_axes(pose.rotation.apply(self.velocity), SPEED_CAP) } else { Vec2::ZERO };
        let Transform { position, rotation } = pose;
        MoveCharacter {
            position,
            rotation,
            velocity: self.body_velocity(),
            own_velocity,
            pushbox: self.extras.is_pushbox,
            ends_frame,
        }
    }

    /// Its body. That body's own velocity is only the one with which the ground carries it, unless it has joints.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Its capsule or box. It walks with any other geometry that this is given.
    pub fn shape(&self) -> ShapeId {
        self.shape
    }

    /// In the air, its velocity. On the ground, x is its speed along the surface and y is zero (m/s). The axes are
    /// its own: y is its [up](Self::up), and x a quarter turn clockwise from that.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Sets the [velocity](Self::velocity). An upward part leaves the ground, and takes the ground's own
    /// motion along. Nothing slows it but gravity and what is in its way.
    ///
    /// # Errors
    /// For a NaN, or past [`MAX_SPEED`](crate::limits::MAX_SPEED).
    pub fn set_velocity(&mut self, velocity: impl Into<Vec2>) -> Result<(), Error> {
        let velocity = velocity.into();
        VELOCITY.check_axes("velocity", velocity).map(|()| self.velocity = velocity)
    }

    /// The share of gravity that it feels.
    pub fn gravity_scale(&self) -> f32 {
        self.gravity_scale
    }

    /// Sets the share of gravity that it feels, as for swimming or a fast fall.
    ///
    /// # Errors
    /// For a NaN, or past [`MAX_GRAVITY_SCALE`](crate::limits::MAX_GRAVITY_SCALE).
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        GRAVITY_SCALE.check("scale", scale).map(|()| self.gravity_scale = scale)
    }

    /// The gravity that it feels in place of the world's (m/s², world axes), before its scale.
    pub fn gravity(&self) -> Option<Vec2> {
        self.extras.gravity
    }

    /// Gives it a gravity of its own, as on a small planet, or with `None` the world's again.
    ///
    /// # Errors
    /// For a NaN, or past [`MAX_ACCELERATION`](crate::limits::MAX_ACCELERATION).
    pub fn set_gravity(&mut self, gravity: Option<Vec2>) -> Result<(), Error> {
        ACCELERATION.check_axes("gravity", gravity.unwrap_or_default()).map(|()| self.extras.gravity = gravity)
    }

    /// The unit direction from its feet to its head, along the world's axes.
    pub fn up(&self) -> Vec2 {
        self.extras.up
    }

    /// The height that it was made with, or last [resized](Self::resize) to (m).
    pub fn height(&self) -> f32 {
        self.build.height
    }

    /// Half of its width, likewise (m).
    pub fn radius(&self) -> f32 {
        self.build.radius
    }

    /// Has one-way platforms let it through in its next frame, which takes it off the one that it stands on.
    pub fn drop_through(&mut self) {
        self.is_dropping = true;
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Surface> {
        self.footing.map(|footing| footing.surface)
    }

    /// What it touches at its side, be that a wall, a prop or too steep a slope. Between two, the one that
    /// it was heading for.
    pub fn wall(&self) -> Option<Surface> {
        self.wall
    }

    /// What it touches with its head.
    pub fn ceiling(&self) -> Option<Surface> {
        self.ceiling
    }

    /// Whether it is being squeezed, with nowhere to go. If the game does not then kill it or stop the
    /// crusher, that passes through it.
    pub fn crush(&self) -> Option<Crush> {
        self.crush
    }
}
