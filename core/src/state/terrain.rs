//! The tables of terrain. Its colliders are ordinary bodies and shapes.

use bytemuck::Zeroable;
use glam::{DVec2, IVec2};

use crate::error::{Error, require};
use crate::math::Position;
use crate::math::domain::{COEFFICIENT, DENSITY, PIXELS_PER_METRE, TERRAIN_SIZE};
use crate::math::limits::{MAX_ANCHORS, MAX_TERRAIN_PIXELS};
use crate::store::{Flag, Padding, Part, RawId, Table, row, tables};
use crate::types::{ChunkId, Filter, TerrainMaterial, TerrainSettings};

/// The side of a tile (px). Pixels are stored tile by tile, and each tile's colliders are made apart.
pub(crate) const TILE: i32 = 32;
const MAX_CHUNK_SIZE: u32 = 1024;

/// One row of a tile.
pub(crate) type Strip = [u8; TILE as usize];
pub(crate) type Tile = [Strip; TILE as usize];

row! {
    /// All zeros in a world without terrain.
    struct TerrainLayout {
        origin: Position,
        category: u64,
        mask: u64,
        group: i32,
        width: u32 [TERRAIN_SIZE],
        height: u32 [TERRAIN_SIZE],
        chunk_size: u32 [TERRAIN_SIZE],
        pixels_per_metre: f32 [PIXELS_PER_METRE.or_zero()],
        friction: f32 [COEFFICIENT],
        restitution: f32 [COEFFICIENT],
        anchored_bottom: Flag,
        detach_on_carve: Flag,
        padding: Padding<2>,
    }

    /// All zeros for a material that has the defaults.
    struct MaterialRow {
        density: f32 [DENSITY],
        friction: f32 [COEFFICIENT],
        restitution: f32 [COEFFICIENT],
        is_set: Flag,
        indestructible: Flag,
        anchor: Flag,
        padding: Padding<1>,
    }

    struct ChunkRow {
        /// The sum of its tiles' hashes.
        stamp: u64,
        /// By id, since the game may destroy it.
        body: RawId,
    }

    /// Counted from 1, so that a row of zeros is none.
    struct AnchorRow {
        x: u32,
        y: u32,
    }
}

impl TerrainLayout {
    pub(crate) const TABLE: &str = "terrain.layout";

    fn new(settings: &TerrainSettings) -> Result<Self, Error> {
        let &TerrainSettings {
            width, height, chunk_size, pixels_per_metre, origin, friction, restitution, filter, ..
        } = settings;
        if (width, height) == (0, 0) {
            return Ok(Self::zeroed());
        }
        require(
            (1..=MAX_CHUNK_SIZE).contains(&chunk_size) && chunk_size.is_multiple_of(TILE as u32),
            "chunk_size",
            "must be a multiple of 32 up to 1,024",
        )?;
        for (name, size) in [("width", width), ("height", height)] {
            require(size > 0 && size.is_multiple_of(chunk_size), name, "must be a positive multiple of `chunk_size`")?;
        }
        require(
            u64::from(width) * u64::from(height) <= MAX_TERRAIN_PIXELS,
            "width",
            "times `height` must be at most 2²⁶",
        )?;
        require(origin.abs().max_element() < 1e12, "origin", "must be within 10¹² m")?;
        let (anchored_bottom, detach_on_carve) = (settings.anchored_bottom.into(), settings.detach_on_carve.into());
        let Filter { category, mask, group } = filter;
        Ok(Self {
            origin,
            category,
            mask,
            group,
            width,
            height,
            chunk_size,
            pixels_per_metre,
            friction,
            restitution,
            anchored_bottom,
            detach_on_carve,
            ..Self::zeroed()
        })
    }

    pub(crate) fn settings(&self) -> TerrainSettings {
        if self.width == 0 {
            return TerrainSettings::default();
        }
        let Self { width, height, chunk_size, pixels_per_metre, origin, friction, restitution, .. } = *self;
        let (filter, anchored_bottom, detach_on_carve) =
            (self.filter(), self.anchored_bottom.get(), self.detach_on_carve.get());
        TerrainSettings {
            width,
            height,
            chunk_size,
            pixels_per_metre,
            origin,
            friction,
            restitution,
            filter,
            anchored_bottom,
            detach_on_carve,
        }
    }

    /// Whether it is one that [`Self::new`] could have made.
    pub(crate) fn is_canonical(&self) -> bool {
        Self::new(&self.settings()).is_ok_and(|made| made == *self)
    }

    pub(crate) fn filter(&self) -> Filter {
        Filter { category: self.category, mask: self.mask, group: self.group }
    }

    pub(crate) fn size(&self) -> IVec2 {
        IVec2::new(self.width as i32, self.height as i32)
    }

    #[inline]
    pub(crate) fn contains(&self, pixel: IVec2) -> bool {
        (pixel.x as u32) < self.width && (pixel.y as u32) < self.height
    }

    /// Tiles are numbered row by row. The pixel must be within the bitmap.
    #[inline]
    pub(crate) fn tile_of(&self, pixel: IVec2) -> u32 {
        (pixel.y / TILE * (self.width as i32 / TILE) + pixel.x / TILE) as u32
    }

    /// A tile's top left pixel.
    pub(crate) fn corner_of(&self, tile: u32) -> IVec2 {
        let columns = self.width / TILE as u32;
        TILE * IVec2::new((tile % columns) as i32, (tile / columns) as i32)
    }

    pub(crate) fn chunk_count(&self) -> u32 {
        self.width.checked_div(self.chunk_size).map_or(0, |columns| columns * (self.height / self.chunk_size))
    }

    /// Chunks too are numbered row by row.
    pub(crate) fn chunk_number(&self, chunk: ChunkId) -> Result<u32, Error> {
        let (columns, rows) = (self.width / self.chunk_size, self.height / self.chunk_size);
        require(chunk.x < columns && chunk.y < rows, "chunk", "lies outside the terrain")
            .map(|()| chunk.y * columns + chunk.x)
    }

    pub(crate) fn chunk_id(&self, number: u32) -> ChunkId {
        let columns = self.width / self.chunk_size;
        ChunkId { x: number % columns, y: number / columns }
    }

    pub(crate) fn chunk_of(&self, pixel: IVec2) -> u32 {
        pixel.y as u32 / self.chunk_size * (self.width / self.chunk_size) + pixel.x as u32 / self.chunk_size
    }

    pub(crate) fn chunk_corner(&self, number: u32) -> IVec2 {
        let ChunkId { x, y } = self.chunk_id(number);
        IVec2::new(x as i32, y as i32) * self.chunk_size as i32
    }

    /// An offset in pixels as one in the world, where y points up (m).
    pub(crate) fn metres(&self, offset: DVec2) -> DVec2 {
        DVec2::new(offset.x, 0.0 - offset.y) / f64::from(self.pixels_per_metre)
    }
}

impl MaterialRow {
    pub(crate) fn new(material: &TerrainMaterial) -> Self {
        let &TerrainMaterial { density, friction, restitution, destructible, anchor } = material;
        Self {
            density,
            friction,
            restitution,
            is_set: true.into(),
            indestructible: (!destructible).into(),
            anchor: anchor.into(),
            ..Self::zeroed()
        }
    }

    pub(crate) fn get(&self) -> TerrainMaterial {
        let (destructible, anchor) = (!self.indestructible.get(), self.anchor.get());
        let set = TerrainMaterial {
            density: self.density,
            friction: self.friction,
            restitution: self.restitution,
            destructible,
            anchor,
        };
        if self.is_set.get() { set } else { TerrainMaterial { destructible, anchor, ..TerrainMaterial::default() } }
    }
}

tables! {
    struct Terrain {
        pub layout: Table<(), TerrainLayout>,
        /// Each tile's 32 strips in turn.
        pub strips: Table<u32, Strip>,
        pub chunks: Table<u32, ChunkRow>,
        pub materials: Table<u32, MaterialRow>,
        pub anchors: Table<u32, AnchorRow>,
    }
}

impl Terrain {
    pub(crate) const PIXELS: &str = "pixel";

    pub(super) fn new(settings: &TerrainSettings) -> Result<Self, Error> {
        let layout = TerrainLayout::new(settings)?;
        let if_any = |len: usize| if layout.width > 0 { len } else { 0 };
        let mut terrain = Self {
            layout: Table::new(TerrainLayout::TABLE, Part::Terrain, 1)?,
            strips: Table::new(Self::PIXELS, Part::Terrain, (layout.width / TILE as u32 * layout.height) as usize)?,
            chunks: Table::new("chunk", Part::Terrain, layout.chunk_count() as usize)?,
            materials: Table::new("material", Part::Terrain, if_any(256))?,
            anchors: Table::new("anchor", Part::Terrain, if_any(MAX_ANCHORS))?,
        };
        terrain.layout.set((), layout);
        Ok(terrain)
    }

    /// The layout, in a world that has terrain.
    pub(crate) fn required(&self) -> Result<&TerrainLayout, Error> {
        require(self.layout[()].width > 0, "terrain", "does not exist: give it a size in `WorldDef::terrain`")
            .map(|()| &self.layout[()])
    }

    /// The strip that holds a pixel of the bitmap.
    #[inline]
    pub(crate) fn strip(&self, pixel: IVec2) -> &Strip {
        &self.strips[self.layout[()].tile_of(pixel) * TILE as u32 + (pixel.y % TILE) as u32]
    }

    pub(crate) fn tile(&self, tile: u32) -> Tile {
        std::array::from_fn(|row| self.strips[tile * TILE as u32 + row as u32])
    }

    /// Outside the bitmap is air.
    pub(crate) fn material_at(&self, pixel: IVec2) -> u8 {
        if self.layout[()].contains(pixel) { self.strip(pixel)[(pixel.x % TILE) as usize] } else { 0 }
    }

    pub(crate) fn anchor_points(&self) -> impl Iterator<Item = IVec2> {
        self.anchors.occupied().map(|(_, row)| IVec2::new(row.x.wrapping_sub(1) as i32, row.y.wrapping_sub(1) as i32))
    }
}
