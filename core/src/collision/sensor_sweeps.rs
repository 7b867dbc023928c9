//! Swept sensors: finds what they pass through during a step, and begins those overlaps in that step.

use super::paths::{Path, Paths};
use super::sweeps::{is_fast, path_of, sweep_of};
use super::{pairs, touches};
use crate::error::Error;
use crate::math::{Kernels, sort};
use crate::solver::SolverBodies;
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::types::ShapeSlot;

scratch! {
    struct SensorSweeper {
        /// Of the swept sensors that move, and of any shape that moves far enough to skip one.
        movers: Paths,
        candidates: ScratchList<ShapeSlot>,
        hits: ScratchList<[ShapeSlot; 2]>,
    }
}

impl SensorSweeper {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            movers: Paths::new(sizes)?,
            candidates: ScratchList::new(2 * sizes.shapes)?,
            hits: ScratchList::new(sizes.contacts)?,
        })
    }

    /// Runs once the bodies' travel is final, while the tables still hold the poses from before it.
    /// Returns how many overlaps found no room.
    pub(crate) fn run(&mut self, state: &mut State, bodies: &SolverBodies, kernels: Kernels) -> u32 {
        if state.shapes.swept_count[()] == 0 {
            return 0;
        }
        self.find_movers(state, bodies);
        self.find_hits(state, bodies, kernels);
        let (begun, mut dropped) = (state.events.begins.as_slice().len(), 0);
        for &[a, b] in self.hits.iter() {
            let Some(contact) = state.contacts.between([a, b]).or_else(|| pairs::create(state, a, b)) else {
                dropped += 1;
                continue;
            };
            // The next step looks again, and ends the overlap if the shapes have gone on.
            let row = &mut state.contacts.rows[contact];
            (row.point_count, row.outdated, row.slack) = (1, true.into(), 0.0);
            state.contacts.active.insert(contact);
            state.shapes.moved.insert(a);
            touches::begin(state, contact);
        }
        if state.events.begins.as_slice().len() > begun {
            sort::in_place(state.events.begins.unsorted_from(0), |a, b| a.pair.order().cmp(&b.pair.order()));
        }
        dropped
    }

    fn find_movers(&mut self, state: &State, bodies: &SolverBodies) {
        self.movers.list.clear();
        for (row, body) in bodies.iter().filter(|&(row, _)| bodies.travel_of(row) != Default::default()) {
            let shapes = state.shapes.of_body.of(body);
            let movers =
                shapes.filter(|&shape| state.shapes.traits[shape].swept.get() || is_fast(state, bodies, row, shape));
            self.movers.list.extend(movers.map(|shape| Path {
                bounds: path_of(state, bodies, row, shape),
                shape,
                body,
            }));
        }
        self.movers.index();
    }

    /// Lists the pairs that meet and do not overlap already, in ascending order.
    fn find_hits(&mut self, state: &State, bodies: &SolverBodies, kernels: Kernels) {
        self.hits.clear();
        let is_swept = |shape: ShapeSlot| state.shapes.traits[shape].swept.get();
        for &Path { bounds: path, shape, .. } in self.movers.list.iter() {
            state.shapes.near(&path, kernels, &mut self.candidates);
            self.candidates.retain(|&other| state.shapes.fat_boxes[other].overlaps(&path));
            if is_swept(shape) {
                self.movers.crossing(&path, &mut self.candidates);
            }
            let watched = self.candidates.iter().filter(|&&other| is_swept(shape) || is_swept(other));
            let pairs = watched.map(|&other| [shape.min(other), shape.max(other)]);
            self.hits.extend(
                pairs.filter(|&[a, b]| pairs::may_pair(state, a, b) && !state.shapes.meet_at_end_of_step([a, b])),
            );
        }
        sort::in_place(&mut self.hits, Ord::cmp);
        self.hits.dedup();
        self.hits.retain(|&pair| {
            let origin = state.bodies.motion[state.shapes.rows[pair[0]].body].position;
            let [a, b] = pair.map(|shape| sweep_of(state, bodies, shape, origin));
            !state.contacts.between(pair).is_some_and(|contact| state.contacts.rows[contact].is_touching())
                && a.meets(&b)
        });
    }
}
