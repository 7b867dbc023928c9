//! This process's peers: gives each a socket and a bad link, and updates them in turn.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use maul_rollback::physics::Random;
use maul_rollback::{FaultyLink, PeerId, Player, Status, Transport, UdpTransport};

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
}

pub(crate) struct Machines {
    /// In order of number.
    pub peers: Vec<Peer>,
    pub options: Options,
    pub opened: Instant,
    /// The players' only. They learn the addresses of spectators, and of a player who returns.
    addresses: Vec<SocketAddr>,
    seeds: Random,
    /// The cable of the player who is to be dropped.
    is_pulled: Arc<AtomicBool>,
    has_rejoined: bool,
    /// The news so far, since every peer brings the same.
    told: Vec<String>,
}

impl Machines {
    pub(crate) fn new(options: Options) -> Result<Self, Box<dyn Error>> {
        options.check()?;
        let (me, addresses) = options.seat().unzip();
        let mut machines = Self {
            peers: Vec::new(),
            seeds: Random::new(!options.seed ^ u64::from(me.unwrap_or(0))),
            options,
            opened: Instant::now(),
            addresses: addresses.unwrap_or_default(),
            is_pulled: Arc::default(),
            has_rejoined: false,
            told: Vec::new(),
        };
        let Options { players, spectators, local, .. } = machines.options;
        if local {
            machines.peers.push(Peer::new(&machines.options, PeerId(0), "player-0", None::<UdpTransport>, 0)?);
            return Ok(machines);
        }
        if let Some(me) = me {
            let address = machines.addresses[usize::from(me)];
            machines.seat(me, "", UdpTransport::bind(address).map_err(|error| format!("{address}: {error}"))?)?;
            return Ok(machines);
        }
        let sockets = (0..players + spectators).map(|_| UdpTransport::bind("127.0.0.1:0"));
        let sockets = sockets.collect::<io::Result<Vec<_>>>()?;
        machines.addresses =
            sockets[..players.into()].iter().map(UdpTransport::local_address).collect::<io::Result<_>>()?;
        (0..).zip(sockets).try_for_each(|(id, socket)| machines.seat(id, "", socket))?;
        Ok(machines)
    }

    fn seat(&mut self, id: u8, tape_suffix: &str, mut socket: UdpTransport) -> Result<(), Box<dyn Error>> {
        for (peer, &address) in (0..).zip(&self.addresses).filter(|&(peer, _)| peer != id) {
            socket.set_peer(PeerId(peer), address)?;
        }
        let is_doomed = self.options.drop.is_some_and(|(player, _)| player == id) && !self.has_rejoined;
        let cable = Cable { socket, is_pulled: if is_doomed { self.is_pulled.clone() } else { Arc::default() } };
        let link = FaultyLink::new(cable, self.options.faults(), self.seeds.bits())?;
        self.peers.push(Peer::new(
            &self.options,
            PeerId(id),
            &format!("player-{id}{tape_suffix}"),
            Some(link),
            self.seeds.bits(),
        )?);
        self.peers.sort_by_key(|peer| peer.id);
        Ok(())
    }

    /// Returns the news. `keys` reads the pads of the players who are not bots.
    pub(crate) fn update(
        &mut self,
        elapsed: Duration,
        keys: &dyn Fn(Player) -> Pad,
    ) -> Result<Vec<String>, Box<dyn Error>> {
        let old = self.told.len();
        for peer in &mut self.peers {
            for line in peer.update(&self.options, elapsed, keys)? {
                if !self.told.contains(&line) {
                    self.told.push(line);
                }
            }
        }
        self.drop_and_rejoin(self.frames_reached())?;
        Ok(self.told[old..].to_vec())
    }

    pub(crate) fn frames_reached(&self) -> u32 {
        self.peers.iter().map(|peer| peer.session.frame().0).max().unwrap_or(0)
    }

    /// One that came too late to get in does not keep the others' result waiting.
    pub(crate) fn is_over(&self) -> bool {
        let has_ended = self.peers.iter().any(|peer| peer.has_finished || peer.desync.is_some());
        self.peers
            .iter()
            .all(|peer| peer.session.is_over() || (has_ended && peer.session.status() == Status::Connecting))
    }

    fn drop_and_rejoin(&mut self, reached: u32) -> Result<(), Box<dyn Error>> {
        let Some((player, frame)) = self.options.drop.filter(|_| !self.has_rejoined) else { return Ok(()) };
        match self.peers.iter().position(|peer| peer.id.0 == player) {
            Some(place) => {
                let session = &self.peers[place].session;
                if session.status() == Status::Running && session.frame().0 >= frame {
                    self.is_pulled.store(true, Ordering::Relaxed);
                    self.peers.remove(place);
                }
            }
            None if self.options.rejoin.is_some_and(|frame| reached >= frame) => {
                self.has_rejoined = true;
                self.seat(player, "-rejoined", UdpTransport::bind("127.0.0.1:0")?)?;
            }
            None => {}
        }
        Ok(())
    }
}
