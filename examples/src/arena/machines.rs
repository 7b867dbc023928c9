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
use crate::lobby::{self, Visit};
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
    /// Whether its player has been in this match before.
    is_returning: bool,
    /// Of its bot.
    seed: u64,
    has_left: bool,
}

impl Machine {
    fn new(id: PeerId, seed: u64) -> Self {
        let is_pulled = Arc::default();
        Self { id, visit: None, peer: None, address: None, is_pulled, is_returning: false, seed, has_left: false }
    }

    fn update(
        &mut self,
        options: &Options,
        elapsed: Duration,
        keys: &dyn Fn(Player) -> Pad,
    ) -> Result<Vec<String>, Box<dyn Error>> {
        let mut news = Vec::new();
        if let Some(visit) = &mut self.visit
            && let Some((id, rules)) = visit.update(options, elapsed, &mut news)?
            && let Some(lobby) = visit.venue.lobby()
        {
            self.id = id;
            self.is_returning |= self.peer.take().is_some();
            let (delay, tape) = (lobby.suggested_input_delay(TICK_RATE), tape_name(id, self.is_returning));
            let connect = |builder: SessionBuilder<_>| lobby.play(builder.input_delay(delay));
            self.peer = Some(Peer::new(options, rules, (id, &tape), self.seed, connect)?);
        }
        if let Some(peer) = &mut self.peer {
            news.extend(peer.update(options, elapsed, keys)?);
        }
        Ok(news)
    }

    fn status(&self) -> Status {
        match &self.peer {
            Some(peer) => peer.session.status(),
            None if self.has_left => Status::Over,
            None => Status::Connecting,
        }
    }

    #[cfg(feature = "window")]
    fn leave(&mut self) {
        self.has_left = true;
        self.peer.iter_mut().for_each(|peer| peer.session.leave());
        if let Some(lobby) = self.visit.as_mut().and_then(|visit| visit.venue.lobby()) {
            lobby.leave();
        }
    }
}

pub(crate) struct Machines {
    /// In order of number.
    pub all: Vec<Machine>,
    pub options: Options,
    pub opened: Instant,
    seeds: Random,
    /// The players who are yet to come.
    arrivals: Vec<Arrival>,
    /// The player who is yet to vanish, and when.
    departure: Option<(u8, u32)>,
    /// The news so far, since every peer brings the same.
    told: Vec<String>,
}

struct Arrival {
    player: u8,
    frame: u32,
    is_returning: bool,
}

fn tape_name(player: PeerId, is_returning: bool) -> String {
    format!("player-{}{}", player.0, if is_returning { "-rejoined" } else { "" })
}

impl Machines {
    pub(crate) fn new(options: Options) -> Result<Self, Box<dyn Error>> {
        options.check()?;
        let (me, addresses) = options.seat().unzip();
        let mut machines = Self {
            all: Vec::new(),
            seeds: Random::new(!options.seed ^ u64::from(me.unwrap_or(0))),
            opened: Instant::now(),
            arrivals: options
                .late
                .iter()
                .map(|&(player, frame)| Arrival { player, frame, is_returning: false })
                .collect(),
            departure: options.drop,
            told: Vec::new(),
            options,
        };
        let Options { players, spectators, local, .. } = machines.options;
        if local {
            let (options, id) = (&machines.options, PeerId(0));
            let peer =
                Peer::new(options, options.rules(), (id, &tape_name(id, false)), 0, |builder| builder.offline())?;
            machines.all.push(Machine { peer: Some(peer), ..Machine::new(id, 0) });
        } else if machines.options.room.is_some() {
            #[cfg(feature = "webrtc")]
            machines.enter_room()?;
        } else if let (Some(me), Some(addresses)) = (me, addresses) {
            let address = addresses[usize::from(me)];
            let socket = UdpTransport::bind(address).map_err(|error| format!("{address}: {error}"))?;
            let others = (0..).map(PeerId).zip(addresses).filter(|&(peer, _)| peer.0 != me);
            machines.add(PeerId(me), false, socket, others.collect())?;
        } else {
            for id in 0..players + spectators {
                if machines.arrivals.iter().all(|arrival| arrival.player != id) {
                    machines.add_on_loopback(id, false)?;
                }
            }
        }
        Ok(machines)
    }

    #[cfg(feature = "webrtc")]
    fn enter_room(&mut self) -> Result<(), maul_webrtc::Error> {
        if let (Some(code), Some(server)) = (&self.options.room, &self.options.server) {
            let visit = Visit::new(crate::room::RoomVenue::new(&self.options, code, server)?, None);
            self.all.push(Machine { visit: Some(visit), ..Machine::new(PeerId(0), self.seeds.bits()) });
        }
        Ok(())
    }

    pub(crate) fn room_report(&self) -> Option<serde_json::Value> {
        self.all.iter().find_map(|machine| machine.visit.as_ref()?.venue.report())
    }

    /// It is told the addresses of those that are there. The first is told none, and so hosts the lobby.
    fn add_on_loopback(&mut self, id: u8, is_returning: bool) -> Result<(), Box<dyn Error>> {
        let others = self.all.iter().filter_map(|machine| Some((machine.id, machine.address?)));
        self.add(PeerId(id), is_returning, UdpTransport::bind("127.0.0.1:0")?, others.collect())
    }

    fn add(
        &mut self,
        id: PeerId,
        is_returning: bool,
        mut socket: UdpTransport,
        others: Vec<(PeerId, SocketAddr)>,
    ) -> Result<(), Box<dyn Error>> {
        others.iter().try_for_each(|&(peer, address)| socket.set_peer(peer, address))?;
        let (options, address, is_pulled) =
            (&self.options, Some(socket.local_address()?), Arc::<AtomicBool>::default());
        let link =
            FaultyLink::new(Cable { socket, is_pulled: is_pulled.clone() }, options.faults(), self.seeds.bits())?;
        let mut machine = Machine { address, is_pulled, is_returning, ..Machine::new(id, self.seeds.bits()) };
        if options.me.is_some() {
            let connect = |builder: SessionBuilder<_>| builder.online(id, link);
            machine.peer =
                Some(Peer::new(options, options.rules(), (id, &tape_name(id, false)), machine.seed, connect)?);
        } else {
            let lobby = lobby::open(options, id, others.iter().map(|&(peer, _)| peer).collect(), link)?;
            machine.visit = Some(Visit::new(lobby, (id.0 >= options.players).then_some(id)));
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
        self.all.iter_mut().for_each(Machine::leave);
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
            self.arrivals.extend(self.options.rejoin.map(|frame| Arrival { player, frame, is_returning: true }));
        }
        let reached = self.frames_reached();
        if self.all.iter().any(|machine| machine.status() == Status::Running) {
            for arrival in Vec::from_iter(self.arrivals.extract_if(.., |arrival| arrival.frame <= reached)) {
                self.add_on_loopback(arrival.player, arrival.is_returning)?;
            }
        }
        Ok(())
    }
}
