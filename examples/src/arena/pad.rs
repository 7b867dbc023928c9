//! One player's controls.

use bytemuck::{Pod, Zeroable};

/// What a player holds during one frame. All zeros is nothing.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pad {
    /// -1 for left, 1 for right.
    pub run: i8,
    buttons: u8,
}

#[derive(Clone, Copy)]
pub(crate) enum Button {
    Jump = 1,
    Punch = 2,
}

impl Pad {
    pub(crate) fn holds(self, button: Button) -> bool {
        self.buttons & button as u8 != 0
    }

    pub(crate) fn with(self, button: Button, held: bool) -> Self {
        Self { buttons: self.buttons | if held { button as u8 } else { 0 }, ..self }
    }
}
