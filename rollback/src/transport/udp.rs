//! Datagrams over UDP.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::{PeerId, Transport, unknown_peer};

/// So that a flood of errors cannot keep one call busy.
const MAX_SKIPPED: usize = 1024;

/// A UDP socket, IPv4 or IPv6, and the address of each peer.
///
/// Of any two peers, one must be given the other's address. The other learns it from the first
/// datagrams that prove to be of this match, which also lets in spectators and peers that have moved.
#[derive(Debug)]
pub struct UdpTransport {
    socket: UdpSocket,
    peers: Vec<(PeerId, SocketAddr)>,
    last_stranger: Option<SocketAddr>,
}

impl UdpTransport {
    /// Opens a socket. With port 0 the system chooses one.
    ///
    /// # Errors
    /// If the address is in use or is not this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, peers: Vec::new(), last_stranger: None })
    }

    /// The address that the socket is bound to.
    ///
    /// # Errors
    /// If the system cannot tell.
    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Says where a peer is, in place of any earlier address. Looking up a host name may block.
    ///
    /// # Errors
    /// If the address does not resolve, is of another IP version than the socket, or is already another peer's.
    pub fn set_peer(&mut self, peer: PeerId, address: impl ToSocketAddrs) -> io::Result<()> {
        let local = self.local_address()?;
        let address = address.to_socket_addrs()?.min_by_key(|address| address.is_ipv4() != local.is_ipv4());
        let address =
            address.ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, format!("no address for {peer}")))?;
        let refuse = |cause: String| {
            Err(io::Error::new(ErrorKind::InvalidInput, format!("{address} cannot be {peer}: {cause}")))
        };
        if local.is_ipv4() != address.is_ipv4() {
            return refuse(format!("the socket at {local} is of the other IP version"));
        }
        if let Some(other) = self.peer_at(address).filter(|&other| other != peer) {
            return refuse(format!("it is {other}"));
        }
        self.peers.retain(|&(known, _)| known != peer);
        self.peers.push((peer, address));
        Ok(())
    }

    fn peer_at(&self, address: SocketAddr) -> Option<PeerId> {
        let same = |known: SocketAddr| known.ip() == address.ip() && known.port() == address.port();
        self.peers.iter().find(|&&(_, known)| same(known)).map(|&(peer, _)| peer)
    }
}

/// An echo of an earlier datagram that found nobody, or a datagram too long for the buffer.
fn is_about_one_datagram(error: &io::Error) -> bool {
    const WSAEMSGSIZE: i32 = 10040;
    matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::ConnectionRefused | ErrorKind::Interrupted)
        || error.raw_os_error() == Some(WSAEMSGSIZE)
}

impl Transport for UdpTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let known = self.peers.iter().find(|&&(peer, _)| peer == to).map(|&(_, address)| address);
        let address =
            known.or(self.last_stranger.filter(|_| to == PeerId::STRANGER)).ok_or_else(|| unknown_peer(to))?;
        match self.socket.send_to(datagram, address) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => Err(error),
            // A full buffer or a missing route may pass, and the session's timeout covers the rest.
            _ => Ok(()),
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        for _ in 0..MAX_SKIPPED {
            match self.socket.recv_from(buffer) {
                Ok((len, address)) => {
                    let peer = self.peer_at(address);
                    self.last_stranger = if peer.is_none() { Some(address) } else { self.last_stranger };
                    return Ok(Some((peer.unwrap_or(PeerId::STRANGER), len)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if is_about_one_datagram(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    fn identify(&mut self, peer: PeerId) {
        if let Some(address) = self.last_stranger {
            // The address has just reached this socket and is nobody's, so it cannot be refused.
            _ = self.set_peer(peer, address);
        }
    }
}
