//! `golden LABEL` checks every backend against the golden hashes. `golden --renew` rewrites them.

use std::process::ExitCode;

use maul_tests::golden::{GOLDEN, check_all, report};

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

fn main() -> ExitCode {
    let argument = std::env::args().nth(1).unwrap_or_else(|| "this machine".to_owned());
    if argument == "--renew" {
        return ExitCode::from(u8::from(renew().inspect_err(|error| eprintln!("{error}")).is_err()));
    }
    let (text, all_same) = check_all(&argument);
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
