//! A player that runs, jumps, dashes, crouches, drops and throws things at random.

use maul_core::*;

use crate::Outcome;

/// The height and the radius of each kind of bot (m). It crouches to half of that height.
const BUILDS: [(CharacterShape, f32, f32); 5] = [
    (CharacterShape::Capsule, 1.8, 0.3),
    (CharacterShape::Capsule, 1.8, 0.3),
    (CharacterShape::Capsule, 0.9, 0.35),
    (CharacterShape::Box, 1.6, 0.3),
    (CharacterShape::Box, 0.7, 0.45),
];

pub(crate) struct Bot {
    pub character: Character,
    random: Random,
    standing_height: f32,
    /// The speed that it keeps up (m/s), and for how many more frames.
    run: f32,
    frames_left: u32,
    is_crouching: bool,
}

impl Bot {
    pub(crate) fn new(world: &mut World, mut random: Random) -> Outcome<Self> {
        let (shape, height, radius) = BUILDS[random.below(BUILDS.len() as u32) as usize];
        let def = CharacterDef::default().shape(shape).height(height).radius(radius);
        let character = Character::new(world, def.corner_correction(if random.chance(0.3) { 0.1 } else { 0.0 }))?;
        Ok(Self { character, random, standing_height: height, run: 0.0, frames_left: 0, is_crouching: false })
    }

    /// Teleports it to a free place in `bounds`, near `near` if there is one there.
    pub(crate) fn respawn(&mut self, world: &mut World, bounds: Aabb, near: Option<Position>) -> Outcome {
        let geometry = world.shape(self.character.shape())?.geometry();
        for attempt in 0..10_000 {
            let share = Position::new(self.random.between(0.0, 1.0).into(), self.random.between(0.0, 1.0).into());
            let place = match near {
                Some(other) if attempt < 20 => other + (share - Position::new(0.5, -0.7)) * Position::new(1.5, 3.0),
                _ => bounds.min + share * (bounds.max - bounds.min),
            };
            let is_inside = (bounds.min.x..bounds.max.x).contains(&place.x);
            if is_inside
                && world.collide_mover_shape(geometry, Transform::at(place), QueryFilter::default())?.is_empty()
            {
                world.body_mut(self.character.body())?.set_transform(place, Rot::IDENTITY)?;
                return Ok(self.character.set_velocity(Vec2::ZERO)?);
            }
        }
        Err("the level has no room for a bot".into())
    }

    /// Steers for one frame. It may throw one of `props`.
    pub(crate) fn act(&mut self, world: &mut World, props: &[BodyId]) -> Outcome {
        let (character, random) = (&mut self.character, &mut self.random);
        if self.frames_left == 0 {
            let (speed, frames) =
                [(0.0, 60), (1.0, 90), (5.0, 120), (8.0, 120), (8.0, 60), (20.0, 15)][random.below(6) as usize];
            self.run = if random.chance(0.5) { speed } else { -speed };
            (self.frames_left, self.is_crouching) = (5 + random.below(frames), random.chance(0.15));
        }
        self.frames_left -= 1;
        character.resize(
            world,
            self.standing_height * if self.is_crouching { 0.5 } else { 1.0 },
            character.radius(),
        )?;
        let jumps =
            character.ground().is_some() && random.chance(if character.wall().is_some() { 0.04 } else { 0.008 });
        character.set_velocity([self.run, if jumps { random.between(4.0, 13.0) } else { character.velocity().y }])?;
        if random.chance(0.005) {
            character.drop_through();
        }
        if !props.is_empty() && random.chance(0.005) {
            let hand =
                world.body(character.body())?.position() + Position::new(0.0, f64::from(self.standing_height) + 0.7);
            if world
                .overlap_shape(Circle::new(Vec2::ZERO, 0.6), Transform::at(hand), QueryFilter::default())?
                .is_empty()
            {
                let mut prop = world.body_mut(props[random.below(props.len() as u32) as usize])?;
                prop.set_transform(hand, Rot::IDENTITY)?;
                // Half of the throws come down on its own head.
                prop.set_linear_velocity([if random.chance(0.5) { self.run } else { random.between(-8.0, 8.0) }, 5.0])?;
            }
        }
        Ok(())
    }
}
