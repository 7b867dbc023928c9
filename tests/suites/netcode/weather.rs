//! Seeded matches of 2, 3 and 4 peers, each with a bad link and one mishap.

use super::*;

const FRAMES: u32 = 900;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    None,
    /// Nothing gets through for 3 s.
    Blackout,
    /// The same, between two of the peers.
    CutLink,
    Vanish,
    Quit,
    /// A peer crashes, and is back on its address after half a second.
    Restart,
    /// A peer crashes, and returns once the others have gone on without it.
    Rejoin,
    /// A spectator's replies are lost for 0.5 s, and later everything for 1.2 s.
    SpectatorCut,
    /// One clock is 1% slow.
    SlowClock,
}

const MISHAPS: [Mishap; 9] = {
    use Mishap::*;
    [None, Blackout, CutLink, Vanish, Quit, Restart, Rejoin, SpectatorCut, SlowClock]
};

#[derive(Default)]
struct Tally {
    rollbacks: u64,
    refused: u64,
    slowest_handshake: Duration,
    slowest_return: Duration,
}

fn play(seed: u64, tally: &mut Tally) {
    let mut random = Random::new(seed);
    let (mishap, players) = (MISHAPS[seed as usize % 9], 2 + (seed / 9 % 3) as u8);
    let latency = 20 + u64::from(random.below(100));
    let faults = LinkFaults::default()
        .latency(millis(latency))
        .jitter(millis(random.below(latency as u32).into()))
        .loss([0.3, 0.05, 0.1, 0.2][seed as usize % 4])
        .duplication(random.between(0.0, 0.1))
        .corruption([0.0, 0.001, 0.01, 0.05][random.below(4) as usize]);
    println!("seed {seed}: {players} peers, {mishap:?}, {faults:?}");
    let (victim, frame) = (random.below(players.into()) as u8, 20 + random.below(280));
    let mut set_up = || {
        let (delay, window) = ([0, 2, 6][random.below(3) as usize], [4, 8, 16][random.below(3) as usize]);
        builder().players(players).frames(FRAMES).input_delay(delay).prediction_window(window)
    };
    let mut room = Room::new((0..players).map(|_| set_up()), counting, faults, seed);
    room.run_until(|room| room.peers.values().all(|peer| peer.session.status() == Status::Running));
    tally.slowest_handshake = tally.slowest_handshake.max(room.now);
    room.run_to(victim, frame);

    let (other, mut crashed) = ((victim + 1) % players, None);
    match mishap {
        Mishap::None => {}
        Mishap::Blackout | Mishap::CutLink => {
            room.cut(move |from, to| {
                mishap == Mishap::Blackout || [(victim, other), (other, victim)].contains(&(from, to))
            });
            room.run_for(Duration::from_secs(3));
            room.heal();
        }
        Mishap::Quit => room[victim].session.leave(),
        Mishap::Vanish => crashed = Some(room.vanish(victim)),
        Mishap::Restart | Mishap::Rejoin => {
            crashed = Some(room.vanish(victim));
            room.run_for(millis(if mishap == Mishap::Restart { 500 } else { 7000 }));
            let began = room.now;
            room.join(victim, set_up());
            room.run_until(|room| room[victim].session.status() != Status::Connecting);
            tally.slowest_return = tally.slowest_return.max(room.now - began);
        }
        Mishap::SpectatorCut => {
            room.watch(players, set_up());
            for (both_ways, time) in [(false, 500), (true, 1200)] {
                room.run_for(Duration::from_secs(2));
                room.cut(move |from, to| from == players || (both_ways && to == players));
                room.run_for(millis(time));
                room.heal();
            }
        }
        Mishap::SlowClock => (0..600).for_each(|_| {
            room.peers
                .iter_mut()
                .for_each(|(&id, peer)| peer.update(if id == victim { TICK - TICK / 100 } else { TICK }));
        }),
    }
    room.play_out();

    room.assert_in_sync(room.peers.keys().copied().filter(|&id| mishap != Mishap::Quit || id != victim));
    let changes: Vec<_> = room[other].comings_and_goings().iter().map(|&(peer, _, why)| (peer, why)).collect();
    let expected = match mishap {
        Mishap::Vanish => vec![Some(Departure::Silent)],
        Mishap::Quit => vec![Some(Departure::Quit)],
        // It may be back before a frame without it is final.
        Mishap::Restart if changes.is_empty() => vec![],
        Mishap::Restart => vec![Some(Departure::Restarted), None],
        Mishap::Rejoin => vec![Some(Departure::Silent), None],
        _ => vec![],
    };
    assert_eq!(changes, Vec::from_iter(expected.into_iter().map(|why| (victim, why))));
    if let Some(crashed) = crashed {
        let agreed = crashed.session.agreed_frames().0 as usize;
        assert_eq!(crashed.history()[..agreed], room[other].history()[..agreed]);
    }
    for stats in room.peers.values().map(|peer| peer.session.stats()) {
        (tally.rollbacks, tally.refused) = (tally.rollbacks + stats.rollbacks, tally.refused + stats.datagrams_refused);
    }
}

/// `MAUL_MATCHES` sets the number of matches. Every 27 hold each mishap with each number of peers.
#[test]
fn every_mishap_ends_in_sync() {
    let (matches, mut tally) = (count_from("MAUL_MATCHES", 27), Tally::default());
    (0..matches).for_each(|seed| play(seed.into(), &mut tally));
    let Tally { rollbacks, refused, slowest_handshake, slowest_return } = tally;
    println!("{matches} matches: {rollbacks} rollbacks, {refused} damaged datagrams refused");
    println!("slowest handshake {slowest_handshake:.1?}, slowest rejoin {slowest_return:.1?}");
}
