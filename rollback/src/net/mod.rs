//! The protocol between peers. `docs/netcode.md` describes it.

mod envelope;
mod ggrs_wire;
mod inputs;
mod link;
mod message;
mod scheduler;
mod stream;

pub use envelope::MatchKey;
pub(crate) use link::Link;
pub(crate) use message::{Hello, Message};
pub(crate) use scheduler::{Request, Scheduler};

/// The most bytes of one player's input for one frame.
pub(crate) const MAX_INPUT_BYTES: usize = 64;
/// With these two bounds, no honest peer can overrun ggrs's queues of 128 inputs.
pub(crate) const MAX_INPUT_DELAY: u8 = 16;
pub(crate) const MAX_PREDICTION: u8 = 32;
