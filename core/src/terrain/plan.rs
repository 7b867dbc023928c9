//! Everything that one edit of the terrain will do.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;

use super::colliders::APRON;
use super::draft::{Draft, Run, solid_bits};
use super::{ChunkChange, DebrisPlan, islands};
use crate::error::Error;
use crate::math::{Kernels, hash64};
use crate::state::{State, TILE, Tile};
use crate::types::{Brush, Grid, TerrainEdit};
use crate::waking::wake;

#[derive(Default)]
pub(crate) struct Plan {
    tiles: BTreeMap<u32, Box<Tile>>,
    pixels_changed: u32,
    chunks: Vec<ChunkChange>,
    debris: Vec<DebrisPlan>,
    /// Whether it may put ground where a body is.
    adds_ground: bool,
}

/// Air counts for nothing, so an empty chunk's stamp is zero.
fn stamp_of(number: u32, tile: &Tile) -> u64 {
    if *tile == [[0; _]; _] { 0 } else { hash64(number.into(), tile.as_flattened()) }
}

impl Plan {
    /// A carve if `material` is air, and otherwise a deposit.
    pub(crate) fn paint(state: &State, brush: &Brush, material: u8) -> Result<Self, Error> {
        let detaches = state.terrain.required()?.detach_on_carve.get();
        let mut draft = Draft::new(&state.terrain);
        draft.paint(brush, material);
        let loose = if detaches && !draft.carved.is_empty() { islands::cut_loose(&draft) } else { Vec::new() };
        Ok(Self { adds_ground: material != 0, ..Self::from_draft(state, draft, &loose)? })
    }

    pub(crate) fn fill(state: &State, grid: &Grid) -> Result<Self, Error> {
        state.terrain.required()?;
        let mut draft = Draft::new(&state.terrain);
        draft.fill(grid);
        Ok(Self { adds_ground: true, ..Self::from_draft(state, draft, &[])? })
    }

    pub(crate) fn detach_islands(state: &State) -> Result<Self, Error> {
        state.terrain.required()?;
        let draft = Draft::new(&state.terrain);
        let loose = islands::all_loose(&draft);
        Self::from_draft(state, draft, &loose)
    }

    pub(crate) fn of_parts(state: &State, chunks: Vec<ChunkChange>, debris: Vec<DebrisPlan>) -> Result<Self, Error> {
        let (added, removed) =
            (chunks.iter().map(|chunk| chunk.added.len()), chunks.iter().flat_map(|chunk| &chunk.removed));
        let shapes: usize = added.chain(debris.iter().map(|debris| debris.pieces.len())).sum();
        let freed = removed.filter(|&&shape| state.shapes.pool.is_reusable(shape)).count();
        state.shapes.pool.require_room(shapes.saturating_sub(freed), "shape_capacity")?;
        state
            .bodies
            .pool
            .require_room(chunks.iter().filter(|chunk| chunk.needs_body()).count() + debris.len(), "body_capacity")?;
        Ok(Self { chunks, debris, ..Self::default() })
    }

    fn from_draft(state: &State, mut draft: Draft, loose: &[Vec<Run>]) -> Result<Self, Error> {
        state.bodies.pool.require_room(loose.len(), "body_capacity")?;
        let debris =
            loose.iter().filter_map(|runs| DebrisPlan::lift(&mut draft, runs).transpose()).collect::<Result<_, _>>()?;
        let mut chunks: BTreeMap<u32, ChunkChange> = BTreeMap::new();
        for tile in reshaped_tiles(&draft) {
            let chunk = draft.layout.chunk_of(draft.layout.corner_of(tile));
            chunks.entry(chunk).or_insert_with(|| ChunkChange::new(state, chunk)).retrace(state, &draft, tile)?;
        }
        let plan = Self::of_parts(state, chunks.into_values().collect(), debris)?;
        Ok(Self { tiles: draft.tiles, pixels_changed: draft.pixels_changed, ..plan })
    }

    pub(crate) fn apply(self, state: &mut State, kernels: Kernels) -> TerrainEdit {
        let terrain = &mut state.terrain;
        for (&number, tile) in &self.tiles {
            let chunk = terrain.layout[()].chunk_of(terrain.layout[()].corner_of(number));
            let change = stamp_of(number, tile).wrapping_sub(stamp_of(number, &terrain.tile(number)));
            terrain.chunks[chunk].stamp = terrain.chunks[chunk].stamp.wrapping_add(change);
            (number * TILE as u32..).zip(tile.iter()).for_each(|(row, &strip)| terrain.strips.set(row, strip));
        }
        self.chunks.iter().for_each(|chunk| chunk.remove(state));
        let mut near = Vec::new();
        for shape in Vec::from_iter(self.chunks.iter().flat_map(|chunk| chunk.add(state)))
            .into_iter()
            .filter(|_| self.adds_ground)
        {
            // New ground wakes nobody by itself, and a buried sleeper would never be pushed out.
            let ground = state.shapes.fat_boxes[shape];
            state.shapes.near(&ground, kernels, &mut near);
            near.retain(|&other| {
                state.shapes.fat_boxes[other].overlaps(&ground)
                    && state.bodies.rows[state.shapes.rows[other].body].is_dynamic()
            });
            near.iter().for_each(|&other| wake(state, state.shapes.rows[other].body));
        }
        TerrainEdit {
            pixels_changed: self.pixels_changed,
            debris: self.debris.into_iter().map(|debris| debris.create(state)).collect(),
        }
    }
}

/// The tiles in which, or within whose apron, solid has become air or air solid.
fn reshaped_tiles(draft: &Draft) -> BTreeSet<u32> {
    let mut reshaped = BTreeSet::new();
    for (&number, tile) in &draft.tiles {
        let (corner, before) = (draft.layout.corner_of(number), draft.terrain.tile(number));
        let flips: [u32; TILE as usize] = std::array::from_fn(|row| solid_bits(&tile[row]) ^ solid_bits(&before[row]));
        let columns = flips.iter().fold(0, |all, bits| all | bits);
        let (Some(top), Some(bottom)) =
            (flips.iter().position(|&bits| bits != 0), flips.iter().rposition(|&bits| bits != 0))
        else {
            continue;
        };
        let xs = [columns.trailing_zeros() as i32 - APRON, 0, columns.ilog2() as i32 + APRON];
        let pixels = [top as i32 - APRON, 0, bottom as i32 + APRON]
            .into_iter()
            .flat_map(|y| xs.map(|x| corner + IVec2::new(x, y)));
        reshaped.extend(pixels.filter(|&pixel| draft.layout.contains(pixel)).map(|pixel| draft.layout.tile_of(pixel)));
    }
    reshaped
}
