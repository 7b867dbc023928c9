//! The paths that peers take through the roles.

use maul_core::{World, WorldDef};

use super::member::Phase;
use super::*;
use crate::stage::{Simulation, TypedGame};
use crate::{FaultyLink, Frame, Game, LinkFaults, MemoryTransport, OnDesync};

const TICK: Duration = Duration::from_millis(17);

/// Counts its frames, and one too many at the frame that it is told.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Counter {
    count: u32,
    #[serde(skip)]
    slips_at: Option<u32>,
}

impl Game for Counter {
    type Input = u8;
    type Effect = ();

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        self.count += 1 + u32::from(self.slips_at == Some(frame.number().0));
        Ok(())
    }
}

struct Peer {
    online: Online,
    controls: Controls,
    stage: Stage<TypedGame<Counter>>,
    /// Each state that it has been in, in turn.
    path: Vec<&'static str>,
}

impl Peer {
    fn new(sockets: &[MemoryTransport], me: u8, players: usize, slips_at: Option<u32>) -> Self {
        let settings =
            Settings { players_per_peer: vec![1; players], on_desync: OnDesync::FollowMajority, ..Settings::default() };
        let (game, world) = (
            TypedGame::new(Counter { count: 0, slips_at }, Default::default()),
            World::new(WorldDef::default()).unwrap(),
        );
        let simulation = Simulation::new(game, world, settings.tick_rate, settings.limit()).unwrap();
        let mut stage = Stage::new(simulation, settings.check(1).unwrap(), Default::default());
        let link = FaultyLink::new(sockets[usize::from(me)].clone(), LinkFaults::default().latency(2 * TICK), 0);
        let controls = Controls::new(settings.players_of(PeerId(me)), 1);
        let online = Online::new(PeerId(me), settings, &mut stage, Box::new(link.unwrap())).unwrap();
        Self { online, controls, stage, path: vec!["seeking"] }
    }

    fn note_state(&mut self) {
        self.path.push(match &self.online.role {
            Role::Seeking(_) => "seeking",
            Role::CatchingUp(_) => "catching up",
            Role::Joining(_) => "joining",
            Role::Member(member) => match member.phase {
                Phase::Playing(_) => "playing",
                Phase::Negotiating => "negotiating",
                Phase::Inquiring(_) => "inquiring",
            },
            Role::Watching(_) => "watching",
            Role::Closing(_) => "closing",
        });
        self.path.dedup();
    }

    fn update(&mut self) {
        if matches!(self.online.role, Role::Closing(_)) {
            self.online.linger(TICK);
        } else {
            assert!(self.online.receive(&mut self.stage, TICK).unwrap() == Flow::Go);
            self.note_state();
            assert!(self.online.tick(&mut self.stage, &mut self.controls).unwrap() == Flow::Go);
        }
        self.note_state();
        self.online.send(&mut self.stage).unwrap();
    }
}

fn run(peers: &mut [Peer], ticks: u32) {
    (0..ticks).for_each(|_| peers.iter_mut().for_each(Peer::update));
}

fn run_until(peers: &mut [Peer], index: usize, state: &str) {
    for _ in 0..600 {
        if peers[index].path.last() == Some(&state) {
            return;
        }
        run(peers, 1);
    }
    panic!("it went {:?}, and was never {state}", peers[index].path);
}

fn under_way(sockets: &[MemoryTransport], players: u8) -> Vec<Peer> {
    let mut peers = Vec::from_iter((0..players).map(|me| Peer::new(sockets, me, players.into(), None)));
    run(&mut peers, 200);
    peers
}

#[test]
fn peers_start_a_match_and_a_spectator_watches() {
    let sockets = MemoryTransport::mesh(3);
    let mut peers = under_way(&sockets, 2);
    peers.push(Peer::new(&sockets, 2, 2, None));
    run(&mut peers, 60);
    assert!(peers[..2].iter().all(|peer| peer.path == ["seeking", "joining", "playing"]));
    assert_eq!(peers[2].path, ["seeking", "catching up", "watching"]);
}

#[test]
fn members_negotiate_when_one_quits_and_when_it_returns() {
    let sockets = MemoryTransport::mesh(3);
    let mut peers = under_way(&sockets, 3);
    let Peer { online, stage, .. } = &mut peers[2];
    online.close(stage, false);
    run(&mut peers, 60);
    assert!(peers[2].path.ends_with(&["playing", "closing"]) && !peers[2].online.is_lingering());
    assert!(peers[0].path.ends_with(&["playing", "negotiating", "playing"]));

    peers[2] = Peer::new(&sockets, 2, 3, None);
    run(&mut peers, 60);
    assert_eq!(peers[2].path, ["seeking", "catching up", "joining", "playing"]);
    assert!(peers[0].path.ends_with(&["playing", "negotiating", "playing", "negotiating", "playing"]));
}

#[test]
fn a_peer_that_loses_its_feeder_or_its_company_seeks_again() {
    for state in ["catching up", "joining"] {
        let sockets = MemoryTransport::mesh(2);
        let mut peers = under_way(&sockets, 2);
        peers[1] = Peer::new(&sockets, 1, 2, None);
        run_until(&mut peers, 1, state);
        peers[0] = Peer::new(&sockets, 0, 2, None);
        run(&mut peers, 600);
        let path = &peers[1].path;
        assert!(path.windows(2).any(|pair| pair == [state, "seeking"]) && path.ends_with(&["playing"]), "{path:?}");
        assert_eq!(peers[1].stage.simulation.game.present.count, peers[1].stage.simulation.frame.0);
    }
}

#[test]
fn a_desync_opens_an_inquiry_after_which_play_resumes() {
    let sockets = MemoryTransport::mesh(2);
    let mut peers = [Peer::new(&sockets, 0, 2, None), Peer::new(&sockets, 1, 2, Some(30))];
    run(&mut peers, 120);
    for peer in &peers {
        assert!(peer.path.ends_with(&["playing", "inquiring", "playing"]), "{:?}", peer.path);
        assert_eq!(peer.stage.simulation.game.present.count, peer.stage.simulation.frame.0);
    }
}
