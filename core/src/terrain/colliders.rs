//! A chunk's static body, and the pieces on it that an edit replaces.

use bytemuck::Zeroable;
use glam::{DVec2, IVec2};

use super::contours;
use super::draft::{Draft, solid_bits};
use crate::error::Error;
use crate::geometry::{Geometry, Polygon, convex_pieces};
use crate::math::limits::MAX_TERRAIN_PIECES;
use crate::objects::{bodies, shapes};
use crate::state::{State, TILE, TerrainLayout};
use crate::store::RawId;
use crate::types::{BodyDef, BodySlot, Contours, ShapeDef, ShapeSlot};

/// How far beyond a tile the pixels have a say in its pieces.
pub(super) const APRON: i32 = 2;

/// The pieces of contours in pixels, about `origin` and in metres.
pub(super) fn pieces_of(layout: &TerrainLayout, contours: &[Vec<DVec2>], origin: DVec2) -> Result<Vec<Polygon>, Error> {
    let local = contours.iter().map(|contour| contour.iter().map(|&point| layout.metres(point - origin)).collect());
    let pieces = convex_pieces(&Vec::from_iter(local), MAX_TERRAIN_PIECES);
    pieces.ok_or_else(|| Error::invalid("contours", "are too intricate, or reach too far, to be split into polygons"))
}

impl Contours {
    pub(super) fn widened(&self) -> Vec<Vec<DVec2>> {
        self.0.iter().map(|contour| contour.iter().map(|point| point.as_dvec2()).collect()).collect()
    }
}

/// The contours of one tile, from its top left corner.
fn trace_tile(draft: &Draft, corner: IVec2) -> Vec<Vec<DVec2>> {
    let rows: [u64; (TILE + 2 * APRON) as usize] = std::array::from_fn(|row| {
        let bits =
            |tiles: i32| u64::from(solid_bits(draft.strip(corner + IVec2::new(tiles * TILE, row as i32 - APRON))));
        bits(-1) >> (TILE - APRON) | bits(0) << APRON | bits(1) << (TILE + APRON)
    });
    if rows[APRON as usize..][..TILE as usize].iter().all(|row| (row >> APRON) as u32 == 0) {
        return Vec::new();
    }
    contours::trace(IVec2::splat(TILE), |pixel| rows[(pixel.y + APRON) as usize] >> (pixel.x + APRON) & 1 == 1)
}

/// What happens to the shapes of one chunk.
pub(crate) struct ChunkChange {
    chunk: u32,
    body: Option<BodySlot>,
    pub(super) removed: Vec<ShapeSlot>,
    /// Each with its tile's place in the chunk, counted from 1; zero for the game's own contours.
    pub(super) added: Vec<([u8; 2], Polygon)>,
}

impl ChunkChange {
    pub(super) fn new(state: &State, chunk: u32) -> Self {
        Self {
            chunk,
            body: state.bodies.pool.find(state.terrain.chunks[chunk].body),
            removed: Vec::new(),
            added: Vec::new(),
        }
    }

    /// Makes the chunk's shapes those of `contours`.
    pub(crate) fn from_contours(state: &State, chunk: u32, contours: &Contours) -> Result<Self, Error> {
        let (mut change, layout) = (Self::new(state, chunk), &state.terrain.layout[()]);
        let pieces = pieces_of(layout, &contours.widened(), layout.chunk_corner(chunk).as_dvec2())?;
        change.replace(state, |_| true, [0; 2], pieces);
        Ok(change)
    }

    /// Makes one tile's shapes those of the draft's pixels.
    pub(super) fn retrace(&mut self, state: &State, draft: &Draft, tile: u32) -> Result<(), Error> {
        let corner = draft.layout.corner_of(tile);
        let offset = corner - draft.layout.chunk_corner(self.chunk);
        let mark = (offset / TILE + 1).to_array().map(|place| place as u8);
        self.replace(
            state,
            |tile| tile == mark,
            mark,
            pieces_of(draft.layout, &trace_tile(draft, corner), -offset.as_dvec2())?,
        );
        Ok(())
    }

    /// A piece that comes out as it is stays, with its contacts.
    fn replace(
        &mut self,
        state: &State,
        is_replaced: impl Fn([u8; 2]) -> bool,
        mark: [u8; 2],
        mut pieces: Vec<Polygon>,
    ) {
        let existing = self.body.into_iter().flat_map(|body| state.shapes.of_body.of(body));
        for shape in existing.filter(|&shape| is_replaced(state.shapes.rows[shape].terrain_tile)) {
            let geometry = state.shapes.geometry_of(shape);
            let same = pieces.iter().position(|&piece| Geometry::from(piece) == geometry);
            match same.filter(|_| state.shapes.rows[shape].terrain_tile == mark) {
                Some(place) => _ = pieces.remove(place),
                None => self.removed.push(shape),
            }
        }
        self.added.extend(pieces.into_iter().map(|piece| (mark, piece)));
    }

    pub(super) fn needs_body(&self) -> bool {
        self.body.is_none() && !self.added.is_empty()
    }

    /// All chunks do this before any [adds](Self::add), since the room is counted for all together.
    pub(super) fn remove(&self, state: &mut State) {
        self.removed.iter().for_each(|&shape| shapes::destroy(state, shape));
        if let Some(body) =
            self.body.filter(|&body| self.added.is_empty() && state.shapes.of_body.first(body).is_none())
        {
            bodies::destroy(state, body);
            state.terrain.chunks[self.chunk].body = RawId::zeroed();
        }
    }

    /// Returns the new shapes.
    pub(super) fn add(&self, state: &mut State) -> Vec<ShapeSlot> {
        let layout = state.terrain.layout[()];
        let (mut body, mut made) = (self.body, Vec::new());
        for &(mark, piece) in &self.added {
            let body = *body.get_or_insert_with(|| {
                let position = layout.origin + layout.metres(layout.chunk_corner(self.chunk).as_dvec2());
                let body = bodies::create(state, &BodyDef::fixed().position(position));
                state.terrain.chunks[self.chunk].body = state.bodies.pool.id(body);
                body
            });
            let def =
                ShapeDef::new(piece).friction(layout.friction).restitution(layout.restitution).filter(layout.filter());
            let shape = shapes::create(state, body, &def);
            state.shapes.rows[shape].terrain_tile = mark;
            made.push(shape);
        }
        made
    }
}
