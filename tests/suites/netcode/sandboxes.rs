//! Stepping by hand, and looking ahead.

use super::worlds::rounds;
use super::*;

fn inputs(frame: FrameNumber) -> [u16; 2] {
    [0, 1].map(|player| holding(Player(player), frame.0))
}

#[test]
fn a_sandbox_plays_each_frame_as_a_session_does() -> Outcome {
    let (_, history) = Files::of(rounds(Fault::None));
    let mut sandbox = rounds(Fault::None).sandbox()?;
    for (_, ending) in history {
        assert_eq!(sandbox.step(&inputs(sandbox.frame()))?, [ending]);
    }
    assert!(sandbox.is_over() && sandbox.game().round == 4);
    assert!(matches!(sandbox.step(&[]), Err(Error::MatchIsOver)));
    Ok(())
}

#[test]
fn a_sandbox_says_what_is_wrong() -> Outcome {
    let mut sandbox = faulty(Fault::ErrorAt(1)).sandbox()?;
    assert_eq!(sandbox.step(&[1, 2, 3]).unwrap_err().to_string(), "`inputs.len()` is 3, but must be from 0 to 2");
    assert!(sandbox.set_present(Player(2), false).is_err() && sandbox.frame().0 == 0);
    for _ in 0..2 {
        *sandbox.parts_mut().1 = shove(Fault::None).1;
        sandbox.look_ahead(|copy| copy.step(&[]))?;
    }
    sandbox.set_present(Player(0), false)?;
    // Player 0's input is not heard, and player 1 adds 5 and the bits of who is present.
    assert!(matches!(sandbox.step(&[9, 5])?[..], [Ending { present: 0b10, total: 7, .. }]));
    assert_eq!(sandbox.step(&[]).unwrap_err().to_string(), "the step of frame 1 failed: the dice are loaded");
    assert!(sandbox.is_over());
    assert!(matches!(builder().record(Vec::new()).sandbox(), Err(Error::Setting { setting: "record", .. })));
    Ok(())
}

/// Steps, edits and branches at random, and checks that each branch leaves no trace.
fn wander(sandbox: &mut Sandbox<Shove>, random: &mut Random, depth: u32) -> Result<(), Error> {
    for _ in 0..random.below(12) {
        let state = |sandbox: &Sandbox<Shove>| {
            (sandbox.world().hash_parts(), sandbox.game().total, sandbox.frame(), sandbox.is_over())
        };
        match random.below(6) {
            0 if depth > 0 => {
                let before = state(sandbox);
                sandbox.look_ahead(|copy| wander(copy, random, depth - 1))?;
                assert_eq!(state(sandbox), before);
            }
            1 => {
                let (game, world) = sandbox.parts_mut();
                game.round_frames = Some(0);
                world.body_mut(game.boxes[0])?.set_linear_velocity([0.0, 9.0])?;
            }
            _ if sandbox.is_over() => {}
            _ => _ = sandbox.step(&[random.below(5) as u16])?,
        }
    }
    Ok(())
}

#[test]
fn no_look_ahead_leaves_a_trace_in_a_match_or_its_files() -> Outcome {
    let play = |looks_ahead: bool| -> Outcome<_> {
        let (files, mut random) = (Files::default(), Random::new(1));
        let mut room = Room::new([files.attach(rounds(Fault::None)), rounds(Fault::None)], counting, bad_link(0.1), 1);
        while !room.peers.values().all(|peer| peer.session.is_over()) {
            room.tick();
            if looks_ahead && random.chance(0.3) {
                room[0].session.look_ahead(|copy| wander(copy, &mut random, 2))?;
            }
        }
        room.assert_in_sync(0..2);
        Ok((files.tape.bytes(), files.replay.bytes(), format!("{:?}", room[0].events)))
    };
    assert!(play(true)? == play(false)?);
    Ok(())
}

#[test]
fn a_look_ahead_and_a_copy_foresee_what_then_happens() -> Outcome {
    let (_, history) = Files::of(rounds(Fault::None));
    let mut session = rounds(Fault::None).offline()?;
    let foresee = |copy: &mut Sandbox<Shove>| {
        (0..30).map(|_| Ok(copy.step(&inputs(copy.frame()))?[0])).collect::<Result<Vec<_>, Error>>()
    };
    for frame in 0..400 {
        if frame % 13 == 0 {
            let truth = Vec::from_iter(history[frame..][..30].iter().map(|&(_, ending)| ending));
            assert_eq!(session.look_ahead(foresee)?, truth);
            assert_eq!(foresee(&mut session.sandbox()?)?, truth);
        }
        session.advance(|player| holding(player, frame as u32))?;
    }
    let failure = session.look_ahead(|copy| copy.step(&[1]).and(Err::<(), _>(Error::game("no"))));
    assert!(failure.is_err() && session.frame().0 == 400 && session.game().total == history[399].1.total);
    Ok(())
}
