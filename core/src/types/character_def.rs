//! What a new character is made from.

use super::Filter;
use super::def::def;
use crate::math::Position;
use crate::math::domain::{GRAVITY_SCALE, MASS, RADIUS, SLOPE, STRENGTH};

def! {
    /// The size and abilities of a new [`Character`](crate::Character).
    pub struct CharacterDef {
        /// Where its feet are (m).
        position: Position = Position::ZERO,
        /// Of its capsule, from the feet to the top of the head. Default 1.8 m.
        height: f32 [RADIUS] = 1.8,
        /// Of its capsule. Default 0.3 m.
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
    }
}
