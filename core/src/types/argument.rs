//! What an op can take: values that can be checked, recorded, read back and made up for tests.

use glam::{IVec2, Vec2};

#[cfg(feature = "testing")]
use super::sampler::Sampler;
use super::{BodyId, ChainId, FrameNumber, JointId, ParticleId, ShapeId, WaterVolumeId};
use crate::error::{Error, require};
use crate::geometry::{Geometry, MassData, Polygon};
use crate::math::domain::{Domain, INERTIA, LOCAL, MASS};
use crate::math::limits::MAX_POLYGON_VERTICES;
use crate::math::{Aabb, Position, Rot};
use crate::store::RawId;
use crate::store::bytes::{Reader, write_counted, write_varint};

pub(crate) trait Argument: Sized {
    /// Whether the generator varies this field of a def every time, not only now and then.
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = false;

    /// Floats keep their exact bits.
    fn encode(&self, out: &mut Vec<u8>);
    fn decode(reader: &mut Reader) -> Result<Self, Error>;

    /// The checks that need no world.
    #[inline]
    fn check(&self, _name: &'static str, _domain: Domain) -> Result<(), Error> {
        Ok(())
    }

    #[cfg(feature = "testing")]
    fn sample(sampler: &mut Sampler, domain: Domain) -> Self;
}

/// The codec of a type that is recorded as its little-endian bytes.
macro_rules! as_bytes {
    () => {
        fn encode(&self, out: &mut Vec<u8>) {
            out.extend_from_slice(bytemuck::bytes_of(self));
        }
        fn decode(reader: &mut Reader) -> Result<Self, Error> {
            reader.pod()
        }
    };
}

macro_rules! sampled_as {
    (|$sampler:pat_param, $domain:pat_param| $value:expr) => {
        #[cfg(feature = "testing")]
        fn sample($sampler: &mut $crate::types::sampler::Sampler, $domain: $crate::math::domain::Domain) -> Self {
            $value
        }
    };
}
pub(crate) use sampled_as;

impl Argument for () {
    as_bytes!();
    sampled_as!(|_, _| {});
}

impl Argument for bool {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        match reader.pod::<u8>()? {
            byte @ 0..=1 => Ok(byte == 1),
            byte => Err(reader.damaged(format_args!("{byte} is neither true nor false"))),
        }
    }
    sampled_as!(|sampler, _| sampler.random.chance(0.5));
}

impl Argument for i8 {
    as_bytes!();
    sampled_as!(|sampler, _| sampler.one_of(&[0, 0, 1, -1, i8::MIN, i8::MAX]));
}

/// A material of the terrain.
impl Argument for u8 {
    as_bytes!();
    sampled_as!(|sampler, _| sampler.one_of(&[1, 1, 2, 255, 0]));
}

/// A pixel of the terrain.
impl Argument for IVec2 {
    as_bytes!();
    sampled_as!(|sampler, _| Self::from([(); 2].map(|()| sampler.one_of(&[
        0,
        0,
        -3,
        9,
        20,
        31,
        32,
        48,
        63,
        i32::MIN,
        i32::MAX
    ]))));
}

impl Argument for i32 {
    as_bytes!();
    sampled_as!(|sampler, _| sampler.one_of(&[0, 0, 1, -1, i32::MIN]));
}

impl Argument for u32 {
    fn encode(&self, out: &mut Vec<u8>) {
        write_varint(out, (*self).into());
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        reader.varint()
    }
    #[inline]
    fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
        domain.check(name, *self as f32)
    }
    // A cast would turn a NaN, which is meant to be refused, into 0.
    sampled_as!(|sampler, domain| crate::math::min(sampler.number(domain), f32::MAX).ceil() as u32);
}

impl Argument for u64 {
    fn encode(&self, out: &mut Vec<u8>) {
        write_varint(out, *self);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        reader.varint()
    }
    sampled_as!(|sampler, _| sampler.one_of(&[0, 1, 2, 3, 1 << 63, u64::MAX, u64::MAX]));
}

impl Argument for FrameNumber {
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        reader.varint().map(Self)
    }
    sampled_as!(|sampler, _| Self(sampler.random.below(8)));
}

impl Argument for f32 {
    as_bytes!();
    #[inline]
    fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
        domain.check(name, *self)
    }
    sampled_as!(|sampler, domain| sampler.number(domain));
}

impl Argument for Vec2 {
    as_bytes!();
    #[inline]
    fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
        domain.check_axes(name, *self)
    }
    sampled_as!(|sampler, domain| sampler.vector(domain));
}

impl Argument for Position {
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = true;
    as_bytes!();
    #[inline]
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        require(self.is_finite(), name, "must be finite")
    }
    sampled_as!(|sampler, _| Self::new(sampler.coordinate(), sampler.coordinate()));
}

impl Argument for Rot {
    as_bytes!();
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        let direction = self.direction();
        require(direction.is_finite() && direction != Vec2::ZERO, name, "must be finite and not zero")
    }
    sampled_as!(|sampler, domain| Self::from_angle(sampler.number(domain)));
}

/// A snapshot.
impl Argument for Vec<u8> {
    fn encode(&self, out: &mut Vec<u8>) {
        write_counted(out, self);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        reader.counted().map(<[u8]>::to_vec)
    }
    sampled_as!(|sampler, _| sampler.snapshot.clone());
}

impl Argument for Geometry {
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = true;

    fn encode(&self, out: &mut Vec<u8>) {
        let parts = self.parts();
        let (points, radius) = (parts.vertices(), parts.radius());
        out.extend([self.kind() as u8, points.len() as u8]);
        points.iter().for_each(|point| point.encode(out));
        radius.encode(out);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        let [kind, count]: [u8; 2] = reader.pod()?;
        let mut points = [Vec2::ZERO; MAX_POLYGON_VERTICES];
        let points = points.get_mut(..count.into()).ok_or_else(|| reader.damaged("a shape has too many points"))?;
        points.iter_mut().try_for_each(|point| reader.pod().map(|read| *point = read))?;
        Self::from_parts(kind, points, reader.pod()?).ok_or_else(|| reader.damaged("a shape is of no known kind"))
    }
    fn check(&self, _: &'static str, _: Domain) -> Result<(), Error> {
        self.check_standalone()
    }
    sampled_as!(|sampler, _| sampler.geometry());
}

impl Argument for Polygon {
    fn encode(&self, out: &mut Vec<u8>) {
        Geometry::from(*self).encode(out);
    }
    fn decode(reader: &mut Reader) -> Result<Self, Error> {
        match Geometry::decode(reader)? {
            Geometry::Polygon(polygon) => Ok(polygon),
            _ => Err(reader.damaged("a shape is not the polygon that belongs here")),
        }
    }
    fn check(&self, _: &'static str, _: Domain) -> Result<(), Error> {
        Polygon::check(self)
    }
    sampled_as!(|sampler, _| sampler.polygon());
}

impl Argument for f64 {
    as_bytes!();
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        require(self.is_finite(), name, "must be finite")
    }
    sampled_as!(|sampler, _| sampler.coordinate());
}

impl Argument for Aabb {
    #[cfg(feature = "testing")]
    const ESSENTIAL: bool = true;
    as_bytes!();
    fn check(&self, name: &'static str, _: Domain) -> Result<(), Error> {
        require(self.min.is_finite() && self.max.is_finite(), name, "must be finite")?;
        require(self.min.cmple(self.max).all(), name, "must not have its `min` beyond its `max`")
    }
    sampled_as!(|sampler, domain| Self::new(
        Position::sample(sampler, domain) - 2.5,
        Position::sample(sampler, domain) + 2.5
    ));
}

macro_rules! list_arguments {
    ($($item:ty),*) => {$(
        impl Argument for Vec<$item> {
            #[cfg(feature = "testing")]
            const ESSENTIAL: bool = true;

            fn encode(&self, out: &mut Vec<u8>) {
                write_varint(out, self.len() as u64);
                self.iter().for_each(|item| item.encode(out));
            }
            /// The list grows as its items are read, so a false count allocates nothing.
            fn decode(reader: &mut Reader) -> Result<Self, Error> {
                (0..reader.count()?).map(|_| Argument::decode(reader)).collect()
            }
            fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
                self.iter().try_for_each(|item| Argument::check(item, name, domain))
            }
            sampled_as!(|sampler, domain| (0..sampler.random.below(7)).map(|_| Argument::sample(sampler, domain)).collect());
        }
    )*};
}
list_arguments!(Vec2, IVec2, Polygon);

macro_rules! id_arguments {
    ($($name:ident),*) => {$(
        impl Argument for $name {
            #[cfg(feature = "testing")]
            const ESSENTIAL: bool = true;

            fn encode(&self, out: &mut Vec<u8>) {
                self.index().encode(out);
                self.generation().encode(out);
            }
            fn decode(reader: &mut Reader) -> Result<Self, Error> {
                Ok(RawId { index: reader.varint()?, generation: reader.varint()? }.into())
            }
            sampled_as!(|sampler, _| sampler.id(Self::KIND).into());
        }
    )*};
}
id_arguments!(BodyId, ShapeId, ChainId, JointId, ParticleId, WaterVolumeId);

/// Makes an [`Argument`] of a struct whose fields are fixed for good.
macro_rules! fixed_fields {
    ($name:ident { $($field:ident $([$domain:expr])?),* }) => {
        impl $crate::types::Argument for $name {
            fn encode(&self, _out: &mut Vec<u8>) {
                $($crate::types::Argument::encode(&self.$field, _out);)*
            }
            fn decode(_reader: &mut $crate::store::bytes::Reader) -> Result<Self, $crate::error::Error> {
                Ok(Self { $($field: $crate::types::Argument::decode(_reader)?),* })
            }
            #[inline]
            fn check(&self, _: &'static str, _: $crate::math::domain::Domain) -> Result<(), $crate::error::Error> {
                $($crate::types::Argument::check(
                    &self.$field,
                    stringify!($field),
                    $crate::math::domain::domain_or_finite!($($domain)?),
                )?;)*
                Ok(())
            }
            $crate::types::argument::sampled_as!(|_sampler, _| Self {
                $($field: $crate::types::Argument::sample(
                    _sampler,
                    $crate::math::domain::domain_or_finite!($($domain)?),
                )),*
            });
        }
    };
}
pub(crate) use fixed_fields;

fixed_fields!(MassData { mass[MASS], center[LOCAL], inertia[INERTIA] });
