//! The ops on the world as a whole.

use super::Simulation;
use super::operation::{Edit, Operation};
use super::table::*;
use crate::error::{Error, require};
use crate::state::State;
use crate::store::Tables;
use crate::threads::Workers;
use crate::types::StepReport;
use crate::{snapshot, waking};

impl Operation for Step {
    type Plan = ();
    type Output = StepReport;
    fn check(&self, _: &State, (): ()) -> Result<(), Error> {
        Ok(())
    }
    fn apply(&self, simulation: &mut Simulation, (): (), (): ()) -> StepReport {
        let Simulation { state, stepper, reuse, kernels, executor, thresholds, profiler, last_step, .. } = simulation;
        let is_large = last_step.constraints >= thresholds.constraints;
        let workers = Workers::new(if is_large { executor.as_deref() } else { None }, thresholds);
        *last_step = stepper.step(state, self.dt, self.substeps, (*kernels, workers), reuse, profiler);
        *last_step
    }
}

impl Operation for RestoreSnapshot {
    type Plan = State;
    type Output = ();
    const EXCUSED_ARGUMENT: Option<&str> = Some("snapshot");
    fn check(&self, state: &State, (): ()) -> Result<State, Error> {
        let loaded = snapshot::load(&self.snapshot)?;
        require(loaded.capacities[()] == state.capacities[()], "snapshot", "comes from a world with other capacities")?;
        let same_radius = loaded.particles.model[()].radius == state.particles.model[()].radius;
        require(same_radius, "snapshot", "comes from a world with another particle radius")?;
        let same_terrain = loaded.terrain.layout[()] == state.terrain.layout[()];
        require(same_terrain, "snapshot", "comes from a world with other terrain settings")?;
        Ok(loaded)
    }
    /// Copies the pages that differ, so that a history sees one more change and stays valid.
    fn apply(&self, simulation: &mut Simulation, (): (), loaded: State) {
        for (table, source) in simulation.state.tables_mut().iter_mut().zip(loaded.tables()) {
            table.assign(source.trimmed());
        }
    }
}

// These two change no primary state: a `History` does the saving and restoring.
impl Operation for SaveFrame {
    type Plan = ();
    type Output = ();
    fn check(&self, _: &State, (): ()) -> Result<(), Error> {
        Ok(())
    }
    fn apply(&self, simulation: &mut Simulation, (): (), (): ()) {
        simulation.reuse.note_save(&mut simulation.state);
    }
}

impl Edit for RestoreFrame {
    fn apply(&self, _: &mut State, (): ()) {}
}

impl Edit for SetGravity {
    fn apply(&self, state: &mut State, (): ()) {
        state.settings[()].gravity = self.gravity;
        waking::wake_all(state);
    }
}

impl Edit for SetWorldSleepEnabled {
    fn apply(&self, state: &mut State, (): ()) {
        state.settings[()].sleep_enabled = self.enabled.into();
        if !self.enabled {
            waking::wake_all(state);
        }
    }
}

impl Edit for SetBounceThreshold {
    fn apply(&self, state: &mut State, (): ()) {
        state.settings[()].set_bounce_threshold(self.speed);
    }
}
