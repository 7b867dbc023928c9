//! The tables of contacts: pairs of shapes whose fat boxes overlap, touching or not.

use bytemuck::{Pod, Zeroable};

use super::Capacities;
use crate::error::Error;
use crate::geometry::manifold::Manifold;
use crate::math::RelativePose;
use crate::math::domain::{Domain, NON_NEGATIVE};
use crate::math::lanes::Quad;
use crate::store::schema::Layout;
use crate::store::{Adjacency, BitSet, Derived, Flag, Part, Schema, Table, row, tables};
use crate::types::{BodySlot, ContactSlot, End, ShapeSlot};

/// A touching contact's turn in the solver. No two contacts of a dynamic body share one, except
/// for [`Self::OVERFLOW`], where the order of the pairs decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Colour(pub u8);

impl Colour {
    /// Of sensors, and of shapes that do not touch.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const OVERFLOW: Self = Self(1);
    pub(crate) const COUNT: usize = 32;

    /// The colour's bit in a body's mask. The first two have none.
    #[inline]
    pub(crate) fn bit(self) -> u32 {
        (1 << self.0) & !0b11
    }
}

impl Schema for Colour {
    const LAYOUT: &'static Layout = u8::LAYOUT;
}

/// Whether a one-way platform is letting the other shape of a contact through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Passage(u8);

impl Passage {
    pub(crate) const SOLID: Self = Self(0);
    pub(crate) const PASSING: Self = Self(1);
    /// It would be solid, but that the rider was told to drop.
    pub(crate) const DROPPING: Self = Self(2);
}

impl Schema for Passage {
    const LAYOUT: &'static Layout = u8::LAYOUT;
}

row! {
    struct Contact {
        /// A and B, in ascending order.
        shapes: [ShapeSlot; 2],
        /// Zero while the shapes do not touch. A sensor overlap counts one.
        point_count: u8 [Domain::up_to(2.0)],
        /// Whether B carries the manifold's plane.
        plane_on_b: Flag,
        colour: Colour [Domain::up_to(Colour::COUNT as f32 - 1.0)],
        /// Whether the next step must collide the shapes, even if neither is awake.
        outdated: Flag,
        /// How far the shapes may move from `pose` before they are collided again (m).
        slack: f32 [NON_NEGATIVE],
        /// The follower's body in the other's frame, when the shapes were last collided.
        pose: RelativePose,
    }

    /// The impulses of the last substep, which start the next (N·s).
    struct ContactImpulse {
        normal: [f32; 2] [NON_NEGATIVE],
        /// In the plane, friction acts along one line, so both points share it.
        tangent: f32,
        /// Over the whole of the last step.
        total_normal: f32 [NON_NEGATIVE],
    }
}

impl Contact {
    #[inline(always)]
    pub(crate) fn is_touching(&self) -> bool {
        self.point_count > 0
    }
}

/// What a contact needs from its two shapes and bodies, in one place.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContactLink {
    /// The mixed friction, restitution and tangent speed. Then the greatest torque against rolling for each unit of
    /// load (m), or [`Self::INERT`].
    pub material: Quad,
    pub bodies: [BodySlot; 2],
    /// The follower's [`reach`](crate::geometry::Convex::reach).
    pub reach: f32,
    pub dynamic: [Flag; 2],
    pub sensor: Flag,
    /// The follower is the shape whose motion is tracked in the other's frame: never a chain's link,
    /// always a circle, and otherwise the one that a turn moves less.
    pub follower_is_b: Flag,
}

impl ContactLink {
    /// Marks a contact of two characters, which part themselves and which the solver leaves alone.
    pub(crate) const INERT: f32 = -1.0;
}

tables! {
    struct Contacts {
        pub rows: Table<ContactSlot, Contact>,
        /// Zero unless the shapes are solid and touch.
        pub manifolds: Table<ContactSlot, Manifold>,
        pub impulses: Table<ContactSlot, ContactImpulse>,
        /// The last substep's angular impulse on B against rolling (N·m·s).
        pub rolling_impulses: Table<ContactSlot, f32>,
        pub passages: Table<ContactSlot, Passage>,

        pub links: Derived<ContactSlot, ContactLink>,
        pub of_shape: Adjacency<ShapeSlot, End<ContactSlot>>,
        /// The contacts that have a colour.
        pub pressing_of_body: Adjacency<BodySlot, End<ContactSlot>>,
        /// Every contact that is outdated or has an awake body, and others that a step will drop.
        pub active: BitSet<ContactSlot>,
        /// The colours taken at each dynamic body, a bit for each.
        pub colours_of_body: Derived<BodySlot, u32>,
        /// No slot beyond this one is in use.
        last_slot: Derived<(), ContactSlot>,
        /// The free slots below it.
        holes: BitSet<ContactSlot>,
    }
}

impl Contacts {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.contacts as usize + 1;
        Ok(Self {
            rows: Table::new("contact", Part::Contacts, len)?,
            manifolds: Table::new("contact.manifold", Part::Contacts, len)?,
            impulses: Table::new("contact.impulse", Part::Contacts, len)?,
            rolling_impulses: Table::new("contact.rolling_impulse", Part::Contacts, len)?,
            passages: Table::new("contact.passage", Part::Contacts, len)?,
            links: Derived::new(len)?,
            of_shape: Adjacency::new(sizes.shapes as usize + 1, 2 * len)?,
            pressing_of_body: Adjacency::new(sizes.bodies as usize + 1, 2 * len)?,
            active: BitSet::new(len)?,
            colours_of_body: Derived::new(sizes.bodies as usize + 1)?,
            last_slot: Derived::new(1)?,
            holes: BitSet::new(len)?,
        })
    }

    /// Takes the lowest free slot, which follows from the rows alone.
    pub(crate) fn allocate(&mut self, capacity: u32) -> Option<ContactSlot> {
        let hole = self.holes.iter().next();
        if let Some(hole) = hole {
            self.holes.remove(hole);
            return Some(hole);
        }
        (self.last_slot[()].0 < capacity).then(|| {
            self.last_slot[()].0 += 1;
            self.last_slot[()]
        })
    }

    pub(crate) fn release(&mut self, contact: ContactSlot) {
        self.rows.clear(contact);
        self.manifolds.clear(contact);
        self.impulses.clear(contact);
        self.rolling_impulses.clear(contact);
        self.passages.clear(contact);
        self.active.remove(contact);
        self.holes.insert(contact);
    }

    /// Marks a loaded contact's slot as taken. Slots must come in ascending order.
    pub(crate) fn claim(&mut self, contact: ContactSlot) {
        for hole in self.last_slot[()].0 + 1..contact.0 {
            self.holes.insert(ContactSlot(hole));
        }
        self.last_slot[()] = contact;
    }

    /// Puts `contacts` in the order of their pairs, which unlike that of their slots is the same in every history.
    pub(crate) fn sort_by_pair(&self, contacts: &mut [ContactSlot]) {
        contacts.sort_unstable_by_key(|&contact| {
            let [a, b] = self.rows[contact].shapes;
            u64::from(a.0) << u32::BITS | u64::from(b.0)
        });
    }

    /// The live contacts, in ascending order of slot.
    pub(crate) fn iter(&self) -> impl Iterator<Item = ContactSlot> {
        self.rows.keys()
    }

    #[inline(always)]
    pub(crate) fn other_shape(&self, end: End<ContactSlot>) -> ShapeSlot {
        self.rows[end.slot].shapes[1 - end.side]
    }

    /// The contact of two shapes.
    pub(crate) fn between(&self, [a, b]: [ShapeSlot; 2]) -> Option<ContactSlot> {
        for (of_a, of_b) in self.of_shape.side_by_side([a, b]) {
            if self.other_shape(of_a) == b {
                return Some(of_a.slot);
            } else if self.other_shape(of_b) == a {
                return Some(of_b.slot);
            }
        }
        None
    }

    /// Whether the shapes touch and push each other.
    #[inline(always)]
    pub(crate) fn is_pressing(&self, contact: ContactSlot) -> bool {
        self.rows[contact].colour != Colour::NONE
    }
}
