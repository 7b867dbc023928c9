//! Writing, reading and replaying tapes.

use std::io::{self, Write};

use maul_core::{Backend, FrameNumber, History, Part, World};
use maul_journal::{Error, Keyframe, MatchInfo, Playback, Recorder, Tape, TapeWriter};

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
    let bytes = record(&mut falling_boxes(), Vec::new(), 250)?;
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
    assert_eq!(Vec::from_iter(whole_frames), [0, 30, 60, 90, 120, 150, 180, 210, 240, 250]);
    Ok(())
}

#[test]
fn verifying_names_the_first_frame_and_part_that_differ() -> Outcome {
    let honest = Tape::from_bytes(record(&mut falling_boxes(), Vec::new(), 10)?)?;
    let mut writer = TapeWriter::for_match(Vec::new(), MatchInfo::new("", 0, 0, 60))?;
    writer.push_keyframe(&honest.keyframe(0)?)?;
    for (index, mut frame) in honest.frames().enumerate() {
        frame.ops.retain(|_| index != 7);
        writer.push(&frame)?;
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

#[test]
fn a_seek_in_any_direction_gives_the_recorded_world() -> Outcome {
    for with_restores in [false, true] {
        let (mut world, mut history, mut hashes) = (falling_boxes(), History::new(1000)?, Vec::new());
        world.set_sleep_enabled(false)?;
        let mut recorder = Recorder::start(&mut world, Vec::new())?;
        for frame in 0..800 {
            hashes.push(world.hash());
            history.save(&mut world, frame)?;
            if with_restores && frame == 500 {
                history.restore(&mut world, 100)?;
            }
            world.run(1);
            recorder.end_frame(&mut world)?;
        }
        hashes.push(world.hash());
        let tape = Tape::from_bytes(recorder.finish(&mut world)?)?;
        assert_eq!(Vec::from_iter(tape.keyframes()), [0, 240, 480, 720].map(FrameNumber));
        let mut playback = Playback::new(&tape, Backend::best())?;
        for frame in [800, 0, 479, 480, 490, 600, 241, 720] {
            playback.seek(frame)?;
            assert_eq!(playback.world().hash(), hashes[frame as usize], "frame {frame}");
        }
        assert!(matches!(playback.seek(801), Err(Error::NoSuchFrame { .. })) && playback.frame() == FrameNumber(720));
    }
    Ok(())
}

#[test]
fn later_keyframes_cost_what_changed() -> Outcome {
    let (mut world, mut random) = (falling_boxes(), maul_core::Random::new(1));
    for _ in 0..1000 {
        let position = [random.between(-900.0, 900.0), random.between(50.0, 900.0)].map(f64::from);
        world.spawn(maul_core::BodyDef::fixed().position(position), maul_core::ShapeDef::circle(0.5));
    }
    world.run(1);
    let [one, five] = [239, 960].map(|frames| record(&mut world.clone(), Vec::new(), frames).unwrap().len());
    let bare_frames = record(&mut falling_boxes(), Vec::new(), 960)?.len();
    assert!(five - one < bare_frames && bare_frames < one, "{one}, {five} and {bare_frames} bytes");
    Ok(())
}

#[test]
fn a_keyframe_that_disagrees_with_its_frames_is_caught_or_else_puts_playback_right() -> Outcome {
    let honest = Tape::from_bytes(record(&mut falling_boxes(), Vec::new(), 20)?)?;
    let mut halfway = Playback::new(&honest, Backend::best())?;
    halfway.seek(10)?;
    let rewrite = |keyframe: &World, lost_frame| {
        let mut writer = TapeWriter::for_match(Vec::new(), MatchInfo::new("", 0, 0, 60))?;
        assert!(matches!(writer.push(&honest.frame(0)?), Err(Error::OutOfTurn)));
        for (number, mut frame) in (0..).zip(honest.frames()) {
            match number {
                0 => writer.push_keyframe(&honest.keyframe(0)?)?,
                10 => writer.push_keyframe(&Keyframe::new(10, keyframe, Vec::new()))?,
                _ => frame.ops.retain(|_| number != lost_frame),
            }
            writer.push(&frame)?;
        }
        Tape::from_bytes(writer.finish()?)
    };
    let wrong = rewrite(&falling_boxes(), 99)?;
    assert!(matches!(wrong.verify(Backend::best()), Err(Error::Mismatch { frame: FrameNumber(9), .. })));
    assert!(matches!(Playback::new(&wrong, Backend::best())?.seek(15), Err(Error::Mismatch { .. })));

    let lossy = rewrite(halfway.world(), 4)?;
    let mut playback = Playback::new(&lossy, Backend::best())?.tolerant();
    let exact = std::iter::from_fn(|| playback.advance().unwrap().then(|| playback.is_exact()));
    assert_eq!(Vec::from_iter(exact), Vec::from_iter((0..20).map(|frame| !(4..9).contains(&frame))));
    Ok(())
}

#[test]
fn a_tape_that_unpacks_to_too_much_is_refused_before_it_is_unpacked() -> Outcome {
    let mut writer = TapeWriter::for_match(Vec::new(), MatchInfo::new("", 0, 0, 60))?;
    writer.push_keyframe(&Keyframe::new(0, &empty_world(), vec![0; 8 << 20]))?;
    let bytes = writer.finish()?;
    assert!(bytes.len() < 1 << 20);
    assert!(matches!(Tape::from_bytes_within(bytes, 1 << 20), Err(Error::TooLarge { .. })));
    Ok(())
}
