//! Where this peer's clock should be, so that it and each other member roll back equally far.
//!
//! A peer at frame f rolls back to the other's input, which was given at f' for f' + d'. So its depth is f - f' - d'
//! plus the latency, and two depths are equal once f - f' = (d' - d) / 2.
#![expect(clippy::disallowed_methods, reason = "timing is no part of the state that peers share")]

use maul_core::FrameNumber;

use super::context::{Context, INTERRUPTION};

/// The weight of each tick's reading.
const SMOOTHING: f32 = 0.1;

/// Takes one tick's readings, and returns how many frames this peer is too far ahead of the member that is furthest
/// behind. Each link is smoothed by itself, since the greatest of several noisy readings is always too high.
pub(super) fn measure_imbalance(context: &mut Context, frame: FrameNumber) -> f32 {
    let (now, delay) = (context.net.now(), f32::from(context.input_delay.frames()));
    let mut worst = None::<f32>;
    for link in context.net.links.iter_mut().filter(|link| link.is_member && now - link.heard_at < INTERRUPTION) {
        let reading = link.frames_ahead(frame.0) + 0.5 * (delay - f32::from(link.input_delay));
        let imbalance = &mut link.state.as_member.imbalance;
        *imbalance += SMOOTHING * (reading - *imbalance);
        worst = Some(worst.map_or(*imbalance, |worst| worst.max(*imbalance)));
    }
    // With nobody to wait for, it returns to its own pace.
    worst.unwrap_or(-1.0)
}
