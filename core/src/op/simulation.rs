//! A state with its machinery, and the one path by which it changes.

use std::panic::Location;
use std::sync::Arc;

use super::OpLog;
use crate::error::Error;
use crate::math::{Kernels, with_default_float_mode};
use crate::reuse::Reuse;
use crate::state::State;
use crate::step::{Profiler, Stepper};
use crate::threads::{Executor, Thresholds};
use crate::types::StepReport;

/// An op of any type with its target, on its way through [`Simulation::perform`].
pub(super) trait Transaction {
    fn check(&mut self, state: &State) -> Result<(), Error>;
    fn encode(&self, out: &mut Vec<u8>);
    /// Does nothing unless `check` has passed.
    fn apply(&mut self, simulation: &mut Simulation);
}

/// A state, with what it takes to change it.
pub(crate) struct Simulation {
    pub state: State,
    pub stepper: Stepper,
    pub reuse: Reuse,
    pub kernels: Kernels,
    pub executor: Option<Arc<dyn Executor>>,
    pub thresholds: Thresholds,
    pub log: Option<OpLog>,
    pub profiler: Profiler,
    pub last_step: StepReport,
}

impl Simulation {
    pub(crate) fn new(state: State) -> Result<Self, Error> {
        Ok(Self {
            stepper: Stepper::new(state.capacities[()])?,
            state,
            reuse: Reuse::default(),
            kernels: Kernels::best(),
            executor: None,
            thresholds: Thresholds::TUNED,
            log: None,
            profiler: Profiler::new(None),
            last_step: StepReport::default(),
        })
    }

    /// The one path of every mutation, live or replayed. The checks leave the state alone and
    /// `apply` cannot fail, so nothing is ever half done.
    #[track_caller]
    #[inline(never)]
    pub(super) fn perform(&mut self, op: &mut dyn Transaction) -> Result<(), Error> {
        let site = Location::caller();
        with_default_float_mode(|| {
            op.check(&self.state)?;
            if let Some(log) = &mut self.log {
                log.push(site, |bytes| op.encode(bytes));
            }
            op.apply(self);
            Ok(())
        })
    }
}

impl Clone for Simulation {
    /// The copy does not record.
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            stepper: self.stepper.clone(),
            reuse: self.reuse.clone(),
            executor: self.executor.clone(),
            log: None,
            ..*self
        }
    }
}
