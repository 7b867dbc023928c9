//! What a link carries, and what it measures.

use super::*;

#[test]
fn a_game_of_one_tick_a_second_is_never_interrupted() {
    let mut room = Room::new([0, 1].map(|_| builder().tick_rate(1).frames(10)), counting, bad_link(0.1), 1);
    room.play_out();
    room.assert_in_sync(0..2);
    assert!(!room.peers.values().flat_map(|peer| &peer.events).any(|event| matches!(event, Event::Interrupted(_))));
}

#[derive(Clone, Serialize, Deserialize)]
struct Wide(u64);

impl Game for Wide {
    type Input = [u8; 64];
    type Effect = ();

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        self.0 += frame.inputs().flat_map(|(_, input)| input).map(u64::from).sum::<u64>();
        Ok(())
    }
}

#[test]
fn the_widest_inputs_play_at_full_speed_over_a_long_round_trip() {
    let builders = [0, 1].map(|_| Session::builder(Wide(0), empty_world()).frames(300));
    let mut room = Room::new(builders, |_, frame| [frame as u8; 64], LinkFaults::default().latency(millis(100)), 1);
    room.run_to(0, 50);
    let stalled = room[0].session.stats().stalled_ticks;
    room.play_out();
    assert!(room[0].finished() && room[0].session.stats().stalled_ticks == stalled, "{:?}", room[0].session.stats());
}

/// The mean figures of peer 0's link. The peers update every 15 and 16 ms, so datagrams arrive at every phase of an update.
fn measure(faults: LinkFaults) -> (f32, f32, f32) {
    let mut room = Room::new([0, 1].map(|_| builder().frames(9000)), counting, faults, 1);
    let mut readings = Vec::new();
    room.run_on_own_clocks([15, 16], 20_000, |room, time| {
        if time > 5000 {
            readings.extend(room[0].session.peers());
        }
    });
    let mean = |figure: fn(&PeerStats) -> f32| readings.iter().map(figure).sum::<f32>() / readings.len() as f32;
    (mean(|link| 1e3 * link.ping.as_secs_f32()), mean(|link| 1e3 * link.jitter.as_secs_f32()), mean(|link| link.loss))
}

#[test]
fn ping_jitter_and_loss_are_the_links_own() {
    // The simulated link delivers in its sender's update, so its round trip is 31 ms. Stamps are whole milliseconds.
    let (ping, steady_jitter, loss) = measure(LinkFaults::default().latency(millis(15)));
    assert!((ping - 31.0).abs() < 2.0 && loss == 0.0, "{ping} ms, {loss}");
    let (_, jitter, loss) = measure(LinkFaults::default().latency(millis(60)).jitter(millis(30)).loss(0.2));
    // 800 datagrams leave a standard deviation of 0.014.
    assert!(jitter > 2.0 * steady_jitter && (loss - 0.2).abs() < 0.05, "{steady_jitter} and {jitter} ms, {loss}");
}
