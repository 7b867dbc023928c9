//! Rays, sweeps and boxes, answered with entities.

use glam::DVec2;

use super::{Collider, Reconciler};
use crate::error::require;
use crate::math::sort;
use crate::{
    Aabb, CastHit, Circle, Error, Geometry, QueryFilter, Shape, Transform, Vec2, World, with_default_float_mode,
};

/// The least radius that the world sweeps (m).
const LEAST_RADIUS: f64 = 0.005;

/// Where a ray or a sweep first meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it meets.
    pub collider: Collider,
    /// On the collider's surface (m).
    pub point: DVec2,
    /// Out of that surface; zero if it starts inside.
    pub normal: DVec2,
    /// Of the way from its start to its end.
    pub fraction: f64,
}

/// With no filter, a query sees every category, and no sensors.
fn or_everything(filter: Option<QueryFilter>) -> QueryFilter {
    filter.unwrap_or(QueryFilter::default().category(u64::MAX).mask(u64::MAX).sensors(false))
}

/// The queries see the world as the last tick left it. With no filter they see all but sensors. A
/// filter's category and mask work as a collider's do, and groups play no part. Each refuses a number
/// that is not finite with [`Error::Invalid`].
impl Reconciler {
    /// The nearest collider on the line from `origin` to `end`. A line of no length meets nothing, and
    /// one that starts inside a collider meets it at once.
    #[doc(alias = "raycast")]
    pub fn cast_ray(
        &self,
        world: &World,
        origin: impl Into<DVec2>,
        end: impl Into<DVec2>,
        filter: Option<QueryFilter>,
    ) -> Result<Option<Hit>, Error> {
        self.ray_hit(world, origin.into(), end.into(), or_everything(filter))
    }

    fn ray_hit(&self, world: &World, origin: DVec2, end: DVec2, filter: QueryFilter) -> Result<Option<Hit>, Error> {
        require(origin.is_finite() && end.is_finite(), "origin and end", "must be finite")?;
        with_default_float_mode(|| match (end - origin).as_vec2() {
            Vec2::ZERO => Ok(None),
            along => self.nearest(world.cast_ray(origin, along, filter)?, || world.cast_ray_all(origin, along, filter)),
        })
    }

    /// The nearest collider that a circle meets on its way from `start` to `end`, within
    /// `max_fraction` of it. A fraction that is not between 0 and 1 means all the way. A radius that is
    /// not above zero, or a way of no length, meets nothing.
    #[doc(alias = "circle_sweep")]
    pub fn cast_circle(
        &self,
        world: &World,
        start: impl Into<DVec2>,
        end: impl Into<DVec2>,
        radius: f64,
        max_fraction: f64,
        filter: Option<QueryFilter>,
    ) -> Result<Option<Hit>, Error> {
        self.circle_hit(world, [start.into(), end.into()], radius, max_fraction, or_everything(filter))
    }

    fn circle_hit(
        &self,
        world: &World,
        [start, end]: [DVec2; 2],
        radius: f64,
        max_fraction: f64,
        filter: QueryFilter,
    ) -> Result<Option<Hit>, Error> {
        require(start.is_finite() && end.is_finite(), "start and end", "must be finite")?;
        require(radius.is_finite() && max_fraction.is_finite(), "radius and max_fraction", "must be finite")?;
        with_default_float_mode(|| {
            let (from, along) = (Transform::at(start), (end - start).as_vec2());
            if radius <= 0.0 || along == Vec2::ZERO {
                return Ok(None);
            }
            let circle = Circle::new(Vec2::ZERO, radius.clamp(LEAST_RADIUS, f64::MAX) as f32);
            let hit = self.nearest(world.cast_shape(circle, from, along, filter)?, || {
                world.cast_shape_all(circle, from, along, filter)
            })?;
            Ok(hit.filter(|hit| max_fraction <= 0.0 || hit.fraction <= max_fraction))
        })
    }

    /// `all` is needed only if the first hit is no entity's.
    fn nearest(
        &self,
        first: Option<CastHit>,
        all: impl FnOnce() -> Result<Vec<CastHit>, Error>,
    ) -> Result<Option<Hit>, Error> {
        let owned = |hit: CastHit| {
            Some(Hit {
                collider: self.collider(hit.shape)?,
                point: hit.point,
                normal: hit.normal.as_dvec2(),
                fraction: hit.fraction.into(),
            })
        };
        match first.map(owned) {
            Some(None) => Ok(all()?.into_iter().find_map(owned)),
            found => Ok(found.flatten()),
        }
    }

    /// The colliders whose true shapes meet the box between two opposite corners, in ascending order.
    /// A box of no width or no height meets nothing.
    pub fn overlap_aabb(
        &self,
        world: &World,
        corner: impl Into<DVec2>,
        opposite: impl Into<DVec2>,
        filter: Option<QueryFilter>,
    ) -> Result<Vec<Collider>, Error> {
        self.colliders_between(world, corner.into(), opposite.into(), or_everything(filter))
    }

    fn colliders_between(
        &self,
        world: &World,
        a: DVec2,
        b: DVec2,
        filter: QueryFilter,
    ) -> Result<Vec<Collider>, Error> {
        require(a.is_finite() && b.is_finite(), "corners", "must be finite")?;
        let aabb = Aabb::new(DVec2::select(a.cmplt(b), a, b), DVec2::select(a.cmplt(b), b, a));
        let candidates = if a.cmpeq(b).any() { Vec::new() } else { world.overlap_aabb(aabb, filter)? };
        let met = candidates
            .into_iter()
            .filter(|&id| world.shape(id).is_ok_and(|shape| with_default_float_mode(|| meets(shape, aabb))));
        let mut colliders: Vec<_> = met.filter_map(|id| self.collider(id)).collect();
        sort::stable(&mut colliders, Ord::cmp);
        colliders.dedup();
        Ok(colliders)
    }
}

/// Whether a shape, which is a convex core grown by a radius, meets a box. Unlike the world's overlap
/// test, it has no tolerance and no least size, and sees a chain from both sides.
fn meets(shape: Shape, aabb: Aabb) -> bool {
    let geometry = shape.geometry();
    let (core, radius) = match &geometry {
        Geometry::Circle(circle) => (std::slice::from_ref(&circle.center), circle.radius),
        Geometry::Capsule(capsule) => (&capsule.ends[..], capsule.radius),
        Geometry::Polygon(polygon) => (polygon.vertices(), polygon.radius()),
        Geometry::Segment(segment) => (&segment.ends[..], 0.0),
        Geometry::ChainSegment(link) => (&link.ends[..], 0.0),
    };
    // Only the part near the shape matters, and a far corner would cost precision.
    let within = |point: DVec2, min: DVec2, max: DVec2| {
        DVec2::select(point.cmplt(min), min, DVec2::select(point.cmpgt(max), max, point))
    };
    let [min, max] = [aabb.min, aabb.max].map(|corner| within(corner, shape.aabb().min - 1.0, shape.aabb().max + 1.0));
    let corners = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
    let core: Vec<_> = core.iter().map(|&point| shape.body().world_point(point)).collect();
    let edges = || (0..core.len()).map(|start| (core[start], core[(start + 1) % core.len()] - core[start]));

    // They are apart if a side of the box, or an edge of the core, has all of the other beyond it.
    let beyond_box = (0..2).any(|axis| {
        core.iter().all(|point| point[axis] < min[axis]) || core.iter().all(|point| point[axis] > max[axis])
    });
    let beyond_core = edges().any(|(start, edge)| corners.iter().all(|&corner| edge.perp_dot(corner - start) < 0.0));
    // Then the nearest points are a vertex of one and the outline of the other.
    let is_near = |gap: DVec2| gap.length_squared() <= f64::from(radius) * f64::from(radius);
    let nears_edge = |(start, edge): (DVec2, DVec2)| {
        let nearest =
            |corner: DVec2| start + edge * ((corner - start).dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        edge != DVec2::ZERO && corners.iter().any(|&corner| is_near(corner - nearest(corner)))
    };
    !(beyond_box || beyond_core)
        || core.iter().any(|&point| is_near(point - within(point, min, max)))
        || edges().any(nears_edge)
}
