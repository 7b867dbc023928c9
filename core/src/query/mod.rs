//! Questions about where the shapes are. The trees only propose candidates, so no answer depends
//! on the order of visits.

pub(crate) mod casts;
mod mover;
pub(crate) mod overlaps;

use glam::DVec2;
pub use mover::{clip_mover_velocity, solve_mover};

use crate::geometry::{Convex, Placed};
use crate::math::{Position, Transform};
use crate::state::State;
use crate::types::{QueryFilter, ShapeSlot};

/// A shape that is no part of the world, where a query holds it.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub convex: Convex,
    pub transform: Transform,
}

impl Probe {
    pub(crate) fn point(position: Position) -> Self {
        Self { convex: Convex::from_points(&[glam::Vec2::ZERO], 0.0), transform: Transform::at(position) }
    }

    /// A shape of the world and this probe, both about the origin of the shape's body, and that origin.
    fn beside(&self, state: &State, shape: ShapeSlot) -> (Placed, Placed, Position) {
        let Transform { position, rotation } = state.bodies.transform(state.shapes.rows[shape].body);
        // Bounded so that squares stay finite. Nothing that far away is near or can be reached.
        let offset = (self.transform.position - position).map(|axis| crate::math::clamp(axis, -1e100, 1e100));
        (
            Placed::new(&state.shapes.convex[shape], DVec2::ZERO, rotation),
            Placed::new(&self.convex, offset, self.transform.rotation),
            position,
        )
    }

    /// Like [`Self::beside`], but `None` for a chain's link that the probe is behind.
    fn facing(&self, state: &State, shape: ShapeSlot) -> Option<(Placed, Placed, Position)> {
        let pair = self.beside(state, shape);
        (!state.shapes.convex[shape].is_one_sided() || !pair.0.has_behind(pair.1.middle())).then_some(pair)
    }
}

pub(crate) fn is_seen(state: &State, shape: ShapeSlot, filter: QueryFilter) -> bool {
    let row = &state.shapes.rows[shape];
    filter.sees(row.filter(), row.sensor.get())
}
