//! `maul info`

use std::collections::BTreeMap;
use std::path::Path;

use maul_journal::{Tape, printable};
use serde_json::json;

use crate::{Outcome, open, print_line};

pub(crate) fn run(path: &Path, json: bool) -> Result<Outcome, String> {
    let tape = open(path)?;
    if json {
        print_json(path, &tape);
    } else {
        print_text(path, &tape);
    }
    Ok(Outcome::Success)
}

fn print_json(path: &Path, tape: &Tape) {
    print_line(json!({
        "file": path.display().to_string(),
        "bytes": tape.as_bytes().len(),
        "frames": tape.frame_count(),
        "first_frame": tape.frame_range().start,
        "keyframes": tape.keyframes().count(),
        "format": tape.format(),
        "revision": tape.header().revision,
        "complete": tape.is_complete(),
        "match": tape.header().match_info,
        "ops": tape.op_counts().collect::<BTreeMap<_, _>>(),
    }));
}

fn print_text(path: &Path, tape: &Tape) {
    print_line(printable(&path.to_string_lossy()));
    match &tape.header().match_info {
        // The build's name is quoted and escaped, since it is text from the file.
        Some(info) => print_line(format_args!(
            "  match     {} players at {} frames a second, build {:?}",
            info.players, info.tick_rate, info.build
        )),
        None => print_line("  journal   of one world"),
    }
    print_line(format_args!(
        "  frames    {}, from frame {}{}",
        tape.frame_count(),
        tape.frame_range().start,
        if tape.is_complete() { "" } else { " (cut short)" }
    ));
    print_line(format_args!("  size      {} bytes", tape.as_bytes().len()));
    print_line(format_args!("  versions  format {}, simulation revision {}", tape.format(), tape.header().revision));
    print_line("  ops");
    tape.op_counts().for_each(|(name, count)| print_line(format_args!("  {count:>9}  {name}")));
}
