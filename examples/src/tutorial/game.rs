use maul_rollback::physics::{BodyDef, BodyId, Character, CharacterDef, Rot, ShapeDef, World, WorldDef};
use maul_rollback::{Error, Frame, Game};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Football {
    players: Vec<Character>,
    ball: BodyId,
    pub goals: [u32; 2],
}

pub(crate) fn kick_off() -> Result<(Football, World), Error> {
    let mut world = World::new(WorldDef::default().gravity([0.0, -20.0]))?;
    for (position, half_width, half_height) in
        [([0.0, -0.5], 9.0, 0.5), ([-9.5, 4.0], 0.5, 5.0), ([9.5, 4.0], 0.5, 5.0)]
    {
        let wall = world.create_body(BodyDef::fixed().position(position))?;
        world.create_shape(wall, ShapeDef::rectangle(half_width, half_height))?;
    }
    let ball = world.create_body(BodyDef::dynamic().position([0.0, 4.0]).linear_damping(0.2))?;
    world.create_shape(ball, ShapeDef::circle(0.5).density(0.2).restitution(0.7))?;
    let mut players = Vec::new();
    for x in [-5.0, 5.0] {
        players.push(Character::new(&mut world, CharacterDef::default().position([x, 0.0]))?);
    }
    Ok((Football { players, ball, goals: [0, 0] }, world))
}

impl Game for Football {
    type Input = [i8; 2]; // Run (-1, 0 or 1) and jump (0 or 1).
    type Effect = ();

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        world.step(frame.dt(), 4)?;
        for (player, (_, [run, jump])) in self.players.iter_mut().zip(frame.inputs()) {
            let rise = if jump == 1 && player.ground().is_some() { 10.0 } else { player.velocity().y };
            player.set_velocity([6.0 * f32::from(run.signum()), rise])?;
            player.advance(world, frame.dt())?;
        }
        let x = world.body(self.ball)?.position().x;
        if x.abs() > 8.4 {
            self.goals[usize::from(x < 0.0)] += 1;
            world.body_mut(self.ball)?.set_transform([0.0, 4.0], Rot::IDENTITY)?;
            world.body_mut(self.ball)?.set_linear_velocity([0.0, 0.0])?;
        }
        Ok(())
    }
}
