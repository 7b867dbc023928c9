//! Matches that must not start, and those that start in spite of an earlier one.

use super::*;

#[test]
fn the_handshake_says_quickly_what_differs() {
    let other_start = |total, gravity, user_data| {
        let (mut game, mut world) = shove(Fault::None);
        game.total = total;
        world.set_gravity([0.0, gravity]).unwrap();
        world.body_mut(game.boxes[0]).unwrap().set_user_data(user_data).unwrap();
        Session::builder(game, world).frames(300)
    };
    let strangers = [
        (builder().build_name("1.1"), "build: \"1.1\", where this peer has \"\""),
        (builder().tick_rate(30), "tick rate: 30, where this peer has 60"),
        (builder().frames(9), "match length"),
        (builder().players(3), "number of players: 3"),
        (builder().on_desync(OnDesync::FollowMajority), "answer to a desync"),
        (other_start(0, -9.8, 0), "starting world"),
        (other_start(0, -10.0, 1), "starting user data"),
        (other_start(1, -10.0, 0), "starting game state"),
    ];
    for (stranger, what) in strangers {
        let mut room = Room::new([builder(), stranger], counting, bad_link(0.2), 4);
        room.play_out();
        assert!(room.now < Duration::from_secs(3));
        assert!(room[0].message().starts_with(&format!("peer 1 has a different {what}")), "{}", room.describe());
        assert!(matches!(room[1].error, Some(Error::Mismatch { .. })), "{}", room.describe());
    }
}

#[test]
fn another_input_size_is_named() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Narrow;
    impl Game for Narrow {
        type Input = u8;
        type Effect = ();
        fn step(&mut self, _: &mut World, _: &mut Frame<Self>) -> Result<(), Error> {
            Ok(())
        }
    }
    let mut room = Room::new([builder()], counting, bad_link(0.0), 1);
    let mut narrow =
        Peer::new(Session::builder(Narrow, empty_world()).online(PeerId(1), room.link(1)).unwrap(), |_, _| 0);
    for _ in 0..180 {
        room.tick();
        narrow.update(TICK);
    }
    assert_eq!(room[0].message(), "peer 1 has a different input size: 1, where this peer has 2");
}

#[test]
fn swapped_or_shared_slots_are_named() -> Outcome {
    let mut room =
        Room::new([[2, 1], [1, 2]].map(|split| builder().players_per_peer(split)), counting, bad_link(0.2), 1);
    room.play_out();
    assert!(room[0].message().contains("player slots among the peers: [1, 2], where this peer has [2, 1]"));

    // Each takes itself for peer 0, and the other for peer 1.
    let sockets = [UdpTransport::bind("127.0.0.1:0")?, UdpTransport::bind("127.0.0.1:0")?];
    let addresses = [sockets[1].local_address()?, sockets[0].local_address()?];
    let mut room = Room::new([], counting, LinkFaults::default(), 0);
    for ((id, mut socket), address) in (0..).zip(sockets).zip(addresses) {
        socket.set_peer(PeerId(1), address)?;
        room.seat(id, builder().online(PeerId(0), socket)?);
    }
    room.play_out();
    for peer in room.peers.values() {
        assert_eq!(peer.message(), "peer 1 has a different peer number: 0, where this peer has 1 for its address");
    }
    Ok(())
}

#[test]
fn another_protocol_or_simulation_revision_is_named() {
    // The version leads the head. The revision is the first field of the hello, after the
    // message's length and tag, and before the build.
    type Change = fn(&mut [u8]);
    let older: [(Change, _); 2] = [
        (|datagram| datagram[0] = 9, "protocol version: 9"),
        (
            |datagram| {
                let place = datagram.windows(5).position(|bytes| bytes == b"build");
                place.into_iter().for_each(|place| datagram[place - 2] = 99);
            },
            "simulation revision: 99",
        ),
    ];
    for (change, what) in older {
        let mut room = Room::new([0, 1].map(|_| builder().build_name("build")), counting, LinkFaults::default(), 1);
        room.meddle(move |_, _, datagram| guards::forge(datagram, |signed| change(signed)));
        room.play_out();
        assert!(room.peers.values().all(|peer| peer.message().contains(what)), "{}", room.describe());
    }
}

#[test]
fn an_absent_peer_or_another_key_times_out() {
    let hasty = || builder().connect_timeout(Duration::from_secs(2));
    let mut room = Room::new([hasty(), hasty().key(MatchKey::new([1; 16]))], counting, LinkFaults::default(), 5);
    room.play_out();
    assert!(room[0].message().contains("it may have another match key"), "{}", room.describe());

    let mut room = Room::new([hasty().players(3), hasty().players(3)], counting, bad_link(0.0).corruption(0.0), 5);
    room.play_out();
    room.peers.values().for_each(|peer| assert_eq!(peer.message(), "peer 2 has not answered for 2.0 s"));

    let alone = Peer::new(hasty().online(PeerId(0), UdpTransport::bind("127.0.0.1:0").unwrap()).unwrap(), counting);
    assert!(alone.played_out().message().ends_with("the transport has no address for it"));
}

#[test]
fn a_peer_that_restarts_during_the_handshake_gets_to_play() {
    for seed in 0..60 {
        let players = 2 + (seed % 3) as u8;
        let set_up = || builder().players(players).frames(600);
        let mut room = Room::new((0..players).map(|_| set_up()), counting, bad_link(0.2), seed);
        (0..5 + seed / 2).for_each(|_| room.tick());
        let _crashed = room.vanish(0);
        room.join(0, set_up());
        room.play_out();
        room.assert_in_sync(0..players);
    }
}

#[test]
fn a_rematch_on_the_same_addresses_ignores_the_last_match() {
    for seed in 0..24 {
        let (players, frames) = (2 + (seed % 3) as u8, if seed < 12 { 60 } else { 300 });
        let mut room =
            Room::new((0..players).map(|_| builder().players(players).frames(frames)), counting, bad_link(0.2), seed);
        // Each starts again the moment that it can, while old datagrams are still on their way.
        let mut rematched = Vec::new();
        while rematched.len() < players.into() {
            room.tick();
            if let Some(id) = (0..players).find(|&id| room[id].session.is_over() && !rematched.contains(&id)) {
                assert!(room[id].finished(), "{}", room.describe());
                room.join(id, builder().players(players).frames(frames + (seed % 2) as u32));
                rematched.push(id);
            }
        }
        room.play_out();
        room.assert_in_sync(0..players);
        assert!(room.peers.values().all(|peer| peer.history()[0].0 == 0 && peer.comings_and_goings().is_empty()));
    }
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let socket = || MemoryTransport::mesh(1).remove(0);
    let refusals = [
        (builder().players(9).online(PeerId(0), socket()), "`players` is 9, but must be from 2 to 8"),
        (builder().online(PeerId(2), socket()), "`me` is 2, but must be from 0 to 1"),
        (builder().spectate(PeerId(1), socket()), "`me` is 1, but must be from 2 to 254"),
        (builder().input_delay(17).online(PeerId(0), socket()), "`input_delay` is 17, but must be from 0 to 16"),
        (
            builder().prediction_window(0).online(PeerId(0), socket()),
            "`prediction_window` is 0, but must be from 2 to 32",
        ),
        (builder().players_per_peer([5, 4]).online(PeerId(0), socket()), "`players` is 9, but must be from 1 to 8"),
        (
            builder().players_per_peer([2, 0]).online(PeerId(0), socket()),
            "`players_per_peer` is 0, but must be from 1 to 8",
        ),
        (builder().players(0).offline(), "`players` is 0, but must be from 1 to 8"),
        (builder().sync_test(0), "`distance` is 0, but must be from 1 to 32"),
    ];
    refusals.into_iter().for_each(|(built, message)| assert_eq!(built.unwrap_err().to_string(), message));
}
