//! A character's size and abilities.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::geometry::{Capsule, Circle, Geometry, Polygon};
use crate::math::Rot;
use crate::math::domain::RADIUS;
use crate::math::tuning::{LINEAR_SLOP, MIN_EDGE};
use crate::types::{CharacterDef, CharacterShape};

/// A box's corners are this round (m), so that it slides over shapes that are flush only to within the slop.
const BOX_ROUNDING: f32 = 4.0 * LINEAR_SLOP;

/// What a [`CharacterDef`] says of its size and strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Build {
    pub height: f32,
    pub radius: f32,
    /// The least upward part of a normal that it can stand on.
    pub slope_cos: f32,
    pub step_height: f32,
    pub snap_distance: f32,
    pub strength: f32,
}

impl Build {
    pub(super) fn new(def: &CharacterDef) -> Self {
        let CharacterDef { height, radius, step_height, snap_distance, strength, .. } = *def;
        // Ground at exactly the limit is walkable, whatever the rounding.
        let slope_cos = Rot::from_angle(def.max_slope).cos - 1e-5;
        Self { height, radius, slope_cos, step_height, snap_distance, strength }
    }

    /// Its outline, about the feet.
    pub(super) fn geometry(&self, shape: CharacterShape) -> Result<Geometry, Error> {
        let Self { height, radius, .. } = *self;
        RADIUS.check("height", height)?;
        RADIUS.check("radius", radius)?;
        let least = if shape == CharacterShape::Box { BOX_ROUNDING + MIN_EDGE } else { LINEAR_SLOP };
        require(radius >= least, "radius", "must be at least 0.005 m, or 0.03 m for a box")?;
        require(height >= 2.0 * least, "height", "must be at least 0.01 m, or 0.06 m for a box")?;
        let middle = 0.5 * height;
        let geometry: Geometry = match shape {
            CharacterShape::Box => {
                let core = Polygon::rectangle(radius - BOX_ROUNDING, middle - BOX_ROUNDING);
                core.rounded(BOX_ROUNDING).transformed([0.0, middle], Rot::IDENTITY).into()
            }
            _ if middle >= radius + MIN_EDGE => Capsule::new([0.0, radius], [0.0, height - radius], radius).into(),
            _ if radius >= middle + MIN_EDGE => {
                Capsule::new([middle - radius, middle], [radius - middle, middle], middle).into()
            }
            _ => Circle::new(Vec2::new(0.0, middle), middle).into(),
        };
        geometry.check().map(|()| geometry)
    }
}
