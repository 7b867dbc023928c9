//! The least game that uses a session's every part.

use maul_core::{BodyDef, BodyId, ShapeDef, World, WorldDef};
use maul_rollback::{Error, Frame, Game, Session, SessionBuilder};
use serde::{Deserialize, Serialize};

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
        Ok(world.step(frame.dt(), 1).map(drop)?)
    }
}

pub fn builder(slip: Option<u32>) -> SessionBuilder<Tug> {
    let mut world = World::new(WorldDef::default().body_capacity(2).shape_capacity(2).joint_capacity(1)).unwrap();
    let knot = world.create_body(BodyDef::dynamic()).unwrap();
    world.create_shape(knot, ShapeDef::circle(0.5)).unwrap();
    Session::builder(Tug { knot, pulls: Vec::new(), slip }, world)
}
