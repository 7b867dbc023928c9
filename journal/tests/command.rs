//! The `maul` command, as scripts see it.
#![cfg(feature = "cli")]

use std::path::Path;
use std::process::Command;

use maul_core::{Backend, BodyDef, Hash, HashParts, World, WorldDef};
use maul_journal::{MatchInfo, Recorder, TapeWriter};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with a sound tape of 70 frames and three bad ones, and the sound one's last hash.
fn tapes() -> (TempDir, String) {
    let (folder, mut world) = (TempDir::new().unwrap(), World::new(WorldDef::default()).unwrap());
    let mut recorder = Recorder::start(&mut world, Vec::new()).unwrap();
    world.create_body(BodyDef::dynamic()).unwrap();
    for _ in 0..70 {
        world.step(1.0 / 60.0, 4).unwrap();
        recorder.end_frame(&mut world).unwrap();
    }
    let sound = recorder.finish(&mut world).unwrap();
    let mut wrong = TapeWriter::for_match(Vec::new(), MatchInfo::new("\x1b[2J", 2, 1, 60), &world, &[]).unwrap();
    wrong.push(&[0, 0], &[], HashParts::default(), Hash(0)).unwrap();
    let write = |name, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("sound", &sound);
    write("short", &sound[..sound.len() - 40]);
    write("wrong", &wrong.finish().unwrap());
    write("text", b"hello");
    (folder, world.hash().to_string())
}

/// The exit status, standard output and standard error.
fn maul(folder: impl AsRef<Path>, arguments: &str) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_maul")).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn info_summarises_and_warns_of_a_short_tape() {
    let (folder, _) = tapes();
    let (status, out, err) = maul(&folder, "info sound --json");
    let info = parse(&out);
    assert_eq!((status, err.as_str()), (0, ""));
    assert_eq!([&info["frames"], &info["format"], &info["complete"]], [&json!(70), &json!(1), &json!(true)]);
    assert_eq!(
        (&info["revision"], &info["ops"]),
        (&json!(maul_core::SIMULATION_REVISION), &json!({"create_body": 1, "step": 70}))
    );

    let (status, out, err) = maul(&folder, "info short --json");
    assert_eq!((status, &parse(&out)["complete"]), (0, &json!(false)));
    assert_eq!(err, "maul: warning: short was cut short after 60 whole frames\n");
    assert!(!maul(&folder, "info wrong").1.contains('\x1b'));
}

#[test]
fn verify_passes_a_sound_tape_on_every_backend() {
    let (folder, hash) = tapes();
    for backend in Backend::available() {
        let (status, out, _) = maul(&folder, &format!("verify sound --backend {backend} --json"));
        assert_eq!(
            (status, parse(&out)),
            (0, json!([{"file": "sound", "ok": true, "frames": 70, "hash": hash, "error": null}]))
        );
    }
}

#[test]
fn failures_have_their_status_and_name_the_file_and_the_cause() {
    let (folder, _) = tapes();
    for (arguments, status, message) in [
        ("verify sound wrong", 1, "wrong: frame 0 replays to a different state, in the part `world`"),
        ("verify wrong short", 2, "short: the tape was cut short; its 60 whole frames are sound"),
        ("verify text", 2, "text: this is not a Maul tape"),
        ("info absent", 2, "maul: absent: "),
        ("verify sound --backend mmx", 2, "must be one of scalar, sse2, avx2, neon, simd128"),
    ] {
        let (found, _, err) = maul(&folder, arguments);
        assert!(found == status && err.contains(message), "`{arguments}` gave {found}: {err}");
    }
}
