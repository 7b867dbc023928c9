//! The ops on terrain.

use bytemuck::Zeroable;

use super::Simulation;
use super::operation::{Edit, Operation};
use super::table::*;
use crate::error::{Error, require, require_at_most};
use crate::math::limits::MAX_ANCHORS;
use crate::state::{AnchorRow, MaterialRow, State};
use crate::terrain::{ChunkChange, DebrisPlan, Plan};
use crate::types::TerrainEdit;

fn require_material(material: u8) -> Result<(), Error> {
    require(material != 0, "material", "is 0, which is air")
}

impl Operation for FillTerrain {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        Plan::fill(state, &self.grid)
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Operation for CarveTerrain {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        Plan::paint(state, &self.brush, 0)
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Operation for DepositTerrain {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        require_material(self.material)?;
        Plan::paint(state, &self.brush, self.material)
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Operation for DetachTerrainIslands {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        Plan::detach_islands(state)
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Operation for RebuildChunk {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        let chunk = state.terrain.required()?.chunk_number(self.chunk)?;
        Plan::of_parts(state, vec![ChunkChange::from_contours(state, chunk, &self.contours)?], Vec::new())
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Operation for CreateDebris {
    type Plan = Plan;
    type Output = TerrainEdit;
    fn check(&self, state: &State, (): ()) -> Result<Plan, Error> {
        require_material(self.material)?;
        let debris = DebrisPlan::from_contours(state.terrain.required()?, &self.contours, self.material)?;
        Plan::of_parts(state, Vec::new(), debris.into_iter().collect())
    }
    fn apply(&self, Simulation { state, kernels, .. }: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
        plan.apply(state, *kernels)
    }
}

impl Edit for SetTerrainMaterial {
    fn check(&self, state: &State, (): ()) -> Result<(), Error> {
        state.terrain.required().and(require_material(self.material))
    }
    fn apply(&self, state: &mut State, (): ()) {
        state.terrain.materials.set(self.material.into(), MaterialRow::new(&self.def));
    }
}

impl Edit for SetTerrainAnchors {
    fn check(&self, state: &State, (): ()) -> Result<(), Error> {
        state.terrain.required().and(require_at_most(self.points.len(), "points.len()", MAX_ANCHORS))
    }
    fn apply(&self, state: &mut State, (): ()) {
        let layout = state.terrain.layout[()];
        let inside = self.points.iter().filter(|&&point| layout.contains(point));
        let rows = inside
            .map(|point| AnchorRow { x: point.x as u32 + 1, y: point.y as u32 + 1 })
            .chain(std::iter::repeat(AnchorRow::zeroed()));
        (0..MAX_ANCHORS as u32).zip(rows).for_each(|(place, row)| state.terrain.anchors.set(place, row));
    }
}
