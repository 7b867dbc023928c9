//! Scene files: JSON that people type by hand.

use std::borrow::Cow;
use std::path::Path;

use maul_core::ecs::{Scene, SceneRun};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Error;
use crate::tape::read_within_limit;

/// Reads a scene file and builds its world.
///
/// # Errors
/// [`Error::Io`], and those of [`load_scene`].
pub fn open_scene(path: impl AsRef<Path>) -> Result<SceneRun, Error> {
    let mut bytes = Vec::new();
    read_within_limit(std::fs::File::open(path)?, &mut bytes, MAX_SCENE_BYTES)?;
    load_scene(&bytes)
}

const MAX_SCENE_BYTES: usize = 1 << 30;

/// Builds the world of a scene in JSON. The text is UTF-8 or UTF-16, with or without a byte-order mark.
///
/// # Errors
/// [`Error::Scene`], with the place and the cause.
pub fn load_scene(bytes: &[u8]) -> Result<SceneRun, Error> {
    let text = decode(bytes)?;
    parse(&text)?.start().map_err(|error| {
        let place = error.entity.map(|(place, _)| match line_of_entity(&text, place) {
            Some(line) => format!("line {line}, entities[{place}]"),
            None => format!("entities[{place}]"),
        });
        Error::Scene { place: place.unwrap_or_else(|| "the settings".to_owned()), cause: error.to_string() }
    })
}

/// Reads a scene in JSON, without building or checking its bodies.
///
/// # Errors
/// [`Error::Scene`], with the place and the cause.
pub fn parse_scene(bytes: &[u8]) -> Result<Scene, Error> {
    parse(&decode(bytes)?)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    // JSON starts with an ASCII character, so a zero byte beside it gives UTF-16 away.
    let unmarked = match bytes {
        [0, ..] => encoding_rs::UTF_16BE,
        [_, 0, ..] => encoding_rs::UTF_16LE,
        _ => encoding_rs::UTF_8,
    };
    match unmarked.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let line = text.split(char::REPLACEMENT_CHARACTER).next().map_or(1, line_after);
            Err(Error::Scene {
                place: format!("line {line}"),
                cause: format!("this is not valid {} text", encoding.name()),
            })
        }
    }
}

fn line_after(text: &str) -> usize {
    1 + text.matches('\n').count()
}

const NO_COMMENTS: &str = "this is a comment, which JSON does not allow: remove it";

fn is_comment(text: &str) -> bool {
    ["//", "/*", "#"].iter().any(|opening| text.starts_with(opening))
}

fn parse(text: &str) -> Result<Scene, Error> {
    let refuse = |path: &str, error: serde_json::Error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&message).to_owned();
        let from_error = text.lines().nth(line.saturating_sub(1)).and_then(|line| line.get(column.saturating_sub(1)..));
        let cause =
            if error.is_syntax() && from_error.is_some_and(is_comment) { NO_COMMENTS.to_owned() } else { cause };
        let path = if path.len() > 1 { format!(", {path}") } else { String::new() };
        Error::Scene { place: format!("line {line}, column {column}{path}"), cause }
    };
    // serde would also take a list, as the fields in their order.
    if !text.trim_start().starts_with('{') && !is_comment(text.trim_start()) {
        let cause = r#"a scene is a JSON object, such as {"entities": []}"#.to_owned();
        return Err(Error::Scene { place: "the start".to_owned(), cause });
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let scene = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| refuse(&error.path().to_string(), error.into_inner()))?;
    reader.end().map(|()| scene).map_err(|error| refuse("", error))
}

fn line_of_entity(text: &str, place: usize) -> Option<usize> {
    #[derive(Deserialize)]
    struct Outline<'a> {
        #[serde(borrow)]
        entities: Vec<&'a RawValue>,
    }
    let entity = serde_json::from_str::<Outline>(text).ok()?.entities.get(place)?.get();
    Some(line_after(&text[..entity.as_ptr().addr() - text.as_ptr().addr()]))
}
