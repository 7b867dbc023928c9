//! Sessions that are not updated for a while, as under a laptop's lid or a loading screen.

use super::*;

const PAUSE: Duration = Duration::from_secs(6);

fn long(players: u8) -> SessionBuilder<Shove> {
    builder().players(players).frames(1500)
}

fn under_way(players: u8) -> Room<Shove> {
    let mut room = Room::new((0..players).map(|_| long(players)), counting, bad_link(0.1), 1);
    room.run_to(0, 100);
    room
}

#[test]
fn a_sessions_own_absence_is_not_its_peers_silence() {
    for sleepers in [&[0, 1][..], &[1]] {
        let mut room = under_way(2);
        // Whatever is on its way is read first, so nothing is there to be heard on waking.
        room.cut(|_, _| true);
        room.run_for(millis(200));
        room.heal();
        sleepers.iter().for_each(|&id| room[id].update(PAUSE));
        room.play_out();
        room.assert_in_sync(0..2);
        assert!(room.peers.values().all(|peer| peer.comings_and_goings().is_empty()), "{}", room.describe());
    }
}

#[test]
fn no_length_of_an_update_fails_the_handshake_or_keeps_the_session_from_ending() {
    for first in [Duration::from_secs(31), Duration::MAX] {
        let mut room = Room::new([builder(), builder()], counting, bad_link(0.1), 1);
        room[0].update(first);
        room.run_to(0, 100);
        room[1].update(first);
        room.play_out();
        room.assert_in_sync(0..2);
    }
}

#[test]
fn a_peer_that_hitches_is_not_put_out_with_one_that_has_crashed() {
    let mut room = under_way(3);
    let _crashed = room.vanish(2);
    room.run_for(millis(2200));
    room.pause(1, millis(3200));
    room.play_out();
    room.assert_in_sync(0..2);
    assert!(matches!(room[0].comings_and_goings()[..], [(2, _, Some(Departure::Silent))]), "{}", room.describe());
}

#[test]
fn a_spectator_that_pauses_for_longer_than_the_timeout_catches_up() {
    let mut room = under_way(2);
    room.watch(2, long(2));
    room.run_to(2, 200);
    room.pause(2, PAUSE);
    room.play_out();
    room.assert_in_sync(0..3);
}
