//! How a step is divided.

use crate::math::min;

/// The lengths of a step and its substeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The step (s).
    pub dt: f32,
    /// A substep (s).
    pub h: f32,
    pub inverse_h: f32,
    /// Fits stored impulses to a shorter substep. They are never scaled up, since that would turn
    /// a past impact into an explosion.
    pub warm_scale: f32,
}

impl Timing {
    pub(crate) fn new(dt: f32, substeps: u32, last_h: f32) -> Self {
        let h = dt / substeps as f32;
        Self { dt, h, inverse_h: 1.0 / h, warm_scale: min(h / last_h, 1.0) }
    }
}
