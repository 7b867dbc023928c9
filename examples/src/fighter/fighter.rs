//! One fighter: a pushbox that walks and jumps, a hurtbox, and a hitbox while an attack is active.

use maul_rollback::physics::{
    Character, CharacterDef, CharacterShape, Error, Polygon, Position, Rot, ShapeDef, ShapeId, Vec2, World,
};
use serde::{Deserialize, Serialize};

use crate::moves::{Attack, Height, Move, MoveList};
use crate::pad::Pad;

pub(crate) const FULL_HEALTH: u32 = 100;
/// In metres. The hurtbox is a little wider than the pushbox.
pub(crate) const PUSHBOX_RADIUS: f32 = 0.3;
const HURTBOX_RADIUS: f32 = 0.35;
const STANDING_HEIGHT: f32 = 1.8;
const CROUCHING_HEIGHT: f32 = 1.15;
/// The share of a slide's speed that is left after a frame.
const SLIDE: f32 = 0.85;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    Free,
    /// `frame` counts from 1.
    Attacking {
        name: Move,
        frame: u32,
        has_hit: bool,
    },
    Stunned {
        frames_left: u32,
        has_blocked: bool,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub character: Character,
    pub hurtbox: ShapeId,
    pub hitbox: Option<ShapeId>,
    pub action: Action,
    pub health: u32,
    pub rounds_won: u8,
    /// -1 or 1.
    pub facing: f32,
    /// The last frame's.
    pub pad: Pad,
    is_crouching: bool,
}

fn rectangle(center: Vec2, half_size: Vec2) -> Polygon {
    Polygon::rectangle(half_size.x, half_size.y).transformed(center, Rot::IDENTITY)
}

fn hurtbox(is_crouching: bool) -> Polygon {
    let half_height = 0.5 * if is_crouching { CROUCHING_HEIGHT } else { STANDING_HEIGHT };
    rectangle(Vec2::new(0.0, half_height), Vec2::new(HURTBOX_RADIUS, half_height))
}

impl Fighter {
    pub(crate) fn new(world: &mut World) -> Result<Self, Error> {
        // A low pushbox is easy to jump over.
        let def = CharacterDef::default().shape(CharacterShape::Box).radius(PUSHBOX_RADIUS).height(CROUCHING_HEIGHT);
        let character = Character::new(world, def.pushbox(true))?;
        let hurtbox = world.create_shape(character.body(), ShapeDef::new(hurtbox(false)).sensor(true).density(0.0))?;
        Ok(Self {
            character,
            hurtbox,
            hitbox: None,
            action: Action::Free,
            health: FULL_HEALTH,
            rounds_won: 0,
            facing: 1.0,
            pad: Pad::NEUTRAL,
            is_crouching: false,
        })
    }

    pub(crate) fn feet(&self, world: &World) -> Result<Position, Error> {
        Ok(world.body(self.character.body())?.position())
    }

    /// Stands it on the floor at `x` (m), fit to fight.
    pub(crate) fn place(&mut self, world: &mut World, x: f64) -> Result<(), Error> {
        self.action = Action::Free;
        self.health = FULL_HEALTH;
        self.character.set_velocity(Vec2::ZERO)?;
        world.body_mut(self.character.body())?.set_transform([x, 0.0], Rot::IDENTITY)
    }

    /// One frame, up to the world's step. The rival is so far to the right (m).
    pub(crate) fn act(
        &mut self,
        world: &mut World,
        moves: &MoveList,
        pad: Pad,
        to_rival: f64,
        dt: f32,
    ) -> Result<(), Error> {
        self.action = match self.action {
            Action::Attacking { name, frame, has_hit } if frame < moves.attack(name).last_frame() => {
                Action::Attacking { name, frame: frame + 1, has_hit }
            }
            Action::Stunned { frames_left: frames_left @ 1.., has_blocked } => {
                Action::Stunned { frames_left: frames_left - 1, has_blocked }
            }
            _ => self.choose(pad),
        };
        self.pad = pad;
        let (is_grounded, mut velocity) = (self.character.ground().is_some(), self.character.velocity());
        if is_grounded {
            velocity.x *= SLIDE;
        }
        if is_grounded && self.action == Action::Free {
            if to_rival != 0.0 {
                self.facing = to_rival.signum() as f32;
            }
            velocity.x = if pad.holds(Pad::DOWN) { 0.0 } else { pad.side() * moves.walk_speed };
            if pad.holds(Pad::UP) {
                velocity = Vec2::new(1.5 * velocity.x, moves.jump_speed);
            }
        }
        self.character.set_velocity(velocity)?;
        self.place_boxes(world, moves)?;
        // Before the step, so that hitboxes are tested where the fighters end this frame.
        self.character.advance(world, dt)
    }

    fn choose(&self, pad: Pad) -> Action {
        let pressed = pad.pressed_since(self.pad);
        let name = match (pressed.holds(Pad::PUNCH), pressed.holds(Pad::KICK)) {
            (false, false) => return Action::Free,
            _ if self.character.ground().is_none() => Move::JumpKick,
            _ if pad.holds(Pad::DOWN) => Move::Sweep,
            (_, true) => Move::Kick,
            (true, false) => Move::Jab,
        };
        Action::Attacking { name, frame: 1, has_hit: false }
    }

    fn place_boxes(&mut self, world: &mut World, moves: &MoveList) -> Result<(), Error> {
        let is_crouching = match self.action {
            Action::Attacking { name, .. } => name == Move::Sweep,
            _ => self.pad.holds(Pad::DOWN) && self.character.ground().is_some(),
        };
        if std::mem::replace(&mut self.is_crouching, is_crouching) != is_crouching {
            world.shape_mut(self.hurtbox)?.set_geometry(hurtbox(is_crouching))?;
        }
        let active = match self.action {
            Action::Attacking { name, frame, .. } if moves.attack(name).is_active_in(frame) => Some(moves.attack(name)),
            _ => None,
        };
        match (active, self.hitbox) {
            (Some(attack), None) => {
                let outline = rectangle(attack.center * Vec2::new(self.facing, 1.0), attack.half_size);
                let def = ShapeDef::hitbox(outline).end_of_step(true);
                self.hitbox = Some(world.create_shape(self.character.body(), def)?);
            }
            (None, Some(hitbox)) => {
                world.destroy_shape(hitbox)?;
                self.hitbox = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// After the step: the move that has just reached `rival`. Each hits once.
    pub(crate) fn take_landed_move(&mut self, world: &World, rival: ShapeId) -> Result<Option<Move>, Error> {
        if let (Action::Attacking { name, has_hit: has_hit @ false, .. }, Some(hitbox)) =
            (&mut self.action, self.hitbox)
            && world.shape(hitbox)?.sensor_overlaps().any(|shape| shape.id() == rival)
        {
            *has_hit = true;
            return Ok(Some(*name));
        }
        Ok(None)
    }

    /// Is pushed toward `side`, and returns whether it has blocked. That takes holding away, at the right height.
    pub(crate) fn receive(&mut self, attack: &Attack, side: f32) -> Result<bool, Error> {
        let can_block = matches!(self.action, Action::Free | Action::Stunned { has_blocked: true, .. });
        let unguarded = if self.is_crouching { Height::Overhead } else { Height::Low };
        let has_blocked =
            can_block && self.character.ground().is_some() && self.pad.side() == side && attack.height != unguarded;
        if !has_blocked {
            self.health = self.health.saturating_sub(attack.damage);
        }
        let frames_left = if has_blocked { attack.blockstun } else { attack.hitstun };
        self.action = Action::Stunned { frames_left, has_blocked };
        self.character.set_velocity([side * attack.knockback, self.character.velocity().y])?;
        Ok(has_blocked)
    }
}
