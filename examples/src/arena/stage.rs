//! Two islands of earth, with a pool and a rope bridge between them, and ledges and a lift above.

use maul_rollback::physics::{
    Aabb, BodyDef, BodyId, Brush, Error, FrameNumber, Position, RevoluteJointDef, ShapeDef, TerrainMaterial,
    TerrainSettings, WaterVolumeDef, World, WorldDef,
};
use serde::{Deserialize, Serialize};

use crate::tags::Look;

/// A character is a metre square: `#` is earth and `=` is steel. The top row lies from y = 0 to 1.
const MAP: [&str; 6] = [
    "........................",
    ".#######=......=#######.",
    ".#######=......=#######.",
    "..######=......=######..",
    "...==================...",
    "........................",
];
pub(crate) const EARTH: u8 = 1;
pub(crate) const STEEL: u8 = 2;
pub(crate) const PIXELS_PER_METRE: f32 = 16.0;

/// Whatever leaves this box is lost.
const BOUNDS: [Position; 2] = [Position::new(-16.0, -8.0), Position::new(16.0, 30.0)];
pub(crate) const POOL: [Position; 2] = [Position::new(-3.0, -3.0), Position::new(3.0, -1.0)];
pub(crate) const LEDGES: [Position; 2] = [Position::new(-6.5, 2.6), Position::new(6.5, 2.6)];
const PLANKS: u8 = 10;
/// The lift goes up for this many frames at this speed (m/s), and then down.
const LIFT_FRAMES: u32 = 150;
const LIFT_SPEED: f32 = 1.4;
const UP: [f32; 2] = [0.0, 1.0];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stage {
    pub lift: BodyId,
}

pub(crate) fn is_out_of_bounds(place: Position) -> bool {
    place.cmplt(BOUNDS[0]).any() || place.cmpgt(BOUNDS[1]).any()
}

pub(crate) fn is_under_water(place: Position) -> bool {
    place.cmpgt(POOL[0]).all() && place.cmplt(POOL[1]).all()
}

impl Stage {
    pub(crate) fn new() -> Result<(Self, World), Error> {
        let terrain = TerrainSettings::default().width(384).height(96).chunk_size(32);
        let terrain = terrain.pixels_per_metre(PIXELS_PER_METRE).origin([-12.0, 1.0]);
        let mut world =
            World::new(WorldDef::default().gravity([0.0, -26.0]).water_volume_capacity(1).terrain(terrain))?;
        world.terrain_mut()?.set_material(STEEL, TerrainMaterial::default().destructible(false).anchor(true))?;
        world.create_water_volume(
            WaterVolumeDef::default().bounds(Aabb::new(POOL[0], [POOL[1].x, 0.0])).surface(POOL[1].y).linear_drag(4.0),
        )?;
        build_bridge(&mut world)?;

        let mut platform = |body: BodyDef, look: Look| {
            let body = world.create_body(body.user_data(look as u64))?;
            world.create_shape(body, ShapeDef::rectangle(1.5, 0.1).one_way(UP)).map(|_| body)
        };
        LEDGES.into_iter().try_for_each(|place| platform(BodyDef::fixed().position(place), Look::Ledge).map(drop))?;
        let lift = platform(BodyDef::kinematic().position([0.0, 2.0]), Look::Lift)?;
        Ok((Self { lift }, world))
    }

    /// Fills in every crater.
    pub(crate) fn mend(&self, world: &mut World) -> Result<(), Error> {
        let cells = MAP
            .concat()
            .bytes()
            .map(|cell| match cell {
                b'#' => EARTH,
                b'=' => STEEL,
                _ => 0,
            })
            .collect::<Vec<_>>();
        let mut terrain = world.terrain_mut()?;
        terrain.fill([0, 0], MAP[0].len() as u32, PIXELS_PER_METRE as u32, cells)?;
        for side in [-1.0, 1.0] {
            let mound =
                [[7.0, 0.0], [8.5, 0.7], [9.5, 0.7], [10.5, 0.0]].map(|[x, y]| terrain.view().to_pixels([side * x, y]));
            terrain.deposit(Brush::polygon(mound), EARTH)?;
        }
        Ok(())
    }

    /// Drives the lift. `error` is zero, except to show what a desync looks like (m/s).
    pub(crate) fn drive(&self, world: &mut World, frame: FrameNumber, error: f32) -> Result<(), Error> {
        let speed = if (frame.0 / LIFT_FRAMES).is_multiple_of(2) { LIFT_SPEED } else { -LIFT_SPEED };
        world.body_mut(self.lift)?.set_linear_velocity([0.0, speed + error])
    }
}

/// Planks that can be jumped up through, hinged with a little slack between the banks of the pool.
fn build_bridge(world: &mut World) -> Result<(), Error> {
    let banks = world.create_body(BodyDef::fixed())?;
    let half = (POOL[1].x - POOL[0].x) as f32 / f32::from(2 * PLANKS);
    let (reach, mut last, mut hook) = (1.005 * half, banks, [POOL[0].x as f32, -0.08]);
    for place in 0..PLANKS {
        let middle = [POOL[0].x + f64::from(half * f32::from(2 * place + 1)), -0.08];
        let plank = BodyDef::dynamic().position(middle).linear_damping(1.0).user_data(Look::Bridge as u64);
        let plank = world.create_body(plank)?;
        world.create_shape(plank, ShapeDef::rectangle(half, 0.08).density(5.0).one_way(UP))?;
        world.create_joint(RevoluteJointDef::new(last, plank).local_anchor_a(hook).local_anchor_b([-reach, 0.0]))?;
        (last, hook) = (plank, [reach, 0.0]);
    }
    let far_bank = RevoluteJointDef::new(last, banks).local_anchor_a(hook).local_anchor_b([POOL[1].x as f32, -0.08]);
    world.create_joint(far_bank).map(drop)
}
