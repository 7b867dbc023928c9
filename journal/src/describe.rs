//! Any serialisable value as lines of `path`, a tab and `value`, which need no type to be read.

use std::fmt::{self, Debug, Write};

use serde::ser::{self, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A line is some 20 times the size of a byte that it describes. So once there are this many, a list or map gets lines
/// for its first few members only, and beyond twice as many for none. The rest get a hash for each run of them.
const PLENTY_OF_LINES: usize = 1 << 16;
const FIRST_FEW: usize = 64;
const RUN: usize = 4096;
/// A longer string gets a hash too.
const LONGEST_TEXT: usize = 4096;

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
    line_count: usize,
}

impl Describer {
    fn leaf(&mut self, value: impl Debug) -> Result<(), Refusal> {
        self.line_count += 1;
        writeln!(self.lines, "{}\t{value:?}", self.path.trim_start_matches('.')).map_err(ser::Error::custom)
    }

    fn digest(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        self.leaf(format_args!("(hash {:016x})", xxh3_64(bytes)))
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
        Ok(Members { empty: variant.is_none(), describer: self, index: 0, key: String::new(), run: None })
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
        serialize_bool: bool, serialize_char: char,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128
    }

    fn serialize_str(self, text: &str) -> Result<(), Refusal> {
        if text.len() > LONGEST_TEXT { self.digest(text.as_bytes()) } else { self.leaf(text) }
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
    /// Once members are only hashed.
    run: Option<Run>,
}

/// Members that have no line yet, serialised.
struct Run {
    first: usize,
    bytes: Vec<u8>,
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

    /// Adds a member of a list or map, or its key, to the run, if it is to have no line of its own.
    fn add_to_run(&mut self, value: &(impl Serialize + ?Sized)) -> Result<bool, Refusal> {
        if let Some(run) = &mut self.run {
            bincode::serde::encode_into_std_write(value, &mut run.bytes, bincode::config::standard())
                .map_err(ser::Error::custom)?;
        }
        Ok(self.run.is_some())
    }

    /// Before each member of a list or map.
    fn begin_member(&mut self) -> Result<(), Refusal> {
        if self.run.is_none() {
            let lines = self.describer.line_count;
            if lines >= 2 * PLENTY_OF_LINES || (lines >= PLENTY_OF_LINES && self.index >= FIRST_FEW) {
                self.run = Some(Run { first: self.index, bytes: Vec::new() });
                self.empty = false;
            }
        } else if self.index.is_multiple_of(RUN) {
            self.end_run()?;
        }
        Ok(())
    }

    fn end_run(&mut self) -> Result<(), Refusal> {
        let Some(Run { first, bytes }) = &mut self.run else { return Ok(()) };
        let outer = self.describer.path.len();
        self.describer.path += &format!("[{first}..{}]", self.index);
        self.describer.digest(bytes)?;
        self.describer.path.truncate(outer);
        *first = self.index;
        bytes.clear();
        Ok(())
    }

    fn list_element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Refusal> {
        self.begin_member()?;
        if !self.add_to_run(value)? {
            return self.element(value);
        }
        self.index += 1;
        Ok(())
    }

    fn finish(mut self) -> Result<(), Refusal> {
        self.end_run()?;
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
    SerializeSeq::serialize_element() => |members, value| members.list_element(value);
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
        self.begin_member()?;
        if !self.add_to_run(key)? {
            self.key = entries(&describe(&key)?).map(|(_, value)| value).collect::<Vec<_>>().join(", ");
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Refusal> {
        if self.add_to_run(value)? {
            self.index += 1;
            return Ok(());
        }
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

    #[test]
    fn a_large_value_gets_a_short_description_that_still_shows_any_change_and_names_small_fields() {
        type Large = (Vec<u8>, BTreeMap<u32, u8>, String, Vec<u8>);
        let large: Large =
            (vec![0; 2_000_000], (0..9000).map(|key| (key, 0)).collect(), "a".repeat(1_000_000), vec![0; 3]);
        let lines = super::describe(&large).unwrap();
        assert!(lines.len() < 1_000_000, "{} bytes", lines.len());
        let changed_by = |edit: fn(&mut Large)| {
            let mut other = large.clone();
            edit(&mut other);
            let other = super::describe(&other).unwrap();
            let pairs = super::entries(&lines).zip(super::entries(&other));
            Vec::from_iter(pairs.filter(|(a, b)| a != b).map(|(a, _)| a.0.to_owned()))
        };
        assert_eq!(changed_by(|large| large.0[60_000] = 1), ["[0][60000]"]);
        assert_eq!(changed_by(|large| large.0[1_999_999] = 1), ["[0][1998848..2000000]"]);
        assert_eq!(changed_by(|large| _ = large.1.insert(5000, 1)), ["[1][4096..8192]"]);
        assert_eq!(changed_by(|large| large.2.push('b')), ["[2]"]);
        assert_eq!(changed_by(|large| large.3[2] = 1), ["[3][2]"]);
    }
}
