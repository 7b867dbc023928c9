//! Lists the tapes and replays in a folder, as a replay browser does, and times that:
//! `cargo run --release --example list_matches -- FOLDER`.

use std::time::Instant;

use maul_journal::Summary;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder")?;
    let began = Instant::now();
    let mut matches = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        matches.push((Summary::open(&path), path));
    }
    let time = began.elapsed();
    for (summary, path) in &matches {
        // Text from a file is printed escaped.
        match summary {
            Ok(summary) => {
                println!("{path:?}: {:?}, {:?}, {:?}", summary.ended, summary.metadata, summary.end_metadata)
            }
            Err(error) => println!("{path:?}: {error}"),
        }
    }
    println!("read {} files in {time:.1?}", matches.len());
    Ok(())
}
