//! Times opening, verifying and seeking a tape: `cargo run --release --example time_tape -- TAPE`.

use std::time::Instant;

use maul_core::Backend;
use maul_journal::{Playback, Tape};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a tape")?;
    let began = Instant::now();
    let tape = Tape::open(path)?;
    println!(
        "{} frames in {:.2} MB, opened in {:.1?}",
        tape.frame_count(),
        tape.as_bytes().len() as f64 / 1e6,
        began.elapsed()
    );

    let began = Instant::now();
    tape.verify(Backend::best())?;
    let tick_rate = tape.header().match_info.as_ref().map_or(60, |info| info.tick_rate);
    let played = f64::from(tape.frame_count()) / f64::from(tick_rate);
    println!("verified at {:.0} times real time", played / began.elapsed().as_secs_f64());

    // The worst case is the frame just before a keyframe, and going backward allows no short cut.
    let (mut playback, mut times) = (Playback::new(&tape, Backend::best())?, Vec::new());
    for keyframe in tape.keyframes().rev().filter(|&frame| frame > tape.frame_range().start) {
        let began = Instant::now();
        playback.seek(keyframe.0 - 1)?;
        times.push(began.elapsed());
    }
    times.sort();
    if let Some(slowest) = times.last() {
        println!(
            "the longest seeks take {:.1?}, and the slowest of {} took {slowest:.1?}",
            times[times.len() / 2],
            times.len()
        );
    }
    Ok(())
}
