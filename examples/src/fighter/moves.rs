//! Frame data. It is the game's context: read by every step, and never saved.

use maul_rollback::physics::Vec2;
use serde::{Deserialize, Serialize};

pub(crate) const MOVES: &str = include_str!("moves.json");

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MoveList {
    /// In m/s.
    pub walk_speed: f32,
    pub jump_speed: f32,
    pub jab: Attack,
    pub kick: Attack,
    pub sweep: Attack,
    pub jump_kick: Attack,
}

/// The state names a move, and the context says what it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Move {
    Jab,
    Kick,
    Sweep,
    JumpKick,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attack {
    /// The first frame that can hit. The frame of the button press is 1.
    pub startup: u32,
    /// How many frames can hit, and how many follow them.
    pub active: u32,
    pub recovery: u32,
    pub damage: u32,
    /// For how many frames after the hit its victim cannot act.
    pub hitstun: u32,
    pub blockstun: u32,
    pub height: Height,
    /// The speed at which the victim starts to slide (m/s).
    pub knockback: f32,
    /// Its hitbox, from the feet of a fighter who faces right (m).
    pub center: Vec2,
    pub half_size: Vec2,
}

/// How an attack must be blocked.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Height {
    /// Crouching.
    Low,
    /// Either way.
    Mid,
    /// Standing.
    Overhead,
}

impl MoveList {
    pub(crate) fn attack(&self, name: Move) -> &Attack {
        match name {
            Move::Jab => &self.jab,
            Move::Kick => &self.kick,
            Move::Sweep => &self.sweep,
            Move::JumpKick => &self.jump_kick,
        }
    }
}

impl Attack {
    pub(crate) fn is_active_in(&self, frame: u32) -> bool {
        (self.startup..self.startup + self.active).contains(&frame)
    }

    pub(crate) fn last_frame(&self) -> u32 {
        self.startup + self.active + self.recovery - 1
    }
}
