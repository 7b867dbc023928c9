//! What one member cannot do to the others.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::*;

#[test]
fn a_seat_that_is_taken_goes_to_whoever_has_asked_only_once_it_is_given_up() -> Outcome {
    let mut hall = Hall::of(3, 2, bad_link(0.1), 1);
    hall[2].lobby.request_seat(SeatRequest::Number(PeerId(1)))?;
    hall.run_for(Duration::from_secs(2));
    assert_eq!([0, 1, 2].map(|id| hall[id].seat()), [Some(0), Some(1), None]);
    hall.start(0);
    hall[1].lobby.request_seat(SeatRequest::None)?;
    hall.run_for(Duration::from_secs(3));
    assert_eq!(hall[1].seat(), Some(1));
    hall.play_out();
    hall.run_for(Duration::from_secs(2));
    assert_eq!([0, 1, 2].map(|id| hall[id].seat()), [Some(0), None, Some(1)]);
    Ok(())
}

#[test]
fn messages_have_a_size_and_a_rate_and_none_that_is_taken_is_lost() -> Outcome {
    let mut hall = Hall::of(2, 2, bad_link(0.3), 1);
    let too_long = hall[1].lobby.send(&"m".repeat(1022)).unwrap_err().to_string();
    assert_eq!(too_long, "`message` is 1025 bytes when serialised, but must be at most 1024");
    let (mut taken, me) = (Vec::new(), hall[1].id());
    assert_eq!(refusal(hall[1].lobby.send_to(me, &String::new())), LobbyError::NoSuchMember(me));
    for _ in 0..300 {
        for message in (taken.len()..).map(|number| format!("{number:1021}")) {
            match hall[1].lobby.send(&message) {
                Ok(()) => taken.push(message),
                refused => {
                    assert_eq!(refusal(refused), LobbyError::TooManyMessages);
                    break;
                }
            }
        }
        hall.tick();
    }
    hall.run_for(Duration::from_secs(5));
    assert_eq!(taken.len(), 40 + 5 * 20);
    assert!(hall[0].heard_from(me) == taken);
    Ok(())
}

/// Sends from the address of its choice, and may be moved to another.
struct Roamer {
    sockets: Vec<MemoryTransport>,
    sends_from: Arc<AtomicU8>,
    receives_at: Arc<AtomicU8>,
}

impl Transport for Roamer {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.sockets[usize::from(self.sends_from.load(Relaxed))].send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.sockets[usize::from(self.receives_at.load(Relaxed))].receive(buffer)
    }
}

/// Machine 2 is a roamer, and the match is under way. Returns where it sends from, and where it receives.
fn with_roamer() -> (Hall, [Arc<AtomicU8>; 2]) {
    let mut hall = Hall::of(2, 3, LinkFaults::default().latency(millis(20)), 1);
    let [sends_from, receives_at] = [2; 2].map(|address| Arc::new(AtomicU8::new(address)));
    let sockets = hall.network.sockets.clone();
    let roamer = Roamer { sockets, sends_from: sends_from.clone(), receives_at: receives_at.clone() };
    hall.add(2, person(2).join([PeerId(0)], roamer).unwrap());
    hall.run_until(|hall| hall[2].seat().is_some());
    hall.settle();
    hall.start(0);
    hall.run_for(Duration::from_secs(1));
    (hall, [sends_from, receives_at])
}

#[test]
fn a_member_who_sends_from_anothers_address_is_not_taken_for_that_one() -> Outcome {
    let (mut hall, [sends_from, _]) = with_roamer();
    sends_from.store(1, Relaxed);
    hall[2].lobby.send(&"I resign".to_owned())?;
    hall[2].sessions[0].session.leave();
    hall.run_for(Duration::from_secs(1));
    assert_eq!([hall[0].heard_from(hall[1].id()), hall[0].heard_from(hall[2].id())], [vec![], vec!["I resign"]]);
    hall[2].lobby.leave();
    hall.play_out();
    assert!(hall[0].playing().history().iter().all(|(_, ending)| ending.present & 0b11 == 0b11));
    assert_eq!(hall[0].departures(), [("person 2", Departure::Quit)]);
    Ok(())
}

#[test]
fn a_member_whose_address_changes_keeps_its_seat_and_its_match() {
    let (mut hall, addresses) = with_roamer();
    addresses.iter().for_each(|address| address.store(7, Relaxed));
    hall.play_out();
    assert!(hall[0].playing().comings_and_goings().is_empty() && hall[0].departures().is_empty());
}

#[test]
fn a_value_of_another_type_closes_its_senders_link_and_no_other() -> Outcome {
    let mut hall = Hall::of(2, 2, LinkFaults::default(), 1);
    let mut other: Lobby<Profile, Rules, [u8; 2]> = person(2).join([PeerId(0)], hall.network.link(2))?;
    for tick in 0..120 {
        other.update(TICK)?;
        hall.tick();
        if tick == 60 {
            other.send(&[1, 0xff])?;
        }
    }
    assert_eq!([0, 1].map(|id| hall[id].departures()), [[("person 2", Departure::Misbehaved)]; 2]);
    hall.start(0);
    hall.play_out();
    Ok(())
}
