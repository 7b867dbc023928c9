//! Lobbies, and the matches that start from them.

mod entering;
mod guards;
mod life_cycle;
mod storms;

use std::collections::BTreeMap;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Profile {
    name: String,
    character: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rules {
    seed: u64,
    frames: u32,
}

type Table = Lobby<Profile, Rules, String>;

const RULES: Rules = Rules { seed: 1, frames: 300 };

fn person(id: u8) -> LobbyBuilder<Profile> {
    LobbyBuilder::new("shove 1", Profile { name: format!("person {id}"), character: id })
}

/// The start follows from the settings and from every founder's character.
fn start_of(terms: &MatchTerms<Profile, Rules>) -> SessionBuilder<Shove> {
    let (game, world) = shove(Fault::None);
    let total = terms.seats.iter().flatten().map(|profile| u64::from(profile.character)).sum();
    Session::builder(Shove { random: Random::new(terms.settings.seed), total, ..game }, world)
        .frames(terms.settings.frames)
}

/// One machine, which takes part in every match that it hears of.
struct Visitor {
    lobby: Table,
    events: Vec<LobbyEvent<Profile, String>>,
    error: Option<Error>,
    /// One for each match.
    sessions: Vec<Peer<Shove>>,
}

impl Visitor {
    fn update(&mut self) {
        for event in self.lobby.update(TICK).unwrap_or_else(|error| {
            self.error = Some(error);
            Vec::new()
        }) {
            if let (LobbyEvent::MatchStarted, Some(terms)) = (&event, self.lobby.current_match()) {
                let builder = start_of(terms).input_delay(self.lobby.suggested_input_delay(60));
                self.sessions.push(Peer::new(self.lobby.play(builder).unwrap(), counting));
            }
            self.events.push(event);
        }
        self.sessions.iter_mut().for_each(|peer| peer.update(TICK));
    }

    fn id(&self) -> MemberId {
        self.lobby.me().unwrap().id
    }

    fn seat(&self) -> Option<u8> {
        self.lobby.me()?.seat.map(|seat| seat.0)
    }

    fn heard_from(&self, member: MemberId) -> Vec<&str> {
        let messages = self.events.iter().filter_map(|event| match event {
            LobbyEvent::Message { from, message, .. } if *from == member => Some(message.as_str()),
            _ => None,
        });
        messages.collect()
    }

    fn departures(&self) -> Vec<(&str, Departure)> {
        let departures = self.events.iter().filter_map(|event| match event {
            LobbyEvent::MemberLeft { profile, reason, .. } => Some((profile.name.as_str(), *reason)),
            _ => None,
        });
        departures.collect()
    }

    fn playing(&self) -> &Peer<Shove> {
        self.sessions.last().unwrap()
    }

    fn message(&self) -> String {
        self.error.as_ref().map_or_else(String::new, Error::to_string)
    }
}

/// Several machines on one simulated network and clock.
struct Hall {
    visitors: BTreeMap<u8, Visitor>,
    /// Only its links are used.
    network: Room<Shove>,
}

impl Hall {
    fn new(faults: LinkFaults, seed: u64) -> Self {
        Self { visitors: BTreeMap::new(), network: Room::new([], counting, faults, seed) }
    }

    /// Machine 0 hosts, and the next ones join it one after another.
    fn of(people: u8, seats: u8, faults: LinkFaults, seed: u64) -> Self {
        let mut hall = Self::new(faults, seed);
        hall.host(0, person(0).seats(seats));
        for id in 1..people {
            hall.join(id, person(id), 0);
            hall.run_until(|hall| hall[id].lobby.status() == Status::Running);
        }
        hall.settle();
        hall
    }

    fn add(&mut self, id: u8, lobby: Table) {
        self.visitors.insert(id, Visitor { lobby, events: Vec::new(), error: None, sessions: Vec::new() });
    }

    fn host(&mut self, id: u8, builder: LobbyBuilder<Profile>) {
        let link = self.network.link(id);
        self.add(id, builder.host(RULES, link).unwrap());
    }

    fn join(&mut self, id: u8, builder: LobbyBuilder<Profile>, by: u8) {
        let link = self.network.link(id);
        self.add(id, builder.join([PeerId(by)], link).unwrap());
    }

    /// The machine is never updated again, as if it had crashed. Keep it, or it says goodbye.
    #[must_use]
    fn vanish(&mut self, id: u8) -> Visitor {
        self.visitors.remove(&id).unwrap()
    }

    fn tick(&mut self) {
        self.network.now += TICK;
        self.visitors.values_mut().for_each(Visitor::update);
    }

    fn run_for(&mut self, time: Duration) {
        let end = self.network.now + time;
        self.run_until(|hall| hall.network.now >= end);
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = self.network.now + Duration::from_secs(120);
        while !is_done(self) {
            assert!(self.network.now < deadline, "an endless stall:\n{}", self.describe());
            self.tick();
        }
    }

    fn present(&self) -> impl Iterator<Item = &Visitor> {
        self.visitors.values().filter(|visitor| visitor.lobby.status() == Status::Running)
    }

    /// Until those who are in all list each other, and in the same way.
    #[track_caller]
    fn settle(&mut self) {
        self.run_until(|hall| {
            let first = hall.present().next().unwrap().lobby.members();
            hall.present().count() == first.len() && hall.present().all(|visitor| visitor.lobby.members() == first)
        });
    }

    /// Everyone gets ready, and the host starts as soon as it can.
    #[track_caller]
    fn start(&mut self, host: u8) {
        for visitor in self.visitors.values_mut().filter(|visitor| visitor.lobby.status() == Status::Running) {
            visitor.lobby.set_ready(true).unwrap();
        }
        let deadline = self.network.now + Duration::from_secs(30);
        while let Err(refusal) = self[host].lobby.start() {
            assert!(self.network.now < deadline, "{refusal}:\n{}", self.describe());
            self.tick();
        }
        self.run_until(|hall| hall.present().all(|visitor| visitor.lobby.current_match().is_some()));
        self.tick();
    }

    /// Until the match is over for all who are in, who must have finished it alike.
    #[track_caller]
    fn play_out(&mut self) {
        let is_back =
            |visitor: &Visitor| visitor.lobby.current_match().is_none() && visitor.playing().session.is_over();
        self.run_until(|hall| hall.present().all(is_back));
        let last_frames = Vec::from_iter(self.present().map(|visitor| visitor.playing().history().pop()));
        assert!(self.present().all(|visitor| visitor.playing().finished()), "{}", self.describe());
        assert!(last_frames.iter().all(|last| *last == last_frames[0]), "{}", self.describe());
    }

    fn describe(&self) -> String {
        let describe = |(id, visitor): (&u8, &Visitor)| {
            let (lobby, session) = (&visitor.lobby, visitor.sessions.last().map(Peer::message));
            let members = lobby.members().iter().map(|it| (it.profile.character, it.seat, it.is_ready, it.is_playing));
            format!("machine {id}: {lobby:?} {:?} {} {session:?}\n", Vec::from_iter(members), visitor.message())
        };
        self.visitors.iter().map(describe).collect()
    }
}

impl std::ops::Index<u8> for Hall {
    type Output = Visitor;
    fn index(&self, id: u8) -> &Visitor {
        &self.visitors[&id]
    }
}

impl std::ops::IndexMut<u8> for Hall {
    fn index_mut(&mut self, id: u8) -> &mut Visitor {
        self.visitors.get_mut(&id).unwrap()
    }
}

fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>) -> LobbyError {
    match outcome {
        Err(Error::Lobby(refusal)) => refusal,
        other => panic!("{other:?}"),
    }
}
