//! How large a step must be before its work is divided.

use crate::math::lanes::LANES;

/// None of these changes a result. Tests lower them, so that small worlds reach the threaded code.
#[derive(Clone, Copy)]
pub(crate) struct Thresholds {
    /// In a step with fewer, moving rows between the cores' caches costs more than the cores gain.
    pub constraints: u32,
    /// A thread is worth calling on to survey this many contacts.
    pub surveyed_contacts: usize,
    /// A thread is worth calling on to solve this many batches.
    pub batches: usize,
    /// A colour with this many contacts gets batches of its own. Thinner ones are packed together.
    pub thick_colour: usize,
    /// The contacts in each of those batches.
    pub batch_len: usize,
}

impl Thresholds {
    pub(crate) const TUNED: Self =
        Self { constraints: 8000, surveyed_contacts: 1024, batches: 24, thick_colour: 4 * LANES, batch_len: LANES };

    /// Divides all that can be divided.
    #[cfg(feature = "testing")]
    pub(crate) const LOWEST: Self =
        Self { constraints: 0, surveyed_contacts: 1, batches: 1, thick_colour: 2, batch_len: 1 };
}
