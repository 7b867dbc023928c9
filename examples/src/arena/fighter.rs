//! A fighter: runs, jumps, punches, and flies further the more it has been hit.

use maul_rollback::physics::{BodyDef, BodyId, Error, MotionLocks, Position, Rot, ShapeDef, ShapeId, Vec2, World};
use serde::{Deserialize, Serialize};

use crate::pad::{Button, Pad};

const RUN_SPEED: f32 = 6.0;
/// The most that steering changes the speed in one frame (m/s).
const GROUND_STEERING: f32 = 0.8;
const AIR_STEERING: f32 = 0.25;
const JUMP_SPEED: f32 = 8.5;
/// From the middle of the body to the middle of the fist (m).
pub(crate) const REACH: f64 = 0.8;
/// A punch lasts this many frames, and the fist is out for the first few.
const PUNCH_FRAMES: u8 = 24;
const FIST_FRAMES: u8 = 4;
const STUN_FRAMES: u8 = 25;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub body: BodyId,
    /// A sensor on a body of its own, which is enabled only while it can hit.
    pub fist: ShapeId,
    pub hits_landed: u32,
    pub falls: u32,
    /// Hits taken since the last fall.
    damage: u32,
    /// -1 or 1.
    facing: i8,
    /// Frames left of the punch, and of being stunned.
    punch: u8,
    stun: u8,
    spawn: Position,
}

impl Fighter {
    pub(crate) fn new(world: &mut World, spawn: Position) -> Result<Self, Error> {
        let body = world.create_body(BodyDef::dynamic().position(spawn).locks(MotionLocks::ROTATION))?;
        world.create_shape(body, ShapeDef::capsule(0.5, 0.4).density(4.0).friction(0.1))?;
        let arm = world.create_body(BodyDef::kinematic().enabled(false))?;
        let fist = world.create_shape(arm, ShapeDef::circle(0.38).sensor(true))?;
        let facing = if spawn.x < 0.0 { 1 } else { -1 };
        Ok(Self { body, fist, hits_landed: 0, falls: 0, damage: 0, facing, punch: 0, stun: 0, spawn })
    }

    /// Acts on one frame's input. `error` is zero, except to show what a desync looks like (N·s).
    pub(crate) fn drive(&mut self, world: &mut World, pad: Pad, error: f32) -> Result<(), Error> {
        (self.punch, self.stun) = (self.punch.saturating_sub(1), self.stun.saturating_sub(1));
        let push = if self.stun == 0 { self.steer(world, pad)? } else { Vec2::ZERO };
        world.body_mut(self.body)?.apply_impulse(push + error * Vec2::X)?;
        if self.stun == 0 && pad.holds(Button::Punch) && self.punch == 0 {
            self.punch = PUNCH_FRAMES;
        }

        let ahead = world.body(self.body)?.position() + Position::new(REACH * f64::from(self.facing), 0.1);
        let fist_is_out = self.punch > PUNCH_FRAMES - FIST_FRAMES;
        let mut arm = world.body_mut(world.shape(self.fist)?.body().id())?;
        if fist_is_out {
            arm.set_transform(ahead, Rot::IDENTITY)?;
        }
        arm.set_enabled(fist_is_out)
    }

    /// Returns the impulse that the pad asks for.
    fn steer(&mut self, world: &World, pad: Pad) -> Result<Vec2, Error> {
        let body = world.body(self.body)?;
        let knees = body.position().y - 0.7;
        let grounded = body.contacts().any(|contact| contact.points()[0].position.y < knees);
        let (velocity, mass, run) = (body.linear_velocity(), body.mass(), pad.run.signum());
        if run != 0 {
            self.facing = run;
        }
        let most = if grounded { GROUND_STEERING } else { AIR_STEERING };
        let sideways = (f32::from(run) * RUN_SPEED - velocity.x).clamp(-most, most);
        let upward = if grounded && pad.holds(Button::Jump) { JUMP_SPEED - velocity.y } else { 0.0 };
        Ok(mass * Vec2::new(sideways, upward))
    }

    /// The direction in which its punches send things.
    pub(crate) fn punch_direction(&self) -> Vec2 {
        Vec2::new(0.8 * f32::from(self.facing), 0.6)
    }

    /// Takes a hit, and returns the speed that it is sent off with (m/s).
    pub(crate) fn take_hit(&mut self) -> f32 {
        (self.damage, self.stun) = (self.damage + 1, STUN_FRAMES);
        4.0 + 1.5 * self.damage as f32
    }

    pub(crate) fn respawn(&mut self, world: &mut World) -> Result<(), Error> {
        (self.falls, self.damage) = (self.falls + 1, 0);
        let mut body = world.body_mut(self.body)?;
        body.set_transform(self.spawn, Rot::IDENTITY)?;
        body.set_linear_velocity(Vec2::ZERO)
    }
}
