//! Graph colouring, which fixes the order in which each body's constraints are solved.
//!
//! A colour depends only on the colours taken at the constraint's own dynamic bodies, so nothing
//! elsewhere in the world can change an island's order.

use crate::state::{Colour, Contacts};
use crate::types::{ContactSlot, End};

/// The last colours are kept for contacts with immovable bodies. Those are then solved last, and
/// win against whatever presses a body into the ground.
const RESERVED: u32 = 0xf << (Colour::COUNT - 4);

/// Colours a contact that has begun to touch.
pub(crate) fn assign(contacts: &mut Contacts, contact: ContactSlot) {
    let link = contacts.links[contact];
    let taken = link.bodies.iter().fold(0b11, |taken, &body| taken | contacts.colours_of_body[body]);
    let colour = if link.dynamic[0].get() && link.dynamic[1].get() {
        (taken | RESERVED).trailing_ones()
    } else {
        (!taken).checked_ilog2().unwrap_or(u32::BITS)
    };
    contacts.rows[contact].colour = if colour < u32::BITS { Colour(colour as u8) } else { Colour::OVERFLOW };
    register(contacts, contact);
}

/// Derives what follows from a contact's having a colour.
pub(crate) fn register(contacts: &mut Contacts, contact: ContactSlot) {
    toggle(contacts, contact);
    for side in 0..2 {
        contacts.pressing_of_body.push(contacts.links[contact].bodies[side], End { slot: contact, side });
    }
}

pub(crate) fn release(contacts: &mut Contacts, contact: ContactSlot) {
    if contacts.is_pressing(contact) {
        toggle(contacts, contact);
        for side in 0..2 {
            contacts.pressing_of_body.remove(contacts.links[contact].bodies[side], End { slot: contact, side });
        }
        contacts.rows[contact].colour = Colour::NONE;
    }
}

/// Flips the contact's colour in the masks of its dynamic bodies.
fn toggle(contacts: &mut Contacts, contact: ContactSlot) {
    let (link, bit) = (contacts.links[contact], contacts.rows[contact].colour.bit());
    for side in 0..2 {
        if link.dynamic[side].get() && bit != 0 {
            contacts.colours_of_body[link.bodies[side]] ^= bit;
        }
    }
}

/// Copies `items` to `sorted` by ascending colour, keeping their order within a colour. Returns
/// where each colour ends.
#[inline]
pub(super) fn sort_by_colour<T: Copy>(items: &[T], colours: &[Colour], sorted: &mut [T]) -> [usize; Colour::COUNT] {
    let bucket = |colour: &Colour| usize::from(colour.0) % Colour::COUNT;
    let mut next = [0; Colour::COUNT];
    colours.iter().for_each(|colour| next[bucket(colour)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for (&item, colour) in items.iter().zip(colours) {
        let place = &mut next[bucket(colour)];
        sorted[*place] = item;
        *place += 1;
    }
    next
}
