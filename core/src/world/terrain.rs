//! Reading the terrain.

use std::fmt;

use glam::{DVec2, IVec2, Vec2};

use super::{Body, World};
use crate::error::Error;
use crate::math::{Position, with_default_float_mode};
use crate::state::{State, TerrainLayout};
use crate::types::{ChunkId, Island, TerrainMaterial, TerrainSettings};

/// A view for reading a world's terrain. Positions are in pixels from its top left corner, with y
/// running down, and all outside the bitmap is air.
#[derive(Clone, Copy)]
pub struct Terrain<'world> {
    pub(super) state: &'world State,
}

impl World {
    /// A view for reading the terrain.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world was made without any.
    pub fn terrain(&self) -> Result<Terrain<'_>, Error> {
        self.state().terrain.required().map(|_| Terrain { state: self.state() })
    }
}

impl<'world> Terrain<'world> {
    fn layout(&self) -> &'world TerrainLayout {
        &self.state.terrain.layout[()]
    }

    /// What it was made with.
    pub fn settings(&self) -> TerrainSettings {
        self.layout().settings()
    }

    /// What a material is like.
    pub fn material(&self, material: u8) -> TerrainMaterial {
        self.state.terrain.materials[material.into()].get()
    }

    /// The point of the world (m) that a point of the bitmap lies at.
    pub fn to_world(&self, point: impl Into<Vec2>) -> Position {
        let point = point.into();
        with_default_float_mode(|| self.layout().origin + self.layout().metres(point.as_dvec2()))
    }

    /// The point of the bitmap that a point of the world (m) lies at. Its floor is the pixel.
    pub fn to_pixels(&self, position: impl Into<Position>) -> Vec2 {
        let (position, layout) = (position.into(), self.layout());
        with_default_float_mode(|| {
            ((position - layout.origin) * DVec2::new(1.0, -1.0) * f64::from(layout.pixels_per_metre)).as_vec2()
        })
    }

    /// A pixel's material, or 0 for air.
    pub fn material_at(&self, pixel: impl Into<IVec2>) -> u8 {
        self.state.terrain.material_at(pixel.into())
    }

    /// Whether a pixel is not air.
    pub fn is_solid(&self, pixel: impl Into<IVec2>) -> bool {
        self.material_at(pixel) != 0
    }

    /// The first solid pixel on the line between two pixels, both included. The line takes one pixel
    /// for each step along its longer axis, as Bresenham's does.
    pub fn cast_ray(&self, from: impl Into<IVec2>, to: impl Into<IVec2>) -> Option<IVec2> {
        self.first_solid([from.into(), to.into()])
    }

    fn first_solid(&self, line: [IVec2; 2]) -> Option<IVec2> {
        let [from, to] = line.map(|pixel| pixel.to_array().map(i128::from));
        let span = [0, 1].map(|axis| to[axis] - from[axis]);
        let long = usize::from(span[1].abs() > span[0].abs());
        let (steps, last) = (span[long].abs(), i128::from(self.layout().size()[long]) - 1);
        // Only the steps that are within the bitmap along that axis.
        let (first, end) =
            if span[long] >= 0 { (-from[long], last - from[long]) } else { (from[long] - last, from[long]) };
        let pixel = |step: i128| {
            [0, 1].map(|axis| (from[axis] + (2 * step * span[axis] + steps).div_euclid(2 * steps.max(1))) as i32)
        };
        (first.max(0)..=end.min(steps)).map(|step| IVec2::from(pixel(step))).find(|&pixel| self.is_solid(pixel))
    }

    /// The row of a column's highest solid pixel.
    pub fn surface_height(&self, column: i32) -> Option<i32> {
        self.ground_below([column, 0], u32::MAX)
    }

    /// The row of the first solid pixel at or below `pixel`, at most `max_distance` further down.
    pub fn ground_below(&self, pixel: impl Into<IVec2>, max_distance: u32) -> Option<i32> {
        let pixel = pixel.into();
        self.cast_ray(pixel, [pixel.x, pixel.y.saturating_add_unsigned(max_distance)]).map(|found| found.y)
    }

    /// The ground that hangs on no anchor, in the order of their first pixels. It reads the whole bitmap.
    pub fn islands(&self) -> Vec<Island> {
        crate::terrain::unanchored(&self.state.terrain)
    }

    /// One chunk.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it lies outside the terrain.
    pub fn chunk(&self, chunk: impl Into<ChunkId>) -> Result<Chunk<'world>, Error> {
        self.layout().chunk_number(chunk.into()).map(|number| Chunk { state: self.state, number })
    }

    /// Every chunk, empty or not, row by row.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'world>> + use<'world> {
        let state = self.state;
        (0..self.layout().chunk_count()).map(move |number| Chunk { state, number })
    }
}

impl fmt::Debug for Terrain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings().fmt(f)
    }
}

/// A view of one square of the terrain.
#[derive(Clone, Copy)]
pub struct Chunk<'world> {
    state: &'world State,
    number: u32,
}

impl<'world> Chunk<'world> {
    /// Its column and row.
    pub fn id(&self) -> ChunkId {
        self.state.terrain.layout[()].chunk_id(self.number)
    }

    /// Its top left pixel.
    pub fn corner(&self) -> IVec2 {
        self.state.terrain.layout[()].chunk_corner(self.number)
    }

    /// A hash of its pixels, which is zero if all are air. Redraw the chunk whenever this differs from
    /// the stamp that it was drawn with. That is right after a rollback too.
    pub fn stamp(&self) -> u64 {
        self.state.terrain.chunks[self.number].stamp
    }

    /// The materials of its pixels, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = u8> + use<'world> {
        let (terrain, corner) = (&self.state.terrain, self.corner());
        let size = terrain.layout[()].chunk_size as i32;
        (0..size).flat_map(move |y| (0..size).map(move |x| terrain.material_at(corner + IVec2::new(x, y))))
    }

    /// The static body that holds its colliders, if it has any. Its origin is the chunk's corner.
    pub fn body(&self) -> Option<Body<'world>> {
        let slot = self.state.bodies.pool.find(self.state.terrain.chunks[self.number].body)?;
        Some(Body { state: self.state, slot })
    }
}

impl fmt::Debug for Chunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}
