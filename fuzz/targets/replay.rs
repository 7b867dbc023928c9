//! A compact replay is refused, or else can be read, refereed, played, sought in and taken over.
#![no_main]

use maul_fuzz::{game, repair};
use maul_journal::Replay;
use maul_rollback::Player;

/// Beyond this, an input only makes the target slow.
const MAX_FRAMES: u32 = 600;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Replay::from_bytes(bytes.to_vec());
    let Ok(replay) = Replay::from_bytes(repair::replay(bytes)) else { return };
    let frames = replay.frame_range();
    if frames.end - frames.start > MAX_FRAMES {
        return;
    }
    assert_eq!(replay.frames_from(frames.start).count() as u32, frames.end - frames.start);
    let ruling = game::builder(None).frames(game::FRAMES).referee(&replay.clone().into()).unwrap();
    ruling.foul.iter().for_each(|foul| _ = foul.to_string());
    let expanded = game::builder(None).expand(replay.clone());
    assert!(!ruling.is_ok() || expanded.is_ok());
    if let Ok(mut session) = game::builder(None).replay(replay) {
        for frame in [frames.end, frames.start + 3, frames.end - 1] {
            _ = session.seek(frame);
            _ = session.advance(|_| 0);
            _ = session.take_over(&[Player(0)]);
            _ = session.advance(|_| 1);
        }
    }
});
