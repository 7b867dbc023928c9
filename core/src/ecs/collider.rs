//! One collider of a body.

use glam::DVec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::FieldError;
use super::error::{numbers, require_finite};
use super::text::{Whole, Xy, setters, tags};
use crate::Filter;
use crate::limits::MAX_POLYGON_VERTICES;

tags! {
    /// Which of a [`ColliderShape`]'s geometry fields count.
    ShapeType {
        /// `radius`.
        Circle = 1 "circle",
        /// `half_extents`.
        Box = 2 "box",
        /// The hull of 3 to 8 `vertices`, in any order.
        ConvexPolygon = 3 "convex_polygon",
        /// At least four `chain_points`, solid on their right. The first and last only smooth the
        /// ends, so four make one link. Not for a dynamic body or a sensor.
        StaticChain = 4 "static_chain",
        /// At least three `chain_points`, solid on their right, so a clockwise loop keeps things in.
        /// Not for a dynamic body or a sensor.
        StaticChainLoop = 5 "static_chain_loop",
        /// `edge_vertices`, solid on both sides. Not for a dynamic body.
        Edge = 6 "edge",
        /// `capsule_center1`, `capsule_center2` and `radius`.
        Capsule = 7 "capsule",
    }
}

/// A collider. Its geometry is in metres, turned by `local_rotation` and then moved by `local_offset`.
///
/// The constructors give density 1, friction 0.6, category 1 and every mask bit, and so does a scene
/// file. In a component's own JSON, every field but `shape_type` defaults to zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct ColliderShape {
    /// Which geometry fields count.
    pub shape_type: ShapeType,
    /// From the body's origin.
    pub local_offset: DVec2,
    /// In radians.
    pub local_rotation: f64,
    /// Whether it reports overlaps as triggers, and pushes nothing.
    pub is_sensor: bool,
    /// Of a circle or a capsule.
    pub radius: f64,
    /// Of a box.
    pub half_extents: DVec2,
    /// Of a polygon. In JSON, a `vertex_count` may say how many of them count.
    pub vertices: Vec<DVec2>,
    /// Of a chain.
    pub chain_points: Vec<DVec2>,
    /// Of an edge.
    pub edge_vertices: [DVec2; 2],
    /// One end of a capsule's axis.
    pub capsule_center1: DVec2,
    /// The other end.
    pub capsule_center2: DVec2,
    /// Two colliders' frictions mix as √(a·b).
    pub friction: f64,
    /// Above 1, it is a bumper. The greater of two counts.
    pub restitution: f64,
    /// In kg/m².
    pub density: f64,
    /// What it is. Two collide if each one's mask has a bit of the other's category.
    pub category_bits: u64,
    /// What it collides with.
    pub mask_bits: u64,
    /// Two with the same positive group always collide, and with the same negative one never.
    pub group_index: i32,
}

setters!(ColliderShape {
    local_offset: impl Into<DVec2>,
    local_rotation: f64,
    is_sensor: bool,
    friction: f64,
    restitution: f64,
    density: f64,
    category_bits: u64,
    mask_bits: u64,
    group_index: i32,
});

fn points(points: impl IntoIterator<Item = impl Into<DVec2>>) -> Vec<DVec2> {
    points.into_iter().map(Into::into).collect()
}

impl ColliderShape {
    fn zero(shape_type: ShapeType) -> Self {
        Self {
            shape_type,
            local_offset: DVec2::ZERO,
            local_rotation: 0.0,
            is_sensor: false,
            radius: 0.0,
            half_extents: DVec2::ZERO,
            vertices: Vec::new(),
            chain_points: Vec::new(),
            edge_vertices: [DVec2::ZERO; 2],
            capsule_center1: DVec2::ZERO,
            capsule_center2: DVec2::ZERO,
            friction: 0.0,
            restitution: 0.0,
            density: 0.0,
            category_bits: 0,
            mask_bits: 0,
            group_index: 0,
        }
    }

    pub(super) fn usual(shape_type: ShapeType) -> Self {
        Self::zero(shape_type).density(1.0).friction(0.6).category_bits(1).mask_bits(u64::MAX)
    }

    /// A [circle](ShapeType::Circle).
    pub fn circle(radius: f64) -> Self {
        Self { radius, ..Self::usual(ShapeType::Circle) }
    }

    /// A [box](ShapeType::Box).
    pub fn rectangle(half_width: f64, half_height: f64) -> Self {
        Self { half_extents: DVec2::new(half_width, half_height), ..Self::usual(ShapeType::Box) }
    }

    /// A [convex polygon](ShapeType::ConvexPolygon).
    pub fn polygon(vertices: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { vertices: points(vertices), ..Self::usual(ShapeType::ConvexPolygon) }
    }

    /// An [open chain](ShapeType::StaticChain).
    pub fn chain(chain_points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { chain_points: points(chain_points), ..Self::usual(ShapeType::StaticChain) }
    }

    /// A [closed chain](ShapeType::StaticChainLoop).
    pub fn chain_loop(chain_points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self { shape_type: ShapeType::StaticChainLoop, ..Self::chain(chain_points) }
    }

    /// An [edge](ShapeType::Edge).
    pub fn edge(a: impl Into<DVec2>, b: impl Into<DVec2>) -> Self {
        Self { edge_vertices: [a.into(), b.into()], ..Self::usual(ShapeType::Edge) }
    }

    /// A [capsule](ShapeType::Capsule).
    pub fn capsule(a: impl Into<DVec2>, b: impl Into<DVec2>, radius: f64) -> Self {
        Self { capsule_center1: a.into(), capsule_center2: b.into(), radius, ..Self::usual(ShapeType::Capsule) }
    }

    /// Checks that every number is finite, in unused fields too, and that there are at most eight
    /// vertices.
    ///
    /// # Errors
    /// The first field that fails.
    pub fn validate(&self) -> Result<(), FieldError> {
        let one = std::slice::from_ref;
        require_finite(self.geometry_fields().map(|(field, _, numbers)| (field, numbers)))?;
        require_finite([
            ("local_offset", self.local_offset.as_ref().as_slice()),
            ("local_rotation", one(&self.local_rotation)),
            ("friction", one(&self.friction)),
            ("restitution", one(&self.restitution)),
            ("density", one(&self.density)),
        ])?;
        match self.vertices.len() {
            0..=MAX_POLYGON_VERTICES => Ok(()),
            count => Err(FieldError::invalid("vertices", format!("are {count}, and a polygon has at most 8"))),
        }
    }

    /// Each with whether this type of shape uses it.
    pub(super) fn geometry_fields(&self) -> [(&'static str, bool, &[f64]); 7] {
        use ShapeType::*;
        let kind = self.shape_type;
        [
            ("radius", matches!(kind, Circle | Capsule), std::slice::from_ref(&self.radius)),
            ("half_extents", kind == Box, self.half_extents.as_ref()),
            ("vertices", kind == ConvexPolygon, numbers(&self.vertices)),
            ("chain_points", matches!(kind, StaticChain | StaticChainLoop), numbers(&self.chain_points)),
            ("edge_vertices", kind == Edge, numbers(&self.edge_vertices)),
            ("capsule_center1", kind == Capsule, self.capsule_center1.as_ref()),
            ("capsule_center2", kind == Capsule, self.capsule_center2.as_ref()),
        ]
    }

    pub(super) fn filter(&self) -> Filter {
        Filter { category: self.category_bits, mask: self.mask_bits, group: self.group_index }
    }
}

/// Declares [`ColliderText`], and how each field converts. Those marked `always` are written even
/// when they are zero.
macro_rules! collider_text {
    ($($field:ident: $text:ty = $read:expr, $write:expr $(, $always:ident)?;)*) => {
        /// A collider as people write it.
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a collider")]
        pub(super) struct ColliderText {
            shape_type: ShapeType,
            $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<$text>,)*
            #[serde(skip_serializing_if = "Option::is_none")]
            vertex_count: Option<Whole<u32>>,
        }

        impl ColliderText {
            fn of(shape: &ColliderShape) -> Self {
                let zero = ColliderShape::zero(shape.shape_type);
                Self {
                    shape_type: shape.shape_type,
                    $($field: (shape.$field != zero.$field $(|| stringify!($always) == "always")?).then(|| $write(shape.$field.clone())),)*
                    vertex_count: (!shape.vertices.is_empty()).then_some(Whole(shape.vertices.len() as u32)),
                }
            }

            fn filled_from(self, defaults: ColliderShape) -> ColliderShape {
                ColliderShape { shape_type: self.shape_type, $($field: self.$field.map_or(defaults.$field, $read),)* }
            }
        }
    };
}

use std::convert::identity as same;
collider_text! {
    local_offset: Xy = DVec2::from, Xy::from, always;
    local_rotation: f64 = same, same, always;
    is_sensor: bool = same, same, always;
    radius: f64 = same, same;
    half_extents: Xy = DVec2::from, Xy::from;
    vertices: Vec<Xy> = points, as_text;
    chain_points: Vec<Xy> = points, as_text;
    edge_vertices: [Xy; 2] = |ends| ends.map(DVec2::from), |ends: [DVec2; 2]| ends.map(Xy::from);
    capsule_center1: Xy = DVec2::from, Xy::from;
    capsule_center2: Xy = DVec2::from, Xy::from;
    friction: f64 = same, same, always;
    restitution: f64 = same, same, always;
    density: f64 = same, same, always;
    category_bits: Whole<u64> = |bits| bits.0, Whole, always;
    mask_bits: Whole<u64> = |bits| bits.0, Whole, always;
    group_index: Whole<i32> = |group| group.0, Whole;
}

fn as_text(points: Vec<DVec2>) -> Vec<Xy> {
    points.into_iter().map(Xy::from).collect()
}

impl ColliderText {
    /// Some writers fill all eight slots of `vertices`, in every type of shape: with zeros, or with whatever was there.
    pub(super) fn complete(self, defaults: fn(ShapeType) -> ColliderShape) -> Result<ColliderShape, String> {
        let (count, defaults) = (self.vertex_count, defaults(self.shape_type));
        let mut shape = self.filled_from(defaults);
        let is_padding = |vertices: &[DVec2]| vertices.iter().all(|&vertex| vertex == DVec2::ZERO);
        let listed = shape.vertices.len();
        let count = count.map_or(if is_padding(&shape.vertices) { 0 } else { listed }, |count| count.0 as usize);
        let is_cut_too_short = shape.shape_type == ShapeType::ConvexPolygon
            && count < 3
            && !is_padding(shape.vertices.get(count..).unwrap_or_default());
        if count > listed || is_cut_too_short {
            return Err(format!("`vertex_count` is {count}, but there are {listed} `vertices`"));
        }
        shape.vertices.truncate(count);
        Ok(shape)
    }
}

impl Serialize for ColliderShape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            ColliderText::of(self).serialize(serializer)
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for ColliderShape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        ColliderText::deserialize(deserializer)?.complete(Self::zero).map_err(serde::de::Error::custom)
    }
}
