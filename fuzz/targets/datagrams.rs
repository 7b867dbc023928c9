//! Whatever one peer's datagrams hold, in a match or in a lobby, signed with its keys or not, the others do not panic.
#![no_main]

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use arbitrary::{Arbitrary, Unstructured};
use maul_fuzz::{game, repair};
use maul_rollback::{Event, Lobby, LobbyBuilder, LobbyEvent, MemoryTransport, OnDesync, PeerId, Transport};

const MAX_TICKS: u8 = 70;
const MAX_WAIT: u8 = 32;
const SPECTATOR: u8 = 3;

#[derive(Arbitrary, Debug)]
struct Plot {
    in_lobby: bool,
    desyncs: bool,
    rejoins: bool,
    is_watched: bool,
    forger: u8,
    /// A short match is quick, and the fuzzer favours quick inputs.
    ticks: u8,
    forgeries: VecDeque<Forgery>,
}

#[derive(Arbitrary, Debug)]
struct Forgery {
    /// How many datagrams pass untouched first.
    #[arbitrary(with = |bytes: &mut Unstructured| bytes.int_in_range(0..=MAX_WAIT))]
    wait: u8,
    at: u16,
    edit: Edit,
}

/// All but the last are signed.
#[derive(Arbitrary, Debug)]
enum Edit {
    Add(u8),
    Overwrite(Vec<u8>),
    Splice { removed: u8, inserted: Vec<u8> },
    Unsigned(Vec<u8>),
}

struct Forger {
    inner: MemoryTransport,
    forgeries: VecDeque<Forgery>,
    /// Those that it may sign with.
    keys: Vec<[u8; 16]>,
}

impl Forger {
    fn new(inner: &MemoryTransport, forgeries: VecDeque<Forgery>) -> Self {
        Self { inner: inner.clone(), forgeries, keys: vec![repair::DEFAULT_KEY] }
    }

    /// A lobby's greeting holds both nonces of a channel.
    fn learn_key(&mut self, datagram: &[u8]) {
        if let [0, _version, nonces @ ..] = datagram
            && let [ours, theirs, ..] = nonces.as_chunks().0
            && !self.keys.contains(&repair::channel_key(ours, theirs))
        {
            self.keys.push(repair::channel_key(ours, theirs));
        }
    }

    fn key_of(&self, datagram: &[u8]) -> &[u8; 16] {
        let has_signed = |key: &&[u8; 16]| {
            let mut signed = datagram[..datagram.len() - 8].to_vec();
            repair::sign(&mut signed, key);
            signed == datagram
        };
        self.keys.iter().find(has_signed).unwrap_or(&repair::DEFAULT_KEY)
    }
}

impl Transport for Forger {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.learn_key(datagram);
        let Some(forgery) = self.forgeries.pop_front_if(|next| next.wait == 0) else {
            self.forgeries.iter_mut().take(1).for_each(|next| next.wait -= 1);
            return self.inner.send(to, datagram);
        };
        let mut forged = datagram[..datagram.len() - 8].to_vec();
        let at = usize::from(forgery.at) % forged.len();
        let (removed, inserted) = match forgery.edit {
            Edit::Add(amount) => (1, vec![forged[at].wrapping_add(amount)]),
            Edit::Overwrite(bytes) => (bytes.len(), bytes),
            Edit::Splice { removed, inserted } => (removed.into(), inserted),
            Edit::Unsigned(bytes) => return self.inner.send(to, &[&datagram[..at], &bytes].concat()),
        };
        forged.splice(at..forged.len().min(at + removed), inserted);
        repair::sign(&mut forged, self.key_of(datagram));
        self.inner.send(to, &forged)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.inner.receive(buffer)
    }
}

libfuzzer_sys::fuzz_target!(|plot: Plot| if plot.in_lobby { meet(plot) } else { play(plot) });

/// Three people meet, talk and start a match. A fourth comes late, and the host may leave.
fn meet(Plot { rejoins: host_leaves, forger, ticks, mut forgeries, .. }: Plot) {
    let sockets = MemoryTransport::mesh(4);
    let mut enter = |me: u8| {
        let forgeries = if me == forger % 4 { std::mem::take(&mut forgeries) } else { VecDeque::new() };
        let link = Forger::new(&sockets[usize::from(me)], forgeries);
        let builder = LobbyBuilder::new("tug", format!("person {me}")).seats(4).timeout(Duration::from_secs(1));
        let lobby: Result<Lobby<String, Vec<u8>, String>, _> =
            if me == 0 { builder.host(vec![1], link) } else { builder.join([PeerId(me / 3)], link) };
        (lobby.unwrap(), None)
    };
    let mut people = vec![enter(0), enter(1), enter(2)];
    for tick in 0..=ticks % MAX_TICKS {
        match tick {
            20 => people.push(enter(3)),
            35 if host_leaves => people[0].0.leave(),
            _ => {}
        }
        for (lobby, session) in &mut people {
            let elapsed = Duration::from_millis(if tick < 35 { 34 } else { 100 });
            for event in lobby.update(elapsed).unwrap_or_default() {
                match event {
                    LobbyEvent::Entered | LobbyEvent::MatchEnded => _ = lobby.set_ready(true),
                    LobbyEvent::MemberJoined(member) => _ = lobby.send_to(member, &"hello".to_owned()),
                    LobbyEvent::MatchStarted => *session = lobby.play(game::builder(None).frames(40)).ok(),
                    _ => {}
                }
            }
            _ = lobby.suggested_input_delay(60);
            if tick > 12 {
                _ = lobby.start();
            }
            if let Some(session) = session {
                _ = session.update(elapsed, |_| tick / 4);
            }
        }
    }
}

fn play(Plot { desyncs, rejoins, is_watched, forger, ticks, mut forgeries, .. }: Plot) {
    let sockets = MemoryTransport::mesh(4);
    let mut start = |me: u8| {
        let forgeries = if me == forger % 4 { std::mem::take(&mut forgeries) } else { VecDeque::new() };
        let link = Forger::new(&sockets[usize::from(me)], forgeries);
        let builder = game::builder((desyncs && me == 1).then_some(12)).players(3).on_desync(OnDesync::FollowMajority);
        let builder = builder.timeout(Duration::from_millis(400));
        if me == SPECTATOR { builder.spectate(PeerId(me), link) } else { builder.online(PeerId(me), link) }.unwrap()
    };
    let mut sessions = vec![start(0), start(1), start(2)];
    for tick in 0..=ticks % MAX_TICKS {
        match tick {
            20 if is_watched => sessions.push(start(SPECTATOR)),
            35 if rejoins => sessions[2] = start(2),
            _ => {}
        }
        for session in &mut sessions {
            // Long ticks reach the frames from which a newcomer needs a snapshot.
            let elapsed = Duration::from_millis(if tick < 35 { 84 } else { 17 });
            for event in session.update(elapsed, |_| tick / 4).unwrap_or_default() {
                if let Event::Desync(desync) = event {
                    _ = desync.to_string();
                }
            }
        }
    }
}
