//! Reading the last step's events and the present contacts.

use std::fmt;

use super::World;
use crate::collision::touches;
use crate::math::with_default_float_mode;
use crate::state::{PairRow, State};
use crate::types::{ContactBegin, ContactData, ContactEnd, ContactSlot, Crush, JointBreak, SensorEvent};

impl World {
    /// The solid contacts that began and ended in the last step.
    ///
    /// Every begin gets exactly one end, whatever ends the touch. A pair can end and begin anew in
    /// one step, so handle the ends first. A restore brings back that frame's events, and a
    /// resimulated step reports its events again.
    #[doc(alias = "m2World_GetContactEvents")]
    pub fn contact_events(&self) -> ContactEvents<'_> {
        ContactEvents(self.state())
    }

    /// The shapes that entered and left sensors in the last step, under the rules of
    /// [`Self::contact_events`]. A sensor sees shapes of every kind of body, but other sensors only if
    /// it was [made to](crate::ShapeDef::sees_sensors). Two that see each other each get an event.
    #[doc(alias = "m2World_GetSensorEvents")]
    pub fn sensor_events(&self) -> SensorEvents<'_> {
        SensorEvents(self.state())
    }

    /// The joints that broke in the last step, in ascending order of index.
    #[doc(alias = "m2World_GetJointEvents")]
    pub fn joint_breaks(&self) -> impl Iterator<Item = JointBreak> {
        let step = last_step(self.state());
        let rows = self.state().joints.breaks.as_slice().iter();
        rows.map(move |row| JointBreak { joint: row.joint.into(), step, force: row.force, torque: row.torque })
    }

    /// Every awake body's [`crush`](crate::Body::crush), in ascending order of index.
    pub fn crushes(&self) -> impl Iterator<Item = Crush> {
        self.moving_bodies().filter_map(|body| body.crush())
    }

    /// Every solid contact that touches, in the order of the pairs.
    #[doc(alias = "m2World_GetContactData")]
    pub fn contacts(&self) -> impl Iterator<Item = ContactData> {
        contacts_in_order(self.state(), self.state().contacts.iter().collect())
    }
}

pub(super) fn contacts_in_order(state: &State, mut contacts: Vec<ContactSlot>) -> impl Iterator<Item = ContactData> {
    contacts.retain(|&contact| state.contacts.is_pressing(contact));
    state.contacts.sort_by_pair(&mut contacts);
    contacts.into_iter().map(|contact| with_default_float_mode(|| touches::describe(state, contact)))
}

fn last_step(state: &State) -> u64 {
    state.clock[()].steps.wrapping_sub(1)
}

/// From [`World::contact_events`]. Both lists are in ascending order of the pairs' indices.
#[derive(Clone, Copy)]
pub struct ContactEvents<'world>(&'world State);

impl<'world> ContactEvents<'world> {
    /// The contacts that began.
    pub fn begins(self) -> impl Iterator<Item = ContactBegin> + 'world {
        let solid = self.0.events.begins.as_slice().iter().filter(|row| !row.pair.has_sensor());
        solid.map(move |row| ContactBegin {
            shape_a: row.pair.shapes[0].into(),
            shape_b: row.pair.shapes[1].into(),
            step: last_step(self.0),
            normal: row.normal,
            approach_speed: row.approach_speed,
            points: row.points,
            point_count: row.point_count,
        })
    }

    /// The contacts that ended.
    pub fn ends(self) -> impl Iterator<Item = ContactEnd> + 'world {
        let solid = self.0.events.ends.as_slice().iter().filter(|pair| !pair.has_sensor());
        solid.map(move |pair| ContactEnd {
            shape_a: pair.shapes[0].into(),
            shape_b: pair.shapes[1].into(),
            step: last_step(self.0),
        })
    }
}

/// From [`World::sensor_events`]. Both lists are in ascending order of the pairs' indices.
#[derive(Clone, Copy)]
pub struct SensorEvents<'world>(&'world State);

impl<'world> SensorEvents<'world> {
    /// The shapes that entered a sensor.
    pub fn begins(self) -> impl Iterator<Item = SensorEvent> + 'world {
        self.0.events.begins.as_slice().iter().flat_map(move |row| self.events(row.pair))
    }

    /// The shapes that left a sensor.
    pub fn ends(self) -> impl Iterator<Item = SensorEvent> + 'world {
        self.0.events.ends.as_slice().iter().flat_map(move |&pair| self.events(pair))
    }

    fn events(self, pair: PairRow) -> impl Iterator<Item = SensorEvent> + 'world {
        (0..2).filter(move |&side| pair.sees[side].get()).map(move |side| SensorEvent {
            sensor: pair.shapes[side].into(),
            visitor: pair.shapes[1 - side].into(),
            step: last_step(self.0),
        })
    }
}

macro_rules! debug_as_lists {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (begins, ends): (Vec<_>, Vec<_>) = (self.begins().collect(), self.ends().collect());
                f.debug_struct(stringify!($name)).field("begins", &begins).field("ends", &ends).finish()
            }
        }
    )*};
}
debug_as_lists!(ContactEvents, SensorEvents);
