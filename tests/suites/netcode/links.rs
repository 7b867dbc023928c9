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
