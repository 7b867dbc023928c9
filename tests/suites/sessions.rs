//! Whole matches, on simulated links and over UDP on loopback.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maul_core::{Backend, BodyDef, BodyId, FrameNumber, Random, ShapeDef, World};
use maul_journal::Tape;
use maul_rollback::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// What goes wrong on one peer. It is not serialised, so the peers start out alike.
#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    InWorld(u32),
    InUserData(u32),
    InGameState(u32),
    ErrorAt(u32),
    /// Fails unless every input is its frame's number, which no guess ever is.
    ErrorWhenGuessed,
}

#[derive(Clone, Serialize, Deserialize)]
struct Shove {
    boxes: Vec<BodyId>,
    total: u64,
    #[serde(skip)]
    fault: Fault,
}

impl Game for Shove {
    type Input = u16;

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        for (player, input) in frame.inputs() {
            self.total = self.total.wrapping_mul(31).wrapping_add(input.into());
            world.body_mut(self.boxes[player.index()])?.apply_impulse([0.1 * f32::from(input % 3) - 0.1, 0.05])?;
        }
        let now = frame.number().0;
        match self.fault {
            Fault::InWorld(at) if at == now => world.body_mut(self.boxes[0])?.set_linear_damping(1e-30)?,
            Fault::InUserData(at) if at == now => world.body_mut(self.boxes[0])?.set_user_data(1)?,
            Fault::InGameState(at) if at == now => self.total ^= 1,
            Fault::ErrorAt(at) if at == now => return Err(Error::game("the dice are loaded")),
            Fault::ErrorWhenGuessed if frame.inputs().any(|(_, input)| u32::from(input) != now) => {
                return Err(Error::game("a guess"));
            }
            _ => {}
        }
        Ok(world.step(frame.dt(), 4).map(drop)?)
    }
}

fn builder(fault: Fault) -> SessionBuilder<Shove> {
    let mut world = floored_world();
    let boxes = (0..4)
        .map(|x| world.spawn(BodyDef::dynamic().position([1.1 * f64::from(x), 0.5]), ShapeDef::rectangle(0.5, 0.5)));
    Session::builder(Shove { boxes: boxes.collect(), total: 0, fault }, world).frames(300)
}

fn bad_link(loss: f32) -> LinkFaults {
    let faults = LinkFaults::default().latency(Duration::from_millis(70)).jitter(Duration::from_millis(30));
    faults.loss(loss).duplication(0.05).corruption(0.05)
}

struct Peer {
    session: Session<Shove>,
    events: Vec<Event>,
    error: Option<Error>,
    inputs_read: u16,
}

impl Peer {
    fn new(session: Session<Shove>) -> Self {
        Self { session, events: Vec::new(), error: None, inputs_read: 0 }
    }

    /// The nth input is n, so every guess is wrong.
    fn update(&mut self, elapsed: Duration) {
        let read = |_| {
            self.inputs_read += 1;
            self.inputs_read - 1
        };
        match self.session.update(elapsed, read) {
            Ok(events) => self.events.extend(events),
            Err(error) => self.error = Some(error),
        }
    }

    fn finished(&self) -> bool {
        self.error.is_none() && matches!(self.events[..], [Event::Started, Event::Finished])
    }

    fn message(&self) -> String {
        self.error.as_ref().map_or_else(|| format!("no error: {:?}", self.events), Error::to_string)
    }
}

fn connect(builders: Vec<SessionBuilder<Shove>>, faults: LinkFaults, seed: u64) -> Vec<Peer> {
    let links = (0..).zip(MemoryTransport::mesh(builders.len() as u8));
    let join = |((me, link), builder): ((u8, _), SessionBuilder<Shove>)| {
        Peer::new(builder.online(PeerId(me), FaultyLink::new(link, faults, 8 * seed + u64::from(me)).unwrap()).unwrap())
    };
    links.zip(builders).map(join).collect()
}

/// Returns the game time that it took.
fn play_out(peers: &mut [Peer]) -> Duration {
    for tick in 0..20_000 {
        if peers.iter().all(|peer| peer.session.is_over()) {
            return TICK * tick;
        }
        peers.iter_mut().for_each(|peer| peer.update(TICK));
    }
    panic!("the match never ended");
}

#[derive(Clone, Default)]
struct SharedTape(Arc<Mutex<Vec<u8>>>);

impl Write for SharedTape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn matches_on_bad_links_end_in_sync_with_one_tape() -> Outcome {
    for seed in 0..18 {
        let (players, mut random) = (2 + (seed % 3) as u8, Random::new(seed));
        let tapes: Vec<_> = (0..players).map(|_| SharedTape::default()).collect();
        let mut set_up = |tape: &SharedTape| {
            let (delay, window) = ([0, 2, 16][random.below(3) as usize], [2, 8, 32][random.below(3) as usize]);
            builder(Fault::None).players(players).input_delay(delay).prediction_window(window).record(tape.clone())
        };
        let mut peers =
            connect(tapes.iter().map(&mut set_up).collect(), bad_link(if seed < 9 { 0.05 } else { 0.3 }), seed);
        play_out(&mut peers);

        let bytes = tapes[0].0.lock().unwrap().clone();
        assert!(tapes.iter().all(|tape| *tape.0.lock().unwrap() == bytes), "seed {seed}: the tapes differ");
        let tape = Tape::from_bytes(bytes)?;
        let replayed = tape.verify(Backend::Scalar)?;
        assert_eq!((tape.is_complete(), tape.frame_count(), replayed.step_count()), (true, 300, 300));
        for peer in &peers {
            assert!(peer.finished(), "seed {seed}: {}", peer.message());
            assert_eq!(peer.session.world().hash(), replayed.hash());
            assert!(peer.session.stats().datagrams_refused > 0);
        }
    }
    Ok(())
}

#[test]
fn each_input_is_read_once_and_played_after_the_delay() -> Outcome {
    let tape = SharedTape::default();
    let builders = vec![builder(Fault::None).input_delay(0).record(tape.clone()), builder(Fault::None).input_delay(3)];
    let mut peers = connect(builders, bad_link(0.3), 1);
    play_out(&mut peers);
    let stats = peers[0].session.stats();
    assert!(stats.stalled_ticks > 0 && stats.rollbacks > 50 && stats.deepest_rollback <= 8, "{stats:?}");
    let tape = Tape::from_bytes(tape.0.lock().unwrap().clone())?;
    let expected = (0..300u16).map(|frame| [frame, frame.saturating_sub(3)].map(u16::to_le_bytes).concat());
    assert!(tape.frames().map(|frame| frame.inputs).eq(expected));
    Ok(())
}

#[test]
fn a_match_runs_over_udp_and_ignores_a_stranger() -> Outcome {
    let sockets = [UdpTransport::bind("127.0.0.1:0")?, UdpTransport::bind("127.0.0.1:0")?];
    let addresses = [sockets[0].local_address()?, sockets[1].local_address()?];
    std::net::UdpSocket::bind("127.0.0.1:0")?.send_to(b"not a peer", addresses[0])?;
    let mut peers = Vec::new();
    for (me, mut socket) in (0..).zip(sockets) {
        socket.set_peer(PeerId(1 - me), addresses[usize::from(1 - me)])?;
        peers.push(Peer::new(builder(Fault::None).key(MatchKey::new([9; 16])).online(PeerId(me), socket)?));
    }
    play_out(&mut peers);
    assert!(peers.iter().all(|peer| peer.finished() && peer.session.stats().datagrams_refused == 0));
    assert_eq!(peers[0].session.world().hash(), peers[1].session.world().hash());
    Ok(())
}

#[test]
fn both_peers_name_the_frame_of_a_desync_wherever_it_is() {
    for (fault, frame) in [(Fault::InWorld(0), 0), (Fault::InUserData(117), 117), (Fault::InGameState(299), 299)] {
        let mut peers = connect(vec![builder(Fault::None), builder(fault)], bad_link(0.2), 2);
        play_out(&mut peers);
        for (other, peer) in [1, 0].into_iter().zip(&peers) {
            let [Event::Started, Event::Desync(desync)] = &peer.events[..] else { panic!("{}", peer.message()) };
            assert_eq!((desync.frame, desync.peer), (FrameNumber(frame), PeerId(other)));
        }
    }
}

#[test]
fn an_error_in_the_step_ends_the_match_only_once_its_frame_is_final() {
    let mut peers =
        connect(Vec::from([0, 1].map(|_| builder(Fault::ErrorWhenGuessed).input_delay(0))), bad_link(0.1), 3);
    play_out(&mut peers);
    assert!(peers.iter().all(|peer| peer.finished() && peer.session.stats().rollbacks > 50));

    let mut peers = connect(Vec::from([0, 1].map(|_| builder(Fault::ErrorAt(50)))), bad_link(0.1), 3);
    play_out(&mut peers);
    peers.iter().for_each(|peer| assert_eq!(peer.message(), "the dice are loaded"));
}

#[test]
fn the_handshake_says_quickly_what_differs() {
    let other_start = |total, gravity| {
        let mut world = floored_world();
        let boxes = (0..4).map(|x| {
            world.spawn(BodyDef::dynamic().position([1.1 * f64::from(x), 0.5]), ShapeDef::rectangle(0.5, 0.5))
        });
        let game = Shove { boxes: boxes.collect(), total, fault: Fault::None };
        world.set_gravity([0.0, gravity]).unwrap();
        Session::builder(game, world).frames(300)
    };
    let strangers = [
        (builder(Fault::None).build("1.1"), "peer 1 has a different build: \"1.1\", where this peer has \"\""),
        (builder(Fault::None).tick_rate(30), "peer 1 has a different tick rate: 30, where this peer has 60"),
        (builder(Fault::None).frames(9), "peer 1 has a different match length"),
        (other_start(0, -9.8), "peer 1 has a different starting world"),
        (other_start(1, -10.0), "peer 1 has a different starting game state"),
    ];
    for (stranger, message) in strangers {
        let mut peers = connect(vec![builder(Fault::None), stranger], bad_link(0.2), 4);
        assert!(play_out(&mut peers) < Duration::from_secs(3));
        assert!(peers[0].message().starts_with(message), "{}", peers[0].message());
        assert!(matches!(peers[1].error, Some(Error::Mismatch { .. })), "{}", peers[1].message());
    }
}

#[test]
fn another_key_or_a_vanished_peer_times_out() {
    let hasty = || builder(Fault::None).connect_timeout(Duration::from_secs(2)).timeout(Duration::from_secs(1));
    let mut peers = connect(vec![hasty(), hasty().key(MatchKey::new([1; 16]))], LinkFaults::default(), 5);
    play_out(&mut peers);
    assert!(peers[0].message().contains("it may have another match key"), "{}", peers[0].message());

    let mut peers = connect(vec![hasty(), hasty()], LinkFaults::default(), 5);
    (0..100).for_each(|_| peers.iter_mut().for_each(|peer| peer.update(TICK)));
    play_out(&mut peers[..1]);
    assert_eq!(peers[0].message(), "peer 1 has not answered for 1.0 s");
}

#[test]
fn a_peer_whose_clock_runs_fast_slows_down_instead_of_stalling() {
    let link = LinkFaults::default().latency(Duration::from_millis(50));
    let mut peers = connect(Vec::from([0, 1].map(|_| builder(Fault::None).frames(3000))), link, 6);
    for _ in 0..2900 {
        peers[0].update(TICK + TICK / 100);
        peers[1].update(TICK);
    }
    let stats = peers[0].session.stats();
    assert!(stats.stalled_ticks == 0 && stats.deepest_rollback <= 5, "{stats:?}");
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let refusal = |builder: SessionBuilder<Shove>, me| {
        builder.online(PeerId(me), MemoryTransport::mesh(1).remove(0)).unwrap_err().to_string()
    };
    assert_eq!(refusal(builder(Fault::None).players(5), 0), "`players` is 5, but must be from 2 to 4");
    assert_eq!(refusal(builder(Fault::None), 2), "`me` is 2, but must be from 0 to 1");
    assert_eq!(refusal(builder(Fault::None).input_delay(17), 0), "`input_delay` is 17, but must be from 0 to 16");
}
