//! A fighter: runs, jumps, crouches, swims, swings a sword, and flies further the more it has been hit.

use maul_rollback::physics::{
    BodyDef, BodyId, Capsule, Character, CharacterDef, Error, Position, Rot, ShapeDef, ShapeId, Vec2, World,
};
use serde::{Deserialize, Serialize};

use crate::pad::{Button, Pad};
use crate::props::Props;
use crate::stage;
use crate::tags::{self, CueKind, Look};

/// Speeds (m/s).
const RUN: f32 = 7.0;
const CRAWL: f32 = 2.0;
const JUMP: f32 = 12.5;
const THROW: Vec2 = Vec2::new(6.0, 7.0);
/// The most that steering changes the speed in a frame, on the ground and off it (m/s).
const GRIP: f32 = 1.2;
const AIR_GRIP: f32 = 0.4;
/// Its heights and its radius (m).
const STANDING: f32 = 1.4;
const CROUCHING: f32 = 0.85;
const RADIUS: f32 = 0.35;
/// From the feet to where the sword turns, when it stands, and from there to the sword's tip (m).
const CHEST: Position = Position::new(0.0, 0.9);
pub(crate) const REACH: f32 = 1.4;
/// An attack lasts this many frames. In the first few the sword falls from upright, by this much in each (rad).
const ATTACK_FRAMES: u8 = 22;
const SWING_FRAMES: u8 = 5;
const SWING: f32 = 0.5;
const RELOAD_FRAMES: u8 = 150;
const STOCKS: u8 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub character: Character,
    hurtbox: ShapeId,
    /// A body of its own, which is enabled only while it can hit.
    pub sword: BodyId,
    pub stocks: u8,
    /// In percent, since the last knock-out.
    pub damage: u16,
    pub rounds_won: u32,
    /// -1 or 1.
    pub facing: f32,
    home: Position,
    held: Pad,
    has_air_jump: bool,
    /// The frames left of each.
    attack: u8,
    reload: u8,
    stun: u8,
}

fn hurtbox(height: f32) -> Capsule {
    Capsule::new([0.0, 0.4], [0.0, height - 0.4], 0.4)
}

impl Fighter {
    pub(crate) fn new(world: &mut World, home: Position) -> Result<Self, Error> {
        let def = CharacterDef::default().position(home).height(STANDING).radius(RADIUS).max_slope(0.9);
        let character = Character::new(world, def.filter(tags::FIGHTER).user_data(Look::Fighter as u64))?;
        let hurtbox = ShapeDef::new(hurtbox(STANDING)).density(0.0).sensor(true).filter(tags::HURTBOX);
        let hurtbox = world.create_shape(character.body(), hurtbox)?;
        let sword = world.create_body(BodyDef::kinematic().enabled(false).user_data(Look::Sword as u64))?;
        world
            .create_shape(sword, ShapeDef::hitbox(Capsule::new([0.0, 0.3], [0.0, REACH], 0.06)).filter(tags::SWORD))?;
        let (facing, held) = (-home.x.signum() as f32, Pad::default());
        Ok(Self {
            character,
            hurtbox,
            sword,
            stocks: 0,
            damage: 0,
            rounds_won: 0,
            facing,
            home,
            held,
            has_air_jump: true,
            attack: 0,
            reload: 0,
            stun: 0,
        })
    }

    pub(crate) fn chest(&self, world: &World) -> Result<Position, Error> {
        Ok(world.body(self.character.body())?.position() + CHEST * f64::from(self.character.height() / STANDING))
    }

    /// Whether it is in a hit-stop.
    pub(crate) fn is_frozen(&self, world: &World) -> Result<bool, Error> {
        Ok(world.body(self.character.body())?.frozen_steps() > 0)
    }

    /// Acts on one frame's input, before the world steps.
    pub(crate) fn act(&mut self, world: &mut World, props: &mut Props, pad: Pad) -> Result<Option<CueKind>, Error> {
        if self.stocks == 0 || self.is_frozen(world)? {
            return Ok(None);
        }
        [self.attack, self.reload, self.stun] =
            [self.attack, self.reload, self.stun].map(|left| left.saturating_sub(1));
        let pressed = pad.pressed_since(std::mem::replace(&mut self.held, pad));
        self.crouch(world, self.stun == 0 && pad.holds(Button::Down) && self.character.ground().is_some())?;
        let cue = if self.stun == 0 { self.steer(world, pad, pressed)? } else { None };
        if self.stun == 0 && self.attack == 0 && pressed.holds(Button::Sword) {
            self.attack = ATTACK_FRAMES;
        }
        if self.stun == 0 && self.reload == 0 && pressed.holds(Button::Bomb) {
            self.reload = RELOAD_FRAMES;
            let hand = self.chest(world)? + Position::new(0.3 * f64::from(self.facing), 0.75);
            props.throw_bomb(world, hand, THROW * Vec2::new(self.facing, 1.0))?;
        }
        self.swing(world).map(|()| cue)
    }

    /// Under a low roof it stays down until there is room.
    fn crouch(&mut self, world: &mut World, is_down: bool) -> Result<(), Error> {
        let height = if is_down { CROUCHING } else { STANDING };
        if height != self.character.height() && self.character.resize(world, height, RADIUS)? {
            world.shape_mut(self.hurtbox)?.set_geometry(hurtbox(height))?;
        }
        Ok(())
    }

    fn steer(&mut self, world: &World, pad: Pad, pressed: Pad) -> Result<Option<CueKind>, Error> {
        let (mut velocity, ground) = (self.character.velocity(), self.character.ground());
        let grip = if ground.is_some() { GRIP } else { AIR_GRIP };
        let speed = if self.character.height() < STANDING { CRAWL } else { RUN };
        velocity.x += (speed * pad.run() - velocity.x).clamp(-grip, grip);
        if pad.run() != 0.0 && self.attack == 0 {
            self.facing = pad.run();
        }
        let mut cue = None;
        let is_supported = ground.is_some() || stage::is_under_water(self.chest(world)? - 0.5 * CHEST);
        self.has_air_jump |= is_supported;
        if pressed.holds(Button::Jump) && self.has_air_jump {
            (velocity.y, self.has_air_jump, cue) = (JUMP, is_supported, Some(CueKind::Jump));
        } else if pad.holds(Button::Down) {
            self.character.drop_through();
            let is_on_platform =
                ground.is_some_and(|ground| world.shape(ground.shape).is_ok_and(|shape| shape.one_way().is_some()));
            cue = is_on_platform.then_some(CueKind::Drop);
        }
        self.character.set_velocity(velocity).map(|()| cue)
    }

    /// The sword is swept, so it hits all that it turns through in the step.
    fn swing(&self, world: &mut World) -> Result<(), Error> {
        let (chest, swung) = (self.chest(world)?, ATTACK_FRAMES - self.attack);
        let mut sword = world.body_mut(self.sword)?;
        if swung < SWING_FRAMES {
            let turn = -self.facing * SWING;
            sword.set_transform(chest, Rot::from_angle(turn * f32::from(swung)))?;
            sword.set_linear_velocity(self.character.velocity())?;
            sword.set_angular_velocity(turn * crate::game::TICK_RATE as f32)?;
        }
        sword.set_enabled(swung < SWING_FRAMES)
    }

    /// Moves, after the world has stepped.
    pub(crate) fn advance(&mut self, world: &mut World, dt: f32) -> Result<Option<CueKind>, Error> {
        let ground = |character: &Character, world: &World| {
            character.ground().and_then(|ground| world.shape(ground.shape).ok()).map(|shape| Look::of(shape.body()))
        };
        let (stood_on, was_swimming) = (ground(&self.character, world), stage::is_under_water(self.chest(world)?));
        self.character.set_gravity_scale(if was_swimming { -0.5 } else { 1.0 })?;
        if was_swimming && !self.is_frozen(world)? {
            self.character.set_velocity(0.92 * self.character.velocity())?;
        }
        self.character.advance(world, dt)?;

        let landing = ground(&self.character, world).filter(|&look| Some(look) != stood_on).map(CueKind::Land);
        let is_swimming = stage::is_under_water(self.chest(world)?);
        Ok(if is_swimming && !was_swimming && self.character.velocity().y < -4.0 {
            Some(CueKind::Splash)
        } else {
            landing
        })
    }

    /// Holds it, and its sword, still for a hit-stop.
    pub(crate) fn freeze(&self, world: &mut World, frames: u32) -> Result<(), Error> {
        [self.character.body(), self.sword].into_iter().try_for_each(|body| world.body_mut(body)?.freeze(frames))
    }

    /// Takes a hit that sends it up and toward `side`, -1 or 1, once any hit-stop is over.
    pub(crate) fn take_hit(&mut self, side: f32, damage: u16) -> Result<(), Error> {
        self.damage = (self.damage + damage).min(999);
        let speed = 5.0 + 0.22 * f32::from(self.damage);
        (self.attack, self.stun) = (0, (1.4 * speed) as u8);
        self.character.set_velocity(speed * Vec2::new(0.75 * side, 0.66))
    }

    pub(crate) fn start_round(&mut self, world: &mut World) -> Result<(), Error> {
        self.stocks = STOCKS;
        self.respawn(world)
    }

    /// With no stocks left, it sits out the round.
    pub(crate) fn respawn(&mut self, world: &mut World) -> Result<(), Error> {
        (self.damage, self.attack, self.stun) = (0, 0, 0);
        self.character.set_velocity(Vec2::ZERO)?;
        world.body_mut(self.sword)?.set_enabled(false)?;
        let mut body = world.body_mut(self.character.body())?;
        body.set_transform(self.home, Rot::IDENTITY)?;
        body.set_enabled(self.stocks > 0)
    }
}
