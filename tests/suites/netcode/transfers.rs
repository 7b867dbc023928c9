//! Large states on their way to a newcomer.

use super::*;

/// Fills itself with noise in its first frame, so that none of it can be packed or left out.
#[derive(Clone, Serialize, Deserialize)]
struct Hoard {
    words: u32,
    #[serde(with = "shared")]
    noise: std::sync::Arc<Vec<u64>>,
}

/// So that saving a frame does not copy it.
mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(words: &Arc<Vec<u64>>, serializer: S) -> Result<S::Ok, S::Error> {
        words[..].serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Vec<u64>>, D::Error> {
        Vec::deserialize(deserializer).map(Arc::new)
    }
}

impl Game for Hoard {
    type Input = u16;
    type Effect = ();

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        if frame.number().0 == 0 {
            let mut random = Random::new(1);
            self.noise = Vec::from_iter((0..self.words).map(|_| random.bits())).into();
        }
        Ok(())
    }
}

/// A match with so many bytes of state, which a spectator has just come to.
fn watched(bytes: u32, rate: u32, faults: LinkFaults) -> Room<Hoard> {
    let set_up =
        || Session::builder(Hoard { words: bytes / 8, noise: <_>::default() }, empty_world()).transfer_rate(rate);
    let mut room = Room::new([set_up(), set_up()], counting, faults, 1);
    room.run_to(0, 140);
    room.watch(2, set_up());
    room
}

fn busiest(room: &Room<Hoard>) -> u64 {
    room[0].session.stats().send_rate.max(room[1].session.stats().send_rate)
}

#[test]
fn a_transfer_reaches_a_high_rate_on_a_link_that_can_take_it() {
    let (mut room, mut peak) = (watched(6_000_000, 2_000_000, LinkFaults::default().latency(millis(15))), 0);
    while room[2].session.status() == Status::Connecting {
        room.tick();
        peak = peak.max(busiest(&room));
    }
    // Heads and signatures add a few per cent.
    assert!((1_900_000..2_200_000).contains(&peak) && room[2].error.is_none(), "{peak} bytes/s");
}

#[test]
fn a_transfer_backs_off_before_it_stalls_the_match() {
    let mut room = watched(400_000, 1_000_000, LinkFaults::default().latency(millis(20)).bandwidth(60_000));
    let (began, stalled) = (room.now, [0, 1].map(|id| room[id].session.stats().stalled_ticks));
    room.run_until(|room| room[2].session.status() != Status::Connecting);
    assert_eq!([0, 1].map(|id| room[id].session.stats().stalled_ticks), stalled);
    // It has at least half of the link.
    assert!(room[2].error.is_none() && room.now - began < Duration::from_secs(14), "{:?}", room.now - began);
}

#[test]
fn a_transfer_that_could_never_catch_up_is_refused_at_once() {
    // It would take 100 s, and the ledger holds 68.
    let mut room = watched(1_000_000, 10_000, LinkFaults::default());
    room.run_for(Duration::from_secs(1));
    assert!(room[2].message().contains("at its `transfer_rate`"), "{}", room.describe());
}
