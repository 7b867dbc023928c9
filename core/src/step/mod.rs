//! The stages of a step, in order.

mod profiler;

pub(crate) use profiler::Profiler;

use crate::collision::{BroadPhase, EndOfStepSensors, NarrowPhase, SensorSweeper, Sweeper, fat_boxes};
use crate::error::Error;
use crate::fluid::{ParticleSolver, Water};
use crate::math::Kernels;
use crate::objects::{bodies, joints};
use crate::reuse::{Reuse, Workload};
use crate::solver::Solver;
use crate::state::{Capacities, Colour, State};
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
        (kernels, workers): (Kernels, Workers),
        reuse: &mut Reuse,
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
        reuse.collide(state, &mut self.narrow_phase, timing, (kernels, workers));
        profiler.charge(|profile| &mut profile.contacts);
        // After it, so that a floating body that has just been woken keeps its lift.
        self.water.apply(state, &mut self.listed_bodies, dt);
        profiler.charge(|profile| &mut profile.fluids);

        let NarrowPhase { pressing, colours, joints, .. } = &self.narrow_phase;
        count_constraints(colours, joints.len(), &mut report);
        let moving = self.solver.bodies.list(&mut state.bodies);
        let work =
            reuse.divide(state, moving, Workload { contacts: pressing, colours, joints }, self.water.light_floats());
        self.solver.bodies.load(state, timing, workers);
        self.water.steady_light_floats(&mut self.solver.bodies);
        self.solver.prepare(state, (work.contacts, work.colours), work.joints, timing, (kernels, workers));
        let bounce_threshold = state.settings[()].bounce_threshold();
        (0..substeps).for_each(|_| self.solver.substep(timing, bounce_threshold, kernels, workers));
        profiler.charge(|profile| &mut profile.solve);
        let unseen = reuse.sweep(
            state,
            &mut self.solver.bodies,
            |state, bodies| self.sweeper.run(state, bodies, timing, kernels),
            |state, bodies| self.sensor_sweeper.run(state, bodies, kernels),
        );
        report.contacts_dropped = report.contacts_dropped.saturating_add(unseen);
        profiler.charge(|profile| &mut profile.sweeps);
        let any_rested = self.solver.finish(state, timing, kernels);
        report.bodies_capped = self.solver.bodies.capped_count();
        profiler.charge(|profile| &mut profile.solve);
        if any_rested {
            self.solver.sleep_rested(state);
        }
        profiler.charge(|profile| &mut profile.sleep);
        reuse.finish(state, &self.solver.bodies, self.sweeper.paths(), kernels);
        profiler.charge(|profile| &mut profile.solve);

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

/// `colours` are those of the contacts.
fn count_constraints(colours: &[Colour], joints: usize, report: &mut StepReport) {
    report.constraints = (colours.len() + joints) as u32;
    report.overflow_constraints = colours.iter().map(|&colour| u32::from(colour == Colour::OVERFLOW)).sum();
    report.colours = colours.iter().fold(0, |used, colour| used | colour.bit()).count_ones();
}
