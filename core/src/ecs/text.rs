//! How components read and write in formats for people, such as JSON. Binary formats get plain fields.

use std::fmt;
use std::marker::PhantomData;

use glam::DVec2;
use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A vector as `{"x": 1, "y": 2}`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = r#"a vector such as {"x": 1, "y": 2}"#)]
pub(super) struct Xy {
    x: f64,
    y: f64,
}

impl From<DVec2> for Xy {
    fn from(DVec2 { x, y }: DVec2) -> Self {
        Self { x, y }
    }
}

impl From<Xy> for DVec2 {
    fn from(Xy { x, y }: Xy) -> Self {
        Self::new(x, y)
    }
}

/// For `#[serde(with = "xy")]`.
pub(super) mod xy {
    use super::*;

    pub(in crate::ecs) fn serialize<S: Serializer>(vector: &DVec2, serializer: S) -> Result<S::Ok, S::Error> {
        Xy::from(*vector).serialize(serializer)
    }

    pub(in crate::ecs) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec2, D::Error> {
        Xy::deserialize(deserializer).map(Into::into)
    }
}

/// An integer that a person may also write as `4.0`.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub(super) struct Whole<T>(pub T);

pub(super) fn whole<'de, D: Deserializer<'de>, T: TryFrom<i128> + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    match (deserializer.is_human_readable(), T::try_from(-1).is_ok()) {
        (true, true) => deserializer.deserialize_i64(WholeVisitor(PhantomData)),
        (true, false) => deserializer.deserialize_u64(WholeVisitor(PhantomData)),
        (false, _) => T::deserialize(deserializer),
    }
}

impl<'de, T: TryFrom<i128> + Deserialize<'de>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(deserializer).map(Self)
    }
}

/// Beyond 2⁵³, a float may not be the integer that was written.
fn as_integer(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64).then_some(value as i64)
}

struct WholeVisitor<T>(PhantomData<T>);

impl<T: TryFrom<i128>> Visitor<'_> for WholeVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a whole number that fits {}", std::any::type_name::<T>())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
        T::try_from(value.into()).map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
        T::try_from(value.into()).map_err(|_| E::invalid_value(Unexpected::Unsigned(value), &self))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<T, E> {
        match as_integer(value) {
            Some(integer) => self.visit_i64(integer),
            None => Err(E::invalid_value(Unexpected::Float(value), &self)),
        }
    }
}

/// Finds a tag's place in a list of names, from its name or from its number, which counts from 1.
pub(super) struct TagVisitor(pub &'static [&'static str]);

impl<'de> Visitor<'de> for TagVisitor {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a number from 1 to {} or one of {}", self.0.len(), self.0.join(", "))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<usize, E> {
        let place = (0..self.0.len()).find(|&place| place as u64 + 1 == number);
        place.ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<usize, E> {
        match as_integer(number).and_then(|integer| u64::try_from(integer).ok()) {
            Some(integer) => self.visit_u64(integer),
            None => Err(E::invalid_value(Unexpected::Float(number), &self)),
        }
    }

    /// With its feature `arbitrary_precision`, which any crate of a program can turn on, serde_json hands over a
    /// number with a fraction as a map from this key to its digits.
    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<usize, Map::Error> {
        if map.next_key::<String>()?.as_deref() != Some("$serde_json::private::Number") {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        self.visit_f64(map.next_value::<String>()?.parse().map_err(Error::custom)?)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<usize, E> {
        let letters = |name: &str| name.trim().replace(['_', '-', ' '], "").to_ascii_lowercase();
        let place = self.0.iter().position(|name| letters(name) == letters(text));
        place.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// Declares an enum that serialises as its number, and also reads from its name in any letter case.
macro_rules! tags {
    ($(#[$meta:meta])* $tag:ident { $($(#[$variant_meta:meta])* $variant:ident = $number:literal $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $tag {
            $($(#[$variant_meta])* $variant = $number,)*
        }

        impl $tag {
            /// Every one, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in scene files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl serde::Serialize for $tag {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u8(*self as u8)
            }
        }

        impl<'de> serde::Deserialize<'de> for $tag {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let visitor = super::text::TagVisitor(&[$($name),*]);
                let place = match deserializer.is_human_readable() {
                    true => deserializer.deserialize_any(visitor),
                    false => deserializer.deserialize_u8(visitor),
                };
                place.map(|place| Self::ALL[place])
            }
        }
    };
}
pub(super) use tags;

/// Gives a struct a chainable setter for each of these fields.
macro_rules! setters {
    ($owner:ty { $($field:ident: $type:ty),* $(,)? }) => {
        impl $owner {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: $type) -> Self {
                self.$field = $field.into();
                self
            }
        )*}
    };
}
pub(super) use setters;
