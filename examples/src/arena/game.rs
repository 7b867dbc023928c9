//! The rules: fighters knock each other, and the props, off a floating stage.

use maul_rollback::physics::{
    self, BodyDef, BodyId, FrameNumber, Position, Random, RevoluteJointDef, ShapeDef, World, WorldDef,
};
use maul_rollback::{Error, Frame, Game};
use serde::{Deserialize, Serialize};

use crate::fighter::Fighter;
use crate::pad::Pad;

/// Half the width of the stage, whose top is at y = 0 (m).
pub(crate) const STAGE_HALF_WIDTH: f32 = 11.0;
/// Whatever is below this has fallen off (m).
const ABYSS: f64 = -12.0;
const PROPS: usize = 24;
/// The speed that a punch gives a prop (m/s).
const PROP_KNOCK: f32 = 7.0;

/// All of the game that is not in the world. It rolls back with the world.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Arena {
    pub fighters: Vec<Fighter>,
    props: Vec<BodyId>,
    random: Random,
    /// A deliberate bug: in this frame, this peer pushes the first fighter a little harder.
    #[serde(skip)]
    pub glitch: Option<FrameNumber>,
}

impl Arena {
    /// Every peer builds the same start from the same arguments.
    pub(crate) fn new(players: u8, seed: u64) -> Result<(Self, World), physics::Error> {
        let mut world = World::new(WorldDef::default().gravity([0.0, -14.0]))?;
        build_stage(&mut world)?;
        let mut arena = Self { fighters: Vec::new(), props: Vec::new(), random: Random::new(seed), glitch: None };
        for player in 0..players {
            let x = 12.0 * f64::from(player) / f64::from(players - 1) - 6.0;
            arena.fighters.push(Fighter::new(&mut world, Position::new(x, 1.5))?);
        }
        for _ in 0..PROPS {
            arena.drop_prop(&mut world)?;
        }
        Ok((arena, world))
    }

    fn drop_prop(&mut self, world: &mut World) -> Result<(), physics::Error> {
        let position = [self.random.between(-9.0, 9.0), self.random.between(8.0, 14.0)].map(f64::from);
        let shapes =
            [ShapeDef::rectangle(0.3, 0.3), ShapeDef::circle(0.3).restitution(0.5), ShapeDef::capsule(0.2, 0.2)];
        let prop = world.create_body(BodyDef::dynamic().position(position))?;
        world.create_shape(prop, shapes[self.random.below(3) as usize].clone())?;
        self.props.push(prop);
        Ok(())
    }

    fn land_punches(&mut self, world: &mut World) -> Result<(), physics::Error> {
        for hit in world.sensor_events().begins().collect::<Vec<_>>() {
            let Some(attacker) = self.fighters.iter().position(|fighter| fighter.fist == hit.sensor) else { continue };
            let target = world.shape(hit.visitor)?.body().id();
            let speed = match self.fighters.iter().position(|fighter| fighter.body == target) {
                Some(victim) if victim != attacker => {
                    self.fighters[attacker].hits_landed += 1;
                    self.fighters[victim].take_hit()
                }
                None if self.props.contains(&target) => PROP_KNOCK,
                _ => continue,
            };
            world.body_mut(target)?.set_linear_velocity(speed * self.fighters[attacker].punch_direction())?;
        }
        Ok(())
    }

    fn replace_the_fallen(&mut self, world: &mut World) -> Result<(), physics::Error> {
        let has_fallen = |world: &World, body| world.body(body).is_ok_and(|body| body.position().y < ABYSS);
        for fighter in &mut self.fighters {
            if has_fallen(world, fighter.body) {
                fighter.respawn(world)?;
            }
        }
        while let Some(index) = self.props.iter().position(|&prop| has_fallen(world, prop)) {
            world.destroy_body(self.props.swap_remove(index))?;
            self.drop_prop(world)?;
        }
        Ok(())
    }
}

/// A floor, two ledges, and a windmill between them.
fn build_stage(world: &mut World) -> Result<(), physics::Error> {
    let floor = world.create_body(BodyDef::fixed().position([0.0, -0.5]))?;
    world.create_shape(floor, ShapeDef::rectangle(STAGE_HALF_WIDTH, 0.5))?;
    for x in [-6.0, 6.0] {
        let ledge = world.create_body(BodyDef::fixed().position([x, 4.5]))?;
        world.create_shape(ledge, ShapeDef::rectangle(1.5, 0.15))?;
    }
    let sails = world.create_body(BodyDef::dynamic().position([0.0, 5.5]))?;
    world.create_shape(sails, ShapeDef::rectangle(2.0, 0.1))?;
    world.create_shape(sails, ShapeDef::rectangle(0.1, 2.0))?;
    let axle = RevoluteJointDef::new(floor, sails).local_anchor_a([0.0, 6.0]);
    world.create_joint(axle.motor_enabled(true).motor_speed(1.5).max_motor_torque(200.0)).map(drop)
}

impl Game for Arena {
    type Input = Pad;
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        let mut error = if self.glitch == Some(frame.number()) { 1e-4 } else { 0.0 };
        for (fighter, (_, pad)) in self.fighters.iter_mut().zip(frame.inputs()) {
            fighter.drive(world, pad, std::mem::take(&mut error))?;
        }
        world.step(frame.dt(), 4)?;
        self.land_punches(world)?;
        Ok(self.replace_the_fallen(world)?)
    }
}
