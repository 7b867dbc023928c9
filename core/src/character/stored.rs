//! The serde form of a character.
//!
//! Release 0.1.0 stored twelve fields, the id of the body first. Formats such as bincode go by position, so a later
//! form starts with an id that no body can have, whose generation is the number of the form, and adds its own
//! fields at the end.

use std::fmt;

use glam::Vec2;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Build, Character, Extras, Footing, Surface};
use crate::math::Position;
use crate::store::RawId;
use crate::{BodyId, Crush, ShapeId};

const FORM: u32 = 2;
const FIELDS: &[&str] = &[
    "form",
    "body",
    "shape",
    "build",
    "gravity_scale",
    "velocity",
    "is_dropping",
    "left_at",
    "riding",
    "footing",
    "wall",
    "ceiling",
    "crush",
    "extras",
];

#[derive(Serialize, Deserialize)]
#[serde(rename = "Character")]
struct Stored {
    #[serde(default)]
    form: BodyId,
    body: BodyId,
    shape: ShapeId,
    build: Build,
    gravity_scale: f32,
    velocity: Vec2,
    is_dropping: bool,
    left_at: Position,
    riding: Vec2,
    footing: Option<Footing>,
    wall: Option<Surface>,
    ceiling: Option<Surface>,
    crush: Option<Crush>,
    #[serde(default)]
    extras: Extras,
}

/// For callers that have not imported serde's traits.
impl Character {
    /// [`Serialize::serialize`].
    pub fn serialize<__S>(&self, serializer: __S) -> Result<__S::Ok, __S::Error>
    where
        __S: Serializer,
    {
        Serialize::serialize(self, serializer)
    }
}

impl<'de> Character {
    /// [`Deserialize::deserialize`].
    pub fn deserialize<__D>(deserializer: __D) -> Result<Self, __D::Error>
    where
        __D: Deserializer<'de>,
    {
        Deserialize::deserialize(deserializer)
    }
}

impl Serialize for Character {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            body,
            shape,
            build,
            gravity_scale,
            velocity,
            is_dropping,
            left_at,
            riding,
            footing,
            wall,
            ceiling,
            crush,
            extras,
        } = *self;
        let form = RawId { index: 0, generation: FORM }.into();
        Stored {
            form,
            body,
            shape,
            build,
            gravity_scale,
            velocity,
            is_dropping,
            left_at,
            riding,
            footing,
            wall,
            ceiling,
            crush,
            extras,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Character {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Character", FIELDS, AnyForm)
    }
}

fn require_known<E: de::Error>(form: BodyId) -> Result<(), E> {
    if form.generation() <= FORM { Ok(()) } else { Err(E::custom("the character was stored by a later release")) }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| de::Error::custom("a character lacks some of its fields"))
}

struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = Character;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a character")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Character, A::Error> {
        let (first, fields): (BodyId, _) = (next(&mut fields)?, &mut fields);
        let is_first_form = first.index() != 0;
        if !is_first_form {
            require_known(first)?;
        }
        Ok(Character {
            body: if is_first_form { first } else { next(fields)? },
            shape: next(fields)?,
            build: next(fields)?,
            gravity_scale: next(fields)?,
            velocity: next(fields)?,
            is_dropping: next(fields)?,
            left_at: next(fields)?,
            riding: next(fields)?,
            footing: next(fields)?,
            wall: next(fields)?,
            ceiling: next(fields)?,
            crush: next(fields)?,
            extras: if is_first_form { Extras::default() } else { next(fields)? },
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Character, A::Error> {
        let Stored {
            form,
            body,
            shape,
            build,
            gravity_scale,
            velocity,
            is_dropping,
            left_at,
            riding,
            footing,
            wall,
            ceiling,
            crush,
            extras,
        } = Stored::deserialize(MapAccessDeserializer::new(fields))?;
        require_known(form)?;
        Ok(Character {
            body,
            shape,
            build,
            gravity_scale,
            velocity,
            is_dropping,
            left_at,
            riding,
            footing,
            wall,
            ceiling,
            crush,
            extras,
        })
    }
}
