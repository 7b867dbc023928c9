//! The tools of a training mode.

use maul_journal::Ending as Why;

use super::worlds::rounds;
use super::*;

fn endings(events: Vec<Event<Ending>>) -> Vec<Ending> {
    let confirmed = |event| if let Event::EffectConfirmed(_, ending) = event { Some(ending) } else { None };
    events.into_iter().filter_map(confirmed).collect()
}

fn advance(session: &mut Session<Shove>, frames: u32) -> Outcome<Vec<Event<Ending>>> {
    let mut events = Vec::new();
    for _ in 0..frames {
        let frame = session.frame().0;
        events.extend(session.advance(|player| holding(player, frame))?);
    }
    Ok(events)
}

#[test]
fn time_stops_steps_and_runs_slowly_or_fast() -> Outcome {
    let (files, _) = Files::of(builder());
    for mut session in [builder().offline()?, builder().sync_test(3)?, builder().replay(files.replay.replay())?] {
        session.set_paused(true)?;
        session.update(Duration::MAX, |_| panic!("a paused session reads no input"))?;
        assert_eq!((session.frame().0, session.is_paused(), session.blend()), (0, true, 1.0));
        assert_eq!((endings(advance(&mut session, 1)?).len(), session.frame().0), (1, 1));
        session.set_paused(false)?;
        // 40 updates of 17 ms are 40.8 frames at full speed.
        for (speed, frames) in [(0.25, 10), (3.0, 122)] {
            let before = session.frame();
            session.set_speed(speed)?;
            (0..40).try_for_each(|_| session.update(millis(17), |_| 0).map(drop))?;
            assert_eq!(session.frame() - before, frames);
        }
        session.update(Duration::MAX, |_| 0)?;
        assert!([0.0, 9.0, f32::NAN].iter().all(|&speed| session.set_speed(speed).is_err()));
    }
    Ok(())
}

#[test]
fn other_sessions_say_what_they_cannot_do() -> Outcome {
    let mut online = builder().online(PeerId(0), MemoryTransport::mesh(2).remove(0))?;
    assert_eq!(online.set_paused(true).unwrap_err().to_string(), "only an offline session or a replay can pause");
    assert!(online.set_speed(0.5).is_err() && online.advance(|_| 0).is_err() && online.take_over(&[]).is_err());
    let state = online.save_state();
    for mut session in [online, builder().sync_test(2)?, builder().replay(Files::of(builder()).0.tape.open())?] {
        let refusals = [
            session.load_state(&state),
            session.rewind(1).map(drop),
            session.edit(|_, _| Ok(())),
            session.record_inputs(Player(0)),
        ];
        assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::WrongSession { .. }))), "{refusals:?}");
    }
    let mut offline = builder().players(3).offline()?;
    assert_eq!(offline.rewind(1).unwrap_err().to_string(), "`rewind window` is 0, but must be from 1 to 36000");
    assert!(offline.load_state(&state).is_err() && offline.play_inputs(Player(3), &[1]).is_err());
    Ok(())
}

/// The model is a list of sandboxes, one for each frame that can be rewound to.
#[test]
fn any_mix_of_frames_edits_rewinds_and_loads_ends_where_a_copy_of_each_state_does() -> Outcome {
    const WINDOW: usize = 40;
    let (mut rewound, mut worlds_loaded, mut reopened) = (0, 0, 0);
    for seed in 0..8 {
        let (mut session, mut random) = (rounds(Fault::None).frames(230).offline()?, Random::new(seed));
        session.set_rewind_window(WINDOW as u32)?;
        let (mut past, mut saved) = (Vec::new(), Vec::new());
        let state = |game: &Shove, world: &World, frame| (game.total, game.round, world.hash_parts(), frame);
        let present = |session: &Session<Shove>| state(session.game(), session.world(), session.frame());
        // The game hears of a world by the next frame, if it is not the one that it last heard of.
        let mut heard = session.world().def();
        for _ in 0..150 {
            let was_over = session.is_over();
            match random.below(10) {
                0 => saved.push((session.save_state(), present(&session))),
                1 if !saved.is_empty() => {
                    let (state, then) = &saved[random.below(saved.len() as u32) as usize];
                    worlds_loaded += u32::from(then.1 != session.game().round);
                    session.load_state(state)?;
                    assert_eq!(present(&session), *then);
                    past.clear();
                }
                2 => {
                    let wanted = random.below(50);
                    let frames = session.rewind(wanted)? as usize;
                    assert_eq!(frames, past.len().min(wanted as usize));
                    if let Some(then) = past.drain(past.len() - frames..).next() {
                        assert_eq!(present(&session), then);
                    }
                    rewound += frames;
                }
                3 => {
                    let (before, fails) = (present(&session), random.chance(0.5));
                    let outcome = session.edit(|game, world| {
                        game.total += 1;
                        world.body_mut(game.boxes[1])?.set_user_data(game.total)?;
                        if fails { Err(Error::game("a change of mind")) } else { Ok(()) }
                    });
                    assert_eq!((outcome.is_err(), present(&session) == before), (fails, fails));
                }
                _ => {
                    let mut model = session.sandbox()?;
                    for _ in 0..random.below(25) {
                        if model.is_over() {
                            break;
                        }
                        let (input, round) = (random.below(5) as u16, session.game().round);
                        past.push(present(&session));
                        let events = session.advance(|_| input)?;
                        if events.iter().any(|event| matches!(event, Event::WorldChanged { .. })) {
                            heard = session.world().def();
                        }
                        assert_eq!((endings(events), &heard), (model.step(&[input; 2])?, &session.world().def()));
                        assert_eq!(present(&session), state(model.game(), model.world(), model.frame()));
                        assert_eq!((session.agreed_frames(), session.is_over()), (session.frame(), model.is_over()));
                        let kept = if round == session.game().round { WINDOW } else { 0 };
                        past.drain(..past.len().saturating_sub(kept));
                    }
                }
            }
            reopened += u32::from(was_over && !session.is_over());
        }
    }
    assert!(rewound > 500 && worlds_loaded > 10 && reopened > 5, "{rewound}, {worlds_loaded}, {reopened}");
    Ok(())
}

#[test]
fn a_window_changes_no_recording_and_a_jump_completes_one() -> Outcome {
    let (plain, history) = Files::of(rounds(Fault::None));
    type Jump = fn(&mut Session<Shove>) -> Result<(), Error>;
    let jumps: [Jump; 4] = [
        |session| session.edit(|_, _| Err::<(), _>(Error::game("never mind"))).or(Ok(())),
        |session| session.edit(|game, _| Ok(std::mem::take(&mut game.total))).map(drop),
        |session| session.rewind(5).map(drop),
        |session| session.load_state(&session.save_state()),
    ];
    for (index, jump) in jumps.into_iter().enumerate() {
        let files = Files::default();
        let mut session = files.attach(rounds(Fault::None)).offline()?;
        session.set_rewind_window(1000)?;
        advance(&mut session, 250)?;
        jump(&mut session)?;
        advance(&mut session, 300)?;
        if index == 0 {
            assert!(files.tape.bytes() == plain.tape.bytes() && files.replay.bytes() == plain.replay.bytes());
            continue;
        }
        for file in files.both() {
            let ruling = rounds(Fault::None).referee(&file)?;
            assert!(ruling.foul.is_none() && (ruling.frames, ruling.ended) == (250, Why::Left), "{:?}", ruling.foul);
            assert_eq!(file.summary().end_metadata, Metadata::new().with("total", history[249].1.total));
        }
    }
    Ok(())
}

#[test]
fn one_players_inputs_are_recorded_and_played_back() -> Outcome {
    let (dummy, mut session) = (Player(1), builder().offline()?);
    session.set_rewind_window(10)?;
    session.record_inputs(dummy)?;
    for input in [1, 2, 3, 9, 9] {
        session.advance(|player| if player == dummy { input } else { 7 })?;
    }
    session.rewind(2)?;
    let clip = session.take_recorded_inputs(dummy)?;
    assert_eq!((&clip[..], session.take_recorded_inputs(dummy)?), (&[1, 2, 3][..], vec![]));

    let heard = |session: &mut Session<Shove>, frames| -> Outcome<Vec<u16>> {
        session.record_inputs(dummy)?;
        (0..frames).try_for_each(|_| session.advance(|_| 7).map(drop))?;
        Ok(session.take_recorded_inputs(dummy)?)
    };
    let corner = session.save_state();
    session.play_inputs(dummy, &clip)?;
    assert!(session.is_playing_inputs(dummy) && !session.is_playing_inputs(Player(0)));
    assert_eq!((heard(&mut session, 5)?, session.is_playing_inputs(dummy)), (vec![1, 2, 3, 7, 7], false));
    session.rewind(4)?;
    assert_eq!(heard(&mut session, 3)?, [2, 3, 7]);
    session.load_state(&corner)?;
    assert_eq!(heard(&mut session, 2)?, [1, 2]);
    session.loop_inputs(dummy, &clip)?;
    session.rewind(1)?;
    assert_eq!(heard(&mut session, 6)?, [7, 1, 2, 3, 1, 2]);
    session.loop_inputs(dummy, &[])?;
    assert_eq!(heard(&mut session, 1)?, [7]);
    Ok(())
}

#[test]
fn a_replay_is_taken_over_at_any_frame_and_returned_to() -> Outcome {
    let (files, history) = Files::of(rounds(Fault::None));
    for file in files.both() {
        let mut session = rounds(Fault::None).replay(file)?;
        for frame in [0, 99, 240, 7, 330, 449] {
            session.seek(frame)?;
            let mut model = session.sandbox()?;
            session.take_over(&[Player(0)])?;
            while !model.is_over() && model.frame().0 < frame + 130 {
                let expected = model.step(&[4, holding(Player(1), model.frame().0)])?;
                assert_eq!(endings(session.advance(|_| 4)?), expected);
            }
            session.seek(frame)?;
            assert_eq!(endings(session.advance(|_| 4)?), [history[frame as usize].1]);
        }
        assert!(matches!(session.take_over(&[Player(0)]), Err(Error::MatchIsOver)));
    }
    Ok(())
}

#[test]
fn a_match_that_was_left_is_played_on_from_its_last_frame() -> Outcome {
    let (files, (_, history)) = (Files::default(), Files::of(rounds(Fault::None)));
    advance(&mut files.attach(rounds(Fault::None)).offline()?, 150)?;
    for file in files.both() {
        let mut session = rounds(Fault::None).replay(file)?;
        session.seek(150)?;
        assert!(matches!(session.take_over(&[Player(2)]), Err(Error::Setting { .. })));
        session.take_over(&[])?;
        assert!(!session.update(Duration::ZERO, |_| 0)?.iter().any(|event| matches!(event, Event::Finished)));
        assert_eq!(
            endings(advance(&mut session, 300)?),
            Vec::from_iter(history[150..].iter().map(|&(_, ending)| ending))
        );
        assert!(session.is_over());
    }
    Ok(())
}

#[test]
fn any_moment_of_an_online_match_or_its_replay_goes_on_offline_as_it_did() -> Outcome {
    let (files, mut states) = (Files::default(), Vec::new());
    let mut room = Room::new([files.attach(rounds(Fault::None)), rounds(Fault::None)], |_, _| 0, bad_link(0.0), 1);
    room.run_to(0, 1);
    while !room[0].session.is_over() {
        states.push(room[0].session.save_state());
        room.tick();
        if room[0].session.frame().0 == 300 {
            room[1].session.leave();
        }
    }
    let (history, left_at) = (room[0].history(), room[0].comings_and_goings()[0].1);
    let (mut offline, mut replay) = (rounds(Fault::None).offline()?, rounds(Fault::None).replay(files.tape.open())?);
    // Around the departure, the states are guesses.
    for state in states.iter().rev().filter(|state| state.frame().0 < 450 && state.frame().0.abs_diff(left_at) > 10) {
        let truth = [history[state.frame().0 as usize].1];
        offline.load_state(state)?;
        assert_eq!(endings(offline.advance(|_| 0)?), truth);
        replay.seek(state.frame())?;
        assert_eq!(replay.look_ahead(|copy| copy.step(&[]))?, truth);
    }
    Ok(())
}

#[test]
fn a_match_whose_next_world_failed_is_over() -> Outcome {
    let (files, history) = Files::of(rounds(Fault::NoNextWorld));
    let (game, world) = shove(Fault::NoNextWorld);
    let mut session =
        Session::builder(Shove { round_frames: Some(100), ..game }, world).replay(files.replay.replay())?;
    assert!(advance(&mut session, 200).is_err() && session.frame().0 as usize == history.len());
    assert!(session.game().round == 0 && session.sandbox()?.is_over());
    assert!(matches!(session.take_over(&[]), Err(Error::MatchIsOver)));
    Ok(())
}
