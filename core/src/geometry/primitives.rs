//! The geometry that a shape can have, and what makes it valid.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_at_most};
use crate::math::domain::{LOCAL, RADIUS};
use crate::math::limits::MAX_POLYGON_VERTICES;
use crate::math::tuning::{LINEAR_SLOP, MIN_EDGE};
use crate::math::{Rot, with_default_float_mode};

/// A disc.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Circle {
    /// The centre, in the body's frame (m).
    #[serde(default)]
    pub center: Vec2,
    /// At least 0.005 m.
    pub radius: f32,
}

impl Circle {
    /// A disc about `center`.
    pub fn new(center: impl Into<Vec2>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }
}

/// Everything within `radius` of a line between two points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capsule {
    /// The centres of the two caps, in the body's frame and at least 0.01 m apart.
    pub ends: [Vec2; 2],
    /// At least 0.005 m.
    pub radius: f32,
}

impl Capsule {
    /// A capsule whose caps are centred on `a` and `b`.
    pub fn new(a: impl Into<Vec2>, b: impl Into<Vec2>, radius: f32) -> Self {
        Self { ends: [a.into(), b.into()], radius }
    }

    /// An upright capsule about the origin, `2 * (half_length + radius)` tall.
    pub fn upright(half_length: f32, radius: f32) -> Self {
        Self::new([0.0, -half_length], [0.0, half_length], radius)
    }
}

/// A line with no thickness and no mass, solid from both sides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Segment {
    /// The two ends, in the body's frame and at least 0.01 m apart.
    pub ends: [Vec2; 2],
}

impl Segment {
    /// The line from `a` to `b`.
    pub fn new(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        Self { ends: [a.into(), b.into()] }
    }
}

/// One link of a chain, solid only on the right of the direction from its first end to its second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ChainSegment {
    /// The two ends, in the body's frame.
    pub ends: [Vec2; 2],
    /// The chain's points before and after them.
    pub ghosts: [Vec2; 2],
}

/// A convex polygon, optionally grown by a radius that rounds its corners.
///
/// It has 3 to 8 vertices in counter-clockwise order, edges of at least 0.01 m, and an area above
/// 10⁻⁵ times its perimeter squared, which rules out boxes thinner than about 1:25,000.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "PolygonParts", try_from = "PolygonParts")]
pub struct Polygon {
    /// Zero beyond `count`.
    vertices: [Vec2; MAX_POLYGON_VERTICES],
    count: u8,
    radius: f32,
}

/// The serde form of a polygon. Like one from [`Polygon::rectangle`], it is checked when it is used.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Polygon", deny_unknown_fields)]
struct PolygonParts {
    vertices: Vec<Vec2>,
    #[serde(default)]
    radius: f32,
}

impl From<Polygon> for PolygonParts {
    fn from(polygon: Polygon) -> Self {
        Self { vertices: polygon.vertices().to_vec(), radius: polygon.radius }
    }
}

impl TryFrom<PolygonParts> for Polygon {
    type Error = Error;

    fn try_from(PolygonParts { vertices, radius }: PolygonParts) -> Result<Self, Error> {
        require_at_most(vertices.len(), "vertices.len()", MAX_POLYGON_VERTICES)?;
        Ok(Self::unchecked(vertices.into_iter(), radius))
    }
}

impl Polygon {
    /// The polygon with these vertices, in the body's frame (m).
    ///
    /// # Errors
    /// [`Error::Limit`] for more than 8 points or a value past
    /// [`MAX_LOCAL`](crate::limits::MAX_LOCAL); [`Error::Invalid`] if a rule above is broken.
    #[doc(alias = "m2MakePolygon")]
    pub fn new(points: &[impl Into<Vec2> + Copy], radius: f32) -> Result<Self, Error> {
        require_at_most(points.len(), "points.len()", MAX_POLYGON_VERTICES)?;
        let polygon = Self::unchecked(points.iter().map(|&point| point.into()), radius);
        with_default_float_mode(|| polygon.check()).map(|()| polygon)
    }

    /// A box about the origin. It is checked when it is used.
    #[doc(alias = "m2MakeBox")]
    pub fn rectangle(half_width: f32, half_height: f32) -> Self {
        let (x, y) = (half_width, half_height);
        // Two negative extents would make a valid box, turned by half a turn.
        let count = if x > 0.0 && y > 0.0 { 4 } else { 0 };
        Self::unchecked([[-x, -y], [x, -y], [x, y], [-x, y]].into_iter().take(count).map(Vec2::from), 0.0)
    }

    /// This polygon turned about the origin and then moved by `offset` (m).
    #[must_use]
    pub fn transformed(self, offset: impl Into<Vec2>, rotation: Rot) -> Self {
        let offset = offset.into();
        let moved = self.vertices().iter().map(|&vertex| rotation.apply(vertex) + offset);
        with_default_float_mode(|| Self::unchecked(moved, self.radius))
    }

    /// This polygon grown outward by `radius` (m), in place of its present radius.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The vertices, counter-clockwise.
    pub fn vertices(&self) -> &[Vec2] {
        &self.vertices[..usize::from(self.count)]
    }

    /// How far the surface lies outside the vertices (m).
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Takes the first eight points.
    pub(crate) fn unchecked(points: impl Iterator<Item = Vec2>, radius: f32) -> Self {
        let mut polygon = Self { vertices: [Vec2::ZERO; MAX_POLYGON_VERTICES], count: 0, radius };
        for (vertex, point) in polygon.vertices.iter_mut().zip(points) {
            *vertex = point;
            polygon.count += 1;
        }
        polygon
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let vertices = self.vertices();
        vertices.iter().try_for_each(|&vertex| LOCAL.check_axes("polygon vertex", vertex))?;
        RADIUS.check("polygon radius", self.radius)?;
        require(vertices.len() >= 3, "polygon", "needs three vertices or more, and a box positive extents")?;
        for (i, &start) in vertices.iter().enumerate() {
            let edge = vertices[(i + 1) % vertices.len()] - start;
            require(edge.length() >= MIN_EDGE, "polygon", "has an edge shorter than 0.01 m")?;
            // Testing every other vertex, not only the next, also rules out stars.
            let mut others = (2..vertices.len()).map(|ahead| vertices[(i + ahead) % vertices.len()]);
            let convex = others.all(|vertex| edge.perp_dot(vertex - start) > 0.0);
            require(convex, "polygon", "must be strictly convex and counter-clockwise")?;
        }
        require(
            self.plumpness() > 1e-5,
            "polygon",
            "is too thin: its area must exceed 0.00001 times its perimeter squared",
        )
    }

    /// Whether it is no thinner than a box of about 1:248. The pieces that Maul cuts itself should be, since a
    /// sliver makes a poor body.
    pub(crate) fn is_stout(&self) -> bool {
        self.plumpness() > 1e-3
    }

    /// Its area over its perimeter squared.
    fn plumpness(&self) -> f32 {
        let (vertices, mut twice_area, mut perimeter) = (self.vertices(), 0.0, 0.0);
        for (i, &start) in vertices.iter().enumerate() {
            let edge = vertices[(i + 1) % vertices.len()] - start;
            twice_area += (start - vertices[0]).perp_dot(edge);
            perimeter += edge.length();
        }
        0.5 * twice_area / (perimeter * perimeter)
    }
}

/// The geometry of a shape, in its body's frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Geometry {
    /// A disc.
    Circle(Circle),
    /// A line with a radius.
    Capsule(Capsule),
    /// A convex polygon.
    Polygon(Polygon),
    /// A two-sided line.
    Segment(Segment),
    /// A link of a chain. Only [`World::create_chain`](crate::World::create_chain) makes these.
    ChainSegment(ChainSegment),
}

/// Which kind of [`Geometry`] a shape has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShapeKind {
    /// See [`Circle`].
    Circle = 0,
    /// See [`Capsule`].
    Capsule = 1,
    /// See [`Polygon`].
    Polygon = 2,
    /// See [`Segment`].
    Segment = 3,
    /// See [`ChainSegment`].
    ChainSegment = 4,
}

impl Geometry {
    /// Which variant this is.
    pub fn kind(&self) -> ShapeKind {
        match self {
            Self::Circle(_) => ShapeKind::Circle,
            Self::Capsule(_) => ShapeKind::Capsule,
            Self::Polygon(_) => ShapeKind::Polygon,
            Self::Segment(_) => ShapeKind::Segment,
            Self::ChainSegment(_) => ShapeKind::ChainSegment,
        }
    }

    /// The vertices of the core, and the radius around it.
    pub(crate) fn core(&self) -> (&[Vec2], f32) {
        match self {
            Self::Circle(circle) => (std::slice::from_ref(&circle.center), circle.radius),
            Self::Capsule(capsule) => (&capsule.ends, capsule.radius),
            Self::Polygon(polygon) => (polygon.vertices(), polygon.radius),
            Self::Segment(Segment { ends }) | Self::ChainSegment(ChainSegment { ends, .. }) => (ends, 0.0),
        }
    }

    /// The stored and recorded form: the core, and for a link its ghosts around that.
    pub(crate) fn parts(&self) -> Polygon {
        match *self {
            Self::ChainSegment(ChainSegment { ends: [a, b], ghosts }) => {
                Polygon::unchecked([ghosts[0], a, b, ghosts[1]].into_iter(), 0.0)
            }
            _ => Polygon::unchecked(self.core().0.iter().copied(), self.core().1),
        }
    }

    /// The inverse of [`Self::parts`], given the number of the [`ShapeKind`].
    pub(crate) fn from_parts(kind: u8, points: &[Vec2], radius: f32) -> Option<Self> {
        Some(match (kind, points) {
            (0, &[center]) => Circle { center, radius }.into(),
            (1, &[a, b]) => Capsule { ends: [a, b], radius }.into(),
            (2, _) => Polygon::unchecked(points.iter().copied(), radius).into(),
            (3, &[a, b]) => Segment { ends: [a, b] }.into(),
            (4, &[before, a, b, after]) => Self::ChainSegment(ChainSegment { ends: [a, b], ghosts: [before, after] }),
            _ => return None,
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let line = |name, [a, b]: [Vec2; 2]| {
            LOCAL.check_axes(name, a)?;
            LOCAL.check_axes(name, b)?;
            require(a.distance(b) >= MIN_EDGE, name, "must be at least 0.01 m apart")
        };
        let round = |name, radius| {
            RADIUS.check(name, radius)?;
            require(radius >= LINEAR_SLOP, name, "must be at least 0.005 m")
        };
        match self {
            Self::Circle(circle) => {
                LOCAL.check_axes("circle center", circle.center)?;
                round("circle radius", circle.radius)
            }
            Self::Capsule(capsule) => {
                line("capsule ends", capsule.ends)?;
                round("capsule radius", capsule.radius)
            }
            Self::Polygon(polygon) => polygon.check(),
            Self::Segment(segment) => line("segment ends", segment.ends),
            Self::ChainSegment(_) => {
                self.parts().vertices().windows(2).try_for_each(|pair| line("chain points", [pair[0], pair[1]]))
            }
        }
    }

    /// [`Self::check`] for geometry that a caller gives.
    pub(crate) fn check_standalone(&self) -> Result<(), Error> {
        require(self.kind() != ShapeKind::ChainSegment, "geometry", "is a link, which only a chain can have")?;
        self.check()
    }
}

macro_rules! geometry_from {
    ($($variant:ident),*) => {$(
        impl From<$variant> for Geometry {
            fn from(value: $variant) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
geometry_from!(Circle, Capsule, Polygon, Segment);
