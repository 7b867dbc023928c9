//! The solid shapes that may form one surface with a piece of ground. Static pieces all belong together, and kinematic
//! ones to their own body.

use fearless_simd::Fallback;

use crate::math::{Aabb, Kernels, with_lanes};
use crate::state::State;
use crate::store::{Bounds, Tree};
use crate::types::{BodySlot, ShapeSlot};

/// A tile has eight.
const MAX_GATHERED: usize = 12;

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

    /// Searches the tree once, for all later questions within `region`.
    #[inline(always)]
    pub(super) fn gather(&mut self, state: &State, region: Aabb, kernels: Kernels) {
        let (tree, bounds, mut count) = (self.tree(state), Bounds::around(&region), 0);
        with_lanes!(kernels, simd => tree.search(
            #[inline(always)]
            |node| node.overlapping(simd, bounds),
            #[inline(always)]
            |other| {
                if other != self.piece {
                    self.gathered[count % MAX_GATHERED] = other;
                    count += 1;
                }
            },
        ));
        if count <= MAX_GATHERED {
            self.region = Some(region);
            self.count = count;
        }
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
