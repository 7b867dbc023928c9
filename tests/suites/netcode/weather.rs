//! Seeded matches of 2 to 8 peers at 10 to 240 ticks a second, each with a bad link and one mishap. Two in three
//! change their world every few seconds.

use super::*;

/// The length of a match (s).
const SECONDS: u32 = 15;
/// At the worst of these links, 30% loss and 120 ± 120 ms each way.
const SLOWEST_HANDSHAKE: Duration = Duration::from_secs(4);
const SLOWEST_RETURN: Duration = Duration::from_secs(6);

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
    /// One clock is 10% slow.
    SlowClock,
    /// A seat starts empty, and is taken later.
    DropIn,
    /// No peer is updated for a minute.
    Pause,
}

const MISHAPS: [Mishap; 11] = {
    use Mishap::*;
    [None, Blackout, CutLink, Vanish, Quit, Restart, Rejoin, SpectatorCut, SlowClock, DropIn, Pause]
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
    let (mishap, players) = (MISHAPS[seed as usize % MISHAPS.len()], [2, 3, 4, 8, 2, 5, 3][seed as usize % 7]);
    let tick_rate = [60, 10, 60, 30, 240][seed as usize % 5];
    let latency = 20 + u64::from(random.below(100));
    let faults = LinkFaults::default()
        .latency(millis(latency))
        .jitter(millis(random.below(latency as u32).into()))
        .loss([0.3, 0.05, 0.1, 0.2][seed as usize % 4])
        .duplication(random.between(0.0, 0.1))
        .corruption([0.0, 0.001, 0.01, 0.05][random.below(4) as usize]);
    println!("seed {seed}: {players} peers at {tick_rate} Hz, {mishap:?}, {faults:?}");
    let (victim, frame) = (random.below(players.into()) as u8, (20 + random.below(280)) * tick_rate / 60);
    let empty_seats = if mishap == Mishap::DropIn { vec![PeerId(victim)] } else { vec![] };
    let round_frames = [None, Some(2 * tick_rate), Some(5 * tick_rate)][seed as usize % 3];
    let mut set_up = || {
        let (delay, window) = ([0, 2, 6][random.below(3) as usize], [4, 8, 16][random.below(3) as usize]);
        let (game, world) = shove(Fault::None);
        let builder = Session::builder(Shove { round_frames, ..game }, world)
            .players(players)
            .empty_seats(empty_seats.clone())
            .tick_rate(tick_rate);
        builder.frames(SECONDS * tick_rate).input_delay(delay).prediction_window(window)
    };
    let mut room = Room::new([], counting, faults, seed);
    (0..players).filter(|&id| !empty_seats.contains(&PeerId(id))).for_each(|id| room.join(id, set_up()));
    room.run_until(|room| room.peers.values().all(|peer| peer.session.status() == Status::Running));
    assert!(room.now < SLOWEST_HANDSHAKE, "the handshake took {:?}", room.now);
    tally.slowest_handshake = tally.slowest_handshake.max(room.now);

    let (other, mut crashed) = ((victim + 1) % players, None);
    room.run_to(other, frame);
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
        Mishap::Restart | Mishap::Rejoin | Mishap::DropIn => {
            if mishap != Mishap::DropIn {
                crashed = Some(room.vanish(victim));
                room.run_for(millis(if mishap == Mishap::Restart { 500 } else { 7000 }));
            }
            let began = room.now;
            room.join(victim, set_up());
            room.run_until(|room| room[victim].session.status() != Status::Connecting);
            assert!(room.now - began < SLOWEST_RETURN, "joining took {:?}", room.now - began);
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
        Mishap::Pause => room.peers.values_mut().for_each(|peer| peer.update(Duration::from_secs(60))),
        Mishap::SlowClock => (0..600).for_each(|_| {
            room.peers
                .iter_mut()
                .for_each(|(&id, peer)| peer.update(if id == victim { TICK - TICK / 10 } else { TICK }));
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
        Mishap::DropIn => vec![None],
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

/// `MAUL_MATCHES` sets the number of matches. Every 77 hold each mishap with each number of peers.
#[test]
fn every_mishap_ends_in_sync() {
    let (matches, mut tally) = (count_from("MAUL_MATCHES", 33), Tally::default());
    (0..matches).for_each(|seed| play(seed.into(), &mut tally));
    let Tally { rollbacks, refused, slowest_handshake, slowest_return } = tally;
    println!("{matches} matches: {rollbacks} rollbacks, {refused} damaged datagrams refused");
    println!("slowest handshake {slowest_handshake:.1?}, slowest rejoin {slowest_return:.1?}");
}
