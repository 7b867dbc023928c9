//! Sockets, and peers whose datagrams come from somewhere new.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use super::*;

/// Stands between a guest and its host, as a router does. It can change its outer address, and leak copies.
struct Router {
    inside: UdpSocket,
    outside: UdpSocket,
    host: SocketAddr,
    guest: SocketAddr,
}

fn socket() -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.set_nonblocking(true).map(|()| socket)
}

impl Router {
    fn forward(&self, leak: Option<&UdpSocket>) -> io::Result<()> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        while let Ok(len) = self.inside.recv(&mut buffer) {
            for socket in leak.into_iter().chain([&self.outside]) {
                socket.send_to(&buffer[..len], self.host)?;
            }
        }
        while let Ok(len) = self.outside.recv(&mut buffer) {
            self.inside.send_to(&buffer[..len], self.guest)?;
        }
        Ok(())
    }

    fn run(&self, room: &mut Room<Shove>, ticks: u32, leak: Option<&UdpSocket>) -> io::Result<()> {
        (0..ticks).try_for_each(|_| {
            room.tick();
            self.forward(leak)
        })
    }
}

#[test]
fn a_link_follows_a_peer_that_moves_and_not_a_copy_of_its_datagrams() -> Outcome {
    let (host, mut guest) = (UdpTransport::bind("127.0.0.1:0")?, UdpTransport::bind("127.0.0.1:0")?);
    let mut router =
        Router { inside: socket()?, outside: socket()?, host: host.local_address()?, guest: guest.local_address()? };
    guest.set_peer(PeerId(0), router.inside.local_addr()?)?;
    let mut room = Room::new([], counting, LinkFaults::default(), 0);
    for (id, socket) in (0..).zip([host, guest]) {
        room.seat(id, builder().frames(600).online(PeerId(id), socket)?);
    }
    router.run(&mut room, 100, None)?;
    router.run(&mut room, 100, Some(&socket()?))?;
    router.outside = socket()?;
    router.run(&mut room, 600, None)?;
    room.assert_in_sync(0..2);
    assert!(!room[1].events.iter().any(|event| matches!(event, Event::Interrupted(_))));
    Ok(())
}

#[test]
fn an_address_that_can_never_work_is_refused() -> Outcome {
    let mut transport = UdpTransport::bind("127.0.0.1:0")?;
    for (address, cause) in [("127.0.0.1:0", "port 0"), ("[::1]:7000", "the other IP version")] {
        assert!(transport.set_peer(PeerId(1), address).unwrap_err().to_string().contains(cause));
    }
    Ok(())
}

#[test]
fn a_socket_on_every_ipv6_address_can_call_an_ipv4_peer() -> Outcome {
    // IPv6 may be missing from a machine.
    let Ok(mut both) = UdpTransport::bind("[::]:0") else { return Ok(()) };
    let plain = UdpTransport::bind("127.0.0.1:0")?;
    both.set_peer(PeerId(1), plain.local_address()?)?;
    let mut room = Room::new([], counting, LinkFaults::default(), 0);
    for (id, socket) in (0..).zip([both, plain]) {
        room.seat(id, builder().online(PeerId(id), socket)?);
    }
    room.play_out();
    room.assert_in_sync(0..2);
    Ok(())
}
