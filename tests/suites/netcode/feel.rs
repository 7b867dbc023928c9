//! Input delay, guesses, and who pays for the rollbacks.

use super::*;

/// Keeps player 0's inputs. Bit 15 of an input lasts one frame.
#[derive(Clone, Serialize, Deserialize)]
struct Log<const CLEARS: bool>(Vec<u16>);

const JUST_PRESSED: u16 = 1 << 15;

impl<const CLEARS: bool> Game for Log<CLEARS> {
    type Input = u16;
    type Effect = ();

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        self.0.push(frame.input(Player(0)));
        Ok(())
    }

    fn predict(last: u16) -> u16 {
        if CLEARS { last & !JUST_PRESSED } else { last }
    }
}

fn logging<const CLEARS: bool>() -> SessionBuilder<Log<CLEARS>> {
    Session::builder(Log(Vec::new()), empty_world()).frames(600).prediction_window(16)
}

fn link(round_trip: u64) -> LinkFaults {
    LinkFaults::default().latency(millis(round_trip / 2))
}

#[test]
fn a_games_predictor_spares_the_rollback_after_each_press() {
    fn rollbacks<const CLEARS: bool>() -> u64 {
        let script = |player: Player, frame| if player.0 == 0 && frame % 50 == 25 { JUST_PRESSED } else { 0 };
        let mut room = Room::new([logging::<CLEARS>(), logging()], script, link(200), 1);
        room.play_out();
        assert!(room[1].finished());
        room[1].session.stats().rollbacks
    }
    assert_eq!([rollbacks::<false>(), rollbacks::<true>()], [24, 12]);
}

#[test]
fn changing_the_input_delay_loses_and_doubles_no_input() -> Outcome {
    let mut room = Room::new([0, 1].map(|_| logging::<false>().input_delay(0)), |_, _| 0, link(60), 1);
    room.run_until(|room| room[0].session.status() == Status::Running);
    let (mut own, mut readings) = (room.vanish(0).session, 0);
    for (delay, ticks) in [(6, 60), (1, 1), (5, 1), (0, 80), (3, 60)] {
        own.set_input_delay(delay)?;
        for _ in 0..ticks {
            own.update(TICK, |_| {
                readings += 1;
                readings
            })?;
            room.tick();
        }
        if ticks > 1 {
            assert_eq!([own.input_delay().into(), own.input_frame().0 - own.frame().0], [u32::from(delay); 2]);
        }
    }
    // A tick that time sync holds back is read and latched, so a number may be passed over then, and only then.
    let (played, held_back) = (&own.game().0, u32::from(readings) - own.input_frame().0);
    assert!(played.windows(2).all(|pair| pair[0] < pair[1]) && held_back < 8 && own.stats().stalled_ticks == 0);
    assert!(own.set_input_delay(17).is_err() && own.input_delay() == 3);
    Ok(())
}

#[test]
fn an_automatic_delay_hides_half_of_the_trip_and_holds_still() {
    // One way takes 1, 4 and 12 frames, of which the last is beyond the range.
    for (round_trip, expected) in [(30, 1), (125, 2), (400, 4)] {
        let faults = link(round_trip).jitter(millis(round_trip / 20));
        let mut room = Room::new([0, 1].map(|_| logging::<false>().auto_input_delay(1..=4)), counting, faults, 1);
        room.run_to(0, 100);
        while !room[0].finished() {
            assert_eq!(room[0].session.input_delay(), expected, "at {round_trip} ms");
            room.tick();
        }
    }
}

/// Plays a minute in which peer 1's clock runs at `pace`. Returns each peer's mean depth of rollback and its frames a
/// second, from the tenth second on.
fn depths(delays: [u8; 2], pace: f32, faults: LinkFaults) -> ([f32; 2], f32) {
    let mut room = Room::new(delays.map(|delay| builder().frames(9000).input_delay(delay)), counting, faults, 1);
    let mut before = ([Stats::default(); 2], 0);
    for tick in 0..3600 {
        if tick == 600 {
            before = ([0, 1].map(|id| room[id].session.stats()), room[1].session.frame().0);
        }
        room[0].update(TICK);
        room[1].update(TICK.mul_f32(pace));
    }
    // Every guess is wrong, so a frame without a rollback has a depth of none.
    let frames = (room[1].session.frame().0 - before.1) as f32;
    let played_again =
        |id: u8| room[id].session.stats().resimulated_frames - before.0[usize::from(id)].resimulated_frames;
    ([0, 1].map(|id| played_again(id) as f32 / frames), frames / 50.0)
}

#[test]
fn the_rollbacks_are_shared_between_unequal_clocks_and_delays() {
    for (delays, pace) in [([2, 2], 1.0), ([2, 2], 0.95), ([2, 2], 0.9), ([0, 4], 1.0), ([4, 0], 0.9)] {
        for faults in [link(150), link(150).jitter(millis(15)).loss(0.05)] {
            let ([first, second], rate) = depths(delays, pace, faults);
            println!("delays {delays:?} at {pace}: depths {first:.1} and {second:.1}, {rate:.1} frames a second");
            assert!((first - second).abs() <= 1.0, "{delays:?} at {pace}: {first} and {second}");
            assert!(rate > 0.99 * 60.0 * pace, "the slower peer is held to {rate} frames a second");
        }
    }
}

#[test]
fn a_noisy_display_near_the_tick_rate_plays_one_frame_in_each_update() {
    for (hertz, seed) in [(60.0, 1), (60.0, 2), (59.94, 3), (60.1, 4)] {
        let mut room = Room::new([0, 1].map(|_| builder().frames(9000)), counting, link(60), seed);
        let (mut random, mut lateness, mut uneven) = (Random::new(seed), [0.0; 2], 0);
        room.run_to(0, 60);
        for _ in 0..3600 {
            for (peer, lateness) in room.peers.values_mut().zip(&mut lateness) {
                let (frame, earlier) = (peer.session.frame().0, *lateness);
                *lateness = random.between(-0.25e-3, 0.25e-3);
                peer.update(Duration::from_secs_f32(1.0 / hertz + *lateness - earlier));
                uneven += u32::from(peer.session.frame().0 != frame + 1);
            }
        }
        assert!(uneven < 10, "{uneven} uneven updates in a minute at {hertz} Hz");
    }
}
