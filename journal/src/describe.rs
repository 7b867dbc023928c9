//! Any serialisable value as lines of `path`, a tab and `value`, which need no type to be read.

use std::fmt::{self, Debug, Write};

use serde::ser::{self, Serialize};

/// One line for each number, string, unit variant and empty collection in `value`, in the order of
/// its serialisation. Paths look like `fighters[1].stamina`.
pub(crate) fn describe(value: &impl Serialize) -> Result<String, Refusal> {
    let mut describer = Describer::default();
    value.serialize(&mut describer)?;
    Ok(describer.lines)
}

/// The paths and values in what [`describe`] wrote.
pub(crate) fn entries(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    lines.lines().filter_map(|line| line.split_once('\t'))
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refusal(String);

impl ser::Error for Refusal {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

#[derive(Default)]
struct Describer {
    path: String,
    lines: String,
}

impl Describer {
    fn leaf(&mut self, value: impl Debug) -> Result<(), Refusal> {
        writeln!(self.lines, "{}\t{value:?}", self.path.trim_start_matches('.')).map_err(ser::Error::custom)
    }

    fn within(&mut self, step: fmt::Arguments, value: &(impl Serialize + ?Sized)) -> Result<(), Refusal> {
        let outer = self.path.len();
        self.path += &step.to_string();
        value.serialize(&mut *self)?;
        self.path.truncate(outer);
        Ok(())
    }

    fn members(&mut self, variant: Option<&str>) -> Result<Members<'_>, Refusal> {
        variant.map_or(Ok(()), |name| self.leaf(format_args!("{name}")))?;
        Ok(Members { empty: variant.is_none(), describer: self, index: 0, key: String::new() })
    }
}

macro_rules! leaves {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<(), Refusal> {
            self.leaf(value)
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Describer {
    type Ok = ();
    type Error = Refusal;
    type SerializeSeq = Members<'a>;
    type SerializeTuple = Members<'a>;
    type SerializeTupleStruct = Members<'a>;
    type SerializeTupleVariant = Members<'a>;
    type SerializeMap = Members<'a>;
    type SerializeStruct = Members<'a>;
    type SerializeStructVariant = Members<'a>;

    leaves! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128
    }

    // The bits of a NaN differ between targets, and are hashed.
    fn serialize_f32(self, value: f32) -> Result<(), Refusal> {
        if value.is_nan() { self.leaf(format_args!("NaN({:#x})", value.to_bits())) } else { self.leaf(value) }
    }

    fn serialize_f64(self, value: f64) -> Result<(), Refusal> {
        if value.is_nan() { self.leaf(format_args!("NaN({:#x})", value.to_bits())) } else { self.leaf(value) }
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Refusal> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<(), Refusal> {
        self.leaf(None::<()>)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Refusal> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Refusal> {
        self.leaf(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Refusal> {
        self.leaf(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<(), Refusal> {
        self.members(Some(variant)).map(drop)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<(), Refusal> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Result<(), Refusal>
    where
        T: Serialize + ?Sized,
    {
        self.members(Some(variant))?.element(value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Members<'a>, Refusal> {
        self.members(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Members<'a>, Refusal> {
        self.members(None)
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Members<'a>, Refusal> {
        // glam's vectors are tuples to serde, but their users know them by their axes.
        let is_vector = name.trim_start_matches(['D', 'I', 'U']).starts_with("Vec") && name.ends_with(['2', '3']);
        Ok(Members { key: if is_vector { "xyz" } else { "" }.to_owned(), ..self.members(None)? })
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Members<'a>, Refusal> {
        self.members(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members<'a>, Refusal> {
        self.members(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Members<'a>, Refusal> {
        self.members(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Members<'a>, Refusal> {
        self.members(Some(variant))
    }

    /// As bincode says, so that the description is of what gets hashed.
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of a struct, a sequence or a map.
struct Members<'a> {
    describer: &'a mut Describer,
    index: usize,
    /// A map's present key, or a vector's axes.
    key: String,
    /// Whether nothing has been written for it yet.
    empty: bool,
}

impl Members<'_> {
    fn member(&mut self, step: fmt::Arguments, value: &(impl Serialize + ?Sized)) -> Result<(), Refusal> {
        (self.index, self.empty) = (self.index + 1, false);
        self.describer.within(step, value)
    }

    fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Refusal> {
        match (self.index, self.key.chars().nth(self.index)) {
            (_, Some(axis)) => self.member(format_args!(".{axis}"), value),
            (index, None) => self.member(format_args!("[{index}]"), value),
        }
    }

    fn finish(self) -> Result<(), Refusal> {
        if self.empty { self.describer.leaf([(); 0]) } else { Ok(()) }
    }
}

macro_rules! members {
    ($($trait:ident::$method:ident($($name:ident)?) => |$this:ident, $value:ident| $body:expr;)*) => {$(
        impl ser::$trait for Members<'_> {
            type Ok = ();
            type Error = Refusal;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? $value: &T) -> Result<(), Refusal> {
                let $this = self;
                $body
            }

            fn end(self) -> Result<(), Refusal> {
                self.finish()
            }
        }
    )*};
}
members! {
    SerializeSeq::serialize_element() => |members, value| members.element(value);
    SerializeTuple::serialize_element() => |members, value| members.element(value);
    SerializeTupleStruct::serialize_field() => |members, value| members.element(value);
    SerializeTupleVariant::serialize_field() => |members, value| members.element(value);
    SerializeStruct::serialize_field(name) => |members, value| members.member(format_args!(".{name}"), value);
    SerializeStructVariant::serialize_field(name) => |members, value| members.member(format_args!(".{name}"), value);
}

impl ser::SerializeMap for Members<'_> {
    type Ok = ();
    type Error = Refusal;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Refusal> {
        self.key = entries(&describe(&key)?).map(|(_, value)| value).collect::<Vec<_>>().join(", ");
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Refusal> {
        let key = std::mem::take(&mut self.key);
        self.member(format_args!("[{key}]"), value)
    }

    fn end(self) -> Result<(), Refusal> {
        self.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use maul_core::Vec2;
    use serde::Serialize;

    #[derive(Serialize)]
    enum Stance {
        Idle,
        Blocking(u8),
        Dashing { toward: Vec2 },
    }

    #[derive(Serialize)]
    struct State {
        stances: Vec<Stance>,
        scores: BTreeMap<&'static str, Option<f32>>,
        queue: Vec<u8>,
    }

    #[test]
    fn every_leaf_gets_its_path_and_stays_on_its_line() {
        let state = State {
            stances: vec![Stance::Idle, Stance::Blocking(3), Stance::Dashing { toward: Vec2::new(-0.0, 0.1) }],
            scores: [("a\tb\n", Some(f32::from_bits(0x7fc0_0001))), ("c", None)].into(),
            queue: Vec::new(),
        };
        let expected = [
            ("stances[0]", "Idle"),
            ("stances[1]", "Blocking"),
            ("stances[1][0]", "3"),
            ("stances[2]", "Dashing"),
            ("stances[2].toward.x", "-0.0"),
            ("stances[2].toward.y", "0.1"),
            (r#"scores["a\tb\n"]"#, "NaN(0x7fc00001)"),
            (r#"scores["c"]"#, "None"),
            ("queue", "[]"),
        ];
        assert_eq!(Vec::from_iter(super::entries(&super::describe(&state).unwrap())), expected);
    }
}
