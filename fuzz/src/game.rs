//! The least game that uses a session's every part.

use maul_core::{BodyDef, BodyId, ShapeDef, World, WorldDef};
use maul_rollback::{Error, Frame, Game, GameContext, Session, SessionBuilder};
use serde::{Deserialize, Serialize};

/// The length of the matches that the files of the seeds hold.
pub const FRAMES: u32 = 250;
/// Early, so that short matches and tapes have a change of world.
const WORLD_FRAMES: u32 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tug {
    knot: BodyId,
    pulls: Vec<u8>,
    /// The frame in which this peer desyncs.
    #[serde(skip)]
    slip: Option<u32>,
}

impl Game for Tug {
    type Input = u8;
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        self.pulls = frame.inputs().map(|(_, pull)| pull).collect();
        let slip = f32::from(self.slip == Some(frame.number().0));
        world.body_mut(self.knot)?.apply_force([self.pulls.iter().copied().map(f32::from).sum(), slip])?;
        frame.emit(0, ());
        if frame.number().0 == WORLD_FRAMES {
            frame.change_world();
        }
        Ok(world.step(frame.dt(), 1).map(drop)?)
    }

    fn next_world(&mut self, _: &GameContext) -> Result<World, Error> {
        let world;
        (world, self.knot) = knotted_world(3);
        Ok(world)
    }
}

fn knotted_world(capacity: u32) -> (World, BodyId) {
    let def = WorldDef::default().body_capacity(capacity).shape_capacity(capacity).joint_capacity(1);
    let mut world = World::new(def).unwrap();
    let knot = world.create_body(BodyDef::dynamic()).unwrap();
    world.create_shape(knot, ShapeDef::circle(0.5)).unwrap();
    (world, knot)
}

pub fn builder(slip: Option<u32>) -> SessionBuilder<Tug> {
    let (world, knot) = knotted_world(2);
    Session::builder(Tug { knot, pulls: Vec::new(), slip }, world)
}
