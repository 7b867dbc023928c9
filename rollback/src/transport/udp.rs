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

/// Windows, unlike other systems, keeps IPv4 off an IPv6 socket by default.
#[cfg(not(target_arch = "wasm32"))]
fn open(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
    if takes_both_versions(address) {
        socket.set_only_v6(false)?;
    }
    socket.bind(&address.into())?;
    Ok(socket.into())
}

#[cfg(target_arch = "wasm32")]
fn open(address: SocketAddr) -> io::Result<UdpSocket> {
    UdpSocket::bind(address)
}

fn takes_both_versions(local: SocketAddr) -> bool {
    local.is_ipv6() && local.ip().is_unspecified()
}

impl UdpTransport {
    /// Opens a socket. With port 0 the system chooses one. One at `[::]` takes IPv4 peers too.
    ///
    /// # Errors
    /// If the address is in use or is not this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let mut socket = Err(io::Error::new(ErrorKind::InvalidInput, "the name has no address"));
        for address in address.to_socket_addrs()? {
            socket = socket.or_else(|_| open(address));
        }
        let socket = socket?;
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
    /// If the address does not resolve, can never be reached from this socket, or is already another peer's.
    pub fn set_peer(&mut self, peer: PeerId, address: impl ToSocketAddrs) -> io::Result<()> {
        let local = self.local_address()?;
        let address = address.to_socket_addrs()?.min_by_key(|address| address.is_ipv4() != local.is_ipv4());
        let mut address =
            address.ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, format!("no address for {peer}")))?;
        if let (SocketAddr::V4(plain), true) = (address, takes_both_versions(local)) {
            address.set_ip(plain.ip().to_ipv6_mapped().into());
        }
        let refuse = |cause: String| {
            Err(io::Error::new(ErrorKind::InvalidInput, format!("{address} cannot be {peer}: {cause}")))
        };
        if local.is_ipv4() != address.is_ipv4() {
            return refuse(format!("the socket at {local} is of the other IP version"));
        }
        if address.port() == 0 {
            return refuse("nobody listens on port 0".to_owned());
        }
        // Connecting sends nothing, and has the system judge the pair of addresses.
        let trial = open(SocketAddr::new(local.ip(), 0)).map(|socket| socket.connect(address));
        if matches!(trial, Ok(Err(error)) if error.kind() == ErrorKind::InvalidInput) {
            return refuse(format!("it is out of reach of the socket at {local}"));
        }
        if let Some(other) = self.peer_at(address).filter(|&other| other != peer) {
            return refuse(format!("it is {other}"));
        }
        self.remember(peer, address);
        Ok(())
    }

    fn remember(&mut self, peer: PeerId, address: SocketAddr) {
        self.peers.retain(|&(known, _)| known != peer);
        self.peers.push((peer, address));
    }

    fn socket_address(&self, peer: PeerId) -> Option<SocketAddr> {
        if peer == PeerId::STRANGER {
            return self.last_stranger;
        }
        self.peers.iter().find(|&&(known, _)| known == peer).map(|&(_, address)| address)
    }

    fn peer_at(&self, address: SocketAddr) -> Option<PeerId> {
        let same = |known: SocketAddr| known.ip() == address.ip() && known.port() == address.port();
        self.peers.iter().find(|&&(_, known)| same(known)).map(|&(peer, _)| peer)
    }
}

/// A report on an earlier datagram that did not get there, or a datagram too long for the buffer.
fn is_about_one_datagram(error: &io::Error) -> bool {
    use ErrorKind::*;
    const WSAEMSGSIZE: i32 = 10040;
    /// Its time to live ran out.
    const WSAENETRESET: i32 = 10052;
    matches!(
        error.kind(),
        ConnectionReset | ConnectionRefused | HostUnreachable | NetworkUnreachable | NetworkDown | Interrupted
    ) || matches!(error.raw_os_error(), Some(WSAEMSGSIZE | WSAENETRESET))
}

impl Transport for UdpTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let address = self.socket_address(to).ok_or_else(|| unknown_peer(to))?;
        // A full buffer, a missing route or an interface that is changing may pass. The session's timeout covers the rest.
        _ = self.socket.send_to(datagram, address);
        Ok(())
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
        if let Some(address) = self.last_stranger
            && self.peer_at(address).is_none()
        {
            self.remember(peer, address);
        }
    }

    /// As text, such as `192.0.2.1:7000`.
    fn address_of(&mut self, peer: PeerId) -> Vec<u8> {
        let plain =
            self.socket_address(peer).map(|address| SocketAddr::new(address.ip().to_canonical(), address.port()));
        plain.map_or_else(Vec::new, |address| address.to_string().into_bytes())
    }

    fn locate(&mut self, address: &[u8], spare: PeerId) -> Option<PeerId> {
        let address: SocketAddr = str::from_utf8(address).ok()?.parse().ok()?;
        let is_same = |known: SocketAddr| known.ip().to_canonical() == address.ip() && known.port() == address.port();
        match self.peers.iter().find(|&&(_, known)| is_same(known)) {
            Some(&(peer, _)) => Some(peer),
            None => self.set_peer(spare, address).ok().map(|()| spare),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_about_one_datagram_is_a_loss() -> io::Result<()> {
        assert!(is_about_one_datagram(&io::Error::from_raw_os_error(10052)));
        assert!(!is_about_one_datagram(&ErrorKind::PermissionDenied.into()));

        let (mut transport, nowhere) = (UdpTransport::bind("127.0.0.1:0")?, SocketAddr::from(([127, 0, 0, 1], 0)));
        assert!(transport.socket.send_to(b"lost", nowhere).is_err());
        transport.remember(PeerId(1), nowhere);
        transport.send(PeerId(1), b"lost")
    }
}
