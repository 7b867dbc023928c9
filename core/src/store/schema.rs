//! The names, types and offsets of a row's fields, taken from the row's one declaration.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};
use glam::{DVec2, Vec2};

use crate::error::{Error, require};
use crate::geometry::manifold::Manifold;
use crate::math::domain::{Domain, FINITE, RADIUS, REACH};
use crate::math::{Aabb, RelativePose, Rot};

/// The type of a single value. Snapshots store these numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    Flag = 0,
    U8 = 1,
    I8 = 2,
    U32 = 3,
    I32 = 4,
    U64 = 5,
    F32 = 6,
    F64 = 7,
}

impl Scalar {
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        let all = [Self::Flag, Self::U8, Self::I8, Self::U32, Self::I32, Self::U64, Self::F32, Self::F64];
        all.into_iter().find(|&scalar| scalar as u8 == code)
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Flag | Self::U8 | Self::I8 => 1,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::F64 => 8,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Layout {
    Scalar(Scalar),
    /// Bytes that stay zero.
    Padding,
    Array {
        element: &'static Layout,
        stride: usize,
        len: usize,
    },
    Struct(&'static [Field]),
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub layout: &'static Layout,
    pub domain: Domain,
}

/// Plain data that can describe itself.
pub(crate) trait Schema: Pod {
    const LAYOUT: &'static Layout;
}

/// One scalar of a row, under its whole path, such as `points[1].x`.
#[derive(Debug)]
pub(crate) struct Leaf {
    pub name: String,
    pub offset: usize,
    pub scalar: Scalar,
    pub domain: Domain,
}

impl Layout {
    pub(crate) fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves("", 0, FINITE, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, path: &str, offset: usize, domain: Domain, leaves: &mut Vec<Leaf>) {
        match *self {
            Self::Scalar(scalar) => {
                let name = if path.is_empty() { "value" } else { path.trim_start_matches('.') };
                leaves.push(Leaf { name: name.to_owned(), offset, scalar, domain });
            }
            Self::Padding => {}
            Self::Array { element, stride, len } => (0..len).for_each(|index| {
                element.collect_leaves(&format!("{path}[{index}]"), offset + index * stride, domain, leaves);
            }),
            Self::Struct(fields) => fields.iter().for_each(|field| {
                let domain = if field.domain == FINITE { domain } else { field.domain };
                field.layout.collect_leaves(&format!("{path}.{}", field.name), offset + field.offset, domain, leaves);
            }),
        }
    }
}

impl Leaf {
    pub(crate) fn span(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.scalar.size()
    }

    pub(crate) fn can_be_wrong(&self) -> bool {
        self.domain != FINITE || matches!(self.scalar, Scalar::Flag | Scalar::F32 | Scalar::F64)
    }

    /// Checks this field of `row` against its type and domain.
    pub(crate) fn check(&self, row: &[u8]) -> Result<(), Error> {
        let bytes = &row[self.span()];
        match self.scalar {
            Scalar::Flag => require(bytes[0] <= 1, "value", "must be 0 or 1"),
            Scalar::U8 => self.domain.check("value", f32::from(bytes[0])),
            Scalar::U32 => self.domain.check("value", pod_read_unaligned::<u32>(bytes) as f32),
            Scalar::F32 => self.domain.check("value", pod_read_unaligned(bytes)),
            Scalar::F64 => require(pod_read_unaligned::<f64>(bytes).is_finite(), "value", "must be finite"),
            Scalar::I8 | Scalar::I32 | Scalar::U64 => Ok(()),
        }
    }
}

/// A `bool` that is plain data.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flag(u8);

impl Flag {
    #[inline(always)]
    pub(crate) fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Flag {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// Fills a gap that the compiler would otherwise leave undefined.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Padding<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> Schema for Padding<BYTES> {
    const LAYOUT: &'static Layout = &Layout::Padding;
}

impl<T: Schema, const LEN: usize> Schema for [T; LEN] {
    const LAYOUT: &'static Layout = &Layout::Array { element: T::LAYOUT, stride: size_of::<T>(), len: LEN };
}

macro_rules! scalar_schemas {
    ($($type:ty => $scalar:ident),*) => {$(
        impl Schema for $type {
            const LAYOUT: &'static Layout = &Layout::Scalar(Scalar::$scalar);
        }
    )*};
}
scalar_schemas!(Flag => Flag, u8 => U8, i8 => I8, u32 => U32, i32 => I32, u64 => U64, f32 => F32, f64 => F64);

/// Gives a struct its [`Schema`]. It does not compile unless every field is listed.
macro_rules! describe {
    ($name:ty { $($field:ident: $type:ty $([$domain:expr])?),* $(,)? }) => {
        impl $crate::store::Schema for $name {
            const LAYOUT: &'static $crate::store::schema::Layout = {
                assert!(size_of::<$name>() == 0 $(+ size_of::<$type>())*, "a field is missing");
                &$crate::store::schema::Layout::Struct(&[$($crate::store::schema::Field {
                    name: stringify!($field),
                    offset: std::mem::offset_of!($name, $field),
                    layout: <$type as $crate::store::Schema>::LAYOUT,
                    domain: $crate::math::domain::domain_or_finite!($($domain)?),
                }),*])
            };
        }
    };
}
pub(crate) use describe;

describe!(Vec2 { x: f32, y: f32 });
describe!(DVec2 { x: f64, y: f64 });
describe!(Rot { cos: f32, sin: f32 });
describe!(Aabb { min: DVec2, max: DVec2 });
describe!(RelativePose { translation: Vec2, rotation: Rot });
describe!(Manifold { normal: Vec2[REACH], offset: f32[REACH], radius: f32[RADIUS], points: [Vec2; 2][REACH] });

/// Declares a row of primary state, with each field's domain in brackets after its type.
///
/// Snapshots load by field name and leave a missing field zero. So never rename a field, and let
/// zero in a new one mean what the world did before it existed.
macro_rules! row {
    ($($(#[$meta:meta])* struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty $([$domain:expr])?,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }
        $crate::store::schema::describe!($name { $($field: $type $([$domain])?),* });
    )*};
}
pub(crate) use row;
