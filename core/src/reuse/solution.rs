//! All that the solver read and wrote in one step, island by island.

use bytemuck::Zeroable;

use super::lists::{contact_room, memory_of, same, start};
use crate::collision::Path;
use crate::geometry::manifold::Manifold;
use crate::math::{Aabb, Kernels, with_lanes};
use crate::solver::{Course, SolverBodies};
use crate::state::{
    Body, Colour, Contact, ContactImpulse, Joint, JointDrive, JointImpulse, JointSetup, Load, Motion, State,
};
use crate::store::{Bounds, Key};
use crate::types::{BodySlot, ContactSlot, JointSlot, ShapeSlot};

/// An island with more than this share of the moving bodies is the likeliest to be touched, and leaves little to gain.
const MAX_ISLAND_SHARE: [usize; 2] = [3, 4];
/// So few cost little to record, whatever their islands.
const FEW_BODIES: usize = 64;

/// What the solver of a step works on.
#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    /// The solid contacts that touch, and the colour of each.
    pub contacts: &'a [ContactSlot],
    pub colours: &'a [Colour],
    /// In ascending order.
    pub joints: &'a [JointSlot],
}

/// The place of its first body among the recorded ones, plus one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Island(pub u32);

impl Island {
    /// Of a body that is in none. It is never reused.
    pub(super) const NONE: Self = Self(0);
}

/// Each dynamic body that a step moves.
#[derive(Clone, Copy)]
pub(super) struct BodyEntry {
    pub slot: BodySlot,
    pub island: Island,
    /// Those of its contacts. If these are the same, and so is each recorded contact, it has no others.
    pub colours: u32,
    pub row: Body,
    pub load: Load,
    pub before: Motion,
}

#[derive(Clone, Copy)]
pub(super) struct BodyOutcome {
    pub after: Motion,
    pub course: Course,
    pub fell_asleep: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ContactEntry {
    /// Where it was last found.
    pub slot: ContactSlot,
    pub island: Island,
    pub shapes: [ShapeSlot; 2],
    pub form: [u8; 3],
    pub manifold: Manifold,
    pub before: Impulses,
    pub after: Impulses,
}

/// With that against rolling.
pub(super) type Impulses = (ContactImpulse, f32);

/// What the solver reads of a contact's row.
#[inline(always)]
pub(super) fn form_of(row: &Contact) -> [u8; 3] {
    [row.point_count, row.plane_on_b.get().into(), row.colour.0]
}

#[derive(Clone, Copy)]
pub(super) struct JointEntry {
    pub slot: JointSlot,
    pub island: Island,
    pub row: Joint,
    pub drive: JointDrive,
    /// Its place among the setups.
    pub setup: u32,
    pub before: JointImpulse,
    pub after: JointImpulse,
}

/// A body that is not dynamic, which an island rests on or hangs from.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub slot: BodySlot,
    pub island: Island,
    pub motion: Motion,
    pub is_moving: bool,
}

#[inline(always)]
pub(super) fn is_moving(state: &State, body: BodySlot) -> bool {
    state.bodies.awake.contains(body) && !state.bodies.is_frozen(body)
}

#[derive(Clone, Default)]
pub(super) struct Solution {
    /// In ascending order of slot, each with its outcome.
    pub bodies: Vec<BodyEntry>,
    pub outcomes: Vec<BodyOutcome>,
    pub contacts: Vec<ContactEntry>,
    /// In ascending order of slot.
    pub joints: Vec<JointEntry>,
    /// The first is zero, as that of most joints is.
    pub setups: Vec<JointSetup>,
    pub anchors: Vec<Anchor>,
    /// Where each fast shape was swept against static ones.
    pub paths: Vec<(Island, Aabb)>,
    /// Those whose outcome rests on more than is recorded.
    pub uncertain: Vec<Island>,
}

/// Working memory.
#[derive(Clone, Default)]
pub(super) struct Islands {
    /// By slot. It is [`Island::NONE`] between steps.
    of_body: Vec<Island>,
    /// A union-find over the islands.
    parents: Vec<u32>,
    sizes: Vec<u32>,
    candidates: Vec<ShapeSlot>,
}

impl Islands {
    #[inline(always)]
    fn of(&self, body: BodySlot) -> Island {
        self.of_body.get(body.index()).copied().unwrap_or(Island::NONE)
    }

    /// Of a constraint: that of whichever side has one.
    #[inline(always)]
    fn of_either(&self, bodies: [BodySlot; 2]) -> Island {
        Island(self.of(bodies[0]).0.max(self.of(bodies[1]).0))
    }

    /// Gives recorded bodies their islands.
    fn assign(&mut self, bodies: &[BodyEntry]) {
        self.of_body
            .resize(self.of_body.len().max(bodies.last().map_or(0, |last| last.slot.index() + 1)), Island::NONE);
        bodies.iter().for_each(|entry| self.of_body[entry.slot.index()] = entry.island);
    }

    fn unassign(&mut self, bodies: &[BodyEntry]) {
        bodies.iter().for_each(|entry| self.of_body[entry.slot.index()] = Island::NONE);
    }

    /// Joins the bodies, each of which is an island so far. Returns the size of the largest.
    fn find(&mut self, state: &State, bodies: &mut [BodyEntry], work: Workload) -> usize {
        self.assign(bodies);
        self.parents.clear();
        self.parents.extend(0..=bodies.len() as u32);
        work.contacts.iter().for_each(|&contact| self.join(state.contacts.links[contact].bodies));
        work.joints.iter().for_each(|&joint| self.join(state.joints.rows[joint].bodies));
        self.sizes.clear();
        self.sizes.resize(self.parents.len(), 0);
        for entry in bodies.iter_mut() {
            entry.island = Island(self.root(entry.island.0));
            self.sizes[entry.island.0 as usize] += 1;
        }
        self.assign(bodies);
        self.sizes.iter().max().map_or(0, |&size| size as usize)
    }

    #[inline(always)]
    fn join(&mut self, bodies: [BodySlot; 2]) {
        let (a, b) = (self.of(bodies[0]), self.of(bodies[1]));
        if a != Island::NONE && b != Island::NONE {
            let (a, b) = (self.root(a.0), self.root(b.0));
            self.parents[a.max(b) as usize] = a.min(b);
        }
    }

    #[inline(always)]
    fn root(&mut self, mut island: u32) -> u32 {
        while self.parents[island as usize] != island {
            self.parents[island as usize] = self.parents[self.parents[island as usize] as usize];
            island = self.parents[island as usize];
        }
        island
    }

    pub(super) fn memory_bytes(&self) -> usize {
        memory_of(&self.of_body) + memory_of(&self.parents) + memory_of(&self.sizes) + memory_of(&self.candidates)
    }
}

impl Solution {
    pub(super) fn island_of(&self, body: BodySlot) -> Island {
        self.bodies
            .binary_search_by_key(&body, |entry| entry.slot)
            .map_or(Island::NONE, |place| self.bodies[place].island)
    }

    /// Before the solver is loaded. Returns false, and needs no [`Self::finish`], if one island has most of the `bodies`.
    pub(super) fn begin(
        &mut self,
        state: &State,
        bodies: &[BodySlot],
        work: Workload,
        light_floats: impl Iterator<Item = BodySlot>,
        islands: &mut Islands,
    ) -> bool {
        start(&mut self.bodies, bodies.len());
        for &slot in bodies.iter().filter(|&&body| state.bodies.rows[body].is_dynamic()) {
            self.bodies.push(BodyEntry {
                slot,
                island: Island(self.bodies.len() as u32 + 1),
                colours: state.contacts.colours_of_body[slot],
                row: state.bodies.rows[slot],
                load: state.bodies.loads[slot],
                before: state.bodies.motion[slot],
            });
        }
        let largest = islands.find(state, &mut self.bodies, work);
        if largest > FEW_BODIES && largest * MAX_ISLAND_SHARE[1] > self.bodies.len() * MAX_ISLAND_SHARE[0] {
            islands.unassign(&self.bodies);
            return false;
        }
        self.uncertain.clear();
        self.uncertain.extend(light_floats.map(|body| islands.of(body)));
        self.uncertain.extend(self.bodies.iter().filter(|entry| entry.row.is_bullet()).map(|entry| entry.island));
        self.anchors.clear();
        self.add_contacts(state, work.contacts, islands);
        self.add_joints(state, work.joints, islands);
        true
    }

    fn add_contacts(&mut self, state: &State, contacts: &[ContactSlot], islands: &Islands) {
        start(&mut self.contacts, contact_room(contacts.len(), self.bodies.len()));
        for &slot in contacts {
            let (row, link) = (&state.contacts.rows[slot], &state.contacts.links[slot]);
            let island = islands.of_either(link.bodies);
            if row.colour == Colour::OVERFLOW {
                self.uncertain.push(island);
            }
            // A static shape cannot move without an edit.
            if link.bodies.iter().all(|&body| !state.bodies.rows[body].is_static()) {
                self.add_anchor(state, link.bodies, islands);
            }
            let impulses = (state.contacts.impulses[slot], state.contacts.rolling_impulses[slot]);
            let (shapes, form, manifold) = (row.shapes, form_of(row), state.contacts.manifolds[slot]);
            self.contacts.push(ContactEntry {
                slot,
                island,
                shapes,
                form,
                manifold,
                before: impulses,
                after: impulses,
            });
        }
    }

    fn add_joints(&mut self, state: &State, joints: &[JointSlot], islands: &Islands) {
        start(&mut self.joints, joints.len());
        self.setups.clear();
        self.setups.push(JointSetup::zeroed());
        for &slot in joints {
            let row = state.joints.rows[slot];
            self.add_anchor(state, row.bodies, islands);
            let mut setup = 0;
            if !same(&state.joints.setups[slot], &self.setups[0]) {
                setup = self.setups.len() as u32;
                self.setups.push(state.joints.setups[slot]);
            }
            self.joints.push(JointEntry {
                slot,
                island: islands.of_either(row.bodies),
                row,
                drive: state.joints.drives[slot],
                setup,
                before: state.joints.impulses[slot],
                after: JointImpulse::zeroed(),
            });
        }
    }

    /// Notes the side of a constraint that is in no island, if the other is.
    #[inline(always)]
    fn add_anchor(&mut self, state: &State, bodies: [BodySlot; 2], islands: &Islands) {
        let (slot, island) = match [islands.of(bodies[0]), islands.of(bodies[1])] {
            [Island::NONE, Island::NONE] => return,
            [Island::NONE, island] => (bodies[0], island),
            [island, Island::NONE] => (bodies[1], island),
            _ => return,
        };
        if state.bodies.rows[slot].is_dynamic() {
            // It is frozen, and constraints read its mass.
            self.uncertain.push(island);
        } else {
            self.anchors.push(Anchor {
                slot,
                island,
                motion: state.bodies.motion[slot],
                is_moving: is_moving(state, slot),
            });
        }
    }

    /// Once the rested islands sleep, and before any joint breaks.
    pub(super) fn finish(
        &mut self,
        state: &State,
        solved: &SolverBodies,
        paths: &[Path],
        islands: &mut Islands,
        kernels: Kernels,
    ) {
        start(&mut self.outcomes, self.bodies.len());
        for (row, body) in solved.iter().filter(|&(_, body)| islands.of(body) != Island::NONE) {
            let (after, fell_asleep) = (state.bodies.motion[body], !state.bodies.awake.contains(body));
            self.outcomes.push(BodyOutcome { after, course: solved.course(row), fell_asleep });
            if solved.is_capped(row) {
                self.uncertain.push(islands.of(body));
            }
        }
        for entry in &mut self.contacts {
            entry.after = (state.contacts.impulses[entry.slot], state.contacts.rolling_impulses[entry.slot]);
        }
        self.joints.iter_mut().for_each(|entry| entry.after = state.joints.impulses[entry.slot]);
        self.paths.clear();
        for path in paths {
            let island = islands.of(path.body);
            self.paths.push((island, path.bounds));
            if meets_one_way(state, path, &mut islands.candidates, kernels) {
                self.uncertain.push(island);
            }
        }
        islands.unassign(&self.bodies);
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let constraints =
            memory_of(&self.contacts) + memory_of(&self.joints) + memory_of(&self.setups) + memory_of(&self.anchors);
        memory_of(&self.bodies)
            + memory_of(&self.outcomes)
            + constraints
            + memory_of(&self.paths)
            + memory_of(&self.uncertain)
    }
}

/// Whether a one-way platform stops a sweep depends on who is dropping through what.
fn meets_one_way(state: &State, path: &Path, candidates: &mut Vec<ShapeSlot>, kernels: Kernels) -> bool {
    if state.shapes.traits.used().is_empty() {
        return false;
    }
    candidates.clear();
    candidates.push(path.shape);
    with_lanes!(kernels, simd => state.shapes.static_tree.overlaps(simd, Bounds::around(&path.bounds), candidates));
    candidates.iter().any(|&shape| state.shapes.traits[shape].one_way != glam::Vec2::ZERO)
}
