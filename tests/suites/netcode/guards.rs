//! Datagrams that no honest peer would send.

use std::hash::Hasher;
use std::sync::{Arc, Mutex};

use super::*;
use crate::allocation::live_bytes;

const HEAD_BYTES: usize = 14;

/// Changes a datagram and signs it again with the default key, as a peer that has the key could.
pub(super) fn forge(datagram: &mut Vec<u8>, change: impl FnOnce(&mut Vec<u8>)) {
    datagram.truncate(datagram.len() - 8);
    change(datagram);
    let mut hasher = siphasher::sip::SipHasher24::new_with_key(&[0; 16]);
    hasher.write(datagram);
    datagram.extend(hasher.finish().to_le_bytes());
}

#[test]
fn noise_is_counted_and_replayed_datagrams_change_nothing() -> Outcome {
    let mut room = Room::new([0, 1, 2].map(|_| builder().players(3)), counting, LinkFaults::default(), 1);
    let (overheard, mut random) = (Arc::new(Mutex::new(Vec::new())), Random::new(1));
    let recorder = overheard.clone();
    room.meddle(move |_, _, datagram| recorder.lock().unwrap().push(datagram.clone()));
    room.run_to(0, 10);
    for _ in 0..200 {
        room.tick();
        let noise: Vec<u8> = (0..random.below(2000)).map(|_| random.bits() as u8).collect();
        room.sockets[1].send(PeerId(0), &noise)?;
        // Anything that was ever sent, from any address to any other.
        for _ in 0..20 {
            let overheard = overheard.lock().unwrap();
            let datagram = &overheard[random.below(overheard.len() as u32) as usize];
            room.sockets[random.below(4) as usize].send(PeerId(random.below(3) as u8), datagram)?;
        }
    }
    room.play_out();
    room.assert_in_sync(0..3);
    assert_eq!((room[0].session.stats().datagrams_refused, room[0].comings_and_goings()), (200, vec![]));
    Ok(())
}

fn mangle(signed: &mut Vec<u8>, random: &mut Random) {
    // A forged head would mostly just be ignored.
    let first = if random.chance(0.1) || signed.len() == HEAD_BYTES { 0 } else { HEAD_BYTES };
    let at = first + random.below((signed.len() - first) as u32) as usize;
    match random.below(5) {
        0 => signed[at] ^= 1 << random.below(8),
        1 => signed[at] = random.bits() as u8,
        2 => signed.truncate(at),
        // The markers of bincode's wider integers, and of a long message, before huge values.
        3 => _ = signed.splice(at..=at, [251 + random.below(5) as u8, 255, 255, 255, 127]),
        _ => signed.extend((0..random.below(300)).map(|_| random.bits() as u8 >> random.below(8))),
    }
    signed.truncate(MAX_DATAGRAM_BYTES - 8);
}

/// `MAUL_FORGERIES` sets the number of matches.
#[test]
fn a_peer_with_the_key_causes_no_panic_and_no_large_allocation() {
    for seed in 0..count_from("MAUL_FORGERIES", 60).into() {
        let mut random = Random::new(seed);
        let (forger, rate, delay) = (random.below(4) as u8, [0.01, 0.1, 0.5][seed as usize % 3], 60 * random.below(5));
        let set_up = |fault| faulty(fault).players(3).frames(600).on_desync(OnDesync::FollowMajority);
        let builders = [Fault::None, Fault::InGameState(220), Fault::None].map(set_up);
        let mut room = Room::new(builders, counting, bad_link(0.1).corruption(0.0), seed);
        let (mut sent, before) = (0, live_bytes());
        room.meddle(move |from, _, datagram| {
            sent += u32::from(from == forger);
            if from == forger && sent > 2 * delay && random.chance(rate) {
                forge(datagram, |signed| mangle(signed, &mut random));
            }
        });
        for tick in 0..600 {
            match tick {
                150 => room.watch(3, set_up(Fault::None)),
                300 => room.join(2, set_up(Fault::None)),
                _ => room.tick(),
            }
        }
        // The spectator's world, and the worlds' histories, account for most of this.
        let growth = live_bytes() - before - room[3].session.world().memory_bytes() as i64;
        assert!(growth < 16 << 20, "seed {seed}: {growth} bytes");
        if forger == 3 {
            room.play_out();
            assert!(room[0].finished() && room[1].finished(), "seed {seed}: {}", room.describe());
        }
    }
}
