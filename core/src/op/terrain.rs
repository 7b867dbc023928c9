//! The ops on terrain.

use bytemuck::Zeroable;

use super::*;
use crate::error::{require, require_at_most};
use crate::math::limits::MAX_ANCHORS;
use crate::state::{AnchorRow, MaterialRow};
use crate::terrain::{ChunkChange, DebrisPlan, Plan};
use crate::types::TerrainEdit;

fn require_material(material: u8) -> Result<(), Error> {
    require(material != 0, "material", "is 0, which is air")
}

/// Implements [`Operation`] for each `Op => |op, state| plan;`.
macro_rules! planned {
    ($($op:ident => |$this:pat_param, $state:ident| $plan:expr;)*) => {$(
        impl Operation for $op {
            type Plan = Plan;
            type Output = TerrainEdit;
            fn check(&self, $state: &State, (): ()) -> Result<Plan, Error> {
                let $this = self;
                $plan
            }
            fn apply(&self, simulation: &mut Simulation, (): (), plan: Plan) -> TerrainEdit {
                plan.apply(&mut simulation.state, simulation.kernels)
            }
        }
    )*};
}

planned! {
    FillTerrain => |op, state| Plan::fill(state, &op.grid);
    CarveTerrain => |op, state| Plan::paint(state, &op.brush, 0);
    DepositTerrain => |op, state| require_material(op.material).and_then(|()| Plan::paint(state, &op.brush, op.material));
    DetachTerrainIslands => |_, state| Plan::detach_islands(state);

    RebuildChunk => |op, state| {
        let chunk = state.terrain.required()?.chunk_number(op.chunk)?;
        Plan::of_parts(state, vec![ChunkChange::from_contours(state, chunk, &op.contours)?], Vec::new())
    };

    CreateDebris => |op, state| {
        require_material(op.material)?;
        let debris = DebrisPlan::from_contours(state.terrain.required()?, &op.contours, op.material)?;
        Plan::of_parts(state, Vec::new(), debris.into_iter().collect())
    };
}

edits! {
    SetTerrainMaterial if |op, state, ()| state.terrain.required().and(require_material(op.material))
        => |op, state, ()| state.terrain.materials.set(op.material.into(), MaterialRow::new(&op.def));

    SetTerrainAnchors if |op, state, ()| state.terrain.required().and(require_at_most(op.points.len(), "points.len()", MAX_ANCHORS))
        => |op, state, ()| {
            let layout = state.terrain.layout[()];
            let inside = op.points.iter().filter(|&&point| layout.contains(point));
            let rows = inside.map(|point| AnchorRow { x: point.x as u32 + 1, y: point.y as u32 + 1 }).chain(std::iter::repeat(AnchorRow::zeroed()));
            (0..MAX_ANCHORS as u32).zip(rows).for_each(|(place, row)| state.terrain.anchors.set(place, row));
        };
}
