//! The stages of a step, in order.

mod profiler;

pub(crate) use profiler::Profiler;

use crate::collision::{BroadPhase, EndOfStepSensors, NarrowPhase, SensorSweeper, Sweeper, fat_boxes};
use crate::error::Error;
use crate::fluid::{ParticleSolver, Water};
use crate::math::Kernels;
use crate::objects::{bodies, joints};
use crate::solver::Solver;
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::threads::Workers;
use crate::types::{BodySlot, StepReport, Timing};

scratch! {
    struct Stepper {
        broad_phase: BroadPhase,
        particles: ParticleSolver,
        water: Water,
        narrow_phase: NarrowPhase,
        listed_bodies: ScratchList<BodySlot>,
        solver: Solver,
        sweeper: Sweeper,
        sensor_sweeper: SensorSweeper,
        end_of_step: EndOfStepSensors,
    }
}

impl Stepper {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            broad_phase: BroadPhase::new(sizes)?,
            particles: ParticleSolver::new(sizes)?,
            water: Water::new(sizes)?,
            narrow_phase: NarrowPhase::new(sizes)?,
            listed_bodies: ScratchList::new(sizes.bodies)?,
            solver: Solver::new(sizes)?,
            sweeper: Sweeper::new(sizes)?,
            sensor_sweeper: SensorSweeper::new(sizes)?,
            end_of_step: EndOfStepSensors::new(sizes)?,
        })
    }

    pub(crate) fn step(
        &mut self,
        state: &mut State,
        dt: f32,
        substeps: u32,
        kernels: Kernels,
        workers: Workers,
        profiler: &mut Profiler,
    ) -> StepReport {
        let timing = Timing::new(dt, substeps, state.clock[()].substep);
        profiler.start();

        let mut report =
            StepReport { contacts_dropped: self.broad_phase.update(state, kernels), ..StepReport::default() };
        profiler.charge(|profile| &mut profile.pairs);
        // Before the narrow phase, which then wakes the islands of the bodies that particles hit.
        self.particles.step(state, dt, kernels, &mut report);
        profiler.charge(|profile| &mut profile.fluids);
        self.narrow_phase.update(state, dt, kernels, workers);
        profiler.charge(|profile| &mut profile.contacts);
        // After it, so that a floating body that has just been woken keeps its lift.
        self.water.apply(state, &mut self.listed_bodies, dt);
        profiler.charge(|profile| &mut profile.fluids);

        self.solver.bodies.load(state, timing, workers);
        self.water.steady_light_floats(&mut self.solver.bodies);
        self.solver.prepare(
            state,
            (&self.narrow_phase.pressing, &self.narrow_phase.colours),
            &self.narrow_phase.joints,
            timing,
            (kernels, workers),
            &mut report,
        );
        let bounce_threshold = state.settings[()].bounce_threshold();
        (0..substeps).for_each(|_| self.solver.substep(timing, bounce_threshold, kernels, workers));
        profiler.charge(|profile| &mut profile.solve);
        self.sweeper.run(state, &mut self.solver.bodies, timing, kernels);
        let unseen = self.sensor_sweeper.run(state, &self.solver.bodies, kernels);
        report.contacts_dropped = report.contacts_dropped.saturating_add(unseen);
        profiler.charge(|profile| &mut profile.sweeps);
        let any_rested = self.solver.finish(state, timing, kernels);
        report.bodies_capped = self.solver.bodies.capped_count();
        profiler.charge(|profile| &mut profile.solve);
        if any_rested {
            self.solver.sleep_rested(state);
        }
        profiler.charge(|profile| &mut profile.sleep);

        let clock = &mut state.clock[()];
        (clock.steps, clock.substep) = (clock.steps.wrapping_add(1), timing.h);
        joints::break_overloaded(state, &self.narrow_phase.joints);
        bodies::age_overrides(state, &mut self.listed_bodies);
        // Here and not at the start of the next step, so that queries in between are right.
        for (row, body) in self.solver.bodies.iter() {
            fat_boxes::follow(state, body, self.solver.bodies.travel_of(row).0);
        }
        let unseen = self.end_of_step.run(state, dt, kernels);
        report.contacts_dropped = report.contacts_dropped.saturating_add(unseen);
        profiler.charge(|profile| &mut profile.pairs);
        report
    }
}
