//! Seats that start empty, and matches of many peers.

use super::*;

fn hosted(players: u8, empty: std::ops::Range<u8>) -> SessionBuilder<Shove> {
    builder().players(players).frames(1200).empty_seats(empty.map(PeerId))
}

#[test]
fn a_host_plays_alone_and_seven_drop_in() {
    let mut room = Room::new([hosted(8, 1..8)], counting, bad_link(0.1), 1);
    room.tick();
    assert_eq!(room[0].session.status(), Status::Running);
    for (ids, frame) in [(1..2, 30), (2..5, 300), (5..8, 600)] {
        room.run_to(0, frame);
        ids.for_each(|id| room.join(id, hosted(8, 1..8)));
    }
    room.play_out();
    room.assert_in_sync(0..8);
    let (changes, history) = (room[0].comings_and_goings(), room[0].history());
    assert!(changes.len() == 7 && changes.iter().all(|&(.., left)| left.is_none()), "{changes:?}");
    for (frame, ending) in history {
        let joined = changes.iter().filter(|&&(_, at, _)| at <= frame);
        assert_eq!(ending.present, joined.fold(1, |present, &(peer, ..)| present | 1 << peer));
    }
}

#[test]
fn a_match_neither_waits_for_an_empty_seat_nor_is_stopped_by_who_comes_to_it() {
    let builders = [hosted(3, 2..3), hosted(3, 2..3), hosted(3, 2..3).build_name("other")];
    let mut room = Room::new(builders, counting, bad_link(0.1), 1);
    room.play_out();
    room.assert_in_sync(0..2);
    assert!(room[0].comings_and_goings().is_empty() && room[2].message().contains("different build"));
}

#[test]
fn a_newcomer_without_a_match_blames_a_peer_that_should_be_playing() {
    let mut room = Room::new([], counting, LinkFaults::default(), 1);
    room.join(2, hosted(4, 1..4).connect_timeout(Duration::from_secs(1)));
    room.play_out();
    assert_eq!(room[2].message(), "peer 0 has not answered for 1.0 s");
    let refusal = hosted(4, 1..5).online(PeerId(0), room.link(0)).unwrap_err();
    assert_eq!(refusal.to_string(), "`empty_seats` is 4, but must be from 0 to 3");
}

#[test]
fn two_players_send_under_10_kb_a_second_and_eight_under_40() {
    for (players, limit) in [(2, 10_000), (8, 40_000)] {
        let mut room = Room::new((0..players).map(|_| builder().players(players)), counting, bad_link(0.05), 1);
        let mut peak = 0;
        while !room[0].finished() {
            room.tick();
            peak = peak.max(room[0].session.stats().send_rate);
        }
        println!("{players} players send at most {peak} bytes/s");
        assert!(peak < limit, "{players} players: {peak} bytes/s");
    }
}
