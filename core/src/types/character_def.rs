//! What a new character is made from.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Filter;
use super::argument::{Argument, sampled_as};
use super::def::def;
use crate::error::Error;
use crate::math::Position;
use crate::math::domain::{GRAVITY_SCALE, MASS, RADIUS, SLOPE, STRENGTH};
use crate::store::bytes::Reader;

/// The outline of a [`Character`](crate::Character), which fills its height and its width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CharacterShape {
    /// Upright if it is taller than wide, lying if it is wider than tall, and otherwise a circle.
    #[default]
    Capsule,
    /// With corners that are rounded by 0.02 m.
    Box,
}

impl Argument for CharacterShape {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(*self as u8);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        let code = usize::from(reader.pod::<u8>()?);
        [Self::Capsule, Self::Box].get(code).copied().ok_or_else(|| reader.damaged("a character is of no known shape"))
    }
    sampled_as!(|sampler, _| sampler.one_of(&[Self::Capsule, Self::Box]));
}

def! {
    /// The size and abilities of a new [`Character`](crate::Character).
    pub struct CharacterDef {
        /// Where its feet are (m).
        position: Position = Position::ZERO,
        /// From the feet to the top of the head. Default 1.8 m.
        height: f32 [RADIUS] = 1.8,
        /// Half of its width. Default 0.3 m.
        radius: f32 [RADIUS] = 0.3,
        /// What it weighs on bridges and props. Default 1 kg, which suits shapes of the default density.
        mass: f32 [MASS] = 1.0,
        /// The share of gravity that it feels. Default 1.
        gravity_scale: f32 [GRAVITY_SCALE] = 1.0,
        /// The steepest ground that it can stand on, up to 1.5 rad. Default π/4.
        max_slope: f32 [SLOPE] = std::f32::consts::FRAC_PI_4,
        /// The highest ledge that it walks up. Default 0.3 m.
        step_height: f32 [RADIUS] = 0.3,
        /// How far it follows ground that falls away under it in one frame. Default 0.3 m.
        snap_distance: f32 [RADIUS] = 0.3,
        /// The most force with which it pushes a prop, for each kilogram of its own mass. Default 20 N/kg.
        strength: f32 [STRENGTH] = 20.0,
        /// Which shapes it can touch.
        filter: Filter = Filter::default(),
        /// Any value that the game likes, for its body and its shape.
        user_data: u64 = 0,
        /// Its outline. Default a capsule.
        shape: CharacterShape = CharacterShape::Capsule,
        /// The direction from its feet to its head, of any length but zero. Default +y.
        up: Vec2 = Vec2::Y,
        /// How far it is moved aside to miss the corner of a ceiling, or up to clear a ledge, in flight (m). Default 0.
        corner_correction: f32 [RADIUS] = 0.0,
        /// Whether impulses, forces, explosions and water change its velocity. By default they only nudge it.
        feels_forces: bool = false,
        /// Whether it is a pushbox. Two of those neither block nor stand on each other, but push each other
        /// apart sideways.
        pushbox: bool = false,
    }
}
