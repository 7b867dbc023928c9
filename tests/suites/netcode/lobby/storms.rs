//! Seeded comings and goings.

use super::*;

const MACHINES: u8 = 6;

fn do_something(hall: &mut Hall, random: &mut Random, gone: &mut Vec<Visitor>, messages: &mut u32) {
    let (id, is_last) = (random.below(MACHINES.into()) as u8, hall.present().count() == 1);
    let Some(visitor) = hall.visitors.get_mut(&id).filter(|visitor| visitor.lobby.status() != Status::Over) else {
        let link = hall.network.link(id);
        let others = (0..MACHINES).filter(|&other| other != id).map(PeerId);
        return hall.add(id, person(id).timeout(Duration::from_secs(4)).join(others, link).unwrap());
    };
    let seat = [SeatRequest::Any, SeatRequest::None, SeatRequest::Number(PeerId(random.below(3) as u8))];
    match random.below(8) {
        0 if !is_last => {
            visitor.sessions.iter_mut().for_each(|peer| peer.session.leave());
            visitor.lobby.leave();
        }
        1 if !is_last => gone.push(hall.vanish(id)),
        2 => visitor.lobby.request_seat(seat[random.below(3) as usize]).unwrap(),
        3 => _ = visitor.lobby.set_settings(&Rules { seed: random.bits(), frames: 120 }),
        4 | 5 => {
            *messages += 1;
            _ = visitor.lobby.send(&messages.to_string());
        }
        _ => {
            for visitor in hall.visitors.values_mut() {
                _ = visitor.lobby.start();
                _ = visitor.lobby.set_ready(true);
            }
        }
    }
}

/// `MAUL_LOBBIES` sets the number of lobbies.
#[test]
fn whoever_comes_and_goes_those_who_stay_agree_on_one_roll_and_can_play() {
    let (mut strays, lobbies) = (0, count_from("MAUL_LOBBIES", 12));
    for seed in 0..lobbies.into() {
        println!("seed {seed}");
        let (mut random, mut gone, mut messages) = (Random::new(seed), Vec::new(), 0);
        let mut hall = Hall::new(bad_link(random.between(0.0, 0.2)), seed);
        hall.host(0, person(0).seats(3).timeout(Duration::from_secs(4)));
        for _ in 0..60 {
            hall.run_for(millis([0, 50, 300, 1500][random.below(4) as usize]));
            do_something(&mut hall, &mut random, &mut gone, &mut messages);
        }
        hall.run_for(Duration::from_secs(45));

        for visitor in hall.visitors.values().chain(&gone) {
            assert!(visitor.departures().iter().all(|&(_, why)| why != Departure::Misbehaved));
            assert!(visitor.sessions.iter().all(|peer| peer.desyncs().is_empty()));
            assert!(!visitor.sessions.iter().any(|peer| matches!(peer.error, Some(Error::Mismatch { .. }))));
            for member in visitor.lobby.members() {
                let numbers = visitor.heard_from(member.id).into_iter().map(|text| text.parse::<u32>().unwrap());
                assert!(numbers.is_sorted_by(|a, b| a < b));
            }
        }
        // One whom only a host that then crashed had heard of is left alone, in a lobby of its own.
        let largest = hall.present().map(|visitor| visitor.lobby.members()).max_by_key(|members| members.len());
        let Some(largest) = largest.map(<[_]>::to_vec) else { continue };
        let before = hall.present().count();
        hall.visitors
            .retain(|_, visitor| visitor.lobby.status() == Status::Running && visitor.lobby.members() == largest);
        strays += before - hall.visitors.len();
        assert_eq!(hall.visitors.len(), largest.len(), "{}", hall.describe());
        assert!(hall.present().all(|visitor| visitor.lobby.current_match().is_none()), "{}", hall.describe());

        hall.visitors.values_mut().for_each(|visitor| visitor.lobby.request_seat(SeatRequest::Any).unwrap());
        hall.run_for(Duration::from_secs(3));
        let host = *hall.visitors.iter().find(|(_, visitor)| visitor.lobby.is_host()).unwrap().0;
        hall[host].lobby.set_settings(&RULES).unwrap();
        hall.run_for(Duration::from_secs(3));
        hall.start(host);
        hall.play_out();
    }
    println!("{lobbies} lobbies, {strays} members left outside theirs");
}
