//! `golden LABEL` checks every backend against the golden hashes. `golden --renew` rewrites them.
//! `golden --freeze FILE [WILDNESS]` writes a new log of random ops for a golden scene to replay.

use std::io::Write;
use std::process::ExitCode;

use maul_tests::golden::{GOLDEN, check_all, freeze, report};

/// The first scene whose hash has changed although the simulation revision has not risen.
fn unannounced_change<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    let entries = |text| str::lines(text).filter_map(|line| line.split_once(' '));
    let revision = |text| entries(text).next().and_then(|(_, number)| number.parse::<u32>().ok());
    let has_changed = |&(name, hash): &(&str, &str)| entries(old).any(|was| was.0 == name && was.1 != hash);
    new.lines()
        .filter_map(|line| line.split_once(' '))
        .find(has_changed)
        .map(|(name, _)| name)
        .filter(|_| revision(new) <= revision(old))
}

fn renew() -> Result<(), Box<dyn std::error::Error>> {
    let hashes = report(maul_core::Backend::Scalar);
    match unannounced_change(GOLDEN, &hashes) {
        Some(scene) => {
            Err(format!("`{scene}` has changed: raise SIMULATION_REVISION, or rename a scene that you have edited")
                .into())
        }
        None => Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/targets/golden.txt"), hashes)?),
    }
}

fn freeze_into(file: &str, wildness: &str) -> Result<(), Box<dyn std::error::Error>> {
    let log = freeze(wildness.parse()?)?;
    Ok(std::fs::File::create_new(file)?.write_all(&log)?)
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let outcome = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["--renew"] => renew(),
        ["--freeze", file] => freeze_into(file, "0.01"),
        ["--freeze", file, wildness] => freeze_into(file, wildness),
        [label, ..] => return check(label),
        [] => return check("this machine"),
    };
    ExitCode::from(u8::from(outcome.inspect_err(|error| eprintln!("{error}")).is_err()))
}

fn check(label: &str) -> ExitCode {
    let (text, all_same) = check_all(label);
    print!("{text}");
    ExitCode::from(u8::from(!all_same))
}

#[test]
fn a_hash_changes_only_with_a_higher_revision() {
    let old = "revision 2\nduel 11\ncar 22\n";
    assert_eq!(unannounced_change(old, "revision 2\nduel 11\ncar 23\n"), Some("car"));
    assert_eq!(unannounced_change(old, "revision 1\nduel 11\ncar 22\n"), Some("revision"));
    assert_eq!(unannounced_change(old, "revision 3\nduel 12\ncar 23\n"), None);
    assert_eq!(unannounced_change(old, "revision 2\nduel 11\nlorry 23\n"), None);
}
