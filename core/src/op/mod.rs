//! Every mutation as a value: checked, recorded, applied.

mod bodies;
mod chains;
mod fluids;
mod joints;
mod log;
mod shapes;
mod table;
mod terrain;
mod world;

use std::panic::Location;
use std::sync::Arc;

pub(crate) use joints::require_kind;
pub use log::{Op, OpLog};
pub(crate) use table::*;

use crate::error::Error;
use crate::math::domain::FINITE;
use crate::math::{Kernels, with_default_float_mode};
use crate::state::{Resolve, State};
use crate::step::{Profiler, Stepper};
use crate::threads::Executor;
use crate::types::{Argument, StepReport};

/// An entry of the op table.
pub(crate) trait Call: Argument {
    /// The id of what the op acts on; `()` for the world.
    type Target: Resolve + Argument;
    const OPCODE: u32;
}

pub(crate) type SlotOf<C> = <<C as Call>::Target as Resolve>::Slot;

/// What an op does. Its arguments have passed their domains, and its target is live.
pub(crate) trait Operation: Call {
    /// What `apply` needs, with all the room that it will take.
    type Plan;
    type Output;
    /// An argument whose refusal depends on the world's state, and so is not counted as misuse.
    const EXCUSED_ARGUMENT: Option<&str> = None;
    fn check(&self, state: &State, target: SlotOf<Self>) -> Result<Self::Plan, Error>;
    fn apply(&self, simulation: &mut Simulation, target: SlotOf<Self>, plan: Self::Plan) -> Self::Output;
}

/// An [`Operation`] with no plan and no output.
pub(crate) trait Edit: Call {
    #[inline]
    fn check(&self, _state: &State, _target: SlotOf<Self>) -> Result<(), Error> {
        Ok(())
    }
    fn apply(&self, state: &mut State, target: SlotOf<Self>);
}

/// Implements [`Edit`] for each `Op if |op, state, target| check => |op, state, target| apply;`,
/// where the check may be left out.
macro_rules! edits {
    ($($op:ident $(if |$check_op:pat_param, $check_state:pat_param, $check_target:pat_param| $check:expr)?
        => |$this:pat_param, $state:pat_param, $target:pat_param| $apply:expr;)*) => {$(
        impl Edit for $op {
            $(#[inline]
            fn check(&self, $check_state: &State, $check_target: SlotOf<Self>) -> Result<(), Error> {
                let $check_op = self;
                $check
            })?
            #[inline]
            fn apply(&self, $state: &mut State, $target: SlotOf<Self>) {
                let $this = self;
                $apply;
            }
        }
    )*};
}
use edits;

impl<E: Edit> Operation for E {
    type Plan = ();
    type Output = ();
    #[inline]
    fn check(&self, state: &State, target: SlotOf<Self>) -> Result<(), Error> {
        Edit::check(self, state, target)
    }
    #[inline]
    fn apply(&self, simulation: &mut Simulation, target: SlotOf<Self>, (): ()) {
        Edit::apply(self, &mut simulation.state, target);
    }
}

/// A state, with what it takes to change it.
pub(crate) struct Simulation {
    pub state: State,
    pub stepper: Stepper,
    pub kernels: Kernels,
    pub executor: Option<Arc<dyn Executor>>,
    pub log: Option<OpLog>,
    pub profiler: Profiler,
    pub last_step: StepReport,
}

impl Simulation {
    pub(crate) fn new(state: State) -> Result<Self, Error> {
        Ok(Self {
            stepper: Stepper::new(state.capacities[()])?,
            state,
            kernels: Kernels::best(),
            executor: None,
            log: None,
            profiler: Profiler::new(None),
            last_step: StepReport::default(),
        })
    }

    /// The one path of every mutation, live or replayed. The checks leave the state alone and
    /// `apply` cannot fail, so nothing is ever half done.
    #[track_caller]
    #[inline]
    pub(crate) fn submit<O: Operation>(&mut self, target: O::Target, op: &O) -> Result<O::Output, Error> {
        let site = Location::caller();
        with_default_float_mode(|| {
            let slot = target.resolve(&self.state)?;
            Argument::check(op, "", FINITE)?;
            let plan = Operation::check(op, &self.state, slot)?;
            if let Some(log) = &mut self.log {
                log.push(target, op, site);
            }
            Ok(op.apply(self, slot, plan))
        })
    }
}

impl Clone for Simulation {
    /// The copy does not record.
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            stepper: self.stepper.clone(),
            executor: self.executor.clone(),
            log: None,
            ..*self
        }
    }
}
