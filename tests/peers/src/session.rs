//! What a session adds to the rollback frames of `duel`: ggrs, datagrams and their signatures, checks, the
//! evidence for desyncs, poses and a tape.
//!
//! Two peers play on a slow link in memory, with inputs that are never guessed right. The same restores, steps,
//! saves and hashes are then made with no session, and the difference is the overhead.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;
use std::time::Duration;

use maul_core::{BodyId, History, Vec2, World};
use maul_rollback::{Error, FaultyLink, Frame, Game, LinkFaults, MemoryTransport, PeerId, Player, Session};
use maul_tests::{DT, SUBSTEPS, Scene, Stage};
use serde::{Deserialize, Serialize};

use crate::measure::{Outcome, ROLLBACK_DEPTH, WARM_UP, cpu_us, keep_least, rollback_frames};

const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(60));
/// Every repeat plays the same batches, and the least time of each counts. Two keyframes of the tape fall in them.
const BATCHES: usize = 16;
const BATCH_TICKS: u32 = 30;
const FIGHTERS: [usize; 2] = [7, 8];

static DUEL: LazyLock<Scene> = LazyLock::new(|| Scene::named("duel").expect("the scene exists"));
static BODIES: LazyLock<Vec<BodyId>> = LazyLock::new(|| Stage::new(&DUEL).expect("the scene is valid").bodies);

/// A frame that a session played.
struct Played {
    peer: usize,
    frame: u32,
    inputs: [u8; 2],
}

thread_local! {
    static PEER: Cell<usize> = const { Cell::new(0) };
    static PLAYED: RefCell<Vec<Played>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Serialize, Deserialize)]
struct Duel;

impl Duel {
    /// The inputs nudge the fighters, so that a wrong guess has something to correct.
    fn advance(world: &mut World, frame: u32, inputs: [u8; 2]) -> Result<(), Error> {
        let nudges = FIGHTERS.into_iter().zip(inputs.map(|input| Vec2::X * (0.01 * f32::from(input % 3) - 0.01)));
        for (body, change) in DUEL.kicks(frame).chain(nudges) {
            let mut body = world.body_mut(BODIES[body])?;
            body.apply_impulse(body.view().mass() * change)?;
        }
        Ok(world.step(DT, SUBSTEPS).map(drop)?)
    }
}

impl Game for Duel {
    type Input = u8;
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        let (inputs, frame) = ([frame.input(Player(0)), frame.input(Player(1))], frame.number().0);
        PLAYED.with_borrow_mut(|played| played.push(Played { peer: PEER.get(), frame, inputs }));
        Self::advance(world, frame, inputs)
    }
}

/// A session, and a bare world that is put through the same frames.
struct Peer {
    session: Session<Duel>,
    world: World,
    history: History,
    frame: u32,
}

impl Peer {
    fn new(me: u8, transport: MemoryTransport) -> Outcome<Self> {
        let (mut world, mut history) = (Stage::new(&DUEL)?.world, History::new(16)?);
        let link = FaultyLink::new(transport, LinkFaults::default().latency(TICK * (ROLLBACK_DEPTH - 2)), 1)?;
        let builder = Session::builder(Duel, world.clone()).input_delay(0).record(std::io::sink());
        history.save(&mut world, 0)?;
        Ok(Self { session: builder.online(PeerId(me), link)?, world, history, frame: 0 })
    }

    fn play_bare(&mut self, Played { frame, inputs, .. }: Played) -> Outcome {
        if std::mem::replace(&mut self.frame, frame + 1) != frame {
            self.history.restore(&mut self.world, frame)?;
        }
        Duel::advance(&mut self.world, frame, inputs)?;
        self.history.save(&mut self.world, frame + 1)?;
        std::hint::black_box(self.world.hash());
        Ok(())
    }
}

/// Returns the time taken (µs), and the frames that were played.
fn play(peers: &mut [Peer], ticks: u32) -> Outcome<(f64, Vec<Played>)> {
    PLAYED.set(Vec::with_capacity(32 * ticks as usize));
    let start = cpu_us();
    for _ in 0..ticks {
        for (index, Peer { session, .. }) in peers.iter_mut().enumerate() {
            PEER.set(index);
            let input = session.input_frame().0 as u8;
            session.update(TICK, |_| input)?;
        }
    }
    Ok((cpu_us() - start, PLAYED.take()))
}

fn play_bare(peers: &mut [Peer], played: Vec<Played>) -> Outcome<f64> {
    let start = cpu_us();
    played.into_iter().try_for_each(|played| peers[played.peer].play_bare(played))?;
    Ok(cpu_us() - start)
}

pub fn run(repeats: u32) -> Outcome {
    let (mut batches, mut frame) = ([[f64::MAX; 3]; BATCHES], f64::MAX);
    // A difference of two times needs both to be free of noise, and repeats are short.
    for _ in 0..4 * repeats {
        let peers = (0..).zip(MemoryTransport::mesh(2)).map(|(me, transport)| Peer::new(me, transport));
        let mut peers = peers.collect::<Outcome<Vec<_>>>()?;
        let (_, warm_up) = play(&mut peers, WARM_UP)?;
        // All before any of the bare ones, whose branches the processor would otherwise remember.
        let with_session = (0..BATCHES).map(|_| play(&mut peers, BATCH_TICKS)).collect::<Outcome<Vec<_>>>()?;
        play_bare(&mut peers, warm_up)?;
        for (least, (time, played)) in batches.iter_mut().zip(with_session) {
            let figures = [time, played.len() as f64, play_bare(&mut peers, played)?];
            least.iter_mut().zip(figures).for_each(|(least, figure)| keep_least(least, figure));
        }
        assert!(peers.iter().all(|peer| peer.world.hash() == peer.session.world().hash()));
        keep_least(&mut frame, rollback_frames([(&DUEL, Stage::new(&DUEL)?)], 4)[0]);
    }
    let ticks = f64::from(2 * BATCH_TICKS) * BATCHES as f64;
    let [session, steps, bare] = [0, 1, 2].map(|i| batches.iter().map(|batch| batch[i]).sum::<f64>() / ticks);
    let overhead = session - bare;
    println!("a session's tick, with {steps:.1} steps  {session:6.1} µs");
    println!("the same with no session          {bare:6.1} µs");
    println!("duel's rollback frame             {frame:6.1} µs");
    println!("the session's overhead            {overhead:6.1} µs, {:.0}% of that", 100.0 * overhead / frame);
    Ok(())
}
