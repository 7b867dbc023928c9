//! Measures a network between two machines, for `tests/internet/run`. Start it on both, and each prints one line of JSON.
//!
//! `gauge loss SERVER CODE [ICE...]` sends numbered datagrams from the first moment, and counts those that arrive.
//! `gauge join SERVER CODE [ICE...]` plays a world of 1,000 bodies. The second machine joins it, leaves, and joins again.

use std::error::Error;
use std::time::{Duration, Instant};

use maul_rollback::physics::{BodyDef, BodyId, Random, ShapeDef, World, WorldDef};
use maul_rollback::{Event, Frame, Game, LobbyBuilder, LobbyEvent, PeerId, Session, SessionBuilder, Status, Transport};
use maul_webrtc::{Room, RoomBuilder, RoomLobby};
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
const DEADLINE: Duration = Duration::from_secs(90);

/// Calls `update` at 60 Hz with the time that has passed, until it returns something.
fn run<T>(mut update: impl FnMut(Duration) -> Outcome<Option<T>>) -> Outcome<T> {
    let (began, mut last) = (Instant::now(), Instant::now());
    while began.elapsed() < DEADLINE {
        std::thread::sleep(TICK.saturating_sub(last.elapsed()));
        if let Some(result) = update(std::mem::replace(&mut last, Instant::now()).elapsed())? {
            return Ok(result);
        }
    }
    Err("it has taken too long".into())
}

fn measure_loss(mut room: Room) -> Outcome<Value> {
    const DATAGRAMS: u16 = 300;
    /// After the last of those, so that the other end has time to finish.
    const EXTRA_TICKS: u16 = 90;
    let (mut sent, mut arrived, mut buffer) = (0u16, std::collections::BTreeSet::new(), [0; 70]);
    run(|elapsed| {
        if !room.update(elapsed)? || (room.is_first() && arrived.is_empty() && room.paths().is_empty()) {
            return Ok(None);
        }
        while room.receive(&mut buffer)?.is_some() {
            room.identify(PeerId(0));
            arrived.insert(u16::from_le_bytes([buffer[0], buffer[1]]));
        }
        buffer[..2].copy_from_slice(&sent.to_le_bytes());
        room.send(PeerId(0), &buffer)?;
        sent += u16::from(!arrived.is_empty());
        Ok((sent > DATAGRAMS + EXTRA_TICKS).then_some(()))
    })?;
    // Only gaps count, so a channel that is merely late has lost nothing.
    let last = arrived.range(..DATAGRAMS).next_back().copied().unwrap_or(0);
    Ok(json!({ "sent": last + 1, "arrived": arrived.range(..DATAGRAMS).count() }))
}

/// A heap of boxes that the players stir, so that it never sleeps.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Heap(Vec<BodyId>);

impl Game for Heap {
    type Input = u8;
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), maul_rollback::Error> {
        for (player, input) in frame.inputs() {
            world.body_mut(self.0[player.index()])?.apply_force([f32::from(input % 3) - 1.0, 0.0])?;
        }
        Ok(world.step(frame.dt(), 4).map(drop)?)
    }
}

fn heap() -> Result<SessionBuilder<Heap>, maul_rollback::Error> {
    let mut world = World::new(WorldDef::default())?;
    world.set_sleep_enabled(false)?;
    let floor = world.create_body(BodyDef::fixed().position([0.0, -1.0]))?;
    world.create_shape(floor, ShapeDef::rectangle(400.0, 1.0))?;
    let (mut boxes, mut random) = (Vec::new(), Random::new(1));
    for place in 0..1000 {
        // No two are alike, or their state would compress to a fraction.
        let x = 1.3 * f64::from(place % 200) - 130.0 + f64::from(random.between(-0.1, 0.1));
        let body = world.create_body(BodyDef::dynamic().position([x, 0.6 + 1.2 * f64::from(place / 200)]))?;
        world.create_shape(body, ShapeDef::rectangle(random.between(0.3, 0.5), random.between(0.3, 0.5)))?;
        boxes.push(body);
    }
    Ok(Session::builder(Heap(boxes), world))
}

fn measure_joins(room: Room) -> Outcome<Value> {
    const JOINS: usize = 3;
    /// The frames that the guest plays after each.
    const STAY: u32 = 90;
    let (mut table, began) = (RoomLobby::<(), (), ()>::new(room, LobbyBuilder::new("gauge", ()), ()), Instant::now());
    run(|elapsed| Ok(table.update(elapsed)?.iter().any(|event| matches!(event, LobbyEvent::Entered)).then_some(())))?;
    let (connecting, is_host) = (began.elapsed(), table.room().is_first());
    let (mut joins, mut bytes, mut interruptions) = (Vec::new(), 0, 0);
    if is_host {
        table.lobby_mut().ok_or("no lobby")?.start()?;
    }
    for _ in 0..if is_host { 1 } else { JOINS } {
        let (mut session, began) = (table.lobby_mut().ok_or("no lobby")?.play(heap()?)?, Instant::now());
        let mut leaves_at = u32::MAX;
        run(|elapsed| {
            let is_deserted = table.update(elapsed)?.iter().any(|event| matches!(event, LobbyEvent::MemberLeft { .. }));
            for event in session.update_scripted(elapsed, |_, frame| (frame.0 / 20) as u8)? {
                match event {
                    Event::Started if !is_host => {
                        joins.push(began.elapsed().as_secs_f32());
                        leaves_at = session.frame().0 + STAY;
                        bytes = session.stats().bytes_received;
                    }
                    Event::Interrupted(_) => interruptions += 1,
                    Event::Desync(desync) => return Err(desync.to_string().into()),
                    _ => {}
                }
            }
            if is_host && session.frame().0 == 150 {
                eprintln!("the match is under way");
            }
            if is_deserted || session.agreed_frames().0 >= leaves_at {
                session.leave();
            }
            Ok(session.is_over().then_some(()))
        })?;
    }
    table.lobby_mut().ok_or("no lobby")?.leave();
    run(|elapsed| {
        Ok(table
            .update(elapsed)
            .map(|_| table.lobby().is_none_or(|lobby| lobby.status() == Status::Over))?
            .then_some(()))
    })?;
    Ok(
        json!({ "connecting": connecting.as_secs_f32(), "joins": joins, "bytes": bytes, "interruptions": interruptions }),
    )
}

fn main() -> Outcome<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [mode, server, code, ice @ ..] = &arguments[..] else {
        return Err("give: loss|join SERVER CODE [ICE...]".into());
    };
    let room = ice.iter().fold(RoomBuilder::new(server), RoomBuilder::ice).join_or_create(code)?;
    println!("{}", if mode == "loss" { measure_loss(room)? } else { measure_joins(room)? });
    Ok(())
}
