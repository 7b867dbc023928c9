//! Editing the terrain: by its pixels, or with a game's own contours.

use std::fmt;

use glam::{IVec2, Vec2};

use super::{Terrain, World};
use crate::error::Error;
use crate::math::tuning::SPECULATIVE_DISTANCE;
use crate::math::{Aabb, Position, Transform, sort, with_default_float_mode};
use crate::op;
use crate::types::{BodyId, BodyKind, Brush, ChunkId, Contours, Grid, QueryFilter, TerrainEdit, TerrainMaterial};

/// A restored body whose speed² plus spin² is below this, and that has support, is put to sleep.
const SETTLING_SPEED_SQUARED: f32 = 0.01;

/// A view for changing a world's terrain. Positions are in pixels, as for [`Terrain`].
///
/// Each edit rebuilds its own colliders at once, and keeps every one that comes out the same. It is
/// refused whole, with [`Error::Capacity`], if the new bodies and shapes do not fit, and with
/// [`Error::Invalid`] or [`Error::Limit`] for a bad argument.
pub struct TerrainMut<'world> {
    world: &'world mut World,
}

/// The motion of a dynamic body, from [`TerrainMut::capture_bodies`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CapturedBody {
    body: BodyId,
    transform: Transform,
    velocity: Vec2,
    spin: f32,
    is_awake: bool,
}

impl CapturedBody {
    /// Whose it is.
    pub fn body(&self) -> BodyId {
        self.body
    }
}

impl World {
    /// A view for changing the terrain.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world was made without any.
    pub fn terrain_mut(&mut self) -> Result<TerrainMut<'_>, Error> {
        self.terrain()?;
        Ok(TerrainMut { world: self })
    }
}

fn contours_of(contours: &[impl AsRef<[Vec2]>]) -> Contours {
    Contours(contours.iter().map(|contour| contour.as_ref().to_vec()).collect())
}

impl TerrainMut<'_> {
    /// The view for reading.
    pub fn view(&self) -> Terrain<'_> {
        Terrain { state: self.world.state() }
    }

    /// Says what a material, from 1 to 255, is like.
    #[track_caller]
    pub fn set_material(&mut self, material: u8, def: TerrainMaterial) -> Result<(), Error> {
        self.world.submit((), op::SetTerrainMaterial { material, def })
    }

    /// Makes these pixels, up to 256, the anchor points. One holds up what is joined to it while it is
    /// solid. Those outside the bitmap are ignored.
    #[track_caller]
    pub fn set_anchors(&mut self, points: impl IntoIterator<Item = impl Into<IVec2>>) -> Result<(), Error> {
        self.world.submit((), op::SetTerrainAnchors { points: points.into_iter().map(Into::into).collect() })
    }

    /// Writes a grid of materials, row by row, with its top left at `corner` and each cell a square of
    /// `cell_size` pixels. It overwrites everything, with air too, and cuts nothing loose.
    #[track_caller]
    pub fn fill(
        &mut self,
        corner: impl Into<IVec2>,
        columns: u32,
        cell_size: u32,
        cells: impl Into<Vec<u8>>,
    ) -> Result<TerrainEdit, Error> {
        self.world.submit(
            (),
            op::FillTerrain { grid: Grid { corner: corner.into(), columns, cell_size, cells: cells.into() } },
        )
    }

    /// Turns the destructible pixels under `brush` to air. What that cuts off from its anchors becomes
    /// debris. Of ground that had no anchor, the parts that are cut off from the bulk do.
    #[track_caller]
    pub fn carve(&mut self, brush: Brush) -> Result<TerrainEdit, Error> {
        self.world.submit((), op::CarveTerrain { brush })
    }

    /// Turns the air and the destructible pixels under `brush` to `material`. It may hang in the air.
    #[track_caller]
    pub fn deposit(&mut self, brush: Brush, material: u8) -> Result<TerrainEdit, Error> {
        self.world.submit((), op::DepositTerrain { brush, material })
    }

    /// Turns every one of the [islands](Terrain::islands) into debris. It reads the whole bitmap.
    #[track_caller]
    pub fn detach_islands(&mut self) -> Result<TerrainEdit, Error> {
        self.world.submit((), op::DetachTerrainIslands {})
    }

    /// Makes a chunk's colliders cover the game's own contours, of up to 4,096 points in all, and leaves
    /// its pixels alone. A point is solid if an odd number of contours go around it, so holes need no
    /// particular winding. Contours of fewer than three points are skipped, and a chunk with nothing
    /// solid has no body.
    #[track_caller]
    pub fn rebuild_chunk(&mut self, chunk: impl Into<ChunkId>, contours: &[impl AsRef<[Vec2]>]) -> Result<(), Error> {
        self.world.submit((), op::RebuildChunk { chunk: chunk.into(), contours: contours_of(contours) }).map(drop)
    }

    /// Destroys a chunk's body, if it has one, and leaves its pixels alone.
    #[track_caller]
    pub fn destroy_chunk(&mut self, chunk: impl Into<ChunkId>) -> Result<(), Error> {
        self.rebuild_chunk(chunk, &[[Vec2::ZERO; 0]; 0])
    }

    /// Destroys every chunk's body. Debris stays.
    #[track_caller]
    pub fn destroy_chunks(&mut self) -> Result<(), Error> {
        for chunk in Vec::from_iter(self.view().chunks().filter(|chunk| chunk.body().is_some()).map(|chunk| chunk.id()))
        {
            self.destroy_chunk(chunk)?;
        }
        Ok(())
    }

    /// Makes a dynamic body of an outline and any holes, as in [`Self::rebuild_chunk`], with its origin at
    /// its centroid. `None` if they enclose nothing. [`World::destroy_body`] destroys it.
    #[track_caller]
    pub fn create_debris(&mut self, contours: &[impl AsRef<[Vec2]>], material: u8) -> Result<Option<BodyId>, Error> {
        let edit = self.world.submit((), op::CreateDebris { contours: contours_of(contours), material })?;
        Ok(edit.debris.first().map(|debris| debris.body))
    }

    /// The dynamic bodies whose shapes' boxes overlap the box between two corners, in ascending order.
    ///
    /// Only a game that replaces the very pieces that bodies rest on, frame after frame, needs this and
    /// [`Self::restore_bodies`] around its rebuilds.
    pub fn capture_bodies(
        &self,
        corner: impl Into<Vec2>,
        opposite: impl Into<Vec2>,
    ) -> Result<Vec<CapturedBody>, Error> {
        let (a, b) = (self.view().to_world(corner), self.view().to_world(opposite));
        let area = Aabb::new(Position::select(a.cmplt(b), a, b), Position::select(a.cmplt(b), b, a));
        let shapes = self.world.overlap_aabb(area, everything().sensors(true))?;
        let bodies = shapes.into_iter().filter_map(|shape| self.world.shape(shape).ok()).map(|shape| shape.body());
        let mut captured =
            Vec::from_iter(bodies.filter(|body| body.kind() == BodyKind::Dynamic).map(|body| CapturedBody {
                body: body.id(),
                transform: body.transform(),
                velocity: body.linear_velocity(),
                spin: body.angular_velocity(),
                is_awake: body.is_awake(),
            }));
        sort::stable(&mut captured, |a, b| a.body.cmp(&b.body));
        captured.dedup_by_key(|captured| captured.body);
        Ok(captured)
    }

    /// Puts captured bodies back in their poses. One that was asleep or slower than 0.1 m/s sleeps if it
    /// may, and a solid static shape's box is within 0.02 m of its own. Every other gets its velocity back, and
    /// wakes. Those that are gone, or no longer dynamic, are skipped.
    #[track_caller]
    pub fn restore_bodies(&mut self, captured: &[CapturedBody]) -> Result<(), Error> {
        self.world.on_behalf_of_caller(|world| {
            let live = Vec::from_iter(
                captured
                    .iter()
                    .filter(|captured| world.body(captured.body).is_ok_and(|body| body.kind() == BodyKind::Dynamic)),
            );
            // All poses first, since a teleport wakes the neighbours.
            for &&CapturedBody { body, transform, .. } in &live {
                if world.body(body)?.transform() != transform {
                    world.body_mut(body)?.set_transform(transform.position, transform.rotation)?;
                }
            }
            for &CapturedBody { body, velocity, spin, is_awake, .. } in live {
                let is_at_rest = !is_awake || velocity.length_squared() + spin * spin < SETTLING_SPEED_SQUARED;
                let may_sleep = world.is_sleep_enabled() && world.body(body)?.is_sleep_enabled();
                if may_sleep && is_at_rest && has_support(world, body)? {
                    world.body_mut(body)?.set_awake(false)?;
                } else {
                    world.body_mut(body)?.set_linear_velocity(velocity)?;
                    world.body_mut(body)?.set_angular_velocity(spin)?;
                }
            }
            Ok(())
        })
    }
}

fn everything() -> QueryFilter {
    QueryFilter::default().category(u64::MAX).mask(u64::MAX)
}

fn has_support(world: &World, body: BodyId) -> Result<bool, Error> {
    let near = with_default_float_mode(|| world.body(body).map(|body| body.aabb().grown(SPECULATIVE_DISTANCE)))?;
    let shapes = world.overlap_aabb(near, everything().sensors(false))?;
    Ok(shapes.into_iter().any(|shape| world.shape(shape).is_ok_and(|shape| shape.body().kind() == BodyKind::Static)))
}

impl fmt::Debug for TerrainMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
