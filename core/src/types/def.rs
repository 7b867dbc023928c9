//! Declares a def once: its fields, defaults, setters, checks and codec.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Argument;
use crate::error::Error;
use crate::store::bytes::Reader;

/// Each field is `name: Type [DOMAIN] = default`.
///
/// A def is recorded as a count of fields and then their values, and absent fields take their
/// defaults. So add new fields at the end only, and older tapes keep their meaning.
///
/// Through serde it has named fields in formats for people. A binary format gets the recorded bytes, since with one
/// that goes by position, such as bincode, a new field would break every stored def.
macro_rules! def {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:tt $([$domain:expr])? = $default:expr,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[must_use]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $name {
            $($crate::types::def::setter!($(#[$field_meta])* $field: $type);)*
        }

        const _: () = {
            type Def = $name;

            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(remote = "Def", rename = "def", default = "Def::default", deny_unknown_fields)]
            struct Named {
                $($field: $type,)*
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    if serializer.is_human_readable() {
                        return Named::serialize(self, serializer);
                    }
                    let mut bytes = Vec::new();
                    $crate::types::Argument::encode(self, &mut bytes);
                    serde::Serialize::serialize(&bytes, serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    if deserializer.is_human_readable() {
                        Named::deserialize(deserializer)
                    } else {
                        $crate::types::def::from_recorded(deserializer)
                    }
                }
            }
        };

        impl $crate::types::Argument for $name {
            fn encode(&self, out: &mut Vec<u8>) {
                out.push([$(stringify!($field)),*].len() as u8);
                $($crate::types::Argument::encode(&self.$field, out);)*
            }

            fn decode(reader: &mut $crate::store::bytes::Reader) -> Result<Self, $crate::error::Error> {
                let (mut def, mut stored) = (Self::default(), 0..reader.pod::<u8>()?);
                $(if stored.next().is_some() {
                    def.$field = $crate::types::Argument::decode(reader)?;
                })*
                match stored.next() {
                    None => Ok(def),
                    Some(_) => Err(reader.damaged(concat!(stringify!($name), " has fields from a later release"))),
                }
            }

            fn check(&self, _: &'static str, _: $crate::math::domain::Domain) -> Result<(), $crate::error::Error> {
                $($crate::types::Argument::check(
                    &self.$field,
                    stringify!($field),
                    $crate::math::domain::domain_or_finite!($($domain)?),
                )?;)*
                Ok(())
            }

            $crate::types::argument::sampled_as!(|sampler, _| {
                let mut def = Self::default();
                $(if <$type as $crate::types::Argument>::ESSENTIAL || sampler.random.chance(0.3) {
                    let domain = $crate::math::domain::domain_or_finite!($($domain)?);
                    def.$field = $crate::types::Argument::sample(sampler, domain);
                })*
                def
            });
        }
    };
}
pub(super) use def;

pub(super) fn from_recorded<'de, D: Deserializer<'de>, Def: Argument>(deserializer: D) -> Result<Def, D::Error> {
    decode_all(&Vec::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn decode_all<Def: Argument>(bytes: &[u8]) -> Result<Def, Error> {
    let mut reader = Reader::new(bytes);
    let def = Def::decode(&mut reader)?;
    if reader.is_empty() { Ok(def) } else { Err(reader.damaged("a def has bytes left over")) }
}

/// Vectors also come as arrays, and geometry as any of its variants.
macro_rules! setter {
    ($(#[$meta:meta])* $field:ident: Vec2) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Vec2>);
    };
    ($(#[$meta:meta])* $field:ident: Position) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Position>);
    };
    ($(#[$meta:meta])* $field:ident: Geometry) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Geometry>);
    };
    ($(#[$meta:meta])* $field:ident: $type:ty) => {
        $(#[$meta])*
        pub fn $field(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    };
    (@ $(#[$meta:meta])* $field:ident: $type:ty) => {
        $(#[$meta])*
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    };
}
pub(super) use setter;
