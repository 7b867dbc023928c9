//! What each op must say about itself, and the thin shell that hands it to [`Simulation::perform`].

use super::simulation::{Simulation, Transaction};
use crate::error::Error;
use crate::math::domain::FINITE;
use crate::state::{Resolve, State};
use crate::store::bytes::write_varint;
use crate::types::Argument;

/// An entry of the op table.
pub(crate) trait Call: Argument {
    /// The id of what the op acts on; `()` for the world.
    type Target: Resolve + Argument;
    const OPCODE: u32;

    /// Appends the op as a log holds it.
    fn encode_call(&self, target: Self::Target, out: &mut Vec<u8>) {
        write_varint(out, Self::OPCODE.into());
        target.encode(out);
        self.encode(out);
    }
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
    fn check(&self, _state: &State, _target: SlotOf<Self>) -> Result<(), Error> {
        Ok(())
    }
    fn apply(&self, state: &mut State, target: SlotOf<Self>);
}

impl<E: Edit> Operation for E {
    type Plan = ();
    type Output = ();
    fn check(&self, state: &State, target: SlotOf<Self>) -> Result<(), Error> {
        Edit::check(self, state, target)
    }
    fn apply(&self, simulation: &mut Simulation, target: SlotOf<Self>, (): ()) {
        Edit::apply(self, &mut simulation.state, target);
    }
}

/// The table implements this for each op with [`submit`]. A generic method would be compiled again by each game
/// that calls a generic setter.
pub(crate) trait Submit: Operation {
    #[track_caller]
    fn submit(&self, target: Self::Target, simulation: &mut Simulation) -> Result<Self::Output, Error>;
}

#[track_caller]
#[inline(always)]
pub(super) fn submit<O: Operation>(op: &O, target: O::Target, simulation: &mut Simulation) -> Result<O::Output, Error> {
    let mut pending = Pending { op, target, checked: None, output: None };
    simulation.perform(&mut pending)?;
    Ok(pending.output.expect("an op that is not refused is applied"))
}

struct Pending<'a, O: Operation> {
    op: &'a O,
    target: O::Target,
    checked: Option<(SlotOf<O>, O::Plan)>,
    output: Option<O::Output>,
}

impl<O: Operation> Transaction for Pending<'_, O> {
    fn check(&mut self, state: &State) -> Result<(), Error> {
        let slot = self.target.resolve(state)?;
        Argument::check(self.op, "", FINITE)?;
        self.checked = Some((slot, Operation::check(self.op, state, slot)?));
        Ok(())
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.op.encode_call(self.target, out);
    }

    fn apply(&mut self, simulation: &mut Simulation) {
        if let Some((slot, plan)) = self.checked.take() {
            self.output = Some(self.op.apply(simulation, slot, plan));
        }
    }
}
