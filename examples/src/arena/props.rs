//! The loose things: crates, bombs, and the earth that those blow off.

use maul_rollback::physics::{BodyDef, BodyId, Brush, Error, ExplosionDef, Position, Random, ShapeDef, Vec2, World};
use serde::{Deserialize, Serialize};

use crate::stage::{self, PIXELS_PER_METRE};
use crate::tags::{self, Look};

const CRATES: usize = 6;
const FUSE_FRAMES: u8 = 70;
/// The radius of a crater, and how far a blast hurts (m).
const CRATER: f32 = 0.9;
pub(crate) const BLAST: f32 = 2.0;
/// Smaller debris is swept away (pixels).
const CRUMB: u32 = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Props {
    /// Crates and debris.
    loose: Vec<BodyId>,
    /// With the frames that each has left.
    bombs: Vec<(BodyId, u8)>,
}

impl Props {
    pub(crate) fn clear(&mut self, world: &mut World) -> Result<(), Error> {
        let bombs = self.bombs.drain(..).map(|(bomb, _)| bomb);
        self.loose.drain(..).chain(bombs).try_for_each(|body| world.destroy_body(body))
    }

    pub(crate) fn throw_bomb(&mut self, world: &mut World, from: Position, velocity: Vec2) -> Result<(), Error> {
        let bomb = BodyDef::dynamic().position(from).linear_velocity(velocity).angular_damping(6.0);
        let bomb = world.create_body(bomb.user_data(Look::Bomb as u64))?;
        world.create_shape(bomb, ShapeDef::circle(0.2).density(3.0).restitution(0.3).filter(tags::PROP))?;
        self.bombs.push((bomb, FUSE_FRAMES));
        Ok(())
    }

    /// Sets off the bombs that are due, and returns where they were.
    pub(crate) fn burn_fuses(&mut self, world: &mut World) -> Result<Vec<Position>, Error> {
        self.bombs.iter_mut().for_each(|(_, fuse)| *fuse -= 1);
        let mut blasts = Vec::new();
        for (bomb, _) in self.bombs.extract_if(.., |(_, fuse)| *fuse == 0) {
            let place = world.body(bomb)?.position();
            world.destroy_body(bomb)?;
            let crater = Brush::circle(world.terrain()?.to_pixels(place), CRATER * PIXELS_PER_METRE);
            for debris in world.terrain_mut()?.carve(crater)?.debris {
                if debris.pixel_count < CRUMB {
                    world.destroy_body(debris.body)?;
                } else {
                    self.loose.push(debris.body);
                }
            }
            world.explode(
                ExplosionDef::default()
                    .position(place)
                    .radius(CRATER)
                    .falloff(BLAST)
                    .impulse(3.0)
                    .mask(tags::PROP.category),
            )?;
            blasts.push(place);
        }
        Ok(blasts)
    }

    /// Destroys what has fallen off, and drops in a crate if there is too little to throw about.
    pub(crate) fn restock(&mut self, world: &mut World, random: &mut Random) -> Result<(), Error> {
        let is_lost = |body: &mut BodyId| world.body(*body).is_ok_and(|body| stage::is_out_of_bounds(body.position()));
        Vec::from_iter(self.loose.extract_if(.., is_lost)).into_iter().try_for_each(|body| world.destroy_body(body))?;
        if self.loose.len() < CRATES && random.chance(0.05) {
            let sky = [random.between(-9.0, 9.0).into(), 12.0];
            let body = world.create_body(BodyDef::dynamic().position(sky).user_data(Look::Crate as u64))?;
            world.create_shape(body, ShapeDef::rectangle(0.3, 0.3).filter(tags::PROP))?;
            self.loose.push(body);
        }
        Ok(())
    }
}
