//! Turns the world's events about shapes into events about colliders.
//!
//! It counts the touching shapes of each pair of colliders, and reports only where a step leaves that
//! count on the other side of zero. So neither the links of a chain nor a rebuild cause an event.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::owners::Owners;
use super::paged_map::{MapKey, PagedMap};
use super::{ActiveContacts, Collider, ColliderShape, ContactPair, Entity};
use crate::math::sort;
use crate::{Filter, ShapeId, World, hash64};

/// What a [`ContactEvent`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContactEventKind {
    /// Two solid colliders have come to touch.
    ContactBegin,
    /// They have parted, or one is gone.
    ContactEnd,
    /// A collider has entered a sensor.
    TriggerBegin,
    /// It has left, or one is gone.
    TriggerEnd,
}

/// One side of a [`ContactEvent`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactSide {
    /// Whose collider it is. After an end, the entity may be gone.
    pub entity: Entity,
    /// The collider's place among the body's shapes.
    pub shape: u32,
    /// The collider's category, mask and group.
    pub filter: Filter,
}

/// Two colliders began or ceased to touch. A tick gives its ends and then its begins, each in ascending
/// order of their entities and colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent {
    /// What happened.
    pub kind: ContactEventKind,
    /// The sensor of a trigger, and otherwise the side with the lower entity.
    pub a: ContactSide,
    /// The other side.
    pub b: ContactSide,
    /// From A to B, of unit length. Only a contact's begin has one.
    pub normal: Option<DVec2>,
    /// Where they first touch, in the world (m). Only a contact's begin has one.
    pub point: Option<DVec2>,
}

impl ContactEvent {
    /// A number that tells this event from the others of its tick, and is the same each time that a
    /// rollback brings the event about again. It suits the key of an effect.
    pub fn key(&self) -> u64 {
        let sides = [self.a, self.b].map(|side| [side.entity.0, side.shape.into()]);
        hash64(self.kind as u64, bytemuck::cast_slice(&sides))
    }
}

/// A collider that turns into a sensor makes another pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct PairKey {
    /// In ascending order.
    colliders: [Collider; 2],
    /// If one is a sensor, whether it is the second.
    sensor: Option<bool>,
}

impl MapKey for PairKey {
    fn number(self) -> u64 {
        let [a, b] = self.colliders.map(|collider| collider.entity.0 ^ u64::from(collider.shape) << 40);
        a.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ b
    }
}

impl MapKey for [ShapeId; 2] {
    fn number(self) -> u64 {
        u64::from(self[0].index()).wrapping_mul(0x2545_f491_4f6c_dd1d) ^ u64::from(self[1].index())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pair {
    touches: u32,
    filters: [(u64, u64, i32); 2],
}

fn stored(filter: Filter) -> (u64, u64, i32) {
    (filter.category, filter.mask, filter.group)
}

/// What a step did to a pair.
#[derive(Clone, Copy)]
enum Change {
    /// It has lost a touch, and may have none left.
    Parted,
    /// It is new, with the normal and the point of a solid contact.
    Began(Option<[DVec2; 2]>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contacts {
    /// An end names shapes that may be gone, so each touch remembers its pair.
    touches: PagedMap<[ShapeId; 2], PairKey>,
    /// The pairs that have had their begin.
    pairs: PagedMap<PairKey, Pair>,
    /// Whether `pairs` came from a baseline, and no step has confirmed them yet.
    is_unconfirmed: bool,
    /// Whether the next step's begins are no news.
    is_adopting: bool,
    /// Whether a pair's filters have changed in this tick. The call that reads it has cleared it first, so it is no state.
    #[serde(skip)]
    pub is_refiltered: bool,
}

impl Contacts {
    /// For a world in which all earlier shapes are gone. With no baseline, whatever touches in the
    /// next step counts as having begun already.
    pub(super) fn from_baseline(baseline: Option<&ActiveContacts>) -> Self {
        let mut contacts = Self { is_unconfirmed: true, is_adopting: baseline.is_none(), ..Self::default() };
        for pair in baseline.iter().flat_map(|baseline| &baseline.pairs) {
            let mut colliders = [
                Collider { entity: pair.entity_a, shape: pair.shape_a },
                Collider { entity: pair.entity_b, shape: pair.shape_b },
            ];
            let mut filters =
                [(pair.category_a, pair.mask_a, pair.group_a), (pair.category_b, pair.mask_b, pair.group_b)];
            let is_swapped = colliders[0] > colliders[1];
            if is_swapped {
                colliders.reverse();
                filters.reverse();
            }
            let sensor = pair.is_sensor.then_some(pair.sensor_is_b != is_swapped);
            contacts.pairs.insert(PairKey { colliders, sensor }, Pair { touches: 0, filters });
        }
        contacts
    }

    pub(super) fn active(&self) -> ActiveContacts {
        let pair = |(PairKey { colliders: [a, b], sensor }, pair): (_, &Pair)| {
            let [(category_a, mask_a, group_a), (category_b, mask_b, group_b)] = pair.filters;
            let (is_sensor, sensor_is_b) = (sensor.is_some(), sensor == Some(true));
            let (entity_a, shape_a, entity_b, shape_b) = (a.entity, a.shape, b.entity, b.shape);
            ContactPair {
                entity_a,
                shape_a,
                entity_b,
                shape_b,
                is_sensor,
                sensor_is_b,
                category_a,
                mask_a,
                group_a,
                category_b,
                mask_b,
                group_b,
            }
        };
        ActiveContacts { pairs: self.pairs.sorted().into_iter().map(pair).collect() }
    }

    /// Keeps the stored filters up to date with some entities' colliders, given in ascending order.
    pub(super) fn refilter(&mut self, changed: &[(Entity, &[ColliderShape])]) {
        let filter_of = |collider: Collider| {
            let place = changed.binary_search_by_key(&collider.entity, |&(entity, _)| entity).ok()?;
            changed[place].1.get(collider.shape as usize).map(|shape| stored(shape.filter()))
        };
        let outdated = self.pairs.iter().filter_map(|(_, key, pair)| {
            let filters = [0, 1].map(|side| filter_of(key.colliders[side]).unwrap_or(pair.filters[side]));
            (filters != pair.filters).then_some((key, Pair { filters, ..*pair }))
        });
        for (key, pair) in Vec::from_iter(outdated) {
            self.pairs.insert(key, pair);
            self.is_refiltered = true;
        }
    }

    /// Reads the events of the step that `world` has just taken.
    pub(super) fn read(&mut self, world: &World, owners: &Owners) -> Vec<ContactEvent> {
        let mut changes: Vec<(PairKey, Change)> = Vec::new();
        if std::mem::take(&mut self.is_unconfirmed) {
            self.recover_sensor_sides(world, owners);
            changes.extend(self.pairs.iter().map(|(_, key, _)| (key, Change::Parted)));
        }
        let (solid, sensed) = (world.contact_events(), world.sensor_events());
        let ends = solid
            .ends()
            .map(|end| [end.shape_a, end.shape_b])
            .chain(sensed.ends().map(|end| [end.sensor, end.visitor]));
        for shapes in ends {
            if let Some(key) = self.touches.remove(shapes)
                && let Some(&pair) = self.pairs.get(key)
            {
                self.pairs.insert(key, Pair { touches: pair.touches.saturating_sub(1), ..pair });
                changes.push((key, Change::Parted));
            }
        }
        for begin in solid.begins() {
            let touch = [begin.normal.as_dvec2(), begin.points()[0]];
            changes.extend(self.begin(world, owners, [begin.shape_a, begin.shape_b], Some(touch)));
        }
        sensed
            .begins()
            .for_each(|begin| changes.extend(self.begin(world, owners, [begin.sensor, begin.visitor], None)));
        self.report(changes)
    }

    /// A baseline from elsewhere may not say which side is the sensor.
    fn recover_sensor_sides(&mut self, world: &World, owners: &Owners) {
        for begin in world.sensor_events().begins() {
            if let Some((key, _)) = key_of(owners, [begin.sensor, begin.visitor], true)
                && let Some(pair) = self.pairs.remove(PairKey { sensor: key.sensor.map(|side| !side), ..key })
            {
                self.pairs.insert(key, pair);
            }
        }
    }

    /// `touch` is the normal and the point of a solid contact. Without it, the first shape is a sensor.
    fn begin(
        &mut self,
        world: &World,
        owners: &Owners,
        shapes: [ShapeId; 2],
        touch: Option<[DVec2; 2]>,
    ) -> Option<(PairKey, Change)> {
        let (key, is_swapped) = key_of(owners, shapes, touch.is_none())?;
        let filter =
            |side: usize| world.shape(shapes[side ^ usize::from(is_swapped)]).ok().map(|shape| stored(shape.filter()));
        let (filters, before) = ([filter(0)?, filter(1)?], self.pairs.get(key).copied());
        self.is_refiltered |= before.is_some_and(|pair| pair.filters != filters);
        self.touches.insert(shapes, key);
        self.pairs.insert(key, Pair { touches: before.map_or(0, |pair| pair.touches).saturating_add(1), filters });
        let touch = touch.map(|[normal, point]| [if is_swapped { -normal } else { normal }, point]);
        before.is_none().then_some((key, Change::Began(touch)))
    }

    fn report(&mut self, mut changes: Vec<(PairKey, Change)>) -> Vec<ContactEvent> {
        let is_adopting = std::mem::take(&mut self.is_adopting);
        let order = |&(key, change): &(PairKey, Change)| (matches!(change, Change::Began(_)), key);
        sort::stable(&mut changes, |a, b| order(a).cmp(&order(b)));
        let event = |(key, change): (PairKey, Change)| {
            let (pair, is_begin, touch) = match change {
                Change::Parted if self.pairs.get(key)?.touches == 0 => (self.pairs.remove(key)?, false, None),
                Change::Began(touch) if !is_adopting => (*self.pairs.get(key)?, true, touch),
                _ => return None,
            };
            let kind = match (key.sensor.is_some(), is_begin) {
                (false, true) => ContactEventKind::ContactBegin,
                (false, false) => ContactEventKind::ContactEnd,
                (true, true) => ContactEventKind::TriggerBegin,
                (true, false) => ContactEventKind::TriggerEnd,
            };
            let [a, b] = (if key.sensor == Some(true) { [1, 0] } else { [0, 1] }).map(|side| {
                let (Collider { entity, shape }, (category, mask, group)) = (key.colliders[side], pair.filters[side]);
                ContactSide { entity, shape, filter: Filter { category, mask, group } }
            });
            let (normal, point) = touch.map(|[normal, point]| (normal, point)).unzip();
            Some(ContactEvent { kind, a, b, normal, point })
        };
        changes.into_iter().filter_map(event).collect()
    }
}

/// The pair of two shapes, and whether it has them in the other order. `None` unless both are entities'.
fn key_of(owners: &Owners, shapes: [ShapeId; 2], first_is_sensor: bool) -> Option<(PairKey, bool)> {
    let (a, b) = (owners.get(shapes[0])?, owners.get(shapes[1])?);
    Some((PairKey { colliders: [a.min(b), a.max(b)], sensor: first_is_sensor.then_some(a > b) }, a > b))
}
