//! One player's controls.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The buttons that are held during one frame, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Pad(u8);

impl Pad {
    pub(crate) const NEUTRAL: Self = Self(0);
    pub(crate) const LEFT: Self = Self(1);
    pub(crate) const RIGHT: Self = Self(1 << 1);
    pub(crate) const UP: Self = Self(1 << 2);
    pub(crate) const DOWN: Self = Self(1 << 3);
    pub(crate) const PUNCH: Self = Self(1 << 4);
    pub(crate) const KICK: Self = Self(1 << 5);

    /// Left for a negative `side`, and right for a positive one.
    pub(crate) fn toward(side: f32) -> Self {
        if side < 0.0 { Self::LEFT } else { Self::RIGHT }
    }

    pub(crate) fn holds(self, button: Self) -> bool {
        self.0 & button.0 != 0
    }

    /// The buttons that were not held in the frame before.
    pub(crate) fn pressed_since(self, earlier: Self) -> Self {
        Self(self.0 & !earlier.0)
    }

    /// -1 for left, 1 for right, else 0.
    pub(crate) fn side(self) -> f32 {
        f32::from(self.holds(Self::RIGHT)) - f32::from(self.holds(Self::LEFT))
    }
}

impl BitOr for Pad {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
