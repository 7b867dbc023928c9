//! A golden scene of what fighting and platform games use.

use maul_core::{Backend, BodyDef, Capsule, Character, CharacterDef, Error, Random, Rot, ShapeDef, World, WorldDef};

use super::scenes::Digest;
use crate::{DT, SUBSTEPS};

/// Characters run at random over tiles, a step and a ramp, past a one-way lift, props and a spinning blade
/// that freezes what it hits.
pub(crate) fn dojo(backend: Backend) -> Result<u64, Error> {
    let (mut world, mut random, mut digest) = (World::new(WorldDef::default())?, Random::new(1), Digest::default());
    world.set_backend(backend)?;
    let mut spawn = |body: BodyDef, shape: ShapeDef| {
        let body = world.create_body(body)?;
        world.create_shape(body, shape).map(|_| body)
    };
    for column in -8..=8 {
        let height = [0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.25, 0.25, 9.0][i32::unsigned_abs(column) as usize];
        spawn(BodyDef::fixed().position([column.into(), height - 9.0]), ShapeDef::rectangle(0.5, 9.0))?;
    }
    spawn(BodyDef::fixed().position([3.0, 0.0]).rotation(Rot::from_angle(0.6)), ShapeDef::rectangle(1.0, 0.1))?;
    let lift = spawn(BodyDef::kinematic().position([-2.0, 1.0]), ShapeDef::rectangle(1.5, 0.1).one_way([0.0, 1.0]))?;
    let blade = ShapeDef::hitbox(Capsule::new([0.0, 0.0], [1.2, 0.0], 0.05));
    spawn(BodyDef::kinematic().position([0.5, 2.9]).angular_velocity(100.0), blade)?;
    let mut props = Vec::new();
    for place in 0..6 {
        let shape = [ShapeDef::rectangle(0.25, 0.25), ShapeDef::circle(0.3)][place % 2].clone();
        props.push(spawn(BodyDef::dynamic().position([place as f64 - 3.0, 3.0]).linear_velocity([4.0, 0.0]), shape)?);
    }
    let places = [-4.0, -2.0, 4.5].map(|x| CharacterDef::default().position([x, 2.0]));
    let mut characters =
        places.into_iter().map(|def| Character::new(&mut world, def)).collect::<Result<Vec<_>, _>>()?;

    for frame in 0..600 {
        world.body_mut(lift)?.set_linear_velocity([0.0, if frame / 40 % 2 == 0 { 1.5 } else { -1.5 }])?;
        world.step(DT, SUBSTEPS)?;
        for hit in Vec::from_iter(world.sensor_events().begins()) {
            world.body_mut(world.shape(hit.visitor)?.body().id())?.freeze(4)?;
        }
        if random.chance(0.05) {
            world.body_mut(props[frame % props.len()])?.drop_through()?;
        }
        for character in &mut characters {
            let mut velocity = character.velocity();
            match random.below(60) {
                0..=2 => velocity.x = random.between(-8.0, 8.0),
                3 if character.ground().is_some() => velocity.y = 6.0,
                4 => character.drop_through(),
                _ => {}
            }
            character.set_velocity(velocity)?;
            character.advance(&mut world, DT)?;
        }
        digest.add_world(&world);
    }
    Ok(digest.0)
}
