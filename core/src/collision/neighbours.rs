//! The solid shapes that may form one surface with a piece of ground. Static pieces all belong together, and kinematic
//! ones to their own body.

use fearless_simd::Fallback;

use crate::math::Aabb;
use crate::state::State;
use crate::store::{Bounds, Tree};
use crate::types::{BodySlot, ShapeSlot};

/// With more, searching the tree is quicker.
const MAX_GATHERED: usize = 16;

pub(super) struct Neighbours {
    piece: ShapeSlot,
    /// The piece's, unless that is static.
    body: Option<BodySlot>,
    /// Within it, the first `count` of the `gathered` are all that there are.
    region: Option<Aabb>,
    gathered: [ShapeSlot; MAX_GATHERED],
    count: usize,
}

impl Neighbours {
    #[inline(always)]
    pub(super) fn of(state: &State, piece: ShapeSlot) -> Self {
        let body = state.shapes.rows[piece].body;
        let body = if state.bodies.rows[body].is_static() { None } else { Some(body) };
        Self { piece, body, region: None, gathered: Default::default(), count: 0 }
    }

    #[inline(always)]
    fn tree<'a>(&self, state: &'a State) -> &'a Tree<ShapeSlot> {
        if self.body.is_none() { &state.shapes.static_tree } else { &state.shapes.movable_tree }
    }

    /// Between the broad phase and the solver, takes the shapes that are paired with `visitor`. Within its fat box, no
    /// other can stop it, so most questions need no search.
    #[inline(always)]
    pub(super) fn gather(&mut self, state: &State, visitor: ShapeSlot) {
        // Some pair has found no room.
        if state.shapes.moved.members().iter().next().is_some() {
            return;
        }
        for (visited, end) in state.contacts.of_shape.of(visitor).enumerate() {
            if visited == MAX_GATHERED {
                return;
            }
            let other = state.contacts.other_shape(end);
            let body = state.shapes.rows[other].body;
            self.gathered[self.count] = other;
            self.count +=
                usize::from((other != self.piece) & (self.body.is_some() | state.bodies.rows[body].is_static()));
        }
        self.region = Some(state.shapes.fat_boxes[visitor]);
    }

    /// Whether one whose fat box overlaps `near` passes `test`.
    #[inline(always)]
    pub(super) fn any(&self, state: &State, near: &Aabb, test: &impl Fn(ShapeSlot) -> bool) -> bool {
        let passes = |other: ShapeSlot| {
            let row = &state.shapes.rows[other];
            state.shapes.fat_boxes[other].overlaps(near)
                && self.body.is_none_or(|body| row.body == body)
                && !row.sensor.get()
                && test(other)
        };
        if self.region.is_some_and(|region| region.contains(near)) {
            self.gathered[..self.count].iter().any(|&other| passes(other))
        } else {
            self.any_in_tree(state, near, &passes)
        }
    }

    #[inline(never)]
    fn any_in_tree(&self, state: &State, near: &Aabb, passes: &dyn Fn(ShapeSlot) -> bool) -> bool {
        let (bounds, mut found) = (Bounds::around(near), false);
        self.tree(state).search(
            |node| node.overlapping(Fallback::new(), bounds),
            |other| found = found || (other != self.piece && passes(other)),
        );
        found
    }
}
