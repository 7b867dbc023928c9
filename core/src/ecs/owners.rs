//! The collider that each of the reconciler's shapes stands for.
//!
//! A session serialises the reconciler on every frame. So what is stored is runs of shapes that were made one after
//! another, and a level of many colliders costs as little as one.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::paged_map::{MapKey, PagedMap};
use super::{Collider, Entity};
use crate::ShapeId;
use crate::limits::MAX_CAPACITY;
use crate::store::RawId;

impl MapKey for ShapeId {
    fn number(self) -> u64 {
        self.index().into()
    }
}

/// Shapes of one entity and one generation, whose indices count up from the first's.
#[derive(Clone, Copy)]
struct Run {
    first: Collider,
    len: u32,
    /// From each shape's collider to the next one's: 1, or 0 among the links of a chain.
    stride: u32,
}

fn shape_id(index: u32, generation: u32) -> ShapeId {
    RawId { index, generation }.into()
}

impl Run {
    fn shapes(self, start: ShapeId) -> impl Iterator<Item = ShapeId> {
        (0..self.len).map(move |offset| shape_id(start.index().wrapping_add(offset), start.generation()))
    }

    fn collider(self, offset: u32) -> Collider {
        Collider { shape: self.first.shape.wrapping_add(offset.wrapping_mul(self.stride)), ..self.first }
    }
}

#[derive(Clone, Default)]
pub(super) struct Owners {
    /// By their first shapes.
    runs: PagedMap<ShapeId, Run>,
    /// For each shape, the first of its run.
    starts: PagedMap<ShapeId, ShapeId>,
}

impl Owners {
    fn run_of(&self, shape: ShapeId) -> Option<(ShapeId, Run)> {
        let start = *self.starts.get(shape)?;
        Some((start, *self.runs.get(start)?))
    }

    pub(super) fn get(&self, shape: ShapeId) -> Option<Collider> {
        self.run_of(shape).map(|(start, run)| run.collider(shape.index().wrapping_sub(start.index())))
    }

    /// `shape` must be new.
    pub(super) fn insert(&mut self, shape: ShapeId, collider: Collider) {
        let (mut start, mut run) = (shape, Run { first: collider, len: 1, stride: 0 });
        if let Some((earlier_start, earlier)) = self.run_of(shape_id(shape.index() - 1, shape.generation())) {
            let stride = if earlier.len == 1 { u32::from(collider != earlier.first) } else { earlier.stride };
            let longer = Run { len: earlier.len + 1, stride, ..earlier };
            if longer.collider(earlier.len) == collider {
                (start, run) = (earlier_start, longer);
            }
        }
        self.runs.insert(start, run);
        self.starts.insert(shape, start);
    }

    /// Forgets a shape with the rest of its run. An entity's shapes always go together.
    pub(super) fn remove(&mut self, shape: ShapeId) {
        if let Some((start, run)) = self.run_of(shape) {
            self.runs.remove(start);
            run.shapes(start).for_each(|shape| _ = self.starts.remove(shape));
        }
    }

    /// The first shape of each of an entity's runs.
    pub(super) fn runs_of(&self, entity: Entity) -> Vec<ShapeId> {
        self.runs.iter().filter(|(.., run)| run.first.entity == entity).map(|(_, start, _)| start).collect()
    }
}

/// The stored form is a list of shapes with their colliders. An entry whose shape has index 0 makes the one before it
/// the first of a run: its generation is the run's length, and its collider's place is the stride.
impl Serialize for Owners {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = Vec::new();
        for (start, run) in self.runs.sorted() {
            entries.push((start, run.first));
            if run.len > 1 {
                entries.push((shape_id(0, run.len), Collider { entity: Entity(0), shape: run.stride }));
            }
        }
        entries.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Owners {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut entries = Vec::<(ShapeId, Collider)>::deserialize(deserializer)?.into_iter().peekable();
        let (mut owners, mut in_runs) = (Self::default(), 0);
        while let Some((start, first)) = entries.next() {
            let mut run = Run { first, len: 1, stride: 0 };
            if let Some((marker, stride)) = entries.next_if(|(shape, _)| shape.index() == 0) {
                (run.len, run.stride) = (marker.generation(), stride.shape);
                in_runs += u64::from(run.len);
            }
            // Twice a pool, since shapes that the game has destroyed itself may linger.
            if in_runs > 2 * u64::from(MAX_CAPACITY) {
                return Err(D::Error::custom("a reconciler has more shapes than a world can hold"));
            }
            owners.runs.insert(start, run);
            run.shapes(start).for_each(|shape| owners.starts.insert(shape, start));
        }
        Ok(owners)
    }
}
