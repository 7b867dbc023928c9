//! The machines that this process stands for: gives each a socket and a bad link, and updates them in turn.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use maul_rollback::physics::Random;
use maul_rollback::{FaultyLink, PeerId, Player, SessionBuilder, Status, Transport, UdpTransport};

use crate::game::TICK_RATE;
use crate::lobby::Visit;
use crate::options::Options;
use crate::pad::Pad;
use crate::peer::Peer;

/// A socket whose cable can be pulled, so that a peer vanishes without a goodbye.
struct Cable {
    socket: UdpTransport,
    is_pulled: Arc<AtomicBool>,
}

impl Transport for Cable {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        if self.is_pulled.load(Ordering::Relaxed) { Ok(()) } else { self.socket.send(to, datagram) }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.socket.receive(buffer)
    }

    fn identify(&mut self, peer: PeerId) {
        self.socket.identify(peer);
    }

    fn address_of(&mut self, peer: PeerId) -> Vec<u8> {
        self.socket.address_of(peer)
    }

    fn locate(&mut self, address: &[u8], spare: PeerId) -> Option<PeerId> {
        self.socket.locate(address, spare)
    }
}

pub(crate) struct Machine {
    id: PeerId,
    /// `None` where the players need no lobby, being on one keyboard or at addresses that all know.
    pub visit: Option<Visit>,
    /// Once its match has started.
    pub peer: Option<Peer>,
    address: Option<SocketAddr>,
    is_pulled: Arc<AtomicBool>,
    /// The name of its recording, and the seed of its bot.
    tape: String,
    seed: u64,
}

impl Machine {
    fn update(
        &mut self,
        options: &Options,
        elapsed: Duration,
        keys: &dyn Fn(Player) -> Pad,
    ) -> Result<Vec<String>, Box<dyn Error>> {
        let mut news = Vec::new();
        if let Some(visit) = &mut self.visit
            && let Some(rules) = visit.update(options, self.id, elapsed, &mut news)?
            && self.peer.is_none()
        {
            let delay = visit.lobby.suggested_input_delay(TICK_RATE);
            let connect = |builder: SessionBuilder<_>| visit.lobby.play(builder.input_delay(delay));
            self.peer = Some(Peer::new(options, rules, (self.id, &self.tape), self.seed, connect)?);
        }
        if let Some(peer) = &mut self.peer {
            news.extend(peer.update(options, elapsed, keys)?);
        }
        Ok(news)
    }

    fn status(&self) -> Status {
        match (&self.peer, &self.visit) {
            (Some(peer), _) => peer.session.status(),
            (None, Some(visit)) if visit.lobby.status() != Status::Over => Status::Connecting,
            (None, _) => Status::Over,
        }
    }
}

pub(crate) struct Machines {
    /// In order of number.
    pub all: Vec<Machine>,
    pub options: Options,
    pub opened: Instant,
    seeds: Random,
    /// The players who are yet to come, each with its frame and the name of its recording.
    arrivals: Vec<(u8, u32, String)>,
    /// The player who is yet to vanish, and when.
    departure: Option<(u8, u32)>,
    /// The news so far, since every peer brings the same.
    told: Vec<String>,
}

fn tape_name(player: u8) -> String {
    format!("player-{player}")
}

impl Machines {
    pub(crate) fn new(options: Options) -> Result<Self, Box<dyn Error>> {
        options.check()?;
        let (me, addresses) = options.seat().unzip();
        let mut machines = Self {
            all: Vec::new(),
            seeds: Random::new(!options.seed ^ u64::from(me.unwrap_or(0))),
            opened: Instant::now(),
            arrivals: options.late.iter().map(|&(player, frame)| (player, frame, tape_name(player))).collect(),
            departure: options.drop,
            told: Vec::new(),
            options,
        };
        let Options { players, spectators, local, .. } = machines.options;
        if local {
            let (options, id, tape) = (&machines.options, PeerId(0), tape_name(0));
            let peer = Some(Peer::new(options, options.rules(), (id, &tape), 0, |builder| builder.offline())?);
            machines.all.push(Machine {
                id,
                visit: None,
                peer,
                address: None,
                is_pulled: Arc::default(),
                tape,
                seed: 0,
            });
        } else if let (Some(me), Some(addresses)) = (me, addresses) {
            let address = addresses[usize::from(me)];
            let socket = UdpTransport::bind(address).map_err(|error| format!("{address}: {error}"))?;
            let others = (0..).map(PeerId).zip(addresses).filter(|&(peer, _)| peer.0 != me);
            machines.add(PeerId(me), tape_name(me), socket, others.collect())?;
        } else {
            for id in 0..players + spectators {
                if machines.arrivals.iter().all(|&(player, ..)| player != id) {
                    machines.add_on_loopback(id, tape_name(id))?;
                }
            }
        }
        Ok(machines)
    }

    /// It is told the addresses of those that are there. The first is told none, and so hosts the lobby.
    fn add_on_loopback(&mut self, id: u8, tape: String) -> Result<(), Box<dyn Error>> {
        let others = self.all.iter().filter_map(|machine| Some((machine.id, machine.address?)));
        self.add(PeerId(id), tape, UdpTransport::bind("127.0.0.1:0")?, others.collect())
    }

    fn add(
        &mut self,
        id: PeerId,
        tape: String,
        mut socket: UdpTransport,
        others: Vec<(PeerId, SocketAddr)>,
    ) -> Result<(), Box<dyn Error>> {
        others.iter().try_for_each(|&(peer, address)| socket.set_peer(peer, address))?;
        let (options, address, is_pulled) =
            (&self.options, Some(socket.local_address()?), Arc::<AtomicBool>::default());
        let link =
            FaultyLink::new(Cable { socket, is_pulled: is_pulled.clone() }, options.faults(), self.seeds.bits())?;
        let mut machine = Machine { id, visit: None, peer: None, address, is_pulled, tape, seed: self.seeds.bits() };
        if options.me.is_some() {
            let connect = |builder: SessionBuilder<_>| builder.online(id, link);
            machine.peer = Some(Peer::new(options, options.rules(), (id, &machine.tape), machine.seed, connect)?);
        } else {
            machine.visit = Some(Visit::new(options, id, others.iter().map(|&(peer, _)| peer).collect(), link)?);
        }
        self.all.push(machine);
        self.all.sort_by_key(|machine| machine.id);
        Ok(())
    }

    /// Returns the news. `keys` reads the pads of the players who are not bots.
    pub(crate) fn update(
        &mut self,
        elapsed: Duration,
        keys: &dyn Fn(Player) -> Pad,
    ) -> Result<Vec<String>, Box<dyn Error>> {
        let old = self.told.len();
        for machine in &mut self.all {
            for line in machine.update(&self.options, elapsed, keys)? {
                if !self.told.contains(&line) {
                    self.told.push(line);
                }
            }
        }
        self.come_and_go()?;
        Ok(self.told[old..].to_vec())
    }

    pub(crate) fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.all.iter().filter_map(|machine| machine.peer.as_ref())
    }

    pub(crate) fn frames_reached(&self) -> u32 {
        self.peers().map(|peer| peer.session.frame().0).max().unwrap_or(0)
    }

    /// One that came too late to get in does not keep the others' result waiting.
    pub(crate) fn is_over(&self) -> bool {
        let has_ended = self.peers().any(|peer| peer.has_finished || peer.desync.is_some());
        self.all
            .iter()
            .map(Machine::status)
            .all(|status| status == Status::Over || (has_ended && status == Status::Connecting))
    }

    #[cfg(feature = "window")]
    pub(crate) fn leave(&mut self) {
        for machine in &mut self.all {
            machine.peer.iter_mut().for_each(|peer| peer.session.leave());
            machine.visit.iter_mut().for_each(|visit| visit.lobby.leave());
        }
    }

    fn come_and_go(&mut self) -> Result<(), Box<dyn Error>> {
        let is_due = |machine: &Machine, (player, frame)| {
            let has_reached = machine.peer.as_ref().is_some_and(|peer| peer.session.frame().0 >= frame);
            machine.id.0 == player && machine.status() == Status::Running && has_reached
        };
        if let Some(departure @ (player, _)) = self.departure
            && let Some(place) = self.all.iter().position(|machine| is_due(machine, departure))
        {
            self.all[place].is_pulled.store(true, Ordering::Relaxed);
            self.all.remove(place);
            self.departure = None;
            self.arrivals.extend(self.options.rejoin.map(|frame| (player, frame, tape_name(player) + "-rejoined")));
        }
        let reached = self.frames_reached();
        if self.all.iter().any(|machine| machine.status() == Status::Running) {
            for (player, _, tape) in Vec::from_iter(self.arrivals.extract_if(.., |&mut (_, frame, _)| frame <= reached))
            {
                self.add_on_loopback(player, tape)?;
            }
        }
        Ok(())
    }
}
