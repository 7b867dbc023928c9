//! What a link carries, and what it measures.

use super::*;

#[test]
fn a_game_of_one_tick_a_second_is_never_interrupted() {
    let mut room = Room::new([0, 1].map(|_| builder().tick_rate(1).frames(10)), counting, bad_link(0.1), 1);
    room.play_out();
    room.assert_in_sync(0..2);
    assert!(!room.peers.values().flat_map(|peer| &peer.events).any(|event| matches!(event, Event::Interrupted(_))));
}
