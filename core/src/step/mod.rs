//! The stages of a step, in order.

use crate::collision::{NarrowPhase, PairFinder, fat_boxes};
use crate::error::Error;
use crate::math::Kernels;
use crate::solver::{Solver, Timing, scratch};
use crate::state::{Capacities, State};
use crate::types::StepReport;

scratch! {
    struct Stepper {
        pairs: PairFinder,
        narrow_phase: NarrowPhase,
        solver: Solver,
    }
}

impl Stepper {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self { pairs: PairFinder::new(sizes)?, narrow_phase: NarrowPhase::new(sizes)?, solver: Solver::new(sizes)? })
    }

    pub(crate) fn step(&mut self, state: &mut State, dt: f32, substeps: u32, kernels: Kernels) -> StepReport {
        let timing = Timing::new(dt, substeps, state.clock[()].substep);

        let contacts_dropped = self.pairs.update(state, kernels);
        self.narrow_phase.update(state, kernels);

        self.solver.prepare(state, &self.narrow_phase.pressing, &self.narrow_phase.joints, timing, kernels);
        (0..substeps).for_each(|_| self.solver.substep(timing, kernels));
        self.solver.finish(state, timing, kernels);

        // Here and not at the start of the next step, so that queries in between are right.
        for (row, body) in self.solver.bodies.iter() {
            fat_boxes::follow(state, body, self.solver.bodies.displacement(row));
        }

        let clock = &mut state.clock[()];
        (clock.steps, clock.substep) = (clock.steps.wrapping_add(1), timing.h);
        StepReport { contacts_dropped }
    }
}
