//! A character controller: an upright capsule that walks, climbs steps, rides platforms and pushes props.
//!
//! `senses` asks the world what is around, `walker` moves the capsule among it, and `frame` puts the
//! stages of one frame in order.

mod frame;
mod senses;
mod walker;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::geometry::{Capsule, Geometry};
use crate::math::domain::{FINITE, GRAVITY_SCALE, VELOCITY};
use crate::math::tuning::MIN_EDGE;
use crate::math::{Position, Rot, Transform};
use crate::types::Argument;
use crate::{BodyDef, BodyId, CharacterDef, Crush, Error, MotionLocks, ShapeDef, ShapeId, World};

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

/// What a character stands on, and where that was at the end of its last frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Footing {
    surface: Surface,
    ground: Transform,
}

/// What a [`CharacterDef`] fixes for life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Build {
    height: f32,
    radius: f32,
    /// The least upward part of a normal that it can stand on.
    slope_cos: f32,
    step_height: f32,
    snap_distance: f32,
    strength: f32,
}

impl Build {
    /// About the feet, and thicker by `margin` (m).
    fn capsule(&self, margin: f32) -> Capsule {
        Capsule::new([0.0, self.radius], [0.0, self.height - self.radius], self.radius + margin)
    }
}

/// A player or an enemy that goes where the game steers it, with y up. It is a plain value: keep it in the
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    body: BodyId,
    shape: ShapeId,
    build: Build,
    gravity_scale: f32,
    velocity: Vec2,
    is_dropping: bool,
    /// Where its last frame left the body, and the velocity that it left it with.
    left_at: Position,
    riding: Vec2,
    footing: Option<Footing>,
    wall: Option<Surface>,
    ceiling: Option<Surface>,
    crush: Option<Crush>,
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
            let CharacterDef { position, height, radius, mass, step_height, snap_distance, strength, .. } = def;
            require(
                height >= 2.0 * (radius + MIN_EDGE),
                "height",
                "must be at least 0.02 m more than twice the radius",
            )?;
            // Ground at exactly the limit is walkable, whatever the rounding.
            let slope_cos = Rot::from_angle(def.max_slope).cos - 1e-5;
            let build = Build { height, radius, slope_cos, step_height, snap_distance, strength };
            Geometry::from(build.capsule(0.0)).check()?;
            world.require_room_for_shapes(1)?;

            let area = radius * (std::f32::consts::PI * radius + 2.0 * (height - 2.0 * radius));
            let shape = ShapeDef::new(build.capsule(0.0)).density(mass / area).friction(0.0);
            let shape = shape.filter(def.filter).user_data(def.user_data);
            shape.check("def", FINITE)?;
            let body = BodyDef::dynamic().position(position).locks(MotionLocks::ROTATION).gravity_scale(0.0);
            let body = world.create_body(body.user_data(def.user_data))?;
            let shape = world.create_shape(body, shape)?;
            Ok(Self {
                body,
                shape,
                build,
                gravity_scale: def.gravity_scale,
                velocity: Vec2::ZERO,
                is_dropping: false,
                left_at: position,
                riding: Vec2::ZERO,
                footing: None,
                wall: None,
                ceiling: None,
                crush: None,
            })
        })
    }

    /// Its body. That body's own velocity is only the one with which the ground carries it.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Its capsule.
    pub fn shape(&self) -> ShapeId {
        self.shape
    }

    /// In the air, its velocity. On the ground, x is its speed along the surface and y is zero (m/s).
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
    /// crusher, it is in time forced through.
    pub fn crush(&self) -> Option<Crush> {
        self.crush
    }
}
