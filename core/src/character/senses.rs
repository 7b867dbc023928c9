//! What is solid to a character, and where.

use glam::Vec2;

use super::Build;
use crate::collision::one_way;
use crate::math::tuning::LINEAR_SLOP;
use crate::math::{Position, Transform, offset_between};
use crate::{Body, BodyId, BodyKind, CastHit, Error, Filter, MoverPlane, QueryFilter, Shape, ShapeId, World};

/// The gap that a character keeps from everything, so that a move along a surface never grazes it (m).
pub(super) const SKIN: f32 = LINEAR_SLOP;
/// Errors in that gap below this are left alone (m).
pub(super) const PLAY: f32 = 1e-4;
/// What is this near is touched (m).
const TOUCH: f32 = SKIN + 10.0 * PLAY;

/// The velocity of a body's surface at `point`. A frozen one keeps its velocity, but stands still.
pub(super) fn surface_velocity(body: Body, point: Position) -> Vec2 {
    if body.frozen_steps() > 0 { Vec2::ZERO } else { body.velocity_at(point) }
}

#[derive(Clone, Copy)]
pub(super) struct Senses<'a> {
    pub world: &'a World,
    pub build: Build,
    pub body: BodyId,
    pub filter: Filter,
    pub dt: f32,
    /// Where the feet were before the world's last step.
    pub origin: Position,
    /// This stays solid, one-way or not.
    pub stood_on: Option<ShapeId>,
    pub is_dropping: bool,
    /// While this body carries the character, neither it nor any loose thing is in the way.
    pub carrier: Option<BodyId>,
}

impl Senses<'_> {
    /// Queries know nothing of groups, so one that overrules the masks must see everything.
    fn query_filter(&self) -> QueryFilter {
        let (category, mask) =
            if self.filter.group > 0 { (u64::MAX, u64::MAX) } else { (self.filter.category, self.filter.mask) };
        QueryFilter::default().category(category).mask(mask).sensors(false)
    }

    pub(super) fn is_loose(&self, shape: ShapeId) -> bool {
        self.world.shape(shape).is_ok_and(|shape| shape.body().kind() == BodyKind::Dynamic)
    }

    /// Whether a shape holds the character, whose feet at `feet` are `separation` from it along `normal`.
    fn is_solid(&self, id: ShapeId, feet: Position, normal: Vec2, separation: f32, point: Position) -> bool {
        let is_solid = |shape: Shape| {
            let body = shape.body();
            let is_ignored = self.carrier.is_some_and(|carrier| body.id() == carrier || self.is_loose(id));
            let holds = |side: Vec2| {
                // A platform holds what was on top of it before either of them moved.
                let closed = normal.dot(surface_velocity(body, point) * self.dt - offset_between(self.origin, feet));
                let earlier = if self.stood_on == Some(id) { 0.0 } else { separation + closed };
                !self.is_dropping && one_way::is_on_top(body.world_vector(side), normal, earlier)
            };
            body.id() != self.body
                && !is_ignored
                && self.filter.admits(shape.filter())
                && shape.one_way().is_none_or(holds)
        };
        self.world.shape(id).is_ok_and(is_solid)
    }

    /// What the capsule touches with its feet at `feet`.
    pub(super) fn planes(&self, feet: Position) -> Result<Vec<MoverPlane>, Error> {
        let mut planes = self.world.collide_mover(self.build.capsule(0.0), Transform::at(feet), self.query_filter())?;
        planes.retain(|plane| {
            plane.separation <= TOUCH && self.is_solid(plane.shape, feet, plane.normal, plane.separation, plane.point)
        });
        Ok(planes)
    }

    /// The first thing that it comes within a skin of on its way. What it touches already is left to the planes.
    pub(super) fn cast(&self, feet: Position, travel: Vec2) -> Result<Option<CastHit>, Error> {
        let capsule = self.build.capsule(SKIN - PLAY);
        let hits = self.world.cast_shape_all(capsule, Transform::at(feet), travel, self.query_filter())?;
        for hit in hits.into_iter().filter(|hit| hit.normal != Vec2::ZERO) {
            let stop = feet + (hit.fraction * travel).as_dvec2();
            // Half way through a row of one-way platforms, a round foot must not catch on their seams.
            let is_one_way = self.world.shape(hit.shape)?.one_way().is_some();
            if self.is_solid(hit.shape, stop, hit.normal, SKIN, hit.point)
                && (!is_one_way || self.planes(stop)?.iter().any(|plane| plane.shape == hit.shape))
            {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }

    /// The first surface within `depth` below `start`. Inside one, its normal is zero.
    pub(super) fn probe(&self, start: Position, depth: f32) -> Result<Option<CastHit>, Error> {
        let hits = self.world.cast_ray_all(start, [0.0, -depth], self.query_filter())?;
        Ok(hits.into_iter().find(|hit| self.is_solid(hit.shape, self.origin, hit.normal, f32::MAX, hit.point)))
    }
}
