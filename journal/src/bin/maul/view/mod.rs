//! `maul view`: replays tapes once, and writes what they show into a page that needs nothing else.

mod details;
mod motion;

use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use details::Details;
use maul_core::{Backend, Part};
use maul_journal::{Difference, Error, FrameRecord, Playback, Tape, printable};
use motion::Motion;
use serde_json::{Value, json};

use crate::frames::{self, State};
use crate::{Outcome, about, complain, diff, open, print_line, refuse_overwriting};

const DEFAULT_WINDOW: u32 = 120;
/// How many values a window may hold, counting every field in every frame: by default, and at most.
const COMFORTABLE_VALUES: usize = 4_000_000;
const MAX_VALUES: usize = 40_000_000;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/scene.js"),
    include_str!("page/timeline.js"),
    include_str!("page/panel.js"),
    include_str!("page/main.js"),
);

pub(crate) fn run(paths: &[PathBuf], output: &Path, window: Option<Range<u32>>, json: bool) -> Result<Outcome, String> {
    refuse_overwriting(output, paths.iter().map(PathBuf::as_path))?;
    let tapes = paths.iter().map(|path| open(path)).collect::<Result<Vec<_>, _>>()?;
    let difference = match (paths, &tapes[..]) {
        ([a, b], [first, second]) => diff::compare([a, b], [first, second])?,
        _ => None,
    };
    let ranges = || tapes.iter().map(Tape::frame_range);
    let all =
        ranges().map(|range| range.start.0).min().unwrap_or(0)..ranges().map(|range| range.end.0).max().unwrap_or(0);
    let window = choose_window(&tapes[0], &all, difference.as_ref(), window).map_err(about(&paths[0]))?;

    let mut sides = Vec::new();
    for (path, tape) in paths.iter().zip(&tapes) {
        sides.push(side(path, tape, &window).map_err(about(path))?);
    }
    let data = json!({
        "tickRate": tapes[0].header().match_info.as_ref().map_or(60, |info| info.tick_rate.clamp(1, 1000)),
        "frames": [all.start, all.end],
        "window": [window.start, window.end],
        "parts": Part::ALL.iter().map(|part| part.name()).chain(["game"]).collect::<Vec<_>>(),
        "marks": marks(&tapes, &all),
        "difference": difference,
        "report": difference.as_ref().map(ToString::to_string),
        "sides": sides,
    });
    // All that comes from the tapes goes in as base64, so none of it can become markup.
    let page = PAGE
        .replace("/*style*/", STYLE)
        .replace("/*script*/", SCRIPT)
        .replace("/*data*/", &pack(data.to_string().as_bytes()));
    write_whole(output, &page).map_err(about(output))?;
    if json {
        print_line(
            json!({ "file": output.to_string_lossy(), "bytes": page.len(), "window": [window.start, window.end] }),
        );
    } else {
        let (file, megabytes) = (printable(&output.to_string_lossy()), page.len() as f64 / 1e6);
        print_line(format_args!("{file}: {megabytes:.1} MB, with exact fields and ops for frames {window:?}"));
    }
    Ok(Outcome::Success)
}

fn choose_window(
    tape: &Tape,
    all: &Range<u32>,
    difference: Option<&Difference>,
    asked: Option<Range<u32>>,
) -> Result<Range<u32>, String> {
    let keyframe = tape.keyframe(tape.frame_range().end).map_err(|error| error.to_string())?;
    let fields = maul_core::Fields::new(&keyframe.world).map_err(|error| error.to_string())?.iter().count().max(1);
    let Some(asked) = asked else {
        let len = DEFAULT_WINDOW.min((COMFORTABLE_VALUES / fields).max(3) as u32);
        let end = difference.map_or(all.end, |difference| difference.frame.0.saturating_add(len.div_ceil(2)));
        let start = end.min(all.end).saturating_sub(len).max(all.start);
        return Ok(start..start.saturating_add(len).min(all.end));
    };
    match asked.start.max(all.start)..asked.end.min(all.end) {
        window if window.is_empty() => Err(format!("--frames {asked:?} is outside the frames {all:?}")),
        window if window.len() > (MAX_VALUES / fields).max(3) => Err(format!(
            "--frames: a page can hold the fields of {} frames of this world",
            (MAX_VALUES / fields).max(3)
        )),
        window => Ok(window),
    }
}

/// For each frame, a bit for each part whose hash differs: between two tapes, or from the frame before.
fn marks(tapes: &[Tape], all: &Range<u32>) -> Vec<u16> {
    let differing = |(a, b): (FrameRecord, FrameRecord)| {
        let parts = Part::ALL.iter().map(|&part| a.parts.get(part) != b.parts.get(part)).chain([a.game != b.game]);
        (0..).zip(parts).map(|(bit, differs)| u16::from(differs) << bit).sum()
    };
    let first = tapes.iter().map(|tape| tape.frame_range().start).max().unwrap_or_default();
    let (skipped, pairs) = match tapes {
        [a, b] => (first.0 - all.start, a.frames_from(first).zip(b.frames_from(first))),
        _ => (1, tapes[0].frames_from(first).zip(tapes[0].frames_from(first.next()))),
    };
    std::iter::repeat_n(0, skipped as usize).chain(pairs.map(differing)).collect()
}

/// Replays one tape. Each state is known by the frame that comes after it.
fn side(path: &Path, tape: &Tape, window: &Range<u32>) -> Result<Value, Error> {
    let mut playback = Playback::new(tape, Backend::best())?.tolerant();
    let (mut motion, mut details, mut records) = (Motion::default(), Details::default(), tape.frames());
    let (mut inputs, mut approximate, mut record) = (Vec::new(), Vec::<[u32; 2]>::new(), None);
    loop {
        let state = playback.frame().0;
        motion.push(playback.world());
        if (window.start..=window.end).contains(&state) {
            details.push(state, State::of(tape, &playback)?, record.as_ref().map(frames::calls).unwrap_or_default())?;
        }
        match approximate.last_mut() {
            _ if playback.is_exact() => {}
            Some([_, end]) if *end == state => *end += 1,
            _ => approximate.push([state, state.saturating_add(1)]),
        }
        record = records.next();
        let Some(record) = &record else { break };
        inputs.push(frames::inputs(tape, record));
        playback.advance()?;
    }
    if !approximate.is_empty() {
        let (path, skipped) = (path.display(), playback.skipped_ops());
        complain(&format!(
            "warning: {path} does not replay exactly: some frames are approximate, and {skipped} ops were skipped"
        ));
    }
    Ok(json!({
        "name": path.file_name().unwrap_or_default().to_string_lossy(),
        "build": tape.header().match_info.as_ref().map(|info| &info.build),
        "complete": tape.is_complete(),
        "frames": [tape.frame_range().start, tape.frame_range().end],
        "approximate": approximate,
        "inputs": inputs,
        "looks": motion.looks,
        "motion": pack(&motion.changes),
        "details": details,
    }))
}

/// Raw deflate, which browsers can undo, in base64.
fn pack(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(bytes, 4))
}

/// Leaves any earlier file as it was unless the new one is written whole.
fn write_whole(path: &Path, text: &str) -> std::io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, text);
    }
    let draft = path.with_added_extension(format!("{}.partial", std::process::id()));
    std::fs::write(&draft, text)
        .and_then(|()| std::fs::rename(&draft, path))
        .inspect_err(|_| _ = std::fs::remove_file(&draft))
}
