//! `arena`, as scripts see it.

use std::process::{Command, Output};

use maul_rollback::journal::Tape;
use maul_rollback::physics::Backend;
use serde_json::{Value, json};
use tempfile::TempDir;

fn arena(folder: &TempDir, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_arena")).current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

#[test]
fn a_match_between_backends_ends_in_sync_and_its_tapes_verify() {
    let (folder, best) = (TempDir::new().unwrap(), Backend::best());
    let output = arena(&folder, &format!("--latency 80 --loss 10 --backends {best},scalar --record new/tapes --json"));
    assert!(output.status.success(), "{output:?}");
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        [&summary["frames"], &summary["in_sync"], &summary["desync"]],
        [&json!(3600), &json!(true), &Value::Null]
    );
    assert_eq!(summary["backends"], json!([best.name(), "scalar"]));
    assert!(summary["rollbacks"].as_u64().unwrap() > 200, "{summary}");

    let [first, second] =
        [0, 1].map(|player| std::fs::read(folder.path().join(format!("new/tapes/player-{player}.tape"))).unwrap());
    assert!(first == second, "the peers wrote different tapes");
    let tape = Tape::from_bytes(first).unwrap();
    for backend in Backend::available() {
        let hash = tape.verify(backend).unwrap().hash().to_string();
        assert_eq!(summary["hashes"], json!([hash, hash]));
    }
}

#[test]
fn bad_usage_exits_with_2_and_says_why() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    for (arguments, message) in [
        ("--loss 101", "from 0 to 100"),
        ("--players 5", "--players"),
        ("--backends simd128", "this machine cannot run simd128"),
        ("--backends scalar,scalar,scalar", "3 backends for 2 players"),
        ("--record file", "player-0.tape"),
        ("--loss 100", "has not answered"),
    ] {
        let output = arena(&folder, &format!("{arguments} --json"));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
