//! The last step's events. They are state, so that a restored world reports them too.

use glam::Vec2;

use super::Capacities;
use crate::error::Error;
use crate::math::Position;
use crate::math::domain::{Domain, NON_NEGATIVE};
use crate::store::{Flag, List, Padding, Part, RawId, row, tables};

row! {
    /// Two shapes, by id, since they may be gone when the event is read.
    struct PairRow {
        /// In ascending order of index.
        shapes: [RawId; 2],
        /// Whether each is a sensor that reports the other.
        sees: [Flag; 2],
        padding: Padding<2>,
    }

    /// For a sensor, everything but the pair is zero.
    struct BeginRow {
        pair: PairRow,
        point_count: u8 [Domain::up_to(2.0)],
        padding: Padding<7>,
        approach_speed: f32 [NON_NEGATIVE],
        normal: Vec2,
        points: [Position; 2],
    }
}

impl PairRow {
    pub(crate) fn has_sensor(&self) -> bool {
        self.sees[0].get() || self.sees[1].get()
    }

    /// The canonical order of events.
    pub(crate) fn order(&self) -> [u32; 4] {
        let [a, b] = self.shapes;
        [a.index, b.index, a.generation, b.generation]
    }

    pub(crate) fn sort(rows: &mut [Self]) {
        rows.sort_unstable_by_key(Self::order);
    }
}

tables! {
    /// Only a contact that touched after the last step can end, and only a live one can begin, so
    /// no list needs more room than the contact pool.
    struct Events {
        pub begins: List<BeginRow>,
        pub ends: List<PairRow>,
        /// Ends for the next step to report.
        pub queued_ends: List<PairRow>,
    }
}

impl Events {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            begins: List::new("event.begin", Part::Contacts, sizes.contacts)?,
            ends: List::new("event.end", Part::Contacts, sizes.contacts)?,
            queued_ends: List::new("event.queued_end", Part::Contacts, sizes.contacts)?,
        })
    }
}
