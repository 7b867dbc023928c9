//! The soft-step solver (Catto, "Solver2D", 2024), eight constraints at a time.
//!
//! Each substep makes its bounces, integrates velocities, applies the last impulses again (warm starting), solves with
//! a soft push against position errors, integrates positions, and solves once more without the
//! push, which removes the energy that it added. Joints come before contacts in every pass.

mod bodies;
mod bounces;
pub(crate) mod colours;
mod contact_kernel;
mod contacts;
mod hubs;
mod islands;
mod joint_batches;
mod joint_builder;
mod joint_kernels;
mod joints;
mod phases;
mod rolling;
mod scalar_row;
mod schedule;
mod sparse;
mod spatial;

pub(crate) use bodies::{Course, SolverBodies};

use crate::error::Error;
use crate::math::Kernels;
use crate::state::{Capacities, Colour, State};
use crate::store::scratch;
use crate::threads::Workers;
use crate::types::{ContactSlot, JointSlot, Timing};

scratch! {
    struct Solver {
        pub bodies: SolverBodies,
        contacts: contacts::ContactSolver,
        joints: joints::JointSolver,
        islands: islands::IslandFinder,
    }
}

impl Solver {
    pub(crate) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self {
            bodies: SolverBodies::new(sizes)?,
            contacts: contacts::ContactSolver::new(sizes)?,
            joints: joints::JointSolver::new(sizes)?,
            islands: islands::IslandFinder::new(sizes)?,
        })
    }

    /// Readies the constraints, once the bodies are loaded. Contacts, each with its colour, may come in any order;
    /// joints must be in ascending order.
    pub(crate) fn prepare(
        &mut self,
        state: &mut State,
        contacts: (&[ContactSlot], &[Colour]),
        joints: &[JointSlot],
        timing: Timing,
        (kernels, workers): (Kernels, Workers),
    ) {
        self.joints.prepare(state, &mut self.bodies, joints, timing, kernels);
        self.contacts.order(state, &self.bodies, contacts, workers.thresholds);
        self.contacts.prepare(state, &self.bodies, timing, kernels, workers);
    }

    pub(crate) fn substep(&mut self, timing: Timing, bounce_threshold: f32, kernels: Kernels, workers: Workers) {
        let bodies = &mut self.bodies;
        self.contacts.bounce(bodies, timing, bounce_threshold);
        bodies.integrate_velocities(timing, kernels);
        self.joints.warm_start(bodies, kernels);
        self.contacts.warm_start(bodies, kernels, workers);
        self.joints.push(bodies, timing, kernels);
        self.contacts.push(bodies, timing, kernels, workers);
        bodies.integrate_positions(timing, kernels);
        self.joints.relax(bodies, timing, kernels);
        self.contacts.relax(bodies, timing, kernels, workers);
    }

    /// Writes the results to the tables. Returns whether any body is ready to sleep.
    pub(crate) fn finish(&mut self, state: &mut State, timing: Timing, kernels: Kernels) -> bool {
        self.contacts.finish(state, kernels);
        self.joints.finish(state, &self.bodies, timing);
        self.bodies.store(state, timing, kernels)
    }

    /// Puts the islands that have rested to sleep.
    pub(crate) fn sleep_rested(&mut self, state: &mut State) {
        self.islands.sleep_rested(state, &self.bodies, &self.contacts.schedule.batches, &self.joints.links);
    }
}
