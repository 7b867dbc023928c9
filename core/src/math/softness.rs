//! A damped spring as three coefficients of a velocity constraint.

use super::{inverse_or_zero, min};

/// Implicit Euler on a spring of angular frequency ω and damping ratio ζ gives the impulse
///     Δλ = -mass_scale · m · (v + bias_rate · C) - impulse_scale · λ
/// for position error C, its rate v, effective mass m and the impulse λ applied so far, where
///     a = hω(2ζ + hω),  bias_rate = ω / (2ζ + hω),  mass_scale = a / (1 + a),
///     impulse_scale = 1 / (1 + a).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness {
    pub bias_rate: f32,
    pub mass_scale: f32,
    pub impulse_scale: f32,
}

impl Softness {
    /// Holds the velocity exactly and ignores the position.
    pub(crate) const RIGID: Self = Self { bias_rate: 0.0, mass_scale: 1.0, impulse_scale: 0.0 };

    pub(crate) fn spring(hertz: f32, damping_ratio: f32, h: f32) -> Self {
        let omega = std::f32::consts::TAU * hertz;
        let damping = 2.0 * damping_ratio + h * omega;
        let a = h * omega * damping;
        let bias_rate = if a > 0.0 { omega * inverse_or_zero(damping) } else { 0.0 };
        Self { bias_rate, mass_scale: a / (1.0 + a), impulse_scale: 1.0 / (1.0 + a) }
    }

    /// `hertz`, held to four substeps a period: one pass cannot carry anything stiffer through a
    /// chain of bodies.
    pub(crate) fn attainable(hertz: f32, h: f32) -> f32 {
        min(hertz, 0.25 / h)
    }
}
