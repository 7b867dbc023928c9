//! Times every update of a recorded match on a level of many static tiles, through keyframes and a spectator's join, and
//! then a look-ahead on that level.
//!
//! `cargo run --release --example time_updates [TILES [CRATES]]`

use std::time::{Duration, Instant};

use maul_rollback::physics::{BodyDef, BodyId, ShapeDef, World, WorldDef};
use maul_rollback::{
    Error, FaultyLink, Frame, Game, LinkFaults, MemoryTransport, PeerId, Session, SessionBuilder, Status,
};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAMES: u32 = 1000;
/// The spectator's request meets the second keyframe.
const SPECTATOR_COMES: u32 = 470;
/// Every run plays the same match, so the least time of an update is its own, without the system's interruptions.
const RUNS: usize = 3;
const LOOK_AHEAD_FRAMES: u32 = 8;
const TILES_PER_ROW: u32 = 1000;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Crates(Vec<BodyId>);

impl Game for Crates {
    type Input = u8;
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        let push = frame.inputs().map(|(_, input)| f32::from(input % 3) - 1.0).sum::<f32>();
        for &body in &self.0 {
            world.body_mut(body)?.apply_force([8.0 * push, 1.0])?;
        }
        world.step(frame.dt(), 4)?;
        Ok(())
    }
}

fn set_up(tiles: u32, crates: u32) -> Result<SessionBuilder<Crates>, Error> {
    let mut world = World::new(WorldDef::default().body_capacity(tiles + crates).shape_capacity(tiles + crates))?;
    let mut spawn = |def: BodyDef, x: u32, y: f64| {
        let body = world.create_body(def.position([f64::from(x), y]))?;
        world.create_shape(body, ShapeDef::rectangle(0.5, 0.5)).map(|_| body)
    };
    for tile in 0..tiles {
        spawn(BodyDef::fixed(), tile % TILES_PER_ROW, -f64::from(tile / TILES_PER_ROW))?;
    }
    let game =
        Crates((0..crates).map(|place| spawn(BodyDef::dynamic(), 100 + 2 * place, 1.0)).collect::<Result<_, _>>()?);
    // A world's first step looks at every new shape. That belongs to loading the level.
    world.step(1.0 / 60.0, 4)?;
    Ok(Session::builder(game, world).frames(FRAMES))
}

/// How long each update of the two players took, from the one after their start.
fn play(tiles: u32, crates: u32) -> Result<Vec<Duration>, Error> {
    let (mut sessions, mut times) = (Vec::new(), Vec::new());
    for (me, transport) in (0..).zip(MemoryTransport::mesh(3)) {
        let link = FaultyLink::new(transport, LinkFaults::default().latency(Duration::from_millis(40)), 1)?;
        let builder = set_up(tiles, crates)?.record(Vec::new());
        sessions.push(if me < 2 { builder.online(PeerId(me), link) } else { builder.spectate(PeerId(me), link) }?);
    }
    while !sessions.iter().all(Session::is_over) {
        let awake = if sessions[0].frame().0 < SPECTATOR_COMES { 2 } else { 3 };
        for (me, session) in sessions[..awake].iter_mut().enumerate() {
            let (is_playing, began) = (session.status() == Status::Running, Instant::now());
            session.update_scripted(TICK, |player, frame| (frame.0 / 7) as u8 + player.0)?;
            if is_playing && me < 2 {
                times.push(began.elapsed());
            }
        }
    }
    assert_eq!(sessions[2].world().hash(), sessions[0].world().hash());
    Ok(times)
}

/// The least time that a look-ahead of so many frames takes, and that those frames take by themselves.
fn look_ahead(tiles: u32, crates: u32) -> Result<[Duration; 2], Error> {
    let (mut session, mut least) = (set_up(tiles, crates)?.offline()?, [Duration::MAX; 2]);
    for _ in 0..200 {
        session.advance(|_| 2)?;
        let began = Instant::now();
        let steps = session.look_ahead(|copy| {
            let began = Instant::now();
            (0..LOOK_AHEAD_FRAMES).try_for_each(|_| copy.step(&[2, 2]).map(drop))?;
            Ok(began.elapsed())
        })?;
        least = [least[0].min(began.elapsed()), least[1].min(steps)];
    }
    Ok(least)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |place, default| std::env::args().nth(place).map_or(Ok(default), |text| text.parse());
    let (tiles, crates) = (argument(1, 100_000)?, argument(2, 20)?);
    let runs = (0..RUNS).map(|_| play(tiles, crates)).collect::<Result<Vec<_>, _>>()?;
    let least_of = |update| runs.iter().filter_map(|times: &Vec<_>| times.get(update)).min().copied();
    let mut least = Vec::from_iter((0..).map_while(least_of));
    let slowest_update = (0..least.len()).max_by_key(|&update| least[update]).unwrap_or_default() / 2;
    least.sort();
    println!("{tiles} tiles and {crates} crates, {} updates of two players", least.len());
    println!("median {:.3?}, slowest {:.3?} (update {slowest_update})", least[least.len() / 2], least[least.len() - 1]);
    println!("slowest in any one run {:.3?}", runs.iter().flatten().max().copied().unwrap_or_default());
    let [whole, steps] = look_ahead(tiles, crates)?;
    println!("a look-ahead of {LOOK_AHEAD_FRAMES} frames {whole:.1?}, of which they take {steps:.1?}");
    Ok(())
}
