//! Writing, reading and replaying tapes.

use std::io::{self, Write};

use maul_core::{Backend, FrameNumber, History, Part, World};
use maul_journal::{Error, MatchInfo, Recorder, Tape, TapeWriter};

use crate::support::*;

fn falling_boxes() -> World {
    let mut world = floored_world();
    world.stack([0.0, 1.0], 0.5, 2);
    world
}

fn record<W: Write>(world: &mut World, sink: W, frames: u32) -> Result<W, Error> {
    let mut recorder = Recorder::start(world, sink)?;
    for _ in 0..frames {
        world.run(1);
        recorder.end_frame(world)?;
    }
    recorder.finish(world)
}

#[test]
fn a_restore_is_a_reference_unless_its_frame_is_older_than_the_tape() -> Outcome {
    let (mut world, mut history) = (falling_boxes(), History::new(8)?);
    history.save(&mut world, 0)?;
    world.run(5);
    let mut recorder = Recorder::start(&mut world, Vec::new())?;
    history.save(&mut world, 5)?;
    for frame in [5, 5, 0] {
        world.run(20);
        recorder.end_frame(&mut world)?;
        history.restore(&mut world, frame)?;
    }
    let tape = Tape::from_bytes(recorder.finish(&mut world)?)?;
    let counts = [("restore_frame", 2), ("restore_snapshot", 1), ("save_frame", 1), ("step", 60)];
    assert_eq!((tape.frame_count(), tape.op_counts().collect::<Vec<_>>()), (4, counts.to_vec()));
    assert_eq!(tape.verify(Backend::Scalar)?.hash(), falling_boxes().hash());
    Ok(())
}

#[test]
fn a_log_holds_accepted_calls_with_their_sites_and_a_clone_does_not_record() -> Outcome {
    let mut world = falling_boxes();
    world.start_recording()?;
    world.step(-1.0, 4).unwrap_err();
    let line = world.set_gravity([0.0, -0.0]).map(|()| line!())?;
    assert!(!world.clone().is_recording());
    let log = world.stop_recording()?;
    let ops =
        maul_core::Op::decode(log.as_bytes()).map(|op| op.map(|op| op.to_string())).collect::<Result<Vec<_>, _>>()?;
    assert_eq!(ops, ["set_gravity(gravity: Vec2(0.0, -0.0))"]);
    assert_eq!((log.sites()[0].file(), log.sites()[0].line()), (file!(), line));
    Ok(())
}

#[test]
fn any_flipped_byte_is_refused_and_any_lost_tail_is_noticed() -> Outcome {
    let bytes = record(&mut falling_boxes(), Vec::new(), 130)?;
    let mut whole_frames = std::collections::BTreeSet::new();
    for place in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[place] ^= 1 << (place % 8);
        assert!(Tape::from_bytes(flipped).is_err(), "byte {place}");
        if let Ok(short) = Tape::from_bytes(bytes[..place].to_vec()) {
            assert!(!short.is_complete());
            if whole_frames.insert(short.frame_count()) {
                assert_eq!(short.verify(Backend::best())?.step_count(), u64::from(short.frame_count()));
            }
        }
    }
    assert_eq!(Vec::from_iter(whole_frames), [0, 60, 120, 130]);
    Ok(())
}

#[test]
fn verifying_names_the_first_frame_and_part_that_differ() -> Outcome {
    let honest = Tape::from_bytes(record(&mut falling_boxes(), Vec::new(), 10)?)?;
    let mut writer = TapeWriter::for_match(Vec::new(), MatchInfo::new("", 0, 0, 60), &falling_boxes(), &[])?;
    for (index, frame) in honest.frames().enumerate() {
        writer.push(&[], if index == 7 { &[] } else { &frame.ops }, frame.parts, frame.game)?;
    }
    let outcome = Tape::from_bytes(writer.finish()?)?.verify(Backend::best());
    assert!(matches!(outcome, Err(Error::Mismatch { frame: FrameNumber(7), part: Part::World, .. })), "{outcome:?}");
    Ok(())
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_whole_frames_readable() -> Outcome {
    let size = record(&mut falling_boxes(), Vec::new(), 130)?.len();
    let mut disk = vec![0; size - 40];
    let outcome = record(&mut falling_boxes(), io::Cursor::new(disk.as_mut_slice()), 130);
    assert!(matches!(outcome, Err(Error::Io(_))));
    let tape = Tape::from_bytes(disk)?;
    assert_eq!((tape.is_complete(), tape.frame_count()), (false, 120));
    Ok(())
}

#[test]
fn replaying_into_a_world_is_all_or_nothing() -> Outcome {
    let mut recorded = falling_boxes();
    let bytes = record(&mut recorded, Vec::new(), 70)?;
    let (mut world, untouched) = (empty_world(), empty_world().hash());
    assert!(Tape::from_bytes(bytes[..bytes.len() - 40].to_vec())?.replay_into(&mut world).is_err());
    assert_eq!(world.hash(), untouched);
    Tape::from_bytes(bytes)?.replay_into(&mut world)?;
    assert_eq!((world.hash(), world.events()), (recorded.hash(), recorded.events()));
    Ok(())
}
