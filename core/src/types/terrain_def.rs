//! The settings of terrain, the brushes that edit it, and what an edit reports.

use std::fmt;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::argument::{Argument, fixed_fields, sampled_as};
use super::def::def;
use super::{BodyId, Filter};
use crate::error::{Error, require, require_at_most};
use crate::math::Position;
use crate::math::domain::{CHUNK_INDEX, COEFFICIENT, DENSITY, Domain, PIXEL, PIXELS_PER_METRE, TERRAIN_SIZE};
use crate::math::limits::MAX_CONTOUR_POINTS;
use crate::store::bytes::{Reader, write_varint};

def! {
    /// A world's destructible terrain: a bitmap with a material for each pixel, where 0 is air.
    ///
    /// Pixel (0, 0) is at the top left, and y runs down. Its centre is at (0.5, 0.5).
    pub struct TerrainSettings {
        /// In pixels, a multiple of the chunk size. The default, 0, means no terrain.
        width: u32 [TERRAIN_SIZE] = 0,
        /// In pixels, a multiple of the chunk size.
        height: u32 [TERRAIN_SIZE] = 0,
        /// The side of a chunk, a multiple of 32 up to 1,024. Each has one static body and one
        /// content stamp. Default 64.
        chunk_size: u32 [TERRAIN_SIZE] = 64,
        /// From 1 to 64. Default 32.
        pixels_per_metre: f32 [PIXELS_PER_METRE] = 32.0,
        /// Where the top left corner lies in the world (m).
        origin: Position = Position::ZERO,
        /// Of all the ground, whatever its material. Default 0.7.
        friction: f32 [COEFFICIENT] = 0.7,
        /// Of all the ground. Default 0.
        restitution: f32 [COEFFICIENT] = 0.0,
        /// Of the ground and its debris.
        filter: Filter = Filter::default(),
        /// Whether the bottom row is an anchor. Default true.
        anchored_bottom: bool = true,
        /// Whether what a carve cuts loose becomes debris at once. Default true.
        detach_on_carve: bool = true,
    }
}

def! {
    /// What one of the terrain's materials is like.
    pub struct TerrainMaterial {
        /// Of debris that is mostly of it (kg/m²). Default 1.
        density: f32 [DENSITY] = 1.0,
        /// Of such debris. Default 0.7.
        friction: f32 [COEFFICIENT] = 0.7,
        /// Of such debris. Default 0.
        restitution: f32 [COEFFICIENT] = 0.0,
        /// If not, carves and deposits leave it alone. Default true.
        destructible: bool = true,
        /// Whether it holds up all that is joined to it. Default false.
        anchor: bool = false,
    }
}

/// A chunk of terrain, by its column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChunkId {
    /// From the left.
    pub x: u32,
    /// From the top.
    pub y: u32,
}

fixed_fields!(ChunkId { x[CHUNK_INDEX], y[CHUNK_INDEX] });

impl From<[u32; 2]> for ChunkId {
    fn from([x, y]: [u32; 2]) -> Self {
        Self { x, y }
    }
}

/// A rectangle of bytes that lies over the terrain, each covering a square of pixels.
#[derive(Clone, PartialEq)]
pub(crate) struct Grid {
    pub corner: IVec2,
    pub columns: u32,
    pub cell_size: u32,
    pub cells: Vec<u8>,
}

impl Grid {
    /// The pixel beyond its bottom right corner.
    pub(crate) fn end(&self) -> [i64; 2] {
        let counts = [i64::from(self.columns), (self.cells.len() / self.columns as usize) as i64];
        [0, 1].map(|axis| i64::from(self.corner[axis]) + counts[axis] * i64::from(self.cell_size))
    }

    /// The pixel must be within the grid.
    pub(crate) fn at(&self, pixel: IVec2) -> u8 {
        let [column, row] = [0, 1].map(|axis| (pixel[axis].abs_diff(self.corner[axis]) / self.cell_size) as usize);
        self.cells[row * self.columns as usize + column]
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { corner, columns, cell_size, cells }, hash) = (self, crate::math::hash64(0, &self.cells));
        write!(f, "{} cells of {cell_size} px in {columns} columns at {corner}, hash {hash:016x}", cells.len())
    }
}

impl Argument for Grid {
    fn encode(&self, out: &mut Vec<u8>) {
        self.corner.encode(out);
        self.columns.encode(out);
        self.cell_size.encode(out);
        self.cells.encode(out);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        Ok(Self {
            corner: reader.pod()?,
            columns: reader.varint()?,
            cell_size: reader.varint()?,
            cells: Argument::decode(reader)?,
        })
    }
    fn check(&self, _: &'static str, _: Domain) -> Result<(), Error> {
        require(
            self.columns > 0 && self.cells.len().is_multiple_of(self.columns as usize),
            "columns",
            "must divide the number of cells",
        )?;
        require(self.cell_size > 0, "cell_size", "must be positive")
            .and(TERRAIN_SIZE.check("cell_size", self.cell_size as f32))
    }
    sampled_as!(|sampler, domain| {
        let (columns, rows) = (1 + sampler.random.below(4), 1 + sampler.random.below(3));
        let cells = (0..columns * rows).map(|_| sampler.one_of(&[0, 1, 1, 2, 255])).collect();
        Self { corner: Argument::sample(sampler, domain), columns, cell_size: sampler.one_of(&[1, 5, 16]), cells }
    });
}

/// The pixels that an edit applies to. Whatever lies outside the bitmap is left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Brush(pub(crate) Stroke);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stroke {
    Circle { center: Vec2, radius: f32 },
    Polygon(Vec<Vec2>),
    Mask { grid: Grid, threshold: u8 },
}

impl Brush {
    /// The pixels whose centres are within `radius` of `center`, in pixels. A radius that is not above
    /// zero takes none.
    pub fn circle(center: impl Into<Vec2>, radius: f32) -> Self {
        Self(Stroke::Circle { center: center.into(), radius })
    }

    /// The pixels whose centres an outline of up to 4,096 points goes around an odd number of times.
    pub fn polygon(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        Self(Stroke::Polygon(points.into_iter().map(Into::into).collect()))
    }

    /// The pixels where an image, `width` wide and with its top left at `corner`, is at or above
    /// `threshold`. For an alpha channel, 128 is usual.
    pub fn mask(corner: impl Into<IVec2>, width: u32, values: impl Into<Vec<u8>>, threshold: u8) -> Self {
        Self(Stroke::Mask {
            grid: Grid { corner: corner.into(), columns: width, cell_size: 1, cells: values.into() },
            threshold,
        })
    }
}

impl Argument for Brush {
    fn encode(&self, out: &mut Vec<u8>) {
        match &self.0 {
            Stroke::Circle { center, radius } => {
                out.push(0);
                center.encode(out);
                radius.encode(out);
            }
            Stroke::Polygon(points) => {
                out.push(1);
                points.encode(out);
            }
            Stroke::Mask { grid, threshold } => {
                out.extend([2, *threshold]);
                grid.encode(out);
            }
        }
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        Ok(Self(match reader.pod::<u8>()? {
            0 => Stroke::Circle { center: reader.pod()?, radius: reader.pod()? },
            1 => Stroke::Polygon(Argument::decode(reader)?),
            2 => Stroke::Mask { threshold: reader.pod()?, grid: Argument::decode(reader)? },
            _ => return Err(reader.damaged("a brush is of no known kind")),
        }))
    }
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        match &self.0 {
            Stroke::Circle { center, radius } => {
                PIXEL.check_axes("center", *center).and(PIXEL.check("radius", *radius))
            }
            Stroke::Polygon(points) => {
                require_at_most(points.len(), "points.len()", MAX_CONTOUR_POINTS).and(points.check("points", PIXEL))
            }
            Stroke::Mask { grid, .. } => grid.check(name, PIXEL),
        }
    }
    sampled_as!(|sampler, domain| Self(match sampler.random.below(4) {
        0 => Stroke::Polygon((0..4).map(|_| sampler.vector(PIXEL).abs()).collect()),
        1 => Stroke::Mask { grid: Grid::sample(sampler, domain), threshold: 1 },
        _ => Stroke::Circle { center: sampler.vector(PIXEL).abs(), radius: 0.25 * sampler.number(PIXEL).abs() },
    }));
}

/// Closed outlines and holes, in pixels.
#[derive(Clone, Debug)]
pub(crate) struct Contours(pub Vec<Vec<Vec2>>);

impl Argument for Contours {
    fn encode(&self, out: &mut Vec<u8>) {
        write_varint(out, self.0.len() as u64);
        self.0.iter().for_each(|contour| contour.encode(out));
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        (0..reader.count()?).map(|_| Argument::decode(reader)).collect::<Result<_, _>>().map(Self)
    }
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        require_at_most(self.0.iter().map(Vec::len).sum(), "points of all contours", MAX_CONTOUR_POINTS)?;
        self.0.iter().try_for_each(|contour| contour.check(name, PIXEL))
    }
    sampled_as!(|sampler, _| Self(
        (0..sampler.random.below(3)).map(|_| (0..4).map(|_| 0.5 * sampler.vector(PIXEL).abs()).collect()).collect()
    ));
}

/// What an edit of the terrain did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TerrainEdit {
    /// How many pixels the edit itself changed, not counting the debris.
    pub pixels_changed: u32,
    /// What it cut loose, in the order of their first pixels.
    pub debris: Vec<Debris>,
}

/// A piece of terrain has come loose. It is now an ordinary dynamic body, which belongs to the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Debris {
    /// At rest where the piece was, with its origin at its centroid.
    pub body: BodyId,
    /// The commonest of its materials, which gives the body's density, friction and restitution.
    pub material: u8,
    /// Its size.
    pub pixel_count: u32,
    /// Counter-clockwise, in the body's frame (m).
    pub outline: Vec<Vec2>,
    /// Clockwise, in the body's frame (m).
    pub holes: Vec<Vec<Vec2>>,
}

/// Solid pixels that are joined to each other by their sides, and to no anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Island {
    /// The top left pixel of the box around it.
    pub min: IVec2,
    /// The bottom right pixel of that box.
    pub max: IVec2,
    /// Its size.
    pub pixel_count: u32,
}
