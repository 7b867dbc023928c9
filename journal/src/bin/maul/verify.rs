//! `maul verify`

use std::path::{Path, PathBuf};

use maul_core::Backend;
use maul_journal::{Error, Playback, Tape};
use serde::Serialize;

use crate::{Outcome, print_line};

#[derive(Default, Serialize)]
struct Verdict {
    file: String,
    ok: bool,
    /// How many frames replayed to their recorded hashes.
    frames: u32,
    /// The world's hash after those frames.
    hash: Option<String>,
    error: Option<String>,
}

pub(crate) fn run(paths: &[PathBuf], backend: Backend, json: bool) -> Outcome {
    let (mut verdicts, mut worst) = (Vec::new(), Outcome::Success);
    for path in paths {
        let (verdict, outcome) = judge(path, backend);
        match (&verdict.error, &verdict.hash) {
            (Some(error), _) => eprintln!("maul: {}: {error}", verdict.file),
            (None, Some(hash)) if !json => {
                print_line(format_args!("{}: ok, {} frames on {backend}, hash {hash}", verdict.file, verdict.frames));
            }
            _ => {}
        }
        verdicts.push(verdict);
        worst = worst.max(outcome);
    }
    if json {
        print_line(serde_json::json!(verdicts));
    }
    worst
}

fn judge(path: &Path, backend: Backend) -> (Verdict, Outcome) {
    let mut verdict = Verdict { file: path.display().to_string(), ..Verdict::default() };
    let (outcome, error) = match replay(path, backend, &mut verdict) {
        Ok(tape) if tape.is_complete() => (Outcome::Success, None),
        Ok(_) => {
            (Outcome::BadInput, Some(format!("the tape was cut short; its {} whole frames are sound", verdict.frames)))
        }
        Err(error @ (Error::Mismatch { .. } | Error::Refused { .. })) => (Outcome::Difference, Some(error.to_string())),
        Err(error) => (Outcome::BadInput, Some(error.to_string())),
    };
    (Verdict { ok: error.is_none(), error, ..verdict }, outcome)
}

/// Keeps `verdict` up to date with the frames that have passed.
fn replay(path: &Path, backend: Backend, verdict: &mut Verdict) -> Result<Tape, Error> {
    let tape = Tape::open(path)?;
    let mut playback = Playback::new(&tape, backend)?;
    loop {
        (verdict.frames, verdict.hash) = (playback.frame().0, Some(playback.world().hash().to_string()));
        if !playback.advance()? {
            return Ok(tape);
        }
    }
}
